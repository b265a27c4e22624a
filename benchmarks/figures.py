"""How long each figure takes to draw and save as PDF, on a small and a large real atlas."""

import tempfile
import time
from pathlib import Path

from common import print_table, shared
from matplotlib import pyplot

import ncdialect as nd
from ncdialect.plot.areas import areas_of


def jobs(name):
    """Return what draws each figure of an atlas."""
    atlas = nd.read_atlas(shared(name, "forms.tsv"), sites=shared(name, "sites.tsv"))
    matrix, plot = nd.distances(atlas), nd.plot
    stability, scaling = nd.noisy_clustering(matrix, 2, groups=4), nd.scale(matrix)
    tree, groups = stability.tree, stability.groups
    sound = nd.explain_groups(atlas, groups)[1].sounds[0]
    mixtures = nd.mixtures(matrix, groups)
    return {
        "Areas and coasts, once for all maps": lambda: areas_of(atlas) and None,
        "group_map": lambda: plot.group_map(atlas, groups),
        "mixture_map": lambda: plot.mixture_map(atlas, mixtures),
        "reference_map": lambda: plot.reference_map(atlas, matrix, atlas.sites[0]),
        "continuum_map": lambda: plot.continuum_map(atlas, scaling),
        "stability_map": lambda: plot.stability_map(atlas, stability),
        "item_map": lambda: plot.item_map(atlas, atlas.items[0]),
        "sound_map": lambda: plot.sound_map(atlas, sound.inside, sound.outside),
        "beam_map": lambda: plot.beam_map(atlas, matrix),
        "network_map": lambda: plot.network_map(atlas, matrix),
        "border_map": lambda: plot.border_map(atlas, matrix),
        "dendrogram": lambda: plot.dendrogram(stability),
        "unrooted_tree": lambda: plot.unrooted_tree(tree, groups),
        "heat_map": lambda: plot.heat_map(matrix, tree, groups),
        "scaling_plot": lambda: plot.scaling_plot(scaling, groups),
        "geography_plot": lambda: plot.geography_plot(atlas, matrix),
    }


def seconds(job, path):
    start = time.process_time()
    if ax := job():
        nd.plot.save(ax, path)
    pyplot.close("all")
    return time.process_time() - start


if __name__ == "__main__":
    small, large = jobs("atlases/bulgarian"), jobs("special/german-5892")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "figure.pdf"
        rows = ((name, seconds(small[name], path), seconds(large[name], path)) for name in small)
        print_table("CPU seconds", ["Figure", "Bulgarian, 197 sites", "German, 5,892 sites"], rows)
