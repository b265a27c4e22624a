"""Texts in which every site has the same sound of the same word at the same place."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, offsets
from ncdialect._util.labels import clean_name
from ncdialect.aligned.compressor import AlignedCompressor
from ncdialect.aligned.grid import Grid
from ncdialect.aligned.words import Words
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.saved import Saved
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, listed, warn
from ncdialect.generators.encodings import (
    get_encoding,
    restored_encoding,
    saved_encoding,
    sounds_to_encode,
)
from ncdialect.generators.protocols import Encoding
from ncdialect.phonetics.affinity import skeleton
from ncdialect.phonetics.alignment import Alignment, Frame, align, align_to
from ncdialect.phonetics.sounds import Sounds, checksum
from ncdialect.phonetics.symbols import base_letters

MAX_REPEATS = 100


@attrs.frozen(eq=False)
class Layout:
    """What a fitted generator keeps: its items, their columns, and each column's tiers."""

    items: tuple[str, ...]
    frame: Frame
    tiers: tuple[str, ...]


def _encoding(encoding: str | Encoding) -> Encoding:
    return get_encoding(encoding)


def _frequencies(frequencies: Mapping[str, float] | None) -> Mapping[str, float] | None:
    if frequencies is None:
        return None
    try:
        counts = {clean_name(item): float(count) for item, count in frequencies.items()}
    except (AttributeError, TypeError, ValueError):
        raise InputError("frequencies must map each item to a number.") from None
    if wrong := [item for item, count in counts.items() if not 0 <= count < math.inf]:
        raise InputError(f"A frequency must be 0 or more, which it is not for {listed(wrong)}.")
    return counts


@attrs.frozen
class AlignedGenerator:
    """Aligns each item's forms into columns, and writes a symbol per column and tier.

    This takes two rules of Simov and Osenova (2005), systematic features and one linear order for
    every site, to their end. The default tiers are the whole segment and its first letter.

    With `frequencies`, an item is repeated in proportion to its count, scaled down so that none
    passes 100 repeats. An item with no count given is written once, and one with 0 is left out.
    """

    encoding: Encoding = attrs.field(default=get_encoding("segment"), converter=_encoding)
    frequencies: Mapping[str, float] | None = attrs.field(default=None, converter=_frequencies)
    layout: Layout | None = attrs.field(default=None, kw_only=True, repr=False)

    preferred_compressor = AlignedCompressor()

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "name": "aligned",
            "encoding": dict(self.encoding.settings),
            "frequencies": self.frequencies,
        }

    def fit(self, atlas: Atlas) -> "AlignedGenerator":
        """Return a generator that lays out any atlas as it does this one."""
        return self if self.layout else attrs.evolve(self, layout=self._align(atlas)[0])

    def generate(self, atlas: Atlas) -> Texts:
        """Return a text per site. An unfitted generator is fitted for this call."""
        layout, words, alignment, described = self._align(atlas)
        entries, filling = _fill_columns(words, alignment)
        symbols = [
            checksum("\0".join([tier, *[described[segment].get(tier, "") for segment in entry]]))
            for entry in entries
            for tier in layout.tiers
        ]
        alphabet, code = np.unique(np.array(symbols, np.int64), return_inverse=True)
        codes = code.reshape(len(entries), -1).astype(np.int32).take(filling, axis=0).ravel()
        widths = np.diff(layout.frame.bounds) * len(layout.tiers)
        grid = Grid(widths, words.part, alphabet, codes, *words.cells(atlas, len(layout.items)))
        record = {**self.settings, "notation": atlas.notation.settings}
        texts = Texts(atlas.sites, layout.items, grid.cells >= 0, grid, record, atlas.sources)
        return texts if self.frequencies is None else texts.repeated(self._repeats(layout.items))

    def alignment(self, atlas: Atlas, item: str) -> dict[str, tuple[str, ...]]:
        """Return each form of an item with its sound in each column; a gap is empty."""
        name = checked_atlas(atlas).items[atlas.item_index[item]]
        return self.alignments(atlas.select(items=[name])).get(name, {})

    def alignments(self, atlas: Atlas) -> dict[str, dict[str, tuple[str, ...]]]:
        """Return `alignment` for every item."""
        layout, words, alignment, _ = self._align(atlas)
        entries, filling = _fill_columns(words, alignment)
        sounds = np.array(list(map("".join, entries)), object)[filling].tolist()
        bounds = offsets(np.diff(layout.frame.bounds)[words.part]).tolist()
        result: dict[str, dict[str, tuple[str, ...]]] = {item: {} for item in layout.items}
        for word, form in sorted(
            set(zip(words.of_row.tolist(), atlas.variants.form.tolist(), strict=True))
        ):
            if word >= 0:
                row = tuple(sounds[bounds[word] : bounds[word + 1]])
                result[layout.items[words.part[word]]][atlas.variants.forms[form]] = row
        return result

    def correspondences(
        self, atlas: Atlas, first: str, second: str
    ) -> dict[str, list[tuple[str, str]]]:
        """Return what the sites `first` and `second` of `atlas` have at each item's positions."""
        fitted = self.fit(atlas)
        tiers = fitted.layout.tiers if fitted.layout else ()
        found = {}
        for item, forms in fitted.alignments(atlas.select([first, second])).items():
            if forms and all(cells := [atlas.forms(site, item) for site in (first, second)]):
                ours, theirs = (_columns([forms[form] for form in cell]) for cell in cells)
                found[item] = [pair for pair in zip(ours, theirs, strict=True) for _ in tiers]
        return found

    def saved(self) -> Saved:
        """Return the settings and the fitted layout."""
        if self.layout is None:
            raise InputError("Only a fitted generator can be saved.")
        return Saved(
            "aligned",
            {
                "encoding": saved_encoding(self.encoding),
                "frequencies": self.frequencies,
                "parts": self.layout.items,
                "tiers": self.layout.tiers,
                "frame": self.layout.frame.to_lists(),
            },
        )

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> "AlignedGenerator":
        """Return the generator that `saved` gave these `values` for."""
        frame = Frame.from_lists(*values["frame"])
        layout = Layout(tuple(values["parts"]), frame, tuple(values["tiers"]))
        return cls(restored_encoding(values["encoding"]), values["frequencies"], layout=layout)

    @classmethod
    def restore_store(cls, values: Mapping[str, Any]) -> Grid:
        """Return the texts' store from the `values` that it was saved as."""
        return Grid(*(values[field.name] for field in attrs.fields(Grid)))

    def _align(self, atlas: Atlas) -> tuple[Layout, Words, Alignment, dict[str, Mapping[str, str]]]:
        """Also return the value of each segment on each tier."""
        sounds = sounds_to_encode(checked_atlas(atlas), self.encoding)
        described = {segment: self._tiers(atlas, segment) for segment in sounds.inventory}
        if not all(described.values()):
            sounds = sounds.respelled(lambda segment: segment if described[segment] else "")
        items = self._known_items(atlas) if self.layout else _audible_items(atlas, sounds)
        words = Words.of(atlas, sounds, items)
        skeletons = words.sounds.respelled((lambda _: "x") if _is_categorical(atlas) else skeleton)
        if self.layout:
            return self.layout, words, align_to(self.layout.frame, skeletons, words.part), described
        alignment = align(skeletons, words.part, words.uses, len(items))
        tiers = sorted({tier for values in described.values() for tier in values})
        return Layout(items, alignment.frame, tuple(tiers)), words, alignment, described

    def _tiers(self, atlas: Atlas, segment: str) -> Mapping[str, str]:
        values = self.encoding.describe(segment)
        if values.keys() == {"segment"} and not _is_categorical(atlas):
            return {**values, "letter": base_letters(values["segment"])[:1]}
        return values

    def _known_items(self, atlas: Atlas) -> tuple[str, ...]:
        items = self.layout.items if self.layout else ()
        attested = {atlas.items[item] for item in np.flatnonzero(atlas.present.any(axis=0))}
        if attested.isdisjoint(items):
            raise InputError(
                f"The atlas has none of the items that the generator was fitted to, such as "
                f"{listed(items, 3)}. It has {listed(atlas.items, 3)}."
            )
        if unknown := sorted(attested.difference(items)):
            warn(f"The generator was not fitted to {listed(unknown)}; these items are left out.")
        return items

    def _repeats(self, items: Sequence[str]) -> Ints:
        given = self.frequencies or {}
        counts = np.array([given.get(item, np.nan) for item in items])
        if not (counts > 0).any():
            raise InputError(
                f"No item has a frequency above 0. The atlas has items such as {listed(items, 3)}; "
                f"the frequencies name {listed(given, 3)}."
            )
        if unlisted := [item for item in items if item not in given]:
            warn(f"No frequency is given for {listed(unlisted)}; these items are written once.")
        largest = np.nanmax(counts)
        if largest > MAX_REPEATS or (counts % 1 > 0).any():
            counts = counts * MAX_REPEATS / largest
        return np.where(counts == 0, 0, np.fmax(np.rint(counts), 1)).astype(np.intp)


