"""Draw the README's map, docs/images/map.png, from a simulated atlas."""

from pathlib import Path

from matplotlib import pyplot

import ncdialect as nd

atlas = nd.simulate_atlas(n_sites=150, n_items=150, seed=0)
matrix = nd.distances(atlas)
groups = nd.cluster(matrix).cut(nd.suggest_groups(matrix))

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 4), layout="compressed")
nd.plot.group_map(atlas, groups, ax=left).set_title("Groups of a simulated atlas", size=10)
nd.plot.border_map(atlas, matrix, ax=right).set_title("Borders between neighbours", size=10)
nd.plot.save(figure, Path(__file__).parents[1] / "docs" / "images" / "map.png", dpi=105)
