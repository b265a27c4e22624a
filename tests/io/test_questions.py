"""Roles come from what is declared or plain. Otherwise the reader asks, with tried readings."""

import json
import warnings

import pandas as pd
import pytest
from typed_tables import CLEAN, ITEMS, SITES, long, text, turned, wide, with_column

import ncdialect as nd


def readings_of(path, read=nd.read_atlas, **options):
    with pytest.raises(nd.InputError) as caught:
        read(path, **options)
    assert 0 < len(caught.value.readings) <= 3
    with warnings.catch_warnings(action="ignore"):
        return str(caught.value), [read(path, **reading) for reading in caught.value.readings]


def in_ipa(form, *_):
    return form


def in_spelling(form, *_):
    return form.translate(str.maketrans("ɛɔəʃ", "eoyh"))


def test_a_question_lists_the_columns_and_what_each_reading_gives(save):
    message, (first, *_) = readings_of(save(text(long(header=("falu", "szó", "alak")))))
    assert first == CLEAN
    assert "   1  falu: Arvo, Brill, Cesk\n   2  szó: hand, moon, stone\n" in message
    assert "8 sites × 12 items" in message
    assert "(--column site=falu --column 'item=szó' --column form=alak)" in message


def test_a_reading_keeps_the_options_given_and_answers_further_questions(save):
    rows = with_column(wide(), "region", ["ost", "unten", "mitte"])
    with pytest.raises(nd.InputError) as caught:
        nd.read_atlas(save(text([*rows, rows[1]])), columns={"ignore": "hand"})
    columns = {"ignore": "hand", "group": "region"}
    assert caught.value.readings[0] == {"columns": columns, "by": "site"}


@pytest.mark.parametrize("typed", [in_ipa, in_spelling])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
@pytest.mark.parametrize("has_header", [True, False])
def test_two_columns_that_key_a_table_are_found_in_any_order(save, typed, order, has_header):
    rows = [[row[c] for c in order] for row in long(wide(typed), ("falu", "szó", "alak"))]
    rows = with_column(rows, "sor", range(1, 99), 0)
    _, (first, *_) = readings_of(save(text(rows[not has_header :])))
    assert first == nd.read_atlas(save(text(wide(typed))))


def test_the_site_file_says_which_key_is_the_site(save):
    sites = save(text([["site", "group"], *([site, "a"] for site in SITES)]), "sites.tsv")
    path = save(text(long(header=("falu", "item", "alak"))))
    assert nd.read_atlas(path, sites).to_records() == CLEAN.to_records()


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Zeit", [f"2021-03-0{n} 10:05" for n in range(1, 9)]),
        ("fájl", [f"data/take{n}.wav" for n in range(8)]),
        ("nem", ["m", "f"]),
        ("", ["female", "male"]),
    ],
)
def test_timestamps_paths_and_sex_are_never_sites(save, header, values):
    _, readings = readings_of(save(text(with_column(wide(corner="Honnan"), header, values, 0))))
    assert readings[0] == CLEAN


@pytest.mark.parametrize("header", ["iso", "pos", "notes", "speaker", "period", "Glottocode"])
@pytest.mark.parametrize("typed", [in_ipa, in_spelling])
def test_a_header_alone_drops_no_item_and_no_site(save, header, typed):
    rows = wide(typed)
    rows[0][1] = header
    assert nd.read_atlas(save(text(rows))).items[0] == header
    rows = turned(wide(lambda form, _, item: ITEMS[item] + typed(form), "item"))
    rows[0][1] = header.title()
    assert nd.read_atlas(save(text(rows))).sites[0] == header.title()


@pytest.mark.parametrize("typed", [in_ipa, in_spelling])
def test_a_line_of_word_classes_can_be_left_out(save, typed):
    header, *rows = wide(typed)
    clean = nd.read_atlas(save(text([header, *rows])))
    rows = [header, ["szófaj", *["noun", "verb"] * 6], *rows]
    for table in rows, turned([["item", *ITEMS], *rows[1:]]):
        assert readings_of(save(text(table)))[1][0] == clean


