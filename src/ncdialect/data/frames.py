"""What an atlas knows of its sites, as the columns of a table or a data frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ncdialect._util.labels import ATTRIBUTE_PREFIX, clean_name
from ncdialect.data.geometry import Position
from ncdialect.errors import InputError, listed

_OF_VARIANTS = ("site", "item", "form", "segments", "derived")
_OF_SITES = ("lat", "lon", "group")
_USUAL_NAMES = {"latitude": "lat", "longitude": "lon", "lng": "lon"}


def site_columns(
    sites: Sequence[str],
    coordinates: Mapping[str, Position],
    groups: Mapping[str, str],
    attributes: Mapping[str, Mapping[str, Any]],
    is_taken: Callable[[str], bool] = lambda name: _usual(name) in (*_OF_VARIANTS, *_OF_SITES),
) -> dict[str, list[Any]]:
    """Return each column that has a value. An attribute whose name is taken gets a prefix."""
    positions = [coordinates.get(site, (None, None)) for site in sites]
    columns: dict[str, list[Any]] = {
        "lat": [lat for lat, _ in positions],
        "lon": [lon for _, lon in positions],
        "group": [groups.get(site) for site in sites],
    }
    for name in dict.fromkeys(name for own in attributes.values() for name in own):
        header = ATTRIBUTE_PREFIX * is_taken(str(name)) + str(name)
        columns[header] = [attributes.get(site, {}).get(name) for site in sites]
    return {name: own for name, own in columns.items() if any(v is not None for v in own)}


def is_long(frame: Any) -> bool:
    """Tell whether a frame has a row per variant."""
    return {"site", "item", "form"} <= set(map(_usual, frame.columns))


def split_off_sites(frame: Any, details: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return a frame's forms, and the details of an atlas with what the frame adds to them."""
    named, found = frame.rename(columns=_usual), {}
    if is_long(frame):
        frame, by_site = named, named.groupby(named["site"].map(clean_name), sort=False)
        others = [name for name in named.columns if name not in (*_OF_VARIANTS, "lat", "lon")]
        # As text, since a cell may hold a list, which cannot be counted.
        texts = named[others].map(str, na_action="ignore").groupby(by_site.ngroup().to_numpy())
        constant = [name for name in others if texts[name].nunique().max() == 1]
        values = {name: by_site[name].first().dropna().to_dict() for name in constant}
        found = {"groups": values.pop("group", {}), "attributes": {}}
        for name, own in values.items():
            for site, value in own.items():
                found["attributes"].setdefault(site, {})[name.removeprefix(ATTRIBUTE_PREFIX)] = (
                    value
                )
    axes = [own for own in frame.columns if _usual(own) in ("lat", "lon")]
    if len(axes) == 2 and (is_long(frame) or all(frame[a].dtype.kind in "fiu" for a in axes)):
        found["coordinates"] = _positions(frame if is_long(frame) else frame[axes])
        frame = frame.drop(columns=axes)
    found |= details
    if hasattr(found.get("coordinates"), "columns"):
        sites = set(map(clean_name, frame["site"] if is_long(frame) else frame.index))
        positions = _positions(found["coordinates"])
        if sites.isdisjoint(positions):
            raise InputError(f"The coordinates are of {listed(positions, 3)}, which are no sites.")
        found["coordinates"] = {site: at for site, at in positions.items() if site in sites}
    return frame.astype(object).where(frame.notna(), None), found


def _usual(name: object) -> str:
    key = clean_name(name).lower()
    return _USUAL_NAMES.get(key, key if key in (*_OF_VARIANTS, *_OF_SITES) else clean_name(name))


def _positions(frame: Any) -> dict[str, Position]:
    frame = frame.rename(columns=_usual)
    if not {"lat", "lon"} <= set(frame.columns):
        raise InputError(f"A frame of coordinates needs lat and lon, not {listed(frame.columns)}.")
    frame = (frame.set_index("site") if "site" in frame.columns else frame)[["lat", "lon"]]
    positions: dict[str, Position] = {}
    for site, lat, lon in dict.fromkeys(frame.dropna(how="all").itertuples(name=None)):
        if positions.setdefault(clean_name(site), (lat, lon)) != (lat, lon):
            raise InputError(f"{site!r} is at both {positions[clean_name(site)]} and {(lat, lon)}.")
    return positions
