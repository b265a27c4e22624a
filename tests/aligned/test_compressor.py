from itertools import combinations, product

import numpy as np
import pytest
from range_coder import Coder

import ncdialect as nd


@pytest.fixture(params=[False, True], ids=["normal", "contrastive"])
def compressor(request):
    return nd.get_compressor("aligned", contrastive=request.param)


def assert_round_trip(compressor, *texts):
    coder = Coder(compressor)
    for data in texts:
        framing, readings = coder.encode(data)
        assert coder.decode(framing, readings) == data
        coded = np.average([len(c) for c, _ in readings], weights=[times for _, times in readings])
        size = compressor.compressed_size(data)
        assert abs(coded - size) <= 0.001 * size + 8


def test_a_range_coder_writes_and_reads_the_reported_sizes(simulated, compressor):
    model = nd.fit(simulated, compressor=compressor)
    x, y = model.texts.pair("site-01", "site-09")
    whole = [model.texts[site] for site in simulated.sites[:3]]
    assert_round_trip(model.compressor, x, x + y, y + x, x + x, b"".join(whole))


def test_unseen_sounds_are_coded_too(simulated, compressor):
    model = nd.fit(simulated, compressor=compressor)
    odd = {"X": dict.fromkeys(simulated.items, "ǃʘøʔǃ"), "Y": dict.fromkeys(simulated.items, "ǃaʙ")}
    x, y = model.generator.generate(nd.Atlas.from_dict(odd)).values()
    assert_round_trip(model.compressor, model.texts["site-01"] + x + y + model.texts["site-02"])


@pytest.mark.parametrize("name", ["bulgarian", "pennsylvania"])
def test_round_trip_on_a_real_atlas(shared, name, compressor):
    model = nd.fit(nd.read_atlas(shared / "atlases" / name / "forms.tsv"), compressor=compressor)
    x, y = model.texts.select(model.texts.parts[::5]).pair(*model.atlas.sites[:2])
    assert_round_trip(model.compressor, x, x + y)


@pytest.mark.parametrize("largest_weight", [1, 3])
def test_all_pairs_at_once_equal_each_pair_alone(simulated, compressor, largest_weight):
    model = nd.fit(simulated, compressor=compressor)
    weights = np.random.default_rng(0).integers(largest_weight + 1, size=len(model.texts.parts))
    texts = model.texts.repeated(weights).subset(simulated.sites[:7])
    sizes, size = model.compressor.pair_sizes(texts, texts), model.compressor.compressed_size
    for (i, a), (j, b) in product(enumerate(texts), repeat=2):
        x, y = texts.pair(a, b)
        assert [table[i, j] for table in sizes] == [size(x), size(y), size(x + y)]
    copies = model.compressor.copy_sizes(texts)
    assert copies.joint.tolist() == [size(text + text) for text in texts.values()]


def test_huge_weights_do_not_overflow(simulated):
    model = nd.fit(simulated)
    heavy = model.texts.repeated(np.full(len(model.texts.parts), 2**20))
    assert model.engine().matrix(heavy) == model.distances()


def test_plain_bytes_give_the_same_distances(simulated, compressor):
    texts = nd.AlignedGenerator().generate(simulated)
    engine = nd.DistanceEngine(compressor)
    assert engine.matrix(dict(texts)) == engine.matrix(texts)


def test_the_default_is_a_normal_compressor():
    model = nd.fit(nd.simulate_atlas(n_sites=8, n_items=40, seed=1, missing=0, variants=0.2))
    alone, _, joint = model.compressor.pair_sizes(model.texts, model.texts)
    assert np.array_equal(joint, joint.T)
    assert (joint >= alone).all()
    assert (joint <= alone + alone.T).all()
    assert (joint.diagonal() < 1.001 * alone.diagonal()).all()
    for x, y in combinations(range(8), 2):
        assert (joint[x, y] + alone.diagonal() <= joint[x] + joint[y]).all()


@pytest.mark.parametrize("data", [b"plain words", b"\0" * 64, b"\xfe" * 64, b"\xff" * 9])
def test_other_bytes_are_refused(simulated, data):
    model = nd.fit(simulated)
    for wrong in (data, model.texts["site-01"][:-9]):
        with pytest.raises(nd.CompressorError, match="zstd"):
            model.compressor.compressed_size(wrong)
    with pytest.raises(nd.CompressorError, match="zstd"):
        nd.DistanceEngine("aligned").matrix({"a": data, "b": data})


def test_sizes_need_a_model(simulated):
    text = nd.AlignedGenerator().generate(simulated)["site-01"]
    with pytest.raises(nd.CompressorError, match="fit"):
        nd.DistanceEngine("aligned").size(text)