def test_the_column_of_a_site_file_that_matches_the_atlas_names_the_sites(save):
    rows = [[n, f"Name {n}", site, 47, 19 + n / 10] for n, site in enumerate(SITES, 1)]
    sites = save(text([["id", "name", "kód", "lat", "lon"], *rows]), "sites.tsv")
    atlas = nd.read_atlas(save(text(wide())), sites)
    assert (atlas.coordinates["Brill"], atlas.attributes["Brill"]["name"]) == ((47, 19.2), "Name 2")
    assert nd.read_sites(sites, ["2"]).coordinates == {"2": (47, 19.2)}


def test_columns_of_a_site_file_with_no_header_go_by_number(save):
    sites = save(text([19 + n / 10, 47, site] for n, site in enumerate(SITES)), "sites.tsv")
    columns = {"site": 3, "lat": 2, "lon": 1}
    assert nd.read_sites(sites, columns=columns).coordinates["Arvo"] == (47, 19)
    atlas = nd.read_atlas(save(text(wide())), sites, columns=columns)
    assert (atlas.items, len(atlas.coordinates)) == (CLEAN.items, 8)


def test_a_geojson_id_may_be_0(save):
    points = [{"id": n, "geometry": {"type": "Point", "coordinates": [7, 46 + n]}} for n in (0, 1)]
    sites = nd.read_sites(save(json.dumps({"features": points}), "map.geojson"))
    assert sites.coordinates == {"0": (46, 7), "1": (47, 7)}


def test_a_blank_diagonal_may_hide_similarities_but_not_in_a_triangle(save):
    rows = [["", "A", "B"], ["A", "", 75], ["B", 75, ""]]
    _, readings = readings_of(save(text(rows)), nd.read_matrix)
    assert [m.values.tolist() for m in readings] == [[[0, 25], [25, 0]], [[0, 75], [75, 0]]]
    rows[1][2] = ""
    assert nd.read_matrix(save(text(rows))) == readings[1]


def test_a_data_frame_takes_the_same_way_as_a_file():
    header, *rows = with_column(wide(), "year", [1962, 1948])
    for frame in (table := pd.DataFrame(rows, columns=header)), table.set_index("site"):
        atlas = nd.Atlas.from_pandas(frame)
        assert (atlas, atlas.attributes["Arvo"]) == (CLEAN, {"year": 1962})
    header, *rows = long(header=("falu", "szó", "alak"))
    assert readings_of(pd.DataFrame(rows, columns=header), nd.Atlas.from_pandas)[1][0] == CLEAN


def test_a_known_header_does_not_hide_the_column_that_keys_a_table(save):
    rows = with_column(long(header=("site", "inger", "form")), "feature", ["vowel", "coda"])
    assert readings_of(save(text(rows)))[1][0] == CLEAN
    rows = with_column(long(header=("falu", "item", "form")), "language", ["A"] * 48 + ["B"] * 48)
    assert CLEAN in readings_of(save(text(rows)))[1]


def test_a_first_site_is_not_taken_for_a_header(save):
    assert readings_of(save(text(wide()[1:])))[1][0].sites == CLEAN.sites


def test_a_line_amid_the_forms_is_not_left_out_unasked(save):
    rows = with_column(wide(), "ivan", ["Jan", "Hans", "Sean"], 6)
    assert [len(atlas.items) for atlas in readings_of(save(text(rows)))[1]] == [12, 13]


def test_the_forms_of_a_proper_noun_are_never_left_out_unasked(save):
    forms = ["Lunedi", "Luneddi", "Lunidi"]
    assert len(nd.read_atlas(save(text(with_column(wide(), "Monday", forms, 6)))).items) == 13
    last = with_column(wide(), "Monday", forms, 13)
    assert [len(atlas.items) for atlas in readings_of(save(text(last)))[1]] == [12, 13]


@pytest.mark.parametrize(
    "header",
    [("Ort", "Hochdeutsch", "Dialekt"), ("Village", "English", "Word"), ("Region", "Word", "IPA")],
)
def test_a_long_table_whose_headers_mean_something_else_offers_its_reading(save, header):
    assert readings_of(save(text(long(header=header))))[1][0] == CLEAN


