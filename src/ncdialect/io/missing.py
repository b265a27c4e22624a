"""The ways in which people and programs write that there is no form."""

import re

PLACEHOLDERS = frozenset(
    "- -- --- – — − ? ?? ??? . .. ... … * _ / ∅ n/a N/A n.a. N.A. n.d. k.A. <NA> \\N "  # noqa: SIM905
    "#N/A #NA #NV #NAME? #VALUE! #REF! #DIV/0! #NULL! #NUM!".split()
)
"""Never a word."""

PUNCTUATION = re.compile(r"\0([-‐-―−_?.…*/\\∅×=+#!()\[\] ]+)(?=\0)")
"""Finds the forms, each between NULs, that are only a run of dashes or the like."""

PHRASES = frozenset(
    f"{opening}{spelled}{closing}"
    for phrase in (
        *("no answer", "no data", "no response", "no entry", "no form", "no word"),
        *("not asked", "not known", "not recorded", "not elicited", "not available"),
    )
    for spelled in (phrase, phrase.capitalize(), phrase.upper())
    for opening, closing in (("", ""), "()", "[]")
) | {
    f"{opening}{word}{closing}"
    for opening, closing in ("()", "[]", "<>")
    for word in ("missing", "none", "unknown", "blank", "empty", "n/a", "NA")
}

CAPITALS = frozenset(["NaN", "NAN", "NULL", "NaT", "MISSING", "NONE"])
"""Missing, except in X-SAMPA, whose capitals are sounds."""

ABBREVIATIONS = frozenset(["NA", "None", "Null", "ND", "NR"])
"""Missing, unless another form of the same item begins alike."""

WORDS = frozenset(
    ["nan", "null", "none", "nil", "missing", "unknown", "x", "X", "xx", "xxx", "XXX"]
)
"""Real words, unless they fill many items."""

NO_VALUES = PLACEHOLDERS | CAPITALS | {"", "NA", "None", "nan", "null"}
"""An attribute, a count or a name that is not known."""
