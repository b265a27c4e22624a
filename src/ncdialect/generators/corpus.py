"""Texts in which words recur as they do in a corpus."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from attrs.converters import optional
from numpy.typing import NDArray

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import Ints, even_slices, offsets
from ncdialect.compressors.standard import ZstdCompressor
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, listed, warn
from ncdialect.generators.corpora import Corpus, as_corpus
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.frequencies import FrequencyList, ItemCounts, apportion, as_frequency_list
from ncdialect.generators.matching import Spellings, find_items
from ncdialect.generators.protocols import Encoding
from ncdialect.generators.words import MAX_BYTES, EncodedAtlas, check_size, draws, shuffles

TOKENS_PER_ITEM = 20
_MOST_TOKENS = 10**15
_TOKENS_AT_ONCE = 1 << 16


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

    corpus: Corpus | None = attrs.field(default=None, converter=optional(as_corpus))
    frequencies: FrequencyList | None = attrs.field(
        default=None, converter=optional(as_frequency_list), kw_only=True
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
        items = sorted(checked_atlas(atlas).items)
        return ItemCounts.of(items, self._count(items, is_kept=lambda _: False)[0])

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
        words = EncodedAtlas(atlas, self.encoding)
        pieces = np.array(words.pieces, object)[words.word]
        # What one token of each item adds to all texts together, on average.
        cells = np.diff(offsets(words.lengths)[words.bounds]).reshape(words.counts.shape)
        per_token = (cells / np.maximum(words.counts, 1)).sum(axis=0)
        limit = self.max_bytes or math.inf
        counts, runs = self._count(words.items, is_kept=lambda so_far: so_far @ per_token <= limit)
        fewer = "Use a shorter corpus" if self.corpus else "Set a lower n_tokens"
        size = round(counts @ per_token)
        check_size(size, self.max_bytes, f"{fewer}, select fewer sites or items")
        if self.corpus:
            order = np.concatenate(runs)
        else:
            tokens = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
            order = tokens[shuffles(self.seed, 1, len(tokens))[0]]
        report = ItemCounts.of(words.items, counts)
        if report.never_found:
            warn(
                f"{len(report.never_found)} of {len(report)} items were never found, and are left "
                f"out: {listed(report.never_found)}. spellings={{item: spelling}} can find them."
            )
        store = _TokenStore(pieces, words.bounds, order, draws(self.seed, 0, len(order)))
        settings = {
            "source": "corpus" if self.corpus else "frequencies" if self.frequencies else "equal",
            "seed": self.seed,
            "counts": dict(report),
            "never_found": list(report.never_found),
            "order_sha256": hashlib.sha256(order.tobytes()).hexdigest(),
        }
        texts = words.texts(store, "corpus", settings)
        read = self.corpus.sources() if self.corpus else getattr(self.frequencies, "sources", ())
        present = texts.present & (counts > 0)
        return attrs.evolve(texts, present=present, sources=texts.sources + read)

    def _count(self, items: Sequence[str], is_kept: Callable[..., bool]) -> tuple[Ints, list[Ints]]:
        """Return each item's count, and runs of a corpus's items while the counts so far allow."""
        counts: Ints = np.zeros(len(items), np.int64)
        runs = []
        if self.corpus:
            for found in find_items(self.corpus.chunks(), items, self.spellings):
                counts += np.bincount(found, minlength=len(items))
                if is_kept(counts):
                    runs.append(found)
        else:
            given = self.frequencies
            frequencies = given.of_items(items, self.spellings) if given else np.ones(len(items))
            if frequencies.any():
                counts = apportion(frequencies, self.n_tokens or TOKENS_PER_ITEM * len(items))
        if not counts.any():
            raise InputError(
                f"None of the atlas's items ({listed(items, 3)}) is in the corpus or frequency "
                "list. Where it spells them otherwise, pass spellings={item: spelling}."
            )
        return counts, runs


@attrs.frozen(eq=False)
class _TokenStore:
    """Token `t` is item `order[t]`, and `variant_draws[t]` picks its variant at every site."""

    words: NDArray[Any]
    bounds: Ints
    order: Ints
    variant_draws: Ints

    def join(self, row: int, weights: Ints) -> bytes:
        bounds = self.bounds[row * len(weights) :][: len(weights) + 1]
        variants, stretches = np.diff(bounds), []
        for some in even_slices(len(self.order), _TOKENS_AT_ONCE):
            item = self.order[some].astype(np.intp)
            word = bounds[item] + (self.variant_draws[some] * variants[item] >> 32)
            stretches.append(b"".join(self.words[np.repeat(word, weights[item])].tolist()))
        return b"".join(stretches)

    def layout(self, row: int, weights: Ints) -> bytes:
        """Return what decides which bytes belong to which item, for the size cache's key."""
        bounds = self.bounds[row * len(weights) :][: len(weights) + 1]
        lengths = list(map(len, self.words[bounds[0] : bounds[-1]]))
        facts = weights, np.diff(bounds), lengths, self.order, self.variant_draws
        return b"".join(np.asarray(fact).astype("<u4").tobytes() for fact in facts)
