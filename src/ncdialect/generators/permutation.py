"""Texts made of every order of each word's segments."""

from functools import cache
from itertools import permutations
from math import factorial

import attrs
import numpy as np

from ncdialect._util.arguments import whole_setting
from ncdialect._util.arrays import Ints
from ncdialect.compressors.standard import ZstdCompressor
from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding
from ncdialect.generators.words import (
    END_OF_WORD,
    MAX_BYTES,
    EncodedAtlas,
    SavedBySettings,
    Word,
    check_size,
    shuffles,
)

# With equal room, every cell is as long as `max_orders` orders of six segments and a space.
_ROOM_PER_ORDER = 7


@attrs.frozen
class PermutationGenerator(SavedBySettings):
    """Writes every order of each word's segments (Simov and Osenova 2005).

    Orders come in the talk's sequence: beli, beil, blei and so on. Each distinct variant is
    written once, since a repeat would be a cycle. Unless another compressor is named, the texts
    go to zstd at level 9, which ranks pairs best.

    Attributes:
        encoding: Which symbols stand for a sound: a name, or the result of `get_encoding`.
        max_orders: A word with more orders gets a sample of this many, the same for every form of
            its length. `None` writes them all.
        equal_room: Give every cell about 7 × `max_orders` symbols, so that long words do not
            outweigh short ones. Short words recur in shuffled orders, and variants share the room.
        seed: Draws the samples.
        max_bytes: The limit on all texts together, or `None` for no limit.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Babek": {"white": '"bEli'}}, notation="xsampa")
        >>> nd.PermutationGenerator("transcribed").generate(atlas)["Babek"][:24]
        b'"bEli "bEil "blEi "bliE '
    """

    encoding: Encoding = attrs.field(default=get_encoding(), converter=get_encoding)
    max_orders: int | None = whole_setting(720, 1, optional=True)
    equal_room: bool = attrs.field(default=False, converter=bool, kw_only=True)
    seed: int = whole_setting(0, 0)
    max_bytes: int | None = whole_setting(MAX_BYTES, 1, optional=True)

    plugin_name = "permutation"
    preferred_compressor = ZstdCompressor(level=9)

    def __attrs_post_init__(self) -> None:
        if self.equal_room and self.max_orders is None:
            raise InputError("equal_room takes its size from max_orders, which cannot be None.")

    def generate(self, atlas: Atlas) -> Texts:
        """Write the orders of each site's words.

        Args:
            atlas: The forms.

        Returns:
            One text per site, with a part per item.

        Raises:
            LimitError: The texts would pass `max_bytes`.
        """
        words = EncodedAtlas(atlas, self.encoding, repeats=False)
        counts = words.counts.ravel()
        sharing = np.repeat(counts, counts) if self.equal_room else np.ones_like(words.word)
        kinds, piece, uses = np.unique(
            sharing * len(words.vocabulary) + words.word, return_inverse=True, return_counts=True
        )
        plans = [
            (words.vocabulary[word], self._count(len(words.vocabulary[word]), variants))
            for variants, word in (divmod(kind, len(words.vocabulary)) for kind in kinds.tolist())
        ]
        sizes = (count * len(b"".join(word) + END_OF_WORD) for word, count in plans)
        size = sum(size * times for size, times in zip(sizes, uses.tolist(), strict=True))
        check_size(size, self.max_bytes, "Set a lower max_orders, select fewer sites or items")
        settings = {"max_orders": self.max_orders, "equal_room": self.equal_room, "seed": self.seed}
        # An order ends with the place after the word's segments, where its space stands.
        orders = cache(lambda n, count: np.insert(self._orders(n, count), n, n, axis=1).ravel())
        pieces = [_in_order((*word, END_OF_WORD), orders(len(word), n)) for word, n in plans]
        return words.texts(words.in_sequence(pieces, piece), "permutation", settings)

    def _count(self, length: int, variants: int) -> int:
        """Return how many orders are written of a word that shares its cell's room."""
        if self.max_orders is None:
            return factorial(length)
        if self.equal_room:
            return max(1, _ROOM_PER_ORDER * self.max_orders // ((length + 1) * variants))
        return min(factorial(length), self.max_orders)

    def _orders(self, length: int, count: int) -> Ints:
        """Return orders of `length` segments as rows, the word's own order first."""
        if length < 2:
            return np.zeros((count, length), np.uint8)
        total = factorial(length)
        if total > 2 * count:
            return _sample(self.seed, length, count)
        every: Ints = np.fromiter(permutations(range(length)), (np.uint8, length), total)
        if total > count:
            others = 1 + shuffles(self.seed, 1, total - 1)[0, : count - 1]
            return every.take(np.sort(np.append(0, others)), axis=0)
        # Each further round has an order of its own, so that the text has no cycle.
        rounds = shuffles(self.seed, count // total, total).ravel()
        return every.take(np.append(np.arange(total), rounds)[:count], axis=0)


def _sample(seed: int, length: int, count: int) -> Ints:
    """Draw distinct orders, where there are too many to list, and sort them."""
    found = {tuple(range(length)): None}
    tries = count
    while len(found) < count:
        tries *= 2
        found |= dict.fromkeys(map(tuple, shuffles(seed, tries, length).tolist()))
    return np.array(sorted(list(found)[:count]))


def _in_order(segments: Word, order: Ints) -> bytes:
    lengths = np.array(list(map(len, segments)))
    width = int(lengths.max())
    padded = np.frombuffer(b"".join(s.ljust(width) for s in segments), np.uint8).reshape(-1, width)
    if width == 1:
        return padded.ravel().take(order).tobytes()
    filled = np.arange(width) < lengths[:, None]
    return padded.take(order, axis=0)[filled.take(order, axis=0)].tobytes()
