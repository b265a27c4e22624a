"""Every column gets a role, from its content as well as its header."""

import pytest
from typed_tables import (
    CELLS,
    CLEAN,
    ITEMS,
    SITES,
    in_xsampa,
    long,
    text,
    turned,
    wide,
    with_column,
)

import ncdialect as nd

DESCRIPTIONS = {
    "informant": ["A. B.", "C. D.", "Məmmədov"],
    "Gewährsperson": ["müller", "schmidt"],
    "Enquêté par": ["Gauchat", "Jeanjaquet", "Tappolet"],
    "kerääjä": ["Kettunen", "Ojansuu"],
    "year": [1962, 1948, "", 1975],
    "vuosi": [1962, "c. 1950", "1960s"],
    "age": [71, 45, "?", 80],
    "Aufnahme": ["12.05.1962", "3.7.1948"],
    "when": ["May 1962", "June 1948"],
    "ISO": ["abc", "abd"],
    "Glottocode": ["stan1293", "dutc1256"],
    "tape": ["T-12", "T-13b", "T-7"],
    "kode": ["K221p", "L044q"],
    "link": ["https://example.org/a", "www.example.org"],
    "sex": ["m", "f"],
    "literate": ["yes", "no"],
    "name": ["Jan", "Piet", "Marie"],
    "family": ["Turkic", "Iranian"],
    "RD_X": [155000.5, 163200.0, 171333.25],
    "Beruf": ["bauer", "weber", "hufschmied"],
    "Comments": ["says ʃ at times", "", "checked"],
    "about": ["recorded at the school", "lives on a farm"],
    "Speaker ID": ["s01", "s02", "s03"],
}


@pytest.mark.parametrize("at", [1, len(ITEMS) + 1], ids=["first", "last"])
@pytest.mark.parametrize("header", DESCRIPTIONS)
def test_what_describes_a_site_is_an_attribute(save, header, at):
    rows = with_column(wide(), header, DESCRIPTIONS[header], at)
    for table in rows, [["item", *SITES], *turned(rows)[1:]]:
        atlas = nd.read_atlas(save(text(table)))
        assert atlas == CLEAN
        assert atlas.attributes["Arvo"] == {header: str(DESCRIPTIONS[header][0])}
        assert atlas.reading.columns[header] == "attribute"


@pytest.mark.parametrize(
    "spelled", [str, lambda form: form.translate(str.maketrans("ɛɔəʃ", "eoyh"))]
)
@pytest.mark.parametrize(
    "names",
    [
        ["year", "name", "family", "age"],
        ["village", "word", "answer", "long"],
        ["number", "count", "note", "time"],
        ["Ort", "Wort", "Antwort", "Jahr"],
    ],
    ids=lambda names: names[0],
)
def test_an_item_may_be_named_like_an_attribute(save, names, spelled):
    rows = wide(lambda form, *_: spelled(form))
    rows[0][1:5] = names
    for table in rows, turned([["gloss", *rows[0][1:]], *rows[1:]]):
        atlas = nd.read_atlas(save(text(table)))
        assert (atlas.items, atlas.attributes) == (tuple(rows[0][1:]), {})


def test_degrees_are_positions_and_projected_coordinates_are_not(save):
    def read(x, y):
        return nd.read_atlas(save(text(with_column(with_column(wide(), "y", y), "x", x))))

    assert read([5.1, 5.3], [52.1, 52.4]).coordinates["Arvo"] == (52.1, 5.1)
    projected = read([155000, 163200], [463000, 471000])
    assert (projected, projected.attributes["Arvo"]) == (CLEAN, {"x": "155000", "y": "463000"})


NUMBERS = list(range(1, len(ITEMS) + 1))
GLOSSES = "main lune pierre pluie feu arbre oiseau lait sel route nuit vent".split()  # noqa: SIM905


@pytest.mark.parametrize(
    "rows",
    [
        *(turned(wide(corner=corner)) for corner in ("", "Concept", "English", "Begriff", "szó")),
        with_column(turned(wide(corner="Angol")), "Sorszám", NUMBERS, 0),
        with_column(turned(wide(corner="")), "", [f"{n}." for n in NUMBERS], 0),
        with_column(turned(wide(corner="gloss")), "French", GLOSSES),
        [[*row[1:], row[0]] for row in turned(wide(corner="English"))],
        with_column(turned(wide(corner="gloss")), "POS", ["n", "v"]),
        with_column(turned(wide(corner="gloss")), "Arvo cog", [1, 2], 2),
        with_column(turned(wide(corner="gloss")), "", [1, 2], 2),
        with_column(turned(wide(corner="gloss")), "Notes", ["", "loan"], 9),
    ],
    ids=lambda rows: ",".join(rows[0][:3]),
)
def test_items_in_rows_are_recognised(save, rows):
    atlas = nd.read_atlas(save(text(rows)))
    assert (atlas, atlas.reading.layout) == (CLEAN, "items-in-rows")


