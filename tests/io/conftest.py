import sys
import warnings
from pathlib import Path

import pytest

import ncdialect as nd

sys.path.append(str(Path(__file__).parent))  # For typed_tables.


@pytest.fixture(autouse=True)
def _no_unexpected_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", nd.NcdialectWarning)
        yield


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a scratch file."""

    def save(content, name="forms.tsv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Write a workbook with the given rows on each named sheet."""
    import openpyxl

    def workbook(name="forms.xlsx", **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return workbook
