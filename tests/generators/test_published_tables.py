"""The two tables of distances in Simov and Osenova (2005)."""

import runpy
from pathlib import Path

import pytest

import ncdialect as nd

ROOT = Path(__file__).parents[2]
BUTOVO = {"Butovo", "Bylgarsko-Slivovo", "Hadjidimitrovo", "Kozlovets", "Tsarevets"}
GRONINGEN = [{"Alfatar", "Kulina-voda"}, {"Babek", "Malomir", "Srem"}, BUTOVO]
LINKAGES = ["single", "average", "complete"]


def table(name):
    return nd.read_matrix(ROOT / f"tests/data/simov-osenova-{name}.tsv")


def groups(tree, count):
    cut = tree.cut(count)
    return sorted(({s for s in cut if cut[s] == group} for group in set(cut.values())), key=min)


def first_joined(tree, site):
    own = (group for count in range(9, 0, -1) for group in groups(tree, count) if site in group)
    return next(group for group in own if len(group) > 1) - {site}


def test_the_permutation_table_gives_the_printed_groups():
    found = groups(nd.cluster(table("permutation"), "average"), 3)
    assert found == [{"Alfatar", "Kulina-voda", "Malomir"}, {"Babek", "Srem"}, BUTOVO]
    assert found != GRONINGEN
    assert [g - {"Malomir"} for g in found] == [g - {"Malomir"} for g in GRONINGEN]


@pytest.mark.parametrize("method", LINKAGES)
def test_srem_joins_the_butovo_group_unlike_the_slide(method):
    assert first_joined(nd.cluster(table("corpus"), method), "Srem") == BUTOVO - {"Hadjidimitrovo"}


@pytest.mark.parametrize("method", LINKAGES)
def test_malomir_joins_kulina_voda_first_unlike_the_slide(method):
    assert first_joined(nd.cluster(table("permutation"), method), "Malomir") == {"Kulina-voda"}


@pytest.mark.parametrize(
    ("name", "triangles", "about_one"), [("corpus", 4, 24), ("permutation", 12, 0)]
)
def test_the_tables_against_the_metric_axioms(name, triangles, about_one):
    check = table(name).check()
    assert (check.triangle.failures, check.triangle.cases) == (triangles, 360)
    assert check.symmetry.failures == 0
    assert (check.saturation.failures, check.is_saturated) == (about_one, False)


def run_example(*arguments):
    runpy.run_path(str(ROOT / "examples/repeat_the_talk.py"))["main"](list(map(str, arguments)))


def test_the_example_runs_on_any_atlas(tmp_path, capsys):
    atlas = nd.simulate_atlas(12, 40, missing=0)
    nd.write_atlas(atlas, tmp_path / "forms.tsv")
    counts = "".join(f"{item} {1000 // rank}\n" for rank, item in enumerate(atlas.items, 1))
    (tmp_path / "counts.txt").write_text(counts)
    run_example(tmp_path / "forms.tsv", tmp_path / "counts.txt", "--tokens", 2000)
    printed = capsys.readouterr().out
    assert "2,000 tokens of 36 items" in printed
    assert printed.count("against Levenshtein") == 2


def test_the_example_on_bulgarian(shared, capsys):
    run_example(
        shared / "atlases/bulgarian/forms.tsv", shared / "corpora/bulgarian-frequencies.txt"
    )
    printed = capsys.readouterr().out
    assert "230,100 tokens of 36 items" in printed
    assert "is saturated" in printed.split("Corpus text")[1].split("Permutation text")[0]