def test_a_few_items_from_several_speakers_are_offered_as_a_wide_table(save, shared):
    real = nd.read_atlas(shared / "atlases" / "quechua" / "forms.tsv")
    items = ["1_one", "121_happybe", "144_speakto", "31_tooth", "54_horn", "77_ash"]
    rows = [
        [SITES[n // 3], *("".join(real.forms(site, item)[:1]) for item in items)]
        for n, site in enumerate(real.sites[::3][:12])
    ]
    atlas = readings_of(save(text([["site", *items], *rows])))[1][0]
    assert (len(atlas.sites), len(atlas.items)) == (4, 6)


def test_transcriptions_beside_a_column_of_words_are_asked_about(save):
    rows = [[site, item, in_spelling(form), form] for site, item, form in long()[1:]]
    path = save(text([["Site", "Gloss", "Word", "Fonetik"], *rows]))
    assert readings_of(path)[1][0] == CLEAN


@pytest.mark.parametrize("axes", [("GPS_lat", "GPS_long"), ("Enlem", "Boylam")])
def test_positions_under_unknown_headers_are_not_lost_beside_groups(save, axes):
    rows = [[site, f"52.10{n}", f"5.20{n}", "AB"[n % 2]] for n, site in enumerate(SITES)]
    sites = save(text([["Village", *axes, "Group"], *rows]), "sites.tsv")
    with pytest.raises(nd.InputError) as caught:
        nd.read_atlas(save(text(long())), sites)
    placed, *_, grouped = (
        nd.read_atlas(save(text(long())), sites, **r) for r in caught.value.readings
    )
    assert (placed.coordinates["Arvo"], placed.groups["Arvo"]) == ((52.1, 5.2), "A")
    assert (grouped.coordinates, grouped.groups["Arvo"]) == ({}, "A")


def test_shares_beside_groups_are_no_positions(save):
    rows = [[site, f"0.1{n}", f"3{n}.25", f"1{n}.75", "AB"[n % 2]] for n, site in enumerate(SITES)]
    sites = save(text([["Village", "urban", "income", "schooling", "Group"], *rows]), "sites.tsv")
    assert nd.read_atlas(save(text(long())), sites).attributes["Arvo"]["urban"] == "0.10"


def test_groups_go_by_number_in_a_site_file_with_no_header(save):
    sites = save(text([[site, "AB"[n % 2]] for n, site in enumerate(SITES)]), "sites.tsv")
    assert len(nd.read_atlas(save(text(long())), sites, columns={"group": 2}).groups) == len(SITES)


@pytest.mark.parametrize(
    "header", [("Anlam", "Biçim", "Not"), ("Word", "Dialect"), ("Anlam", None)]
)
def test_lists_in_a_folder_may_have_any_headers(save, header):
    for site in SITES:
        rows = [[*row[1:], ""][: len(header)] for row in long() if row[0] == site]
        folder = save(text([[name or site for name in header], *rows]), f"lists/{site}.tsv").parent
    if header[-1]:
        assert readings_of(folder)[1][0] == CLEAN
    assert nd.read_atlas(folder, columns={"item": 1, "form": 2} if header[-1] else {}) == CLEAN


@pytest.mark.parametrize("rows", [wide(), turned(wide()), long(header=("Village", "Gloss", "IPA"))])
def test_a_frame_s_unnamed_index_is_read_as_in_its_file(rows):
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    is_long = len(rows[0]) == 3
    frame.index = [f"id{n}" for n in range(len(frame))] if is_long else list(frame.pop(rows[0][0]))
    assert nd.Atlas.from_pandas(frame) == CLEAN


def test_a_frame_s_index_may_number_its_sites_or_repeat_them():
    (_, *items), *rows = wide()
    frame = pd.DataFrame([row[1:] for row in rows], columns=items, index=range(101, 157, 7))
    assert nd.Atlas.from_pandas(frame).forms("108", "hand") == CLEAN.forms(SITES[1], "hand")
    frame = pd.DataFrame(long()[1:], columns=long()[0]).set_index("site").rename_axis(None)
    assert nd.Atlas.from_pandas(frame.assign(language="Dutch")).sites == CLEAN.sites


def test_a_triangle_of_similarities_has_no_distance_from_a_site_to_itself(save):
    matrix = nd.read_matrix(save(",A,B,C\nA,,,\nB,80,,\nC,60,70,\n"), values="similarities")
    assert matrix.values.tolist() == [[0, 20, 40], [20, 0, 30], [40, 30, 0]]


def test_a_list_holds_variants_under_any_name_for_the_forms():
    frame = pd.DataFrame({"site": ["A", "B"], "item": "hand", "IPA": [["hɑnt", "hɔnt"], ["hɛnt"]]})
    assert nd.Atlas.from_pandas(frame).forms("A", "hand") == ("hɑnt", "hɔnt")


def test_a_capital_that_only_begins_words_may_be_a_sound(save):
    rows = wide(lambda form, site, item: ("Tt"[site % 2] if item < 4 else "") + form)
    assert nd.read_atlas(save(text(rows))).forms(SITES[0], ITEMS[0])[0].startswith("T")


@pytest.mark.parametrize(
    "title", ["North Wind", "{}", "Im Winter fliegen die trockenen Blätter {}"]
)
def test_a_story_s_title_or_number_is_not_its_text(save, title):
    rows = [[s, title.format(n), f"so sa {s} te oss {n} gonger"] for s in SITES for n in range(9)]
    texts = nd.read_texts(save(text([["Village", "Story", "Transcription"], *rows])))
    assert texts["Arvo"].startswith(b"so sa Arvo")


def test_tables_of_texts_are_offered_their_speakers(save):
    rows = [[s, s + "AB"[n % 2], f"so sa {s} te oss {n} gonger"] for s in SITES for n in range(9)]
    path = save(text([["Falu", "Adatközlő", "Szöveg"], *rows]))
    assert "Arvo/ArvoA" in readings_of(path, nd.read_texts, by="speaker")[1][0]
    path = save(text([["Speaker", "Text"], *(row[1:] for row in rows)]))
    assert "ArvoA" in readings_of(path, nd.read_texts)[1][0]


def test_a_few_answers_that_fill_a_table_are_neither_fillers_nor_attributes(save):
    rows = wide(lambda _, s, i: ("12" if i == 0 else ["none", "x"])[(s * i + s) % 3 > 0])
    assert nd.read_atlas(save(text(rows))).present.sum() == 96


@pytest.mark.parametrize(
    "content", ["a,b,similarity\nA,B,.75\nA,C,.5\nB,C,.5\n", ",A,B\nA,,75%\nB,75%,\n"]
)
def test_similarities_in_pairs_or_percentages_are_asked_about(save, content):
    assert readings_of(save(content), nd.read_matrix)[1][0]["A", "B"] in (0.25, 25)


WORDS = nd.simulate_atlas(8, 30)
CELLS = [(r["site"], r["item"], r["form"] + "ʔ") for r in WORDS.to_records()]


def answers_to(path):
    """Return what each of the offered readings gives."""
    with pytest.raises(nd.InputError) as error:
        nd.read_atlas(path)
    return [nd.read_atlas(path, **reading) for reading in error.value.readings]


def test_a_known_header_over_prompts_does_not_hide_the_forms(tmp_path):
    rows = [(site, item, f"say {item}", form) for site, item, form in CELLS]
    path = nd.write_table(tmp_path / "f.tsv", ["site", "gloss", "word", "narrow"], rows)
    assert answers_to(path)[0].variants.forms == nd.Atlas.from_records(CELLS).variants.forms


def test_several_fillers_do_not_hide_each_other(tmp_path):
    fillers = ["waar", "wacht", "wie weet", "weet niet"]
    rows = [(*cell[:2], fillers[n % 4]) for n, cell in enumerate(CELLS[::7])]
    path = nd.write_table(tmp_path / "f.tsv", ["site", "item", "form"], CELLS + rows)
    assert len(answers_to(path)[0].variants) == len(CELLS)


def test_numbers_that_part_a_site_may_be_shares(tmp_path):
    rows = [(*cell[:2], cell[2] + e, n) for cell in CELLS for e, n in (("", 0.75), ("e", 0.25))]
    path = nd.write_table(tmp_path / "f.tsv", ["site", "item", "form", "osuus"], rows)
    site, item, form = CELLS[0]
    assert answers_to(path)[1].forms(site, item) == (form, form, form, form + "e")


def test_labels_in_small_letters_beside_transcriptions_are_asked_about(tmp_path):
    rows = [
        [site, *("ʔ" + "".join(WORDS.forms(site, i)[:1]) for i in WORDS.items), side]
        for site, side in zip(WORDS.sites, ["north"] * 6 + ["south"] * 2, strict=True)
    ]
    path = nd.write_table(tmp_path / "f.tsv", ["site", *WORDS.items, "region"], rows)
    assert set(answers_to(path)[0].groups.values()) == {"north", "south"}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (["kysymys", "vastaus"], lambda item, form: [item, form]),
        (["language", "item", "form"], lambda item, form: ["Finnish", item, form]),
    ],
)
def test_a_folder_is_asked_about_as_one_table_is(tmp_path, header, row):
    for site in WORDS.sites:
        rows = [row(*cell[1:]) for cell in CELLS if cell[0] == site]
        nd.write_table(tmp_path / f"{site}.tsv", header, rows)
    sizes = [(atlas.sites, len(atlas.items)) for atlas in answers_to(tmp_path)]
    assert (WORDS.sites, len(WORDS.items)) in sizes


