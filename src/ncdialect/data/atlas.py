"""A dialect atlas: what each site says for each item."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import attrs
import numpy as np

from ncdialect._util.arguments import number
from ncdialect._util.arrays import Bools, Ints, factorise, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex, as_names, as_text, clean_name, numbered, places_of
from ncdialect.data.dataset import Dataset, Nouns, rare_items
from ncdialect.data.reading import Reading
from ncdialect.data.site_map import (
    Outline,
    Position,
    SiteMap,
    as_attributes,
    as_groups,
    as_outline,
    as_positions,
    by_site,
    known_of,
    site_columns,
)
from ncdialect.data.variants import MAX_VARIANTS_PER_CELL, Variants
from ncdialect.errors import InputError, LimitError, require, warn
from ncdialect.phonetics.notation import Notation
from ncdialect.phonetics.sounds import Sounds

NOTATION_IN_FRAME = "ncdialect notation"
MAX_SITES = 20_000
MAX_CELLS = 50_000_000
_UNIT = re.compile(r"unit-[0-9a-f]{8}-\d+")  # as `read_recordings` names them


def _names(names: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(clean_name, names))


def _notation(notation: str | Notation) -> Notation:
    return Notation.of(notation)


@attrs.frozen(eq=False, repr=False, slots=False)
class Atlas(Dataset):
    """Sites, items, and any number of variants for each pair of them.

    A repeated variant is a more frequent one. Atlases are equal when they have the same forms,
    positions, groups and notation, in any order.

    Attributes:
        sites: The names of the rows of a matrix: places, or speakers or periods.
        items: The names of the words or questions.
        variants: The forms, in columns with a row per variant.
        coordinates: The (latitude, longitude) of those sites that have one.
        groups: The known dialect group of those sites that have one.
        outline: The map of the survey area, if there is one.
        notation: How the forms are written.
        sources: The files that were read, each with its SHA-256 digest.
        attributes: What else is known of a site, as `{site: {name: value}}`. Values from a file
            are text.
        reading: How `read_atlas` read the file; `None` for an atlas that was built otherwise.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Arvo": {"hand": ["kətu", "katu"]}, "Elm": {"hand": "tɛs"}})
        >>> atlas
        <Atlas: 2 sites, 1 items, 3 forms, 100% of cells filled>
        >>> atlas.segments("Elm", "hand")
        (('t', 'ɛ', 's'),)
    """

    sites: tuple[str, ...] = attrs.field(converter=_names)
    items: tuple[str, ...] = attrs.field(converter=_names)
    variants: Variants
    coordinates: Mapping[str, Position] = attrs.field(factory=dict, converter=as_positions)
    groups: Mapping[str, str] = attrs.field(factory=dict, converter=as_groups)
    outline: Outline | None = attrs.field(default=None, converter=as_outline)
    notation: Notation = attrs.field(default=Notation(), converter=_notation)
    sources: tuple[Source, ...] = ()
    attributes: Mapping[str, Mapping[str, Any]] = attrs.field(
        factory=dict, converter=as_attributes, kw_only=True
    )
    reading: Reading | None = attrs.field(default=None, kw_only=True)
    _read_frame: ClassVar[Callable[[Any, Mapping[str, Any]], "Atlas"]]

    def __attrs_post_init__(self) -> None:
        if not len(self.variants):
            raise InputError("The atlas has no forms.")
        if "" in self.sites or "" in self.items:
            raise InputError("Every site and item needs a name, but one is empty.")
        if len(self.sites) > MAX_SITES or len(self.sites) * len(self.items) > MAX_CELLS:
            raise LimitError(
                f"The atlas has {len(self.sites):,} sites and {len(self.items):,} items; "
                f"the limits are {MAX_SITES:,} sites and {MAX_CELLS:,} cells."
            )
        self.site_index.positions([*self.coordinates, *self.groups, *self.attributes])
        self.item_index.positions([])
        if self.counts.max() > MAX_VARIANTS_PER_CELL:
            site, item = divmod(int(self.counts.argmax()), len(self.items))
            raise LimitError(
                f"{self.sites[site]!r} has {self.counts.max()} variants for "
                f"{self.items[item]!r}; the limit is {MAX_VARIANTS_PER_CELL}."
            )

    @cached_property
    def recorded(self) -> bool:
        """Whether the forms are units that were found in recordings, and so never shown."""
        return all(map(_UNIT.fullmatch, self.variants.forms))

    @classmethod
    def from_columns(
        cls,
        sites: Sequence[object],
        items: Sequence[object],
        forms: Sequence[str],
        segments: Sequence[str] | None = None,
        **details: Any,
    ) -> "Atlas":
        """Build from equally long columns with a row per variant.

        Args:
            sites: Each row's site.
            items: Each row's item.
            forms: Each row's form. An empty one is missing.
            segments: Each row's segments, split by spaces, or an empty string.
            **details: `coordinates`, `groups`, `attributes`, `outline` and `notation`.

        Returns:
            The atlas, with its forms as they were given.

        Raises:
            InputError: The columns differ in length, or hold no form.
        """
        if len({len(own) for own in (sites, items, forms, segments) if own is not None}) > 1:
            raise InputError("The columns of an atlas must be equally long.")
        (site_names, site), (item_names, item) = _coded(sites), _coded(items)
        return cls(site_names, item_names, Variants.of(site, item, forms, segments), **details)

    @classmethod
    def from_records(
        cls, records: Iterable[Mapping[str, Any] | Sequence[Any]], **details: Any
    ) -> "Atlas":
        """Build from a record per variant.

        Args:
            records: `(site, item, form[, segments])` tuples, or dicts with those keys.
            **details: `coordinates`, `groups`, `attributes`, `outline` and `notation`.

        Returns:
            The atlas, with its forms as they were given.

        Raises:
            InputError: A record lacks a part, or there is no form.
        """
        rows = [_record(row, record) for row, record in enumerate(records, 1)]
        if not rows:
            raise InputError("The atlas has no forms.")
        sites, items, forms, segments = zip(*rows, strict=True)
        return cls.from_columns(sites, items, forms, segments, **details)

    @classmethod
    def from_dict(
        cls, cells: Mapping[str, Mapping[str, str | Iterable[str] | None]], **details: Any
    ) -> "Atlas":
        """Build from a dict of sites.

        Args:
            cells: `{site: {item: cell}}`, where a cell is a form, a list of variants or `None`.
            **details: `coordinates`, `groups`, `attributes`, `outline` and `notation`.

        Returns:
            The atlas, with its forms as they were given.

        Raises:
            InputError: A site has no dict of items, or there is no form.
        """
        rows = by_site("cells", cells)
        NameIndex((site for site, _ in rows), "site")
        for site, row in rows:
            if not isinstance(row, Mapping) or not row:
                raise InputError(f"{site!r} needs a dict from items to forms, not {row!r}.")
        given = ((site, item, cell) for site, row in rows for item, cell in row.items())
        records = ((site, item, form) for site, item, cell in given for form in _as_variants(cell))
        return cls.from_records(records, **details)

    @classmethod
    def from_pandas(cls, frame: Any, **details: Any) -> "Atlas":
        """Build from a data frame, long or wide.

        Args:
            frame: A long or wide frame, whose columns get their roles as in `read_atlas`. Its index
                counts as a column, unless it only numbers the rows. A list, or ` / ` in a wide
                frame, holds variants.
            **details: `columns`, `layout`, `by` and `notation`, as for `read_atlas`; and
                `coordinates`, `groups`, `attributes` and `outline`.
                `coordinates` may be a frame with lat and lon, and sites as its index or a column.

        Returns:
            The atlas, with its forms as they were given.

        Raises:
            InputError: The frame can be read in two ways, or puts one site in two places.

        Example:
            >>> import ncdialect as nd
            >>> import pandas as pd
            >>> frame = pd.DataFrame({"hand": ["kətu", "tɛs"]}, index=["Arvo", "Elm"])
            >>> places = pd.DataFrame({"lat": [52.1, 51.0], "lon": [5.1, 6.0]}, index=frame.index)
            >>> nd.Atlas.from_pandas(frame, coordinates=places).coordinates["Arvo"]
            (52.1, 5.1)
        """
        return Atlas._read_frame(frame, details)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.sites

    @property
    def item_names(self) -> tuple[str, ...]:
        return self.items

    @cached_property
    def site_map(self) -> SiteMap:
        known = known_of(self, {site: site for site in self.sites})
        return SiteMap(outline=self.outline, sources=self.sources, **known)

    @cached_property
    def nouns(self) -> Nouns:
        roles = self.reading.columns if self.reading else {}
        row = self._row_noun("word list", (name for name in roles if roles[name] == "speaker"))
        if self.notation.name != "categorical":
            return Nouns(row, "word", "sound")
        return Nouns(row, "word", "unit") if self.recorded else Nouns(row, "feature", "code")

    @cached_property
    def site_index(self) -> NameIndex:
        """The position of each site: `atlas.site_index["Arvo"]`."""
        return NameIndex(self.sites, "site")

    @cached_property
    def item_index(self) -> NameIndex:
        """The position of each item: `atlas.item_index["hand"]`."""
        return NameIndex(self.items, "item")

    @cached_property
    def counts(self) -> Ints:
        """The number of variants in each cell, as sites × items."""
        shape = len(self.sites), len(self.items)
        cells = self.variants.site.astype(np.intp, copy=False) * shape[1] + self.variants.item
        return read_only(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))

    @cached_property
    def present(self) -> Bools:
        """Which cells have a form, as sites × items."""
        return read_only(self.counts > 0)

    @cached_property
    def sounds(self) -> Sounds:
        """The segments of each of `variants.forms`, in normalised IPA."""
        return self.notation.sounds(self.variants.forms, self.variants.segments)

    def forms(self, site: str, item: str) -> tuple[str, ...]:
        """Return a cell's variants.

        Args:
            site: The name of a site.
            item: The name of an item.

        Returns:
            The forms in the atlas's notation; none where the cell is missing.

        Raises:
            UnknownNameError: The atlas has no such site or item.
        """
        return tuple(self.variants.forms[form] for form in self._cell(site, item))

    def segments(self, site: str, item: str) -> tuple[tuple[str, ...], ...]:
        """Return the segments of each of a cell's variants.

        Args:
            site: The name of a site.
            item: The name of an item.

        Returns:
            For each variant, its segments in normalised IPA.

        Raises:
            UnknownNameError: The atlas has no such site or item.
        """
        return tuple(self.sounds[form] for form in self._cell(site, item))

    def _cell(self, site: str, item: str) -> list[int]:
        rows = self.variants.in_cell(self.site_index[site], self.item_index[item])
        return [int(form) for form in self.variants.form[rows]]

    def select(
        self,
        sites: Iterable[str] | None = None,
        items: Iterable[str] | None = None,
        *,
        min_site_coverage: float = 0.0,
        min_item_coverage: float | None = None,
    ) -> "Atlas":
        """Narrow the atlas by name, and then by coverage.

        Coverage is the share of cells with a form. Sparse items go first, then sparse sites.

        Args:
            sites: The sites to keep, in this order; by default all.
            items: The items to keep, in this order; by default all.
            min_site_coverage: The least coverage of a site that is kept.
            min_item_coverage: The same for an item. By default every item is kept, unless most
                sites would go only for lack of items that under half of them have. Those items
                then go instead, with a warning.

        Returns:
            A smaller atlas, whose sites keep their positions, groups and attributes.

        Raises:
            UnknownNameError: The atlas lacks one of the names.
            InputError: No form is left.
        """
        number("min_site_coverage", min_site_coverage, 0, 1)
        least = number("min_item_coverage", min_item_coverage or 0, 0, 1)
        rows = self.site_index.positions(self.sites if sites is None else sites)
        columns = self.item_index.positions(self.items if items is None else items)
        present = self.present[rows]
        if len(rows):
            columns = columns[present[:, columns].mean(axis=0) >= least]
        if len(rows) and min_site_coverage and min_item_coverage is None:
            if (rare := rare_items(present[:, columns], min_site_coverage)).any():
                warn(
                    f"Left out {rare.sum()} of {len(columns)} items that under half of the sites "
                    "have, as most sites would have gone for lack of them. min_item_coverage=0 "
                    "(--min-item-coverage 0) keeps the items, and leaves out those sites."
                )
            columns = columns[~rare]
        if len(columns):
            rows = rows[present[:, columns].mean(axis=1) >= min_site_coverage]
        sites, items = [self.sites[i] for i in rows], [self.items[i] for i in columns]
        kept = self.variants.renumbered(places_of(self.sites, sites), places_of(self.items, items))
        if not len(kept):
            raise InputError("The selection leaves no forms.")
        known = known_of(self, {site: site for site in sites})
        return attrs.evolve(self, sites=sites, items=items, variants=kept, **known)

    def without(self, sites: Iterable[str] = (), items: Iterable[str] = ()) -> "Atlas":
        """Leave out some sites or items.

        Args:
            sites: The sites to leave out.
            items: The items to leave out.

        Returns:
            A smaller atlas, whose sites keep their positions, groups and attributes.

        Raises:
            UnknownNameError: The atlas lacks one of the names.
            InputError: No form is left.
        """
        rows = np.delete(np.arange(len(self.sites)), self.site_index.positions(sites))
        columns = np.delete(np.arange(len(self.items)), self.item_index.positions(items))
        return self.select([self.sites[i] for i in rows], [self.items[i] for i in columns])

    def subset(self, labels: Iterable[str]) -> "Atlas":
        names = as_names(labels)
        return self if tuple(names) == self.sites else self.select(names)

    def joined(self, others: "Atlas") -> "Atlas":
        sites, size = numbered([*self.sites, *others.sites]), len(self.sites)
        theirs = known_of(others, dict(zip(sites[size:], others.sites, strict=True)))
        known: dict[str, Any] = {kind: {**getattr(self, kind), **theirs[kind]} for kind in theirs}
        numbers = np.arange(size, len(sites)), places_of(others.items, self.items)
        variants = self.variants.followed_by(others.variants.renumbered(*numbers))
        return attrs.evolve(self, sites=sites, variants=variants, notation=others.notation, **known)

    def with_site_map(self, sites: SiteMap | None) -> "Atlas":
        if sites is not None:
            raise InputError(
                "sites= takes the SiteMap of read_sites, for running texts or a matrix. "
                "An atlas gets its sites from read_atlas(forms, sites=...)."
            )
        return self

    def drawn(self, times: Ints) -> "Atlas":
        return self.select(items=[self.items[item] for item in np.flatnonzero(times)])

    def _pooled(self, rows: list[str], site: str) -> "Atlas":
        others = [label for label in self.sites if label not in rows]
        known = known_of(self, {label: label for label in others} | {site: rows[0]})
        numbers = places_of(self.sites, others)
        variants = self.variants.renumbered(np.where(numbers < 0, len(others), numbers))
        if self.recorded:  # Each speaker's cell is near the limit already, so thin them evenly.
            is_kept = np.arange(len(variants)) % len(rows) == 0
            variants = variants.rows(is_kept | (variants.site < len(others)))
        return attrs.evolve(self, sites=[*others, site], variants=variants, **known)

    def to_records(self) -> list[dict[str, Any]]:
        """List the variants.

        Returns:
            A dict per variant: `site`, `item` and `form`, and `segments` and `derived` where the
            atlas has any.
        """
        columns = self._columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_pandas(self) -> Any:
        """Make a long data frame, which `from_pandas` reads back.

        Returns:
            The columns of `to_records`, then `lat`, `lon`, `group` and each attribute, as far as
            the atlas has them. An attribute that is named like one of those, such as a speaker's
            site, is headed `attribute:site`.

        Raises:
            MissingExtraError: pandas is not installed.
        """
        of_sites = site_columns(self.sites, self.coordinates, self.groups, self.attributes)
        rows = self.variants.site.tolist()
        repeated = {name: [values[row] for row in rows] for name, values in of_sites.items()}
        frame = require("pandas").DataFrame(self._columns() | repeated)
        frame.attrs[NOTATION_IN_FRAME] = self.notation.name
        return frame

    def _columns(self) -> dict[str, list[Any]]:
        variants = self.variants
        columns: dict[str, list[Any]] = {
            "site": [self.sites[site] for site in variants.site.tolist()],
            "item": [self.items[item] for item in variants.item.tolist()],
            "form": [variants.forms[form] for form in variants.form.tolist()],
        }
        if any(variants.segments):
            columns["segments"] = [variants.segments[form] for form in variants.form.tolist()]
        if variants.derived.any():
            columns["derived"] = variants.derived.tolist()
        return columns

    def __eq__(self, other: object) -> bool:
        """Atlases are equal when they hold the same data, in any order."""
        return isinstance(other, Atlas) and self._content() == other._content()

    def _content(self) -> tuple[object, ...]:
        rows = Counter(zip(*self._columns().values(), strict=True))
        return set(self.sites), set(self.items), rows, self.coordinates, self.groups, self.notation

    def __repr__(self) -> str:
        held = "from recordings" if self.recorded else f"{len(self.variants)} forms"
        return (
            f"<Atlas: {len(self.sites)} sites, {len(self.items)} items, "
            f"{held}, {self.present.mean():.0%} of cells filled>"
        )


def checked_atlas(atlas: object) -> Atlas:
    """Refuse anything but an atlas, such as a path or a matrix given in its place."""
    if not isinstance(atlas, Atlas):
        raise InputError(
            f"This needs an Atlas, not a {type(atlas).__name__}. read_atlas makes one from a "
            "file, and Atlas.from_dict from a dict."
        )
    return atlas


def with_forms(atlas: Any) -> Atlas:
    """Refuse an atlas of recordings, where its units would be taken for forms or sounds."""
    if not (checked := checked_atlas(atlas)).nouns.has_forms:
        raise InputError("This needs transcriptions: an atlas of recordings has no forms.")
    return checked


def _coded(names: Sequence[object]) -> tuple[list[str], Ints]:
    typed, code = factorise(names)
    cleaned, merged = factorise([clean_name(as_text(name)) for name in typed])
    return cleaned, merged[code]


def _as_variants(cell: object) -> list[object]:
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes | Mapping):
        return list(cell) or [None]
    return [cell]


def _record(row: int, record: object) -> tuple[object, object, str, str]:
    if isinstance(record, Mapping) and {"site", "item", "form"} <= record.keys():
        record = [record.get(key) for key in ("site", "item", "form", "segments")]
    if isinstance(record, str) or not isinstance(record, Sequence) or len(record) not in (3, 4):
        raise InputError(f"Record {row} needs a site, an item and a form, not {record!r}.")
    site, item, form, segments = (*record, None)[:4]
    if isinstance(form, Iterable) and not isinstance(form, str):
        raise InputError(
            f"{site!r} has {form!r:.60} as one form of {item!r}. A form is a str; give each "
            "variant apart, and repeat one that is more frequent."
        )
    return site, item, as_text(form), " ".join(map(as_text, _as_variants(segments)))
