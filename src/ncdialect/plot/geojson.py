"""The areas of a map as GeoJSON (RFC 7946), for QGIS and other map software."""

import json
from pathlib import Path
from typing import Any

import shapely
from shapely.affinity import translate

from ncdialect._util.arguments import plain
from ncdialect._util.files import PathLike, write_atomically
from ncdialect.data.site_map import Basemap
from ncdialect.errors import listed, warn
from ncdialect.plot.areas import Located, areas_of, placed
from ncdialect.plot.geometry import Projection, Shape, polygons_of
from ncdialect.plot.palette import Colours, GroupsLike, checked_groups, group_colours

_LONGEST_STEP_KM = 10
_PRECISION_DEGREES = 1e-6


def write_geojson(
    atlas: Located,
    groups: GroupsLike,
    path: PathLike,
    *,
    colours: Colours = None,
    basemap: Basemap = True,
) -> Path:
    """Write each site's area, with its `site`, `group`, `colour`, `latitude` and `longitude`.

    A site without a position is a feature without a geometry, and a warning names it.

    Args:
        atlas: An `Atlas` or `SiteMap` with the positions of the sites, and any outline.
        groups: `{site: group}`, as `tree.cut(3)` or `atlas.groups` gives it.
        path: The file to write, in WGS 84.
        colours: `"greyscale"`, a list in the order of the groups, or a dict from group to colour.
        basemap: `"coasts"` lets the areas cross borders, and `False` cuts them to a mere hull.

    Returns:
        The path.

    Raises:
        InputError: No site of the groups has a position.
    """
    sources = getattr(atlas, "sources", ())
    palette, groups = group_colours(groups, colours), checked_groups(groups)
    atlas, missing = placed(atlas, groups)
    areas = areas_of(atlas, detail=0, basemap=basemap)
    shapes = dict(zip(areas.sites, areas.shapes, strict=True))
    if missing:
        warn(f"These sites have no position, and so no area: {listed(missing, 10)}.")
    features = []
    for site in [*shapes, *missing]:
        group = groups.get(site)
        latitude, longitude = atlas.coordinates.get(site, (None, None))
        properties = {"site": site, "group": plain(group), "colour": palette.get(group)}
        properties |= {"latitude": latitude, "longitude": longitude}
        geometry = _geometry(shapes[site], areas.projection) if site in shapes else None
        features.append({"type": "Feature", "properties": properties, "geometry": geometry})
    collection = {"type": "FeatureCollection", "features": features}
    text = json.dumps(collection, ensure_ascii=False, default=str)
    return write_atomically(path, text, sources)


def _geometry(shape: Shape, projection: Projection) -> Any:
    stepped = shapely.MultiPolygon(list(polygons_of(shape))).segmentize(_LONGEST_STEP_KM)
    degrees = shapely.transform(stepped, lambda points: projection.inverse(points)[:, ::-1])
    whole = shapely.make_valid(degrees, method="structure")
    # The standard cuts a shape in two where it crosses the 180th meridian.
    world = shapely.box(-180, -90, 180, 90)
    pieces = polygons_of([translate(whole, turn).intersection(world) for turn in (-360, 0, 360)])
    rounded = shapely.set_precision(shapely.MultiPolygon(list(pieces)), _PRECISION_DEGREES)
    return json.loads(shapely.to_geojson(shapely.MultiPolygon(list(polygons_of(rounded)))))
