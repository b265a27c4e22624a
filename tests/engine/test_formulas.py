import pickle
import random
import zlib
from itertools import islice

import attrs
import numpy as np
import pandas as pd
import pytest

import ncdialect as nd

pytestmark = pytest.mark.filterwarnings("error")


def lopsided(x, y, joint):
    return (joint - x) / y


BY_HAND = {
    "ncd": lambda x, y, xy: (xy - min(x, y)) / max(x, y),
    "cdm": lambda x, y, xy: xy / (x + y),
    "clm": lambda x, y, xy: 1 - (x + y - xy) / xy,
    lopsided: lopsided,
}


def deflated(data):
    return len(zlib.compress(data, 9, -15))


def sizes_by_hand(texts, size):
    pairs = [[texts.pair(a, b) for b in texts] for a in texts]
    return np.array(
        [[(size(x), size(y), (size(x + y) + size(y + x)) / 2) for x, y in row] for row in pairs]
    )


@pytest.fixture(params=["zlib", "aligned"])
def job(request, monkeypatch):
    monkeypatch.setattr("ncdialect.engine.sizer.BLOCK_SIDE", 2)
    atlas = nd.simulate_atlas(5, 150, missing=0.1)
    if request.param == "zlib":
        texts = nd.WordListGenerator().generate(atlas)
        return "zlib", texts, sizes_by_hand(texts, deflated)
    model = nd.fit(atlas)
    return "aligned", model.texts, sizes_by_hand(model.texts, model.compressor.compressed_size)


def test_sizes_are_the_compressors_own(job):
    compressor, texts, expected = job
    sizes = nd.DistanceEngine(compressor).sizes(texts)
    assert np.array_equal(np.dstack(sizes), expected)
    assert sizes.row["site-2", "site-4"] == sizes.column["site-4", "site-2"] == expected[1, 3, 0]
    assert list(sizes.joint.to_pandas()) == list(texts)


@pytest.mark.parametrize("formula", BY_HAND)
def test_every_method_uses_the_formula(job, formula):
    compressor, texts, sizes = job
    expected = np.array([[BY_HAND[formula](*pair) for pair in row] for row in sizes])
    engine = nd.DistanceEngine(compressor, formula=formula).fit(texts)
    matrix = engine.matrix(texts)
    assert np.allclose(matrix.self_distances, expected.diagonal())
    np.fill_diagonal(expected, 0)
    assert np.allclose(matrix, expected)
    assert matrix.settings["formula"] == ("lopsided()" if callable(formula) else formula)
    assert np.allclose(engine.between(texts.subset(texts.labels[3:]), texts), expected[3:])
    assert engine.ncd(*texts.pair("site-1", "site-2")) == pytest.approx(expected[0, 1])
    draw = np.arange(len(texts.parts)) % 2
    assert np.array_equal(
        next(engine.resampled(texts, [draw])), engine.matrix(texts.repeated(draw))
    )


def test_another_formula_compresses_nothing(tmp_path, family):
    texts, engine = family(4), nd.DistanceEngine("zlib")
    engine.matrix(texts)
    done = engine.stats.compressions
    engine.sizes(texts)
    assert engine.with_formula("cdm").matrix(texts) != engine.matrix(texts)
    assert engine.stats.compressions == done
    nd.DistanceEngine("zlib", tmp_path / "sizes.db").matrix(texts)
    later = nd.DistanceEngine("zlib", tmp_path / "sizes.db", formula="clm")
    later.matrix(texts)
    assert later.stats.compressions == 0


