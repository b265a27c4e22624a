"""Read a folder with a table for each site, and tell it from a folder of plain texts."""

from ncdialect._util.files import PathLike, as_path
from ncdialect.io.cldf import find_wordlist
from ncdialect.io.opening import is_folder


def is_text_folder(path: PathLike) -> bool:
    """Tell whether a path is for `read_texts`: a folder that holds no CLDF Wordlist."""
    path = as_path(path)
    return is_folder(path) and find_wordlist(path) is None
