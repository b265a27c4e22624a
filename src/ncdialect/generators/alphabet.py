"""Bytes for symbols. A symbol has the same bytes in every atlas, so texts can be compared."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import count

from ncdialect.phonetics.features import chart, features_of
from ncdialect.phonetics.spellings import normalise

END_OF_WORD = b" "
Symbol = tuple[str, str]
"""A tier and a value on it."""

_PLAIN = "abcdefhijklmnopqrstuvwxyzɡæøœɐɑɒɔəɛɜɤɨɪɯɵʉʊʌʏɿʅβçðθŋɕɖɟɣɥɦɫɬɭɱɲɳɸɹɾʀʁʂʃʈʋʎʐʑʒʔχ_+-."
_COMPOUND = "ˈɤ ˈɨ pʰ tʰ kʰ kʷ t͡s d͡z t͡ʃ d͡ʒ t͡ɕ d͡ʑ ts tsʰ tʃ dʒ tɕ tɕʰ r̩ l̩ n̩ m̩ ə˞"
_TONES = "¹ ² ³ ⁴ ⁵ ¹¹ ²² ³³ ⁴⁴ ⁵⁵ ¹³ ²¹ ²⁴ ³¹ ³⁵ ⁴² ⁵¹ ⁵³"
_COMMON_SEGMENTS = (
    " ",
    *_PLAIN,
    *(shape.format(v) for shape in ("ˈ{}", "{}ː", "{}ˑ") for v in "aeiouyæøœɑɔəɛɪʊ"),
    *(shape.format(v) for shape in ("ˈ{}ː", "{}\u0303") for v in "aeiouɑɔɛ"),
    *(consonant + "ʲ" for consonant in "pbtdkɡfvszmnlr"),
    *(consonant + "ː" for consonant in "ptksmnlr"),
    *_COMPOUND.split(),
    *_TONES.split(),
)
_COMMON_MARKS = "ˈˌːˑʲʷˠʰ\u0303\u0306\u0329\u032f\u0325\u032c\u031d\u031e\u031f\u0320"
_SHORT = [bytes([byte]) for byte in range(240) if bytes([byte]) != END_OF_WORD]
_LEADS = range(240, 256)


def encode_symbols(descriptions: Sequence[Mapping[str, str]]) -> list[bytes]:
    """Write each description as its symbols.

    A common symbol is one byte. Any other is three, taken from a hash of its name; no code is the
    start of another, and no two symbols of one call share a code.
    """
    symbols = {symbol for description in descriptions for symbol in description.items()}
    only_segments = all(tier == "segment" for tier, _ in symbols)
    codes = dict(_segment_codes() if only_segments else _feature_codes())
    taken: set[bytes] = set()
    for symbol in sorted(symbols - codes.keys()):
        codes[symbol] = next(code for code in _long_codes(symbol) if code not in taken)
        taken.add(codes[symbol])
    return [b"".join(map(codes.__getitem__, description.items())) for description in descriptions]


def _long_codes(symbol: Symbol) -> Iterable[bytes]:
    for attempt in count():
        digest = hashlib.sha256(ascii((symbol, attempt)).encode()).digest()
        # A crowded alphabet spills into longer codes, which have the last lead byte to themselves.
        lead, length = (_LEADS[digest[0] % 15], 2) if attempt < 4 else (_LEADS[-1], 4)
        yield bytes([lead]) + b"".join(
            _SHORT[byte % len(_SHORT)] for byte in digest[1 : 1 + length]
        )


@cache
def _segment_codes() -> dict[Symbol, bytes]:
    return _short_codes(("segment", normalise(segment)) for segment in _COMMON_SEGMENTS)


@cache
def _feature_codes() -> dict[Symbol, bytes]:
    marked = [letter + mark for letter in "pb" for mark in _COMMON_MARKS]
    segments = [*chart(), *map(normalise, _COMMON_SEGMENTS), *marked]
    return _short_codes(symbol for s in segments for symbol in features_of(s).items())


def _short_codes(symbols: Iterable[Symbol]) -> dict[Symbol, bytes]:
    return {symbol: _SHORT[place] for place, symbol in enumerate(dict.fromkeys(symbols))}
