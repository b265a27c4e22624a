"""Read the text of a rule file, in the notation and with the names of one atlas."""

import re
from collections.abc import Callable
from functools import cache

import attrs

from ncdialect._util.labels import clean_name
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError, NcdialectError, unknown_name
from ncdialect.generators.rules.changes import Change, Pattern, Sound, Word, split_stress
from ncdialect.phonetics.notation import segment
from ncdialect.phonetics.symbols import TIE, Kind

_NOTHING = ("∅", "Ø", "0")
_KINDS = {"vowel": Kind.VOWEL, "consonant": Kind.CONSONANT, "tone": Kind.TONE}
_SHORT_KINDS = {"V": Kind.VOWEL, "C": Kind.CONSONANT}
_CLASS = re.compile(r"(\w+)\s+=\s+(.*)|(\w\w+|[A-Z])=(.*)")
_STRESS = re.compile(r"(.+)\[([-+])stress\]")
_SHAPE = "a rule is written like 'k > t͡ʃ / _ i', a class like 'front = i e', a site like '[Srem]'"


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
