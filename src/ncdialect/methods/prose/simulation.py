"""Simulated running texts, for demonstrations, tests and benchmarks."""

import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect.data.site_map import SiteMap
from ncdialect.data.transcripts import Transcripts
from ncdialect.datasets import simulate_atlas

_VOCABULARY = 400


def simulate_texts(
    n_sites: int = 24, n_words: int = 2000, seed: int = 0
) -> tuple[Transcripts, SiteMap]:
    """Simulate running speech: each site of a simulated atlas draws its words by Zipf's law.

    Args:
        n_sites: The number of texts.
        n_words: The number of words in each.
        seed: The same seed gives the same texts.

    Returns:
        The texts, and their sites' positions and groups.

    Example:
        >>> import ncdialect as nd
        >>> texts, sites = nd.simulate_texts(n_sites=6)
        >>> len(texts), len(sites.coordinates)
        (6, 6)
    """
    atlas = simulate_atlas(n_sites, _VOCABULARY, seed, missing=0, variants=0)
    variants, shares = atlas.variants, 1 / np.arange(1, _VOCABULARY + 1)
    forms = np.empty((n_sites, _VOCABULARY), object)
    forms[variants.site, variants.item] = np.array(variants.forms, object)[variants.form]
    random, size = seeded(seed), whole_number("n_words", n_words, 1)
    texts = {
        site: " ".join(random.choice(words, size, p=shares / shares.sum()))
        for site, words in zip(atlas.sites, forms, strict=True)
    }
    return Transcripts.of(texts), SiteMap(atlas.coordinates, atlas.groups)
