"""Read a folder of plain texts, one per site."""

import unicodedata
from pathlib import Path

import attrs

from ncdialect._util.files import PathLike, as_path
from ncdialect._util.labels import clean_name
from ncdialect.data.atlas import MAX_SITES
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, LimitError
from ncdialect.io.opening import Opener

MAX_FOLDER_BYTES = 2_000_000_000

_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def read_texts(folder: PathLike, *, encoding: str | None = None) -> Texts:
    """Read each file in a folder as the text of one site, named after the file.

    Texts become UTF-8 in NFC with plain line ends, so that the way a file was saved adds no
    distance. Hidden files and subfolders are skipped.
    """
    files, opener = _files_in(as_path(folder)), Opener(encoding)
    # Where all files end alike, the ending is no part of a name such as "St. Gallen".
    alike = len({file.suffix.lower() for file in files}) == 1
    texts: dict[str, str] = {}
    for file in files:
        label = clean_name(file.stem if alike or file.suffix.lower() == ".txt" else file.name)
        if label in texts:
            raise InputError(f"{file}: duplicate site {label!r}. Each needs its own name.")
        texts[label] = unicodedata.normalize("NFC", opener.utf8(file, opener.read(file)).decode())
    return attrs.evolve(Texts.of(texts), sources=tuple(opener.sources))


def _files_in(folder: Path) -> list[Path]:
    try:
        files = sorted(
            file
            for file in folder.iterdir()
            if file.is_file()
            and not file.name.startswith(".")
            and file.name.lower() not in _SYSTEM_FILES
        )
        size = sum(file.stat().st_size for file in files)
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    if not files:
        raise InputError(f"{folder} holds no files. It needs a text for each site.")
    if len(files) > MAX_SITES or size > MAX_FOLDER_BYTES:
        raise LimitError(
            f"{folder} holds {len(files):,} files of {size // 10**6:,} MB in all; "
            f"the limits are {MAX_SITES:,} files and {MAX_FOLDER_BYTES // 10**6:,} MB."
        )
    return files
