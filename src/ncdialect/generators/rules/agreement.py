"""How often rules agree with the forms that were really recorded."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import attrs

from ncdialect.atlas import Atlas
from ncdialect.generators.rules.changes import Word, words_of
from ncdialect.generators.rules.syntax import Rule

_EXAMPLES = 3
Derive = Callable[[Sequence[int], Word], Sequence[Word]]
"""From the numbers of some rules and a word, to the word before and after each of them."""


@attrs.frozen
class RuleAgreement:
    """How a rule fares in the attested cells where it changes the base form.

    It has `agreed` where the derived form is an attested one, or nearer to one than it would be
    without the rule. `exact` counts only the first of these. `agreement` is `agreed / applied`.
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
    verdicts: dict[int, list[tuple[str, bool, bool]]] = defaultdict(list)
    own = {
        site: [number for number, rule in enumerate(rules) if site in rule.sites]
        for site in atlas.sites
    }
    for (site, item), attested in sorted(_attested(atlas).items()):
        histories = [derive(own[site], word) for word in base.get(item, ())]
        for step, number in enumerate(own[site]):
            changed = [history for history in histories if history[step] != history[step + 1]]
            if changed:
                rest = own[site][step + 1 :]
                miss = _nearest([history[-1] for history in changed], attested)
                unaided = _nearest(
                    [derive(rest, history[step])[-1] for history in changed], attested
                )
                example = f"{site}: {item} {atlas.forms(site, item)[0]}"
                verdicts[number].append((example, miss < unaided or not miss, not miss))
    return [_summary(rule, verdicts[number]) for number, rule in enumerate(rules)]


def _attested(atlas: Atlas) -> dict[tuple[str, str], list[Word]]:
    words, variants = words_of(atlas.sounds), atlas.variants
    cells = defaultdict(list)
    columns = (c[~variants.derived].tolist() for c in (variants.site, variants.item, variants.form))
    for site, item, form in zip(*columns, strict=True):
        cells[atlas.sites[site], atlas.items[item]].append(words[form])
    return cells


def _nearest(derived: Sequence[Word], attested: Sequence[Word]) -> int:
    from rapidfuzz.distance import Levenshtein

    return min(Levenshtein.distance(_symbols(a), _symbols(b)) for a in derived for b in attested)


def _symbols(word: Word) -> list[str]:
    """Count stress as a symbol of its own, so that a vowel can be right without it."""
    return [symbol for sound in word for symbol in (sound.stress, sound.letters) if symbol]


def _summary(rule: Rule, verdicts: Sequence[tuple[str, bool, bool]]) -> RuleAgreement:
    exceptions = [example for example, agreed, _ in verdicts if not agreed]
    agreed = len(verdicts) - len(exceptions)
    return RuleAgreement(
        line=rule.line,
        rule=rule.text,
        sites=rule.scope,
        applied=len(verdicts),
        agreed=agreed,
        agreement=agreed / len(verdicts) if verdicts else None,
        exact=sum(exact for *_, exact in verdicts),
        exceptions=tuple(exceptions[:_EXAMPLES]),
    )
