"""Draw the README's map, docs/images/map.png, from a simulated atlas."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot
from PIL import Image

import ncdialect as nd

atlas = nd.simulate_atlas(n_sites=150, n_items=150, seed=0)
matrix = nd.distances(atlas)
groups = nd.cluster(matrix).cut(6)

# The invented sites are spread over Iberia, to show coasts and a border.
positions = np.array(list(atlas.coordinates.values()))
shares = (positions - positions.min(axis=0)) / np.ptp(positions, axis=0)
north, east = shares.T
spread = np.column_stack([37.2 + 5.9 * north, -8.5 + (6.4 + 3.8 * north) * east])
sites = nd.SiteMap(dict(zip(atlas.coordinates, spread.tolist(), strict=True)))

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10.5, 4), layout="compressed")
nd.plot.group_map(sites, groups, ax=left).set_title("Groups of a simulated atlas", size=10)
nd.plot.reference_map(sites, matrix, "site-001", ax=right).set_title("Seen from one site", size=10)
path = nd.plot.save(figure, Path(__file__).parents[1] / "docs" / "images" / "map.png", dpi=130)
# 256 colours make the file a third of the size.
Image.open(path).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(path, optimize=True)
