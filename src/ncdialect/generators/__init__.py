"""From an atlas to one text per site."""

from ncdialect.generators.corpus import CorpusGenerator
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.frequencies import ItemCounts
from ncdialect.generators.permutation import PermutationGenerator
from ncdialect.generators.protocols import Aligns, Encoding, FittableGenerator, TextGenerator
from ncdialect.generators.rules import RuleAgreement, Rules, read_rules
from ncdialect.generators.words import WordListGenerator

__all__ = [
    "Aligns",
    "CorpusGenerator",
    "Encoding",
    "FittableGenerator",
    "ItemCounts",
    "PermutationGenerator",
    "RuleAgreement",
    "Rules",
    "TextGenerator",
    "WordListGenerator",
    "get_encoding",
    "read_rules",
]
