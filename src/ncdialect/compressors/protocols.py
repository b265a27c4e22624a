"""What a compressor must do, and the optional things that it may do."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ncdialect.arrays import Floats
from ncdialect.texts import Texts


@runtime_checkable
class Compressor(Protocol):
    """Gives the size of data once it is compressed."""

    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, Any]:
        """Everything that can change a size, as values that JSON can hold."""

    def compressed_size(self, data: bytes) -> float:
        """Return the compressed size in bytes."""


@runtime_checkable
class Fittable(Protocol):
    """A compressor with a window or a model that depends on the texts."""

    def fit(self, texts: Texts) -> Compressor:
        """Return a compressor that is ready for these texts. A fitted one returns itself."""


class PairSizes(NamedTuple):
    """Sizes in bytes as rows × columns, each on the parts that the pair shares."""

    row: Floats
    column: Floats
    joint: Floats


@runtime_checkable
class SizesAllPairs(Protocol):
    """A compressor that sizes many pairs at once, and so needs no cache or workers."""

    def pair_sizes(self, rows: Texts, columns: Texts) -> PairSizes:
        """Return C(x), C(y) and C(xy) for each x in `rows` and y in `columns`."""

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Return C(x), C(x) and C(xx) for each text, as vectors."""
