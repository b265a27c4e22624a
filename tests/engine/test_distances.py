"""The engine against the formula, worked out pair by pair."""

import json
import random
import zlib

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect._util.files import Source
from ncdialect.data.texts import PieceStore
from ncdialect.engine import sizer

pytestmark = pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
BYTE_COMPRESSORS = ["brotli", "bz2", "lzma", "ppmd", "zlib", "zstd"]


def by_hand(size, first, second):
    shared = sorted(first.keys() & second.keys())
    x, y = (b"".join(text[part] for part in shared) for text in (first, second))
    joint = (size(x + y) + size(y + x)) / 2
    return (joint - min(size(x), size(y))) / max(size(x), size(y))


def deflated(data):
    return len(zlib.compress(data, 9, -15))


def word_lists(sites=7, items=60, missing=0.15, seed=0):
    rng = random.Random(seed)
    forms = {f"w{item:02}": [rng.randbytes(6) for _ in range(3)] for item in range(items)}
    return {
        f"s{site}": {item: rng.choice(f) for item, f in forms.items() if rng.random() >= missing}
        for site in range(sites)
    }


pieces = st.sampled_from([b"a", b"aa", b"abcabc", b"xyz" * 5])
small_text = st.fixed_dictionaries({"p": pieces}, optional=dict.fromkeys("mqr", pieces))
small_texts = st.dictionaries(st.sampled_from("abcdefg"), small_text, min_size=2)


@pytest.mark.parametrize("name", BYTE_COMPRESSORS)
def test_matrix_is_the_formula_on_shared_parts(name):
    lists = word_lists(sites=4)
    matrix = nd.DistanceEngine(name).matrix(nd.Texts.from_parts(lists))
    size = nd.get_compressor(name).compressed_size
    expected = [[by_hand(size, a, b) for b in lists.values()] for a in lists.values()]
    assert np.array_equal(matrix.values + np.diag(matrix.self_distances), expected)
    assert not matrix.values.diagonal().any()
    assert matrix.shared_items[0, 1] == len(lists["s0"].keys() & lists["s1"].keys())


@given(st.lists(st.tuples(small_texts, small_texts), min_size=1, max_size=3), st.integers(1, 8))
def test_no_history_or_block_size_changes_a_distance(calls, side):
    engine = nd.DistanceEngine("zlib", workers=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sizer, "BLOCK_SIDE", side)
        for rows, columns in calls:
            matrix = engine.matrix(nd.Texts.from_parts(rows))
            rectangle = engine.between(nd.Texts.from_parts(rows), nd.Texts.from_parts(columns))
            for a in rows:
                for b in rows.keys() - {a}:
                    assert matrix[a, b] == by_hand(deflated, rows[a], rows[b])
                for b in columns.keys() - {a}:
                    assert rectangle[a, b] == by_hand(deflated, rows[a], columns[b])


def test_the_order_of_sites_does_not_matter():
    lists = word_lists()
    forwards = nd.DistanceEngine().matrix(nd.Texts.from_parts(lists))
    backwards = nd.DistanceEngine().matrix(nd.Texts.from_parts(dict(reversed(lists.items()))))
    assert forwards == backwards
    assert np.array_equal(forwards.values, forwards.values.T)


def test_a_missing_word_is_no_difference():
    full = word_lists(sites=1, items=100, missing=0)["s0"]
    blanked = dict(random.Random(1).sample(sorted(full.items()), 70))
    matrix = nd.DistanceEngine().matrix(nd.Texts.from_parts({"a": full, "b": full, "c": blanked}))
    assert matrix["a", "c"] == pytest.approx(matrix["a", "b"], abs=0.01)


@attrs.frozen
class OwnStore:
    pieces: list

    def join(self, row, weights):
        return b"".join(piece * w for piece, w in zip(self.pieces[row], weights, strict=True))


class StoreWithLayout(OwnStore):
    def layout(self, row, weights):
        return bytes(map(len, self.pieces[row])) + bytes(weights)


@pytest.mark.parametrize("own_store", [None, OwnStore, StoreWithLayout])
def test_equal_bytes_in_other_parts_are_another_text(own_store):
    lists = {
        "a": {"p": b"hello ", "q": b"big world"},
        "b": {"p": b"hello big ", "q": b"world"},
        "c": {"p": b"hello big "},
    }
    texts = nd.Texts.from_parts(lists)
    if own_store:
        texts = attrs.evolve(texts, store=own_store(texts.store.pieces))
    matrix = nd.DistanceEngine("zlib").matrix(texts)
    assert matrix["a", "c"] == by_hand(deflated, lists["a"], lists["c"]) != matrix["b", "c"]
    assert matrix["b", "c"] == by_hand(deflated, lists["b"], lists["c"])


def test_weights_and_recurring_pieces_are_sized_as_written():
    texts = nd.Texts.from_parts(word_lists(sites=3, items=20))
    rng = np.random.default_rng(0)
    store = PieceStore(texts.store.pieces, texts.store.owner, rng.integers(20, size=200))
    engine = nd.DistanceEngine("zlib")
    for times in np.ones(20, int), rng.integers(3, size=20):
        corpus = attrs.evolve(texts, store=store).repeated(times)
        x, y = corpus.pair("s0", "s2")
        assert engine.matrix(corpus)["s0", "s2"] == by_hand(deflated, {"": x}, {"": y})


