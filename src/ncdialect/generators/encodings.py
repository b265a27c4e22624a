"""Encodings: which symbols stand for a segment, and what is hidden."""

import csv
import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

import attrs

from ncdialect._util.files import PathLike
from ncdialect._util.labels import REMARKS, as_names
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError, listed, unknown_name, warn
from ncdialect.generators.corpora import read_text
from ncdialect.generators.protocols import Encoding
from ncdialect.phonetics.features import CLASSES, FEATURES, features_of, with_marks, without
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.spellings import normalise
from ncdialect.phonetics.symbols import base_letters, kind_of

Entry = str | Mapping[str, str]
TableLike = Mapping[str, str | Mapping[str, Any]] | PathLike


def _as_table(table: TableLike, of_features: bool) -> dict[str, Entry]:
    """Return a copy of a table in plain strings, or read it from a file."""
    if isinstance(table, str | os.PathLike):
        table = _read(table, of_features)
    if not isinstance(table, Mapping) or not all(
        isinstance(key, str) and isinstance(entry, str | Mapping) for key, entry in table.items()
    ):
        raise InputError(
            "A table maps each segment to a symbol, as in {'b': 'p*'}, "
            "or to features, as in {'b': {'place': 'labial', 'voiced': 'yes'}}."
        )
    if not of_features and not all(isinstance(entry, str) for entry in table.values()):
        raise InputError("A table of features needs get_encoding('features', table=...).")
    return {
        key: e if isinstance(e, str) else {str(f): str(e[f]) for f in sorted(e, key=str)}
        for key, e in sorted(table.items())
    }


def _look_up(table: Mapping[str, Entry], segment: str) -> tuple[str, Entry | None, str]:
    """Find the longest entry that has all of a segment's letters, and the marks on either side."""
    letters = base_letters(segment)
    for start in (0, segment.index(letters[0])):
        for end in range(len(segment), segment.rindex(letters[-1]), -1):
            if segment[start:end] in table:
                return segment[:start], table[segment[start:end]], segment[end:]
    return "", None, ""


def _read(path: PathLike, of_features: bool) -> dict[str, Entry]:
    """Read the column named segment, or else the first, and symbols or features from the others."""
    text, _ = read_text(path)
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    reader = csv.reader(lines, delimiter=max("\t;,", key=text.count), skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in reader]
    while rows and not any(rows[0][1:]):
        del rows[0]  # a title
    names = [name.casefold() for name in rows[0]] if rows else []
    at = names.index("segment") if "segment" in names else 0
    skipped = {at, *(column for column, name in enumerate(names) if name in REMARKS)}
    rows = [row[at : at + 1] + [c for i, c in enumerate(row) if i not in skipped] for row in rows]
    named = rows.pop(0)[1:] if rows and (of_features or "segment" in names) else []
    header = named if of_features else ["symbol"]
    table: dict[str, Entry] = {}
    for segment, *cells in filter(any, rows):
        values = dict(zip(header, [*cells, ""], strict=False))
        if not segment or segment in table or any(cells[len(header) :]) or values.get(""):
            raise InputError(
                f"{path}: the row for {segment!r} does not fit. Each segment needs one row, with "
                "its symbol or, for get_encoding('features'), a value under each feature's name."
            )
        table[segment] = {f: v for f, v in values.items() if f} if of_features else values["symbol"]
    if not table:
        raise InputError(f"{path} has no table: it needs rows of cells split by tabs or commas.")
    return table


ENCODINGS = ("transcribed", "segment", "features")


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(str, as_names(names)))))


@attrs.frozen(slots=False)
class SoundEncoding:
    """The built-in encodings. `get_encoding` describes the settings."""

    name: str = "segment"
    hide: tuple[str, ...] = attrs.field(default=(), converter=_names)
    keep: tuple[str, ...] = attrs.field(default=(), converter=_names)
    table: Mapping[str, Entry] = attrs.field(factory=dict, hash=False)

    def __attrs_post_init__(self) -> None:
        if self.name not in ENCODINGS:
            raise unknown_name("encoding", self.name, ENCODINGS)
        known = [*CLASSES, *FEATURES, *sorted(self._own_features)]
        for name in (*self.hide, *self.keep):
            if name not in known:
                raise unknown_name("feature or class of sounds", name, known)

    @property
    def settings(self) -> dict[str, Any]:
        """Plain values from which `get_encoding(**settings)` rebuilds this encoding."""
        options = {"hide": list(self.hide), "keep": list(self.keep), "table": deepcopy(self.table)}
        return {"name": self.name} | {key: value for key, value in options.items() if value}

    def describe(self, segment: str) -> Mapping[str, str]:
        """Return a segment's value on each tier, or nothing where the segment is hidden."""
        if segment and self.name != "features" and not (self.table or self._hidden):
            return {"segment": segment}
        if not segment or any(kind_of(segment) is CLASSES.get(name) for name in self._hidden):
            return {}
        before, entry, after = _look_up(self._entries, segment)
        if entry is None or isinstance(entry, str):
            spelled = segment if entry is None else entry and before + entry + after
            if spelled and self._hidden:
                spelled = without(spelled, self._hidden)
            if not spelled or self.name != "features":
                return {"segment": spelled} if spelled else {}
            features = features_of(spelled)
        else:
            features = with_marks(entry, before + after)
        return {
            tier: value for tier, value in features.items() if value and tier not in self._hidden
        }

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {normalise(key): entry for key, entry in self.table.items()} | dict(self.table)

    @cached_property
    def _own_features(self) -> set[str]:
        return {f for entry in self.table.values() if not isinstance(entry, str) for f in entry}

    @cached_property
    def _hidden(self) -> frozenset[str]:
        hidden = set(self.hide)
        for sort in (set(CLASSES), {*FEATURES, *self._own_features}):
            if sort & set(self.keep):
                hidden |= sort - set(self.keep)
        return frozenset(hidden)


