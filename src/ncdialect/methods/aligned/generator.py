"""Texts in which every site has the same sound of the same word at the same place."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, cast

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, offsets, reuse_freed_memory, sorted_set, split_keys
from ncdialect._util.labels import clean_name
from ncdialect.compressors.protocols import Saved
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.cells import DistinctCells
from ncdialect.data.dataset import once_for
from ncdialect.data.texts import Texts
from ncdialect.errors import InputError, listed, warn
from ncdialect.generators.encodings import (
    get_encoding,
    restored_encoding,
    saved_encoding,
    sounds_to_encode,
)
from ncdialect.generators.protocols import Encoding
from ncdialect.methods.aligned import format_1
from ncdialect.methods.aligned.census import site_weights
from ncdialect.methods.aligned.compressor import AlignedCompressor
from ncdialect.methods.aligned.features import AlignedWords, filled_columns, word_features
from ncdialect.methods.aligned.records import FIRST_COLUMN
from ncdialect.methods.aligned.store import CellStore, in_proportion
from ncdialect.phonetics.alignment import Alignment, Frame, align, align_to, skeleton, sound_class
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import SEPARATORS, base_letters

MAX_REPEATS = 100
# The names of the positions before the columns.
_UNALIGNED = ("(word flag)", "(whole word)", "(word shape)", "(word shape)")


@attrs.frozen(eq=False)
class Layout:
    """What a fitted generator keeps: its items, their columns, and each column's tiers."""

    items: tuple[str, ...]
    frame: Frame
    tiers: tuple[str, ...]
    first_column: int = FIRST_COLUMN
    """The position where columns start. It is 0 in a model that was saved in format 1."""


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
    """Aligns each item's forms into columns, and writes each word as a set of features.

    This takes two rules of Simov and Osenova (2005), systematic features and one linear order for
    every site, to their end. By default a column has a symbol for the whole segment, one for its
    first letter and one for its class. The whole word and its pairs of neighbouring sound classes
    are features too.

    Args:
        encoding: What stands for a segment, and what is hidden; see `get_encoding`.
        frequencies: A count for each item. An item is repeated in proportion, scaled down so that
            none passes 100 repeats. One with no count is written once, and one with 0 is left out.
        separators: Whether syllable dots and morpheme hyphens count as sounds. They also do where
            the encoding keeps the boundaries, or has them in its table.
        layout: The items and their columns, which `fit` sets.

    Raises:
        InputError: If the encoding is unknown, or a frequency is not a number of 0 or more.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"A": {"lamb": "jagne"}, "B": {"lamb": "agni"}})
        >>> nd.AlignedGenerator().alignment(atlas, "lamb")["agni"]
        ('', 'a', 'ɡ', 'n', 'i')
    """

    encoding: Encoding = attrs.field(default=get_encoding("segment"), converter=_encoding)
    frequencies: Mapping[str, float] | None = attrs.field(default=None, converter=_frequencies)
    separators: bool = attrs.field(default=False, converter=bool, kw_only=True)
    layout: Layout | None = attrs.field(default=None, kw_only=True, repr=False)

    preferred_compressor = AlignedCompressor()

    @property
    def settings(self) -> dict[str, Any]:
        """The name, encoding and frequencies as plain values, and whether separators count."""
        return {
            "name": "aligned",
            "encoding": dict(self.encoding.settings),
            "frequencies": self.frequencies,
        } | ({"separators": True} if self.separators else {})

    def describe(self, atlas: Atlas) -> str:
        """Say what is done to the forms, for a paper's methods.

        Args:
            atlas: The atlas, whose kind of forms decides what is said.

        Returns:
            A few sentences.
        """
        weighted = " Items were weighted by their frequencies." * bool(self.frequencies)
        if not atlas.nouns.has_sounds:
            return f"Each {atlas.nouns.symbol} was taken as a category.{weighted}"
        ignored = not self.separators and not SEPARATORS.isdisjoint(atlas.sounds.inventory)
        return (
            "The forms of each word were aligned sound by sound"
            f"{', without dots and hyphens' * ignored}. "
            "A form was then described by its aligned sounds, by its pairs of neighbouring sound "
            f"classes, and as a whole.{weighted}"
        )

    def fit(self, atlas: Atlas) -> "AlignedGenerator":
        """Fix the columns, so that new sites are written as an atlas's own are.

        Args:
            atlas: The atlas whose forms make the columns.

        Returns:
            A fitted generator. One that is fitted already returns itself.

        Raises:
            InputError: If the encoding does not suit the atlas.
        """
        return self if self.layout else attrs.evolve(self, layout=self._align(atlas)[0])

    def generate(self, atlas: Atlas) -> Texts:
        """Write a text for each site. An unfitted generator is fitted for this call.

        Args:
            atlas: The sites and their forms.

        Returns:
            The texts, whose parts are the items in order of their names.

        Raises:
            InputError: If the encoding does not suit the atlas, or the generator was fitted to
                none of its items.
        """
        layout, cells, words = self._align(atlas)
        features = word_features(words, layout.tiers, layout.first_column)
        if layout.first_column:
            store = CellStore.of_words(features, in_proportion(cells), cells.cell)
        else:
            store = format_1.new_store(features, cells)
        record = {**self.settings, "notation": atlas.notation.settings}
        texts = Texts(atlas.sites, layout.items, store.cells >= 0, store, record, atlas.sources)
        return texts if self.frequencies is None else texts.repeated(self._repeats(layout.items))

    def alignment(self, atlas: Atlas, item: str) -> dict[str, tuple[str, ...]]:
        """Align the forms of one item.

        Args:
            atlas: The sites and their forms.
            item: The item's name.

        Returns:
            Each form with its sound in each column, as the encoding leaves it. A gap is empty.

        Raises:
            UnknownNameError: If the atlas has no such item.
        """
        name = checked_atlas(atlas).items[atlas.item_index[item]]
        return self.alignments(atlas.select(items=[name])).get(name, {})

    def alignments(self, atlas: Atlas) -> dict[str, dict[str, tuple[str, ...]]]:
        """Align the forms of every item.

        Args:
            atlas: The sites and their forms.

        Returns:
            What `alignment` gives, for each item.

        Raises:
            InputError: If the encoding does not suit the atlas, or the generator was fitted to
                none of its items.
        """
        layout, cells, words = self._align(atlas)
        forms, kept = atlas.variants.forms, cells.word_of_row >= 0
        pairs = sorted_set((cells.word_of_row * len(forms) + atlas.variants.form)[kept])
        names, bounds, column, sound = _placed(words)
        placed, rows = list(zip(column.tolist(), np.array(names, object)[sound], strict=True)), []
        widths, part = np.diff(layout.frame.bounds).tolist(), words.part.tolist()
        for item, (start, stop) in zip(part, pairwise(bounds.tolist()), strict=True):
            row = [""] * widths[item]
            for place, name in placed[start:stop]:
                row[place] = name
            rows.append(tuple(row))
        result: dict[str, dict[str, tuple[str, ...]]] = {item: {} for item in layout.items}
        for word, form in np.column_stack(split_keys(pairs, len(forms))).tolist():
            result[layout.items[part[word]]][forms[form]] = rows[word]
        return result

    def placed_sounds(self, atlas: Atlas) -> tuple[list[str], Ints, Ints, Ints, Ints]:
        """Give `alignments` as arrays without the gaps, which are most of it where forms are long.

        Args:
            atlas: The sites and their forms.

        Returns:
            The sounds' names; the word of each of the atlas's variants, or -1; the bounds of each
            word's entries; each entry's column within its item; and each entry's sound.
        """
        _, cells, words = self._align(atlas)
        names, bounds, column, sound = _placed(words)
        return names, cells.word_of_row, bounds, column, sound

    def correspondences(
        self, atlas: Atlas, first: str, second: str
    ) -> dict[str, list[tuple[str, str]]]:
        """Name the positions that the compressor prices, for one pair of sites.

        Args:
            atlas: The sites and their forms.
            first: One site.
            second: The other.

        Returns:
            For each item that both have, their sounds at each position. A position that is no
            column has a name such as `("(whole word)", "")`.

        Raises:
            UnknownNameError: If the atlas has no such site.
        """
        fitted = self.fit(atlas)
        layout = cast(Layout, fitted.layout)
        unaligned = [(name, "") for name in _UNALIGNED[: layout.first_column]]
        found = {}
        for item, forms in fitted.alignments(atlas.select([first, second])).items():
            if forms and all(cells := [atlas.forms(site, item) for site in (first, second)]):
                ours, theirs = (_columns([forms[form] for form in cell]) for cell in cells)
                pairs = zip(ours, theirs, strict=True)
                found[item] = unaligned + [pair for pair in pairs for _ in layout.tiers]
        return found

    def saved(self) -> Saved:
        """Give the settings and the fitted layout.

        Returns:
            What a model's file holds of the generator.

        Raises:
            InputError: If the generator is not fitted, or has an encoding of the user's own.
        """
        if self.layout is None:
            raise InputError("Only a fitted generator can be saved.")
        return Saved(
            "aligned",
            {
                "encoding": saved_encoding(self.encoding),
                "frequencies": self.frequencies,
                "separators": self.separators,
                "parts": self.layout.items,
                "tiers": self.layout.tiers,
                "frame": self.layout.frame.to_lists(),
                "first_column": self.layout.first_column,
            },
        )

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> "AlignedGenerator":
        """Rebuild a generator from a model's file.

        Args:
            values: What `saved` gave.

        Returns:
            The fitted generator.
        """
        frame = Frame.from_lists(*values["frame"])
        tiers, first_column = tuple(values["tiers"]), values.get("first_column", 0)
        layout = Layout(tuple(values["parts"]), frame, tiers, first_column)
        separators = values.get("separators", True)  # Up to format 2, they always counted.
        encoding = restored_encoding(values["encoding"])
        return cls(encoding, values["frequencies"], separators=separators, layout=layout)

    @classmethod
    def restore_store(cls, values: Mapping[str, Any]) -> CellStore:
        """Rebuild the generator's texts from a model's file.

        Args:
            values: What their store was saved as.

        Returns:
            The store.
        """
        if "alphabet" in values:
            return format_1.saved_store(values)
        return CellStore(*(values[field.name] for field in attrs.fields(CellStore)))

    def _align(self, atlas: Atlas) -> tuple[Layout, DistinctCells, AlignedWords]:
        """Align the atlas's distinct words, in the fitted layout or in a new one."""
        reuse_freed_memory()
        sounds = sounds_to_encode(checked_atlas(atlas), self.encoding)
        described = {segment: self._tiers(atlas, segment) for segment in sounds.inventory}
        if not all(described.values()):
            sounds = sounds.respelled(lambda segment: segment if described[segment] else "")
            if not len(sounds.codes):
                raise InputError("The forms have no sounds, but only dots and hyphens.")
        items = self._known_items(atlas) if self.layout else _audible_items(atlas, sounds)
        # Ordering words by content makes every later tie-break independent of the file's order.
        keys = sounds.fingerprints()
        # Fitting, generating and explaining all align the same words, so the atlas keeps the work.
        key = keys.tobytes(), items
        cells = once_for(atlas, key, lambda: DistinctCells.of(atlas, keys, items))
        known: dict[Frame | None, Alignment] = once_for(atlas, ("aligned", key), dict)
        sounds, part = sounds.take(cells.word_form), cells.word_item
        frame = self.layout.frame if self.layout else None
        if not (alignment := known.get(frame)):
            skeletons = sounds.respelled((lambda _: "x") if _is_categorical(atlas) else skeleton)
            if frame:
                alignment = align_to(frame, skeletons, part)
            else:
                weights = site_weights(cells.cell, np.arange(len(part) + len(cells.mix_item)))
                uses = np.bincount(cells.word_of_row + 1, weights[atlas.variants.site])[1:]
                frame, column, lacks = alignment = align(skeletons, part, uses, len(items))
                narrow = column.astype(np.min_scalar_type(column.max(initial=0)))
                known[None] = known[frame] = Alignment(frame, narrow, lacks)
        tiers = tuple(sorted({tier for values in described.values() for tier in values}))
        layout = self.layout or Layout(items, alignment.frame, tiers)
        return layout, cells, AlignedWords(sounds, part, alignment, described)

    def _tiers(self, atlas: Atlas, segment: str) -> Mapping[str, str]:
        if segment in SEPARATORS and not (self.separators or _is_categorical(atlas)):
            keep, table = (self.encoding.settings.get(key, ()) for key in ("keep", "table"))
            if "boundaries" not in keep and segment not in table:
                return {}
        values = self.encoding.describe(segment)
        if values.keys() == {"segment"} and not _is_categorical(atlas):
            shown = values["segment"]
            return {**values, "letter": base_letters(shown)[:1], "class": sound_class(shown)}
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


def _placed(words: AlignedWords) -> tuple[list[str], Ints, Ints, Ints]:
    """Return the names, bounds, columns and sounds that `placed_sounds` describes."""
    frame = words.alignment.frame
    fillings, sizes, column, sound = filled_columns(words, frame.in_seed)
    column -= frame.bounds[words.part].repeat(sizes)
    shown = {segment: tiers.get("segment", segment) for segment, tiers in words.described.items()}
    names, filled = ["".join(map(shown.__getitem__, filling)) for filling in fillings], sound > 0
    return names, offsets(filled)[offsets(sizes)], column[filled], sound[filled]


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
    heard = np.zeros(len(atlas.items), bool)
    heard[atlas.variants.item[(sounds.lengths > 0).take(atlas.variants.form)]] = True
    return tuple(sorted(atlas.items[item] for item in np.flatnonzero(heard)))
