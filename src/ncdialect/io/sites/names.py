"""Match the names of sites between files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from ncdialect._util.labels import folded_name, visible
from ncdialect.errors import InputError, listed, warn

_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0")
_FRACTION = re.compile(r"\d+[.,](?!0$)\d+")
_SHOWN_NAMES = 10
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans("øłđħı’‘ʼ`–", "oldhi''''-")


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


def _with_nearest(site: str, candidates: list[str]) -> str:
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(site, candidates, scorer=fuzz.ratio, processor=str.casefold)
    return f"{site!r} (nearest: {nearest[0]!r})" if nearest else repr(site)


def are_numbers(names: Iterable[str]) -> bool:
    return all(_whole(name).isdigit() for name in names if name)


def report_absent(
    file: str, sites: Sequence[str], names: Iterable[str], found: Mapping[str, str]
) -> None:
    """Name the sites that a file lacks, each with the nearest of its unused names."""
    if absent := [site for site in sites if site not in found]:
        spare = sorted(set(names).difference(found.values(), [""]))
        shown = ", ".join(_with_nearest(site, spare) for site in absent[:_SHOWN_NAMES])
        rest = f" and {len(absent) - _SHOWN_NAMES} more" if len(absent) > _SHOWN_NAMES else ""
        unused = f" Its names {listed(spare)} match no site." if spare else ""
        message = f"{file} lacks {len(absent)} of the {len(sites)} sites: {shown}{rest}.{unused}"
        if len(absent) == len(sites):
            raise InputError(f"{message} No other column of it has them.")
        warn(message)
