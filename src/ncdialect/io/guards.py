"""The old name of `formula_escaping`, until its last import is gone."""

from ncdialect.io.formula_escaping import unescape_formulas as unguarded

__all__ = ["unguarded"]
