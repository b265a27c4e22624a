"""Sound changes: how one applies to a word, and how a file states them for one atlas."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from ncdialect._util.labels import clean_name
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError, NcdialectError, unknown_name
from ncdialect.phonetics.notation import segment
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import STRESS_MARKS, TIE, Kind, kind_of

_NOTHING = ("∅", "Ø", "0")
_KINDS = {"vowel": Kind.VOWEL, "consonant": Kind.CONSONANT, "tone": Kind.TONE}
_SHORT_KINDS = {"V": Kind.VOWEL, "C": Kind.CONSONANT}
_CLASS = re.compile(r"(\w+)\s+=\s+(.*)|(\w\w+|[A-Z])=(.*)")
_STRESS = re.compile(r"(.+)\[([-+])stress\]")
_SHAPE = "a rule is written like 'k > t͡ʃ / _ i', a class like 'front = i e', a site like '[Srem]'"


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


@attrs.frozen(eq=False)
class Rule:
    """A change, the line that states it, and the sites where it holds."""

    line: int
    text: str
    scope: str
    sites: frozenset[str]
    apply: Callable[[Word], Word]


def parse(text: str, atlas: Atlas, origin: str) -> tuple[list[Rule], set[str]]:
    """Return the rules in order, and all the sites that the file speaks for."""
    reader = _Reader(atlas)
    rules: list[Rule] = []
    covered: set[str] = set()
    headings, sites, in_heading = ["*"], frozenset(atlas.sites), False
    for number, typed in enumerate(text.splitlines(), 1):
        line = " ".join(typed.split())
        if not line or line.startswith("#"):
            continue
        is_heading = line.startswith("[") and line.endswith("]")
        try:
            if is_heading:
                if not in_heading:
                    headings, sites = [], frozenset()
                headings.append(clean_name(typed.strip()[1:-1]))
                sites |= _sites_named(headings[-1], atlas)
                covered |= sites
            elif definition := _CLASS.fullmatch(line):
                reader.define(definition[1] or definition[3], definition[2] or definition[4])
            else:
                apply = cache(reader.change(line).apply)
                rules.append(Rule(number, line, ", ".join(headings), sites, apply))
                covered |= sites
        except NcdialectError as error:
            raise InputError(f"{origin}, line {number} ({line!r:.60}): {error}") from None
        in_heading = is_heading
    if not rules:
        raise InputError(f"{origin} has no rule: {_SHAPE}.")
    return rules, covered


def _sites_named(name: str, atlas: Atlas) -> set[str]:
    """Resolve `*`, a site, a group, either after `site:` or `group:`, or a list with commas."""
    if name == "*":
        return set(atlas.sites)
    kind, _, rest = name.partition(":")
    kind, name = (kind, rest.strip()) if kind in ("site", "group") else ("", name)
    as_site = {name} if kind != "group" and name in atlas.site_index else set()
    as_group = {s for s, group in atlas.groups.items() if kind != "site" and group == name}
    if as_site and as_group and as_site != as_group:
        raise InputError(f"That is a site and a group. Write [site: {name}] or [group: {name}].")
    if as_site or as_group:
        return as_site or as_group
    if "," not in name:
        raise unknown_name("site or group", name, [*atlas.sites, *set(atlas.groups.values())])
    prefix = kind and f"{kind}:"
    return {site for one in name.split(",") for site in _sites_named(prefix + one.strip(), atlas)}


class _Reader:
    """Turns tokens into patterns, and remembers the classes that were defined."""

    def __init__(self, atlas: Atlas) -> None:
        if atlas.notation.name == "categorical":
            raise InputError("Rules change sounds, and a categorical atlas has none.")
        self._notation = atlas.notation
        self._is_ipa = atlas.notation.name == "ipa"
        self._inventory = {split_stress(sound)[1] for sound in atlas.sounds.inventory}
        kinds = _KINDS | _SHORT_KINDS if self._is_ipa else _KINDS
        self._classes = {name: Pattern(kind=kind, is_class=True) for name, kind in kinds.items()}

    def define(self, name: str, members: str) -> None:
        patterns = [self._pattern(token) for token in members.replace(",", " ").split()]
        if not patterns or any(
            not p.members or p.repeat or p.stressed is not None for p in patterns
        ):
            raise InputError("A class lists segments, or classes that were defined above it.")
        sounds = tuple(member for pattern in patterns for member in pattern.members)
        self._classes[name] = Pattern(sounds, is_class=True)

    def change(self, line: str) -> Change:
        # X-SAMPA uses these signs in its own symbols, so there they need spaces around them.
        signs = r"->|[→>/_#]" if self._is_ipa else r"→|#|(?<!\S)->(?!\S)"
        spaced = " " + re.sub(signs, lambda sign: f" {sign[0]} ", line) + " "
        sides = re.split(r" (?:->|→|>) ", spaced)
        result, *contexts = f" {sides[-1]}".split(" / ")
        context = f" {contexts[0]} ".split(" _ ") if contexts else ["", ""]
        if len(sides) != 2 or len(contexts) > 1 or len(context) != 2:
            raise InputError(f"This cannot be read: {_SHAPE}.")
        if not sides[0].strip() or not result.strip():
            raise InputError("Write ∅ or 0 for nothing.")
        change = Change(*map(self._patterns, (sides[0], result, *context)))
        _check(change)
        return change

    def _patterns(self, side: str) -> tuple[Pattern, ...]:
        return tuple(self._pattern(token) for token in side.split() if token not in _NOTHING)

    def _pattern(self, token: str) -> Pattern:
        if token == "#":
            return Pattern()
        if token[-1] in "*?" and token[:-1] in self._classes:
            return attrs.evolve(self._classes[token[:-1]], repeat=token[-1])
        if marked := _STRESS.fullmatch(token):
            return attrs.evolve(self._pattern(marked[1]), stressed=marked[2] == "+")
        return self._classes.get(token) or Pattern((self._sound(token),))

    def _sound(self, token: str) -> Sound:
        segments = segment(token, self._notation)
        stress, letters = split_stress("".join(segments))
        single = len(segments) == 1 and letters == letters.strip(TIE)
        unknown_capital = self._is_ipa and token.isupper() and token.isascii()
        if letters not in self._inventory and (unknown_capital or not single):
            raise InputError(
                f"{token!r} is neither one segment nor a class that is defined above. "
                "Put spaces between segments, and keep comments on lines of their own."
            )
        return Sound(letters, stress)


def _check(change: Change) -> None:
    if any(p.is_edge or p.repeat for p in change.target + change.result):
        raise InputError("#, * and ? belong in the context, after the /.")
    if any(pattern.stressed is not None for pattern in change.result):
        raise InputError("[+stress] and [-stress] select sounds, so they cannot be in the result.")
    if not (change.target or (change.result and change.before + change.after)):
        raise InputError("An insertion needs a sound and a context, as in '∅ > j / # _ a'.")
    old, new = (
        [(p.kind, len(p.members)) for p in side if p.is_class]
        for side in (change.target, change.result)
    )
    if old[: len(new)] != new:
        raise InputError("A class in the result needs one of the same size to the left of the >.")