@pytest.mark.parametrize("formula", ["ncd", "cdm", "clm"])
def test_saturation_does_not_depend_on_the_formula(formula):
    rng, engine = random.Random(0), nd.DistanceEngine("zlib", formula=formula)
    shared = rng.randbytes(150)
    distant = engine.matrix([shared + rng.randbytes(850) for _ in range(4)])
    assert not distant.check().is_saturated
    with pytest.warns(nd.NcdialectWarning, match="saturated"):
        assert engine.matrix([rng.randbytes(1000) for _ in range(4)]).check().is_saturated


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda x, y, xy: xy / max(x, y), "element by element"),
        (lambda x, y, xy: 0.5, "shape"),
        (lambda x, y, xy: np.log(x - xy), "gave nan for the sizes"),
        (lambda x, y, xy: np.add(x, 1, out=x), "read-only"),
        ("cmd", "Use 'ncd', 'cdm', 'clm'"),
        (None, "no formula None"),
    ],
)
def test_a_bad_formula_is_explained(family, formula, message):
    with pytest.raises(nd.NcdialectError, match=message):
        nd.DistanceEngine("zlib", formula=formula).matrix(family(3))


def test_a_saved_model_keeps_its_formula(tmp_path):
    model = attrs.evolve(nd.fit(nd.simulate_atlas(5, 30)), formula="cdm")
    matrix = nd.load_model(model.save(tmp_path / "m")).distances()
    assert matrix == model.distances()
    assert matrix.to_condensed().min() > 0.5
    with pytest.raises(nd.InputError, match=r"lopsided\(\) cannot be saved"):
        attrs.evolve(model, formula=lopsided).save(tmp_path / "m")


def test_a_name_may_carry_settings(family):
    assert nd.as_compressor("lzma:level=9, window_log=20").settings == {
        "level": 9,
        "window_log": 20,
    }
    assert nd.get_compressor("aligned:contrastive=True").contrastive is True
    assert nd.DistanceEngine("zlib:level=2").matrix(family(3)).settings["compressor"]["level"] == 2
    with pytest.raises(nd.InputError, match="as in zstd:level=9"):
        nd.DistanceEngine("zstd:9")


def test_texts_may_be_a_list_or_a_series(family):
    texts, engine = family(3), nd.DistanceEngine("zlib")
    matrix, listed = engine.matrix(texts), engine.matrix(list(texts.values()))
    assert engine.matrix(pd.Series(texts)) == matrix
    assert listed.labels == ("0", "1", "2")
    assert np.array_equal(listed, matrix)
    with pytest.raises(nd.InputError, match="Duplicate site: 'a'"):
        engine.matrix(pd.Series(list(texts.values()), ["a", "b", "a"]))


@pytest.mark.parametrize("formula", ["ncd", "clm"])
def test_resamples_stay_right_while_their_memory_is_reused(monkeypatch, formula):
    monkeypatch.setattr("ncdialect.engine.part_sums._DRAWS_AT_ONCE", 2)
    monkeypatch.setattr("ncdialect.engine.part_sums._BAND", 4)
    texts = nd.fit(nd.simulate_atlas(11, 30, missing=0.1)).texts
    texts = texts.subset(np.random.default_rng(0).permutation(texts.labels))
    engine, draws = nd.DistanceEngine("aligned", formula=formula).fit(texts), texts.draws(9)
    kept = list(islice(engine.resampled(texts, draws), 0, None, 2))
    for sample, draw in zip(kept, draws[::2], strict=True):
        plain = engine.matrix(texts.repeated(draw))
        assert nd.cluster(sample) == nd.cluster(plain)
        assert np.array_equal(pickle.loads(pickle.dumps(sample)), plain)
        assert np.array_equal(sample.shared_items, plain.shared_items)
        assert sample.select(texts.labels[:3]).symmetrised() == plain.select(texts.labels[:3])


def test_a_draw_that_parts_two_sites_names_them():
    atlas = nd.Atlas.from_dict({"A": {"x": "pa", "y": "to"}, "B": {"x": "ba", "z": "ki"}})
    model = nd.fit(atlas)
    with pytest.raises(nd.InputError, match="'A' and 'B' have no item in common"):
        next(model.engine().resampled(model.texts, [np.array([0, 1, 1])]))
