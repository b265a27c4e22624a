"""One text per site, in parts, so that a pair can be sized on what both have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, Self, TypeGuard

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex, as_names, numbered
from ncdialect.data.dataset import Dataset, Nouns
from ncdialect.data.site_map import SiteMap, given_map, map_of_rows
from ncdialect.errors import InputError

PLAIN_PART = "text"
"""The one part of a text that was given whole."""


AnyTexts = Mapping[str, bytes | str] | Iterable[bytes | str]
"""Texts by name, as in a dict or a pandas series, or a list of them."""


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
        order = self.order.repeat(weights[self.owner[self.order]])
        return b"".join(map(self.pieces[row].__getitem__, order.tolist()))


@attrs.frozen(eq=False, repr=False, slots=False)
class Texts(Dataset, Mapping[str, bytes]):
    """A mapping from label to text that knows which bytes came from which part.

    A generator builds one with `from_parts`, and gives each item its own part. A pair is then
    sized on the parts that both have, so a missing word is no difference.

    Attributes:
        labels: The texts' names.
        parts: The parts' names.
        present: Which text has which part, as labels × parts.
        store: Holds the bytes. Its `join(row, weights)` writes one text.
        settings: Describes the generator, in plain values.
        sources: The files that the texts came from, which no writer will replace.
        weights: How many times each part is written.
        rows: Each label's row in the store.
        attributes: What a table says of each text besides its words, and its `site`.
        given_sites: The map that `with_site_map` was given.

    Example:
        >>> import ncdialect as nd
        >>> texts = nd.Texts.from_parts({"a": {"1": "lep ", "2": "bel "}, "b": {"2": "bjal "}})
        >>> texts["a"], texts.pair("a", "b")
        (b'lep bel ', (b'bel ', b'bjal '))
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
    attributes: Mapping[str, Mapping[str, Any]] = attrs.field(factory=dict, kw_only=True)
    given_sites: SiteMap = attrs.field(default=SiteMap(), kw_only=True)

    @classmethod
    def of(cls, texts: AnyTexts) -> "Texts":
        """Take a mapping, a pandas series or a list as texts of one part.

        Args:
            texts: `{label: bytes or str}`. A `str` is written as UTF-8. The texts of a list are
                named "0", "1" and so on.

        Returns:
            The texts; `Texts` are returned as they are.

        Raises:
            InputError: It is none of these, a value is no text, or a name is repeated.
        """
        if isinstance(texts, Texts):
            return texts
        if are_named(texts):
            named: list[tuple[Any, Any]] = list(texts.items())
        elif isinstance(texts, list | tuple | np.ndarray):
            named = list(enumerate(texts))
        else:
            raise InputError(
                f"Texts must map names to texts, or be a list; this is a {type(texts).__name__}."
            )
        NameIndex((str(label) for label, _ in named), "site")  # which refuses a repeated name
        return cls.from_parts({label: {PLAIN_PART: text} for label, text in named})

    @classmethod
    def from_parts(cls, texts: Mapping[str, Mapping[str, bytes | str]], **details: Any) -> "Texts":
        """Build texts from their parts, which are written in order of their names.

        Args:
            texts: `{label: {part: bytes or str}}`. An empty part counts as missing.
            **details: `settings` or `sources`.

        Returns:
            The texts.

        Raises:
            InputError: A label has no mapping of parts, or a part is no text.
        """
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
        """Each label's position."""
        return NameIndex(self.labels, "site")

    @property
    def item_names(self) -> tuple[str, ...]:
        return self.parts

    @cached_property
    def site_map(self) -> SiteMap:
        return self.placed(self.given_sites)

    @property
    def nouns(self) -> Nouns:
        return Nouns(self._row_noun("text"), "text", "letter")

    def placed(self, sites: SiteMap) -> SiteMap:
        """Put the texts on a map.

        Args:
            sites: Positions and groups, as from `read_sites`.

        Returns:
            A map of these texts alone. A speaker has the position and group of their site.
        """
        own = map_of_rows(sites, self.homes)
        facts = {
            row: {**own.attributes.get(row, {}), **self.attributes.get(row, {})} for row in self
        }
        return attrs.evolve(own, attributes=facts)

    def with_site_map(self, sites: SiteMap | None) -> Self:
        if sites is None:
            return self
        given_map(sites, self.homes)
        return attrs.evolve(self, given_sites=sites)

    def text(self, position: int, parts: Bools | None = None) -> bytes:
        """Write one text.

        Args:
            position: Its position among the labels.
            parts: A mask of the parts to write; by default all.

        Returns:
            Its bytes.
        """
        kept = self.present[position] if parts is None else self.present[position] & parts
        return self.store.join(int(self.rows[position]), self.weights * kept)

    def pair(self, first: str, second: str) -> tuple[bytes, bytes]:
        """Write two texts as they are compared.

        Args:
            first: One label.
            second: Another.

        Returns:
            Both texts, each cut to the parts that both have.
        """
        a, b = self.index[first], self.index[second]
        return self.text(a, self.present[b]), self.text(b, self.present[a])

    def subset(self, labels: Iterable[str]) -> Self:
        kept = self.index.positions(labels)
        names = tuple(self.labels[position] for position in kept)
        if names == self.labels:
            return self
        return attrs.evolve(self, labels=names, present=self.present[kept], rows=self.rows[kept])

    def joined(self, others: "Texts") -> Self:
        texts = [*self.values(), *others.values()]
        return self._rewritten(dict(zip(numbered([*self, *others]), texts, strict=True)))

    def drawn(self, times: Ints) -> Self:
        return self.repeated(times)

    def select(self, parts: Iterable[str]) -> "Texts":
        """Keep only some parts.

        Args:
            parts: Their names. One that is named twice counts twice, as in a bootstrap.

        Returns:
            The narrower texts.

        Raises:
            UnknownNameError: No part has one of the names.
        """
        named = NameIndex(self.parts, "item").positions(as_names(parts))
        return self.repeated(np.bincount(named, minlength=len(self.parts)))

    def repeated(self, times: Ints) -> Self:
        """Weigh the parts.

        Args:
            times: For each part, how many times as often to write it; 0 leaves it out.

        Returns:
            The weighted texts.

        Raises:
            InputError: There is not one whole number, 0 or more, for each part.
        """
        times = np.asarray(times)
        if times.shape != self.weights.shape or times.dtype.kind not in "iub" or (times < 0).any():
            raise InputError(f"Weights must be {len(self.parts)} whole numbers, none negative.")
        weights = self.weights * times.astype(np.intp)
        return attrs.evolve(self, weights=weights, present=self.present & (weights > 0))

    def _pooled(self, rows: list[str], site: str) -> Self:
        others = {label: self[label] for label in self if label not in rows}
        return self._rewritten(others | {site: b"\n".join(map(self.__getitem__, rows))})

    def _rewritten(self, texts: Mapping[str, bytes | str]) -> Self:
        """Return other plain texts, with all that is known of these."""
        new = Texts.of(texts)
        fields = "labels", "parts", "present", "store", "weights", "rows"
        return attrs.evolve(self, **{name: getattr(new, name) for name in fields})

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


def are_named(texts: object) -> TypeGuard[Mapping[str, Any]]:
    """Tell a mapping or a pandas series from anything else, such as a data frame or an atlas."""
    return callable(getattr(texts, "items", None)) and not hasattr(texts, "columns")
