"""Read a folder with a table for each site, and tell it from a folder of plain texts."""

import warnings
from itertools import chain
from pathlib import Path

import numpy as np

from ncdialect._util.arrays import factorise, offsets
from ncdialect._util.files import PathLike, as_path
from ncdialect._util.labels import numbered
from ncdialect.data.atlas import MAX_SITES
from ncdialect.errors import InputError, LimitError, NcdialectError
from ncdialect.io.atlases.cldf import find_wordlist
from ncdialect.io.atlases.contents import Content, content_of, phonetic_share, sample_of
from ncdialect.io.headers import find_roles, header_key, topic_of
from ncdialect.io.options import Options
from ncdialect.io.tables.delimited import choose_table
from ncdialect.io.tables.opening import Opener, is_folder
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.workbooks import WORKBOOK_SUFFIXES

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
_FILES_TRIED = 3


def is_text_folder(path: PathLike) -> bool:
    """Tell whether a path is for `read_texts`, and not for `read_atlas`.

    Args:
        path: Any file or folder.

    Returns:
        Whether it is a folder that holds neither a CLDF dataset nor a word list for each site.
    """
    path = as_path(path)
    return is_folder(path) and find_wordlist(path) is None and not holds_word_lists(path)


def holds_word_lists(folder: Path) -> bool:
    """Word lists have a header for their forms, or else name the same items in one column."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            files = _tables_in(folder)[:_FILES_TRIED]
            sheets = [Sheet.of(choose_table(Opener(), file, None)) for file in files]
        except NcdialectError:
            return False
    lists = [sheet for sheet in sheets if _is_table(sheet)]
    if any({"item", "form"} <= find_roles(h, {}).keys() for s in lists for _, h in s.headers()):
        return True
    if len(lists) < 2:
        return False
    first, second = lists[:2]
    for column in range(min(len(first.codes), len(second.codes)) - 1):
        own, other = (set(sheet.decoded(sheet.codes[column])) for sheet in (first, second))
        is_words = content_of(sample_of(first, column)) not in (Content.NUMBERS, Content.DATES)
        is_short = all(len(cell.split()) < 5 for cell in sample_of(first, column + 1))
        if (
            is_words
            and is_short
            and len(first) > 2
            and len(own & other) > max(len(first), len(second)) / 2
        ):
            return True
    return False


def _is_table(sheet: Sheet) -> bool:
    """Prose has commas too, but not as many in every line."""
    is_even = np.bincount(sheet.lengths)[2:].max(initial=0) > 0.7 * len(sheet)
    return bool(is_even and len(sheet) > 1)


def _tables_in(folder: Path) -> list[Path]:
    try:
        files = sorted(file for file in folder.iterdir() if file.is_file())
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return [
        file
        for file in files
        if file.suffix.lower() in _TABLE_SUFFIXES
        and not file.name.startswith((".", "~$"))
        and file.stem.casefold() not in ("readme", "license", "licence")
    ]


def read_table_folder(
    opener: Opener, folder: Path, sheet: str | None, options: Options, others: list[Path]
) -> Sheet:
    """Join a folder's word lists into one long table. `others` are files that are no word list."""
    files = [file for file in _tables_in(folder) if file.resolve() not in others]
    if len(files) > MAX_SITES:
        raise LimitError(f"{folder} holds {len(files):,} tables; the limit is {MAX_SITES:,}.")
    tables = [_word_list(Sheet.of(choose_table(opener, file, sheet)), options) for file in files]
    headers = {header_key(name): name for header, _ in tables for name in header}
    has_sites = all("site" in header for header, _ in tables)
    headers = {"site": "site"} | headers
    texts, merged = factorise(
        [
            "",
            *headers.values(),
            *(file.stem for file in files),
            *chain.from_iterable(body.texts for _, body in tables),
        ]
    )
    # The header is row 0, and each file's texts follow the names of all the files.
    starts = 1 + offsets(np.array([len(body) for _, body in tables]))
    shifts = 1 + len(headers) + len(files) + offsets(np.array([len(b.texts) for _, b in tables]))
    codes = np.zeros((len(headers), starts[-1]), np.int32)
    codes[:, 0] = merged[1 : 1 + len(headers)]
    for place, (header, body) in enumerate(tables):
        own = slice(starts[place], starts[place + 1])
        columns = [list(headers).index(header_key(name)) for name in header]
        codes[columns, own] = merged[shifts[place] + body.codes]
        if not has_sites:
            codes[0, own] = merged[1 + len(headers) + place]
    rows = np.concatenate([[1], *(body.rows for _, body in tables)])
    lengths, commented = np.full(len(rows), len(headers)), np.zeros(len(rows), bool)
    return Sheet(str(folder), texts, codes, rows, lengths, commented)


def _word_list(sheet: Sheet, options: Options) -> tuple[list[str], Sheet]:
    """Return one site's header, with the usual names for its roles, and the rows under it."""
    named = {role: name for role, name in options.columns.items() if role != "site"}
    for top, header in sheet.headers():
        roles = find_roles(header, named, ("item", "form", "site"))
        topics = list(map(topic_of, header))
        if "item" not in roles and "gloss" in topics:
            roles["item"] = topics.index("gloss")
        unknown = [column for column, name in enumerate(header) if name and not topics[column]]
        lacking = {"item", "form"} - roles.keys()
        is_spoken = phonetic_share([header[column] for column in unknown])
        if top == 0 and len(unknown) == len(lacking) == 1 and not is_spoken:
            roles[lacking.pop()] = unknown[0]
        if {"item", "form"} <= roles.keys():
            for role, column in roles.items():
                header[column] = named.get(role, role)
            body = sheet.below(top)
            body.refuse_ragged(roles["item"] + 1, int(sheet.lengths[top]))
            body.names(roles["item"], "item")  # Refuses a nameless row while its file is known.
            return numbered(name or "number" for name in header), body
    is_numbered = content_of(sample_of(sheet, 0)) is Content.NUMBERS
    if len(sheet.codes) - is_numbered != 2 or {"site", "lat"} & find_roles(sheet.row(0), {}).keys():
        raise InputError(
            f"{sheet.name} is no word list: it needs a column of items and one of forms. "
            "Move it out of the folder, or name the one table that has all the forms."
        )
    return ["number"] * is_numbered + ["item", "form"], sheet.take(~sheet.commented)
