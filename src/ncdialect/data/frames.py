"""What an atlas knows of its sites, as the columns of a table or a data frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ncdialect._util.labels import ATTRIBUTE_PREFIX, clean_name
from ncdialect.data.geometry import Position

_HEADERS = "site item form segments derived lat lon group latitude longitude lng".split()  # noqa: SIM905


def site_columns(
    sites: Sequence[str],
    coordinates: Mapping[str, Position],
    groups: Mapping[str, str],
    attributes: Mapping[str, Mapping[str, Any]],
    is_taken: Callable[[str], bool] = lambda name: clean_name(name).lower() in _HEADERS,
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
