"""An atlas's forms as bytes, in an order that owes nothing to how the atlas was typed."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, offsets
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.saved import Saved
from ncdialect.data.texts import PieceStore, Store, Texts, as_bytes
from ncdialect.errors import LimitError
from ncdialect.generators.alphabet import encode_symbols
from ncdialect.generators.encodings import restored_encoding, saved_encoding, sounds_to_encode
from ncdialect.generators.protocols import Encoding

MAX_BYTES = 1_000_000_000
Word = tuple[bytes, ...]
"""The bytes of each segment of a form."""


@attrs.frozen(eq=False)
class EncodedAtlas:
    """Cell `c` holds `vocabulary[w]` for each `w` in `word[bounds[c]:bounds[c + 1]]`.

    Cells run site by site, and within a site in the order of `items`. Words are sorted, and
    their repeats are in lowest terms: a cell with a, a, b, b is one with a, b.
    """

    atlas: Atlas
    encoding: Encoding
    items: tuple[str, ...]
    vocabulary: Sequence[Word]
    word: Ints
    bounds: Ints

    @classmethod
    def of(cls, atlas: Atlas, encoding: Encoding, *, repeats: bool = True) -> "EncodedAtlas":
        """Encode an atlas. Without `repeats`, a cell holds each of its words once."""
        checked_atlas(atlas)
        encoded = _encoded_forms(atlas, encoding)
        vocabulary = sorted(set(encoded))
        place = {word: number for number, word in enumerate(vocabulary)}
        items = tuple(sorted(atlas.items))
        column = np.argsort(atlas.item_index.positions(items))
        variants = atlas.variants
        cell = variants.site.astype(np.int64) * len(items) + column[variants.item]
        word = np.array([place[form] for form in encoded])[variants.form]
        keys, times = np.unique(cell * len(vocabulary) + word, return_counts=True)
        cell, word = np.divmod(keys, len(vocabulary))
        _, starts, sizes = np.unique(cell, return_index=True, return_counts=True)
        times //= np.repeat(np.gcd.reduceat(times, starts), sizes) if repeats else times
        counts = np.bincount(np.repeat(cell, times), minlength=len(atlas.sites) * len(items))
        return cls(atlas, encoding, items, vocabulary, np.repeat(word, times), offsets(counts))

    @property
    def counts(self) -> Ints:
        """The number of words in each cell, as sites × items."""
        return np.diff(self.bounds).reshape(-1, len(self.items))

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
        codes = encode_symbols(descriptions)
    stream = list(map(codes.__getitem__, sounds.codes.tolist()))
    return [tuple(filter(None, stream[a:b])) for a, b in pairwise(sounds.bounds.tolist())]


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


def draws(seed: int, purpose: int, count: int) -> Ints:
    """Return random numbers below 2³². A larger count gives the same ones first.

    They are PCG64's raw stream, which numpy keeps the same in every release.
    """
    raw = np.random.PCG64([seed, purpose]).random_raw((count + 1) // 2)
    return raw.astype("<u8", copy=False).view("<u4")[:count]


def shuffles(seed: int, count: int, length: int) -> Ints:
    """Return `count` random orders of `length` things, one in each row."""
    return np.argsort(draws(seed, length, count * length).reshape(count, length), kind="stable")
