"""Every mark in a cell gets a meaning, from the forms of its site or file as a whole."""

import warnings

import pytest
from typed_tables import CELLS, CLEAN, SITES, in_xsampa, long, text, wide, with_segments

import ncdialect as nd


@pytest.fixture(autouse=True)
def _allow_xsampa(_no_unexpected_warning):
    warnings.filterwarnings("ignore", ".*look like X-SAMPA")


HABITS = {
    "square brackets": "[{}]".format,
    "slashes": "/{}/".format,
    "a note": "{} (old)".format,
    "notes with commas": "[{}] (old, rare / poetic) [sic]".format,
    "a nested note": "/{}/ (said (once))".format,
    "a doubt": "{} (?)".format,
    "a capital": str.capitalize,
    "spaces": " ".join,
    "spaces in brackets": lambda form: f"[{' '.join(form)}]",
    "lookalikes": lambda form: form.translate(str.maketrans("əɛap", "әεар")),
    "invisible": lambda form: f"\ufeff{form[:2]}\u00ad{form[2:]}\u200e",
    "optional sounds": lambda form: f"{form[:2]}({form[2]}){form[3]}",
    "a dash for a variant": "{} / –".format,
}


def at_some_sites(habit):
    return wide(lambda form, site, _: habit(form) if site < 3 else form)


def read_cell(save, cell, typed=str, **options):
    rows = wide(lambda form, *_: typed(form))
    rows[1][1] = cell
    return nd.read_atlas(save(text(rows)), **options).forms("Arvo", "hand")


@pytest.mark.parametrize("shape", [list, long])
@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_of_some_sites_adds_no_distance(save, habit, shape):
    path = save(text(shape(at_some_sites(HABITS[habit]))))
    atlas = nd.read_atlas(path)
    assert atlas == CLEAN
    assert max(tidying.cells for tidying in atlas.reading.tidyings) <= 3 * len(atlas.items)
    if "/ " not in HABITS[habit]("pata"):
        typed = nd.read_atlas(path, verbatim=True)
        assert typed.forms("Arvo", "hand") == (HABITS[habit](CELLS["Arvo"]["hand"]),)
        assert nd.read_atlas(nd.write_atlas(typed, path.with_name("again.csv"))) == typed


@pytest.mark.parametrize(
    "mark",
    [
        "-----",
        "—",
        "− −",
        "NaN",
        "NULL",
        "NA",
        "None",
        "-99",
        "(no answer)",
        "[?]",
    ],
)
@pytest.mark.parametrize("shape", [list, long])
def test_a_mark_for_no_form_is_missing(save, mark, shape):
    def read(mark):
        rows = wide(lambda form, site, item: form if (site + item) % 4 else mark)
        return nd.read_atlas(save(text(shape(rows))))

    assert read(mark) == read("")


def readings_of(path):
    with pytest.raises(nd.InputError, match="may stand for a missing form") as caught:
        nd.read_atlas(path)
    return caught.value.readings


@pytest.mark.parametrize("filler", ["nan", "null", "x", "0", "∅", "keine Angabe", "ontbreekt"])
@pytest.mark.parametrize("shape", [list, long])
def test_a_text_in_many_items_is_asked_about(save, filler, shape):
    def path(filler, dash):
        rows = wide(lambda form, site, item: {0: filler, 1: dash}.get((site + item) % 7, form))
        return save(text(shape(rows)), f"{len(filler)}{dash}.tsv")

    as_gap, as_form = (
        nd.read_atlas(path(filler, "–"), **r) for r in readings_of(path(filler, "–"))
    )
    assert as_gap == nd.read_atlas(path("", ""))
    assert as_form == nd.read_atlas(path(filler, ""), verbatim=True)


@pytest.mark.parametrize("cell", ["nan", "x", "0", "∅", "-∅", "-Ø", "kat?", "s<um>ulat"])
def test_what_could_be_a_form_is_one_where_it_is_rare(save, cell):
    assert read_cell(save, cell) == (cell,)


def test_two_fillers_are_found_together(save):
    rows = wide(lambda form, site, item: {0: "leer", 1: "fehlt"}.get((site + item) % 6, form))
    assert sorted(readings_of(save(text(rows)))[0]["missing"]) == ["fehlt", "leer"]


def test_among_single_sounds_x_is_likelier_a_sound(save):
    path = save(text(wide(lambda form, site, item: form[0] if (site + item) % 3 else "x")))
    assert nd.read_atlas(path, **readings_of(path)[0]) == nd.read_atlas(path, verbatim=True)