@pytest.mark.parametrize("corner", ["Ort", "falu", "name"])
def test_numbered_sites_are_not_taken_for_numbered_items(save, corner):
    rows = with_column(wide(corner=corner), "Nr.", range(101, 109), 0)
    assert nd.read_atlas(save(text(rows))) == CLEAN


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Code", [f"K{n}" for n in range(8)]),
        ("year", [1950, 1960]),
        ("Language", ["Saxon", "Frisian"]),
    ],
)
def test_the_sites_may_follow_what_describes_them(save, header, values):
    assert (
        nd.read_atlas(save(text(with_column(wide(corner="Village"), header, values, 0)))) == CLEAN
    )


def test_villages_are_preferred_to_their_languages(save):
    rows = with_column(long(header=("name", "item", "form")), "language", ["A"] * 48 + ["B"] * 48)
    assert nd.read_atlas(save(text(rows))) == CLEAN


def test_numbers_above_the_header_and_titles_of_sections_are_skipped(save):
    assert nd.read_atlas(save(text([["", *NUMBERS], *wide()]))) == CLEAN
    rows = with_column(turned(wide(corner="Gloss")), "No", NUMBERS, 0)
    rows.insert(4, ["Nature", *[""] * 9])
    assert nd.read_atlas(save(text(rows))) == CLEAN


def test_sites_may_be_mere_numbers(save):
    rows = [[n or "ID", *row[1:]] for n, row in enumerate(wide())]
    assert nd.read_atlas(save(text(rows))).items == CLEAN.items


def test_a_second_header_says_which_column_holds_the_forms(save):
    rows = turned(wide(corner=""))
    for site in range(len(SITES), 0, -1):
        rows = with_column(rows, "", ["1", "2", "loan"], site + 1)
    rows.insert(1, ["", *["IPA", "notes"] * len(SITES)])
    assert nd.read_atlas(save(text(rows))) == CLEAN


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("ID", range(1000)),
        ("cogid", [1, 2, 3, 4, 5]),
        ("rokonság", [1, 2, 3, 4, 5]),
        ("note", ["", "", "old", "", ""]),
        ("loan", ["FALSE", "TRUE", "FALSE", "FALSE", "FALSE"]),
        ("date", ["1962-05-01", "1962-05-02", "1963-01-02", "1962-05-01", "1962-05-01"]),
        ("frequency", range(10, 130, 10)),
        ("orthography", ["hant", "mond", "stein", "regen", "feuer"]),
    ],
)
def test_what_describes_a_form_is_left_out(save, header, values):
    atlas = nd.read_atlas(save(text(with_column(long(), header, values, 0))))
    assert (atlas, atlas.attributes, atlas.reading.columns[header]) == (CLEAN, {}, "ignore")


@pytest.mark.parametrize(
    "header",
    [
        ("Ort", "Begriff", "Beleg"),
        ("Ort", "Bedeutung", "Wort"),
        ("name", "gloss", "ipa"),
        ("speaker", "word", "transcription"),
    ],
)
def test_a_long_table_may_have_other_headers(save, header):
    assert nd.read_atlas(save(text(long(header=header)))) == CLEAN


def test_transcriptions_are_preferred_to_spellings(save):
    rows = with_column(long(header=("site", "item", "IPA")), "form", ["hant", "mond"])
    assert nd.read_atlas(save(text(rows))) == CLEAN


def test_a_further_column_of_forms_holds_variants(save):
    atlas = nd.read_atlas(save("site,item,form1,form2\nA,x,pa,ba\nB,x,fa,\n"))
    assert (atlas.forms("A", "x"), atlas.forms("B", "x")) == (("pa", "ba"), ("fa",))


def test_a_slip_in_a_name_is_mended(save):
    rows = long()
    rows[2][:2] = "ARVO\u200b", "Moon"
    atlas = nd.read_atlas(save(text(rows)))
    assert atlas == CLEAN
    assert "Took 'Moon' for 'moon'" in str(atlas.reading)


