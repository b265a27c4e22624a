import attrs
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import ncdialect as nd
from ncdialect._util.files import Source, write_atomically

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
