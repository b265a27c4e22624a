"""The areas of a map as GeoJSON (RFC 7946), for QGIS and other map software."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ncdialect._util.files import PathLike, write_atomically
from ncdialect.errors import InputError, listed, warn
from ncdialect.plot.areas import Located, Shape, areas_of, polygons_of
from ncdialect.plot.palette import Colours, Groups, checked_groups, group_colours
from ncdialect.plot.projection import Projection

_LONGEST_STEP_KM = 10
_PRECISION_DEGREES = 1e-6


def write_geojson(
    atlas: Located, groups: Groups, path: PathLike, *, colours: Colours = None
) -> Path:
    """Write each site's area, with its `site`, `group`, `colour`, `latitude` and `longitude`.

    A site without a position is a feature without a geometry, and a warning names it.
    """
    areas, groups = areas_of(atlas, detail=0), checked_groups(groups)
    palette = group_colours(groups, colours)
    shapes = dict(zip(areas.sites, areas.shapes, strict=True))
    missing = [site for site in groups if site not in shapes]
    if len(missing) == len(groups):
        raise InputError(f"None of these sites has a position: {listed(missing)}.")
    if missing:
        warn(f"These sites have no position, and so no area: {listed(missing, 10)}.")
    features = []
    for site in [*shapes, *missing]:
        group = groups.get(site)
        latitude, longitude = atlas.coordinates.get(site, (None, None))
        properties = {"site": site, "group": group, "colour": palette.get(group)}
        features.append(
            {
                "type": "Feature",
                "properties": {**properties, "latitude": latitude, "longitude": longitude},
                "geometry": _geometry(shapes[site], areas.projection) if site in shapes else None,
            }
        )
    collection = {"type": "FeatureCollection", "features": features}
    text = json.dumps(collection, ensure_ascii=False, default=_plain)
    return write_atomically(path, text, getattr(atlas, "sources", ()))


def _geometry(shape: Shape, projection: Projection) -> Any:
    stepped = shapely.MultiPolygon(polygons_of(shape)).segmentize(_LONGEST_STEP_KM)
    degrees = shapely.transform(stepped, lambda points: projection.inverse(points)[:, ::-1])
    whole = shapely.make_valid(degrees, method="structure")
    # The standard cuts a shape in two where it crosses the 180th meridian.
    pieces = []
    for turn in -360, 0, 360:
        moved = shapely.transform(whole, lambda points: points + np.array([turn, 0]))  # noqa: B023
        pieces += polygons_of(moved.intersection(shapely.box(-180, -90, 180, 90)))
    rounded = shapely.set_precision(shapely.MultiPolygon(pieces), _PRECISION_DEGREES)
    return json.loads(shapely.to_geojson(shapely.MultiPolygon(polygons_of(rounded))))


def _plain(group: object) -> object:
    return group.item() if isinstance(group, np.generic) else str(group)
