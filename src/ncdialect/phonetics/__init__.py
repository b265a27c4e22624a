"""From typed forms to sounds."""

from ncdialect.phonetics.notation import Notation, segment

__all__ = ["Notation", "segment"]
