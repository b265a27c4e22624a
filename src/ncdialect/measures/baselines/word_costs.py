"""What it costs to turn one word into another, under each kind of Levenshtein distance."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial

import numpy as np

from ncdialect._util.arrays import Floats, factorise, offsets, ranges
from ncdialect._util.progress import Progress
from ncdialect._util.threads import thread_count
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError, LimitError, warn
from ncdialect.generators.encodings import sounds_to_encode
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.baselines.cell_tables import WordCosts
from ncdialect.measures.baselines.cells import ItemCells, ItemWords
from ncdialect.measures.baselines.pairwise import Aligner, lots_of
from ncdialect.phonetics.sounds import END_OF_FORM, Sounds
from ncdialect.phonetics.symbols import STRESS_MARKS, TIE, Kind, base_letters, is_mark, kind_of

MAX_SEGMENTS = 5000
_WORDS_ON_ONE_THREAD = 500
_MOST_ROUNDS = 20
_ENTRIES_TO_LEARN_FROM = 30_000_000
_SETTLED = 0.002
# Counts are sums of fractions, so one below this is rounding.
_UNSEEN = 1e-6
_SEMIVOWELS = "j", "w"
_TIED_LETTERS = re.compile(f".{TIE}.")


def plain_costs(atlas: Atlas, encoding: Encoding | None) -> WordCosts:
    """Measure words by plain Levenshtein distance."""
    from rapidfuzz import distance, process

    if encoding is not None:
        raise InputError(
            "Plain Levenshtein reads forms as typed, so it cannot keep or hide sounds. "
            "Use tokenised_levenshtein."
        )
    if not atlas.nouns.has_sounds:
        warn("Plain Levenshtein compares how the categories are spelt. Use relative_identity.")

    def costs(words: ItemWords, tables: list[Floats]) -> None:
        forms = [atlas.variants.forms[form] for form in words.form.tolist()]
        for own, table in zip(map(forms.__getitem__, words.spans()), tables, strict=True):
            lengths = np.array(list(map(len, own)), np.int16)
            workers = thread_count() if len(own) > _WORDS_ON_ONE_THREAD else 1
            changes = process.cdist(
                own, own, scorer=distance.Indel.distance, dtype=np.int16, workers=workers
            )
            np.divide(changes, lengths[:, None] + lengths, out=table, dtype=np.float64)

    return costs


def tokenised_costs(atlas: Atlas, encoding: Encoding | None) -> WordCosts:
    """Measure words by Gabmap's tokenised Levenshtein distance."""
    symbols = encoding.settings.get("table", {}).values() if encoding else ()
    sounds = _within_limit(tokens(atlas, shown_sounds(atlas, encoding), symbols))
    return partial(Aligner.of(sounds, token_costs(sounds.inventory)).fill, per_column=False)


def pmi_costs(atlas: Atlas, encoding: Encoding | None) -> WordCosts:
    """Measure words by costs that are learned from their own alignments."""
    sounds = _within_limit(shown_sounds(atlas, encoding).with_stress_on_vowels())
    kinds = np.array(list(map(kind_of, sounds.inventory)))
    apart = np.pad(kinds[:, None] != kinds, (0, 1))  # The gap is last, and goes with any kind.
    _, letters = factorise([*map(base_letters, sounds.inventory), ""])
    costs = np.where(letters[:, None] == letters, 0.5, 1.0 + apart)
    np.fill_diagonal(costs, 0)
    words = _to_learn_from(ItemCells.of(atlas).words, sounds)
    lots, last_change = list(lots_of(words, sounds)), np.inf
    with Progress(_MOST_ROUNDS, "round") as progress:
        for _ in range(_MOST_ROUNDS):
            counts = Aligner.of(sounds, costs).correspondences(words, lots)
            np.fill_diagonal(counts, 0)
            previous, costs = costs, np.where(apart, 2, _from_counts(counts))
            change = float(np.vdot(abs(costs - previous), counts))
            # A few alignments may swap back and forth for ever.
            if change <= _SETTLED * counts.sum() or change >= last_change:
                break
            last_change = change
            progress.advance(1)
    return partial(Aligner.of(sounds, costs).fill, per_column=True)


def _within_limit(sounds: Sounds) -> Sounds:
    if len(sounds.inventory) > MAX_SEGMENTS:
        raise LimitError(
            f"The atlas has {len(sounds.inventory):,} different segments; tokenised and PMI "
            f"Levenshtein take {MAX_SEGMENTS:,}. Use levenshtein or relative_identity."
        )
    return sounds


def _from_counts(counts: Floats) -> Floats:
    """Scale pointwise mutual information to costs: 0 for the highest, 1 for the lowest or none.

    Smoothing the counts instead would make two segments that never change the cheapest pair.
    """
    first, second = np.nonzero(counts > _UNSEEN)
    totals = counts.sum(axis=1)
    information = np.log(counts[first, second] / (totals[first] * totals[second]))
    costs = 1 - np.eye(len(counts))
    if len(information) and np.ptp(information) > _UNSEEN:
        costs[first, second] = (information.max() - information) / np.ptp(information)
    return costs


