import csv
import hashlib
import io
import unicodedata
import zipfile

import pytest

import ncdialect as nd
from ncdialect.io.tables import opening

CELLS = {
    "Évolène": {"eau": ["ɛvwə", "igə"], "nez": "NA"},
    "Sion, VS": {"eau": "null", "nez": "nan"},
    "Bex": {"eau": "edjə"},
}
ATLAS = nd.Atlas.from_dict(CELLS)
LONG = [["site", "item", "form"], *(list(row.values()) for row in ATLAS.to_records())]
WIDE = [
    ["", "eau", "nez"],
    ["Évolène", "ɛvwə / igə", "NA"],
    ["Sion, VS", "null", "nan"],
    ["Bex", "edjə", ""],
]


def table(rows, delimiter="\t", end="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, **dialect).writerows(rows)
    return text.getvalue()


ORDINARY = {
    "clean": lambda rows, d: table(rows, d),
    "CRLF": lambda rows, d: table(rows, d, "\r\n"),
    "CR": lambda rows, d: table(rows, d, "\r"),
    "no last line end": lambda rows, d: table(rows, d)[:-1],
    "BOM": lambda rows, d: table(rows, d).encode("utf-8-sig"),
    "UTF-16": lambda rows, d: table(rows, d).encode("utf-16"),
    "NFD": lambda rows, d: unicodedata.normalize("NFD", table(rows, d)),
    "all quoted": lambda rows, d: table(rows, d, quoting=csv.QUOTE_ALL),
    "title": lambda rows, d: table([["Patois of the Valais"], [], *rows], d),
    "padded title": lambda rows, d: table([["Patois", "", ""], ["", "", ""], *rows], d),
    "comments": lambda rows, d: "# a survey\n" + table(rows, d) + "# the end\n",
    "footnote": lambda rows, d: table([*rows, [], ["Source: a survey"]], d),
    "empty rows": lambda rows, d: table([rows[0], [], *rows[1:], ["", "", ""]], d),
    "empty columns": lambda rows, d: table([["", r[0], "", *r[1:], ""] for r in rows], d),
    "spaces": lambda rows, d: table([[f" {cell}\xa0" for cell in row] for row in rows], d),
    "repeated header": lambda rows, d: table([*rows[:2], rows[0], *rows[2:]], d),
    "running number": lambda rows, d: table([[n or "", *r] for n, r in enumerate(rows)], d),
}


@pytest.mark.parametrize("rows", [LONG, WIDE], ids=["long", "wide"])
@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_file_reads_as_a_clean_one(save, kind, delimiter, rows):
    assert nd.read_atlas(save(ORDINARY[kind](rows, delimiter))) == ATLAS


@pytest.mark.parametrize(
    "header",
    [
        ["SITE", "Item", "Form"],
        ["Location", "Word", "Transcription (IPA)"],
        ["# site", "gloss", "ipa"],
    ],
)
def test_headers_go_by_their_usual_names(save, header):
    assert nd.read_atlas(save(table([header, *LONG[1:]]))) == ATLAS


def test_other_headers_can_be_named(save):
    path = save(table([["Falu", "Fogalom", "Alak"], *LONG[1:]]))
    with pytest.raises(nd.InputError, match="--column"):
        nd.read_atlas(path)
    assert nd.read_atlas(path, columns={"site": "falu", "item": "Fogalom", "form": "Alak"}) == ATLAS
    with pytest.raises(nd.InputError, match="no column 'Lemma'"):
        nd.read_atlas(path, columns={"site": "Falu", "item": "Lemma", "form": "Alak"})


def test_a_gabmap_table_may_lack_its_corner_and_repeat_an_item(save):
    atlas = nd.read_atlas(save("a\tb\ta\tc\nX\tp\tq\tr\t\nY\ts\t\tt\t\n"))
    assert atlas.items == ("a", "b", "a (2)", "c")
    assert atlas.forms("Y", "a (2)") == ("t",)


def test_a_leading_quote_is_stress(save):
    path = save('\ta\tb\nX\t"kIp@\t""nu:r\nY\t"mIn / "m@n\t@n"de\n')
    with pytest.warns(nd.NcdialectWarning, match="--notation xsampa"):
        atlas = nd.read_atlas(path)
    assert atlas.notation.name == "xsampa"
    assert set(atlas.variants.forms) == {'"kIp@', '""nu:r', '"mIn', '"m@n', '@n"de'}
    assert nd.read_atlas(path, notation="ipa").notation.name == "ipa"


def test_sites_are_in_rows_unless_something_shows_otherwise(save):
    path = save(table(zip(*WIDE, strict=True)))
    assert nd.read_atlas(path).sites == ("eau", "nez")
    assert nd.read_atlas(path, layout="items-in-rows") == ATLAS
    sites = save(table([["site", "group"], *([site, "a"] for site in CELLS)]), "sites.tsv")
    assert nd.read_atlas(path, sites).sites == ATLAS.sites


@pytest.mark.parametrize("mark", [";", ",", "/", " | ", "\n"])
def test_another_separator_parts_variants(save, mark):
    path = save(table([[cell.replace(" / ", mark) for cell in row] for row in WIDE]))
    assert nd.read_atlas(path) == nd.read_atlas(path, separator=mark) == ATLAS


@pytest.mark.parametrize("mark", ["-", "?", "#N/A"])
def test_a_placeholder_is_missing_and_reported(save, mark):
    path = save(table([*WIDE[:3], ["Bex", "edjə", mark]]))
    assert nd.read_atlas(path) == ATLAS
    assert nd.read_atlas(path).reading.tidyings[0] == nd.Tidying("Missing", 1, mark, ())
    assert nd.read_atlas(path, missing=mark) == ATLAS
    assert nd.read_atlas(path, missing="").forms("Bex", "nez") == (mark,)


def test_a_site_with_no_forms_is_left_out_aloud(save):
    with pytest.warns(nd.NcdialectWarning, match="left out 'Aigle'"):
        assert nd.read_atlas(save(table([WIDE[0], ["Aigle", "", ""], *WIDE[1:]]))) == ATLAS


def test_a_row_that_is_commented_out_is_reported(save):
    with pytest.warns(nd.NcdialectWarning, match="row 5: '#7'"):
        assert nd.read_atlas(save(table([*WIDE, ["#7", "a", "b"]]))) == ATLAS


def test_a_wide_table_may_end_in_its_sites_and_in_remarks(save):
    rows = [[*row[1:], row[0] or "Site", "" if row[0] else "Remarks"] for row in WIDE]
    rows[1][-1] = "checked"
    assert nd.read_atlas(save(table(rows))) == ATLAS


def test_a_site_typed_in_two_ways_is_reported(save):
    with pytest.warns(nd.NcdialectWarning, match="'Bex' and 'BEX'"):
        nd.read_atlas(save(table([*LONG, ["BEX", "eau", "o"]])))


def test_trimmed_lines_are_read_with_a_warning(save):
    with pytest.warns(nd.NcdialectWarning, match="2 short rows"):
        atlas = nd.read_atlas(save("\ta\tb\nX\tp\nY\tq\tr\nZ\ts\n"))
    assert atlas.present.tolist() == [[True, False], [True, True], [True, False]]


@pytest.mark.parametrize(("site", "encoding"), [("Neuchâtel", "cp1252"), ("Алфатар", "cp1251")])
def test_a_code_page_is_a_guess_that_is_shown(save, site, encoding):
    rows = "".join(f"{site}\t{item}\ten\n" for item in "abcde")
    path = save("site\titem\tform\n" + rows, encoding=encoding)
    with pytest.warns(nd.NcdialectWarning, match=f"{encoding}.*'{site}'.*--encoding"):
        assert nd.read_atlas(path).sites == (site,)


def test_a_named_encoding_spares_the_unicode_file_beside_it(save):
    forms = save("site\titem\tform\nPlzeň\tone\tjɛdɛn\n")
    sites = save("site\tgroup\nPlzeň\tjihozápad\n", "sites.tsv", "cp1250")
    atlas = nd.read_atlas(forms, sites, encoding="cp1250")
    assert (atlas.variants.forms, atlas.groups) == (("jɛdɛn",), {"Plzeň": "jihozápad"})


def test_a_lingpy_word_list(save):
    text = (
        "# Wordlist\n@author: nobody\nID\tDOCULECT\tCONCEPT\tVALUE\tIPA\tTOKENS\n#\n"
        "1\tA\tnose\tx\tpi zə\tp i + z u/ə j/Ø\n2\tB\tnose\ty\tpi\t\n"
    )
    records = nd.read_atlas(save(text)).to_records()
    assert [(r["form"], r["segments"]) for r in records] == [("pi zə", "p i z ə"), ("pi", "")]


def test_a_workbook(workbook):
    assert nd.read_atlas(workbook(Forms=[["Patois"], [], *WIDE])) == ATLAS
    path = workbook(Notes=[["by nobody"]], Forms=LONG)
    with pytest.warns(nd.NcdialectWarning, match="--sheet Forms"):
        assert nd.read_atlas(path) == ATLAS
    assert nd.read_atlas(path, sheet="Forms") == ATLAS
    with pytest.raises(nd.UnknownNameError, match="'Forms'"):
        nd.read_atlas(path, sheet="Form")


def test_numeric_sites_lose_their_float_ending(save, workbook):
    sites = save("site,lat,lon\n101.0,1,2\n102.0,3,4\n", "sites.csv")
    for forms in workbook(A=[["", "a"], [101.0, "p"], [102, "q"]]), save("\ta\n101.0\tp\n102.0\tq"):
        assert nd.read_atlas(forms, sites).coordinates == {"101": (1, 2), "102": (3, 4)}


def test_sources_record_each_file(save):
    forms, sites = (
        save(table(LONG)),
        save(table([["site", "group"], *([s, "a"] for s in CELLS)]), "s"),
    )
    found = [(source.path, source.sha256) for source in nd.read_atlas(forms, sites).sources]
    assert found == [(p, hashlib.sha256(p.read_bytes()).hexdigest()) for p in (forms, sites)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (",,\n,,\n", "is empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"PK\x03\x04 damaged", "not a readable workbook"),
        ("just a sentence\n", "no table of forms"),
        ("site\titem\tform\n", "no forms"),
        ("site\titem\tform\nA\tx\tp\nB\tx\n", "row 3, column 3: the row is ragged"),
        ("site\titem\tform\nA\tx\tp\n\nB\tx\tq\tr\n", "row 4, column 4: the row is ragged"),
        ("site\titem\tform\nA\tx\tp\n\tx\tq\n", "row 3, column 1: the site has no name"),
        ("\ta\tb\nA\tp\nB\tq\tr\n", "row 2, column 3: the row is ragged"),
        ("\ta\t\nA\tp\tq\nB\tq\t\n", "row 2, column 3: 'q' is in a column with no name"),
        ("\ta\nA\tp\nB\tq\nA \tr\n", "row 4, column 1: duplicate site 'A', already in row 2"),
        ("\ta\nA\tp\nB\t" + "q" * 501, "row 3, column 2: .* the limit is 500"),
        ("\ta\nA\t" + " / ".join("p" * 1001), "row 2, column 2: .* 1001 variants"),
        ("\ta\nA\t" + "p" * 100_001, "row 2, column 2: a cell has"),
        ("\ta\n" + "".join(f"s{n}\tp\n" for n in range(20_001)), "20,000 sites"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_bad_input_names_the_file_the_place_and_the_cause(save, content, message):
    with pytest.raises(nd.InputError, match=f"forms.tsv.*{message}"):
        nd.read_atlas(save(content))


@pytest.mark.parametrize(
    "arguments",
    [
        {"layout": "wide"},
        {"separator": 3},
        {"columns": ["site"]},
        {"columns": {"place": "x"}},
        {"columns": {"group": "absent"}},
        {"encoding": "klingon"},
        {"sheet": "A"},
        {"notation": "sampa?"},
        {"sites": 3},
        {"sites": "absent.tsv"},
    ],
    ids=str,
)
def test_a_bad_argument_is_refused(save, arguments):
    with pytest.raises(nd.NcdialectError):
        nd.read_atlas(save("\ta\nA\tp\n"), **arguments)


def test_a_vast_file_is_refused_unread(save):
    with (path := save("x")).open("ab") as file:
        file.truncate(opening.MAX_FILE_BYTES + 1)
    with pytest.raises(nd.LimitError, match="500 MB"):
        nd.read_atlas(path)


def test_a_workbook_that_unpacks_too_far_is_refused(workbook, monkeypatch):
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(path := workbook(A=WIDE), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(10**6))
    with pytest.raises(nd.LimitError, match="unpacks"):
        nd.read_atlas(path)


def test_a_stray_far_cell_is_refused(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(nd.LimitError, match="1,048,576 rows and 16,384 columns"):
        nd.read_atlas(tmp_path / "far.xlsx")


def test_a_folder_of_texts(save, tmp_path):
    save("café\r\nau lait", "texts/St. Gallen.txt", "utf-16")
    save("cafe\u0301\nau lait", "texts/Bex.txt")
    save(b"\0", "texts/.DS_Store")
    texts = nd.read_texts(tmp_path / "texts")
    assert dict(texts) == dict.fromkeys(["Bex", "St. Gallen"], "café\nau lait".encode())
    assert len(texts.sources) == 2
    assert nd.is_text_folder(tmp_path / "texts")
    with pytest.raises(nd.InputError, match="read_texts"):
        nd.read_atlas(tmp_path / "texts")


@pytest.mark.parametrize("corner", ["", "Dialect"])
def test_items_that_are_named_like_headers_make_no_long_table(save, corner):
    path = save(f"{corner},village,word,answer\nA,vɪl,wɜd,ansə\nB,vɪl,wɔt,ansər\n")
    assert nd.read_atlas(path).items == ("village", "word", "answer")


def test_a_separator_with_nothing_beyond_it(save):
    atlas = nd.read_atlas(save("\ta\tb\nA\tp / \t / q\xa0/ p\n"))
    assert (atlas.forms("A", "a"), atlas.forms("A", "b")) == (("p",), ("q", "p"))


def test_a_long_table_splits_the_cells_that_have_no_segments(save):
    atlas = nd.read_atlas(save("site,item,form,segments\nA,x,pa / ba,\nB,x,pa,p a\nC,x,ba,\n"))
    found = [(r["site"], r["form"], r["segments"]) for r in atlas.to_records()]
    assert found == [("A", "pa", ""), ("A", "ba", ""), ("B", "pa", "p a"), ("C", "ba", "")]


def test_a_corner_that_only_seems_absent_is_reported(save):
    with pytest.warns(nd.NcdialectWarning, match="lacking its corner"):
        assert nd.read_atlas(save(table([["eau", "nez", ""], *WIDE[1:3]]))).items == ATLAS.items


@pytest.mark.parametrize(
    "top", ["eau,nez\n", "Patois, 1925\n,eau,nez\n", "Patois, 1925\nSite,eau,nez\n"]
)
def test_a_short_header_is_told_from_a_title(save, top):
    assert nd.read_atlas(save(top + "A,o,ne\nB,u,na\n")).items == ATLAS.items
