"""One text per site, in parts, so that a pair can be sized on what both have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex, as_names
from ncdialect.errors import InputError

PLAIN_PART = "text"
"""The one part of a text that was given whole."""


class Store(Protocol):
    """The bytes behind `Texts`."""

    def join(self, row: int, weights: Ints) -> bytes:
        """Return text `row` with part `p` written `weights[p]` times."""


@attrs.frozen(eq=False)
class PieceStore:
    """Texts that share one layout: `pieces[row][piece]` for each piece in `order`.

    `owner[piece]` is the part that a piece belongs to. A part may have several pieces, and a
    piece may recur, as a word does in a corpus.
    """

    pieces: Sequence[Sequence[bytes]]
    owner: Ints
    order: Ints

    def join(self, row: int, weights: Ints) -> bytes:
        order = np.repeat(self.order, weights[self.owner[self.order]])
        return b"".join(map(self.pieces[row].__getitem__, order.tolist()))


@attrs.frozen(eq=False, repr=False, slots=False)
class Texts(Mapping[str, bytes]):
    """A mapping from label to text that knows which bytes came from which part.

    `present` is labels × parts. `weights` says how many times each part is written.
    `settings` describes the generator, in plain values.
    """

    labels: tuple[str, ...]
    parts: tuple[str, ...]
    present: Bools
    store: Store
    settings: Mapping[str, Any] = attrs.field(factory=dict)
    sources: tuple[Source, ...] = ()
    weights: Ints = attrs.field(
        default=attrs.Factory(lambda self: np.ones(len(self.parts), np.intp), takes_self=True)
    )
    rows: Ints = attrs.field(
        default=attrs.Factory(lambda self: np.arange(len(self.labels)), takes_self=True)
    )
    """Each label's row in the store."""

    @classmethod
    def of(cls, texts: Mapping[str, bytes | str]) -> "Texts":
        """Take any mapping as texts of one part. A `str` is written as UTF-8."""
        if isinstance(texts, Texts):
            return texts
        if not isinstance(texts, Mapping):
            raise InputError(f"Texts must map names to texts; this is a {type(texts).__name__}.")
        return cls.from_parts({label: {PLAIN_PART: text} for label, text in texts.items()})

    @classmethod
    def from_parts(cls, texts: Mapping[str, Mapping[str, bytes | str]], **details: Any) -> "Texts":
        """Build from `{label: {part: bytes}}`. Parts are written in order of their names."""
        for label, text in texts.items():
            if not isinstance(text, Mapping):
                raise InputError(f"{label!r} needs a dict from parts to texts, not {text!r:.60}.")
        parts = sorted({part for text in texts.values() for part in text})
        pieces = [[as_bytes(text.get(part, b"")) for part in parts] for text in texts.values()]
        present = np.array([list(map(bool, row)) for row in pieces], bool)
        every = np.arange(len(parts))
        return cls(
            tuple(map(str, texts)),
            tuple(parts),
            present.reshape(len(texts), len(parts)),
            PieceStore(pieces, every, every),
            **details,
        )

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.labels, "site")

    def text(self, position: int, parts: Bools | None = None) -> bytes:
        """Return the text at a position, or only the parts of it that a mask selects."""
        kept = self.present[position] if parts is None else self.present[position] & parts
        return self.store.join(int(self.rows[position]), self.weights * kept)

    def pair(self, first: str, second: str) -> tuple[bytes, bytes]:
        """Return two texts, each cut to the parts that both have."""
        a, b = self.index[first], self.index[second]
        return self.text(a, self.present[b]), self.text(b, self.present[a])

    def subset(self, labels: Iterable[str]) -> "Texts":
        """Return some of the texts."""
        kept = self.index.positions(labels)
        names = tuple(self.labels[position] for position in kept)
        return attrs.evolve(self, labels=names, present=self.present[kept], rows=self.rows[kept])

    def select(self, parts: Iterable[str]) -> "Texts":
        """Keep only some parts. One that is named twice counts twice, as in a bootstrap."""
        named = NameIndex(self.parts, "item").positions(as_names(parts))
        return self.repeated(np.bincount(named, minlength=len(self.parts)))

    def repeated(self, times: Ints) -> "Texts":
        """Write each part a whole number of times as often; 0 leaves it out."""
        times = np.asarray(times)
        if times.shape != self.weights.shape or times.dtype.kind not in "iub" or (times < 0).any():
            raise InputError(f"Weights must be {len(self.parts)} whole numbers, none negative.")
        weights = self.weights * times.astype(np.intp)
        return attrs.evolve(self, weights=weights, present=self.present & (weights > 0))

    def __getitem__(self, label: str) -> bytes:
        return self.text(self.index[label])

    def __contains__(self, label: object) -> bool:
        return label in self.index

    def __iter__(self) -> Iterator[str]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<Texts: {len(self.labels)} texts of {len(self.parts)} parts>"


def as_bytes(text: bytes | str) -> bytes:
    """Return a text's bytes. A `str` is written as UTF-8."""
    if isinstance(text, str):
        return text.encode(errors="surrogatepass")
    if not isinstance(text, bytes | bytearray | memoryview):
        raise InputError(f"A text must be bytes or str, not {type(text).__name__}.")
    return bytes(text)
