import datetime
import zipfile

import openpyxl
import pytest

import ncdialect as nd

ROWS = [["site", "cat", "milk"], ["A", "kat", "mɛlk"], ["B", None, "mɛlək"]]


def changed(path, change):
    book = openpyxl.load_workbook(path)
    change(book)
    book.save(path)
    return path


def test_merged_cells_fill_their_range_but_a_title_stays_one(workbook):
    def merge(book):
        book["A"].merge_cells("A1:C1")
        book["A"].merge_cells("B3:B9")

    atlas = nd.read_atlas(changed(workbook(A=[["A survey"], *ROWS]), merge))
    assert (atlas.items, atlas.forms("B", "cat")) == (("cat", "milk"), ("kat",))


def test_merged_cells_of_an_open_document(tmp_path):
    def cell(text, more=""):
        tag = "table:table-cell"
        return f'<{tag} office:value-type="string"{more}><text:p>{text}</text:p></{tag}>'

    rows = [
        cell("site") + cell("group"),
        cell("A") + cell("north", ' table:number-rows-spanned="2"'),
        cell("B") + "<table:covered-table-cell/>",
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "sites.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert nd.read_sites(tmp_path / "sites.ods").groups == {"A": "north", "B": "north"}


def test_a_hidden_sheet_is_read_only_by_name(workbook):
    path = workbook(New=ROWS, Old=[*ROWS, ["C", "ʃa", "lɛ"]])
    changed(path, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    assert nd.read_atlas(path).sites == ("A", "B")
    assert nd.read_atlas(path, sheet="Old").sites == ("A", "B", "C")


@pytest.mark.parametrize(
    ("value", "text"), [(datetime.date(2024, 3, 5), "2024-03-05"), ("#NAME?", "#NAME?")]
)
def test_a_date_or_an_error_among_forms_is_named(workbook, value, text):
    path = workbook(A=[*ROWS, ["C", "ʃa", value]])
    with pytest.raises(nd.InputError, match=f"cell C4 holds the .*{text}.*--missing"):
        nd.read_atlas(path)
    assert not nd.read_atlas(path, missing=text).forms("C", "milk")


def test_a_date_is_an_attribute_but_no_name(workbook):
    day = datetime.date(2024, 1, 2)
    rows = [["site", "group", "visited"], ["A", "north", day]]
    assert nd.read_sites(workbook(A=rows)).attributes == {"A": {"visited": "2024-01-02"}}
    with pytest.raises(nd.InputError, match="cell A3 holds the date"):
        nd.read_sites(workbook(A=[*rows, [day.replace(day=3), "south"]]))