def test_a_sign_for_a_recording_is_never_offered_as_speech(save):
    rows = wide(lambda form, site, _: form if site < 4 else "►")
    assert readings_of(save(text(rows))) == [{"missing": ["►"]}]


@pytest.mark.parametrize(
    ("cell", "forms"),
    [
        ("<b><i>pa</i>ta</b>", ["pata"]),
        ("t<sup>h</sup>a<sub>51</sub>", ["tʰa₅₁"]),
        ('<span class="ipa">k&#601;t</span><br/>pa', ["kət", "pa"]),
        ("pata ?", ["pata"]),
    ],
)
def test_markup_goes(save, cell, forms):
    assert list(read_cell(save, cell)) == forms


def test_a_superscript_that_unicode_lacks_is_named(save):
    with pytest.raises(nd.InputError, match=r"row 2, column 2.*<sup>ʘ</sup>"):
        read_cell(save, "k<sup>ʘ</sup>a")


@pytest.mark.parametrize(
    ("cell", "forms"),
    [
        ("pata, bada; fa ~ va", ["pata", "bada", "fa", "va"]),
        ("pata,bada", ["pata", "bada"]),
        ("pata/bada", ["pata", "bada"]),
        ("/pata/ / /bada/", ["pata", "bada"]),
        ("[pata] [bada]", ["pata", "bada"]),
        ("[pata, bada]", ["pata", "bada"]),
        ("pata (old; rare), (bada)", ["pata", "bada"]),
        ("pa(t,d)a", ["pa(t,d)a"]),
        ("hei(n)t", ["heint"]),
        ("(də) man", ["də man"]),
        ("pa~ta", ["pa~ta"]),
        ("l ɛ", ["l ɛ"]),
        ("sɪ'ks", ["sɪ'ks"]),
        ("θaβaχ", ["θaβaχ"]),
        ("дом", ["дом"]),
        ("Haus [haʊs]", ["haʊs"]),
        ("NA", []),
    ],
)
def test_one_cell_among_clean_ones(save, cell, forms):
    assert list(read_cell(save, cell)) == forms


@pytest.mark.parametrize("cell", ["Sa~", "?a?", "t'a", "NaN", "Ta_/ta"])
def test_the_marks_of_xsampa_are_sounds(save, cell):
    assert read_cell(save, cell, in_xsampa) == (cell,)
    assert read_cell(save, f"[{cell}] (old), pa", in_xsampa) == (cell, "pa")


@pytest.mark.parametrize("cell", ["Roll (soft), bap", "[A]", "a b c"])
def test_categories_are_never_tidied(save, cell):
    assert read_cell(save, cell, notation="categorical") == (cell,)


def test_options_and_profiles_overrule_the_rules(save):
    assert read_cell(save, "pa, ta|ka", separator="|") == ("pa, ta", "ka")
    assert read_cell(save, "pa, ta<br>ka", separator="<br>") == ("pa, ta", "ka")
    assert read_cell(save, "-", missing="") == ("-",)
    assert read_cell(save, "pa, leer", missing="leer") == ("pa",)
    profile = nd.Notation(replacements={"S": "ʃ"}, multigraphs=["(ə)"])
    assert read_cell(save, "Sa(ə)", notation=profile) == ("Sa(ə)",)


def test_a_capital_that_stands_inside_a_form_is_a_sound(save):
    rows = at_some_sites(str.capitalize)
    rows[1][1] = "Rat / kaRa"
    atlas = nd.read_atlas(save(text(rows)))
    assert atlas.forms("Arvo", "hand") == ("Rat", "kaRa")
    assert {form[0] for form in atlas.variants.forms if form[0].isupper()} == {"R"}


def test_only_a_cell_s_first_variant_needs_the_capital(save):
    def read(first):
        return nd.read_atlas(save(text(at_some_sites(lambda form: f"{first(form)}, {form}n"))))

    assert read(str.capitalize) == read(str)


def test_an_apostrophe_is_an_ejective_where_others_write_one(save):
    rows = wide(lambda form, site, _: "ˈk" + "'ʼ"[site % 2] + form[1:])
    assert {form[:3] for form in nd.read_atlas(save(text(rows))).variants.forms} == {"ˈkʼ"}


