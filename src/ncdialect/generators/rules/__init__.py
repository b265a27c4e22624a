"""Sound changes that derive a site's forms from base forms: the talk's "sure rules"."""

from ncdialect.generators.rules.agreement import RuleAgreement
from ncdialect.generators.rules.rules import Rules, read_rules

__all__ = ["RuleAgreement", "Rules", "read_rules"]
