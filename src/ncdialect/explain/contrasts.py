"""The words and the sounds that set a group of sites apart from the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import nsmallest
from typing import Any, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arrays import (
    Bools,
    Floats,
    Ints,
    factorise,
    offsets,
    owners,
    ranges,
    sorted_set,
    unique_below,
)
from ncdialect.compressors import PartSizes
from ncdialect.data.atlas import Atlas
from ncdialect.data.transcripts import Transcripts
from ncdialect.measures.baselines.cells import ItemCells, pair_bands
from ncdialect.methods.aligned.generator import AlignedGenerator

_FORMS_SHOWN = 3
_WORDS_SCORED = 3000
_LEAST_COVERAGE = 0.25
GAP = "∅"
_EXAMPLES = 5
# A correspondence marks a word when it holds for at least this share of the pairs of sites.
_MARKED = 0.25


class Shares(dict[str, float]):
    """Forms, commonest first, each with the share of the sites that have it."""

    def __str__(self) -> str:
        return ", ".join(f"{form} {share:.0%}" for form, share in self.items())


@attrs.frozen
class WordRow:
    """A word that sets a group apart.

    Attributes:
        item: The item, or the word of running texts.
        score: `between` less `within`, in standard deviations. For running texts, the difference
            in rates in standard errors, which is negative where the group avoids the word.
        within: The item's mean distance within the group. Running texts have none.
        between: That between the group and the rest. Running texts have none.
        sites: How many of the group's sites have it.
        inside: The group's commonest forms, each with the share of its sites that have the form,
            out of those with the item. For running texts, the mean uses per thousand words.
        outside: The same for the rest.
    """

    item: str
    score: float
    within: float
    between: float
    sites: int
    inside: Any
    outside: Any


@attrs.frozen
class RateContrast:
    """What stands for a `WordRow` in running texts."""

    item: str
    score: float
    inside: float
    outside: float
    sites: int


def well_attested(atlas: Atlas, inside: Bools) -> Bools:
    """Tell which items can speak for each cluster, as clusters × items.

    A word that only a few of a cluster's sites have would top a list by chance. It needs a quarter
    of them, two if there are two, and a site outside.
    """
    sites, sizes = inside @ atlas.present.astype(float), inside.sum(axis=1, keepdims=True)
    attested: Bools = sites >= np.maximum(np.minimum(sizes, 2), _LEAST_COVERAGE * sizes)
    attested &= sites < atlas.present.sum(axis=0)
    return attested


def contrast_words(
    atlas: Atlas, inside: Bools, tables: Iterable[PartSizes], most: int | None
) -> Iterator[list[WordRow]]:
    """Score every item for every cluster, and yield the `most` best of each."""
    cluster, site = np.nonzero(inside)
    spreads = [_spread(table, cluster, site, len(inside)) for table in tables]
    sites, within, between, score = np.array(spreads).transpose(1, 2, 0)  # each clusters × items
    scored, cells, n_sites = well_attested(atlas, inside), ItemCells.of(atlas), len(atlas.sites)
    # A site has a word once, however many of its variants that is.
    uses = sorted_set(cells.word_of_row * n_sites + atlas.variants.site)
    word, speaker = np.divmod(uses, n_sites)
    users, filled = np.bincount(word), atlas.present.sum(axis=0)
    own_users = np.array([np.bincount(word, own[speaker]) for own in inside])  # clusters × words
    spans, by_name = cells.words.spans(), np.argsort(np.argsort(atlas.items))

    def contrast(own: int, item: int) -> WordRow:
        span, at = spans[item], (own, item)
        forms = [atlas.variants.forms[form] for form in cells.words.form[span].tolist()]
        here = own_users[own, span]
        sides = here / sites[at], (users[span] - here) / (filled[item] - sites[at])
        shown = (_commonest(forms, side) if atlas.nouns.has_forms else Shares() for side in sides)
        spread = score.item(at), within.item(at), between.item(at)
        return WordRow(atlas.items[item], *spread, int(sites[at]), *shown)

    for own, scores in enumerate(score):
        order = np.lexsort((by_name, -scores.round(9)))
        yield [contrast(own, item) for item in order[scored[own, order]][:most].tolist()]


def _spread(table: PartSizes, cluster: Ints, site: Ints, n_clusters: int) -> list[Floats]:
    """Return each cluster's sites, its mean distances within and to the rest, and its score."""
    cell, _, saved = table  # `saved` is minus the distances between cells.
    counts = np.bincount(cluster * len(saved) + cell[site], minlength=n_clusters * len(saved))
    inside = counts.reshape(n_clusters, -1).astype(float)  # clusters × cells
    every = np.bincount(cell, minlength=len(saved)).astype(float)
    inside[:, -1] = every[-1] = 0  # the empty cell
    sites, total, reach = inside.sum(axis=1), every.sum(), 0 - inside @ saved
    within = (reach * inside).sum(axis=1) / np.maximum(sites * (sites - 1), 1)
    between = (reach * (every - inside)).sum(axis=1) / np.maximum(sites * (total - sites), 1)
    pairs = max(total * (total - 1), 1)
    squares = np.einsum("ij,ij,j->i", saved, saved, every) @ every
    variance = squares / pairs - (every @ saved @ every / pairs) ** 2
    score = (between - within) / np.sqrt(variance) if variance > 1e-12 else sites * 0
    return [sites, within, between, score]


