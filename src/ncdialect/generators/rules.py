"""Apply a file of rules to an atlas, and test it against the forms that were recorded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate

import attrs
import numpy as np

from ncdialect._util.arrays import factorise
from ncdialect._util.files import PathLike, Source
from ncdialect._util.tables import Table
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError, listed
from ncdialect.generators.changes import Rule, Word, parse, words_of
from ncdialect.generators.corpora import read_text
from ncdialect.phonetics.notation import Notation

Base = str | Mapping[str, str | Iterable[str]]
_EXAMPLES = 3
_Verdict = tuple[Rule, bool, bool]
"""A rule, whether a cell agrees with it, and whether it does so exactly."""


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


@attrs.frozen
class Rules:
    """Ordered sound changes for sites or groups: the "sure rules" of Simov and Osenova (2005).

    Attributes:
        text: The rules, in the atlas's notation. The manual's page on sounds gives the syntax.
        sources: The file that they were read from, which no writer will replace.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Srem": {"milk": "mleku"}})
        >>> nd.Rules("o > u").derive(atlas, {"water": "voda"}).forms("Srem", "water")
        ('vuda',)
    """

    text: str = attrs.field()
    sources: tuple[Source, ...] = attrs.field(default=(), kw_only=True)

    @text.validator
    def _check_text(self, _: object, text: object) -> None:
        if not isinstance(text, str) or not any(arrow in text for arrow in ">→"):
            raise InputError(
                f"There is no rule, such as 'k > t͡ʃ / _ i', in {text!r:.60}. "
                "Rules takes the rules themselves, and read_rules a file."
            )

    def derive(self, atlas: Atlas, base: Base) -> Atlas:
        """Add a derived form wherever a site has none for an item of `base`.

        Attested forms stay, and so do the sites that the rules do not name.

        Args:
            atlas: The attested forms.
            base: What the rules start from: `{item: form or variants}`, or the name of a site.

        Returns:
            A larger atlas, with the items that it lacked. `to_records()` marks the new rows as
            `derived`.

        Raises:
            InputError: A line cannot be read, or names an unknown class or site.
        """
        return self._extend(atlas, _base_words(atlas, base))

    def fill_gaps(self, atlas: Atlas, base: Base) -> Atlas:
        """Derive forms only for the items that the atlas already has.

        Args:
            atlas: The attested forms.
            base: As for `derive`.

        Returns:
            The atlas with its gaps filled.

        Raises:
            InputError: A line cannot be read, or the atlas has none of the base's items.
        """
        return self._extend(atlas, _base_words(atlas, base, only_known=True))

    def check(self, atlas: Atlas, base: Base) -> Table[RuleAgreement]:
        """Test the rules against the attested forms. Derived cells and a base site are no evidence.

        Args:
            atlas: The attested forms.
            base: As for `derive`.

        Returns:
            A row for each rule.

        Raises:
            InputError: A line cannot be read, or the atlas has none of the base's items.
        """
        words = _base_words(atlas, base, only_known=True)
        rules, _ = self._parse(atlas)
        recorded, variants = words_of(atlas.sounds), atlas.variants
        source = atlas.site_index[base] if isinstance(base, str) else -1
        is_evidence = ~variants.derived & (variants.site != source)
        cells: dict[tuple[str, str], tuple[int, ...]] = defaultdict(tuple)
        evidence = np.column_stack([variants.site, variants.item, variants.form])[is_evidence]
        for site, item, form in evidence.tolist():
            cells[atlas.sites[site], atlas.items[item]] += (form,)

        @cache
        def judge(own: tuple[Rule, ...], item: str, forms: tuple[int, ...]) -> list[_Verdict]:
            return _verdicts(own, words.get(item, ()), [recorded[form] for form in forms])

        rules_of = {site: tuple(r for r in rules if site in r.sites) for site in atlas.sites}
        exact: dict[Rule, list[bool]] = {rule: [] for rule in rules}
        exceptions: dict[Rule, list[tuple[str, ...]]] = {rule: [] for rule in rules}
        for (site, item), forms in cells.items():
            for rule, is_agreed, is_exact in judge(rules_of[site], item, forms):
                exact[rule].append(is_exact)
                if not is_agreed:
                    exceptions[rule].append((site, item, variants.forms[forms[0]]))
        rows = [_summary(rule, exact[rule], sorted(exceptions[rule])) for rule in rules]
        return Table(rows, "Agreement of each rule with the attested forms")

    def _parse(self, atlas: Atlas) -> tuple[list[Rule], set[str]]:
        return parse(self.text, atlas, self.sources[0].path.name if self.sources else "The rules")

    def _extend(self, atlas: Atlas, base: Mapping[str, Sequence[Word]]) -> Atlas:
        rules, covered = self._parse(atlas)
        items = [*atlas.items, *(item for item in base if item not in atlas.item_index)]
        present = np.pad(atlas.present, [(0, 0), (0, len(items) - len(atlas.items))])
        rows = []
        for site in atlas.site_index.positions(sorted(covered)).tolist():
            own = [rule for rule in rules if atlas.sites[site] in rule.sites]
            for item in np.flatnonzero(~present[site]).tolist():
                derived = (_history(own, word)[-1] for word in base.get(items[item], ()))
                rows += [(site, item, word) for word in derived if word]
        variants = atlas.variants
        if rows:
            variants = variants.followed_by(_as_variants(rows, atlas.notation))
        sources = tuple(dict.fromkeys(atlas.sources + self.sources))
        return attrs.evolve(atlas, items=items, variants=variants, sources=sources)


def read_rules(path: PathLike) -> Rules:
    """Read a file of sound changes.

    Args:
        path: A UTF-8 file.

    Returns:
        The rules.

    Raises:
        InputError: The file cannot be read, or holds no rule.
    """
    text, source = read_text(path)
    return Rules(text, sources=(source,))


def _history(rules: Sequence[Rule], word: Word) -> list[Word]:
    """Return a word before the first rule, and after each."""
    return list(accumulate(rules, lambda word, rule: rule.apply(word), initial=word))


def _verdicts(rules: Sequence[Rule], base: Sequence[Word], attested: list[Word]) -> list[_Verdict]:
    """Judge each rule that changes one of a cell's base forms."""
    histories = [_history(rules, word) for word in base]
    verdicts = []
    for step, rule in enumerate(rules):
        if changed := [history for history in histories if history[step] != history[step + 1]]:
            without_it = [_history(rules[step + 1 :], history[step])[-1] for history in changed]
            miss = _nearest([history[-1] for history in changed], attested)
            verdicts.append((rule, not miss or miss < _nearest(without_it, attested), not miss))
    return verdicts


