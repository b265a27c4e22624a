import pytest

import ncdialect as nd
from ncdialect.explain.pairs import explain_pair


@pytest.mark.parametrize("contrastive", [False, True])
def test_words_and_sounds_sum_to_the_numerator(simulated, contrastive):
    model = nd.fit(simulated, compressor=nd.get_compressor("aligned", contrastive=contrastive))
    size = model.compressor.compressed_size
    x, y = model.texts.pair("site-03", "site-11")
    bits = 8 * (size(x + y) - min(size(x), size(y)))
    explanation = explain_pair(model, "site-03", "site-11")
    assert explanation.bits == bits
    assert sum(word.bits for word in explanation.words) == bits
    assert sum(sound.bits for sound in explanation.sounds) == bits
    assert explanation.distance == model.distances()["site-03", "site-11"]


@pytest.mark.parametrize("compressor", [None, "zlib"])
def test_the_one_word_that_differs_comes_first(compressor):
    survey = nd.simulate_atlas(n_sites=1, n_items=40, missing=0)
    words = {item: survey.forms("site-1", item) for item in survey.items}
    atlas = nd.Atlas.from_dict({"A": words | {"milk": "mleko"}, "B": words | {"milk": "mlako"}})
    explanation = explain_pair(atlas, "A", "B", compressor=compressor)
    top = explanation.words[0]
    assert (top.item, top.first, top.second) == ("milk", ("mleko",), ("mlako",))
    assert explanation.exact == (compressor is None)
    changes = [(s.first, s.second, s.items) for s in explanation.sounds if s.items]
    assert changes == ([("e", "a", ("milk",))] if explanation.exact else [])
