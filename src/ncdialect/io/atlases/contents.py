"""What the lines of a table hold, and which of a wide table's are speech.

A line gets points for each sign of other content that it shows and most lines do not, and for its
header. With three it is no speech, and with two the reader asks. A header alone scores nothing.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import compress

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect._util.numerals import QUANTITY
from ncdialect.errors import Question, listed
from ncdialect.io.headers import NEVER_ITEMS, SEX, SYNONYMS, header_key, topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import ATTRIBUTE, IGNORE, SPEECH
from ncdialect.io.tables.sheet import Sheet
from ncdialect.io.tables.table import Table

IPA_LETTER = re.compile("[\u0250-\u02b8\u02c0\u02c8\u02cc\u02d0-\u02e9ŋθ¹⁴⁵\u1d00-\u1dbf]")
"""A letter or mark that ordinary spelling hardly ever has."""
YEAR = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?!\d)|(?<=\d\.)(?:1[5-9]|20)\d\d$")

# X-SAMPA shows in its own symbols, its stress and length marks, and a capital after small letters.
_PHONETIC = re.compile(
    IPA_LETTER.pattern + r'|[@{\\](?!\S*\.)|\w"\w|^["a-z][a-z"]*[A-Z]|[a-zA-Z]:(?![ /\d])'
)
_SAMPLE = 24
_START = 200  # This much of a cell tells its kind.
_SOME, _MOST = 0.3, 0.8

_FIGURE = (
    rf"{QUANTITY}(?:(?:/ |; ?){QUANTITY})*"
    r"|\d[-\d./:°º'′\"″ TNSEW–,;]+|(?:\d+\.? )?[^\W\d]+\.?,? \d{4}"
)
_BEFORE_NAME = re.compile(r"^(?:\d+\W+|(?:de|van|von|'t) |d')")
_SIGNS: dict[str, Callable[[str], object]] = {
    "figure": re.compile(_FIGURE).fullmatch,
    "time": re.compile(
        r"\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|.*\d:\d\d"
        r"|[0-3]?\d(?:-[^\W\d]{3}-|\.[01]\d\.|/[0-3]?\d/)\d\d(?:\d\d)?$"
        r"|(?:\d\d?\.? [^\W\d]+\.?|[^\W\d]+\.? \d\d?,) \d{4}"
    ).match,
    "link": re.compile(
        r"(?:\w+://|www\.|[A-Z]:\\|\.\.?/|/\w+/\w+/).+|\S+@\S+\.[a-z]{2,3}"
        r"|.+\.(?i:wav|mp3|flac|pdf|jpe?g|png|eaf|txt|[ct]sv|xml|textgrid)"
    ).fullmatch,
    "code": re.compile(r"\d\d").search,
    "digit": re.compile(r"\d").search,
    "full name": re.compile(r"[A-Z]\. ?[A-Z]|[A-Z][a-z]+ (?:[a-z]+ )?[A-Z][a-z]{2}").search,
    "capital": lambda cell: _BEFORE_NAME.sub("", cell)[:1].isupper(),
    "phrase": re.compile(r"[^\W\d]{3,},? [^\W\d]+ [^\W\d]").match,
    "latin": re.compile("[ -~]*[A-Za-z][ -~]*").fullmatch,
    "letter": re.compile(r"[^\W\d]").match,
}
_FLAGS = ({"m", "f"}, {"m", "w"}, {"male", "female"}, {"yes", "no"}, {"y", "n"}, {"true", "false"})
BLOCK = 30
"""So many rows and columns show what a table is like."""

_LETTERS = 10  # This much of a form is compared.
_SLOTS = 251
_SHARPNESS = 4  # Only near matches count, as a site's unrelated words share its common letters.
_FEW_ANSWERS = 10
_STRANGE = 0.55
_NO_LETTERS = str.maketrans("", "", "[]/ˈˌ'\"ː:-–—? ")
SURE, DOUBTFUL = 3, 2

_POINTS = {
    **dict.fromkeys(["figure", "link", "code", "full name", "time"], SURE),
    **dict.fromkeys(["capital", "digit", "phrase", "flag", "latin", "letter"], DOUBTFUL),
    **dict.fromkeys(["measured", "fraction"], DOUBTFUL),
}
_OF_CODES = ("time", "link", "measured", "fraction")
_OF_WORDS = tuple(sign for sign in _POINTS if sign not in ("measured", "fraction", "letter"))
_OF_NAMES = {"capital", "full name", "phrase", "latin"}  # An item such as "Peter" has them too.
_USUAL_IF_SOME = ("capital", "digit", "code", "full name", "phrase")
_OF_PLACES = ("site", "group", "place", "code")
_OF_SITES = (*_OF_PLACES, "name", "speaker", "period", "trait")
_OF_ITEMS = ("item", "gloss", "number", "code", "of forms", "remark")
_COMPARED = 40


def sample_of(sheet: Sheet, column: int) -> list[str]:
    """Return some of a column's filled cells, from all parts of it."""
    codes = sheet.codes[column]
    codes = codes[codes != 0]
    cells = sheet.decoded(codes[:: len(codes) // _SAMPLE + 1])
    return [cell for cell in cells if cell not in NO_VALUES]


def shows(sign: str, cells: Sequence[str], share: float | None = None) -> bool:
    """Tell whether a share of some cells, and at least one, shows a sign of being no speech.

    >>> shows("figure", ["1962", "12.5"]), shows("full name", ["A. Meyer", "Meyer"])
    (True, False)
    """
    if sign == "flag":
        return set(map(str.casefold, cells)) in _FLAGS
    if sign == "measured":  # These two tell years and measurements from the codes of categories.
        return len(set(cells)) > max(0.8 * len(cells), 5) and shows("figure", cells)
    if sign == "fraction":
        has_fraction = any(cell.replace(",", ".").partition(".")[2].strip("0") for cell in cells)
        return (has_fraction or are_years(cells)) and shows("figure", cells)
    test, share = _SIGNS[sign], (_SOME if sign == "phrase" else _MOST) if share is None else share
    return sum(bool(test(cell[:_START])) for cell in cells) >= max(share * len(cells), 1)


def is_phonetic(cells: Sequence[str]) -> bool:
    """Tell whether cells show themselves to be transcriptions."""
    return bool(IPA_LETTER.search("".join(cells))) or phonetic_share(cells) >= _SOME


def are_names(cells: Sequence[str]) -> bool:
    """Tell whether cells are written as the names of places are."""
    return shows("capital", cells) and not (shows("code", cells) or phonetic_share(cells) > 0.5)


def are_never_sites(header: str, cells: Sequence[str]) -> bool:
    """Tell whether a column holds timestamps, paths, degrees, or the sex or age of speakers."""
    if header_key(header) in SEX.split():
        return True
    is_number = topic_of(header) in ("trait", "period", "lat", "lon") and shows("figure", cells)
    return is_number or any(shows(sign, cells) for sign in ("time", "link", "flag"))


def without_false_sites(table: Table) -> list[str]:
    """Blank the headers for a site that stand over paths or timestamps, if another is left."""
    sites = [c for c, name in enumerate(table.header) if header_key(name) in SYNONYMS["site"]]
    false = [c for c in sites if are_never_sites(table.header[c], sample_of(table.body, c))]
    return ["" if c in false and false != sites else name for c, name in enumerate(table.header)]


def are_years(cells: Sequence[str]) -> bool:
    """Tell whether cells are years, or dates that have one."""
    return bool(cells) and all(map(YEAR.search, cells))


def phonetic_share(cells: Sequence[str]) -> float:
    """Return the share of cells that show themselves to be IPA or X-SAMPA."""
    return sum(map(bool, map(_PHONETIC.search, cells))) / max(len(cells), 1)


def lacks_phonetics(cells: Sequence[str], usual_share: float) -> bool:
    """Tell whether different words are too many to have no phonetic symbol by chance."""
    chance = (1 - min(usual_share, 0.7)) ** len(set(cells))
    return chance < 1e-3 and not phonetic_share(cells)


def _profiles(body: Sheet, columns: list[int]) -> Floats:
    """Return a unit vector for each cell of the first rows (rows × columns × slots).

    It marks the cell's letters and pairs of letters, so that the product of two is 1 for equal
    cells and about 0 for unrelated ones. A number is compared whole.
    """
    block = body.codes[columns, :BLOCK].T
    texts, place = body.distinct(block.ravel())
    texts = ["" if t in NO_VALUES else t.partition(" (")[0].translate(_NO_LETTERS) for t in texts]
    texts = [chr(code % 50_000 + 1) if t[:1].isdigit() else t for code, t in enumerate(texts)]
    points = np.array(texts, f"U{_LETTERS}").view(np.uint32).reshape(-1, _LETTERS)
    text, at = np.nonzero(points)
    pairs = points * 31 + np.pad(points[:, :-1], ((0, 0), (1, 0))) * 977
    vectors = np.zeros((len(texts), _SLOTS), np.float32)
    vectors[text, points[text, at] % _SLOTS] = vectors[text, pairs[text, at] % _SLOTS] = 1
    vectors /= np.sqrt(vectors.sum(axis=1, keepdims=True).clip(1))
    return np.asarray(vectors[place].reshape(*block.shape, _SLOTS))


def _likeness(cells: Floats) -> Floats:
    """Compare the different cells in each row (rows × columns × columns)."""
    return np.asarray(cells @ cells.transpose(0, 2, 1) * (1 - np.eye(cells.shape[1])))


def odds_of_rows(body: Sheet, columns: list[int]) -> float:
    """Return how many times as much the cells of a row are alike as those of a column.

    The forms of one item resemble each other, so this shows the way that a table runs.
    """
    block = body.codes[columns, :BLOCK]
    answers, rows = len(np.unique(block)), block.shape[1]
    are_shared = answers < sum(len(set(row)) for row in block.T.tolist()) - rows / 2
    if answers <= rows or (answers <= _FEW_ANSWERS and are_shared):
        return 1  # Where all items share a few answers, a site may well keep to one of them.
    cells = _profiles(body, columns)
    alike, pairs = [], []
    for lines in cells, cells.transpose(1, 0, 2):
        filled = lines.any(axis=2).sum(axis=1)
        alike.append(float((_likeness(lines) ** _SHARPNESS).sum()) / 2)
        pairs.append(float(filled @ (filled - 1)) / 2)
    if not min(pairs):
        return 1
    # Each side is granted one alike pair, so that a few decide nothing.
    granted = 1 / min(pairs)
    return (alike[0] / pairs[0] + granted) / (alike[1] / pairs[1] + granted)


def _strangers(body: Sheet, columns: list[int]) -> set[int]:
    """Return the columns that are far less like the rest of their rows than the others are."""
    cells = _profiles(body, columns)
    filled = cells.any(axis=2).sum(axis=0)
    nearest = _likeness(cells).max(axis=2).sum(axis=0) / filled.clip(1)
    return set(compress(columns, nearest < _STRANGE * np.sort(nearest)[len(nearest) // 2]))


class ItemScores:
    """Scores the columns that may be items, where rows are sites, against the usual forms."""

    def __init__(self, table: Table, columns: Sequence[int], is_categorical: bool) -> None:
        self.table = table
        self.samples = {column: sample_of(table.body, column) for column in columns}
        filled = {column: cells for column, cells in self.samples.items() if cells}
        plain = [filled[c] for c in filled if not topic_of(table.header[c])] or [*filled.values()]
        plain = plain[:: len(plain) // _COMPARED + 1]
        spoken = list(filter(is_phonetic, plain))
        self.phonetic = len(spoken) / (len(plain) or 1)
        forms = spoken if self.phonetic >= 0.3 else plain
        answers, is_coded = {cell for cells in forms for cell in cells}, _are_coded(forms)
        # A few answers that serve for all the items are categories, or single sounds.
        self.are_codes = is_coded or is_categorical or len(answers) < min(len(forms), _FEW_ANSWERS)
        self.signs = {*_OF_CODES, *["letter"] * is_coded} if self.are_codes else set(_OF_WORDS)
        if self.phonetic >= 0.3 and not IPA_LETTER.search("".join(answers)):
            self.signs -= {"capital", "digit"}  # X-SAMPA's sounds.
        if any(letter.isalpha() and letter < "\u0370" for letter in set("".join(answers))):
            self.signs -= {"latin"}
        self.is_usual = cache(lambda sign: _is_usual(sign, forms))

    @cached_property
    def letters(self) -> Counter[str]:
        """How many columns have each letter."""
        return Counter(c for cells in self.samples.values() for c in set("".join(cells)))

    def of(self, column: int) -> int:
        header, cells = self.table.header[column], self.samples[column]
        topic, is_spoken = topic_of(header), is_phonetic(cells)
        said = 2 if header_key(header) in NEVER_ITEMS else int(bool(topic))
        is_sparse = topic == "remark" and 2 * len(cells) < min(len(self.table.body), 20)
        if said == 2 and (is_sparse or not cells):
            return SURE
        if is_sparse and cells and not is_spoken and self.phonetic >= _MOST:
            return SURE
        if not cells or (is_spoken and not topic):
            return 0
        # The forms of one word mostly begin alike, and the names of people do not.
        initial, times = Counter(cell[0].lower() for cell in cells).most_common(1)[0]
        are_labels = len({cell[0] for cell in cells}) == len(set(cells)) > 1  # north, south
        foreign = [self.letters[letter] == 1 for letter in set("".join(cells))]
        is_apart = (topic and are_labels) or all(foreign) or shows("flag", cells)
        is_one_word = times >= 0.6 * len(cells) and not is_apart
        echoes = is_one_word and initial == header[:1].lower()
        signs = self.signs - _OF_NAMES if echoes else self.signs
        signs = signs if topic or self.phonetic >= 0.3 else signs - {"phrase"}
        found = {sign for sign in signs if shows(sign, cells) and not self.is_usual(sign)}
        points = max(map(_POINTS.__getitem__, found), default=0) + (len(found) > 1)
        if not (is_spoken or echoes) and self.phonetic >= (0.3 if points else 0.8):
            points += 1 + (sum(foreign) >= 4 and len(cells) >= 5 and len(self.samples) >= 8)
        may_be_name = is_one_word and found == {"capital"} and len(set(cells)) > 1
        if not topic and (may_be_name or (max(map(len, cells)) == 1 and "figure" not in found)):
            return min(points, DOUBTFUL)  # Monday has a capital, and m and f are sounds too.
        if points and (points + said >= SURE or not is_one_word):
            return points + said
        # The cells show little, but may bear out the header.
        is_varied = len(set(cells)) >= max(0.9 * len(cells), 5) and not (is_one_word or is_spoken)
        may_be_places = not echoes and (are_names(cells) or (points and times == len(cells)))
        may_be_remarks = topic == "remark" and len(set(cells)) == 1 and not (is_spoken or echoes)
        if (said == 2 and (is_varied or may_be_remarks)) or (topic in _OF_PLACES and may_be_places):
            return DOUBTFUL
        if self.are_codes and topic in _OF_SITES and header.isalpha():
            return DOUBTFUL
        return int(topic in (*_OF_PLACES, "trait") and not is_spoken)


def _are_coded(forms: list[list[str]]) -> bool:
    return 2 * sum(shows("figure", cells) for cells in forms) > len(forms)


def _is_usual(sign: str, forms: list[list[str]]) -> bool:
    """Tell whether many columns of forms have a sign, as they do tone numbers or capitals."""
    if sign in _USUAL_IF_SOME:
        having = sum(shows(sign, cells, 0) for cells in forms)
        return having > max(1, len(forms) / 4) or 2 * having >= len(forms)
    having = sum(shows(sign, cells) for cells in forms)
    most = len(forms) / 2 if sign in ("figure", "letter") else max(1, len(forms) / 3)
    return having > most or having == len(forms)


def site_scores(table: Table, columns: Sequence[int]) -> dict[int, int]:
    """Score the columns that may be sites, where rows are items."""
    body = table.body
    edges = list(dict.fromkeys([*columns[: BLOCK // 2], *columns[-BLOCK // 2 :]]))
    topics = {column: topic_of(table.header[column]) for column in columns}
    samples = {column: sample_of(body, column) for column in edges}
    strangers, forms = _strangers(body, edges), list(filter(None, samples.values()))
    spoken = list(filter(is_phonetic, forms))
    usual_share = float(np.sort([0, *map(phonetic_share, spoken)])[(len(spoken) + 3) // 4])
    is_coded = _are_coded(forms)
    is_repetitive = 2 * sum(map(_is_repetitive, forms)) > len(forms)
    # In a list that compares languages, one that is headed "Spanish" is a site like the rest.
    are_languages = 2 * list(topics.values()).count("gloss") >= len(columns)

    def score(column: int) -> int:
        header, topic, is_strange = table.header[column], topics[column], column in strangers
        cells = samples[column] if column in samples else sample_of(body, column)
        is_gloss = topic == "gloss" and not are_languages
        is_plain = is_gloss or not header or header_key(header) in NEVER_ITEMS
        said = 2 if is_plain else int(topic in _OF_ITEMS)
        if topic == "remark" and 2 * np.count_nonzero(body.codes[column]) <= len(body):
            return said + 1
        if not cells:
            return SURE * is_plain
        if is_phonetic(cells):
            return min(said + 1, DOUBTFUL) if said and is_strange else 0
        if shows("link", cells) or shows("letter" if is_coded else "figure", cells):
            # Unless most lines have the same few answers, such as 0 among + and -.
            return SURE * (2 * sum({*cells} <= {*others} for others in forms) <= max(len(forms), 4))
        is_spelled = len(spoken) > (0.3 if said else 0.75) * len(forms)
        is_spelled = is_spelled and lacks_phonetics(cells, usual_share)
        shared = sum(any(cell in others for others in spoken) for cell in cells) * is_spelled
        points = 2 * (is_spelled and shared < 0.1 * len(cells)) + is_strange
        points += _is_repetitive(cells) and not is_repetitive
        if 4 * len(spoken) > 3 * len(forms) and (topic in ("item", "gloss") or is_strange):
            return max(points + said if points and said else 0, DOUBTFUL)
        # Without a header to say so, it may be a site in ordinary spelling.
        return points and (points + said if said else min(points, DOUBTFUL))

    return {column: score(column) for column in columns}


def _is_repetitive(cells: list[str]) -> bool:
    """A site has a different word for most items, and there are only a few word classes."""
    return len(cells) >= 5 and 5 * len(set(cells)) <= 2 * len(cells)


def roles_by_score(
    table: Table, scores: Mapping[int, int], other: str, labels: int = 0
) -> dict[int, str]:
    """Give each line the role of speech or the `other` one, or ask.

    Descriptions stand before or after the forms. So a weak sign counts beside them, and a line
    amid the forms is never left out unasked unless its header agrees.
    """
    before = [c for c in scores if c < labels < len(scores) / 2]
    at_edges = {column for column in before if not is_phonetic(sample_of(table.body, column))}
    for inwards in [c for c in scores if c not in before], list(scores)[::-1]:
        for place, column in enumerate(inwards):
            if scores[column] < (1 if place and other != IGNORE else DOUBTFUL):
                break
            at_edges.add(column)

    def is_doubtful(column: int) -> bool:
        if column in at_edges:
            return scores[column] < SURE
        if topic_of(table.header[column]):
            return scores[column] == (DOUBTFUL if other == IGNORE else SURE)
        return other != IGNORE and scores[column] >= SURE

    if not (asked := sorted(filter(is_doubtful, scores), key=lambda column: -scores[column])):
        return {column: other if score >= SURE else SPEECH for column, score in scores.items()}
    # In a table that was turned, numbers would be taken for those of the file's columns.
    names = [table.header[c] if table.body.cell_name else table.option_for(c) for c in asked]
    cells = sample_of(table.body, asked[0])
    is_group = other == ATTRIBUTE and [topic_of(table.header[c]) for c in asked] == ["group"]
    first, titles = table.title(asked[0]), ", ".join(map(table.title, asked))
    answers = [
        (f"{titles} is no speech", {"columns": {"group" if is_group else other: names}}),
        (f"{titles} is speech", {"columns": {SPEECH: names}}),
    ]
    if names[1:]:
        only = {other: names[:1], SPEECH: names[1:]}
        answers.append((f"only {first} is no speech", {"columns": only}))
    n_values = table.body.n_values
    if other == ATTRIBUTE and are_names(cells) and n_values(asked[0]) > n_values(labels):
        answers.insert(0, (f"{first} names the sites", {"columns": {"site": names[:1]}}))
    raise Question(
        f"{table.name}: {first}, with {listed(dict.fromkeys(cells), 3)}, may or may not be speech.",
        answers,
    )
