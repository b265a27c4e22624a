"""Find the column that names the rows of a wide table."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ncdialect.errors import InputError, listed
from ncdialect.io.atlases.contents import Content, content_of, phonetic_share, sample_of
from ncdialect.io.atlases.likeness import BLOCK, odds_of_rows, strangers
from ncdialect.io.headers import OF_ITEMS, OF_SITES, SYNONYMS, header_key, topic_of
from ncdialect.io.options import column_option
from ncdialect.io.sites.places import Places, count_known
from ncdialect.io.tables.sheet import Sheet

_ROW_NUMBER = re.compile(r"(?P<letters>[^\W\d]{1,2})?\d+(?:\.\d*|[a-z)])?")


def label_column(
    header: list[str], body: Sheet, given: Mapping[int, str], site_files: Sequence[Places]
) -> tuple[int, list[int]]:
    """Return the column that labels the rows, and the running numbers before it."""
    named = [column for column, role in given.items() if role in ("site", "item")]
    is_filled = np.count_nonzero(body.codes, axis=1)
    used = [
        column
        for column, name in enumerate(header)
        if (is_filled[column] or header_key(name) in SYNONYMS["site"])
        and (column in named or column not in given)
    ]
    if not used:
        raise InputError(f"{body.name} has no column left to name its rows.")

    def known(column: int) -> int:
        return count_known(body.decoded(body.codes[column]), site_files)

    skipped = []
    while len(used) > 2 and used[0] not in named and known(used[0]) <= known(used[1]):
        if not _only_numbers_rows(header, body, used, may_ask=not named):
            break
        skipped.append(used.pop(0))
    if named:
        return named[0], skipped
    if known(used[0]) and topic_of(header[used[0]]) != "speaker":
        return used[0], skipped
    later = (column for column in used[1:] if _has_better_labels(header, body, column, used[0]))
    return next(later, used[0]), skipped


def _only_numbers_rows(header: list[str], body: Sheet, used: list[int], may_ask: bool) -> bool:
    """Tell whether the first column numbers the names in the second, and is no name itself."""
    first, second, *rest = used
    numbers = list(map(_ROW_NUMBER.fullmatch, sample_of(body, first)))
    topic, following = topic_of(header[first]), topic_of(header[second])
    is_site = header_key(header[first]) in SYNONYMS["site"]
    if numbers.count(None) > 0.2 * len(numbers) or is_site or topic in ("speaker", "period"):
        return False
    names = sample_of(body, second)
    content, are_distinct = content_of(names), len(set(names)) >= max(0.9 * len(names), 3)
    if not any(number["letters"] for number in numbers if number):  # K12 may be a site's code.
        if not header[second] or header_key(header[second]) == "unnamed0":
            return True
        if following in (*OF_SITES, *OF_ITEMS):
            return (
                content is not Content.PHONETICS or following == "site" or body.counts_rows(first)
            )
        # Under an unknown header, names are all different and not written as the forms are.
        forms = {content_of(sample_of(body, column)) for column in rest[-5:]}
        is_plain = content is Content.LETTERS and len(names) > 5 and forms == {Content.PHONETICS}
        if are_distinct and (is_plain or (content is Content.NAMES and content not in forms)):
            return True
    # Where rows are items, the second column has glosses or the first site's forms.
    if not are_distinct or content in (Content.PHONETICS, Content.NUMBERS):
        return False
    if odds_of_rows(body, rest[:BLOCK]) < 2:
        return False
    if not header[second] or following in OF_ITEMS or strangers(body, used[1:BLOCK])[0]:
        return True
    if topic in OF_ITEMS or not may_ask:
        return False
    raise InputError(
        f"{body.name}: {header[second]!r}, with {listed(names, 3)}, may be a site or name the "
        f"items. If it is a site, pass {column_option('item', first + 1)}; "
        f"if not, {column_option('item', header[second])}."
    )


def _has_better_labels(header: list[str], body: Sheet, column: int, first: int) -> bool:
    """Tell whether a later column names the rows, where the first has codes, speakers or forms."""
    key, topic = header_key(header[column]), topic_of(header[first])
    is_gloss = key in SYNONYMS["item"] or topic_of(header[column]) == "gloss"
    if not (key in SYNONYMS["site"] or is_gloss) or topic in OF_ITEMS or not header[first]:
        return False
    own, before = (content_of(sample_of(body, c)) for c in (column, first))
    names, others = (len(np.unique(body.codes[c])) for c in (column, first))
    if is_gloss:
        cells = sample_of(body, first)
        are_forms = (
            not topic and phonetic_share(cells) > 0.5 and not any(c[0].isupper() for c in cells)
        )
        return (
            (are_forms or (topic in ("number", "code", "of forms") and column <= first + 2))
            and own is not Content.PHONETICS
            and names >= 0.9 * len(body)
        )
    if topic == "site":
        return own is Content.NAMES and names > others
    if key == "site":
        return own is not Content.PHONETICS or topic not in OF_SITES
    is_described = topic == "speaker" or before is not Content.NAMES or names > others
    return (
        own is Content.NAMES
        and is_described
        and (topic in ("speaker", "period") or names >= others)
    )