def _commonest(forms: list[str], shares: Floats) -> Shares:
    least = max(np.sort(shares)[-_FORMS_SHOWN:][0] - 1e-9, 1e-9)
    totals: dict[str, float] = defaultdict(float)
    common = np.flatnonzero(shares >= least)
    for word, share in zip(common.tolist(), shares[common].round(9).tolist(), strict=True):
        totals[forms[word]] -= share  # Negative, so that the commonest sort first.
    first = nsmallest(_FORMS_SHOWN, zip(totals.values(), totals, strict=True))
    return Shares((form, min(-share, 1)) for share, form in first)


def contrast_rates(texts: Transcripts, inside: Bools, most: int | None) -> Iterator[list[Any]]:
    """Rank the common words for each cluster. `inside` is clusters × texts."""
    words, lengths = texts.words.commonest(_WORDS_SCORED), texts.words.lengths
    rates = texts.words.counts_of(words) / lengths[:, None]  # texts × words
    # The root of a rate varies by 1 / (4 × length) in sampling, whatever the rate. That is the
    # least spread there can be, and all that is known of it in a group of one.
    roots, sampling = np.sqrt(rates), 1 / (4 * lengths)
    for own in inside:
        errors = sum(
            (roots[side].var(0) + sampling[side].mean()) / side.sum() for side in (own, ~own)
        )
        scores = (roots[own].mean(axis=0) - roots[~own].mean(axis=0)) / np.sqrt(errors)
        here, there = (1000 * rates[side].mean(axis=0) for side in (own, ~own))
        users = np.count_nonzero(rates[own], axis=0)
        yield [
            RateContrast(words[w], scores.item(w), here.item(w), there.item(w), users.item(w))
            for w in np.argsort(-np.abs(scores).round(9), kind="stable")[:most].tolist()
        ]


@attrs.frozen
class SoundContrast:
    """A sound correspondence that sets a group apart.

    Attributes:
        inside: The group's sound; ∅ is no sound.
        outside: What the other sites have in its place.
        weight: In words: the share of all inside–outside pairs of sites that differ this way, less
            the share that differ the opposite way, summed over all columns. So a word counts as
            far as sites attest it.
        words: How many words show it in a quarter of the pairs that have them. A word that the
            table of words leaves out is not counted.
        items: The clearest of them.
    """

    inside: str
    outside: str
    weight: float
    words: int
    items: tuple[str, ...]