def test_columns_go_by_number_with_or_without_a_header(save):
    rows = long(header=("falu", "szó", "alak"))
    for table in rows, rows[1:]:
        assert nd.read_atlas(save(text(table)), columns={"site": 1, "item": 2, "form": 3}) == CLEAN
    assert nd.read_atlas(save(text(wide()[1:])), columns={"site": 1}).sites == CLEAN.sites


def test_a_user_can_set_any_role(save):
    path = save(text(with_column(turned(wide(corner="English")), "French", GLOSSES)))
    assert nd.read_atlas(path, columns={"item": "French"}, verbatim=True).items == tuple(GLOSSES)
    atlas = nd.read_atlas(save(text(wide())), columns={"ignore": ["hand", 3], "attribute": "rain"})
    assert atlas.items == ("stone", *ITEMS[4:])
    assert atlas.attributes["Elm"] == {"rain": CELLS["Elm"]["rain"]}


@pytest.mark.parametrize(
    "options",
    [
        {"columns": {"item": "English"}},
        {"columns": {"site": "Ort"}},
        {"columns": {"ignore": 40}},
        {"columns": {"count": "hand"}},
        {"columns": {"site": ["site", "hand"]}},
        {"columns": {"site": "site", "ignore": "site"}},
        {"columns": {"site": "site"}, "layout": "items-in-rows"},
        {"columns": {"ignore": 1.5}},
        {"by": "speaker"},
        {"by": "hand"},
    ],
    ids=str,
)
def test_an_option_that_cannot_apply_is_an_error(save, options):
    with pytest.raises(nd.InputError):
        nd.read_atlas(save(text(wide())), **options)


def counted(*counts, header="count"):
    forms = ["pa", "ba", "fa"]
    return text([["site", "item", "form", header], *(["A", "x", *c] for c in zip(forms, counts))])  # noqa: B905


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((2, 6, 0), (2, 6, 0)),
        ((3, ""), (3, 1, 0)),
        ((19_000, 1_000), (19, 1, 0)),
        (("1,200", 600), (2, 1, 0)),
        ((0.95, 0.05), (19, 1, 0)),
        (("0,25", "0,75"), (1, 3, 0)),
        (("12.5%", "87.5%"), (1, 7, 0)),
        ((1 / 3, 2 / 3), (1, 2, 0)),
        ((7_001, 2_999, 1), (70, 30, 1)),
        (("50", "33.333", "16.667"), (3, 2, 1)),
        (("50", "33,333", "16,667"), (3, 2, 1)),
        (("50 %", "33.3 %", "16.7 %"), (3, 2, 1)),
        ((0.5, 0.333, 0.167), (3, 2, 1)),
        (("500", "1.000", "1.500"), (1, 2, 3)),
    ],
)
@pytest.mark.parametrize("header", ["count", "Häufigkeit", "tokens"])
def test_a_count_is_a_frequency(save, counts, expected, header):
    forms = nd.read_atlas(save(counted(*counts, header=header))).forms("A", "x")
    assert tuple(map(forms.count, ["pa", "ba", "fa"])) == expected


@pytest.mark.parametrize("count", [-1, "often"])
def test_a_bad_count_is_named(save, count):
    with pytest.raises(nd.InputError, match=f"row 3, column 4: '{count}' is no count"):
        nd.read_atlas(save(counted(3, count)))


def coded(form, site, item):
    return 100 * item + sorted({cells[ITEMS[item]] for cells in CELLS.values()}).index(form)


def test_numbers_that_recur_are_categories(save):
    expected = nd.read_atlas(save(text(wide(coded))), notation="categorical")
    rows = with_column(wide(lambda *cell: f"{coded(*cell)}.0"), "year", [1962, 1950, 1948])
    assert (
        nd.read_atlas(save(text(rows))) == nd.read_atlas(save(text(long(wide(coded))))) == expected
    )
    rows[1][2:4] = "NaN", "100; 101"
    atlas = nd.read_atlas(save(text(rows)))
    assert (atlas.forms("Arvo", "hand"), atlas.forms("Arvo", "moon")) == ((), ("100", "101"))


def test_many_measurements_are_refused_although_some_recur(save):
    rows = [["site", "F1"], *([f"s{n}", 300 + n * n % 211] for n in range(400))]
    with pytest.raises(nd.InputError, match="measurements"):
        nd.read_atlas(save(text(rows)))


