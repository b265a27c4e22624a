"""Which sounds are alike: their classes, and how readily two share a column of an alignment."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

import numpy as np

from ncdialect._util.arrays import Bools, Ints, factorise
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

# Unlike the families, classes do not overlap. They ignore voicing and small shifts of place.
_CLASSES = (
    "pbɓ fvɸβ mɱ tdʈɖɗȶȡ θð szʃʒʂʐɕʑç cɟ kɡqɢɠ xɣχ hɦħʕ nɳɲȵ ŋɴ rɾɹɻɽʀʁɺ lɫɭʎʟɬɮȴ wʋʍɥ jʝɰ "
    "iɪɨɿʅᵻɩ yʏøœʮʯ eɛæᴇ əɘɜɞɤɵʌɐ aɑɒᴀɶ oɔ uʊʉɯɷᵿ"
)
_CLASS_OF_LETTER = {letter: members[0] for members in _CLASSES.split() for letter in members}

_SAME_LETTER, _SAME_FAMILY, _BOTH_VOWELS, _SAME_KIND, _GLIDE, _APART = 10, 7, 5, 3, 2, -4


@lru_cache(4096)
def skeleton(segment: str) -> str:
    """Return what alignment looks at: a segment's letters, and whether it is syllabic."""
    if kind_of(segment) is Kind.TONE:
        return "⁰"
    return base_letters(segment) + SYLLABIC * (SYLLABIC in segment)


@lru_cache(4096)
def sound_class(segment: str) -> str:
    """Return the letter that names a segment's class. A letter of no class names its own.

    >>> [sound_class(segment) for segment in ("ˈɔː", "dʲ", "t͡ʃ", "⁵⁵", "ж")]
    ['o', 't', 's', '⁰', 'ж']
    """
    classes = "".join(_CLASS_OF_LETTER.get(letter, letter) for letter in skeleton(segment))
    return "s" if classes.startswith("ts") else classes[0]


def affinities(rows: Sequence[str], columns: Sequence[str]) -> Ints:
    """Return the gain from aligning each pair of skeletons. Vowels repel consonants."""
    letters = factorise([sound.removesuffix(SYLLABIC) for sound in (*rows, *columns)])[1]
    row_kind = np.array(list(map(kind_of, rows)))[:, None]
    same_kind = row_kind == np.array(list(map(kind_of, columns)))
    return np.select(
        [
            letters[: len(rows), None] == letters[len(rows) :],
            same_kind & _related(rows, columns, _FAMILIES),
            same_kind & (row_kind == Kind.VOWEL),
            same_kind,
            _related(rows, columns, _GLIDES_AND_THEIR_VOWELS),
        ],
        np.array([_SAME_LETTER, _SAME_FAMILY, _BOTH_VOWELS, _SAME_KIND, _GLIDE], np.int8),
        np.int8(_APART),
    )


def _related(rows: Sequence[str], columns: Sequence[str], families: Sequence[str]) -> Bools:
    bits: dict[str, int] = defaultdict(int)
    for number, family in enumerate(families):
        for letter in family:
            bits[letter] |= 1 << number
    row_bits, column_bits = (
        np.array([reduce(or_, map(bits.__getitem__, sound)) for sound in sounds], np.int32)
        for sounds in (rows, columns)
    )
    related: Bools = row_bits[:, None] & column_bits != 0
    return related
