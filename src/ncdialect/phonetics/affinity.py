"""How readily two sounds share a column of an alignment."""

from collections.abc import Sequence

import numpy as np

from ncdialect.arrays import Ints, factorise
from ncdialect.phonetics.symbols import SYLLABIC, Kind, base_letters, kind_of

# Sounds that often turn into one another. A sound may stand in several families.
_FAMILIES = (
    "pbɸβfvɓ",
    "vʋwβɥʍ",
    "tdʈɖθðȶȡɗcɟ",
    "szʃʒʂʐɕʑθðç",
    "kɡcɟqɢʔ",
    "xɣχʁhɦħʕçɡk",
    "mɱnɳɲŋɴȵ",
    "rɾɹɻɽʀʁɺ",
    "lɫɭʎʟɬɮ",
    "jʝʎɟɥɰ",
    "iɪyʏɨeɿʅ",
    "eɛæøœ",
    "aɑɐæɒʌ",
    "oɔɒuʊ",
    "uʊʉɯyʏ",
    "əɘɜɞɤɐɵʌɨ",
)
_GLIDES_AND_THEIR_VOWELS = ("jiɪ", "wuʊ", "ɥy")

_SAME_LETTER, _SAME_FAMILY, _BOTH_VOWELS, _SAME_KIND, _GLIDE, _APART = 10, 7, 5, 3, 2, -4


def skeleton(segment: str) -> str:
    """Return what alignment looks at: a segment's letters, and whether it is syllabic."""
    if kind_of(segment) is Kind.TONE:
        return "⁰"
    return base_letters(segment) + SYLLABIC * (SYLLABIC in segment)


def affinities(skeletons: Sequence[str]) -> Ints:
    """Return the gain from aligning each pair of skeletons. Vowels repel consonants."""
    kind = np.array([kind_of(sound) for sound in skeletons])
    letters = factorise([sound.removesuffix(SYLLABIC) for sound in skeletons])[1]
    same_kind = kind[:, None] == kind
    return np.select(
        [
            letters[:, None] == letters,
            same_kind & _related(skeletons, _FAMILIES),
            same_kind & (kind == Kind.VOWEL),
            same_kind,
            _related(skeletons, _GLIDES_AND_THEIR_VOWELS),
        ],
        [_SAME_LETTER, _SAME_FAMILY, _BOTH_VOWELS, _SAME_KIND, _GLIDE],
        _APART,
    )


def _related(skeletons: Sequence[str], families: Sequence[str]) -> Ints:
    members = np.array(
        [[not letters.isdisjoint(s) for s in skeletons] for letters in map(set, families)], float
    )
    related: Ints = members.T @ members > 0
    return related
