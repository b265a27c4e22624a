"""Where sites lie and which groups they belong to, and how that is matched to an atlas."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs

from ncdialect._util.labels import clean_name, folded_name, visible
from ncdialect.data.geometry import Outline, Position, checked_position
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.headers import SYNONYMS, header_key
from ncdialect.io.options import NOTE
from ncdialect.io.sites.stray_positions import stray_positions

_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0")
_FRACTION = re.compile(r"\d+[.,](?!0$)\d+")
_SHOWN_NAMES = 10
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans("øłđħı’‘ʼ`–", "oldhi''''-")


@attrs.frozen
class Places:
    """What one file says about sites.

    `faults` holds an error for each site that is listed twice or has a bad position, and
    `off_globe` for each whose latitude could only be a longitude. They are raised only if the site
    is wanted. `headers` are the file's names for its columns, and `verbatim` says that its
    positions are meant as they stand. `others` has each other column that could name the sites,
    and a way to read the file under those names.
    """

    name: str = ""
    sites: Sequence[str] = ()
    coordinates: Mapping[str, Position] = attrs.field(factory=dict)
    groups: Mapping[str, str] = attrs.field(factory=dict)
    outline: Outline | None = None
    attributes: Mapping[str, Mapping[str, str]] = attrs.field(factory=dict, kw_only=True)
    faults: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    off_globe: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    headers: Sequence[str] = attrs.field(default=(), kw_only=True)
    verbatim: bool = attrs.field(default=False, kw_only=True)

    others: Sequence[tuple[list[str], Callable[[], "Places"]]] = attrs.field(
        default=(), kw_only=True
    )

    def named_as(self, sites: Sequence[str]) -> "Places":
        """Return the file under the column of names that matches some sites best."""
        best, most = self, len(paired_names(sites, self.sites))
        for names, read in self.others if most < len(sites) else ():
            known = len(paired_names(sites, names))
            # Two lists that are both numbered match by chance.
            if known > most and not (most and _are_numbers(names)):
                best, most = attrs.evolve(read(), outline=self.outline), known
        return best

    def facts(self, site: str) -> dict[str, str]:
        """Return a site's attributes, and its group under that name and under its own header."""
        own = dict(self.attributes.get(site, {}))
        if site in self.groups:
            names = [h for h in self.headers if h not in own and header_key(h) in SYNONYMS["group"]]
            own |= dict.fromkeys([*names, "group"], self.groups[site])
        return own

    def renamed(self, names: Mapping[str, str]) -> "Places":
        """Keep the sites that `names` has, under their new names."""

        def moved(known: Mapping[str, Any]) -> dict[str, Any]:
            return {names[site]: value for site, value in known.items() if site in names}

        return attrs.evolve(
            self,
            sites=[names[site] for site in self.sites if site in names],
            coordinates=moved(self.coordinates),
            groups=moved(self.groups),
            attributes=moved(self.attributes),
            faults=moved(self.faults),
            off_globe=moved(self.off_globe),
            others=(),
        )


def position_or_swapped(site: str, position: Position) -> Position:
    """Check a position, but let one pass that may prove to be swapped, such as (116, 40)."""
    latitude, longitude = map(float, position)
    if 90 < abs(latitude) <= 180 and abs(longitude) <= 90:
        return latitude, longitude
    return checked_position(site, position)


def latitude_fault(site: str, position: Position) -> str:
    """Say what is wrong with a position that `position_or_swapped` let pass."""
    return f"The latitude of {site!r} is {position[0]}, outside ±90 degrees. Are the two swapped?"


def _whole(name: str) -> str:
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(name)) else name


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFD", folded_name(name))
    return _ACCENTS.sub("", letters).translate(_PLAIN_LETTERS)


def paired_names(wanted: Iterable[str], listed_names: Iterable[str]) -> dict[str, str]:
    """Pair names with their spellings in a file: ever more loosely, but only one to one.

    >>> paired_names(["Évolène", "Bar", "Bär"], ["EVOLENE", "bär"])
    {'Bär': 'bär', 'Évolène': 'EVOLENE'}
    """
    wanted, spare = list(dict.fromkeys(wanted)), set(listed_names)
    found = {name: name for name in wanted if name in spare}
    for key in _whole, folded_name, _without_accents:
        wanted = [name for name in wanted if name not in found]
        if not wanted or not (spare := spare.difference(found.values())):
            break
        theirs = _by_unique_key(spare, key)
        found |= {n: theirs[k] for k, n in _by_unique_key(wanted, key).items() if k in theirs}
    return found


