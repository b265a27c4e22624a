"""Read atlases, sites, texts and matrices from the field's file formats, and write them."""

from ncdialect.io.atlases import read_atlas
from ncdialect.io.matrices import write_matrix
from ncdialect.io.writing import write_table

__all__ = ["read_atlas", "write_matrix", "write_table"]
