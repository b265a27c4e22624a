from itertools import permutations

import attrs
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import ncdialect as nd
from ncdialect._util.files import Source, write_atomically
from ncdialect.data.axioms import saturation_note

LABELS = ["c", "a", "d", "b"]
CONDENSED = pdist(np.random.default_rng(0).random((4, 2)))


def test_a_matrix_converts_as_scipy_and_pandas_expect():
    matrix = nd.DistanceMatrix.from_condensed(CONDENSED, LABELS)
    assert np.array_equal(matrix, squareform(CONDENSED))
    assert np.array_equal(matrix.to_condensed(), CONDENSED)
    assert matrix["a", "c"] == CONDENSED[0]
    assert nd.DistanceMatrix.from_pandas(matrix.to_pandas()[sorted(LABELS)]) == matrix
    assert nd.DistanceMatrix.from_numpy(matrix.to_numpy(), LABELS) == matrix.select(sorted(LABELS))
    assert not matrix.values.flags.writeable


def test_nearest_sites_break_ties_by_name():
    matrix = nd.DistanceMatrix("cba", [[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    assert matrix.nearest("c") == [("a", 1), ("b", 1)]
    assert matrix.nearest("b", 1) == [("a", 0)]


@pytest.mark.parametrize("count", [1, 3, 11, None])
def test_a_matrix_and_a_rectangle_list_the_same_nearest(count):
    labels = tuple("kdaicfbjegh")
    matrix = nd.DistanceMatrix.from_condensed(np.random.default_rng(0).integers(0, 3, 55), labels)
    rectangle = nd.DistanceRectangle(labels[:4], labels, matrix.values[:4])
    for site in labels[:4]:
        ranked = sorted((matrix[site, other], other) for other in labels if other != site)
        expected = [(other, distance) for distance, other in ranked[:count]]
        assert matrix.nearest(site, count) == rectangle.nearest(site, count) == expected


def test_records_list_each_pair_once():
    matrix = nd.DistanceMatrix.from_condensed(CONDENSED, LABELS)
    records = matrix.to_records()
    assert len({frozenset([r["first"], r["second"]]) for r in records}) == len(records) == 6
    assert all(r["distance"] == matrix[r["first"], r["second"]] for r in records)


def test_averaging_takes_the_mean_over_pairs_of_speakers():
    random = np.random.default_rng(0)
    matrix = nd.DistanceMatrix.from_condensed(random.random(36), "abcdefghi")
    village = dict(zip("abcdefghiz", "XYXZYXYXYW", strict=True))
    averaged = matrix.averaged(village)
    assert averaged.labels == ("X", "Y", "Z")
    for x, y in ["XY", "XZ", "ZY", "XX", "YY"]:
        pairs = [
            p for p in permutations(matrix.labels, 2) if (village[p[0]], village[p[1]]) == (x, y)
        ]
        found = averaged.spread[x] if x == y else averaged[x, y]
        assert found == pytest.approx(np.mean([matrix[pair] for pair in pairs]))
    assert np.isnan(averaged.spread["Z"])
    assert not averaged.values.diagonal().any()
    assert averaged.select(["Y", "X"]).spread == {v: averaged.spread[v] for v in "YX"}
    with pytest.raises(nd.InputError, match="no group for 'b'"):
        matrix.averaged(village | {"b": None})


def test_only_distances_crowded_against_one_are_called_saturated():
    random = np.random.default_rng(0)
    crowded = squareform(random.uniform(0.97, 1.01, 300 * 299 // 2))
    assert "between 0.97 and 1.01" in saturation_note(crowded, {})
    assert saturation_note(crowded[:2, 5:], {})
    assert saturation_note(crowded[:2, :2], {}) is None
    for low, high in [(0.8, 1), (0.3, 0.31), (1, 2), (0, 0)]:
        assert saturation_note(squareform(random.uniform(low, high, 190)), {}) is None


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: nd.DistanceMatrix("ab", np.zeros((2, 3))), "2 × 2"),
        (lambda: nd.DistanceMatrix("aa", np.zeros((2, 2))), "Duplicate site"),
        (lambda: nd.DistanceMatrix("ab", [[0, "x"], [1, 0]]), "numbers"),
        (lambda: nd.DistanceMatrix.from_condensed([1, 2], "abc"), "need 3"),
        (lambda: nd.DistanceMatrix("ab", [[0, 1], [2, 0]]).to_condensed(), "not symmetric"),
        (lambda: nd.DistanceMatrix("ab", np.zeros((2, 2)))["a", "z"], "no site 'z'"),
        (lambda: nd.DistanceMatrix("ab", np.zeros((2, 2))).nearest("a", -1), "count must be"),
        (lambda: nd.DistanceMatrix.from_pandas(np.zeros((2, 2))), "pandas DataFrame"),
    ],
)
def test_a_bad_matrix_is_named(build, message):
    with pytest.raises(nd.NcdialectError, match=message):
        build()


def test_texts_are_cut_and_repeated_by_part():
    texts = nd.Texts.from_parts({"A": {"y": "2", "x": "1"}, "B": {"y": "4", "z": "5"}})
    assert dict(texts) == {"A": b"12", "B": b"45"}
    assert texts.pair("A", "B") == (b"2", b"4")
    assert dict(texts.select(["y", "y", "z"]).subset(["B"])) == {"B": b"445"}
    with pytest.raises(nd.InputError, match="whole numbers"):
        texts.repeated([0.5, 1, 1])


def test_tables_keep_text_as_text():
    row = attrs.make_class("Row", ["site", "score"])
    table = nd.Table([row("<b>\x1b[2J", 0.123456)])
    assert repr(table).splitlines() == ["site        score", "<b>\\x1b[2J  0.1235"]
    assert "&lt;b&gt;" in table._repr_html_()
    assert table.to_pandas()["score"].tolist() == [0.123456]


def test_writing_spares_inputs_and_leaves_no_draft(tmp_path):
    path = write_atomically(tmp_path / "in.txt", "ə")
    (tmp_path / "link").symlink_to(path)
    with pytest.raises(nd.InputError, match="never overwritten"):
        write_atomically(tmp_path / "link", "x", [Source.of(path, b"")])
    with pytest.raises(nd.InputError, match="Cannot write"):
        write_atomically(path / "below", "x")
    assert path.read_bytes() == "ə".encode()
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["in.txt", "link"]
