"""What an IPA segment is made of: its base letters, and whether it is a vowel, tone or boundary."""

import enum
import unicodedata
from functools import lru_cache

STRESS_MARKS = "ˈˌ"
SEPARATORS = frozenset(".-‐‑")
"""The syllable dot, and the hyphens between morphemes."""
TIE = "\u0361"
SYLLABIC = "\u0329"
TONE_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
VOWELS = "aeiouyæøœɐɑɒɔɘəɛɜɞɤɨɪɯɵɶʉʊʌʏʚɩɷᵻᵿɿʅʮʯᴀᴇAEIOUYаеиоуыъэюяієәαεηιουω"


class Kind(enum.IntEnum):
    """The broad class of a segment."""

    CONSONANT = 0
    VOWEL = 1
    TONE = 2
    BOUNDARY = 3


def is_mark(character: str) -> bool:
    """Tell whether a character modifies a letter, rather than standing for a sound."""
    return character in "·'" or unicodedata.category(character) in ("Mn", "Mc", "Me", "Lm", "Sk")


@lru_cache(4096)
def base_letters(segment: str) -> str:
    """Return a segment without its stress, length and diacritics."""
    return "".join(c for c in segment if not is_mark(c)) or segment


@lru_cache(4096)
def kind_of(segment: str) -> Kind:
    """Classify a normalised segment by its letters."""
    letters = base_letters(segment)
    if letters[0] in TONE_DIGITS:
        return Kind.TONE
    if any(letter in VOWELS for letter in letters):
        return Kind.VOWEL
    if letters == "∂" or any(letter.isalpha() for letter in letters):
        return Kind.CONSONANT
    return Kind.BOUNDARY