class PlacedSounds(NamedTuple):
    """Some words without their gaps: `word[i]` has `names[sound[i]]` in `column[i]`."""

    names: list[str]
    word: Ints
    column: Ints
    sound: Ints

    @classmethod
    def of(cls, atlas: Atlas, generator: AlignedGenerator) -> "PlacedSounds":
        """Align the words of `ItemCells`. Name 0 is the gap, and a word may have no sounds."""
        spellings, aligned_of_row, bounds, column, sound = generator.placed_sounds(atlas)
        cells = ItemCells.of(atlas)
        aligned = np.empty(len(cells.words.form), np.intp)
        aligned[cells.word_of_row] = aligned_of_row
        sizes = np.where(aligned < 0, 0, np.diff(bounds)[aligned])
        word, entry = owners(sizes), ranges(bounds[aligned], sizes)
        entry = entry[np.argsort(word << 32 | column[entry], kind="stable")]
        names, name = factorise([GAP, *spellings[1:]])
        used, sound = unique_below(np.append(0, name[sound[entry]]), len(names))
        return cls([names[n] for n in used.tolist()], word, column[entry], sound[1:])


def contrast_sounds(
    atlas: Atlas, inside: Bools, generator: AlignedGenerator, most: int | None
) -> Iterator[list[SoundContrast]]:
    """Rank the sound correspondences for each cluster. `inside` is clusters × sites.

    An entry is one sound, or the gap, in one column of one item. A word has the gap wherever it
    has no other entry. A rule is a pair of sounds, which any two entries in one column show.
    """
    names, word, column, sound = PlacedSounds.of(atlas, generator)
    cells, rows, size = ItemCells.of(atlas), atlas.variants, len(names)
    item_of_word, widths = cells.words.item, np.zeros(len(atlas.items), np.intp)
    np.maximum.at(widths, item_of_word[word], column + 1)
    keys = (offsets(widths)[item_of_word[word]] + column) * size + sound
    gaps = np.arange(widths.sum()) * size
    entries, entry = unique_below(np.append(keys, gaps), len(gaps) * size)
    (column_of, sound_of), item_of_column = np.divmod(entries, size), owners(widths)
    first, second = np.hstack(list(pair_bands(offsets(np.bincount(column_of)))))
    # The entries of a column are in the order of their sounds, and the first is the later.
    rules, rule = np.unique(sound_of[second] * size + sound_of[first], return_inverse=True)
    item = item_of_column[column_of[first]]

    def having(sites: Floats) -> tuple[Floats, Floats]:
        """Count the sites that have each entry, and each item, given those that have each word."""
        totals = np.bincount(item_of_word, sites, len(widths)).astype(float)
        counts = np.bincount(entry[: len(word)], sites[word], len(entries)).astype(float)
        counts[sound_of == 0] = totals[item_of_column] - np.bincount(column_of, counts)
        return counts, totals

    shares = 1 / atlas.counts[rows.site, rows.item]  # Variants share their site.
    for own, attested in zip(inside, well_attested(atlas, inside), strict=True):
        here = np.bincount(cells.word_of_row, shares * own[rows.site]).astype(float)
        (p, with_p), (q, with_q) = having(here), having(cells.words.sites - here)
        # The pairs of sites that differ this way, less those that differ the other way round.
        excess, pairs = p[second] * q[first] - p[first] * q[second], own.sum() * (~own).sum()
        weights = np.bincount(rule, excess, len(rules)) / pairs
        excess *= np.sign(weights)[rule]
        enough = np.where(attested, (_MARKED - 1e-9) * with_p * with_q, np.inf)  # for each item
        marks, strengths = np.flatnonzero(excess >= enough[item]), np.abs(weights).round(9)
        least = np.sort(strengths[np.unique(rule[marks])])[-(most or 0) :][:1]
        marked: dict[int, Counter[str]] = defaultdict(Counter)
        for pair in marks[strengths[rule[marks]] >= least].tolist():
            marked[rule[pair]][atlas.items[item[pair]]] += excess[pair] / pairs
        found = [
            _contrast([names[code] for code in divmod(rules[n], size)], float(weights[n]), items)
            for n, items in marked.items()
        ]
        yield sorted(found, key=lambda row: (-round(row.weight, 9), row.inside, row.outside))[:most]


def _contrast(sounds: list[str], weight: float, items: Mapping[str, float]) -> SoundContrast:
    inside, outside = sounds if weight > 0 else sounds[::-1]
    clearest = sorted(items, key=lambda item: (-round(items[item], 9), item))
    return SoundContrast(inside, outside, abs(weight), len(items), tuple(clearest[:_EXAMPLES]))
