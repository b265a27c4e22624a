"""An atlas's forms as bytes, and the plainest text of them: each site's word list.

A symbol has the same bytes in every atlas, so that texts can be compared.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import count, pairwise
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import Ints, offsets
from ncdialect._util.labels import places_of
from ncdialect.compressors.protocols import Saved
from ncdialect.compressors.standard import LzmaCompressor
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.texts import PieceStore, Store, Texts, as_bytes
from ncdialect.errors import LimitError
from ncdialect.generators.encodings import (
    get_encoding,
    restored_encoding,
    saved_encoding,
    sounds_to_encode,
)
from ncdialect.generators.protocols import Encoding
from ncdialect.phonetics.features import chart, features_of
from ncdialect.phonetics.spellings import normalise

MAX_BYTES = 1_000_000_000
Word = tuple[bytes, ...]
"""The bytes of each segment of a form."""
END_OF_WORD = b" "
Symbol = tuple[str, str]
"""A tier and a value on it."""

_PLAIN = "abcdefhijklmnopqrstuvwxyzɡæøœɐɑɒɔəɛɜɤɨɪɯɵʉʊʌʏɿʅβçðθŋɕɖɟɣɥɦɫɬɭɱɲɳɸɹɾʀʁʂʃʈʋʎʐʑʒʔχ_+-."
_COMPOUND = "ˈɤ ˈɨ pʰ tʰ kʰ kʷ t͡s d͡z t͡ʃ d͡ʒ t͡ɕ d͡ʑ ts tsʰ tʃ dʒ tɕ tɕʰ r̩ l̩ n̩ m̩ ə˞"
_TONES = "¹ ² ³ ⁴ ⁵ ¹¹ ²² ³³ ⁴⁴ ⁵⁵ ¹³ ²¹ ²⁴ ³¹ ³⁵ ⁴² ⁵¹ ⁵³"
_COMMON_SEGMENTS = (
    " ",
    *_PLAIN,
    *(shape.format(v) for shape in ("ˈ{}", "{}ː", "{}ˑ") for v in "aeiouyæøœɑɔəɛɪʊ"),
    *(shape.format(v) for shape in ("ˈ{}ː", "{}\u0303") for v in "aeiouɑɔɛ"),
    *(consonant + "ʲ" for consonant in "pbtdkɡfvszmnlr"),
    *(consonant + "ː" for consonant in "ptksmnlr"),
    *_COMPOUND.split(),
    *_TONES.split(),
)
_COMMON_MARKS = "ˈˌːˑʲʷˠʰ\u0303\u0306\u0329\u032f\u0325\u032c\u031d\u031e\u031f\u0320"
_SHORT = [bytes([byte]) for byte in range(240) if bytes([byte]) != END_OF_WORD]
_LEADS = range(240, 256)


class EncodedAtlas:
    """Cell `c` holds `vocabulary[w]` for each `w` in `word[bounds[c]:bounds[c + 1]]`.

    Cells run site by site, and within a site in the order of `items`. Words are sorted, and
    their repeats are in lowest terms: a cell with a, a, b, b is one with a, b.

    Attributes:
        counts: The number of words in each cell, as sites × items.
        pieces: Each word of the vocabulary as it is written.
        lengths: The bytes that each of `word` takes.
    """

    def __init__(self, atlas: Atlas, encoding: Encoding, *, repeats: bool = True) -> None:
        """Encode an atlas. Without `repeats`, a cell holds each of its words once."""
        self.atlas, self.encoding = checked_atlas(atlas), encoding
        encoded, variants = _encoded_forms(atlas, encoding), atlas.variants
        self.items, self.vocabulary = tuple(sorted(atlas.items)), sorted(set(encoded))
        place = {word: number for number, word in enumerate(self.vocabulary)}
        column = places_of(atlas.items, self.items)
        cell = variants.site.astype(np.int64) * len(self.items) + column[variants.item]
        word = np.array([place[form] for form in encoded])[variants.form]
        keys, times = np.unique(cell * len(self.vocabulary) + word, return_counts=True)
        cell, word = np.divmod(keys, len(self.vocabulary))
        _, starts, sizes = np.unique(cell, return_index=True, return_counts=True)
        times //= np.repeat(np.gcd.reduceat(times, starts), sizes) if repeats else times
        counts = np.bincount(np.repeat(cell, times), minlength=len(atlas.sites) * len(self.items))
        self.word, self.bounds = np.repeat(word, times), offsets(counts)
        self.counts = counts.reshape(-1, len(self.items))
        self.pieces = [b"".join(word) + END_OF_WORD for word in self.vocabulary]
        self.lengths = np.array(list(map(len, self.pieces)))[self.word]

    def in_sequence(self, pieces: Sequence[bytes], piece: Ints) -> Store:
        """Lay cells out item by item, with `pieces[piece[i]]` in the place of `word[i]`."""
        written = np.array([*pieces, b""], object)[np.append(piece, -1)]
        counts = self.counts.ravel()
        cells = written[np.where(counts > 0, self.bounds[:-1], -1)]
        for cell in np.flatnonzero(counts > 1).tolist():
            cells[cell] = b"".join(written[self.bounds[cell] : self.bounds[cell + 1]])
        every = np.arange(len(self.items))
        return PieceStore(cells.reshape(-1, len(every)).tolist(), every, every)

    def texts(self, store: Store, name: str, settings: Mapping[str, Any]) -> Texts:
        """Wrap a store as the texts of this atlas, with a record of how they were made."""
        record = {
            "name": name,
            "encoding": dict(self.encoding.settings),
            "notation": self.atlas.notation.settings,
            **settings,
        }
        present = self.counts > 0
        return Texts(self.atlas.sites, self.items, present, store, record, self.atlas.sources)


def _encoded_forms(atlas: Atlas, encoding: Encoding) -> list[Word]:
    sounds = sounds_to_encode(atlas, encoding)
    descriptions = list(map(encoding.describe, sounds.inventory))
    if encoding.settings.get("name") == "transcribed":
        codes = [as_bytes(atlas.notation.spell(d.get("segment", ""))) for d in descriptions]
    else:
        codes = _encode_symbols(descriptions)
    stream = list(map(codes.__getitem__, sounds.codes.tolist()))
    return [tuple(filter(None, stream[a:b])) for a, b in pairwise(sounds.bounds.tolist())]


def _encode_symbols(descriptions: Sequence[Mapping[str, str]]) -> list[bytes]:
    """Write each description as its symbols.

    A common symbol is one byte. Any other is three, taken from a hash of its name; no code is the
    start of another, and no two symbols of one call share a code.
    """
    symbols = {symbol for description in descriptions for symbol in description.items()}
    only_segments = all(tier == "segment" for tier, _ in symbols)
    codes = dict(_short_codes(only_segments))
    taken: set[bytes] = set()
    for symbol in sorted(symbols - codes.keys()):
        codes[symbol] = next(code for code in _long_codes(symbol) if code not in taken)
        taken.add(codes[symbol])
    return [b"".join(map(codes.__getitem__, description.items())) for description in descriptions]


def _long_codes(symbol: Symbol) -> Iterable[bytes]:
    for attempt in count():
        digest = hashlib.sha256(ascii((symbol, attempt)).encode()).digest()
        # A crowded alphabet spills into longer codes, which have the last lead byte to themselves.
        lead, length = (_LEADS[digest[0] % 15], 2) if attempt < 4 else (_LEADS[-1], 4)
        yield bytes([lead, *(_SHORT[byte % len(_SHORT)][0] for byte in digest[1 : 1 + length])])


@cache
def _short_codes(only_segments: bool) -> dict[Symbol, bytes]:
    common = list(map(normalise, _COMMON_SEGMENTS))
    symbols = [("segment", segment) for segment in common]
    if not only_segments:
        marked = [letter + mark for letter in "pb" for mark in _COMMON_MARKS]
        symbols = [pair for s in (*chart(), *common, *marked) for pair in features_of(s).items()]
    return {symbol: _SHORT[place] for place, symbol in enumerate(dict.fromkeys(symbols))}


def check_size(size: int, max_bytes: int | None, remedy: str) -> None:
    """Refuse a run whose texts together would pass the limit."""
    if max_bytes is not None and size > max_bytes:
        amount = f"{size:,}" if size < 10**18 else f"about 10^{len(str(size)) - 1}"
        raise LimitError(
            f"The texts would take {amount} bytes, and max_bytes is {max_bytes:,}. "
            f"{remedy}, or raise max_bytes."
        )


class SavedBySettings:
    """Makes an attrs generator `Saveable`, if it has only an encoding and plain settings."""

    __slots__ = ()
    plugin_name: ClassVar[str]

    def saved(self: Any) -> Saved:
        """Return the generator's name and settings."""
        settings = attrs.asdict(self, recurse=False)
        return Saved(self.plugin_name, settings | {"encoding": saved_encoding(self.encoding)})

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> Self:
        """Rebuild a saved generator.

        Args:
            values: The values that `saved` gave.

        Returns:
            An equal generator.
        """
        return cls(**{**values, "encoding": restored_encoding(values["encoding"])})


