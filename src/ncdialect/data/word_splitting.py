"""Split running texts into words, with no Python object for each use of a word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ncdialect._util.arrays import Ints, offsets, ranges
from ncdialect._util.pieces import PADDING, hash_pieces, number_hashes

Bytes = NDArray[np.uint8]

_LONGEST_WORD = 200
"""Bytes past these are left out, as hashing takes a step for every eight."""
_KEPT = " \n↗↘↑↓‿"  # IPA's intonation and linking count as symbols or punctuation in Unicode.
_APOSTROPHES = "'’‘`´"
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_NUMBER = re.compile(r"[0-9](?<!\S.)[0-9]*(?!\S)")  # such as a time, but not the tone in ma55
_SYLLABLES_FROM = "\u3040"
_LONGEST_MEAN_WORD = 20


def unit_of(sample: str) -> int:
    """Return how many characters stand in for a word in such text, or 0 if spaces part its words.

    >>> unit_of("ker ska me prate om"), unit_of("我哋去邊度"), unit_of("kɛʁskameprɑtəɔmidɑːɡdɑː")
    (0, 2, 4)
    """
    letters, unspaced = sum(map(str.isalpha, sample)), _UNSPACED.findall(sample)
    if 2 * len(unspaced) > letters:
        return 2 if sorted(unspaced)[len(unspaced) // 2] >= _SYLLABLES_FROM else 4
    return 4 * (letters > _LONGEST_MEAN_WORD * len(sample.split()))


def without_case_or_punctuation(text: str) -> str:
    """Return text in lower case, without punctuation or numbers. IPA's letters and marks all stay.

    >>> without_case_or_punctuation("Don't,ˈtʰaːŋ˥˩!")
    'dont ˈtʰaːŋ˥˩ '
    """
    kinds = {mark: unicodedata.category(mark) for mark in set(text).difference(_KEPT)}
    silent = [mark for mark, kind in kinds.items() if kind == "Cf" or mark in _APOSTROPHES]
    parting = [m for m, kind in kinds.items() if kind[0] not in "LMN" and kind not in ("Sk", "Co")]
    for marks, replacement in (silent, ""), (parting, " "):
        if marks:
            text = re.sub(f"[{re.escape(''.join(marks))}]", replacement, text)
    folded = unicodedata.normalize("NFC", text).replace("İ", "i").casefold()
    return _NUMBER.sub("", unicodedata.normalize("NFC", folded))


def split_words(texts: Sequence[bytes], unit: int) -> tuple[list[str], list[Ints]]:
    """Return the distinct words of some UTF-8 texts, and each text as their numbers.

    With a `unit`, every run of that many characters is a word.

    >>> words, rows = split_words([b"Ja, ja-ja", b"nei ... JA"], 0)
    >>> words, [row.tolist() for row in rows]
    (['ja', 'nei'], [[0, 0, 0], [1, 0]])
    >>> split_words(["我哋, 去".encode()], 2)[0]
    ['我哋', '哋去']
    """
    if unit:
        words, rows = _numbered(_runs(text, unit) for text in texts)
        return words.splitlines(), rows
    # Each distinct token, on a line of its own, is tidied once. It may give no word, or several.
    tokens, rows = _numbered(map(_between_spaces, texts))
    data, starts, sizes = _between_spaces(without_case_or_punctuation(tokens).encode())
    words, (word,) = _numbered([(data, starts, sizes)])
    first_word = np.append(0, np.searchsorted(starts, np.flatnonzero(data == ord("\n"))))
    n_words = np.diff(first_word)
    return words.splitlines(), [word[ranges(first_word[row], n_words[row])] for row in rows]


def _between_spaces(text: bytes) -> tuple[Bytes, Ints, Ints]:
    """Return a text's padded bytes, and the start and size of each token in them."""
    data = np.frombuffer(b"".join([b" ", text, bytes(PADDING)]), np.uint8)
    edges = np.flatnonzero(np.diff(data > ord(" "))) + 1
    starts, ends = edges[::2], edges[1::2]
    for token in np.flatnonzero(ends - starts > _LONGEST_WORD).tolist():
        ends[token] = starts[token] + _LONGEST_WORD
        while _continues(data[ends[token]]):
            ends[token] -= 1
    return data, starts, ends - starts


def _runs(text: bytes, unit: int) -> tuple[Bytes, Ints, Ints]:
    """Return a tidied text's padded bytes, and the start and size of each run of characters."""
    letters = "".join(without_case_or_punctuation(text.decode()).split()).encode()
    data = np.frombuffer(letters + bytes(PADDING), np.uint8)
    bounds = np.flatnonzero(~_continues(data[: len(letters) + 1]))
    unit = max(1, min(unit, len(bounds) - 1))
    return data, bounds[:-unit], bounds[unit:] - bounds[:-unit]


def _continues(data: Bytes) -> NDArray[np.bool_]:
    """Tell the bytes that lie inside a UTF-8 character."""
    inside: NDArray[np.bool_] = data >> 6 == 0b10
    return inside


def _numbered(texts: Iterable[tuple[Bytes, Ints, Ints]]) -> tuple[str, list[Ints]]:
    """Return the distinct pieces of some texts, a line each, and each text as their numbers."""
    hashes, lines, rows = [], [], []
    for data, starts, sizes in texts:  # One text's arrays stay in the processor's cache.
        keys = hash_pieces(data, starts, sizes)
        first, row = number_hashes(keys)
        hashes.append(keys[first])
        lines.append((data, starts[first], sizes[first]))
        rows.append(row)
    first, number = number_hashes(np.concatenate(hashes))
    bounds = offsets(np.array(list(map(len, hashes))))
    news = np.split(first, np.searchsorted(first, bounds[1:-1]))
    joined = b"".join(
        _lines(data, starts[new - start], sizes[new - start])
        for (data, starts, sizes), new, start in zip(lines, news, bounds[:-1], strict=True)
    )
    return joined.decode(), [number[at:][row] for at, row in zip(bounds[:-1], rows, strict=True)]


def _lines(data: Bytes, starts: Ints, sizes: Ints) -> bytes:
    lines = data[ranges(starts, sizes + 1)]
    lines[np.cumsum(sizes + 1) - 1] = ord("\n")
    return lines.tobytes()
