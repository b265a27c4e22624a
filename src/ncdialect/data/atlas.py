"""A dialect atlas: what each site says for each item."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arguments import checked_frame, number
from ncdialect._util.arrays import Bools, Ints, factorise, read_only
from ncdialect._util.files import Source
from ncdialect._util.labels import NameIndex, as_text, clean_name
from ncdialect.data.geometry import Outline, Position
from ncdialect.data.site_map import as_attributes, as_groups, as_outline, as_positions, by_site
from ncdialect.data.variants import MAX_VARIANTS_PER_CELL, Variants
from ncdialect.errors import InputError, LimitError, listed
from ncdialect.phonetics.notation import Notation
from ncdialect.phonetics.sounds import Sounds

MAX_SITES = 20_000
MAX_CELLS = 50_000_000


def _names(names: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(clean_name, names))


def _notation(notation: str | Notation) -> Notation:
    return Notation.of(notation)


@attrs.frozen(eq=False, repr=False, slots=False)
class Atlas:
    """Sites, items, and any number of variants for each pair of them.

    A repeated variant is a more frequent one. `coordinates` maps a site to (latitude, longitude)
    and `groups` maps it to a known dialect group; both may be partial. The `from_…` constructors
    take these, `outline` and `notation` as keywords.
    """

    sites: tuple[str, ...] = attrs.field(converter=_names)
    items: tuple[str, ...] = attrs.field(converter=_names)
    variants: Variants
    coordinates: Mapping[str, Position] = attrs.field(factory=dict, converter=as_positions)
    groups: Mapping[str, str] = attrs.field(factory=dict, converter=as_groups)
    outline: Outline | None = attrs.field(default=None, converter=as_outline)
    notation: Notation = attrs.field(default=Notation(), converter=_notation)
    sources: tuple[Source, ...] = ()
    attributes: Mapping[str, Mapping[str, str]] = attrs.field(
        factory=dict, converter=as_attributes, kw_only=True
    )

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

    @classmethod
    def from_columns(
        cls,
        sites: Sequence[object],
        items: Sequence[object],
        forms: Sequence[str],
        segments: Sequence[str] | None = None,
        **details: Any,
    ) -> "Atlas":
        """Build from equally long columns with a row per variant. An empty form is missing."""
        if (
            len({len(sites), len(items), len(forms), len(forms if segments is None else segments)})
            > 1
        ):
            raise InputError("The columns of an atlas must be equally long.")
        (site_names, site), (item_names, item) = _coded(sites), _coded(items)
        return cls(site_names, item_names, Variants.of(site, item, forms, segments), **details)

    @classmethod
    def from_records(
        cls, records: Iterable[Mapping[str, Any] | Sequence[Any]], **details: Any
    ) -> "Atlas":
        """Build from `(site, item, form[, segments])` tuples, or from dicts with those keys."""
        rows = [_record(row, record) for row, record in enumerate(records, 1)]
        if not rows:
            raise InputError("The atlas has no forms.")
        sites, items, forms, segments = zip(*rows, strict=True)
        return cls.from_columns(sites, items, forms, segments, **details)

    @classmethod
    def from_dict(
        cls, cells: Mapping[str, Mapping[str, str | Iterable[str] | None]], **details: Any
    ) -> "Atlas":
        """Build from `{site: {item: form}}`. A cell is a form, a list of variants or `None`."""
        rows = by_site("cells", cells)
        NameIndex((site for site, _ in rows), "site")
        for site, row in rows:
            if not isinstance(row, Mapping) or not row:
                raise InputError(f"{site!r} needs a dict from items to forms, not {row!r}.")
        return cls.from_records(
            (
                (site, item, form)
                for site, row in rows
                for item, cell in row.items()
                for form in _as_variants(cell)
            ),
            **details,
        )

    @classmethod
    def from_pandas(cls, frame: Any, **details: Any) -> "Atlas":
        """Build from a data frame, long or wide.

        A long frame has the columns site, item, form and optionally segments. Any other has
        sites as its index and items as its columns, with ` / ` between variants.
        """
        frame = checked_frame(frame).astype(object).where(frame.notna(), None)
        lowered = frame.rename(columns=lambda name: clean_name(name).lower())
        if {"site", "item", "form"} <= set(lowered.columns):
            return cls.from_records(lowered.to_dict("records"), **details)
        if frame.index.name is None and frame.index.dtype.kind in "iu":  # mere row numbers
            raise InputError(
                "A data frame needs the columns site, item and form, or its sites as the index "
                f"(see set_index). This one has the columns {listed(frame.columns)}."
            )
        NameIndex(_names(frame.index), "site")
        NameIndex(_names(frame.columns), "item")
        split = frame.map(lambda cell: cell.split(" / ") if isinstance(cell, str) else cell)
        return cls.from_dict(split.to_dict("index"), **details)

    @cached_property
    def site_index(self) -> NameIndex:
        return NameIndex(self.sites, "site")

    @cached_property
    def item_index(self) -> NameIndex:
        return NameIndex(self.items, "item")

    @cached_property
    def counts(self) -> Ints:
        """The number of variants in each cell, as sites × items."""
        shape = len(self.sites), len(self.items)
        cells = self.variants.site.astype(np.intp, copy=False) * shape[1] + self.variants.item
        return read_only(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))

    @property
    def present(self) -> Bools:
        """Which cells have a form, as sites × items."""
        return self.counts > 0

    @cached_property
    def sounds(self) -> Sounds:
        """The segments of each of `variants.forms`, in normalised IPA."""
        return self.notation.sounds(self.variants.forms, self.variants.segments)

    def forms(self, site: str, item: str) -> tuple[str, ...]:
        """Return a cell's variants as typed; none where it is missing."""
        return tuple(self.variants.forms[form] for form in self._cell(site, item))

    def segments(self, site: str, item: str) -> tuple[tuple[str, ...], ...]:
        """Return the segments of each of a cell's variants."""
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
        min_item_coverage: float = 0.0,
    ) -> "Atlas":
        """Narrow the atlas by name, and then by coverage.

        Coverage is the share of cells with a form. Sparse items go first, then sparse sites.
        """
        number("min_site_coverage", min_site_coverage, 0, 1)
        number("min_item_coverage", min_item_coverage, 0, 1)
        rows = self.site_index.positions(self.sites if sites is None else sites)
        columns = self.item_index.positions(self.items if items is None else items)
        present = self.present[rows]
        if len(rows):
            columns = columns[present[:, columns].mean(axis=0) >= min_item_coverage]
        if len(columns):
            rows = rows[present[:, columns].mean(axis=1) >= min_site_coverage]
        site = _renumbering(rows, len(self.sites))[self.variants.site]
        item = _renumbering(columns, len(self.items))[self.variants.item]
        kept = (site >= 0) & (item >= 0)
        if not kept.any():
            raise InputError("The selection leaves no forms.")
        names = [self.sites[row] for row in rows]
        return attrs.evolve(
            self,
            sites=names,
            items=[self.items[column] for column in columns],
            variants=attrs.evolve(self.variants, site=site, item=item).rows(kept),
            coordinates={
                name: self.coordinates[name] for name in names if name in self.coordinates
            },
            groups={name: self.groups[name] for name in names if name in self.groups},
            attributes={name: self.attributes[name] for name in names if name in self.attributes},
        )

    def without(self, sites: Iterable[str] = (), items: Iterable[str] = ()) -> "Atlas":
        """Return the atlas less some sites or items."""
        rows = np.delete(np.arange(len(self.sites)), self.site_index.positions(sites))
        columns = np.delete(np.arange(len(self.items)), self.item_index.positions(items))
        return self.select([self.sites[i] for i in rows], [self.items[i] for i in columns])

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict per variant, with `segments` and `derived` where the atlas has any."""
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
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def __eq__(self, other: object) -> bool:
        """Atlases are equal when they hold the same data, in any order."""
        return isinstance(other, Atlas) and self._content() == other._content()

    def _content(self) -> tuple[object, ...]:
        rows = Counter(tuple(record.values()) for record in self.to_records())
        return set(self.sites), set(self.items), rows, self.coordinates, self.groups, self.notation

    def __repr__(self) -> str:
        return (
            f"<Atlas: {len(self.sites)} sites, {len(self.items)} items, "
            f"{len(self.variants)} forms, {self.present.mean():.0%} of cells filled>"
        )


def checked_atlas(atlas: Atlas) -> Atlas:
    """Refuse anything but an atlas, such as a path or a matrix given in its place."""
    if not isinstance(atlas, Atlas):
        raise InputError(
            f"This needs an Atlas, not a {type(atlas).__name__}. read_atlas makes one from a "
            "file, and Atlas.from_dict from a dict."
        )
    return atlas


def _coded(names: Sequence[object]) -> tuple[list[str], Ints]:
    typed, code = factorise(names)
    cleaned, merged = factorise([clean_name(as_text(name)) for name in typed])
    return cleaned, merged[code]


def _renumbering(kept: Ints, size: int) -> Ints:
    numbers = np.full(size, -1)
    numbers[kept] = np.arange(len(kept))
    return numbers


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
