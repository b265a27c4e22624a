import math
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.compressors import adaptive
from ncdialect.compressors.adaptive import AdaptiveCompressor

few_letters = st.lists(
    st.sampled_from([b"a", b"b", b"\0", b"\xff", b"abracadabra a "]), max_size=40
)
texts = st.binary(max_size=60) | few_letters.map(b"".join)
SLICES = slice(3000), slice(-3000, None)


def plain_bits(data, order=4, smoothing=8, repeats=True):
    """Code byte by byte, with a counter."""
    seen, followed, bits, padded = Counter(), Counter(), 0, bytes(12) + data
    orders = [(k, smoothing) for k in range(order + 1)] + [(12, 1 / 16)] * repeats
    for at in range(12, len(padded)):
        chance = 1 / 256
        for length, weight in orders:
            context, gram = padded[at - length : at], padded[at - length : at + 1]
            chance = (followed[gram] + weight * chance) / (seen[context] + weight)
            seen[context] += 1
            followed[gram] += 1
        bits -= math.log2(chance)
    return bits


@settings(max_examples=60, deadline=None, derandomize=True)
@given(texts, texts, st.integers(0, 6), st.sampled_from([1, 128]), st.booleans())
def test_sizes_are_those_of_a_plain_coder(x, y, order, smoothing, repeats):
    own = {"order": order, "smoothing": smoothing, "repeats": repeats}
    compressor = AdaptiveCompressor(**own)
    size = compressor.compressed_size(x + y)
    assert -1e-9 <= 8 * size - plain_bits(x + y, **own) <= len(x + y) / 2**16 + 1e-9
    assert compressor.after(x)(y) == size


def test_many_texts_at_once_cost_what_each_does_alone(monkeypatch):
    monkeypatch.setattr(adaptive, "_BYTES_AT_ONCE", 100)
    rng, compressor = random.Random(0), AdaptiveCompressor()
    pieces = [bytes(rng.choices(b"ab c", k=length)) for length in (0, 90, 3, 0, 200, 40, 1)]
    bits = compressor.bits_after(list(map(compressor.read, pieces)), pieces)
    size = compressor.compressed_size
    assert bits.tolist() == [[8 * (size(x + y) - size(x)) for x in pieces] for y in pieces]


@pytest.mark.parametrize("prefix", [b"", b"to be or not to be, to be or not to b"])
def test_the_next_byte_has_probabilities_that_add_up_to_one(prefix):
    compressor = AdaptiveCompressor()
    bits = compressor.bits_after([compressor.read(prefix)], [bytes([b]) for b in range(256)])
    assert 0.9999 < (2**-bits).sum() <= 1


def test_the_engine_finds_a_passage_nearest_to_its_own_dialect(shared):
    speech = nd.read_texts(shared / "texts" / "swiss-german" / "train.tsv")
    starts, ends = ({site: text[cut] for site, text in speech.items()} for cut in SLICES)
    placed = nd.DistanceEngine("adaptive").between(ends, starts)
    assert [placed.nearest(site, 1)[0][0] for site in speech] == list(speech)
