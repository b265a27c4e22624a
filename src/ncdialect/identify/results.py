"""What an `Identifier` answers."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import attrs

from ncdialect._util.tables import Tabular, for_console, printable, records_of
from ncdialect.data.geometry import Position

_MISFITS = (
    "These do not speak as their neighbours do. Look for speech islands, migrants and wrong "
    "coordinates:"
)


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
            line += f", most like {next(iter(self.places))}"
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
