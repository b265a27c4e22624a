"""Apply a file of rules to an atlas."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import attrs
import numpy as np

from ncdialect._util.files import PathLike, Source
from ncdialect._util.tables import Table
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError, listed
from ncdialect.generators.corpora import read_text
from ncdialect.generators.rules.agreement import Derive, RuleAgreement, agreements
from ncdialect.generators.rules.changes import Word, words_of
from ncdialect.generators.rules.syntax import Rule, parse
from ncdialect.phonetics.notation import Notation

Base = str | Mapping[str, str | Iterable[str]]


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
        return self._extend(atlas, _in_atlas(atlas, _base_words(atlas, base)))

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
        words = _in_atlas(atlas, _base_words(atlas, base))
        rules, _ = self._parse(atlas)
        if isinstance(base, str):
            # The base site's forms are the rules' input, so they are no evidence.
            source = {atlas.sites[atlas.site_index[base]]}
            rules = [attrs.evolve(rule, sites=rule.sites - source) for rule in rules]
        rows = agreements(atlas, words, rules, _deriver(rules))
        return Table(rows, "Agreement of each rule with the attested forms")

    def _parse(self, atlas: Atlas) -> tuple[list[Rule], set[str]]:
        return parse(self.text, atlas, self.sources[0].path.name if self.sources else "The rules")

    def _extend(self, atlas: Atlas, base: Mapping[str, Sequence[Word]]) -> Atlas:
        rules, covered = self._parse(atlas)
        derive = _deriver(rules)
        items = [*atlas.items, *(item for item in base if item not in atlas.item_index)]
        present = np.pad(atlas.present, [(0, 0), (0, len(items) - len(atlas.items))])
        rows = []
        for site in atlas.site_index.positions(sorted(covered)).tolist():
            numbers = [
                number for number, rule in enumerate(rules) if atlas.sites[site] in rule.sites
            ]
            for item in np.flatnonzero(~present[site]).tolist():
                derived = (derive(numbers, word)[-1] for word in base.get(items[item], ()))
                rows += [(site, item, word) for word in derived if word]
        variants = _with_derived(atlas.variants, rows, atlas.notation)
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


def _deriver(rules: Sequence[Rule]) -> Derive:
    @cache
    def apply(number: int, word: Word) -> Word:
        return rules[number].change.apply(word)

    def derive(numbers: Sequence[int], word: Word) -> list[Word]:
        history = [word]
        for number in numbers:
            history.append(apply(number, history[-1]))
        return history

    return derive


def _base_words(atlas: Atlas, base: Base) -> dict[str, list[Word]]:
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
    return by_item


def _in_atlas(atlas: Atlas, base: Mapping[str, list[Word]]) -> dict[str, list[Word]]:
    known = {item: words for item, words in base.items() if item in atlas.item_index}
    if not known:
        raise InputError(f"The atlas has none of the base's items, {listed(base)}.")
    return known


def _with_derived(
    old: Variants, rows: Sequence[tuple[int, int, Word]], notation: Notation
) -> Variants:
    if not rows:
        return old
    sites, items, words = zip(*rows, strict=True)
    typed = _typed(set(words), notation)
    forms, segments = zip(*map(typed.__getitem__, words), strict=True)
    merged = Variants.of(
        np.append(old.site, sites),
        np.append(old.item, items),
        [*map(old.forms.__getitem__, old.form.tolist()), *forms],
        [*map(old.segments.__getitem__, old.form.tolist()), *segments],
    )
    # Rows are only ever dropped from the new ones, where nothing but a space is left of a word.
    derived = np.append(old.derived, np.ones(len(merged) - len(old), bool))
    return attrs.evolve(merged, derived=derived)


def _typed(words: Iterable[Word], notation: Notation) -> dict[Word, tuple[str, str]]:
    """Spell each word, with its segments where the spelling alone would be split otherwise."""
    spell = cache(notation.spell)
    segments = {word: tuple(sound.mark + sound.letters for sound in word) for word in words}
    forms = ["".join(map(spell, sounds)) for sounds in segments.values()]
    read = notation.sounds(forms, [""] * len(forms))
    return {
        word: (
            forms[at],
            "" if read[at] == sounds else " ".join(spell(s).strip() or "_" for s in sounds),
        )
        for at, (word, sounds) in enumerate(segments.items())
    }
