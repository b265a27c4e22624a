"""What sets a group of sites apart from the rest."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeVar, cast

import attrs
import numpy as np

from ncdialect._util.labels import Groups, NameIndex, as_names, clean_name
from ncdialect._util.tables import Table, Tabular, printable
from ncdialect._util.threads import one_blas_thread
from ncdialect.clustering.groups import given_groups, in_order
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts, as_language
from ncdialect.errors import InputError, quietly, unknown_name
from ncdialect.explain.contrasts import (
    SoundContrast,
    WordRow,
    contrast_rates,
    contrast_sounds,
    contrast_words,
)
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding
from ncdialect.measures.baselines.item_means import ItemMean
from ncdialect.measures.compression import Data, Model
from ncdialect.measures.fitting import baselines_for
from ncdialect.measures.protocol import Measure, encoding_in, form_settings
from ncdialect.methods.aligned import AlignedGenerator
from ncdialect.phonetics.symbols import SEPARATORS

_Group = TypeVar("_Group", bound=Hashable)
_ROWS_SHOWN = 10
_SENTENCE = 25  # sounds


class Heard(NamedTuple):
    """What counts of the forms: what an encoding leaves, and dots and hyphens or not."""

    encoding: Encoding | None = None
    separators: bool = False

    @classmethod
    def by(cls, result: DistanceMatrix | Texts) -> "Heard":
        """Read it from a result's settings."""
        return cls(encoding_in(result), "separators" in form_settings(result))

    @property
    def aligner(self) -> AlignedGenerator:
        """The default generator, which lines up just that."""
        return AlignedGenerator(
            _in_segments(self.encoding) or "segment", separators=self.separators
        )


@attrs.frozen(repr=False)
class GroupExplanation(Tabular):
    """What sets one group apart, the most telling first. Its records are the words.

    Attributes:
        sites: The group's sites.
        words: Each item's `score` and its commonest forms `inside` and `outside` the group. For
            running texts, each word's uses per thousand on both sides.
        sounds: Each correspondence, with its `weight` in words. Empty for categories and for
            running texts.
    """

    sites: tuple[str, ...]
    words: Table[WordRow]
    sounds: Table[SoundContrast]

    def to_records(self) -> list[dict[str, Any]]:
        return self.words.to_records()

    def to_text(self, rows: int | None = None) -> str:
        return "\n\n".join(table.to_text(rows) for table in self._tables)

    def __repr__(self) -> str:
        return self.to_text(_ROWS_SHOWN)

    def _repr_html_(self) -> str:
        return "".join(Table(t.rows[:_ROWS_SHOWN], t.title)._repr_html_() for t in self._tables)

    @property
    def _tables(self) -> list[Table[Any]]:
        return [self.words, self.sounds] if self.sounds else [self.words]


class Explanations(dict[_Group, GroupExplanation]):
    """An explanation for each group. It prints a line for each."""

    def __repr__(self) -> str:
        return "\n".join(
            printable(
                f"{group}: {len(own.sites)} sites; "
                f"words {', '.join(row.item for row in own.words.rows[:3]) or 'none'}"
                + "".join(f"; {row.inside} for {row.outside}" for row in own.sounds.rows[:2])
            )
            for group, own in self.items()
        )


def explain_group(
    atlas: Data | Model, group: str | Iterable[str], *, encoding: str | Encoding | None = None
) -> GroupExplanation:
    """Rank the words and the sound correspondences that set some sites apart from the others.

    Words are scored as Gabmap's cluster determinants are (Prokić, Çöltekin and Nerbonne 2012), on
    Levenshtein distance. The words of running texts are scored by their rates.

    Args:
        atlas: An atlas, running texts, or the `Model` of either.
        group: A list of sites, or the name of one of `atlas.groups`.
        encoding: What to look at, as in `get_encoding(keep="vowels")`. A model brings its own.

    Returns:
        The words and the sounds.

    Raises:
        InputError: The group has all the sites, or none.
        UnknownNameError: There is no such group or site.

    Example:
        >>> import ncdialect as nd
        >>> best = nd.explain_group(nd.simulate_atlas(), "region-1").words[0]
        >>> best.between > best.within
        True
    """
    data = explained_data(atlas)[0]
    sites, known = data.labels, data.site_map.groups
    if not isinstance(group, Iterable) or isinstance(group, Mapping):
        raise InputError(
            "A group is a list of sites, or the name of one of the atlas's groups. "
            "For the groups of tree.cut(3), use explain_groups(atlas, groups)[number]."
        )
    index = NameIndex(sites, "site")
    if isinstance(group, str) and clean_name(group) in known.values():
        sides = {site: name == clean_name(group) for site, name in known.items()}
    elif isinstance(group, str) and group not in index:
        raise unknown_name("group or site", group, [*dict.fromkeys(known.values()), *sites])
    else:
        inside = set(index.positions(as_names(group)).tolist())
        sides = {site: position in inside for position, site in enumerate(sites)}
    return explain_groups(atlas, sides, encoding=encoding)[True]