def _columns(variants: list[tuple[str, ...]]) -> list[str]:
    """Name what a cell has in each column: `a`, `a/e` where variants differ, `-` for a gap."""
    return [
        "/".join(sorted({sound.replace(" ", "␣") or "-" for sound in column}))
        for column in zip(*variants, strict=True)
    ]


def _is_categorical(atlas: Atlas) -> bool:
    return atlas.notation.name == "categorical"


def _audible_items(atlas: Atlas, sounds: Sounds) -> tuple[str, ...]:
    """Return, sorted, the items that have a sound which the encoding does not hide."""
    heard = np.bincount(atlas.variants.item, sounds.lengths[atlas.variants.form])
    return tuple(sorted(atlas.items[item] for item in np.flatnonzero(heard)))


def _fill_columns(words: Words, alignment: Alignment) -> tuple[list[tuple[str, ...]], Ints]:
    """Return what can stand in a column, a gap first, and which stands in each of each word's."""
    sounds = words.sounds
    bounds = offsets(np.diff(alignment.frame.bounds)[words.part])
    place = np.repeat(bounds[:-1], sounds.lengths) + alignment.column
    filling = np.zeros(bounds[-1], np.intp)
    filling[place] = sounds.codes + 1
    entries: list[tuple[str, ...]] = [(), *((segment,) for segment in sounds.inventory)]
    # A column with a guest holds all its sounds as one symbol, so that none is lost.
    crowded: dict[int, tuple[str, ...]] = {}
    for sound in np.flatnonzero(np.isin(place, place[alignment.is_guest])):
        crowded[place[sound]] = crowded.get(place[sound], ()) + entries[sounds.codes[sound] + 1]
    filling[list(crowded)] = len(entries) + np.arange(len(crowded))
    return [*entries, *crowded.values()], filling
