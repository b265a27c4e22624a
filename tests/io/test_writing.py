import csv

import attrs
import numpy as np
import pytest

import ncdialect as nd

FORMULAS = nd.Atlas.from_dict(
    {"=SUM(A1)": {"+item": "@n", "-item": ["=n", "'@"]}, "B": {"+item": '"a'}}, notation="xsampa"
)


def cells_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t")
        return [cell for row in rows for cell in row]


@pytest.mark.parametrize("suffix", ["tsv", "csv"])
@pytest.mark.parametrize("layout", ["long", "gabmap"])
def test_no_cell_is_a_formula(tmp_path, layout, suffix):
    path = nd.write_atlas(FORMULAS, tmp_path / f"a.{suffix}", layout=layout)
    assert not [cell for cell in cells_of(path) if cell.startswith(tuple("=+-@"))]
    assert nd.read_atlas(path) == FORMULAS


def test_a_table_for_gabmap_has_its_cells_as_they_are(tmp_path):
    path = nd.write_atlas(FORMULAS, tmp_path / "a.txt", layout="gabmap")
    assert path.read_text().splitlines()[1:] == [
        "\t+item\t-item",
        "=SUM(A1)\t@n\t=n / '@",
        'B\t"a\t',
    ]
    assert nd.read_atlas(path) == FORMULAS


def test_write_table_keeps_numbers_and_guards_text(tmp_path):
    rows = [["-a", -1.5, None], ["x\ty", np.float64(0.1), np.int32(-2)]]
    path = nd.write_table(tmp_path / "t.tsv", ["a", "b", "=c"], rows)
    assert cells_of(path) == ["a", "b", "'=c", "'-a", "-1.5", "", "x\ty", "0.1", "-2"]


def test_a_long_table_keeps_places_and_derived_rows(tmp_path):
    atlas = nd.simulate_atlas(n_sites=12, n_items=9, seed=1)
    derived = np.arange(len(atlas.variants)) % 3 == 0
    atlas = attrs.evolve(atlas, variants=attrs.evolve(atlas.variants, derived=derived))
    assert nd.read_atlas(nd.write_atlas(atlas, tmp_path / "a.tsv")) == atlas


def test_a_wide_table_says_what_it_drops(tmp_path):
    atlas = nd.simulate_atlas(n_sites=12, n_items=9, seed=1)
    with pytest.warns(nd.NcdialectWarning, match="sites="):
        nd.write_atlas(atlas, tmp_path / "a.txt", layout="gabmap")
    path = nd.write_atlas(atlas, tmp_path / "a.txt", layout="gabmap", sites=tmp_path / "s.tsv")
    assert nd.read_atlas(path, tmp_path / "s.tsv") == atlas


def test_no_input_is_overwritten(save, tmp_path):
    forms, sites = save("\ta\nA\tp\n"), save("site\tgroup\nA\tx\n", "sites.tsv")
    atlas = nd.read_atlas(forms, sites).select(["A"])
    for target, sites_target in (forms, tmp_path / "new.tsv"), (tmp_path / "new.tsv", sites):
        with pytest.raises(nd.InputError, match="is an input"):
            nd.write_atlas(atlas, target, sites=sites_target)
    assert sorted(tmp_path.iterdir()) == [forms, sites]


def test_a_notation_of_ones_own_reads_back(tmp_path):
    notation = nd.Notation("ipa", multigraphs=["ts"], replacements={"š": "ʃ"})
    atlas = nd.Atlas.from_dict({"A": {"x": "tsaš"}}, notation=notation)
    assert nd.read_atlas(nd.write_atlas(atlas, tmp_path / "a.csv")) == atlas


def test_the_note_of_the_first_release_is_understood(save):
    atlas = nd.read_atlas(save("# ncdialect: notation=xsampa verbatim\nsite,item,form\n1.0,x,?\n"))
    assert atlas == nd.Atlas.from_dict({"1.0": {"x": "?"}}, notation="xsampa")