def get_encoding(
    name: str | Encoding = "segment",
    *,
    hide: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    table: TableLike | None = None,
) -> Encoding:
    """Choose which symbols stand for a sound.

    Args:
        name: `"transcribed"` writes segments in the atlas's notation. `"segment"` gives each its
            own symbol. `"features"` gives each feature a symbol, so that related sounds share
            most of theirs (the p and p* of Simov and Osenova 2005). An `Encoding` that is already
            built is returned as it is.
        hide: Classes of sounds to remove: `consonants`, `vowels`, `tones`, `boundaries`. Or
            features of letters: `manner`, `place`, `voicing`, `height`, `backness`, `rounding`.
            Or of marks: `stress`, `length`, `palatalisation`, `labialisation`, `velarisation`,
            `aspiration`, `nasalisation`, `syllabicity`, `tone`, and `diacritics` for all others.
            Or the features of your `table`.
        keep: The same names. It hides all other classes, or all other features.
        table: Maps IPA segments to your own symbols (`""` hides one) or, for `"features"`, to a
            dict of features. A segment with marks that the table lacks takes its letter's entry
            and keeps the marks; one that is not listed is encoded as usual. It may be a UTF-8 TSV
            or CSV file: a segment and its symbol on each row, or for `"features"` a header with
            `segment` and a column for each feature. A column of remarks, comments or notes is
            left out.

    Returns:
        An encoding, for the `encoding=` of a generator or a baseline.

    Raises:
        UnknownNameError: No encoding, class or feature has a given name.
        InputError: The table cannot be read.

    Example:
        >>> import ncdialect as nd
        >>> nd.get_encoding(hide=["voicing", "length"]).describe("bː")
        {'segment': 'p'}
        >>> nd.get_encoding(keep="vowels").describe("p")
        {}
    """
    if isinstance(name, str):
        entries = {} if table is None else _as_table(table, of_features=name == "features")
        return SoundEncoding(name, hide, keep, entries)
    if not (hasattr(name, "describe") and hasattr(name, "settings")):
        raise InputError(f"An encoding is one of {listed(ENCODINGS)} or an Encoding, not {name!r}.")
    if hide or keep or table:
        raise InputError("hide, keep and table go with an encoding's name, not with a built one.")
    return name


def sounds_to_encode(atlas: Atlas, encoding: Encoding) -> Sounds:
    """Return an atlas's sounds as an encoding takes them, or refuse one that does not suit it."""
    settings = encoding.settings
    name, table = settings.get("name"), settings.get("table", {})
    categorical = atlas.notation.name == "categorical"
    if categorical and (name == "features" or "hide" in settings or "keep" in settings):
        raise InputError(
            "Categorical forms have no phonetic features to show or hide. Use encoding='segment', "
            "with a table if some categories should be merged."
        )
    as_typed = categorical or name == "transcribed"
    sounds = atlas.sounds if as_typed else atlas.sounds.with_stress_on_vowels()
    if not any(map(encoding.describe, sounds.inventory)):
        raise InputError("The encoding and notation hide every sound of this atlas. Hide less.")
    keys = [*table, *map(normalise, table)]
    if keys and not any(key in segment for key in keys for segment in sounds.inventory):
        warn(f"The atlas has none of the table's sounds, {listed(table)}. Write them in IPA.")
    return sounds


def saved_encoding(encoding: Encoding) -> dict[str, Any]:
    """Return the settings of an encoding that a model's file can bring back."""
    if type(encoding) is not SoundEncoding:
        raise InputError(
            "A model file holds no code, so it could not bring back your own encoding. "
            "get_encoding(table=…) makes one that can be saved."
        )
    return encoding.settings


def restored_encoding(settings: Mapping[str, Any]) -> Encoding:
    """Undo `saved_encoding`. A table is never taken for the path of a file."""
    return SoundEncoding(**{**settings, "table": dict(settings.get("table", {}))})
