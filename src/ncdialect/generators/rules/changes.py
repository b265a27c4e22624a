"""One sound change, and how it applies to a word."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import STRESS_MARKS, Kind, kind_of


class Sound(NamedTuple):
    """A segment, the stress that it bears, and the stress mark that is typed before it."""

    letters: str
    stress: str = ""
    mark: str = ""


Word = tuple[Sound, ...]


def split_stress(segment: str) -> tuple[str, str]:
    """Return a segment's stress mark, and the rest."""
    letters = segment.lstrip(STRESS_MARKS) or segment
    return segment.removesuffix(letters), letters


def words_of(sounds: Sounds) -> list[Word]:
    """Return each form as a word."""
    moved = sounds.with_stress_on_vowels()
    parts = {segment: split_stress(segment) for segment in (*sounds.inventory, *moved.inventory)}
    return [
        tuple(
            Sound(parts[typed][1], parts[borne][0], parts[typed][0])
            for typed, borne in zip(sounds[form], moved[form], strict=True)
        )
        for form in range(len(sounds))
    ]


@attrs.frozen
class Pattern:
    """Matches one of `members` or any sound of a `kind`; with neither, the edge of a word.

    A member that has a stress mark matches only under that stress. `repeat` is "", "?" or "*".
    """

    members: tuple[Sound, ...] = ()
    kind: Kind | None = None
    is_class: bool = False
    stressed: bool | None = None
    repeat: str = ""

    @property
    def is_edge(self) -> bool:
        return not self.members and self.kind is None

    def matches(self, sound: Sound) -> bool:
        if self.stressed not in (None, bool(sound.stress)):
            return False
        if self.is_edge:
            return kind_of(sound.letters) is Kind.BOUNDARY and sound.letters != "."
        return kind_of(sound.letters) is self.kind or self.place_of(sound) is not None

    def place_of(self, sound: Sound) -> int | None:
        """Return the first member that a sound matches."""
        for place, member in enumerate(self.members):
            if member.letters == sound.letters and member.stress in ("", sound.stress):
                return place
        return None


@attrs.frozen
class Change:
    """`target` becomes `result` between `before` and `after`."""

    target: tuple[Pattern, ...]
    result: tuple[Pattern, ...]
    before: tuple[Pattern, ...]
    after: tuple[Pattern, ...]

    def apply(self, word: Word) -> Word:
        """Change every place at once, so that the rule does not feed itself."""
        changed: list[Sound] = []
        start, width = 0, len(self.target)
        while start <= len(word):
            fits = self._fits(word, start)
            if fits:
                changed += self._replace(word[start : start + width])
            if fits and width:
                start += width
            else:
                changed += word[start : start + 1]
                start += 1
        return _closed_up(changed)

    def _fits(self, word: Word, start: int) -> bool:
        end = start + len(self.target)
        return (
            end <= len(word)
            and all(map(Pattern.matches, self.target, word[start:end]))
            and _begins_with(word[end:], self.after)
            and _begins_with(word[:start][::-1], self.before[::-1])
        )

    def _replace(self, old: Word) -> Iterator[Sound]:
        """Yield the new sounds. They inherit the stress, and a loss leaves its mark behind."""
        sources = (pair for pair in zip(self.target, old, strict=True) if pair[0].is_class)
        new = [_counterpart(p, *next(sources)) if p.is_class else p.members[0] for p in self.result]
        stress = next((sound.stress for sound in old if sound.stress), "")
        mark = next((sound.mark for sound in old if sound.mark), "")
        if stress:
            mark_at = nucleus = next(
                (at for at, sound in enumerate(new) if kind_of(sound.letters) is Kind.VOWEL), 0
            )
            if any(sound.mark and not sound.stress for sound in old):
                mark_at = 0
            for at, sound in enumerate(new):
                yield Sound(sound.letters, stress * (at == nucleus), mark * (at == mark_at))
        else:
            for at, sound in enumerate(new):
                yield Sound(sound.letters, sound.stress, mark * (at == 0) or sound.stress)
        if not new and not stress:
            yield Sound("", "", mark)


def _counterpart(result: Pattern, target: Pattern, old: Sound) -> Sound:
    """Map a class to a class, member by member. A built-in class stands for the sound itself."""
    place = target.place_of(old)
    return Sound(old.letters) if place is None else result.members[place]


def _begins_with(sounds: Word, patterns: Sequence[Pattern]) -> bool:
    reached = {0}
    for pattern in patterns:
        following = set(reached) if pattern.repeat else set()
        for at in reached:
            if at == len(sounds) and pattern.is_edge:
                following.add(at)
            while at < len(sounds) and pattern.matches(sounds[at]):
                at += 1
                following.add(at)
                if pattern.repeat != "*":
                    break
        reached = following
    return bool(reached)


def _closed_up(sounds: Iterable[Sound]) -> Word:
    """Drop lost sounds, and pass their stress marks to the sounds that follow."""
    kept, waiting = [], ""
    for sound in sounds:
        if sound.letters:
            kept.append(sound._replace(mark=sound.mark or waiting))
        waiting = "" if sound.letters else sound.mark or waiting
    return tuple(kept)
