"""Distinct texts, each with a digest, in a form that can be cut to parts on another machine."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import partial

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints
from ncdialect._util.labels import places_of
from ncdialect.data.texts import PLAIN_PART, PieceStore, Store, Texts

DIGEST_BYTES = 16


@attrs.frozen(eq=False)
class Entry:
    """A text. `digest` covers its bytes and their parts; `parts` has a bit set for each part."""

    label: str
    digest: bytes
    whole: bytes
    parts: int = 1
    cutter: Callable[[int], bytes] | None = None

    @classmethod
    def of(cls, text: bytes, label: str = "") -> "Entry":
        return cls(label, _digest(text), text)

    def cut(self, parts: int) -> bytes:
        """Return the text with only these of its parts."""
        return self.cutter(parts) if self.cutter and parts != self.parts else self.whole


def entries_of(*sides: Texts) -> list[list[Entry]]:
    """Return an entry for each text of each side. Parts of one name get one bit."""
    names = sorted({part for texts in sides for part in texts.parts})
    bits = [places_of(texts.parts, names) for texts in sides]
    masks = [_masks(t.present, b, len(names)) for t, b in zip(sides, bits, strict=True)]
    uncut = len({mask for side in masks for mask in side}) == 1
    return [
        [_entry(texts, p, mask, None if uncut else side_bits) for p, mask in enumerate(side_masks)]
        for texts, side_bits, side_masks in zip(sides, bits, masks, strict=True)
    ]


def longest_first(entries: Sequence[Entry]) -> tuple[list[Entry], Ints]:
    """Return the distinct entries, longest first, and each entry's place among them."""
    unique = {entry.digest: entry for entry in entries}
    ordered = sorted(unique.values(), key=lambda entry: (-len(entry.whole), entry.digest))
    places = {entry.digest: place for place, entry in enumerate(ordered)}
    return ordered, np.array([places[entry.digest] for entry in entries])


def _masks(present: Bools, bits: Ints, width: int) -> list[int]:
    spread = np.zeros((len(present), width), bool)
    spread[:, bits] = present
    packed = np.packbits(spread, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def _entry(texts: Texts, position: int, parts: int, bits: Ints | None) -> Entry:
    whole = texts.text(position)
    digest = _digest(whole, b"" if texts.parts == (PLAIN_PART,) else _layout(texts, position))
    store, row = texts.store, int(texts.rows[position])
    if isinstance(store, PieceStore):
        # A worker is sent this text's pieces, and not every text's.
        store, row = PieceStore([store.pieces[row]], store.owner, store.order), 0
    cutter = None if bits is None else partial(_cut, store, row, texts.weights, bits)
    return Entry(texts.labels[position], digest, whole, parts, cutter)


def _cut(store: Store, row: int, weights: Ints, bits: Ints, parts: int) -> bytes:
    """Write a text's `parts`. `bits` has the bit that stands for each of the store's parts."""
    packed = np.frombuffer(parts.to_bytes(parts.bit_length() // 8 + 1, "little"), np.uint8)
    # The last bit is always 0, and answers for those past the end.
    kept = np.unpackbits(packed, bitorder="little").take(bits, mode="clip")
    return store.join(row, weights * kept)


def _layout(texts: Texts, position: int) -> bytes:
    """Say which bytes belong to which part, without regard to the other texts and their parts.

    A store may answer with its own `layout(row, weights)`. Otherwise each part is written alone.
    """
    store, present = texts.store, texts.present[position]
    kept = np.flatnonzero(present).tolist()
    names = json.dumps([texts.parts[part] for part in kept]).encode()
    if hasattr(store, "layout"):
        return names + bytes(store.layout(int(texts.rows[position]), texts.weights * present))
    if not isinstance(store, PieceStore):
        every = np.arange(len(present))
        return names + b"".join(_digest(texts.text(position, every == part)) for part in kept)
    lengths = np.fromiter(map(len, store.pieces[int(texts.rows[position])]), np.intp)
    spans = lengths * (texts.weights * present)[store.owner]
    table = np.stack([present.cumsum()[store.owner], spans], axis=1).astype("<u4")
    return names + bytes(table.take(store.order[spans[store.order] > 0], axis=0).data)


def _digest(text: bytes, layout: bytes = b"") -> bytes:
    digest = hashlib.sha256(len(layout).to_bytes(8, "little") + layout)
    digest.update(text)
    return digest.digest()[:DIGEST_BYTES]
