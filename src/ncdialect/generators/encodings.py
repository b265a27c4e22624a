"""Encodings: which symbols stand for a segment, and what is hidden."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import attrs

from ncdialect.atlas import Atlas
from ncdialect.errors import InputError, listed, unknown_name, warn
from ncdialect.generators.protocols import Encoding
from ncdialect.labels import as_names
from ncdialect.phonetics.features import CLASSES, FEATURES, features_of, mark_features, without
from ncdialect.phonetics.segments import normalise
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import base_letters, kind_of

ENCODINGS = ("transcribed", "segment", "features")
Entry = str | Mapping[str, str]


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(str, as_names(names)))))


def _table(table: Mapping[str, Any]) -> Mapping[str, Entry]:
    if not isinstance(table, Mapping) or not all(
        isinstance(key, str) and isinstance(entry, str | Mapping) for key, entry in table.items()
    ):
        raise InputError(
            "A table maps each segment to a symbol, as in {'b': 'p*'}, "
            "or to features, as in {'b': {'place': 'labial', 'voiced': 'yes'}}."
        )
    return {
        key: entry if isinstance(entry, str) else {str(f): str(entry[f]) for f in entry}
        for key, entry in sorted(table.items())
    }


@attrs.frozen(slots=False)
class SoundEncoding:
    """The built-in encodings. `get_encoding` describes the settings."""

    name: str = "segment"
    hide: tuple[str, ...] = attrs.field(default=(), converter=_names)
    keep: tuple[str, ...] = attrs.field(default=(), converter=_names)
    table: Mapping[str, Entry] = attrs.field(factory=dict, converter=_table, hash=False)

    def __attrs_post_init__(self) -> None:
        if self.name not in ENCODINGS:
            raise unknown_name("encoding", self.name, ENCODINGS)
        if self._own_features and self.name != "features":
            raise InputError("A table of features needs get_encoding('features', table=...).")
        known = [*CLASSES, *FEATURES, *sorted(self._own_features)]
        for name in (*self.hide, *self.keep):
            if name not in known:
                raise unknown_name("feature or class of sounds", name, known)

    @property
    def settings(self) -> dict[str, Any]:
        """Plain values from which `get_encoding(**settings)` rebuilds this encoding."""
        options = {"hide": list(self.hide), "keep": list(self.keep), "table": _table(self.table)}
        return {"name": self.name} | {key: value for key, value in options.items() if value}

    def describe(self, segment: str) -> Mapping[str, str]:
        """Return a segment's value on each tier, or nothing where the segment is hidden."""
        if any(kind_of(segment) is CLASSES.get(name) for name in self._hidden):
            return {}
        if self._hidden and segment not in self._entries:
            segment = without(segment, self._hidden_from_spelling)
        entry = self._look_up(segment) if segment else ""
        if isinstance(entry, str):
            if entry and self._hidden:
                entry = without(entry, self._hidden)
            if not entry or self.name != "features":
                return {"segment": entry} if entry else {}
            entry = features_of(entry)
        return {tier: value for tier, value in entry.items() if value and tier not in self._hidden}

    def _look_up(self, segment: str) -> Entry:
        """Find a segment in the user's table, or else its letters, and keep its marks."""
        if segment in self._entries:
            return self._entries[segment]
        letters = base_letters(segment)
        entry = self._entries.get(letters)
        if entry is None:
            return segment
        if not isinstance(entry, str):
            return {**entry, **{f"{f} mark": m for f, m in mark_features(segment).items()}}
        start = segment.index(letters[0])
        marks = "".join(c for c in segment[start:] if c not in letters)
        return entry and segment[:start] + entry + marks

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

    @cached_property
    def _hidden_from_spelling(self) -> frozenset[str]:
        """The hidden features that can go before the table is read, which needs the letters."""
        return self._hidden - {"manner", "place", "height", "backness", "rounding", "voicing"}


def get_encoding(
    name: str | Encoding = "segment",
    *,
    hide: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    table: Mapping[str, str | Mapping[str, Any]] | None = None,
) -> Encoding:
    """Return an encoding by name. One that is already built is returned as it is.

    "transcribed" writes segments in the atlas's notation, "segment" gives each its own symbol,
    and "features" gives each feature a symbol, so that related sounds share most of theirs (the
    p and p* of Simov and Osenova 2005).

    `hide` names features, such as "stress", or classes, such as "consonants". `keep` hides all
    other classes, or all other features. `table` maps IPA segments to the user's own symbols
    ("" hides one) or, for "features", to a dict of features.
    """
    if isinstance(name, str):
        return SoundEncoding(name, hide, keep, {} if table is None else table)
    if not isinstance(name, Encoding):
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
    if table:
        known = {*sounds.inventory, *map(base_letters, sounds.inventory)}
        if known.isdisjoint([*table, *map(normalise, table)]):
            warn(f"The atlas has none of the table's sounds, {listed(table)}. Write them in IPA.")
    return sounds
