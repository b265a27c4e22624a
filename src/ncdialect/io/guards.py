"""Keep a spreadsheet from running text as a formula, in a way that reading can undo."""

import re

_FORMULA = r"['\s]*+[=+\-@]"
_NEEDS_GUARD = re.compile(_FORMULA)
_GUARDED = re.compile(f"\0'(?={_FORMULA})")
_UNGUARDED = re.compile(r"\0(?:[=+@]|-(?![\d.]+(?:e[+-]?\d+)?\0))")


def guarded(text: str) -> str:
    """Put an apostrophe before text that would be a formula, as OWASP advises."""
    return "'" + text if _NEEDS_GUARD.match(text) else text


def unguarded(texts: list[str]) -> list[str]:
    """Undo `guarded`, unless a bare formula shows that the apostrophes are the author's own."""
    joined = "\0".join(["", *texts, ""])
    if "'" not in joined or not _GUARDED.search(joined) or _UNGUARDED.search(joined):
        return texts
    return _GUARDED.sub("\0", joined).split("\0")[1:-1]
