"""A code for the profiles of running texts.

A profile's bytes are its number of features as a uint32, and then an int16 for each. A first
profile codes each number k in about 2k² bits. A later one codes each difference d from the profile
before it in about d²/2 bits. Equal profiles are then 0 apart, unrelated ones 0.5, opposite ones 1.
"""

import struct
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.version import SIZES_VERSION
from ncdialect.compressors.protocols import PairSizes, PartCost
from ncdialect.compressors.standard import Configured
from ncdialect.data.dataset import once_for
from ncdialect.data.texts import Texts
from ncdialect.errors import CompressorError

_HEADER = struct.Struct("<I")
_NUMBER = np.dtype("<i2")


@attrs.frozen
class BellCode:
    """A code for whole numbers in which k takes `steepness` × k² bits, plus a fixed `overhead`."""

    steepness: float

    @cached_property
    def overhead(self) -> float:
        """The bits that bring the probabilities of all numbers to 1. Those past 50 add nothing."""
        return float(np.log2(np.exp2(-self.steepness * np.arange(-50, 51) ** 2).sum()))

    def bytes_for(self, sums_of_squares: Floats, count: int) -> Floats:
        return (self.steepness * sums_of_squares + count * self.overhead) / 8


_FIRST, _FOLLOWING = BellCode(2), BellCode(1 / 2)


@attrs.frozen
class ProfileCompressor(Configured):
    """Codes the texts of `ProfileGenerator`, each by its differences from the one before."""

    name: ClassVar[str] = "profile"
    description: ClassVar[str] = "a code for such profiles"
    version: ClassVar[str] = SIZES_VERSION
    accepts_any_bytes: ClassVar[bool] = False
    preferred_generator: ClassVar[str] = "profile"

    def compressed_size(self, data: bytes) -> float:
        """Return the size in bytes of one profile, or of several in a row."""
        profiles = _read([data])
        size = _FIRST.bytes_for((profiles[0] ** 2).sum(), profiles.shape[1])
        for before, profile in pairwise(profiles):
            size += _FOLLOWING.bytes_for(((profile - before) ** 2).sum(), len(profile))
        return float(size)

    def pair_sizes(self, rows: Texts, columns: Texts) -> PairSizes:
        """Return C(x), C(y) and the mean of C(xy) and C(yx), for all pairs from one product."""
        (x, xx), (y, yy) = _with_squares(rows), _with_squares(columns)
        xx, count = xx[:, None], x.shape[1]
        if count != y.shape[1]:
            raise _not_profiles()
        row, column = np.broadcast_arrays(_FIRST.bytes_for(xx, count), _FIRST.bytes_for(yy, count))
        # The sum of (x − y)² is xx + yy − 2xy. All are whole numbers, so it is exact.
        following = _FOLLOWING.bytes_for(xx + yy - 2 * (x @ y.T), count)
        return PairSizes(row, column, (row + column) / 2 + following)

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Return C(x), C(x) and C(xx) for each text."""
        profiles, squares = _with_squares(texts)
        alone = _FIRST.bytes_for(squares, profiles.shape[1])
        return PairSizes(alone, alone, alone + _FOLLOWING.bytes_for(alone * 0, profiles.shape[1]))

    def profiles(self, texts: Texts) -> Floats:
        """Return the numbers that some texts hold, as texts × features."""
        return _read(texts.values())

    def costs_after(self, prefix: bytes, text: bytes) -> list[PartCost]:
        """Return the bits of each feature of `text`, when it follows `prefix`."""
        before, profile = _read([prefix, text])[-2:]
        bits = _FOLLOWING.steepness * (profile - before) ** 2
        return [PartCost(0, len(profile) * _FOLLOWING.overhead, bits)]


def written(profile: Ints) -> bytes:
    """Return a profile's bytes."""
    return _HEADER.pack(len(profile)) + profile.astype(_NUMBER).tobytes()


def _with_squares(texts: Texts) -> tuple[Floats, Floats]:
    """Return the profiles, in the quicker single precision if it is exact, and their squares."""

    def read() -> tuple[Floats, Floats]:
        for kind in np.float32, float:
            profiles = _read(texts.values(), kind)
            if (squares := np.einsum("ij,ij->i", profiles, profiles)).max() < 2**24:
                break
        return profiles, squares.astype(float)

    return once_for(texts, "profiles", read)


def _read(texts: Iterable[bytes], kind: type = float) -> Floats:
    """Return every profile in some texts, as profiles × features."""
    try:
        return np.stack([profile for text in texts for profile in _split(text)], dtype=kind)
    except (ValueError, struct.error):
        raise _not_profiles() from None


def _not_profiles() -> CompressorError:
    return CompressorError(
        "The profile compressor takes only whole texts of one fitted ProfileGenerator. "
        "For other texts use a byte compressor, such as 'zstd'."
    )


def _split(text: bytes) -> Iterator[Ints]:
    start = 0
    while start < len(text):
        (count,) = _HEADER.unpack_from(text, start)
        yield np.frombuffer(text, _NUMBER, count, start + _HEADER.size)
        start += _HEADER.size + count * _NUMBER.itemsize