@pytest.mark.parametrize("suffix", ["tsv", "txt"])
@pytest.mark.parametrize(
    "header", [[], [["Gloss", "IPA"]], [["Wort", "alak"]], [["A list"], ["English", "form"]]]
)
def test_a_folder_with_a_table_per_site_is_an_atlas(save, suffix, header):
    for site, cells in CELLS.items():
        folder = save(text([*header, *cells.items()]), f"lists/{site}.{suffix}").parent
    sites = save(text([["site", "group"], *([site, "a"] for site in SITES)]), "lists/sites.tsv")
    assert not nd.is_text_folder(folder)
    assert nd.read_atlas(folder, sites).to_records() == CLEAN.to_records()
    with pytest.raises(nd.InputError, match=r"sites\.tsv is no word list"):
        nd.read_atlas(folder)


def test_transcripts_with_tabs_and_commas_are_texts(save):
    for site, cells in CELLS.items():
        turns = [
            [f"S{n % 2}", f"{form}, {form} {item}"] for n, (item, form) in enumerate(cells.items())
        ]
        folder = save(text(turns), f"talks/{site}.txt").parent
    assert nd.is_text_folder(folder)


def test_one_story_told_at_every_site_is_no_word_list(save):
    for site, cells in CELLS.items():
        lines = [f"{item}, he said that it was {form}\n" for item, form in cells.items()]
        folder = save("".join(lines), f"stories/{site}.txt").parent
    assert nd.is_text_folder(folder)


def test_the_blocks_of_a_lingpy_file_are_skipped(save):
    blocks = (
        '<json>\n{"a": 1, "b": 2}\n</json>\n<scorer id="x">\n' + "0.K\t1\t2\n" * 60 + "</scorer>\n"
    )
    rows = with_column(long(header=("DOCULECT", "CONCEPT", "IPA")), "ID", range(1, 99), 0)
    assert nd.read_atlas(save(blocks + text(rows) + "<taxa>\nArvo\n</taxa>\n")) == CLEAN


def in_spelling(form, *_):
    return form.translate(str.maketrans("ɛɔəʃ", "eoyh"))


@pytest.mark.parametrize("number", ["{}", "{}.", "Q{}", "{:03}"])
@pytest.mark.parametrize("headers", [("#", "Kifejezés"), ("", "English"), ("sorszám", "")])
def test_glosses_follow_their_numbers_in_any_spelling(save, headers, number):
    rows = turned(wide(in_spelling, headers[1]))
    rows = with_column(rows, headers[0], list(map(number.format, NUMBERS)), 0)
    assert nd.read_atlas(save(text(rows))) == nd.read_atlas(save(text(wide(in_spelling))))


def test_a_further_gloss_is_told_from_a_language_by_its_words(save):
    rows = turned(wide(in_spelling, "item"))
    for words, sites in (GLOSSES, SITES), ([row[1] for row in rows[1:]], ["French", *SITES]):
        assert nd.read_atlas(save(text(with_column(rows, "French", words)))).sites == tuple(sites)


@pytest.mark.parametrize("label", ["", "French", "gloss"])
def test_a_row_of_glosses_is_no_site(save, label):
    header, *rows = wide()
    assert nd.read_atlas(save(text([header, [label, *GLOSSES], *rows]))) == CLEAN


def test_items_in_rows_are_recognised_from_forms_that_are_only_similar(save):
    rows = wide(lambda _, site, item: "ptkbdgmn"[site] + GLOSSES[item] + "ɪʊɑɐɨɛɔə"[site], "")
    for table in rows, turned(rows):
        assert nd.read_atlas(save(text(table))).sites == CLEAN.sites


@pytest.mark.parametrize("answers", [["1", "2", "3"], ["pa", "ki", "mu"]])
def test_sites_that_keep_to_one_answer_are_not_items(save, answers):
    rows = wide(lambda _, site, item: answers[(site + (item == site)) % 3], "")
    assert nd.read_atlas(save(text(rows))).sites == CLEAN.sites


@pytest.mark.parametrize("header", ["informant", "kerääjä", "Glottocode", "kode", "Beruf"])
def test_capitals_and_digits_of_xsampa_hide_no_attribute(save, header):
    def typed(form, _, item):
        return "Sirami" if item == 0 else in_xsampa(form).replace("u", "2")

    values = {"kerääjä": ["A. Kettunen", "H. Ojansuu"], "informant": ["Jan", "Piet"]}
    rows = with_column(wide(typed), header, (DESCRIPTIONS | values)[header])
    assert nd.read_atlas(save(text(rows)), notation="xsampa").items == CLEAN.items


