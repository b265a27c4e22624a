"""From known speech and a newcomer's to a group, a place and how sure they are."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Sized
from functools import cached_property, partial
from itertools import compress
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.labels import Groups
from ncdialect._util.tables import Tabular, for_console, printable, records_of
from ncdialect._util.threads import one_blas_thread
from ncdialect.data.atlas import Atlas
from ncdialect.data.newcomers import alike, with_known_signs
from ncdialect.data.site_map import Position, SiteMap, kilometres_between, position_of
from ncdialect.data.texts import AnyTexts
from ncdialect.data.transcripts import Transcripts, as_language
from ncdialect.errors import InputError, counted, listed, quietly, warn
from ncdialect.identify.blends import Blends
from ncdialect.identify.foreign import foreign_texts
from ncdialect.identify.known import Calibration, Clues, Known, Trials, groups_of
from ncdialect.identify.passages import Passages, plain_words
from ncdialect.measures.compression import Data, Model
from ncdialect.measures.fitting import MeasureLike, fit_measure

_MISFITS = (
    "These do not speak as their neighbours do. Look for speech islands, migrants and wrong "
    "coordinates:"
)
Evidence = Blends | Passages

# A misfit is missed by this many times its radius, and as many times the median error.
_FAR_OUT = 3
_SENTENCE = 64
# A row's weight is blurred over this part of the radius, to reach the sites around it.
_BLUR = 0.4


@attrs.frozen(slots=False)
class Origin:
    """Where one newcomer is from. `Identifier.identify` makes it, and it prints as a sentence.

    Attributes:
        group: The likeliest group.
        probability: That group's probability.
        position: The best (latitude, longitude), or `None` where the known sites have no positions.
        radius: The kilometres from there within which the true position lies, 4 times in 5.
        is_foreign: Whether it is like no known site. All of the above are then `None`.
    """

    group: Any = None
    probability: float | None = None
    position: Position | None = None
    radius: float | None = None
    is_foreign: bool = False
    # These have an entry for each site of a large atlas, so are made only when asked for.
    _probabilities: Callable[[], dict[Any, float]] = attrs.field(default=dict, eq=False, repr=False)
    _places: Callable[[], dict[str, float]] = attrs.field(default=dict, eq=False, repr=False)

    @cached_property
    def probabilities(self) -> dict[Any, float]:
        """Each group's probability, the likeliest first. A foreign newcomer has none."""
        return self._probabilities()

    @cached_property
    def places(self) -> dict[str, float]:
        """The probability of each site that has a position, likeliest first, for `value_map`."""
        return self._places()

    def __str__(self) -> str:
        if self.probability is None:
            return "foreign: like no known site"
        percent = "over 99%" if self.probability > 0.99 else f"{self.probability:.0%}"
        line = f"{self.group} ({percent})"
        if self.position and self.radius is not None:
            line += "; within {} of {:.3f}, {:.3f}".format(_km(self.radius), *self.position)
            line += f", likeliest near {next(iter(self.places))}"
        return for_console(printable(line))


@attrs.frozen
class Misfit:
    """A known site whose speech belongs somewhere else.

    Attributes:
        site: Its name.
        error: The kilometres from its position to where its speech puts it.
        radius: The radius that it was given there.
        sounds_like: The other site that it is most like.
    """

    site: str
    error: float
    radius: float
    sounds_like: str


@attrs.frozen(repr=False)
class OriginCheck(Tabular):
    """How well the known sites are identified, each when it is left out. Its rows are the misfits.

    Attributes:
        accuracy: The share that get their own group, or `None` if no group can be tried.
        median_error: In kilometres, or `None` without positions.
        errors: The kilometres by which each site is missed, for `value_map`.
        misfits: The sites that are missed by far more than their radius, the worst first.
    """

    accuracy: float | None
    median_error: float | None
    errors: Mapping[str, float]
    misfits: tuple[Misfit, ...]
    _notes: tuple[str, ...]

    @property
    def caption(self) -> str:
        """The figures in words, and whether they flatter."""
        lines = list(self._notes)
        if self.median_error is not None:
            error = _km(self.median_error)
            lines.append(f"Place: median error {error}, on {len(self.errors)} left out.")
            lines.append(_MISFITS if self.misfits else "No site's speech is far out of place.")
        return "\n".join(map(printable, lines))

    def to_records(self) -> list[dict[str, Any]]:
        """List the misfits.

        Returns:
            A dict for each, with the fields of `Misfit`.
        """
        return records_of(self.misfits)


