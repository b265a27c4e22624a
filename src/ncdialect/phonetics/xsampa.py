"""X-SAMPA, the ASCII spelling of the IPA (Wells 1995)."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from ncdialect.errors import InputError
from ncdialect.phonetics.spellings import normalise, with_standard_characters
from ncdialect.phonetics.symbols import TIE

# Pairs of an X-SAMPA symbol and its IPA. Where two mean the same, the first is written.
_PAIRS = r"""
    A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  Q ɒ  R ʁ  S ʃ
    T θ  U ʊ  V ʌ  W ʍ  X χ  Y ʏ  Z ʒ  g ɡ  @ ə  { æ  } ʉ  & ɶ  ? ʔ
    1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ  7 ɤ  8 ɵ  9 œ
    h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ  v\ ʋ  P ʋ  x\ ɧ  z\ ʑ  B\ ʙ  G\ ɢ  H\ ʜ  I\ ᵻ  J\ ɟ  K\ ɮ
    L\ ʟ  M\ ɰ  N\ ɴ  O\ ʘ  R\ ʀ  U\ ᵿ  X\ ħ  @\ ɘ  3\ ɞ  ?\ ʕ  <\ ʢ  >\ ʡ  !\ ǃ  |\ ǀ  |\|\ ǁ  =\ ǂ
    d` ɖ  l` ɭ  n` ɳ  r` ɽ  r\` ɻ  s` ʂ  t` ʈ  z` ʐ  b_< ɓ  d_< ɗ  g_< ɠ  G\_< ʛ  J\_< ʄ
    " ˈ  % ˌ  : ː  :\ ˑ  ` ˞  ^ ꜛ  ! ꜜ  || ‖  -\ ‿  <R> ↗  <F> ↘
    _j ʲ  ' ʲ  _h ʰ  _w ʷ  _G ˠ  _?\ ˤ  _n ⁿ  _l ˡ  _> ʼ
    ~ ◌̃  _~ ◌̃  = ◌̩  _= ◌̩  _0 ◌̥  _v ◌̬  _t ◌̤  _k ◌̰  _N ◌̼  _d ◌̪  _a ◌̺  _m ◌̻  _} ◌̚  _e ◌̴
    _O ◌̹  _c ◌̜  _+ ◌̟  _- ◌̠  _" ◌̈  _x ◌̽  _r ◌̝  _o ◌̞  _A ◌̘  _q ◌̙  _^ ◌̯  _X ◌̆
    _T ◌̋  _H ◌́  _M ◌̄  _L ◌̀  _B ◌̏  _R ◌̌  _/ ◌̌  _F ◌̂  _\ ◌̂  _H_T ◌᷄  _B_L ◌᷅  _R_F ◌᷈
    _1 ¹  _2 ²  _3 ³  _4 ⁴  _5 ⁵  _6 ⁶
""".replace("◌", "").split()
_TO_IPA = {
    **dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True)),
    **{same: same for same in "abcdefhijklmnopqrstuvwxyz.|#+ \n"},
    "_": TIE,
    "-": "",  # only keeps two symbols apart
}
_TELLTALE = re.compile(r'[@{}\\]|"\w|[a-z][A-Z]|\w_[a-zA-Z0]')
_SURE_SIGN = re.compile(r"@|[a-z][A-Z]")


def any_of(spellings: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that matches the longest of some spellings."""
    return re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))


def substitute(text: str, table: Mapping[str, str]) -> str:
    """Replace in one pass, longest match first, so that no result is replaced again."""
    return any_of(table).sub(lambda match: table[match[0]], text) if table else text


def xsampa_to_ipa(text: str) -> str:
    """Convert X-SAMPA, one form a line. A symbol that X-SAMPA lacks is an error."""
    symbols = any_of(_TO_IPA)
    if symbols.sub("", text):
        form = next(form for form in text.split("\n") if symbols.sub("", form))
        stray = symbols.sub("", form)[0]
        raise InputError(
            f"{form!r} is not X-SAMPA, which has no {stray!r}. If the forms are IPA, use "
            "notation='ipa' (--notation ipa). Otherwise replace or ignore it: "
            f"Notation('xsampa', ignore={stray!r})."
        )
    # An underscore that stands alone, as a given segment may, is a word boundary.
    converted = "".join(map(_TO_IPA.__getitem__, symbols.findall(text)))
    return re.sub(f"(?<!\\S){TIE}(?!\\S)", "_", converted)


def ipa_to_xsampa(segment: str) -> str:
    """Spell a normalised segment in X-SAMPA. What X-SAMPA lacks is left as it is."""
    return substitute(segment, _from_ipa())


@cache
def _from_ipa() -> dict[str, str]:
    pairs = [(symbol, ipa) for symbol, ipa in reversed(_TO_IPA.items()) if ipa]
    spellings = with_standard_characters, normalise
    return {spelled(ipa): symbol for spelled in spellings for symbol, ipa in pairs}


def looks_like_xsampa(forms: Iterable[str]) -> bool:
    """Tell whether forms are all ASCII, and enough of them use X-SAMPA's own symbols."""
    forms = list(forms)
    if not forms or not all(map(str.isascii, forms)):
        return False
    sample = forms[:: len(forms) // 1000 + 1]
    likely, sure = (sum(map(bool, map(sign.search, sample))) for sign in (_TELLTALE, _SURE_SIGN))
    return likely >= len(sample) / 10 or sure >= max(len(sample) / 25, 2)
