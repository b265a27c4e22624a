import datetime
import zipfile

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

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


def ods_cell(text, more=""):
    tag = "table:table-cell"
    return f'<{tag} office:value-type="string"{more}><text:p>{text}</text:p></{tag}>'


def ods(path, rows, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_merged_cells_of_an_open_document(tmp_path):
    rows = [
        ods_cell("site") + ods_cell("group"),
        ods_cell("A") + ods_cell("north", ' table:number-rows-spanned="2"'),
        ods_cell("B") + "<table:covered-table-cell/>",
    ]
    assert nd.read_sites(ods(tmp_path / "sites.ods", rows)).groups == {"A": "north", "B": "north"}


@pytest.fixture(params=["xlsx", "xls", "ods"])
def with_raised(request, tmp_path, workbook):
    """Write ROWS, with C3 made of pieces of which every second one is formatted as raised."""
    path = tmp_path / f"forms.{request.param}"

    def xlsx(*pieces):
        font = InlineFont(vertAlign="superscript")
        rich = CellRichText([TextBlock(font, p) if n % 2 else p for n, p in enumerate(pieces) if p])
        return workbook(Forms=[*ROWS[:2], [*ROWS[2][:2], rich]])

    def xls(*pieces):
        book, font = xlwt.Workbook(), xlwt.easyfont("escapement superscript")
        sheet = book.add_sheet("Forms", cell_overwrite_ok=True)
        for top, row in enumerate(ROWS):
            for left, cell in enumerate(row):
                sheet.write(top, left, cell)
        sheet.write_rich_text(2, 2, [(p, font) if n % 2 else p for n, p in enumerate(pieces) if p])
        book.save(path)
        return path

    def open_document(*pieces):
        raised = '<text:span text:style-name="T1">{}</text:span>'.format
        last = "".join(raised(p) if n % 2 else p for n, p in enumerate(pieces))
        rows = [
            "".join(ods_cell(c or "") for c in row) for row in [*ROWS[:2], [*ROWS[2][:2], last]]
        ]
        style = '<style:text-properties style:text-position="super 58%"/>'
        return ods(path, rows, f'<style:style style:name="T1">{style}</style:style>')

    return {"xlsx": xlsx, "xls": xls, "ods": open_document}[request.param]


@pytest.mark.parametrize(
    ("pieces", "form"), [(("t", "h", "at"), "tʰat"), (("", "n", "dɛ", "55"), "ⁿdɛ⁵⁵")]
)
def test_a_letter_that_is_formatted_as_raised_is_raised(with_raised, pieces, form):
    atlas = nd.read_atlas(with_raised(*pieces))
    assert atlas.forms("A", "milk") + atlas.forms("B", "milk") == ("mɛlk", form)


def test_a_letter_that_cannot_be_raised_is_named(with_raised):
    with pytest.raises(nd.InputError, match=r"row 3, column 3.*<sup>ʘ</sup>"):
        nd.read_atlas(with_raised("k", "ʘ", "a"))


def test_a_first_run_has_the_font_of_its_cell(workbook):
    def raise_cell(book):
        book["A"]["C3"] = CellRichText("m", TextBlock(InlineFont(), "bɛ"))
        book["A"]["C3"].font = openpyxl.styles.Font(vertAlign="superscript")

    assert nd.read_atlas(changed(workbook(A=ROWS), raise_cell)).forms("B", "milk") == ("ᵐbɛ",)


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
    with pytest.raises(nd.InputError, match=f"(?s)cell C4 holds the .*{text}.*--missing"):
        nd.read_atlas(path)
    assert not nd.read_atlas(path, missing=text).forms("C", "milk")


def test_a_date_is_an_attribute_but_no_name(workbook):
    day = datetime.date(2024, 1, 2)
    rows = [["site", "group", "visited"], ["A", "north", day]]
    assert nd.read_sites(workbook(A=rows)).attributes == {"A": {"visited": "2024-01-02"}}
    with pytest.raises(nd.InputError, match="cell A3 holds the date"):
        nd.read_sites(workbook(A=[*rows, [day.replace(day=3), "south"]]))