def _km(kilometres: float) -> str:
    return f"{kilometres:,.{int(kilometres < 10)}f} km"


class Identifier:
    """Says where new speakers are from, by the speech of known sites.

    How sure it is comes from trials: each known site is left out, cut down to what the newcomer
    gave, and identified from the others. The answers are no evidence fit for legal use.

    Args:
        known: An atlas, running texts, or a `Model` of either. Short texts still get the
            adaptive code, unless the model is given as `measure`.
        sites: The positions and groups of running texts, from `read_sites`.
        groups: Each known site's group. By default the data's own, or else each row is its own.
        measure: As for `analyse`. By default the compression distance, and for texts of under
            about 500 words the adaptive code.

    Raises:
        InputError: There are under two known sites, or the arguments do not suit them.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=40, n_items=60)
        >>> identifier = nd.Identifier(atlas.without(sites=["site-07"]))
        >>> origin = identifier.identify(atlas.select(["site-07"]))["site-07"]
        >>> origin.group == atlas.groups["site-07"], origin.is_foreign
        (True, False)
    """

    def __init__(
        self,
        known: Data | Model,
        *,
        sites: SiteMap | None = None,
        groups: Groups[Hashable] | None = None,
        measure: MeasureLike | None = None,
    ) -> None:
        if isinstance(known, Model) and measure is not None:
            raise InputError("A fitted model has its own measure. Pass its data instead.")
        self._measure = known if isinstance(known, Model) else measure
        data = as_language(known.data if isinstance(known, Model) else known).with_site_map(sites)
        # A foreign text without a group could only vouch for other foreign texts.
        grouped = groups_of(data, groups)
        sparse, foreign = data.sparse_sites(), [t for t in foreign_texts(data) if t not in grouped]
        for names, why in (sparse, "too sparse to measure"), (foreign, "foreign to the others"):
            if names:
                warn(f"Left out of the known sites, as {why}: {listed(names, 20)}.")
        if len(rows := sorted(set(data.labels).difference(sparse, foreign))) < 2:
            raise InputError(f"Identifying needs two or more known sites, not {len(rows)}.")
        data = data if rows == list(data.labels) else data.subset(rows)
        self._known = Known.of(data, groups)
        self._calibrations: dict[tuple[Evidence, Hashable], Calibration] = {}
        self._passages = None
        if isinstance(data, Transcripts) and measure is None:
            self._passages = Passages(self._known, plain_words(data))
        else:
            _ = self._blends  # A measure that does not suit is refused now.

    @one_blas_thread()
    def identify(self, newcomers: Atlas | AnyTexts) -> dict[str, Origin]:
        """Identify each newcomer by itself: the others change nothing.

        Args:
            newcomers: Word lists with some of the known items, or a dict, series or list of texts.

        Returns:
            The origin of each, in their order.

        Raises:
            InputError: They are of another kind, or one has no words or none of the items.
        """
        data, origins, is_atlas = self._known.data, {}, isinstance(self._known.data, Atlas)
        if isinstance(newcomers, str) or isinstance(newcomers, Atlas) != is_atlas:
            kind = "an Atlas" if is_atlas else "texts, as in {'name': 'some words'}"
            raise InputError(f"Like the known sites, the newcomers must be {kind}.")
        if isinstance(newcomers, Sized) and not len(newcomers):
            return {}
        new = alike(data, with_known_signs(data, newcomers))
        if unknown := sorted(set(new.item_names).difference(data.item_names)):
            warn(f"The known sites lack {listed(unknown)}; these items are left out.")
        if self._flattery:
            warn(self._flattery)
        with quietly():
            for (evidence, size), labels in self._lots(new).items():
                clues, are_foreign = evidence.clues(new.subset(labels), size)
                found = self._origins(self._calibration(evidence, size), clues)
                for label, origin, is_foreign in zip(labels, found, are_foreign, strict=True):
                    origins[label] = Origin(is_foreign=True) if is_foreign else origin
        return {label: origins[label] for label in new.labels}

    @one_blas_thread()
    def check(self) -> OriginCheck:
        """Identify each known site from the others.

        Returns:
            The accuracy, the median error, and the sites whose speech does not fit their position.
        """
        known, passages = self._known, self._passages
        size = (passages and passages.size_of(passages.usual_length)) or None
        evidence = passages if passages and size else self._blends
        trials = tried = evidence.trials(length := size)
        if passages and known.is_alone[known.group >= 0].all():
            tried = passages.trials(length := _SENTENCE)
        what = f"passages of about {length} characters" if length else "left out"
        accuracy, notes = None, ["Group: no accuracy, as no group has a second member to try."]
        if len(tried.grouped):
            accuracy = float((tried.clues.scores.argmax(1) == known.group[tried.grouped]).mean())
            among = f"among {counted(len(known.names), 'group')}, on {len(tried.grouped)} {what}"
            notes = [f"Group: accuracy {accuracy:.0%} {among}."]
        notes += filter(None, [self._flattery])
        if not len(trials.placed):
            return OriginCheck(accuracy, None, {}, (), tuple(notes))
        placed = self._placed(self._calibration(evidence, size, trials), trials)
        errors = {own.site: own.error for own in placed}
        median = float(np.median(list(errors.values())))
        misfits = [own for own in placed if own.error > _FAR_OUT * max(own.radius, median)]
        misfits.sort(key=lambda own: -own.error / own.radius)
        return OriginCheck(accuracy, median, errors, tuple(misfits), tuple(notes))

    def __repr__(self) -> str:
        return f"<Identifier: {len(self._known.names)} groups in {self._known.data!r}>"

    @cached_property
    def _blends(self) -> Blends:
        return Blends.of(self._known, fit_measure(self._known.data, self._measure))

    @cached_property
    def _flattery(self) -> str:
        known = self._known
        if not (alone := [known.names[group] for group in known.group[known.is_alone]]):
            return ""
        kind = "word list" if isinstance(known.data, Atlas) else "text"
        return (
            f"Only one {kind} is known for the group{'s' * (len(alone) > 1)} {listed(alone)}. No "
            "other speaker could be tried there, so the probabilities flatter."
        )

    def _lots(self, new: Any) -> dict[tuple[Evidence, Hashable], list[str]]:
        """Gather the newcomers that share their evidence and their size, and so their trials."""
        lots: dict[tuple[Evidence, Hashable], list[str]] = defaultdict(list)
        rest = list(new.labels)
        if self._passages:
            for label, length in zip(rest, self._passages.sizes(new), strict=True):
                lots[self._passages, length].append(label)
            rest = lots.pop((self._passages, 0), [])
        if rest:
            for label, size in zip(rest, self._blends.sizes(new.subset(rest)), strict=True):
                lots[self._blends, size].append(label)
        return lots

    def _calibration(
        self, evidence: Evidence, size: Hashable, trials: Trials | None = None
    ) -> Calibration:
        if (key := (evidence, size)) not in self._calibrations:
            self._calibrations[key] = Calibration.of(self._known, trials or evidence.trials(size))
        return self._calibrations[key]

    def _origins(self, calibration: Calibration, clues: Clues) -> Iterator[Origin]:
        known, table = self._known, calibration.probabilities(clues)
        places = calibration.places(known, clues) if known.is_placed.any() else None
        for row, group in enumerate(table.argmax(axis=1).tolist()):
            rest: dict[str, Any] = {}
            if places:
                point, radius, shares = (column[row] for column in places)
                rest = {"position": position_of(point), "radius": float(radius)}
                rest["places"] = partial(_places, known, clues.near[row], shares, radius)
            rest["probabilities"] = partial(_ranked, known.names, table[row])
            yield Origin(known.names[group], float(table[row, group]), **rest)

    def _placed(self, calibration: Calibration, trials: Trials) -> list[Misfit]:
        """Describe each row's trial as if it were a misfit. Of several trials, the median one."""
        labels = self._known.data.labels
        errors, places = calibration.errors(self._known, trials)
        like = trials.clues.near[np.arange(len(errors)), places.shares.argmax(axis=1)]
        order = np.lexsort((errors, trials.placed))
        _, first, counts = np.unique(trials.placed[order], return_index=True, return_counts=True)
        return [
            Misfit(labels[trials.placed[n]], errors.item(n), places.radii.item(n), labels[like[n]])
            for n in order[first + (counts - 1) // 2]
        ]


def _places(known: Known, near: Ints, shares: Floats, radius: float) -> dict[str, float]:
    """Spread one speaker's shares of the near rows over all the rows that have a position."""
    apart = kilometres_between(known.points[near, None], known.points[known.is_placed])
    blurred = (1 + (apart / (_BLUR * radius + 1e-9)) ** 2) ** -2
    sites = list(compress(known.data.labels, known.is_placed))
    return _ranked(sites, shares @ (blurred / blurred.sum(axis=1, keepdims=True)))


def _ranked(names: Sequence[Any], probabilities: Floats) -> dict[Any, float]:
    order = np.argsort(-probabilities, kind="stable").tolist()
    return {names[place]: float(probabilities[place]) for place in order}