def _by_unique_key(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = {name: key(name) for name in names}
    times = Counter(keys.values())
    return {own: name for name, own in keys.items() if times[own] == 1}


def count_known(names: Iterable[str], files: Iterable[Places]) -> int:
    """Count the names that site files have, in any column that could name their sites."""
    known: set[str] = set()
    for places in files:
        known.update(places.sites, *(own for own, _ in places.others if not _are_numbers(own)))
    return len(paired_names(map(clean_name, names), known)) if known else 0


def _are_numbers(names: Iterable[str]) -> bool:
    return all(_whole(name).isdigit() for name in names if name)


def warn_of_near_twins(file: str, names: Iterable[str], kind: str) -> None:
    """Where a name is typed again in every row, a slip splits it in two."""
    seen: dict[str, str] = {}
    for name in names:
        key = folded_name(name)
        if len(key) > 2 and seen.setdefault(key, name) != name:
            warn(f"{file}: {seen[key]!r} and {name!r} were read as two {kind}. Are they one?")
            return


def as_shown(names: Sequence[str], are_sites: bool = True) -> Sequence[str]:
    """Drop invisible characters and the `.0` of numbered sites, unless they tell names apart."""
    shown = visible("\0".join(names)).split("\0")
    if are_sites and not any(map(_FRACTION.fullmatch, shown)):
        shown = list(map(_whole, shown))
    shown = list(map(str.strip, shown))
    return shown if len(set(shown) - {""}) == len(names) else names


def matched(sites: Sequence[str], files: Iterable[Places]) -> Places:
    """Gather what several files say of an atlas's sites. A later file overrides an earlier one."""
    coordinates: dict[str, Position] = {}
    groups: dict[str, str] = {}
    attributes: dict[str, dict[str, str]] = {}
    origin: dict[str, Places] = {}
    outline = None
    files = [places.named_as(sites) for places in files]
    spelled = [(places, paired_names(sites, places.sites)) for places in files]
    for places, spelling in spelled:
        own = places.renamed({name: site for site, name in spelling.items()})
        for message in own.faults.values():
            raise InputError(message)
        coordinates |= own.coordinates
        origin |= dict.fromkeys(own.coordinates, own)
        groups |= own.groups
        for site, known in own.attributes.items():
            attributes.setdefault(site, {}).update(known)
        outline = places.outline or outline
    coordinates = _without_strays(_in_order(sites, coordinates), origin)
    for places, spelling in spelled:
        _report_absent(sites, places, spelling)
    groups, attributes = _in_order(sites, groups), _in_order(sites, attributes)
    return Places("", sites, coordinates, groups, outline, attributes=attributes)


def _in_order(sites: Sequence[str], known: Mapping[str, Any]) -> dict[str, Any]:
    return {site: known[site] for site in sites if site in known}


def _without_strays(
    coordinates: Mapping[str, Position], origin: Mapping[str, Places]
) -> dict[str, Position]:
    """Leave out and name the positions that are slips. One would distort every map and score."""
    found = stray_positions(coordinates).items()
    strays = {site: fault for site, fault in found if not origin[site].verbatim}
    for site in coordinates:
        if site in origin[site].off_globe and site not in strays:
            raise InputError(origin[site].off_globe[site])
    for file, fault in dict.fromkeys((origin[site].name, fault) for site, fault in strays.items()):
        names = [site for site in strays if (origin[site].name, strays[site]) == (file, fault)]
        warn(
            f"{file}: {'each of ' * (len(names) > 1)}{listed(names, _SHOWN_NAMES)} {fault}, so it "
            "stays out of maps and of scores against geography. Correct the position. "
            f"If it is right, put it in a table whose first line is '{NOTE} verbatim'."
        )
    return {site: at for site, at in coordinates.items() if site not in strays}


def _report_absent(sites: Sequence[str], places: Places, found: Mapping[str, str]) -> None:
    """Name the sites that a file lacks."""
    if places.sites and (absent := [site for site in sites if site not in found]):
        spare = sorted(set(places.sites).difference(found.values()))
        names = ", ".join(_with_nearest(site, spare) for site in absent[:_SHOWN_NAMES])
        rest = f" and {len(absent) - _SHOWN_NAMES} more" if len(absent) > _SHOWN_NAMES else ""
        unused = f" Its names {listed(spare)} match no site." if spare else ""
        message = f"{places.name} lacks {len(absent)} of the {len(sites)} sites: {names}{rest}."
        if len(absent) == len(sites):
            raise InputError(f"{message}{unused} No other column of it has them.")
        warn(message + unused)


def _with_nearest(site: str, candidates: list[str]) -> str:
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(site, candidates, scorer=fuzz.ratio, processor=str.casefold)
    return f"{site!r} (nearest: {nearest[0]!r})" if nearest else repr(site)