@pytest.mark.parametrize(
    "header", [("falu", "item", "form"), ("site", "szó", "IPA"), ("Ort", "Wort", "alak")]
)
def test_one_unknown_header_has_the_role_that_is_left(save, header):
    assert nd.read_atlas(save(text(row[::-1] for row in long(header=header)))) == CLEAN


def test_names_lose_their_invisible_characters(save):
    rows = wide()
    rows[0][1], rows[1][0], rows[2][0] = "ha\u00adnd", "\ufeffArvo", "خرم\u200cآباد"
    atlas = nd.read_atlas(save(text(rows)))
    assert (atlas.items[0], *atlas.sites[:2]) == ("hand", "Arvo", rows[2][0])


def test_the_number_of_a_village_s_speakers_is_no_count(save):
    rows = with_column(long(), "speakers", [n for n in (300, 20) for _ in ITEMS])
    assert nd.read_atlas(save(text(rows))) == CLEAN


def test_a_site_may_have_a_name_that_is_a_header_elsewhere(save):
    rows = turned(wide(corner="gloss"))
    rows[0][1], rows[0][4] = "Sana", "La Source"
    assert nd.read_atlas(save(text(rows))).sites == tuple(rows[0][1:])


def test_numbers_name_the_sites_where_the_site_file_has_them(save):
    rows = with_column(wide(corner="Village"), "ID", range(101, 109), 0)
    sites = save(text([["site", "group"], *([n, "a"] for n in range(101, 109))]), "sites.tsv")
    assert nd.read_atlas(save(text(rows)), sites).attributes["101"] == {"Village": "Arvo"}


def test_a_slip_in_one_variant_s_site_is_mended(save):
    rows = [*long(), ["ARVO.", "hand", "pa"]]
    assert nd.read_atlas(save(text(rows))).forms("Arvo", "hand") == (CELLS["Arvo"]["hand"], "pa")


@pytest.mark.parametrize("rest", ["Body", ""], ids=["merged", "typed once"])
def test_titles_over_groups_of_items_are_skipped(save, rest):
    titles = ["", *(cell for title in ("Body", "Sky") * 3 for cell in (title, rest and title))]
    assert nd.read_atlas(save(text([titles, *wide()]))) == CLEAN


@pytest.mark.parametrize("corner", ["#site", "# Village"])
def test_a_header_may_start_with_a_hash(save, corner):
    assert nd.read_atlas(save(text(wide(corner=corner)))) == CLEAN


def test_forms_that_are_headers_elsewhere_make_no_header(save):
    rows = turned(wide(in_spelling, "item"))
    rows[1] = ["woord", *["wort", "ort"] * 4]
    atlas = nd.read_atlas(save(text(rows)))
    assert (atlas.sites, atlas.items[0]) == (CLEAN.sites, "woord")


def test_an_item_may_end_in_one_of_xsampa_s_digits(save):
    rows = wide(lambda form, site, item: in_xsampa(form) if item and site + item > 1 else "Im6")
    assert nd.read_atlas(save(text(rows)), notation="xsampa").items == CLEAN.items


def test_a_last_column_in_another_script_is_asked_about(save):
    path = save(text(with_column(wide(), "省", ["山东", "山西", "山东", "河北"], len(ITEMS) + 1)))
    with pytest.raises(nd.InputError, match="may or may not be speech") as caught:
        nd.read_atlas(path)
    assert nd.read_atlas(path, **caught.value.readings[0]) == CLEAN


def test_capitals_on_items_do_not_turn_a_table_against_its_forms(save, shared):
    atlas = nd.read_atlas(shared / "atlases" / "hindukush" / "forms.tsv")
    for start in range(8):
        sites, items = atlas.sites[start::2], [i for i in atlas.items if i[0].isupper()][start::6]
        rows = [[item, *(" / ".join(atlas.forms(s, item)) for s in sites)] for item in items]
        try:
            read = nd.read_atlas(path := save(text([["", *sites], *rows])))
        except nd.InputError as error:
            read = nd.read_atlas(path, **error.readings[0])
        assert read.sites == sites


def test_one_plain_word_under_remarks_is_not_measured_unasked(save):
    rows = wide(lambda form, *_: form.translate(str.maketrans("ɛɔəʃ", "eoyh")))
    path = save(text(with_column(rows, "Remarks", ["checked"], len(ITEMS) + 1)))
    with pytest.raises(nd.InputError, match="may or may not be speech") as caught:
        nd.read_atlas(path)
    assert nd.read_atlas(path, **caught.value.readings[0]).items == CLEAN.items