@pytest.mark.parametrize(("sign", "meant"), [("'", "ˈ"), ("'", "ʼ"), ("ε", "ɛ")])
def test_a_site_that_writes_both_spellings_keeps_both(save, sign, meant):
    def typed(form, site, item):
        return form[:2] + (sign if site < 2 or (site == 2 and item % 4 == 0) else meant) + form[2:]

    rows = wide(lambda form, *place: typed(form.replace("ɛ", "e"), *place))
    atlas = nd.read_atlas(save(text(rows)))
    read = {}
    for site, *cells in rows[1:]:
        for item, cell in zip(atlas.items, cells, strict=True):
            assert read.setdefault(cell, atlas.forms(site, item)) == atlas.forms(site, item)
    assert [read[cell] for cell in rows[3][1:]] == [(cell,) for cell in rows[3][1:]]
    assert atlas.reading.tidyings


def test_sentences_keep_their_punctuation(save):
    sentence = "Der {} fliegt, wenn er (im Winter) kann; sonst nicht (oft)".format
    atlas = nd.read_atlas(
        save(text(wide(lambda f, _, item: sentence(f) if item else f"{f}, {f}s")))
    )
    assert atlas.forms("Arvo", "moon") == (sentence(CELLS["Arvo"]["moon"]),)
    rows = wide(lambda form, _, item: f"{form}, {form}s" if item else sentence(form))
    atlas = nd.read_atlas(save(text(rows)))
    assert [len(atlas.forms("Arvo", item)) for item in ("hand", "moon")] == [1, 2]


@pytest.mark.parametrize(("affricate", "typed"), [("tʃ", str), ("tS", in_xsampa)])
def test_a_file_with_spaces_between_all_sounds_is_segmented(save, affricate, typed):
    rows = wide(lambda form, *_: " ".join([affricate, *typed(form[1:])]))
    assert nd.read_atlas(save(text(rows))).segments("Elm", "rain")[0][0] == "tʃ"


@pytest.mark.parametrize("mark", "'’")
@pytest.mark.parametrize("place", [0, 1, 2])
def test_an_apostrophe_in_most_forms_is_stress(save, mark, place):
    def stressed(form, site, _):
        return form[:place] + (mark if site < 3 else "ˈ") + form[place:]

    atlas = nd.read_atlas(save(text(wide(stressed))))
    assert all(form.count("ˈ") == 1 for form in atlas.variants.forms)


@pytest.mark.parametrize("typed", ["k'{}".format, "{}t'".format, "{}'a".format, "n'{}l'a".format])
def test_an_apostrophe_that_stands_elsewhere_is_a_sound(save, typed):
    assert not nd.read_atlas(save(text(at_some_sites(typed)))).reading.tidyings


@pytest.mark.parametrize("letters", ["птклмнрсшаиуеоъ", "πτκλμνρσξαιυεοη"])
def test_real_cyrillic_and_greek_stay(save, letters):
    spelled = str.maketrans("ptklmnrsʃaiuɛɔə", letters)
    for rows in (
        at_some_sites(lambda f: f.translate(spelled)),
        wide(lambda f, *_: f.translate(spelled)),
    ):
        assert not nd.read_atlas(save(text(rows))).reading.tidyings


def test_ipa_that_was_lost_on_saving_is_an_error(save):
    with pytest.raises(nd.InputError, match="lost its IPA"):
        nd.read_atlas(save(text(wide()).replace("Elm", "Élm").encode("ascii", "replace")))
    assert read_cell(save, "pa?a") == ("pa?a",)


def test_spellings_are_not_mixed_with_segments(save):
    def spelled(form):
        return form.translate(str.maketrans("ɛɔəʃ", "eoyx"))

    def half(site, _):
        return site in SITES[:4]

    assert len(nd.read_atlas(save(with_segments(half, str))).variants) == len(CLEAN.variants)
    with pytest.raises(nd.InputError, match="48 of 96 forms"):
        nd.read_atlas(save(with_segments(half, spelled)))
    with pytest.warns(nd.NcdialectWarning, match="1 of 96 forms.*left out"):
        atlas = nd.read_atlas(save(with_segments(lambda *cell: cell == ("Elm", "rain"), spelled)))
    assert atlas.forms("Elm", "rain") == ()


@pytest.mark.parametrize(("old", "new"), [("ə", "ә|ə"), ("t", "'t|ˈt")])
def test_a_model_with_other_spellings_knows_a_new_site_s_sounds(tmp_path, old, new):
    """Models of format 1 were fitted to forms as typed, with no equivalents unified."""

    def atlas(spelling, **details):
        cells = {s: {i: f.replace(old, spelling) for i, f in CELLS[s].items()} for s in SITES}
        return nd.Atlas.from_dict(cells, **details)

    typed, tidy = new.split("|")
    fitted = atlas(typed, notation=nd.Notation(unify=False))
    model = nd.load_model(nd.fit(fitted).save(tmp_path / "model"))
    expected = model.distances_from(fitted).values
    assert expected.diagonal().max() < 0.01
    assert (model.distances_from(atlas(tidy)).values == expected).all()


