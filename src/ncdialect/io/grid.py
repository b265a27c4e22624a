"""The former name of `Sheet`."""

from ncdialect.io.sheet import Sheet as Grid

__all__ = ["Grid"]