def test_size_ncd_and_matrix_agree_and_share_their_work():
    x, y = "на баба му хвърчилото " * 9, b"something else entirely " * 9
    engine = nd.DistanceEngine("zlib")
    assert engine.size(x) == deflated(x.encode())
    assert engine.ncd(x, y) == engine.ncd(y, x) == by_hand(deflated, {"": x.encode()}, {"": y})
    assert engine.stats.compressions == 4
    assert engine.matrix({"x": x, "y": y})["x", "y"] == engine.ncd(x, y)
    assert engine.stats.compressions == 6


def test_nothing_is_compressed_twice():
    seen = []

    def recording(data):
        seen.append(data)
        return zlib.compress(data)

    rng = random.Random(0)
    patterns = ["abcd", "abc", "abd", "ab"]
    lists = {f"s{n}": {part: rng.randbytes(40) for part in patterns[n % 4]} for n in range(24)}
    engine = nd.DistanceEngine(recording)
    matrix = engine.matrix(nd.Texts.from_parts({**lists, "twin": lists["s0"]}))
    assert len(seen) == len(set(seen)) == engine.stats.compressions
    assert matrix["twin", "s0"] == matrix.self_distances[0]


def test_the_result_records_how_it_was_made():
    source = Source.of("forms.tsv", b"")
    texts = nd.Texts.from_parts(word_lists(), settings={"seed": 7}, sources=(source,))
    matrix = nd.DistanceEngine(nd.get_compressor("zstd", level=np.int64(9))).matrix(texts)
    settings = json.loads(json.dumps(matrix.settings))
    assert settings["compressor"] == {"name": "zstd", "level": 9, "window_log": 20}
    assert (settings["generator"], settings["seed"], matrix.sources) == ({"seed": 7}, 7, (source,))
    assert settings["versions"]["ncdialect"] == nd.__version__
    assert settings["versions"]["compressor"].startswith("libzstd 1.")


def test_a_rectangle_is_part_of_the_square_and_sizes_no_more():
    texts = nd.Texts.from_parts(word_lists(sites=12, missing=0))
    square = nd.DistanceEngine().matrix(texts)
    engine = nd.DistanceEngine()
    rectangle = engine.between(texts.subset(["s3", "s1"]), texts)
    assert np.array_equal(rectangle.values, square.values[[3, 1]])
    assert engine.stats.compressions == 12 + 2 + 2 * (2 * 10 + 1)
    assert rectangle.nearest("s3", 4) == square.nearest("s3", 4)
    assert rectangle.to_pandas().loc["s1", "s5"] == rectangle["s1", "s5"]
    assert rectangle.to_records()[1]["to"] == square.nearest("s3")[0][0]
    assert "s11" in repr(rectangle)
    with pytest.raises(nd.UnknownNameError, match="no row 's5'"):
        rectangle["s5", "s1"]


def test_nearest_neighbours_are_those_of_the_square(monkeypatch):
    monkeypatch.setattr("ncdialect.engine.engine.BLOCK_SIDE", 3)
    texts = nd.Texts.from_parts(word_lists())
    square = nd.DistanceEngine().matrix(texts)
    found = nd.DistanceEngine().nearest(texts, texts, 2)
    assert found == {label: square.nearest(label, 2) for label in texts}


def test_a_namesake_with_another_text_is_another_site():
    old, new = (nd.Texts.from_parts(word_lists(sites=2, seed=seed)) for seed in (0, 1))
    rectangle = nd.DistanceEngine().between(new, old)
    assert rectangle["s0", "s0"] > 0.5
    assert len(rectangle.nearest("s0")) == 2


class Lengths:
    """Sizes all pairs at once, from the number of parts alone."""

    name, settings = "lengths", {}

    def compressed_size(self, data):
        raise AssertionError("sized one text")

    def pair_sizes(self, rows, columns):
        x, y = np.meshgrid(rows.present.sum(1), columns.present.sum(1), indexing="ij")
        return nd.PairSizes(x * 1.0, y * 1.0, np.maximum(x, y) + 0.5)

    def copy_sizes(self, texts):
        x = texts.present.sum(1) * 1.0
        return nd.PairSizes(x, x, x + 0.5)


def test_sizing_all_pairs_needs_no_bytes_and_no_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("ncdialect.engine.formula._PAIRS_AT_ONCE", 14)
    texts = attrs.evolve(nd.Texts.from_parts(word_lists()), store=None)
    matrix = nd.DistanceEngine(Lengths(), cache=tmp_path / "sizes.db").matrix(texts)
    parts = texts.present.sum(1)
    expected = (abs(parts[:, None] - parts) + 0.5) / np.maximum(parts[:, None], parts)
    assert np.allclose(matrix.values + np.diag(matrix.self_distances), expected)
    assert not list(tmp_path.iterdir())


def test_texts_at_the_same_place_in_two_lists_are_not_one_site():
    texts = list(nd.WordListGenerator().generate(nd.simulate_atlas(4, 60)).values())
    engine = nd.DistanceEngine()
    assert engine.nearest(texts[:1], texts, 1)["0"][0][0] == "0"
    assert engine.nearest(texts, texts, 1)["0"][0][0] != "0"
