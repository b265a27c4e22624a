"""What word lists and running texts can both do: name, select, place and resample their rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Bools, Ints
from ncdialect._util.files import Source
from ncdialect._util.labels import clean_name
from ncdialect.data.site_map import SiteMap
from ncdialect.errors import InputError, warn

_Result = TypeVar("_Result")
_ATTEMPTS_TO_HALVE = 50
_USUAL = 0.5


@attrs.frozen
class Nouns:
    """What to call the things in a dataset. All but `drawn` are singular, and take an s.

    Attributes:
        row: "site" or "speaker"; "word list" or "text" where a site has rows of another kind.
        item: "word", "feature" or "text".
        symbol: What forms are made of: "sound", "code", "letter", or a speech model's "unit".
        drawn: What a resample draws: "items" or "stretches".
    """

    row: str
    item: str
    symbol: str
    drawn: str = "items"

    @property
    def word(self) -> str:
        """What a reader looks up: an item, or a word of running texts."""
        return "word" if self.item == "text" else self.item

    @property
    def form(self) -> str:
        """What a site has for an item: a "form", or a category's "code"."""
        return "code" if self.symbol == "code" else "form"

    @property
    def has_sounds(self) -> bool:
        """Whether the forms can be aligned, and their sounds listed."""
        return self.symbol == "sound"

    @property
    def has_forms(self) -> bool:
        """Whether the forms mean something to a reader."""
        return self.symbol != "unit"


class Dataset(ABC):
    """The base of `Atlas` and `Texts`: a row of data for each site, or for each speaker.

    A draw is an array of how often each item counts in a resample. For running texts it is
    texts × stretches.
    """

    attributes: Mapping[str, Mapping[str, Any]]
    sources: tuple[Source, ...]

    if TYPE_CHECKING:  # `Texts` hold these two as fields.

        @property
        def labels(self) -> tuple[str, ...]:
            """The names of the rows."""

        @property
        def present(self) -> Bools:
            """Which row has which item."""

    @property
    @abstractmethod
    def item_names(self) -> tuple[str, ...]:
        """The names of the columns of `present`: an atlas's items, or the parts of texts."""

    @property
    @abstractmethod
    def site_map(self) -> SiteMap:
        """The positions, groups and attributes of the rows, as far as they are known."""

    @property
    @abstractmethod
    def nouns(self) -> Nouns:
        """What to call the rows, the items and their symbols."""

    @abstractmethod
    def subset(self, labels: Iterable[str]) -> Self:
        """Return some of the rows.

        Args:
            labels: Their names, in the order wanted.

        Raises:
            UnknownNameError: No row has one of the names.
        """

    @abstractmethod
    def joined(self, others: Self) -> Self:
        """Return these rows and then some more, on these items. A repeated name gets a number.

        Args:
            others: Data of the same kind, written in the same way.
        """

    @abstractmethod
    def with_site_map(self, sites: SiteMap | None) -> Self:
        """Return texts that carry their map. A speaker has the position and group of their site.

        Args:
            sites: The result of `read_sites`, or `None` to change nothing.

        Raises:
            InputError: The map has none of the sites, or this is an atlas, which has its own.
        """

    @abstractmethod
    def drawn(self, times: Ints) -> Self:
        """Return the data of one resample. An atlas holds an item once, however often it is drawn.

        Args:
            times: One of `draws` or `halves`.
        """

    @cached_property
    def homes(self) -> dict[str, str]:
        """The site of each row: a speaker's village, or else the row itself."""
        return {row: str(self.attributes.get(row, {}).get("site", row)) for row in self.labels}

    @property
    def n_units(self) -> int:
        """How many items, or stretches of each text, a resample draws from."""
        return len(self.item_names)

    def pooled(self, site: str) -> Self:
        """Return the data with one last row in place of a site's speakers, if it has any.

        Args:
            site: The name of the site, and of that row.
        """
        site = clean_name(site)
        rows = [row for row, home in self.homes.items() if home == site]
        return self if site in self.labels or not rows else self._pooled(rows, site)

    def sparse_sites(self) -> list[str]:
        """Return the rows whose distances would be mostly luck, or could not be measured at all.

        Those have under half of the items, and under two thirds as many as the median row. Then,
        while some two have no item in common, the row in most such pairs goes too. If under two
        would be left, none does.
        """
        filled = self.present.sum(axis=1)
        if not filled.any():
            return []
        least = min(self.present.any(axis=0).sum() / 2, np.median(filled[filled > 0]) * 2 / 3)
        kept = comparable_rows(self.labels, self.present, filled >= least)
        return [self.labels[row] for row in np.flatnonzero(~kept)] if kept.sum() > 1 else []

    def draws(self, replicates: int, *, seed: int = 0, halves: bool = False) -> list[Ints]:
        """Return the draws of a bootstrap. The order of the rows and items plays no part.

        Where a draw leaves two rows with nothing in common, an item that they share is added.

        Args:
            replicates: The number of draws.
            seed: The same seed gives the same draws.
            halves: Draw a random half, and nothing twice.

        Raises:
            InputError: There are fewer than two items.
        """
        return self._draws(whole_number("replicates", replicates, 1), seeded(seed), halves)

    def halves(self, random: "np.random.Generator") -> list[Ints]:
        """Return two draws that split the data, so that every two rows share something in each.

        Args:
            random: The source of random numbers.

        Raises:
            InputError: Some two rows share too few items.
        """
        present, items = self.present, self._items_by_name()
        for _ in range(_ATTEMPTS_TO_HALVE):
            side = np.full(present.shape[1], -1)
            side[items] = random.permutation(len(items)) % 2
            if not any(strangers_in(present[:, side == half])[1].any() for half in (0, 1)):
                return [(side == half).astype(np.intp) for half in (0, 1)]
        raise InputError(
            "Some sites share too few items to be compared on each half of them; the sparsest is "
            f"{self.labels[present.sum(axis=1).argmin()]!r}. " + coverage_advice(self.present)
        )

    @abstractmethod
    def _pooled(self, rows: list[str], site: str) -> Self:
        """Merge some rows into a last one."""

    def _row_noun(self, otherwise: str, speaker_headers: Iterable[str] = ()) -> str:
        """Tell sites from speakers, and both from other rows of a site, such as periods."""
        headers = {"speaker", *speaker_headers}
        away = [self.attributes[row] for row, home in self.homes.items() if row != home]
        if not away:
            return "site"
        return otherwise if any(map(headers.isdisjoint, away)) else "speaker"

    def _items_by_name(self) -> Ints:
        filled = np.flatnonzero(self.present.any(axis=0))
        return np.array(sorted(filled, key=self.item_names.__getitem__), np.intp)

    def _draws(self, replicates: int, random: "np.random.Generator", halves: bool) -> list[Ints]:
        items = self._items_by_name()
        if (size := len(items)) < 2:
            raise InputError(
                f"The bootstrap resamples items, so it needs at least 2, not {size}. "
                "Use noisy_clustering, which needs only the distances."
            )
        present = self.present[np.ix_(np.argsort(self.labels), items)]
        draws, completed = np.zeros((replicates, self.n_units), np.intp), 0
        for draw in draws:
            shares = np.full(size, 1 / size)
            times = random.permutation(size) % 2 if halves else random.multinomial(size, shares)
            completed += _complete(times, present, random)
            draw[items] = times
        if completed:
            warn(
                f"In {completed} of {replicates} resamples some sites had no item in common, and "
                "one that they share was added. Their support may be too high: consider leaving "
                "out the sites with the fewest items."
            )
        return list(draws)