def draws(seed: int, purpose: int, size: int) -> Ints:
    """Return random numbers below 2³². A larger size gives the same ones first.

    They are PCG64's raw stream, which numpy keeps the same in every release.
    """
    raw = np.random.PCG64([seed, purpose]).random_raw((size + 1) // 2)
    return raw.astype("<u8", copy=False).view("<u4")[:size]


def shuffles(seed: int, rows: int, length: int) -> Ints:
    """Return random orders of `length` things, one in each row."""
    return np.argsort(draws(seed, length, rows * length).reshape(rows, length), kind="stable")


@attrs.frozen
class WordListGenerator(SavedBySettings):
    """Writes each site's forms in order of the items' names, with a space after each.

    A cell's variants are all written, sorted, and as often as their frequencies require.
    Unless another compressor is named, the texts go to lzma, which measures them best.

    Attributes:
        encoding: Which symbols stand for a sound: a name, or the result of `get_encoding`.
        max_bytes: The limit on all texts together, or `None` for no limit.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Srem": {"milk": "mleko", "bread": "lep"}})
        >>> nd.WordListGenerator("transcribed").generate(atlas)["Srem"]
        b'lep mleko '
    """

    encoding: Encoding = attrs.field(default=get_encoding(), converter=get_encoding)
    max_bytes: int | None = whole_setting(MAX_BYTES, 1, optional=True)

    plugin_name = "word-list"
    preferred_compressor = LzmaCompressor()

    def generate(self, atlas: Atlas) -> Texts:
        """Write each site's word list.

        Args:
            atlas: The forms.

        Returns:
            One text per site, with a part per item.

        Raises:
            LimitError: The texts would pass `max_bytes`.
        """
        words = EncodedAtlas(atlas, self.encoding)
        check_size(int(words.lengths.sum()), self.max_bytes, "Select fewer sites or items")
        return words.texts(words.in_sequence(words.pieces, words.word), "word list", {})
