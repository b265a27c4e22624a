"""Read atlases, sites, texts and matrices from the field's file formats, and write them."""

from ncdialect.data.atlas import Atlas
from ncdialect.data.reading import Reading, Tidying
from ncdialect.io.atlases.reading import read_atlas, read_frame
from ncdialect.io.atlases.writing import write_atlas
from ncdialect.io.inputs import is_text_folder
from ncdialect.io.matrices.files import read_matrix, write_matrix
from ncdialect.io.options import LAYOUTS
from ncdialect.io.recordings.reading import read_recordings
from ncdialect.io.sites.reading import read_sites
from ncdialect.io.tables.writing import write_table
from ncdialect.io.texts import read_texts

# The values in data/ cannot import the readers, so `Atlas.from_pandas` is handed its own.
Atlas._read_frame = read_frame

__all__ = [
    "LAYOUTS",
    "Reading",
    "Tidying",
    "is_text_folder",
    "read_atlas",
    "read_matrix",
    "read_recordings",
    "read_sites",
    "read_texts",
    "write_atlas",
    "write_matrix",
    "write_table",
]
