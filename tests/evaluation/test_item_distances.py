from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import ncdialect as nd
from ncdialect.evaluation import long_tables

MEANS = ["levenshtein", "tokenised_levenshtein", "pmi_levenshtein", "relative_identity"]


@pytest.fixture(scope="module")
def atlas():
    whole = nd.simulate_atlas(9, 25, seed=2, missing=0.15, variants=0.3)
    return whole.select(whole.sites[::-1], whole.items[::-1])


@pytest.mark.parametrize("measure", [None, "weighted_identity", *MEANS])
def test_each_pair_has_its_shared_items_and_the_same_cells_one_value(atlas, measure):
    table = nd.item_distances(atlas, measure=measure)
    records, values = table.to_records(), {}
    assert len(table) == len(records)
    assert [(row["first"], row["second"], row["item"]) for row in records] == [
        (a, b, item)
        for a, b in combinations(atlas.sites, 2)
        for item in atlas.items
        if atlas.forms(a, item) and atlas.forms(b, item)
    ]
    for a, b, item, distance in map(dict.values, records):
        cells = frozenset(tuple(sorted(atlas.forms(site, item))) for site in (a, b))
        assert values.setdefault((item, cells), distance) == distance
        assert 0 <= distance <= (len(cells) > 1)


@pytest.mark.parametrize("measure", MEANS)
def test_a_baselines_items_average_to_its_matrix(atlas, measure):
    frame, matrix = (
        nd.item_distances(atlas, measure=measure).to_pandas(),
        getattr(nd, measure)(atlas),
    )
    for pair, mean in frame.groupby(["first", "second"])["distance"].mean().items():
        assert mean == pytest.approx(matrix[pair])


def test_the_default_is_the_ncd_of_the_item_alone(atlas):
    model = nd.fit(atlas)
    for row in nd.item_distances(model).to_records()[::25]:
        x, y = model.texts.select([row["item"]]).pair(row["first"], row["second"])
        sizes = [model.compressor.compressed_size(text) for text in (x, y, x + y, y + x)]
        ncd = (np.mean(sizes[2:]) - min(sizes[:2])) / max(sizes[:2])
        assert row["distance"] == pytest.approx(min(ncd, 1), abs=2e-3)


def test_a_reference_site_comes_first_against_all_others(atlas, monkeypatch):
    whole, site = nd.item_distances(atlas).to_records(), atlas.sites[4]
    monkeypatch.setattr(long_tables, "ROWS_AT_ONCE", 30)
    table = nd.item_distances(atlas, reference=site)
    expected = [
        row | {"first": site, "second": ({row["first"], row["second"]} - {site}).pop()}
        for row in whole
        if site in (row["first"], row["second"])
    ]
    assert (table.to_records(), len(table)) == (expected, len(expected))


@pytest.mark.parametrize("measure", [None, "levenshtein", "relative_identity"])
def test_the_file_holds_the_rows_with_text_as_text(tmp_path, measure):
    rows = {"=A1": {"a, b": "pa", "none": None}, "Бабек": {"a, b": "po"}, "C": {"own": "u"}}
    table = nd.item_distances(nd.Atlas.from_dict(rows), measure=measure)
    frame = pd.read_csv(table.write(tmp_path / "items.csv"))
    (row,) = table.to_records()
    assert frame.to_dict("records") == [pytest.approx(row | {"first": "'=A1"})]


def test_a_baseline_takes_its_settings_and_other_measures_are_refused(atlas):
    pair = nd.Atlas.from_dict({"A": {"w": "pata"}, "B": {"w": "kata"}})
    vowels = partial(nd.tokenised_levenshtein, encoding=nd.get_encoding(keep="vowels"))
    assert nd.item_distances(pair, measure=vowels).to_records()[0]["distance"] == 0
    for options in {"compressor": "zstd"}, {"measure": lambda atlas: nd.levenshtein(atlas)}:
        with pytest.raises(nd.InputError, match="adds up over the items"):
            nd.item_distances(atlas, **options)
    with pytest.raises(nd.UnknownNameError, match="no site 'x'"):
        nd.item_distances(atlas, reference="x")