@pytest.mark.parametrize("third", "±0")
def test_a_table_of_signs_keeps_every_sign(save, third):
    def sign(_, site, item):
        return third if site == 0 and item > 1 else f"+-{third}"[(site * item + item // 2) % 3]

    rows = wide(sign)
    atlas = readings_of(save(text(rows)))[1][0]
    assert [[site, *(atlas.forms(site, item)[0] for item in ITEMS)] for site in SITES] == rows[1:]


@pytest.mark.parametrize(("encoding", "kept"), [("cp1252", "¹³"), ("gbk", "ɑ")])
def test_lost_ipa_is_noticed_though_the_code_page_kept_some(save, encoding, kept):
    content = text(wide(lambda form, *_: form + kept)).encode(encoding, "replace")
    with pytest.raises(nd.InputError, match="lost its IPA"):
        nd.read_atlas(save(content), encoding=encoding)


@pytest.mark.parametrize("header", ["POS", "Semantic field"])
def test_classes_before_the_glosses_do_not_name_the_items(save, header):
    rows = with_column(turned(wide(corner="gloss")), header, ["Noun", "Verb", "Adj"], at=0)
    assert nd.read_atlas(save(text(rows))) == CLEAN


def test_a_column_headed_site_beats_row_names(save):
    rows = with_column(wide(), "", [f"id{n}" for n in range(len(SITES))], at=0)
    assert nd.read_atlas(save(text(rows))).sites == CLEAN.sites


@pytest.mark.parametrize("date", ["{}-Mar-21", "2021年3月{}日", "0{}.03.21"])
def test_short_dates_are_no_sites(save, date):
    dates = list(map(date.format, range(1, 9)))
    rows = with_column(wide(corner="Where are you from?"), "Zeit", dates, at=0)
    assert readings_of(save(text(rows)))[1][0].sites == CLEAN.sites


@pytest.mark.parametrize("header", ["Speaker count", "Anzahl Sprecher"])
def test_a_count_of_speakers_is_a_count(save, header):
    rows = with_column(long(), header, [3, 2, 5, 4, 6], at=3)
    atlas = nd.read_atlas(save(text([*rows, ["Arvo", "hand", "ʃɛ", 1]])))
    assert atlas.forms("Arvo", "hand") == CLEAN.forms("Arvo", "hand") * 3 + ("ʃɛ",)


def test_a_list_of_concepts_in_a_folder_is_no_site(save):
    for site, *forms in wide()[1:]:
        save(text([["gloss", "ipa"], *zip(ITEMS, forms, strict=True)]), f"lists/{site}.tsv")
    path = save(text([["gloss", "French"], *zip(ITEMS, ITEMS[::-1], strict=True)]), "lists/x.tsv")
    with pytest.raises(nd.InputError, match=r"x\.tsv is no word list"):
        nd.read_atlas(path.parent)


def test_a_folder_s_question_offers_each_column_of_forms(save):
    for site, *forms in wide()[1:]:
        rows = [[item, item + "e", form] for item, form in zip(ITEMS, forms, strict=True)]
        path = save(text([["gloss", "word", "phon"], *rows]), f"lists/{site}.tsv")
    phonetic, spelled = readings_of(path.parent)[1]
    assert phonetic == CLEAN
    assert spelled.forms("Arvo", "hand") == ("hande",)


SAID = [f"ðə nɔθ wɪnd ən ðə sʌn {site}" for site in SITES]
OF_TEXTS = [["village", "text"], *zip(SITES, SAID, strict=True)]


@pytest.mark.parametrize(
    "rows",
    [
        with_column([["site", "ipa"], *OF_TEXTS[1:]], "text", ["The north wind and the sun"]),
        with_column(OF_TEXTS, "location", [f"tapes/{n}.wav" for n in range(8)]),
        with_column(OF_TEXTS, "Übersetzung", [f"Der Nordwind und die Sonne {n}" for n in range(8)]),
    ],
)
def test_a_table_of_texts_is_read_by_its_cells_too(save, rows):
    texts = nd.read_texts(save(text(rows)))
    assert {site: own.decode() for site, own in texts.items()} == dict(OF_TEXTS[1:])


@pytest.mark.parametrize(
    "rows",
    [
        with_column([["site", "Äußerung"], *OF_TEXTS[1:]], "text", [f"T{n}" for n in range(8)]),
        with_column([["Gemeinde", "text"], *OF_TEXTS[1:]], "language", ["no", "sv"]),
    ],
)
def test_a_table_of_texts_whose_headers_mislead_is_asked_about(save, rows):
    texts = readings_of(save(text(rows)), nd.read_texts)[1][0]
    assert {site: own.decode() for site, own in texts.items()} == dict(OF_TEXTS[1:])


def test_chat_tiers_are_refused_without_their_header(save):
    for site in SITES:
        path = save("*INF:\teg veit .\n%mor:\tpro|eg v|vite\n", f"talk/{site}.txt")
    with pytest.raises(nd.InputError, match="CHAT"):
        nd.read_texts(path.parent)


def test_a_folder_s_column_of_forms_may_be_chosen_by_number(save):
    for site, *forms in wide()[1:]:
        rows = [[item, "ʔə" + form, form] for item, form in zip(ITEMS, forms, strict=True)]
        path = save(text([["item", "IPA", "Response"], *rows]), f"lists/{site}.tsv")
    assert nd.read_atlas(path.parent, columns={"form": 3}) == CLEAN


def test_the_only_column_headed_site_names_them_however_its_codes_look(save):
    header, *rows = long()
    coded = [[f"{SITES.index(site) + 1}.01.11", *rest] for site, *rest in rows]
    assert nd.read_atlas(save(text([header, *coded]))).items == CLEAN.items


def test_ids_spaced_sounds_and_gaps_beside_texts_change_nothing(save):
    rows = [["site", "text", "county"], *[["Voss", "eg veit", c] for c in ("Vestland", "NA")]]
    rows = with_column(rows, "ResponseId", ["R_0x0Qp7aa", "R_0x1Qp7bb"])
    rows = with_column(rows, "lyd", ["e ɡ v e i t o ɡ s o"])
    assert nd.read_texts(save(text(rows)))["Voss"] == b"eg veit\neg veit"


def test_groups_named_east_and_west_are_no_hemispheres(save):
    sites = nd.read_sites(save("site,lat,minutes,lon,group\nBex,46.2,30,7.1,W\n", "s.csv"))
    assert (sites.coordinates, sites.groups) == ({"Bex": (46.2, 7.1)}, {"Bex": "W"})


def test_an_atlas_of_tones_comes_back_from_its_frame():
    tones = nd.Atlas.from_dict({"A": {"x": "55", "y": "214"}, "B": {"x": "55", "y": "21"}})
    assert nd.Atlas.from_pandas(tones.to_pandas()) == tones


def test_a_list_without_a_header_keeps_a_first_item_that_is_named_like_its_site(save):
    for site, (_, *forms) in zip(["Hand", *SITES[1:]], wide()[1:], strict=True):
        path = save(text(zip(ITEMS, forms, strict=True)), f"lists/{site}.tsv")
    assert nd.read_atlas(path.parent).forms("Hand", "hand") == CLEAN.forms("Arvo", "hand")
