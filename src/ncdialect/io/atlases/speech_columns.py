"""Tell the columns of a wide table that hold speech from those that describe its rows."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import compress

import attrs
import numpy as np

from ncdialect.errors import InputError, listed
from ncdialect.io.atlases.contents import (
    IPA_LETTER,
    Content,
    are_years,
    content_of,
    lacks_phonetics,
    phonetic_share,
    sample_of,
)
from ncdialect.io.atlases.likeness import BLOCK, strangers
from ncdialect.io.headers import NEVER_ITEMS, header_key, topic_of
from ncdialect.io.options import ATTRIBUTE, IGNORE, SPEECH, column_option
from ncdialect.io.tables.sheet import Sheet

_UNSURE = "unsure"
_FULL_NAME = r"[A-Z]\. ?[A-Z]|[A-Z][a-z]+ (?:[a-z]+ )?[A-Z][a-z]{2}"
_FIGURES = (Content.NUMBERS, Content.DATES, Content.LINKS)
_WORDS = (Content.LETTERS, Content.NAMES, Content.PROSE)
_OF_SITES = ("site", "group", "place", "name", "speaker", "period", "trait", "code", "lat", "lon")
_OF_ITEMS = ("item", "number", "code")


@attrs.frozen
class _Column:
    """The evidence on one column: its header, and a sample of its cells."""

    header: str
    topic: str
    cells: list[str]
    content: Content
    is_stranger: bool
    """Where rows are items, its cells are unlike the others in their rows."""

    @property
    def is_capitalised(self) -> bool:
        return 2 * sum(cell[0].isupper() for cell in self.cells) > len(self.cells)

    @property
    def is_one_word(self) -> bool:
        """The forms of one word mostly begin alike, and the names of people do not."""
        initials = Counter(cell[0] for cell in self.cells)
        return max(initials.values(), default=0) >= 0.6 * len(self.cells)

    @property
    def echoes_header(self) -> bool:
        """The item "Peter" is a name at every site."""
        initial = self.header[:1].lower()
        return self.is_one_word and any(cell[0].lower() == initial for cell in self.cells)

    @property
    def is_measured(self) -> bool:
        """Years and coordinates are no category codes."""
        is_varied = len(set(self.cells)) > max(0.8 * len(self.cells), 3)
        return self.content in _FIGURES and (are_years(self.cells) or is_varied)


@attrs.frozen(slots=False)
class _Table:
    """What the columns are like as a whole, against which one of them may stand out."""

    columns: Sequence[_Column]
    is_declared_categorical: bool

    @cached_property
    def _contents(self) -> Counter[Content]:
        filled = [column for column in self.columns if column.cells]
        plain = [column for column in filled if not column.topic]
        return Counter(column.content for column in plain or filled)

    def share(self, *contents: Content) -> float:
        return sum(self._contents[content] for content in contents) / (self._contents.total() or 1)

    @cached_property
    def is_phonetic(self) -> bool:
        return self.share(Content.PHONETICS) >= 0.3

    @cached_property
    def is_ipa(self) -> bool:
        return self.is_phonetic and bool(IPA_LETTER.search("".join(self._columns_with)))

    @cached_property
    def is_all_phonetic(self) -> bool:
        return self.share(Content.PHONETICS) >= 0.8

    @cached_property
    def is_coded(self) -> bool:
        return self.share(Content.NUMBERS) > 0.5 and not self.is_phonetic

    @property
    def is_categorical(self) -> bool:
        return self.is_declared_categorical or self.is_coded

    @cached_property
    def has_positions(self) -> bool:
        topics = {column.topic for column in self.columns if column.content in _FIGURES}
        return {"lat", "lon"} <= topics

    @cached_property
    def _forms(self) -> list[list[str]]:
        return [c.cells for c in self.columns if c.content not in _FIGURES and not c.topic]

    @cached_property
    def is_in_other_script(self) -> bool:
        is_foreign = [min(cell[0] for cell in cells) > "\u0370" for cells in self._forms if cells]
        return sum(is_foreign) >= max(0.8 * len(is_foreign), 3)

    @cached_property
    def _has_digit_sounds(self) -> bool:
        having = sum(
            bool(re.search(r"[a-zA-Z:]\d(?!\d)", " ".join(cells))) for cells in self._forms
        )
        return having > 1 and not self.is_ipa

    def is_usual(self, pattern: str) -> bool:
        """Tell whether many columns of forms have something, as they do tone numbers."""
        having = sum(bool(re.search(pattern, "\n".join(cells))) for cells in self._forms)
        return having > max(1, len(self._forms) / 4)

    @cached_property
    def has_capitals(self) -> bool:
        """So have German nouns, X-SAMPA, and forms that a spreadsheet has capitalised."""
        having = sum(any(cell[0].isupper() for cell in cells) for cells in self._forms)
        return having > max(1, len(self._forms) / 4) or self.share(Content.NAMES) >= 0.5

    @cached_property
    def phonetic_share(self) -> float:
        shares = [phonetic_share(c.cells) for c in self.columns if c.content is Content.PHONETICS]
        return float(np.quantile(shares, 0.25)) if self.is_phonetic else 0

    @cached_property
    def _columns_with(self) -> Counter[str]:
        return Counter(letter for column in self.columns for letter in set("".join(column.cells)))

    def has_foreign_letters(self, column: _Column) -> bool:
        """Tell whether a column spells words with several letters that no transcription has."""
        if not self.is_all_phonetic or column.content not in _WORDS or phonetic_share(column.cells):
            return False
        own = [letter for letter in set("".join(column.cells)) if self._columns_with[letter] == 1]
        return len(own) >= 4 and len(column.cells) >= 5 and len(self.columns) >= 8

    def stands_out(self, column: _Column) -> bool:
        """Tell whether a column's cells are of a kind that this table's forms are not."""
        if self.is_categorical:
            return column.content in (Content.DATES, Content.LINKS) and not column.is_one_word
        if self.is_in_other_script and "".join(column.cells).isascii():
            return True
        if column.content is Content.CODES:
            digits = r"\d\d" if all(re.search(r"\d\d", c) for c in column.cells) else r"\d"
            if digits == r"\d" and self._has_digit_sounds and not column.topic:
                return False  # X-SAMPA has digits for some sounds.
            is_usual = self.is_usual(digits) or self.share(Content.CODES) >= 0.5
            return not is_usual or (column.is_capitalised and not self.has_capitals)
        if column.content is Content.NAMES:
            if all(re.search(_FULL_NAME, cell) for cell in column.cells):
                return not (self.is_usual(_FULL_NAME) or column.echoes_header)
            return self.is_ipa and not (self.has_capitals or column.echoes_header)
        if column.content is Content.FLAGS:
            return self.is_phonetic
        return column.content in _FIGURES and (
            self.is_phonetic or self.share(column.content) <= 0.5
        )


_Rule = tuple[Callable[[_Column, _Table], bool], str]


def _is_never_an_item(column: _Column, _: _Table) -> bool:
    is_spoken = column.content is Content.PHONETICS and not column.is_capitalised
    is_remark = column.topic == "remark" and header_key(column.header).endswith(("s", "en"))
    return (is_remark and column.header.isalpha()) or (
        header_key(column.header) in NEVER_ITEMS and not is_spoken
    )


def _is_as_its_header_says(column: _Column, table: _Table) -> bool:
    """A year that is a number, or a name with a capital, is not the word for "year" or "name"."""
    if not column.topic or table.is_categorical:
        is_position = column.topic in ("lat", "lon") and table.has_positions
        return is_position or (bool(column.topic) and column.is_measured)
    if column.content is Content.NAMES:
        is_odd = table.is_phonetic or not table.has_capitals
        return table.is_ipa or (is_odd and not column.echoes_header)
    if column.topic == "remark":
        has_odd_spaces = " " in "".join(column.cells) and not table.is_usual(" ")
        is_odd = table.is_all_phonetic or has_odd_spaces or column.content is Content.PROSE
        return is_odd and not column.echoes_header
    numbers = sum(map(str.isdigit, column.cells))
    return column.content is Content.FLAGS or 2 * numbers > len(column.cells)


def _may_describe_sites(column: _Column, table: _Table) -> bool:
    if table.is_categorical:
        return column.topic in _OF_SITES and column.header.isalpha()
    is_of_place = column.topic in ("group", "place", "site", "code")
    if column.content is Content.NAMES and not column.echoes_header:
        is_odd = column.topic in _OF_SITES or not (table.has_capitals or table.is_phonetic)
        return is_of_place or (is_odd and not column.is_one_word)
    if column.content is Content.FLAGS:
        return table.share(Content.FLAGS) < 0.25 and not table.is_usual(r"(?m)^\w$")
    is_plain = column.content is Content.LETTERS and table.is_all_phonetic
    return is_plain and is_of_place and not column.is_one_word


def _is_measured_among_codes(column: _Column, table: _Table) -> bool:
    if not (table.is_categorical and column.is_measured) or column.is_one_word:
        return False
    return 3 * sum(other.is_measured for other in table.columns) < len(table.columns)


# For a column that may be an item. The first rule that holds decides; if none does, it is speech.
_ITEM_RULES: tuple[_Rule, ...] = (
    (_is_never_an_item, ATTRIBUTE),
    (lambda column, _: column.content in (Content.PHONETICS, Content.NOTHING), SPEECH),
    (lambda column, table: table.stands_out(column), ATTRIBUTE),
    (_is_as_its_header_says, ATTRIBUTE),
    (lambda column, table: column.topic == "group" and table.has_positions, ATTRIBUTE),
)
# Descriptions stand before or after the forms, so weaker signs count only there.
_ITEM_RULES_AT_EDGE: tuple[_Rule, ...] = (
    (lambda c, table: c.content is Content.PROSE and table.is_all_phonetic, ATTRIBUTE),
    (lambda c, table: c.topic in _OF_SITES and table.has_foreign_letters(c), ATTRIBUTE),
    (lambda c, table: not c.is_one_word and table.has_foreign_letters(c), _UNSURE),
    (_is_measured_among_codes, ATTRIBUTE),
    (_may_describe_sites, _UNSURE),
)


def _is_spelled(column: _Column, table: _Table) -> bool:
    if column.content not in _WORDS or not lacks_phonetics(column.cells, table.phonetic_share):
        return False
    elsewhere = {
        cell
        for other in table.columns
        if other.content is Content.PHONETICS
        for cell in other.cells
    }
    return len(elsewhere.intersection(column.cells)) < 0.1 * len(column.cells)


def _describes_items(column: _Column, _: _Table) -> bool:
    """A site may be called Sana or La Source, but then it has forms like its neighbours'."""
    is_site = column.content is Content.PHONETICS and not column.is_stranger
    return column.topic in ("of forms", "remark") or (column.topic in _OF_ITEMS and not is_site)


