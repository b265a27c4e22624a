import stat
from pathlib import Path

import dendropy
import pandas as pd
import pytest

import ncdialect as nd
from ncdialect.cli import main

COMMAND = "analyse forms.tsv --sites sites.tsv --out out --groups 4 --replicates 10"


@pytest.fixture(autouse=True)
def analysis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nd.write_atlas(nd.simulate_atlas(14, 25), "forms.tsv", sites="sites.tsv")
    return nd.analyse(nd.read_atlas("forms.tsv", "sites.tsv"), groups=4)


def run(options=""):
    assert main(f"{COMMAND} {options}".split()) == 0


def table(name):
    return pd.read_csv(f"out/tables/{name}.tsv", sep="\t")


def test_the_output_the_tree_and_the_tables_have_one_measure_of_firmness(analysis, capsys):
    run("--tables --no-report")
    stability = analysis.stability(10, 0)
    assert stability.to_text() in capsys.readouterr().out
    tree = dendropy.Tree.get(path="out/tree.nwk", schema="newick", rooting="force-rooted")
    for row in stability.group_stability:
        if row.size > 1:
            node = tree.mrca(taxon_labels=analysis.members(row.group))
            assert float(node.label) == pytest.approx(row.overlap, abs=1e-4)
    assert list(table("support").overlap) == pytest.approx(
        [row.overlap for row in stability.group_stability]
    )
    assert dict(table("site-support")[["site", "stays"]].values) == stability.sites
    assert list(table("scaling").axis_1) == pytest.approx(
        nd.scale(analysis.matrix).coordinates[:, 0]
    )
    assert list(table("pairs").distance) == pytest.approx(analysis.matrix.to_condensed())
    explained = nd.explain_groups(analysis.atlas, analysis.groups)
    assert list(table("words").item) == [w.item for own in explained.values() for w in own.words]
    assert len(table("sounds")) == sum(len(own.sounds) for own in explained.values())


def test_figures_are_written_and_name_their_measure_of_firmness():
    from matplotlib import pyplot

    before = pyplot.get_fignums()
    run("--figures svg --no-report")
    names = {path.stem for path in Path("out/figures").glob("*.svg")}
    assert {"groups", "continuum", "firmness", "tree", "scaling"} <= names
    assert pyplot.get_fignums() == before
    assert "mean overlap (%)" in Path("out/figures/tree.svg").read_text("utf-8")


def test_an_earlier_run_s_tables_and_figures_go_but_the_user_s_own_stay(monkeypatch, capsys):
    def one_figure(analysis, folder, kind, **_):
        folder.mkdir()
        (folder / f"tree.{kind}").write_text("a tree")
        raise KeyboardInterrupt

    monkeypatch.setattr(nd, "write_figures", one_figure)
    assert main(f"{COMMAND} --tables --figures svg --no-report".split()) != 0
    assert Path("out/figures/tree.svg").exists()
    Path("out/tables/words.tsv").write_text("edited")
    Path("out/tables/mine.tsv").write_text("my own")
    run("--no-report")
    assert {path.name for path in Path("out/tables").glob("*.tsv")} == {"words.tsv", "mine.tsv"}
    assert not Path("out/figures").exists()
    assert "Removed what an earlier run wrote: 'tables/scaling.tsv'" in capsys.readouterr().out


def test_an_interrupted_run_leaves_no_old_report_beside_new_tables(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    run()
    Path("out/report.html").chmod(0o600)
    run()
    assert stat.S_IMODE(Path("out/report.html").stat().st_mode) == 0o600
    monkeypatch.setattr("ncdialect.report.page.render", interrupt)
    assert main(f"{COMMAND} --linkage ward".split()) != 0
    assert Path("out/groups.tsv").exists()
    assert not Path("out/report.html").exists()


def test_without_a_report_an_old_one_goes_but_the_user_s_own_page_stays():
    run()
    run("--no-report")
    assert not Path("out/report.html").exists()
    Path("out/report.html").write_text("<p>My own notes</p>")
    run("--no-report")
    assert Path("out/report.html").exists()


def test_no_forms_keeps_out_one_that_was_given_as_missing(capsys):
    lines = Path("forms.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t")[:3] for line in lines]
    text = "\n".join("\t".join(row) + (", ʘaʘ" if n else "") for n, row in enumerate(rows))
    Path("forms.tsv").write_text(text, "utf-8")
    run("--no-forms --compressor bz2 --missing ʘaʘ")
    page = Path("out/report.html").read_text("utf-8")
    assert "ʘaʘ" in capsys.readouterr().out
    assert "--missing" in page
    assert "ʘ" not in page
    assert "holds no forms" in page


def test_the_compact_matrix_takes_the_table_s_place(analysis):
    run("--no-report")
    run("--no-report --compact")
    assert nd.read_matrix("out/distances.npz") == analysis.matrix
    assert not Path("out/distances.tsv").exists()
