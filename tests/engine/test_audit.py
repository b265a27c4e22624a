import zlib
from itertools import combinations

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.data import axioms

ATLAS = nd.simulate_atlas(8, 80, seed=2)
TEXTS = nd.WordListGenerator().generate(ATLAS)


@attrs.frozen
class Sized:
    compressed_size: object
    name = "sized"
    settings: dict = attrs.field(factory=dict)


def audited(compressor, texts=TEXTS):
    return nd.audit(compressor, texts, samples=4, largest=1 << 16)


def test_zstd_is_nearly_normal():
    result = audited("zstd")
    assert result.failed == ()
    assert result.blind_size is None
    assert result["substitution"].value < 0.01
    assert result["cycles"].value < 0.01
    assert "zstd fails no check" in repr(result)


def test_storing_has_known_figures():
    result = audited(
        Sized(lambda data: len(data) + 25), {"a": "ab" * 50, "b": "c" * 100, "c": "d" * 100}
    )
    assert result["idempotency"].value == pytest.approx(0.8)
    assert result["header overhead"].value == pytest.approx(0.2)
    assert result["cycles"].value == pytest.approx(0.8)
    for check in "symmetry", "monotonicity", "distributivity", "stream-basedness", "reordering":
        assert result[check].worst == 0
    assert result.failed == ("idempotency", "blind size", "header overhead")


@pytest.mark.parametrize(
    ("size", "broken"),
    [
        (lambda data: len(data) * (1 + (data[:1] == b"a")), "symmetry"),
        (lambda data: 1000 / (1 + len(data)), "monotonicity"),
        (lambda data: 1000 / (1 + len(data)), "stream-basedness"),
        (lambda data: 10 + 100 * (b"a" in data and b"b" in data), "distributivity"),
    ],
)
def test_each_fault_is_caught(size, broken):
    assert broken in audited(Sized(size), {letter: letter * 50 for letter in "abc"}).failed


@pytest.mark.parametrize("bits", [12, 15])
def test_the_blind_size_is_the_window(bits):
    result = audited(lambda data: zlib.compress(data, wbits=-bits))
    assert result.blind_size == pytest.approx(2**bits, rel=0.1)
    assert result["blind size"].verdict == "holds"


def test_texts_past_the_window_fail():
    texts = nd.PermutationGenerator().generate(ATLAS.select(ATLAS.sites[:2]))
    result = audited("zlib", texts)
    assert {"idempotency", "blind size"} <= set(result.failed)
    assert result["distributivity"].verdict == "not applicable"


def test_the_aligned_compressor_gets_the_axioms_only():
    result = audited("aligned", nd.AlignedGenerator().generate(ATLAS))
    assert [finding.verdict for finding in result] == ["holds"] * 4 + ["not applicable"] * 6


def test_the_order_of_texts_does_not_matter():
    assert audited("zlib", TEXTS.subset(TEXTS.labels[::-1])) == audited("zlib")


@pytest.mark.parametrize(
    ("compressor", "texts", "message"),
    [
        ("zlib", {}, "at least one text"),
        ("zlib", {"a": ""}, "at least one text"),
        ("zlib", ATLAS, "must map names to texts"),
        (Sized(lambda data: 0), TEXTS, "size 0"),
        (Sized(lambda data: float("nan")), TEXTS, "nan"),
        (Sized(lambda data: 1 / 0), TEXTS, "ZeroDivisionError"),
    ],
)
def test_bad_input_is_explained(compressor, texts, message):
    with pytest.raises(nd.NcdialectError, match=message):
        audited(compressor, texts)


@given(st.integers(2, 9), st.integers(0, 1000))
def test_triangles_are_counted_as_by_brute_force(size, seed):
    distances = np.random.default_rng(seed).random(size * (size - 1) // 2)
    matrix = nd.DistanceMatrix.from_condensed(distances, "abcdefghi"[:size])
    excess = {
        (a, b, c): matrix[a, b] - matrix[a, c] - matrix[c, b]
        for a, b in combinations(matrix.labels, 2)
        for c in matrix.labels
        if c not in (a, b)
    }
    check = matrix.check()
    assert check.triangle.cases == len(excess)
    assert check.triangle.failures == sum(value > 0 for value in excess.values())
    assert check.is_metric == (check.triangle.failures == 0)
    if check.triangle.failures:
        assert check.triangle.sites == max(excess, key=excess.get)


def test_each_axiom_names_its_worst_pair():
    values = [[0.1, -0.2, 0, 1.5], [-0.2, 0, 0.5, np.nan], [0, 0.4, 0, 1], [1.5, np.nan, 1, 0]]
    check = nd.DistanceMatrix("abcd", values).check()
    assert {name: "".join(row["sites"]) for name, row in attrs.asdict(check).items()} == {
        "known": "bd",
        "non_negative": "ab",
        "zero_diagonal": "a",
        "distinct": "ac",
        "symmetry": "bc",
        "triangle": "bca",
        "at_most_one": "ad",
        "saturation": "cd",
    }
    assert not check.is_metric


def test_a_large_matrix_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(axioms, "MAX_TRIANGLE_SITES", 4)
    check = nd.distances(ATLAS).check()
    assert check.triangle.cases == 12
    assert "on 4 sites" in check.triangle.condition
