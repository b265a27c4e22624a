import bz2
import csv
import random
import zlib
from collections import defaultdict
from itertools import permutations

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.testing import CHECKS, check_compressor

NEAR_THEIR_COPIES = ["adaptive", "brotli", "lzma", "ppmd", "zlib", "zstd"]


def copy_distance(name, text, **settings):
    return nd.DistanceEngine(nd.get_compressor(name, **settings)).ncd(text, text)


def orders(length):
    """Text that is locally repetitive, as the permutation generator writes it."""
    rng = random.Random(0)
    words = (rng.sample(range(1, 40), rng.randint(3, 6)) for _ in range(length // 500))
    return b"".join(bytes(order) + b"\0" for word in words for order in permutations(word))[:length]


@pytest.mark.parametrize("name", ["aligned", "bz2", *NEAR_THEIR_COPIES])
def test_each_passes_the_conformance_kit(name):
    assert name in nd.list_compressors()
    assert [outcome.check for outcome in check_compressor(name)] == list(CHECKS)


@pytest.mark.parametrize("name", NEAR_THEIR_COPIES)
def test_36_real_words_are_near_their_copy(name, shared):
    for atlas in "bulgarian", "sui", "sinitic":
        lists = defaultdict(dict)
        with (shared / "atlases" / atlas / "forms.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                lists[row["site"]][row["item"]] = row["form"]
        for forms in list(lists.values())[:5]:
            assert 0 <= copy_distance(name, " ".join(list(forms.values())[:36])) < 0.1


@pytest.mark.parametrize("length", [150, 12_000, 100_000, 170_000, 250_000, 2**19, 2_000_000])
def test_zstd_is_near_its_copy_and_not_below_at_any_length(length):
    rng = random.Random(length)
    four_letters = rng.randbytes(length).translate(b"acgt" * 64)
    texts = [rng.randbytes(length), *([four_letters, orders(length)] if length > 150 else [])]
    for text in texts:
        assert 0 <= copy_distance("zstd", text) < 0.1


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("zlib", {}),
        ("brotli", {}),
        ("bz2", {"level": 1}),
        ("lzma", {"window_log": 16}),
        ("ppmd", {"memory_log": 24}),
        ("zstd", {"window_log": 16}),
    ],
)
def test_a_text_as_long_as_the_window_is_seen(name, settings):
    text = random.Random(0).randbytes(nd.get_compressor(name, **settings).window)
    assert copy_distance(name, text, **settings) < (0.4 if name == "bz2" else 0.05)
    with pytest.raises(nd.LimitError):
        copy_distance(name, text + b"!", **settings)


def test_zstd_sizes_a_frame_that_decodes():
    text, compressor = orders(300_000), nd.get_compressor("zstd")
    frame = compressor.compress(text)
    decoder = zstandard.ZstdDecompressor(format=zstandard.FORMAT_ZSTD1_MAGICLESS)
    assert decoder.decompressobj().decompress(frame) == text
    assert compressor.compressed_size(text) == len(frame)


@given(st.integers(0, 32_500), st.integers(0, 32_500), st.integers(1, 9))
def test_zlib_after_a_prefix_is_exact(first, second, level):
    text = random.Random(first).randbytes(40_000).translate(bytes(range(32)) * 8)
    x, y = text[:first], text[-second:]
    size = nd.get_compressor("zlib", level=level).after(x)(y)
    assert size == len(zlib.compress(x + y, level)) - 6  # A header and a checksum.


def test_bz2_leaves_out_its_framing():
    assert nd.get_compressor("bz2").compressed_size(b"abc") == len(bz2.compress(b"abc")) - 24


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("zsdt", {}, "Did you mean 'zstd'"),
        ("zstd", {"levle": 3}, "no setting 'levle'. It takes 'level', 'window_log'"),
        ("zstd", {"level": 99}, "level must be a whole number from 1 to 22"),
        ("zlib", {"level": "9"}, "level must be a whole number"),
        ("ppmd", {"order": None}, "order must be a whole number"),
    ],
)
def test_bad_names_and_settings(name, settings, message):
    with pytest.raises(nd.NcdialectError, match=message):
        nd.get_compressor(name, **settings)


def test_a_function_is_a_compressor():
    assert nd.DistanceEngine(bz2.compress).size("text") == len(bz2.compress(b"text"))
    with pytest.raises(nd.CompressorError, match="'len' must return the compressed bytes"):
        nd.DistanceEngine(len).size("text")
    with pytest.raises(nd.InputError, match="not its class"):
        nd.as_compressor(type(nd.get_compressor("zstd")))
