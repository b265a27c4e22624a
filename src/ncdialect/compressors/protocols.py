"""What a compressor must do, and the optional things that it may do."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ncdialect._util.arrays import Floats
from ncdialect.data.texts import Texts


@runtime_checkable
class Compressor(Protocol):
    """Gives the size of data once it is compressed.

    Four attributes are optional:

    - `window`: the longest text, in bytes, that it can still see when the text is repeated.
    - `version`: the version of the code behind it, for the size cache and the result's settings.
    - `holds_gil = True`: threads would not speed it up, or are not safe.
    - `accepts_any_bytes = False`: it takes only the texts that it was fitted to.
    """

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


@runtime_checkable
class KeepsPrefix(Protocol):
    """A compressor that can read x once, and then size xy for many y."""

    def after(self, prefix: bytes) -> Callable[[bytes], float]:
        """Return a function from y to exactly `compressed_size(prefix + y)`."""


class PairSizes(NamedTuple):
    """Sizes in bytes as rows × columns, each on the parts that the pair shares."""

    row: Floats
    column: Floats
    joint: Floats


@runtime_checkable
class SizesAllPairs(Protocol):
    """A compressor that sizes many pairs at once, and so needs no cache or workers."""

    def pair_sizes(self, rows: Texts, columns: Texts) -> PairSizes:
        """Return C(x), C(y) and C(xy) for each x in `rows` and y in `columns`.

        The caller may overwrite `joint`.
        """

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Return C(x), C(x) and C(xx) for each text, as vectors."""