def test_a_site_of_a_model_gets_its_own_of_two_spellings(tmp_path):
    cells = CELLS | {s: {i: f.replace("ə", "ә") for i, f in CELLS[s].items()} for s in SITES[:3]}
    fitted = nd.Atlas.from_dict(cells, notation=nd.Notation(unify=False))
    model = nd.load_model(nd.fit(fitted).save(tmp_path / "model"))
    assert (model.distances_from(CLEAN).values == model.distances_from(fitted).values).all()


@pytest.mark.parametrize("cell", ["—", "…", "⟨pa⟩", "pa (устар.)", "pa（旧）"])
def test_notes_and_dashes_do_not_hide_xsampa(save, cell):
    rows = wide(lambda form, site, item: in_xsampa(form) if site or item else cell)
    atlas = nd.read_atlas(save(text(rows)))
    assert atlas.notation.name == "xsampa"
    assert atlas.forms("Arvo", "hand") == ("pa",) * ("pa" in cell)


def test_a_phrase_among_words_has_variants(save):
    rows = wide(lambda form, _, item: form if item else f"il est {form} tombé")
    rows[1][1] = "/il a bien chu/; /il est bien tombé/"
    assert len(nd.read_atlas(save(text(rows))).forms("Arvo", "hand")) == 2


def test_an_apostrophe_after_cyrillic_consonants_is_no_stress(save):
    rows = wide(lambda _, site, item: f"{'дтлн'[site % 4]}'е{'абвгдежзиклм'[item]}о")
    assert not nd.read_atlas(save(text(rows))).reading.tidyings


def test_single_letters_keep_their_case(save):
    assert nd.read_atlas(save("site,q\nX,A\nY,a\n")).variants.forms == ("A", "a")


@pytest.mark.parametrize("typed", ["{}_a".format, "{{ə}}{}".format])
def test_marks_that_xsampa_shares_do_not_hide_a_loss_of_ipa(save, typed):
    with pytest.raises(nd.InputError, match="lost its IPA"):
        nd.read_atlas(save(text(wide(lambda form, *_: typed(form))).encode("ascii", "replace")))


def test_xsampa_with_few_of_its_own_symbols_keeps_its_capitals(save):
    rows = wide(lambda _, site, item: f"{'Bbdgmnlr'[site]}a{'ptkbdgmnlrsS'[item]}u")
    assert nd.read_atlas(save(text(rows))).segments("Arvo", "hand")[0][0] == "β"


def test_a_sentence_among_words_loses_its_brackets_as_they_do(save):
    rows = wide(lambda form, _, item: f"[{form}]" if item else f"[so that he may hear {form}]")
    assert nd.read_atlas(save(text(rows))).forms("Elm", "hand")[0].startswith("so")


@pytest.mark.parametrize(
    ("cell", "forms"),
    [
        *((f"kətu{mark}ketu", ("kətu", "ketu")) for mark in ("/ ", "／", "، ")),
        *((cell, (cell,)) for cell in ("ti /goab", "fu²¹⁴／³⁵", "寒いけど、がまん")),
        ("kətu\u3000(old), ketu (new).", ("kətu", "ketu")),
        *((error, ()) for error in ("#N/B", "#Н/Д", "#WERT!", "#¡VALOR!", "Err:502", "－", "？")),
        ("#ka", ("#ka",)),
    ],
)
def test_marks_as_other_keyboards_and_programs_write_them(save, cell, forms):
    rows = wide(lambda form, site, item: cell if site == item == 0 else form)
    assert nd.read_atlas(save(text(rows))).forms("Arvo", "hand") == forms


def test_a_word_with_two_apostrophes_does_not_get_two_stresses(save):
    def typed(form, site, item):
        return "ˈ" + form if site else "'" + (form if item else "k'atsi")

    atlas = nd.read_atlas(save(text(wide(typed))))
    assert atlas.forms("Arvo", "hand") == ("'k'atsi",)
    assert atlas.forms("Arvo", "moon") == ("ˈ" + CELLS["Arvo"]["moon"],)


def test_sentences_without_spaces_keep_their_commas(save):
    rows = wide(lambda form, *_: f"{form}，寒いけど、{form}。")
    assert nd.read_atlas(save(text(rows))).forms("Arvo", "hand") == (rows[1][1],)
