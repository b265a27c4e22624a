"""Keep a spreadsheet from running text as a formula, in a way that reading can undo."""

import re

_FORMULA = r"['\s]*+[=+\-@]"
_NEEDS_ESCAPE = re.compile(_FORMULA)
_ESCAPED = re.compile(f"\0'(?={_FORMULA})")
_BARE_FORMULA = re.compile(r"\0(?:[=+@]|-(?![\d.]+(?:e[+-]?\d+)?\0))")


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that would be a formula, as OWASP advises."""
    return "'" + text if _NEEDS_ESCAPE.match(text) else text


def unescape_formulas(texts: list[str]) -> list[str]:
    """Undo `escape_formula`, unless a bare formula shows the apostrophes to be the author's."""
    joined = "\0".join(["", *texts, ""])
    if "'" not in joined or not _ESCAPED.search(joined) or _BARE_FORMULA.search(joined):
        return texts
    return _ESCAPED.sub("\0", joined).split("\0")[1:-1]
