"""Where a speaker is from: a group, a place, and how sure that is."""

from ncdialect.identify.identifier import Identifier, Misfit, Origin, OriginCheck

__all__ = ["Identifier", "Misfit", "Origin", "OriginCheck"]
