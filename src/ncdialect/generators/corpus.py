"""Texts in which words recur as they do in a corpus."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import Floats, Ints, offsets
from ncdialect._util.files import PathLike
from ncdialect.compressors.zstd import ZstdCompressor
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, listed, warn
from ncdialect.generators.alphabet import END_OF_WORD
from ncdialect.generators.corpora import Corpus, CorpusLike
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.frequencies import FrequencyList, ItemCounts, apportion
from ncdialect.generators.matching import Spellings, find_items
from ncdialect.generators.protocols import Encoding
from ncdialect.generators.words import MAX_BYTES, EncodedAtlas, check_size, draws, shuffles

TOKENS_PER_ITEM = 20
_MOST_TOKENS = 10**15
_TOKENS_AT_ONCE = 1 << 16


def _corpus(corpus: CorpusLike | Corpus | None) -> Corpus | None:
    return None if corpus is None else Corpus.of(corpus)


def _frequencies(
    frequencies: Mapping[str, float] | PathLike | FrequencyList | None,
) -> FrequencyList | None:
    return None if frequencies is None else FrequencyList.of(frequencies)


def _spellings(spellings: Spellings | None) -> Spellings:
    if spellings is None:
        return {}
    if not isinstance(spellings, Mapping) or not all(
        isinstance(given, Sequence) and all(isinstance(spelling, str) for spelling in given)
        for given in spellings.values()
    ):
        raise InputError("spellings must map each item to a spelling, or to a list of them.")
    return dict(spellings)


@attrs.frozen
class CorpusGenerator:
    """Keeps a corpus's listed words, and puts each site's forms in their place.

    This is the corpus-based text of Simov and Osenova (2005). Without a corpus, the tokens are
    shuffled, so that the text has no cycle. Variants share an item's tokens in proportion.
    Unless another compressor is named, the texts go to zstd at level 9, which ranks pairs best.

    Attributes:
        corpus: Any iterable of tokens or lines, or one or more UTF-8 files, plain or gzip, which
            are streamed. An iterator is drained to a temporary file, so that it can serve again.
        frequencies: In place of a corpus: a mapping from words to counts, or a UTF-8 file with a
            word and its count on each line. Further columns need a header that names `word` and
            `count`. With neither, all items are equally frequent.
        n_tokens: How many tokens to share out, at least one to each listed item. By default, 20
            for each item.
        spellings: `{item: spelling, or a list of them}` where the corpus does not use the item's
            name. A spelling may be several words. Case and punctuation are ignored, and hyphens
            and apostrophes do not split a word.
        encoding: Which symbols stand for a sound: a name, or the result of `get_encoding`.
        seed: Shuffles the tokens, and picks each token's variant.
        max_bytes: The limit on all texts together, or `None` for no limit.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Srem": {"milk": "mleko", "bread": "lep"}})
        >>> corpus = nd.CorpusGenerator(["Milk, bread and more milk."], encoding="transcribed")
        >>> corpus.generate(atlas)["Srem"]
        b'mleko lep mleko '
    """

    corpus: Corpus | None = attrs.field(default=None, converter=_corpus)
    frequencies: FrequencyList | None = attrs.field(
        default=None, converter=_frequencies, kw_only=True
    )
    n_tokens: int | None = whole_setting(None, 1, _MOST_TOKENS, optional=True)
    spellings: Spellings = attrs.field(default=None, converter=_spellings, kw_only=True, repr=False)
    encoding: Encoding = attrs.field(default=get_encoding(), converter=get_encoding, kw_only=True)
    seed: int = whole_setting(0, 0)
    max_bytes: int | None = whole_setting(MAX_BYTES, 1, optional=True)

    preferred_compressor = ZstdCompressor(level=9)

    def __attrs_post_init__(self) -> None:
        if self.corpus and (self.frequencies or self.n_tokens):
            raise InputError("Give a corpus, or frequencies and n_tokens, but not both.")

    def counts(self, atlas: Atlas) -> ItemCounts:
        """Count how often each item is written.

        Args:
            atlas: The atlas whose items are looked for.

        Returns:
            The counts, which also serve as `AlignedGenerator(frequencies=...)`.

        Raises:
            InputError: No item is in the corpus or the frequency list.
        """
        checked_atlas(atlas)
        items = sorted(atlas.items)
        if self.corpus is None:
            return ItemCounts.of(items, self._drawn_counts(items))
        counts = np.zeros(len(items), np.int64)
        for found in find_items(self.corpus.chunks(), items, self.spellings):
            counts += np.bincount(found, minlength=len(items))
        _check_found(items, counts)
        return ItemCounts.of(items, counts)

    def generate(self, atlas: Atlas) -> Texts:
        """Write the corpus as each site would say it. Items never found are left out, and named.

        Args:
            atlas: The forms.

        Returns:
            One text per site, with a part per item. Its settings hold the counts.

        Raises:
            InputError: No item is in the corpus or the frequency list.
            LimitError: The texts would pass `max_bytes`.
        """
        words = EncodedAtlas.of(atlas, self.encoding)
        pieces = np.array([b"".join(word) + END_OF_WORD for word in words.vocabulary], object)
        order, counts = self._order(words.items, _bytes_per_token(words, pieces))
        report = ItemCounts.of(words.items, counts)
        if report.never_found:
            warn(
                f"{len(report.never_found)} of {len(report)} items were never found, and are left "
                f"out: {listed(report.never_found)}. spellings={{item: spelling}} can find them."
            )
        store = _TokenStore(
            pieces[words.word], words.bounds, order, draws(self.seed, 0, len(order))
        )
        settings = {
            "source": "corpus" if self.corpus else "frequencies" if self.frequencies else "equal",
            "seed": self.seed,
            "counts": dict(report),
            "never_found": list(report.never_found),
            "order_sha256": hashlib.sha256(order.tobytes()).hexdigest(),
        }
        texts = words.texts(store, "corpus", settings)
        read = self.corpus.sources() if self.corpus else getattr(self.frequencies, "sources", ())
        return attrs.evolve(
            texts, present=texts.present & (counts > 0), sources=texts.sources + read
        )

    def _drawn_counts(self, items: Sequence[str]) -> Ints:
        frequencies: Floats = np.ones(len(items))
        if self.frequencies:
            frequencies = self.frequencies.of_items(items, self.spellings)
        _check_found(items, frequencies)
        return apportion(frequencies, self.n_tokens or TOKENS_PER_ITEM * len(items))

    def _order(self, items: Sequence[str], bytes_per_token: Floats) -> tuple[Ints, Ints]:
        """Return the item of each token and the count of each item, unless they are too many."""
        if self.corpus is None:
            counts = self._drawn_counts(items)
            size = round(float(counts @ bytes_per_token))
            check_size(size, self.max_bytes, "Set a lower n_tokens, select fewer sites")
            tokens = np.repeat(np.arange(len(items), dtype=np.uint32), counts)
            return tokens[shuffles(self.seed, 1, len(tokens))[0]], counts
        counts, kept = np.zeros(len(items), np.int64), []
        for found in find_items(self.corpus.chunks(), items, self.spellings):
            counts += np.bincount(found, minlength=len(items))
            if self.max_bytes is None or counts @ bytes_per_token <= self.max_bytes:
                kept.append(found)
        _check_found(items, counts)
        size = round(float(counts @ bytes_per_token))
        check_size(size, self.max_bytes, "Use a shorter corpus, select fewer sites or items")
        return np.concatenate(kept), counts


@attrs.frozen(eq=False)
class _TokenStore:
    """Token `t` is item `order[t]`, and `variant_draws[t]` picks its variant at every site."""

    words: NDArray[Any]
    bounds: Ints
    order: Ints
    variant_draws: Ints

    def join(self, row: int, weights: Ints) -> bytes:
        return b"".join(self._stretches(row, weights))

    def layout(self, row: int, weights: Ints) -> bytes:
        """Return what decides which bytes belong to which item, for the size cache's key."""
        bounds = self._bounds_of(row, len(weights))
        lengths = list(map(len, self.words[bounds[0] : bounds[-1]]))
        facts = weights, np.diff(bounds), lengths, self.order, self.variant_draws
        return b"".join(np.asarray(fact).astype("<u4").tobytes() for fact in facts)

    def _bounds_of(self, row: int, n_items: int) -> Ints:
        return self.bounds[row * n_items : (row + 1) * n_items + 1]

    def _stretches(self, row: int, weights: Ints) -> Iterator[bytes]:
        bounds = self._bounds_of(row, len(weights))
        variants = np.diff(bounds)
        for start in range(0, len(self.order), _TOKENS_AT_ONCE):
            stretch = slice(start, start + _TOKENS_AT_ONCE)
            item = self.order[stretch].astype(np.intp)
            word = bounds[item] + (self.variant_draws[stretch] * variants[item] >> 32)
            yield b"".join(self.words[np.repeat(word, weights[item])].tolist())


def _bytes_per_token(words: EncodedAtlas, pieces: NDArray[Any]) -> Floats:
    """Return what one token of each item adds to all texts together, on average."""
    lengths = np.array(list(map(len, pieces)))[words.word]
    cells = np.diff(offsets(lengths)[words.bounds]).reshape(words.counts.shape)
    per_token: Floats = (cells / np.maximum(words.counts, 1)).sum(axis=0)
    return per_token


def _check_found(items: Sequence[str], counts: Ints | Floats) -> None:
    if not counts.any():
        raise InputError(
            f"None of the atlas's items ({listed(items, 3)}) is in the corpus or frequency list. "
            "Where it spells them otherwise, pass spellings={item: spelling}."
        )