def once_for(data: Dataset, key: Hashable, work: Callable[[], _Result]) -> _Result:
    """Do some work on frozen data once. They keep the result, as they would a cached property."""
    results: dict[Hashable, _Result] = vars(data).setdefault("_results", {})
    if key not in results:
        results[key] = work()
    return results[key]


def as_site_map(located: Dataset | SiteMap) -> SiteMap:
    """Return a site map as it is, and that of a dataset."""
    if not isinstance(located, Dataset | SiteMap):
        raise InputError(
            f"This needs an Atlas or a SiteMap, not a {type(located).__name__}. read_atlas and "
            "read_sites make them from files."
        )
    return located if isinstance(located, SiteMap) else located.site_map


def rare_items(present: Bools, least: float) -> Bools:
    """Mask the items that under half of the rows have, if it takes their loss to keep most rows.

    In a survey with a few long lists, most rows have under `least` of all the items, though they
    lack nothing that the usual row has. In any other, the mask is empty.
    """
    rare: Bools = present.mean(axis=0) < _USUAL
    before, after = (
        np.mean(own.sum(axis=1) >= least * max(own.shape[1], 1))
        for own in (present, present[:, ~rare])
    )
    keeps_most = 2 * np.median(present[:, ~rare].sum(axis=1)) >= np.median(present.sum(axis=1))
    return rare if before < _USUAL <= after and keeps_most else np.zeros_like(rare)


def coverage_advice(present: Bools) -> str:
    """Say how to leave out what makes some rows share too few items."""
    if rare := rare_items(present, _USUAL).sum():
        return (
            f"{rare} of the {present.shape[1]} items are rare. Leave them out, and then the sites "
            "with few of the rest: atlas.select(min_item_coverage=0.5, min_site_coverage=0.5)."
        )
    if np.median(present.mean(axis=1)) < _USUAL:
        return (
            "Most sites have under half of the items. Leave out only those that cannot be "
            "compared: atlas.without(atlas.sparse_sites())."
        )
    return "Leave out the sites that have few items: atlas.select(min_site_coverage=0.5)."


def strangers_in(present: Bools) -> tuple[Ints, Bools]:
    """Return the rows that may share no item with another, and those × rows: which share none."""
    # Of two rows with nothing in common, one has at most half of the items.
    at_risk = np.flatnonzero(2 * present.sum(axis=1) <= present.shape[1])
    return at_risk, present[at_risk].astype(np.float32) @ present.T.astype(np.float32) == 0


def comparable_rows(labels: Sequence[str], present: Bools, rows: ArrayLike) -> Bools:
    """Narrow a mask of rows until every two share an item. The row that shares least goes first."""
    filled, kept = present.sum(axis=1), np.array(rows, bool)
    at_risk, strangers = strangers_in(present)
    strangers &= kept & kept[at_risk, None]
    name_rank = np.argsort(np.argsort(labels))
    while strangers.any():
        worst = np.lexsort((name_rank[at_risk], filled[at_risk], -strangers.sum(axis=1)))[0]
        kept[at_risk[worst]] = strangers[worst] = strangers[:, at_risk[worst]] = False
    return kept


def _complete(drawn: Ints, present: Bools, random: "np.random.Generator") -> bool:
    """Add items to a draw until every pair shares one, and tell whether any was needed."""
    at_risk, strangers = strangers_in(present[:, drawn > 0])
    added = False
    for row, other in np.argwhere(strangers):
        shared = np.flatnonzero(present[at_risk[row]] & present[other])
        if shared.size and not drawn[shared].any():
            drawn[random.choice(shared)] = 1
            added = True
    return added
