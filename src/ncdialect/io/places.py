"""Where sites lie and which groups they belong to, and how that is matched to an atlas."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import attrs

from ncdialect._util.labels import clean_name
from ncdialect.data.geometry import Outline, Position
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.options import column_option

_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0")
_FRACTION = re.compile(r"\d+[.,](?!0$)\d+")
_SHOWN_NAMES = 10


@attrs.frozen
class Places:
    """What one file says about sites. `ambiguous` holds names that a map puts in two places."""

    name: str = ""
    sites: Sequence[str] = ()
    coordinates: Mapping[str, Position] = attrs.field(factory=dict)
    groups: Mapping[str, str] = attrs.field(factory=dict)
    outline: Outline | None = None
    ambiguous: frozenset[str] = frozenset()
    attributes: Mapping[str, Mapping[str, str]] = attrs.field(factory=dict, kw_only=True)

    def renamed(self, names: Mapping[str, str]) -> "Places":
        """Keep the sites that `names` has, under their new names."""
        return attrs.evolve(
            self,
            sites=[names[site] for site in self.sites if site in names],
            coordinates={names[s]: at for s, at in self.coordinates.items() if s in names},
            groups={names[s]: group for s, group in self.groups.items() if s in names},
            attributes={names[s]: own for s, own in self.attributes.items() if s in names},
        )


def match_key(name: str) -> str:
    """Return what two spellings of a site's name share: single spaces, and `7` for `7.0`."""
    whole = _WHOLE_FLOAT.fullmatch(name)
    return whole[1] if whole else " ".join(name.split())


def count_known(names: Iterable[str], files: Iterable[Places]) -> int:
    """Count the names that site files have."""
    known = {match_key(site) for places in files for site in places.sites}
    return len(known.intersection(map(match_key, map(clean_name, names)))) if known else 0


def warn_of_near_twins(file: str, names: Iterable[str], kind: str) -> None:
    """Where a name is typed again in every row, a slip splits it in two."""
    seen: dict[str, str] = {}
    for name in names:
        key = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        if len(key) > 2 and seen.setdefault(key, name) != name:
            warn(f"{file}: {seen[key]!r} and {name!r} were read as two {kind}. Are they one?")
            return


def without_float_endings(sites: list[str]) -> list[str]:
    """Undo the `.0` that numeric names get, unless other names show that it is meant."""
    if not any(map(_WHOLE_FLOAT.fullmatch, sites)) or any(map(_FRACTION.fullmatch, sites)):
        return sites
    whole = [match_key(site) if _WHOLE_FLOAT.fullmatch(site) else site for site in sites]
    return whole if len(set(whole)) == len(sites) else sites


def matched(sites: Sequence[str], files: Iterable[Places]) -> Places:
    """Gather what several files say of an atlas's sites. A later file overrides an earlier one."""
    coordinates: dict[str, Position] = {}
    groups: dict[str, str] = {}
    attributes: dict[str, dict[str, str]] = {}
    outline = None
    for places in files:
        spelling = _spellings(sites, places)
        if twice := [site for site, own in spelling.items() if own in places.ambiguous]:
            raise InputError(f"{places.name}: duplicate site {listed(twice)}, in two places.")
        for site, own in spelling.items():
            if own in places.coordinates:
                coordinates[site] = places.coordinates[own]
            if own in places.groups:
                groups[site] = places.groups[own]
            if own in places.attributes:
                attributes.setdefault(site, {}).update(places.attributes[own])
        outline = places.outline or outline
    return Places("", sites, coordinates, groups, outline, attributes=attributes)


def _spellings(sites: Sequence[str], places: Places) -> dict[str, str]:
    """Map each site to its name in a file, and report those that the file lacks."""
    exact = set(places.sites)
    if not exact or exact.issuperset(sites):
        return dict(zip(sites, sites, strict=True))
    loose = {match_key(name): name for name in places.sites}
    found = {site: site if site in exact else loose.get(match_key(site), "") for site in sites}
    if absent := [site for site in sites if not found[site]]:
        spare = sorted(exact.difference(found.values()))
        names = ", ".join(_with_nearest(site, spare) for site in absent[:_SHOWN_NAMES])
        rest = f" and {len(absent) - _SHOWN_NAMES} more" if len(absent) > _SHOWN_NAMES else ""
        unused = f" Its names {listed(spare)} match no site." if spare else ""
        message = f"{places.name} lacks {len(absent)} of the {len(sites)} sites: {names}{rest}."
        if len(absent) == len(sites):
            raise InputError(f"{message}{unused} {column_option('site')} picks another column.")
        warn(message + unused)
    return {site: own for site, own in found.items() if own}


def _with_nearest(site: str, candidates: list[str]) -> str:
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(site, candidates, scorer=fuzz.ratio, processor=str.casefold)
    return f"{site!r} (nearest: {nearest[0]!r})" if nearest else repr(site)