def _nearest(derived: Sequence[Word], attested: Sequence[Word]) -> int:
    """Count stress as a symbol of its own, so that a vowel can be right without it."""
    from rapidfuzz.distance import Levenshtein

    def symbols(word: Word) -> list[str]:
        return [symbol for sound in word for symbol in (sound.stress, sound.letters) if symbol]

    return min(Levenshtein.distance(symbols(a), symbols(b)) for a in derived for b in attested)


def _summary(rule: Rule, exact: list[bool], exceptions: list[tuple[str, ...]]) -> RuleAgreement:
    applied, agreed = len(exact), len(exact) - len(exceptions)
    share = agreed / applied if applied else None
    some = tuple(f"{site}: {item} {form}" for site, item, form in exceptions[:_EXAMPLES])
    return RuleAgreement(rule.line, rule.text, rule.scope, applied, agreed, share, sum(exact), some)


def _base_words(atlas: Atlas, base: Base, only_known: bool = False) -> dict[str, list[Word]]:
    checked_atlas(atlas)
    if isinstance(base, str):
        source = atlas.select(sites=[base])
    elif isinstance(base, Mapping) and any(base.values()):
        source = Atlas.from_dict({"base": base}, notation=atlas.notation)
    else:
        raise InputError("base must map items to forms, or be the name of a site.")
    words = words_of(source.sounds)
    by_item: dict[str, list[Word]] = {}
    for item, form in zip(source.variants.item, source.variants.form, strict=True):
        by_item.setdefault(source.items[item], []).append(words[form])
    if only_known and not any(item in atlas.item_index for item in by_item):
        raise InputError(f"The atlas has none of the base's items, {listed(by_item)}.")
    return {item: by_item[item] for item in by_item if not only_known or item in atlas.item_index}


def _as_variants(rows: Sequence[tuple[int, int, Word]], notation: Notation) -> Variants:
    """Spell each word, with its segments where the spelling alone would be split otherwise."""
    sites, items, words = zip(*rows, strict=True)
    distinct, form = factorise(words)
    spell = cache(notation.spell)
    segments = [tuple(sound.mark + sound.letters for sound in word) for word in distinct]
    forms = tuple("".join(map(spell, sounds)) for sounds in segments)
    read = notation.sounds(forms, [""] * len(forms))
    given = tuple(
        "" if read[at] == sounds else " ".join(spell(s).strip() or "_" for s in sounds)
        for at, sounds in enumerate(segments)
    )
    derived = np.ones(len(rows), bool)
    # Tidying drops the rows where nothing but a space is left of a word.
    return Variants(np.array(sites), np.array(items), form, forms, given, derived).tidied()
