"""The methods that compression is compared with: means over shared items, and Cosine Delta."""

from collections.abc import Mapping

import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.version import __version__
from ncdialect.data.atlas import Atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.transcripts import Transcripts
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.baselines.item_means import ItemMean

__all__ = [
    "cosine_delta",
    "levenshtein",
    "pmi_levenshtein",
    "relative_identity",
    "tokenised_levenshtein",
    "weighted_identity",
]


def levenshtein(atlas: Atlas, *, exact: bool = False) -> DistanceMatrix:
    """Measure by plain Levenshtein distance, as RuG/L04 and Gabmap do (Heeringa 2004).

    Forms are read as typed, code point by code point. Insertion and deletion cost 1 and
    substitution 2, over both lengths added. Variants are paired off one to one at the least cost.

    Args:
        atlas: The forms.
        exact: Never to sample variants. By default, where cells have so many that pairing them
            off would take long, a warning and `settings["variants_per_cell"]` say how many of
            each were used.

    Returns:
        The distances, from 0 to 1, over the items that each two sites share.

    Raises:
        InputError: Two sites have no item in common.
        LimitError: An item has over 20,000 different forms.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"A": {"milk": "melk"}, "B": {"milk": "molk"}})
        >>> nd.levenshtein(atlas)["A", "B"]
        0.25
    """
    return ItemMean.of(atlas, "levenshtein", exact=exact).matrix


def tokenised_levenshtein(
    atlas: Atlas, *, encoding: str | Encoding | None = None, exact: bool = False
) -> DistanceMatrix:
    """Measure by the Levenshtein distance that Gabmap preselects (Nerbonne et al. 2011).

    A token is a letter with its diacritics. Insertion, deletion and substitution cost 1, a change
    of diacritics alone 0.5, and a vowel for a consonant 2, though j and w stand for either. Stress,
    punctuation and a tie bar are tokens too, inserted or deleted at 0.5. The sum is divided by both
    lengths added. A file's own segments are cut anew; the notation's multigraphs stay whole.

    Args:
        atlas: The forms.
        encoding: Which sounds to compare, as from `get_encoding(keep="vowels")` or
            `get_encoding(hide="stress")`; by default all.
        exact: Never to sample variants. By default, where cells have so many that pairing them
            off would take long, a warning and `settings["variants_per_cell"]` say how many of
            each were used.

    Returns:
        The distances, from 0 to 1, over the items that each two sites share.

    Raises:
        InputError: Two sites have no item in common, or the encoding is one of features.
        LimitError: An item has over 20,000 different forms, or the atlas 5,000 segments.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"A": {"foot": "pata"}, "B": {"foot": "paka"}})
        >>> nd.tokenised_levenshtein(atlas)["A", "B"]
        0.125
        >>> nd.tokenised_levenshtein(atlas, encoding=nd.get_encoding(keep="vowels"))["A", "B"]
        0.0
    """
    return ItemMean.of(atlas, "tokenised_levenshtein", encoding, exact=exact).matrix


def pmi_levenshtein(
    atlas: Atlas, *, encoding: str | Encoding | None = None, exact: bool = False
) -> DistanceMatrix:
    """Measure by Levenshtein distance with learned costs (Wieling, Prokić and Nerbonne 2009).

    The forms of each item are aligned, and the pointwise mutual information of two different
    segments becomes their cost, from 0 to 1. That is repeated until the costs settle. A vowel
    never aligns with a consonant, and a cost is divided by the length of its alignment. Past about
    a million pairs of words, or fewer of sentences, the costs are learned from the commonest.

    Args:
        atlas: The forms.
        encoding: Which sounds to compare, as from `get_encoding(keep="vowels")` or
            `get_encoding(hide="stress")`; by default all.
        exact: Never to sample variants. By default, where cells have so many that pairing them
            off would take long, a warning and `settings["variants_per_cell"]` say how many of
            each were used.

    Returns:
        The distances, from 0 to 1, over the items that each two sites share.

    Raises:
        InputError: Two sites have no item in common, or the encoding is one of features.
        LimitError: An item has over 20,000 different forms, or the atlas 5,000 segments.
    """
    return ItemMean.of(atlas, "pmi_levenshtein", encoding, exact=exact).matrix


def relative_identity(atlas: Atlas, *, encoding: str | Encoding | None = None) -> DistanceMatrix:
    """Measure by the share of items that differ: 1 − the relative identity value (Goebl 1984).

    Two forms are the same when they have the same segments. Variants agree in the shares that
    they have in common.

    Args:
        atlas: The forms.
        encoding: Which sounds to compare, as from `get_encoding(keep="vowels")` or
            `get_encoding(hide="stress")`; by default all.

    Returns:
        The distances, from 0 to 1, over the items that each two sites share.

    Raises:
        InputError: Two sites have no item in common, or the encoding is one of features.
    """
    return ItemMean.of(atlas, "relative_identity", encoding).matrix


def weighted_identity(atlas: Atlas, *, encoding: str | Encoding | None = None) -> DistanceMatrix:
    """Measure by 1 − the weighted identity value, in which a rare form counts more (Goebl 1984).

    A form that f of an item's n sites have weighs 1 − (f − 1)/n. The distance is the number of
    items that differ, over that number plus the weights of the forms that agree.

    Args:
        atlas: The forms.
        encoding: Which sounds to compare, as from `get_encoding(keep="vowels")` or
            `get_encoding(hide="stress")`; by default all.

    Returns:
        The distances, from 0 to 1, over the items that each two sites share.

    Raises:
        InputError: Two sites have no item in common, or the encoding is one of features.
    """
    return ItemMean.of(atlas, "weighted_identity", encoding).matrix


def cosine_delta(texts: Mapping[str, bytes | str], most_words: int = 2000) -> DistanceMatrix:
    """Measure running texts by Cosine Delta (Smith and Aldridge 2011), as stylometry does.

    Each word's rate is standardised over the texts, and two texts are 1 less the cosine of those
    scores apart. Case and punctuation are ignored.

    Args:
        texts: A running text for each site.
        most_words: How many of the commonest words are counted.

    Returns:
        Distances from 0 to 2.

    Raises:
        InputError: `texts` are no running texts, or one has no words.
    """
    texts = Transcripts.of(texts)
    words = texts.words.commonest(whole_number("most_words", most_words, 1))
    rates = texts.words.counts_of(words) / texts.words.lengths[:, None]
    spread = rates.std(axis=0)
    scores = (rates - rates.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    scores /= np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-12)
    values = np.maximum(1 - scores @ scores.T, 0)
    np.fill_diagonal(values, 0)
    settings = {"method": "cosine_delta", "most_words": most_words}
    settings["versions"] = {"ncdialect": __version__}
    return DistanceMatrix(texts.labels, values, settings=settings, sources=texts.sources)
