"""The phonetic features of a segment, after the IPA chart."""

from collections.abc import Mapping, Set
from functools import cache

from ncdialect.phonetics.symbols import TIE, Kind, base_letters, kind_of

_PLACES = (
    "bilabial labiodental dental alveolar postalveolar retroflex alveolopalatal palatal velar "
    "uvular pharyngeal epiglottal glottal labiovelar labiopalatal"
)
# For each place, the voiceless letter and the voiced one.
_CONSONANTS = {
    "stop": "pb .. .. td .. ʈɖ ȶȡ cɟ kɡ qɢ .. ʡ. ʔ. .. ..",
    "fricative": "ɸβ fv θð sz ʃʒ ʂʐ ɕʑ çʝ xɣ χʁ ħʕ ʜʢ hɦ ʍ. ..",
    "nasal": ".m .ɱ .. .n .. .ɳ .ȵ .ɲ .ŋ .ɴ .. .. .. .. ..",
    "trill": ".ʙ .. .. .r .. .. .. .. .. .ʀ .. .. .. .. ..",
    "tap": ".. .ⱱ .. .ɾ .. .ɽ .. .. .. .. .. .. .. .. ..",
    "approximant": ".. .ʋ .. .ɹ .. .ɻ .. .j .ɰ .. .. .. .. .w .ɥ",
    "lateral": ".. .. .. .l .. .ɭ .ȴ .ʎ .ʟ .. .. .. .. .. ..",
    "lateral fricative": ".. .. .. ɬɮ .. .. .. .. .. .. .. .. .. .. ..",
    "lateral tap": ".. .. .. .ɺ .. .. .. .. .. .. .. .. .. .. ..",
    "implosive": ".ɓ .. .. .ɗ .. .. .. .ʄ .ɠ .ʛ .. .. .. .. ..",
    "click": "ʘ. .. ǀ. ǃ. .. .. .. ǂ. .. .. .. .. .. .. ..",
}
_BACKNESSES = ("front", "central", "back")
# For each backness, the unrounded letter and the rounded one.
_VOWELS = {
    "close": "iy ɨʉ ɯu",
    "near-close": "ɪʏ ᵻᵿ .ʊ",
    "close-mid": "eø ɘɵ ɤo",
    "mid": "ᴇ. ə. ..",
    "open-mid": "ɛœ ɜɞ ʌɔ",
    "near-open": "æ. ɐ. ..",
    "open": "aɶ ᴀ. ɑɒ",
    "apical": "ɿʮ .. ʅʯ",
}
_MARKS = {
    "stress": "ˈˌ",
    "length": "ːˑ·\u0306",
    "palatalisation": "ʲ",
    "labialisation": "ʷ",
    "velarisation": "ˠˤ\u0334",
    "aspiration": "ʰʱ",
    "nasalisation": "\u0303ᵐᶬⁿᶯᶮᵑᶰ",
    "syllabicity": "\u0329\u032f",
    "voicing": "\u0325\u032c",
    "tone": "\u030b\u0301\u0304\u0300\u030f\u030c\u0302\u1dc4\u1dc5\u1dc8",
}
_FEATURE_OF_MARK = {mark: feature for feature, marks in _MARKS.items() for mark in marks}
_OF_LETTERS = ("manner", "place", "height", "backness", "rounding")

FEATURES = (*_OF_LETTERS, *_MARKS, "diacritics")
CLASSES = {
    "consonants": Kind.CONSONANT,
    "vowels": Kind.VOWEL,
    "tones": Kind.TONE,
    "boundaries": Kind.BOUNDARY,
}


@cache
def chart() -> dict[str, dict[str, str]]:
    """Return the features of each letter. Voiceless and unrounded are left unsaid."""
    letters = {}
    for rows, row_feature, columns, column_feature, marked in (
        (_CONSONANTS, "manner", _PLACES.split(), "place", {"voicing": "voiced"}),
        (_VOWELS, "height", _BACKNESSES, "backness", {"rounding": "rounded"}),
    ):
        for row, cells in rows.items():
            for column, (plain, other) in zip(columns, map(tuple, cells.split()), strict=True):
                letters[plain] = {row_feature: row, column_feature: column}
                letters[other] = letters[plain] | marked
    del letters["."]
    return letters


def features_of(segment: str) -> dict[str, str]:
    """Describe a normalised segment, leaving out the features that it lacks.

    A letter that is not on the chart is its own feature, "letter". The letters after the first,
    in an affricate or a diphthong, are the "release".
    """
    letters = base_letters(segment)
    if kind_of(segment) is Kind.TONE:
        return {"tone": segment}
    features = dict(chart().get(letters[0], {"letter": letters[0]}))
    if letters[1:]:
        features["release"] = letters[1:]
    return with_marks(features, "".join(c for c in segment if c not in letters and c != TIE))


def with_marks(features: Mapping[str, str], marks: str) -> dict[str, str]:
    """Add each mark to the feature that it shows."""
    marked = dict(features)
    for mark in marks:
        feature = _FEATURE_OF_MARK.get(mark, "diacritics")
        marked[feature] = marked.get(feature, "") + mark
    return marked


def without(segment: str, hidden: Set[str]) -> str:
    """Respell a segment so that it no longer shows some features: b without voicing is p."""
    if kind_of(segment) is Kind.TONE:
        return "" if "tone" in hidden else segment
    letters = base_letters(segment)
    plainest = _plainest_letters(frozenset(hidden))
    marks_only = segment == letters and segment[0] in _FEATURE_OF_MARK
    kept = TIE if marks_only else TIE + letters
    shown = (c for c in segment if c in kept or _FEATURE_OF_MARK.get(c, "diacritics") not in hidden)
    return "".join(plainest.get(c, c) for c in shown)


@cache
def _plainest_letters(hidden: frozenset[str]) -> dict[str, str]:
    """Map each letter to the first on the chart that differs from it in hidden features only."""
    first: dict[object, str] = {}
    plainest = {}
    for letter, features in chart().items():
        shown = tuple(pair for pair in features.items() if pair[0] not in hidden)
        plainest[letter] = first.setdefault((kind_of(letter), shown), letter)
    return plainest
