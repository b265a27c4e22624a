"""Every feature works through the protocols, whatever the classes behind them."""

from functools import partial

import numpy as np
import pytest

import ncdialect as nd
from ncdialect.testing import check_compressor


class Wrapper:
    """Only delegates. What `fit` returns is wrapped again, so that no built-in class is seen."""

    def __init__(self, inner):
        self._inner = inner

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._inner, name)

    def fit(self, data):
        fitted = self._inner.fit(data)
        return self if fitted is self._inner else Wrapper(fitted)


@pytest.fixture(scope="module")
def pieces():
    return Wrapper(nd.AlignedGenerator()), Wrapper(nd.get_compressor("aligned"))


def test_wrapped_pieces_give_the_same_distances_together_and_alone(simulated, pieces):
    generator, compressor = pieces
    expected = nd.distances(simulated)
    assert nd.distances(simulated, *pieces) == expected
    assert nd.distances(simulated, generator) == expected
    assert nd.distances(simulated, compressor=compressor) == expected


def test_wrapped_pieces_explain_save_and_place(simulated, pieces, tmp_path):
    old, new = simulated.without(sites=["site-01"]), simulated.select("site-01")
    wrapped, plain = nd.fit(old, *pieces), nd.fit(old)
    assert isinstance(wrapped.generator, Wrapper)
    assert isinstance(wrapped.compressor, Wrapper)
    pair = nd.explain_pair(wrapped, "site-02", "site-09")
    assert pair.exact
    assert len(pair.sounds) > 5
    assert pair == nd.explain_pair(plain, "site-02", "site-09")
    loaded = nd.load_model(wrapped.save(tmp_path / "model"))
    assert loaded.distances() == plain.distances()
    for model in wrapped, loaded:
        assert np.array_equal(model.distances_from(new), plain.distances_from(new))


def test_wrapped_pieces_get_the_bootstrap_and_the_same_report(simulated, pieces, tmp_path):
    wrapped, plain = nd.analyse(simulated, *pieces), nd.analyse(simulated)
    support = wrapped.stability(10)
    assert support.settings["procedure"] == "bootstrap"
    assert np.array_equal(support.tree.support, plain.stability(10).tree.support)
    assert nd.split_half(simulated, *pieces) == nd.split_half(simulated)
    tables = [nd.item_distances(simulated, *own).to_pandas() for own in (pieces, ())]
    assert tables[0].equals(tables[1])
    pages = [
        nd.write_report(a, tmp_path / "r.html", replicates=10).read_bytes()
        for a in (wrapped, plain)
    ]
    assert pages[0] == pages[1]


def test_a_wrapped_compressor_conforms(pieces):
    passed = {row.check for row in check_compressor(pieces[1]) if row.result == "passed"}
    assert passed >= {"fitting", "all pairs", "part sums", "costs"}


def test_texts_that_another_generator_passes_on_keep_their_compressor(simulated):
    class FirstWords:
        def generate(self, atlas):
            return nd.AlignedGenerator().generate(atlas).select(atlas.items[:20])

    assert nd.distances(simulated, FirstWords()).settings["compressor"]["name"] == "aligned"


def test_refusing_other_bytes_does_not_ask_for_aligned_texts(simulated):
    class Picky(Wrapper):
        accepts_any_bytes = False

    matrix = nd.distances(simulated, compressor=Picky(nd.get_compressor("zstd")))
    assert matrix == nd.distances(simulated, compressor="zstd")


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize(
    "generator",
    [
        nd.WordListGenerator(),
        nd.CorpusGenerator(n_tokens=200),
        nd.PermutationGenerator(max_orders=4),
    ],
    ids=lambda generator: type(generator).__name__,
)
def test_a_new_site_is_where_it_would_be_in_the_whole_atlas(simulated, generator):
    items = simulated.items[5:]
    records = [r for r in simulated.to_records() if r["site"] != "site-01" or r["item"] in items]
    whole = nd.distances(nd.Atlas.from_records(records), generator, "zlib")
    model = nd.fit(simulated.without(sites=["site-01"]), generator, "zlib")
    placed = model.distances_from(simulated.select("site-01", items))
    assert dict(placed.nearest("site-01", None)) == dict(whole.nearest("site-01", None))


def test_a_generator_that_looks_at_the_other_sites_must_have_a_fit(simulated):
    class Counting:
        def generate(self, atlas):
            return nd.Texts.of({s: f"{s} of {len(atlas.sites)}" * 40 for s in atlas.sites})

    with pytest.raises(nd.InputError, match="depends on the other sites"):
        nd.fit(simulated, Counting()).distances_from(simulated.select("site-01"))


def own_levenshtein(atlas):
    return nd.levenshtein(atlas).values


@pytest.mark.parametrize(
    ("measure", "procedure"),
    [
        ("levenshtein", "bootstrap"),
        (nd.levenshtein, "bootstrap"),
        (own_levenshtein, "jackknife"),
    ],
)
def test_any_measure_gets_a_tree_and_its_support(simulated, measure, procedure, tmp_path):
    analysis = nd.analyse(simulated, measure=measure, method="ward")
    assert analysis.matrix == nd.levenshtein(simulated)
    result = nd.bootstrap(simulated, 8, measure=measure, method="ward", groups=analysis.group_count)
    assert result.settings["procedure"] == procedure
    assert np.array_equal(result.tree.support, analysis.stability(8).tree.support)
    assert nd.split_half(simulated, measure=measure).correlation == pytest.approx(
        nd.split_half(simulated, measure="levenshtein").correlation
    )
    page = nd.write_report(simulated, tmp_path / "r.html", measure=measure, replicates=4)
    assert "compression distance of" not in page.read_text("utf-8")


def test_partial_gives_a_known_measure_its_settings(simulated):
    vowels = partial(nd.tokenised_levenshtein, encoding=nd.get_encoding(keep="vowels"))
    analysis = nd.analyse(simulated, measure=vowels)
    assert analysis.matrix == vowels(simulated)
    assert analysis.stability(4).settings["procedure"] == "bootstrap"
    zlib = nd.analyse(simulated, measure=partial(nd.distances, compressor="zlib"))
    assert zlib.model.compressor.name == "zlib"
    assert nd.analyse(simulated, measure=nd.fit(simulated)).matrix == nd.distances(simulated)


def test_compare_takes_functions(simulated):
    table = nd.compare(
        simulated, baselines=[own_levenshtein], measures={"mine": own_levenshtein}, replicates=4
    )
    assert [row.method for row in table][:3] == ["levenshtein", "own_levenshtein", "mine"]
    assert table[2].differences["local_incoherence"] == pytest.approx((0, 0, 0), abs=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "average"}, "no measure 'average'"),
        ({"measure": 3}, "A measure is a function"),
        ({"measure": lambda atlas: "far"}, "must return a DistanceMatrix"),
        ({"measure": lambda atlas: nd.levenshtein(atlas.without("site-01"))}, "'site-01'"),
        ({"measure": "levenshtein", "compressor": "zstd"}, "not both"),
        ({"measure": "cosine_delta"}, "for running texts"),
    ],
)
def test_a_wrong_measure_is_explained(simulated, options, message):
    with pytest.raises(nd.NcdialectError, match=message):
        nd.analyse(simulated, **options)
