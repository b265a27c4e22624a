"""The ways in which people and programs write that there is no form."""

import re

_PRINTED = (
    "n/a N/A n.a. N.A. n.d. k.A. <NA> \\N #N/A #NA #NV #NAME? #VALUE! #REF! #DIV/0! #NULL! #NUM!"
)
_PUNCTUATION = "- -- --- – — − ? ?? ??? . .. ... … * _ /"
PLACEHOLDERS = frozenset(f"{_PUNCTUATION} {_PRINTED}".split())
"""Never a form."""

_ERRORS = r"#\w/\w|#[¡¿]?[A-ZА-Я/0]{3,}[!?]|Err:\d{3}"  # a spreadsheet's, in any language
_REMARKS = (
    r"[(\[]?no (?:answer|data|response|entry|form|word)[)\]]?",
    r"[(\[]?not (?:asked|known|recorded|elicited|available)[)\]]?",
    r"[(\[<](?:missing|none|unknown|blank|empty|n/?a)[)\]>]",
)
MARKS = re.compile(
    rf"\0([-‐-―−－_?？.…*/\\×=+#!()\[\] ]+|[-−]\d\d+|{_ERRORS}|(?i:{'|'.join(_REMARKS)}))(?=\0)"
)
"""Finds more that is never a form, between NULs: runs of dashes or the like, -99, and remarks."""

CAPITALS = frozenset(["NaN", "NAN", "NULL", "NaT"])
"""What programs write. Only X-SAMPA, whose capitals are sounds, could spell them."""

ABBREVIATIONS = frozenset(["NA", "None", "Null", "ND", "NR", "MISSING", "NONE"])
"""No forms, unless other forms have such capitals too, or begin alike in the same item."""

FILLERS = re.compile(r"\0(NA|N[DR]|NaT|Ø|∅|(?i:nan|null|none|nil|missing|unknown|x+)|\d+)(?=\0)")
"""Finds what is often written for no form, but could be one."""

NO_VALUES = PLACEHOLDERS | CAPITALS | {"", "NA", "None", "NONE", "MISSING", "nan", "null"}
"""An attribute, a count or a name that is not known."""