def _to_learn_from(words: ItemWords, sounds: Sounds) -> ItemWords:
    """Keep as many of each item's commonest words as there is time to learn from.

    They are sorted by spelling, since which of a pair comes first decides between tied alignments.
    """
    sizes, spelt = np.diff(words.bounds), sounds.take(words.form)
    # Aligning two words fills a table of both their lengths.
    entries, most = float(np.mean(spelt.lengths)) ** 2, int(sizes.max())
    while most > 2 and entries * (np.minimum(sizes, most) ** 2).sum() / 2 > _ENTRIES_TO_LEARN_FROM:
        most = most * 9 // 10
    sizes, item = np.minimum(sizes, most), words.item.tolist()
    by_sites = np.lexsort((spelt.fingerprints(), -words.sites.round(9), item))
    # The inventory is sorted, so big-endian codes sort as the segments do.
    codes, bounds = spelt.codes.astype(">u2").tobytes(), (2 * spelt.bounds).tolist()
    kept = by_sites[ranges(words.bounds[:-1], sizes)].tolist()
    kept.sort(key=lambda word: (item[word], codes[bounds[word] : bounds[word + 1]]))
    return ItemWords(words.form[kept], words.sites[kept], offsets(sizes))


def shown_sounds(atlas: Atlas, encoding: Encoding | None) -> Sounds:
    """Respell each segment as the encoding describes it, and drop those that it hides."""
    if encoding is None:
        return atlas.sounds

    def spelling(segment: str) -> str:
        tiers = encoding.describe(segment)
        if set(tiers) - {"segment"}:
            raise InputError(
                "The baselines compare whole segments, not their features. Use "
                "get_encoding(hide=...) or get_encoding(keep=...) with the encoding 'segment'."
            )
        return tiers.get("segment", "")

    stress_on_vowels = sounds_to_encode(atlas, encoding)
    # Stress stays where it was typed, unless it would be lost with a hidden consonant.
    loses_stress = any(s[0] in STRESS_MARKS and not spelling(s) for s in atlas.sounds.inventory)
    return (stress_on_vowels if loses_stress else atlas.sounds).respelled(spelling)


def tokens(atlas: Atlas, sounds: Sounds, symbols: Iterable[str] = ()) -> Sounds:
    """Cut an atlas's sounds anew, as Gabmap would: each character, with the marks after it.

    Stress, a tie bar and each digit of a tone are tokens too. The notation's multigraphs, the
    user's own `symbols`, and an affricate that is only ever typed as one letter stay whole.

    >>> atlas = Atlas.from_dict({"A": {"word": "ˈʧat͡sʲ"}})
    >>> tokens(atlas, atlas.sounds)[0] == ("ˈ", "t͡ʃ", "a", "t", TIE, "sʲ")
    True
    """
    notation = atlas.notation
    if notation.name == "categorical":
        return sounds
    typed = unicodedata.normalize("NFD", "\n".join(atlas.variants.forms))
    ligatures = set(_TIED_LETTERS.findall("\n".join(sounds.inventory)))
    if TIE in typed:
        ligatures -= set(_TIED_LETTERS.findall(typed))
    multigraphs = notation.sounds(notation.multigraphs, [""] * len(notation.multigraphs)).inventory
    whole = sorted({*ligatures, *multigraphs, *symbols} - {""}, key=lambda s: (-len(s), s))
    marks = set(filter(is_mark, "".join(sounds.inventory))) - {*STRESS_MARKS, TIE}
    heads = "|".join([*map(re.escape, whole), "."])
    tail = f"[{re.escape(''.join(marks))}]*" if marks else ""
    spellings = np.array([*sounds.inventory, END_OF_FORM], object)
    text = "".join(spellings[np.insert(sounds.codes, sounds.bounds[1:], -1)].tolist())
    return Sounds.from_stream(re.findall(f"[{END_OF_FORM}{STRESS_MARKS}]|(?:{heads}){tail}", text))


def token_costs(inventory: tuple[str, ...]) -> Floats:
    """Return the cost of each token for each other, with the gap as the last token.

    >>> token_costs(("a", "j", "t", "tʰ", "ˈ"))
    array([[0. , 1. , 2. , 2. , 1. , 1. ],
           [1. , 0. , 1. , 1. , 1. , 1. ],
           [2. , 1. , 0. , 0.5, 1. , 1. ],
           [2. , 1. , 0.5, 0. , 1. , 1. ],
           [1. , 1. , 1. , 1. , 0. , 0.5],
           [1. , 1. , 1. , 1. , 0.5, 0. ]])
    """
    letters = list(map(base_letters, inventory))
    kinds = np.array([Kind.BOUNDARY if t in STRESS_MARKS else kind_of(t) for t in inventory])
    is_punctuation = kinds == Kind.BOUNDARY
    is_semivowel = np.array([letter in _SEMIVOWELS for letter in letters])
    # Tokens × tokens: whether the first may stand for the second at the usual cost.
    stands_for = (kinds[:, None] == kinds) | is_punctuation[:, None]
    stands_for |= is_semivowel[:, None] & (kinds == Kind.VOWEL)
    _, letter = factorise(letters)
    costs = np.zeros((len(inventory) + 1,) * 2)
    costs[:-1, :-1] = np.where(letter[:, None] == letter, 0.5, 2 - (stands_for | stands_for.T))
    costs[-1, :-1] = costs[:-1, -1] = np.where(is_punctuation, 0.5, 1)
    np.fill_diagonal(costs, 0)
    return costs
