"""How often rules agree with the forms that were really recorded."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from ncdialect.data.atlas import Atlas
from ncdialect.generators.rules.changes import Word, words_of
from ncdialect.generators.rules.syntax import Rule

_EXAMPLES = 3
Derive = Callable[[Sequence[int], Word], Sequence[Word]]
"""From the numbers of some rules and a word, to the word before and after each of them."""


@attrs.frozen
class RuleAgreement:
    """How a rule fares in the attested cells where it changes the base form.

    Attributes:
        line: The rule's line in its file.
        rule: The rule as it was written.
        sites: The sites or groups at which it holds.
        applied: The attested cells in which it changed the base form. With none, it is untested.
        agreed: Those where the derived form is attested, or is nearer to an attested variant than
            it would be without this rule.
        agreement: `agreed / applied`.
        exact: Those where the whole derived form is attested.
        exceptions: The first three cells that disagree.
    """

    line: int
    rule: str
    sites: str
    applied: int
    agreed: int
    agreement: float | None
    exact: int
    exceptions: tuple[str, ...]


def agreements(
    atlas: Atlas, base: Mapping[str, Sequence[Word]], rules: Sequence[Rule], derive: Derive
) -> list[RuleAgreement]:
    """Test each rule in every attested cell that has a base form."""
    words = words_of(atlas.sounds)

    @cache
    def judge(
        numbers: tuple[int, ...], item: str, forms: tuple[int, ...]
    ) -> list[tuple[int, _Verdict]]:
        attested = [words[form] for form in forms]
        histories = [derive(numbers, word) for word in base.get(item, ())]
        judged = []
        for step, number in enumerate(numbers):
            if changed := [history for history in histories if history[step] != history[step + 1]]:
                without_it = [derive(numbers[step + 1 :], history[step])[-1] for history in changed]
                miss = _nearest([history[-1] for history in changed], attested)
                agreed = not miss or miss < _nearest(without_it, attested)
                judged.append((number, _Verdict(agreed, not miss, atlas.variants.forms[forms[0]])))
        return judged

    rules_of = {
        site: tuple(number for number, rule in enumerate(rules) if site in rule.sites)
        for site in atlas.sites
    }
    verdicts: list[dict[tuple[str, str], _Verdict]] = [{} for _ in rules]
    for cell, forms in _attested(atlas).items():
        for number, verdict in judge(rules_of[cell[0]], cell[1], forms):
            verdicts[number][cell] = verdict
    return list(map(_summary, rules, verdicts))


class _Verdict(NamedTuple):
    agreed: bool
    exact: bool
    form: str


def _attested(atlas: Atlas) -> dict[tuple[str, str], tuple[int, ...]]:
    variants = atlas.variants
    cells: dict[tuple[str, str], tuple[int, ...]] = defaultdict(tuple)
    columns = (c[~variants.derived].tolist() for c in (variants.site, variants.item, variants.form))
    for site, item, form in zip(*columns, strict=True):
        cells[atlas.sites[site], atlas.items[item]] += (form,)
    return cells


def _nearest(derived: Sequence[Word], attested: Sequence[Word]) -> int:
    from rapidfuzz.distance import Levenshtein

    return min(Levenshtein.distance(_symbols(a), _symbols(b)) for a in derived for b in attested)


def _symbols(word: Word) -> list[str]:
    """Count stress as a symbol of its own, so that a vowel can be right without it."""
    return [symbol for sound in word for symbol in (sound.stress, sound.letters) if symbol]


def _summary(rule: Rule, verdicts: Mapping[tuple[str, str], _Verdict]) -> RuleAgreement:
    exceptions = sorted((*cell, v.form) for cell, v in verdicts.items() if not v.agreed)
    agreed = len(verdicts) - len(exceptions)
    return RuleAgreement(
        line=rule.line,
        rule=rule.text,
        sites=rule.scope,
        applied=len(verdicts),
        agreed=agreed,
        agreement=agreed / len(verdicts) if verdicts else None,
        exact=sum(verdict.exact for verdict in verdicts.values()),
        exceptions=tuple(f"{site}: {item} {form}" for site, item, form in exceptions[:_EXAMPLES]),
    )
