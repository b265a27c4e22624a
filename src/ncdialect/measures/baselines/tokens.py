"""What the baselines compare: the sounds that an encoding shows, and Gabmap's tokens and costs."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from ncdialect._util.arrays import Floats, factorise
from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError
from ncdialect.generators.encodings import sounds_to_encode
from ncdialect.generators.protocols import Encoding
from ncdialect.phonetics.sounds import END_OF_FORM, Sounds
from ncdialect.phonetics.symbols import STRESS_MARKS, TIE, Kind, base_letters, is_mark, kind_of

_SEMIVOWELS = "j", "w"
_TIED_LETTERS = re.compile(f".{TIE}.")


def shown_sounds(atlas: Atlas, encoding: Encoding | None) -> Sounds:
    """Respell each segment as the encoding describes it, and drop those that it hides."""
    if encoding is None:
        return atlas.sounds

    def spelling(segment: str) -> str:
        tiers = encoding.describe(segment)
        if set(tiers) - {"segment"}:
            raise InputError(
                "The baselines compare whole segments, not their features. Use "
                "get_encoding(hide=...) or get_encoding(keep=...) with the encoding 'segment'."
            )
        return tiers.get("segment", "")

    stress_on_vowels = sounds_to_encode(atlas, encoding)
    # Stress stays where it was typed, unless it would be lost with a hidden consonant.
    loses_stress = any(s[0] in STRESS_MARKS and not spelling(s) for s in atlas.sounds.inventory)
    return (stress_on_vowels if loses_stress else atlas.sounds).respelled(spelling)


def own_symbols(encoding: Encoding | None) -> list[str]:
    """Return the symbols of the user's own table."""
    return [] if encoding is None else list(encoding.settings.get("table", {}).values())


def tokens(atlas: Atlas, sounds: Sounds, symbols: Iterable[str] = ()) -> Sounds:
    """Cut an atlas's sounds anew, as Gabmap would: each character, with the marks after it.

    Stress, a tie bar and each digit of a tone are tokens too. The notation's multigraphs, the
    user's own `symbols`, and an affricate that is only ever typed as one letter stay whole.

    >>> atlas = Atlas.from_dict({"A": {"word": "ˈʧat͡sʲ"}})
    >>> tokens(atlas, atlas.sounds)[0] == ("ˈ", "t͡ʃ", "a", "t", TIE, "sʲ")
    True
    """
    notation = atlas.notation
    if notation.name == "categorical":
        return sounds
    typed = unicodedata.normalize("NFD", "\n".join(atlas.variants.forms))
    ligatures = set(_TIED_LETTERS.findall("\n".join(sounds.inventory)))
    if TIE in typed:
        ligatures -= set(_TIED_LETTERS.findall(typed))
    multigraphs = notation.sounds(notation.multigraphs, [""] * len(notation.multigraphs)).inventory
    whole = sorted({*ligatures, *multigraphs, *symbols} - {""}, key=lambda s: (-len(s), s))
    marks = set(filter(is_mark, "".join(sounds.inventory))) - {*STRESS_MARKS, TIE}
    heads = "|".join([*map(re.escape, whole), "."])
    tail = f"[{re.escape(''.join(marks))}]*" if marks else ""
    spellings = np.array([*sounds.inventory, END_OF_FORM], object)
    text = "".join(spellings[np.insert(sounds.codes, sounds.bounds[1:], -1)].tolist())
    return Sounds.from_stream(re.findall(f"[{END_OF_FORM}{STRESS_MARKS}]|(?:{heads}){tail}", text))


def token_costs(inventory: tuple[str, ...]) -> Floats:
    """Return the cost of each token for each other, with the gap as the last token.

    >>> token_costs(("a", "j", "t", "tʰ", "ˈ"))
    array([[0. , 1. , 2. , 2. , 1. , 1. ],
           [1. , 0. , 1. , 1. , 1. , 1. ],
           [2. , 1. , 0. , 0.5, 1. , 1. ],
           [2. , 1. , 0.5, 0. , 1. , 1. ],
           [1. , 1. , 1. , 1. , 0. , 0.5],
           [1. , 1. , 1. , 1. , 0.5, 0. ]])
    """
    letters = list(map(base_letters, inventory))
    kinds = np.array([Kind.BOUNDARY if t in STRESS_MARKS else kind_of(t) for t in inventory])
    is_punctuation = kinds == Kind.BOUNDARY
    is_semivowel = np.array([letter in _SEMIVOWELS for letter in letters])
    # Tokens × tokens: whether the first may stand for the second at the usual cost.
    stands_for = (kinds[:, None] == kinds) | is_punctuation[:, None]
    stands_for |= is_semivowel[:, None] & (kinds == Kind.VOWEL)
    _, letter = factorise(letters)
    costs = np.zeros((len(inventory) + 1,) * 2)
    costs[:-1, :-1] = np.where(letter[:, None] == letter, 0.5, 2 - (stands_for | stands_for.T))
    costs[-1, :-1] = costs[:-1, -1] = np.where(is_punctuation, 0.5, 1)
    np.fill_diagonal(costs, 0)
    return costs
