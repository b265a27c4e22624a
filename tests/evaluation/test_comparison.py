import attrs
import numpy as np
import pytest
from scipy.stats import t

import ncdialect as nd
from ncdialect.engine import part_sums


@pytest.fixture(scope="module")
def small():
    return nd.simulate_atlas(9, 40, n_groups=2)


def repeated(atlas, times):
    return nd.Atlas.from_records(
        (record["site"], f"{record['item']}/{copy}", record["form"])
        for record in atlas.to_records()
        for copy in range(times[atlas.item_index[record["item"]]])
    )


@pytest.mark.parametrize("method", [nd.levenshtein, nd.weighted_identity])
def test_samples_measured_together_are_those_of_repeated_items(small, method, monkeypatch):
    monkeypatch.setattr(part_sums, "_VALUES_AT_ONCE", len(small.sites) ** 2)
    draws = small.draws(5)
    samples = nd.fit_measure(small, method).samples(draws)
    for times, sample in zip(draws, samples, strict=True):
        assert sample.values == pytest.approx(
            method(repeated(small, times)).select(small.sites).values
        )


def test_scores_are_those_of_the_separate_functions(simulated):
    table = nd.compare(simulated, replicates=0)
    methods = [*(getattr(nd, row.method) for row in table.rows[:5]), nd.distances]
    for row, method in zip(table, methods, strict=True):
        matrix = method(simulated)
        assert row.matrix.values == pytest.approx(matrix.values)
        assert row.scores["local_incoherence"] == nd.local_incoherence(matrix, simulated)
        assert row.scores["adjusted_rand"] == nd.expert_agreement(matrix, simulated).adjusted_rand
        assert row.seconds > 0


def test_intervals_come_from_paired_samples_of_the_items(simulated):
    draws = simulated.draws(4)
    row = nd.compare(simulated, generators=[], baselines="relative_identity", replicates=4)[1]

    def gap(times):
        sample = repeated(simulated, times)
        ours, theirs = nd.relative_identity(sample), nd.levenshtein(sample)
        return nd.geographic_correlation(ours, simulated) - nd.geographic_correlation(
            theirs, simulated
        )

    whole, margin = gap([1] * 40), t.ppf(0.975, 3) * np.std(list(map(gap, draws)), ddof=1)
    assert row.differences["r_geography"] == pytest.approx((whole, whole - margin, whole + margin))


@pytest.mark.filterwarnings("ignore:.*its own copy")
def test_every_combination_is_a_row_and_a_refusal_has_its_reason(small):
    table = nd.compare(
        small,
        generators=["aligned", "word-list"],
        encodings=["segment", "features"],
        compressors=["aligned", "zstd"],
        baselines=[],
        replicates=2,
    )
    assert len(table) == 9
    refused = [row for row in table if row.matrix is None]
    assert [row.method for row in refused] == [
        f"word list + {encoding} + aligned" for encoding in ("segment", "features")
    ]
    assert all("aligned" in row.reason and not row.scores for row in refused)
    assert len({row.scores["r_geography"] for row in table if row.matrix is not None}) == 7
    frame = table.to_pandas()
    assert frame["local_incoherence_low"].notna().sum() == 6
    assert "±" in repr(table)
    assert "±" in table._repr_html_()


def test_namesakes_are_told_apart_by_their_settings(small):
    levels = [nd.get_compressor("zlib", level=level) for level in (1, 9)]
    table = nd.compare(small, compressors=levels, baselines=[], replicates=0)
    assert [row.method for row in table.rows[1:]] == [
        f"word list + zlib(level={n})" for n in (1, 9)
    ]


def test_a_generator_without_parts_is_scored_but_not_resampled(small):
    class FirstForms:
        def generate(self, atlas):
            return {
                s: " ".join(f for i in atlas.items for f in atlas.forms(s, i)) for s in atlas.sites
            }

    row = nd.compare(small, generators=FirstForms(), baselines=[], replicates=2)[1]
    assert (row.method, row.differences) == ("first forms + zstd", {})
    assert "local_incoherence" in row.scores
    assert "no part per item" in row.reason


def test_an_atlas_without_coordinates_or_groups_still_has_scores(small):
    table = nd.compare(attrs.evolve(small, coordinates={}, groups={}), baselines=[], replicates=2)
    assert set(table[1].scores) == {"reliability", "r_levenshtein"}
    assert "coordinates" in table.caption


def test_a_site_too_sparse_to_halve_costs_only_the_reliability(small):
    kept = [r for r in small.to_records() if r["site"] != "site-1" or r["item"] == "word-01"]
    with pytest.warns(nd.NcdialectWarning, match="site-1"):
        table = nd.compare(nd.Atlas.from_records(kept, coordinates=small.coordinates), baselines=[])
    assert "local_incoherence" in table[1].differences
    assert "reliability" not in table[1].scores
    assert "'site-1'" in table[1].reason


@pytest.mark.parametrize("option", ["generators", "encodings", "compressors", "baselines"])
def test_a_misspelt_name_is_an_error(small, option):
    with pytest.raises(nd.UnknownNameError, match="nonesuch"):
        nd.compare(small, **{option: ["nonesuch"]})