def explain_groups(
    atlas: Data | Model, groups: Groups[_Group], *, encoding: str | Encoding | None = None
) -> dict[_Group, GroupExplanation]:
    """Explain every group as `explain_group` does, at about the cost of one.

    Args:
        atlas: An atlas, running texts, or the `Model` of either.
        groups: Each site's group, as `tree.cut` gives it. A site without one is on neither side.
        encoding: What to look at, as in `get_encoding(keep="vowels")`. A model brings its own.

    Returns:
        Each group's explanation.

    Raises:
        InputError: There are fewer than two groups.
        UnknownNameError: There is no such site.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> list(nd.explain_groups(atlas, nd.cluster(nd.distances(atlas)).cut(3)))
        [1, 2, 3]
    """
    given = {clean_name(site): group for site, group in given_groups(groups).items()}
    names = in_order(list(dict.fromkeys(given.values())))
    if len(names) < 2:
        raise InputError("A group needs at least one site inside it and one outside.")
    data, heard = explained_data(atlas, encoding)
    data = data if set(given) == set(data.labels) else data.subset(given)
    clusters = [[site for site, own in given.items() if own == name] for name in names]
    explained = explain_clusters(data, clusters, heard)
    return Explanations(zip(names, explained, strict=True))


@one_blas_thread()
def explain_clusters(
    data: Dataset,
    clusters: Sequence[Sequence[str]],
    heard: Heard,
    most: int | None = None,
    baseline: Measure | None = None,
) -> list[GroupExplanation]:
    """Set each of some clusters, which may overlap, against all the other sites.

    `baseline` is the data's usual one, if the caller has fitted it already.
    """
    sites = data.labels
    index, inside = NameIndex(sites, "site"), np.zeros((len(clusters), len(sites)), bool)
    for own, cluster in zip(inside, clusters, strict=True):
        own[index.positions(cluster)] = True
    if not (inside.any(axis=1) & ~inside.all(axis=1)).all():
        raise InputError("A group needs at least one site inside it and one outside.")
    sounds: Iterable[list[SoundContrast]] = ([] for _ in clusters)
    if isinstance(data, Atlas):
        encoding = _in_segments(heard.encoding)
        plain = data if heard.separators else _without_separators(data)
        if encoding or plain is not data or not isinstance(baseline, ItemMean):
            hides = encoding and data.nouns.has_sounds  # which plain Levenshtein cannot
            name = "tokenised_levenshtein" if hides else baselines_for(data)[0]
            with quietly():
                baseline = ItemMean.of(plain, name, encoding)
        words = contrast_words(data, inside, baseline.layers[0], most)
        if data.nouns.has_sounds:
            sounds = contrast_sounds(data, inside, heard.aligner, most)
    elif heard.encoding is None:
        words = contrast_rates(Transcripts.of(cast(Transcripts, data)), inside, most)
    else:
        raise InputError("Running texts take no encoding.")
    explained = []
    for own, by_word, by_sound in zip(inside, words, sounds, strict=True):
        title = f"that set {own.sum()} of {len(own)} sites apart"
        tables = Table(by_word, f"Words {title}"), Table(by_sound, f"Sounds {title}")
        explained.append(GroupExplanation(tuple(compress(sites, own)), *tables))
    return explained


def _without_separators(atlas: Atlas) -> Atlas:
    """Keep dots and hyphens from setting words apart. In sentences they weigh next to nothing."""
    found = SEPARATORS.intersection(atlas.sounds.inventory)
    if not atlas.nouns.has_sounds or not found or atlas.sounds.lengths.mean() > _SENTENCE:
        return atlas
    table, typed = dict.fromkeys(map(ord, found)), atlas.variants
    forms = tuple(form.translate(table) or form for form in typed.forms)
    segments = tuple(own.translate(table) for own in typed.segments)
    plain = attrs.evolve(typed, forms=forms, segments=segments).tidied()
    return attrs.evolve(atlas, variants=plain)


def _in_segments(encoding: Encoding | None) -> Encoding | None:
    """A reader needs whole segments, also where the measure took them apart into features."""
    if encoding is None or encoding.settings.get("name") != "features":
        return encoding
    chosen = {key: encoding.settings.get(key, ()) for key in ("hide", "keep")}
    return None if "table" in encoding.settings else get_encoding("segment", **chosen)


def explained_data(
    source: Data | Model, encoding: str | Encoding | None = None
) -> tuple[Dataset, Heard]:
    """Return the atlas or running texts to explain, and what counts: by default as in a model."""
    heard = Heard.by(source.texts) if isinstance(source, Model) else Heard()
    data = as_language(source.data if isinstance(source, Model) else source)
    return data, heard._replace(encoding=get_encoding(encoding)) if encoding else heard
