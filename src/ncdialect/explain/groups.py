"""What sets a group of sites apart from the rest."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, factorise
from ncdialect._util.labels import as_names, clean_name
from ncdialect._util.tables import Table, Tabular
from ncdialect.aligned.generator import AlignedGenerator
from ncdialect.baselines.cells import Cells
from ncdialect.clustering.groups import given_groups, in_order
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.errors import InputError, unknown_name
from ncdialect.explain.group_sounds import Columns, SoundContrast
from ncdialect.explain.group_words import WordContrast, contrast_words, word_usage

_Group = TypeVar("_Group", bound=Hashable)
_ROWS_SHOWN = 10


@attrs.frozen(repr=False)
class GroupExplanation(Tabular):
    """A group's `words` and `sounds`, the most telling first. Its records are the words."""

    sites: tuple[str, ...]
    words: Table[WordContrast]
    sounds: Table[SoundContrast]

    def to_records(self) -> list[dict[str, Any]]:
        return self.words.to_records()

    def to_text(self, rows: int | None = None) -> str:
        """Return both tables: all of them, or their first `rows` rows."""
        return f"{self.words.to_text(rows)}\n\n{self.sounds.to_text(rows)}"

    def __repr__(self) -> str:
        return self.to_text(_ROWS_SHOWN)

    def _repr_html_(self) -> str:
        tables: tuple[Table[Any], ...] = self.words, self.sounds
        return "".join(Table(t.rows[:_ROWS_SHOWN], t.title)._repr_html_() for t in tables)


def explain_group(atlas: Atlas, group: str | Iterable[str]) -> GroupExplanation:
    """Rank the words and the sound correspondences that set some sites apart from the others.

    `group` lists the sites, or names one of `atlas.groups`. Words are scored as Gabmap's cluster
    determinants are (Prokić, Çöltekin and Nerbonne 2012), on plain Levenshtein distance.
    """
    known = checked_atlas(atlas).groups
    if not isinstance(group, Iterable) or isinstance(group, Mapping):
        raise InputError(
            "A group is a list of sites, or the name of one of the atlas's groups. "
            "For the groups of tree.cut(3), use explain_groups(atlas, groups)[number]."
        )
    if isinstance(group, str) and clean_name(group) in known.values():
        sides = {site: name == clean_name(group) for site, name in known.items()}
    elif isinstance(group, str) and group not in atlas.site_index:
        raise unknown_name("group or site", group, [*dict.fromkeys(known.values()), *atlas.sites])
    else:
        inside = set(atlas.site_index.positions(as_names(group)).tolist())
        sides = {site: position in inside for position, site in enumerate(atlas.sites)}
    return explain_groups(atlas, sides)[True]


def explain_groups(atlas: Atlas, groups: Mapping[str, _Group]) -> dict[_Group, GroupExplanation]:
    """Explain every group of `{site: group}`, as `tree.cut` gives it, at about the cost of one.

    A site that has no group is on neither side.
    """
    given = {clean_name(site): group for site, group in given_groups(groups).items()}
    if len(set(given.values())) < 2:
        raise InputError("A group needs at least one site inside it and one outside.")
    if len(set(checked_atlas(atlas).site_index.positions(given).tolist())) < len(atlas.sites):
        atlas = atlas.select(given)
    names, group = factorise([given[site] for site in atlas.sites])
    explained = dict(zip(names, _explained(atlas, group), strict=True))
    return {name: explained[name] for name in in_order(names)}


def _explained(atlas: Atlas, group: Ints) -> Iterable[GroupExplanation]:
    cells = Cells.of(atlas)
    usage = word_usage(atlas, cells, group)
    aligned = AlignedGenerator().alignments(atlas)
    columns = Columns.of(atlas, cells.words, [aligned.get(item, {}) for item in atlas.items])
    for number, words in enumerate(contrast_words(atlas, cells, group, usage)):
        sites = tuple(atlas.sites[site] for site in np.flatnonzero(group == number).tolist())
        sounds = columns.contrasts(usage[number], cells.words.sites - usage[number])
        who = f"{len(sites)} of {len(group)} sites"
        yield GroupExplanation(
            sites,
            Table(words, f"Words that set {who} apart"),
            Table(sounds, f"Sounds that set {who} apart"),
        )
