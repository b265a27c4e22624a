"""What a compressor must do, and the optional things that it may do."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ncdialect._util.arrays import Floats, Ints
from ncdialect.data.texts import Texts


@runtime_checkable
class Compressor(Protocol):
    """Gives the size of data once it is compressed.

    These attributes are optional:

    - `window`: the longest text, in bytes, that it can still see when the text is repeated.
    - `version`: the version of the code behind it, for the size cache and the result's settings.
      It must change whenever the code does. Without one, the cache goes by the code itself.
    - `holds_gil = True`: threads would not speed it up, or are not safe.
    - `accepts_any_bytes = False`: it takes only the texts that it was fitted to.
    - `preferred_generator`: a generator, or the name of one, to use when none is given.
    """

    @property
    def name(self) -> str:
        """What results and messages call it."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """Everything that can change a size, as values that JSON can hold."""

    def compressed_size(self, data: bytes) -> float:
        """Size some data. The same data must always get the same size.

        Args:
            data: One text, or two joined.

        Returns:
            The compressed size in bytes, which may be fractional.
        """


@runtime_checkable
class Fittable(Protocol):
    """A compressor with a window or a model that depends on the texts."""

    def fit(self, texts: Texts) -> Compressor:
        """Fit the window or the model, and leave this compressor as it is.

        Put the window, or the model's digest, in the result's `settings`. Move a window in coarse
        steps, so that one more text keeps the cache.

        Args:
            texts: All the texts that will be measured.

        Returns:
            A compressor that is ready for these texts. A fitted one returns itself.
        """


@runtime_checkable
class KeepsPrefix(Protocol):
    """A compressor that can read x once, and then size xy for many y."""

    def after(self, prefix: bytes) -> Callable[[bytes], float]:
        """Read the first text of many pairs.

        Args:
            prefix: That text.

        Returns:
            A function from y to exactly `compressed_size(prefix + y)`.
        """


class PairSizes(NamedTuple):
    """Sizes in bytes as rows × columns, each on the parts that the pair shares.

    Attributes:
        row: C(x).
        column: C(y).
        joint: C(xy), as the mean of both orders.
    """

    row: Floats
    column: Floats
    joint: Floats


@runtime_checkable
class SizesAllPairs(Protocol):
    """A compressor that sizes many pairs at once, and so needs no cache or workers."""

    def pair_sizes(self, rows: Texts, columns: Texts) -> PairSizes:
        """Size every pair of a row and a column.

        Args:
            rows: The texts x.
            columns: The texts y.

        Returns:
            C(x), C(y) and C(xy). The caller may overwrite `joint`.
        """

    def copy_sizes(self, texts: Texts) -> PairSizes:
        """Size each text with its own copy.

        Args:
            texts: The texts x.

        Returns:
            C(x), C(x) and C(xx), as vectors.
        """


class PartSizes(NamedTuple):
    """The sizes of one part, written once, over the distinct cells that the texts have in it.

    Attributes:
        cell: Each text's cell. The last cell stands for a missing part, and has only zeros.
        alone: C(x) of each cell, in bytes.
        saved: C(x) + C(y) − C(xy) for each two cells, as a symmetric table.
    """

    cell: Ints
    alone: Floats
    saved: Floats


class PartSums(NamedTuple):
    """What the sizes of some texts are the sums of.

    Attributes:
        parts: The sizes of each of the texts' parts, in their order.
        least_saved: A floor under the sum of a pair's savings: 0 for a compressor that starts
            afresh when that is shorter.
    """

    parts: Sequence[PartSizes]
    least_saved: float = -math.inf


@runtime_checkable
class SumsOverParts(Protocol):
    """A compressor whose sizes are sums over parts, so that a repeated part counts in full.

    It gets an exact and quick bootstrap, and `item_distances`. Any other compressor is resampled
    on random halves of the items.
    """

    def part_sizes(self, texts: Texts) -> PartSums:
        """Size each part by itself, whatever its weight.

        Args:
            texts: Texts in parts.

        Returns:
            The sizes that those of whole texts are the sums of.
        """


class PartCost(NamedTuple):
    """What one part of a text costs.

    Attributes:
        part: The part's number among the texts' parts.
        overhead: The bits that belong to no position.
        positions: The bits of each position that the generator wrote.
    """

    part: int
    overhead: float
    positions: Floats


@runtime_checkable
class ExplainsCosts(Protocol):
    """A compressor that can say where the bits go, so that `explain_pair` is exact."""

    def costs_after(self, prefix: bytes, text: bytes) -> Iterable[PartCost]:
        """Price each part of a text that follows another.

        Args:
            prefix: The first text.
            text: The second.

        Returns:
            Costs in bits, which add up to C(prefix + text) − C(prefix).
        """


class Saved(NamedTuple):
    """A piece of a model, as data alone.

    Attributes:
        name: The name under which a plugin offers the piece.
        values: What its `restore` needs, each a NumPy array or something that JSON can hold.
    """

    name: str
    values: Mapping[str, Any]


@runtime_checkable
class Saveable(Protocol):
    """A generator or compressor that `Model.save` can write.

    `load_model` looks the name up among the installed plugins, and passes the values to the
    class method `restore(values)` of the class that is offered. A compressor needs neither method
    if `get_compressor(name, **settings)` rebuilds it. A generator whose texts have a store of
    their own gives that store a `saved` too, and has a class method `restore_store(values)`.
    """

    def saved(self) -> Saved:
        """Return the piece's name and values."""
