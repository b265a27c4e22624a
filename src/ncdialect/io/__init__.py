"""Read atlases, sites, texts and matrices from the field's file formats, and write them."""

from ncdialect.data.reading import Reading, Tidying
from ncdialect.io.atlas_writing import write_atlas
from ncdialect.io.atlases import read_atlas
from ncdialect.io.matrices import read_matrix, write_matrix
from ncdialect.io.options import LAYOUTS
from ncdialect.io.sites import read_sites
from ncdialect.io.table_folders import is_text_folder
from ncdialect.io.text_folders import read_texts
from ncdialect.io.writing import write_table

__all__ = [
    "LAYOUTS",
    "Reading",
    "Tidying",
    "is_text_folder",
    "read_atlas",
    "read_matrix",
    "read_sites",
    "read_texts",
    "write_atlas",
    "write_matrix",
    "write_table",
]
