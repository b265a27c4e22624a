"""Make the base map, `src/ncdialect/plot/world.npz`, from Natural Earth (public domain).

    pip install pyshp
    python tools/world_map.py FOLDER

Somewhere under FOLDER lie four of Natural Earth's 1:10m shapefiles: admin_0_countries, lakes,
admin_0_boundary_lines_land and admin_1_states_provinces_lakes. `ncdialect.plot.basemap` describes
the result.

Natural Earth draws who holds the ground, and so has Crimea in Russia. Here it is in Ukraine, as
in ISO 3166 and the UN General Assembly's resolution 68/262. Leased land goes with its country.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapefile
import shapely

from ncdialect.plot import basemap

CRIMEA = shapely.box(32.3, 44.2, 36.68, 46.3)
SIMFEROPOL = shapely.Point(34.1, 44.95)
LEASES = {"Baykonur Cosmodrome": "Kazakhstan", "US Naval Base Guantanamo Bay": "Cuba"}
LEAST_LAKE = 0.02  # square degrees: about 170 km² in Europe
NO_BORDERS = ("Overlay limit", "Lease limit")
FEDERATIONS = ("ARG", "AUS", "BRA", "CAN", "MEX", "USA")


def read(folder, name):
    """Return the record and the geometry of each feature."""
    features = shapefile.Reader(next(Path(folder).rglob(f"ne_10m_{name}.shp"))).shapeRecords()
    return [(f.record, shapely.geometry.shape(f.shape)) for f in features if f.shape.points]


def countries(folder):
    """Return each country's land, without its larger lakes."""
    parts = defaultdict(list)
    for record, land in read(folder, "admin_0_countries"):
        name = LEASES.get(record["ADMIN"], record["ADMIN"])
        for part in shapely.get_parts(shapely.make_valid(land, method="structure")):
            parts["Ukraine" if part.contains(SIMFEROPOL) else name].append(part)
    lakes = shapely.make_valid([lake for _, lake in read(folder, "lakes")], method="structure")
    water = shapely.union_all(lakes[shapely.area(lakes) > LEAST_LAKE])
    return [shapely.union_all(parts[name]) - water for name in sorted(parts)]


def borders(folder):
    """Yield each line between two countries, and its kind."""
    for record, line in read(folder, "admin_0_boundary_lines_land"):
        kind, sides = record["FEATURECLA"], (record["ADM0_LEFT"], record["ADM0_RIGHT"])
        if kind not in NO_BORDERS and not CRIMEA.contains(line) and any(sides):
            settled = kind.startswith("International")
            for part in shapely.get_parts(line):
                yield part, basemap.BORDER if settled else basemap.DISPUTED


def provinces(folder):
    """Return the lines between the states of some large federations."""
    states = read(folder, "admin_1_states_provinces_lakes")
    lines = []
    for country in FEDERATIONS:
        own = [shapely.make_valid(land) for record, land in states if record["adm0_a3"] == country]
        inner = shapely.union_all(shapely.boundary(own)) - shapely.union_all(own).boundary
        lines += list(shapely.get_parts(shapely.line_merge(inner)))
    return lines


def ranks_of(lines):
    """Return how many of the tolerances each point outlasts.

    A point that several lines share gets its highest rank, so neighbours are smoothed alike.
    """
    keys = shapely.get_coordinates(lines) @ (1, 1j)
    ranks = np.zeros(len(keys), np.uint8)
    for tolerance in basemap.TOLERANCES_KM:
        smooth = shapely.simplify(lines, tolerance / 111 / basemap.GRID, preserve_topology=False)
        ranks += np.isin(keys, shapely.get_coordinates(smooth) @ (1, 1j))
    return ranks


def main(folder):
    land, lines, kinds, holes = countries(folder), [], [], []
    for number, country in enumerate(land):
        for polygon in shapely.get_parts(country):
            rings = shapely.get_rings(polygon)
            lines += [shapely.LineString(ring) for ring in rings]
            kinds += [number] * len(rings)
            holes += [False] + [True] * (len(rings) - 1)
    for line, kind in [*borders(folder), *((p, basemap.PROVINCE) for p in provinces(folder))]:
        lines.append(line)
        kinds.append(kind)
        holes.append(False)
    lines = shapely.transform(lines, lambda degrees: np.rint(degrees / basemap.GRID))
    points, line = shapely.get_coordinates(lines, return_index=True)
    ranks = ranks_of(lines)
    kept = ranks > 0
    steps = np.diff(points[kept].astype(np.int32), axis=0, prepend=np.int32(0))
    np.savez_compressed(
        basemap.WORLD,
        steps=np.ascontiguousarray(steps.T),
        ranks=ranks[kept],
        sizes=np.bincount(line[kept]).astype(np.int32),
        kinds=np.array(kinds, np.int16),
        holes=np.array(holes),
    )


if __name__ == "__main__":
    main(sys.argv[1])