def _is_gloss(column: _Column, table: _Table) -> bool:
    """In a list that compares languages, one that is headed "Spanish" is a site like the rest."""
    is_lone = 2 * sum(other.topic == "gloss" for other in table.columns) < len(table.columns)
    return column.topic == "gloss" and (
        (is_lone and column.is_stranger) or _is_spelled(column, table)
    )


# The same for a column that may be a site.
_SITE_RULES: tuple[_Rule, ...] = (
    (_is_never_an_item, IGNORE),
    (_describes_items, IGNORE),
    (lambda column, _: column.content in (Content.PHONETICS, Content.NOTHING), SPEECH),
    (lambda column, table: column.content not in _WORDS and table.stands_out(column), IGNORE),
    (_is_gloss, IGNORE),
    (lambda c, table: table.is_coded and c.content in _WORDS, IGNORE),
)
_SITE_RULES_AT_EDGE: tuple[_Rule, ...] = ((_is_spelled, _UNSURE),)


def speech_or_not(
    body: Sheet,
    header: Sequence[str],
    columns: Sequence[int],
    given: Mapping[int, str],
    *,
    are_sites: bool,
    is_categorical: bool,
) -> dict[int, str]:
    """Give each of a wide table's columns a role. `given` holds those that are settled."""
    free = [column for column in columns if given.get(column, SPEECH) == SPEECH]
    samples = [sample_of(body, column) for column in free]
    edges = list(dict.fromkeys(free[: BLOCK // 2] + free[-BLOCK // 2 :]))
    strange = set(compress(edges, strangers(body, edges))) if are_sites and free else ()
    evidence = {
        column: _Column(
            header[column], topic_of(header[column]), cells, content_of(cells), column in strange
        )
        for column, cells in zip(free, samples, strict=True)
    }
    table = _Table(list(evidence.values()), is_categorical)
    rules, edge_rules = (
        (_SITE_RULES, _SITE_RULES_AT_EDGE) if are_sites else (_ITEM_RULES, _ITEM_RULES_AT_EDGE)
    )

    def judged(column: int, rules: Sequence[_Rule]) -> str:
        own = evidence[column]
        return given.get(column) or next(
            (role for holds, role in rules if holds(own, table)), SPEECH
        )

    roles = {column: given.get(column) or judged(column, rules) for column in columns}
    for inwards in free, free[::-1]:
        for column in inwards:
            if roles[column] == SPEECH:
                roles[column] = judged(column, edge_rules)
            if roles[column] == _UNSURE:
                raise _unsure(body, evidence[column], are_sites)
            if roles[column] == SPEECH:
                break
    return roles


def _unsure(body: Sheet, column: _Column, are_sites: bool) -> InputError:
    other = IGNORE if are_sites else "group" if column.topic == "group" else ATTRIBUTE
    return InputError(
        f"{body.name}: {column.header!r}, with {listed(dict.fromkeys(column.cells), 3)}, may or "
        f"may not be speech. If it is, pass {column_option(SPEECH, column.header)}; "
        f"if not, {column_option(other, column.header)}."
    )
