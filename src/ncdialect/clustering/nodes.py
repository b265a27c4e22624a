"""The nodes of a tree: all that is needed to walk it, draw it or write it."""

from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints, read_only


@attrs.frozen(eq=False, repr=False, slots=False)
class Nodes:
    """The fields of a `Tree`, which describes them, and what follows from them."""

    labels: tuple[str, ...]
    children: tuple[tuple[int, ...], ...]
    heights: Floats
    lengths: Floats
    method: str
    rooted: bool = True
    support: Floats | None = None

    @property
    def root(self) -> int:
        """The number of the topmost node."""
        return len(self.children) - 1

    @property
    def joins(self) -> range:
        """The inner nodes, each after its children."""
        return range(len(self.labels), len(self.children))

    @cached_property
    def sizes(self) -> Ints:
        """The number of sites below each node."""
        sizes = [1] * len(self.labels)
        for node in self.joins:
            sizes.append(sum(map(sizes.__getitem__, self.children[node])))
        return read_only(np.array(sizes))

    @cached_property
    def starts(self) -> Ints:
        """Where each node's sites begin in `order`."""
        starts, sizes = [0] * len(self.children), self.sizes.tolist()
        for node in reversed(self.joins):
            start = starts[node]
            for child in self.children[node]:
                starts[child] = start
                start += sizes[child]
        return read_only(np.array(starts))

    @cached_property
    def depths(self) -> Floats:
        """The length of the path from the root to each node."""
        depths = self.lengths.tolist()
        for node in reversed(self.joins):
            for child in self.children[node]:
                depths[child] += depths[node]
        return read_only(np.array(depths))

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The sites as a drawing lists them, so that no branches cross."""
        return tuple(self.labels[leaf] for leaf in np.argsort(self.starts[: len(self)]))

    def __len__(self) -> int:
        return len(self.labels)
