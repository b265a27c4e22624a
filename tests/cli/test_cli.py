import csv
import os
import subprocess
import sys
from pathlib import Path

import dendropy
import pytest

import ncdialect as nd
from ncdialect.cli import main

QUICK = "analyse forms.tsv --out out --no-report"
CORPUS = " ".join(f"word-{n % 40 + 1:02}" for n in range(70))


@pytest.fixture(autouse=True)
def atlas(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(nd.__file__).parents[1]))
    monkeypatch.chdir(tmp_path)
    atlas = nd.simulate_atlas(10, 40)
    nd.write_atlas(atlas, "forms.tsv", sites="sites.tsv")
    return atlas


@pytest.fixture
def texts(atlas):
    Path("texts").mkdir()
    for site in atlas.sites:
        words = " ".join(form for item in atlas.items for form in atlas.forms(site, item))
        Path("texts", f"{site}.txt").write_text(words, "utf-8")


def run(line):
    return main(line.split())


def table(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_analyse_prints_and_writes_what_the_library_computes(atlas, capsys):
    assert run(f"{QUICK} --sites sites.tsv --groups 3 --linkage ward") == 0
    out, errors = capsys.readouterr()
    assert errors == ""
    for part in "10 sites and 40 items", "'site-01'", "'word-01'", "10 sites in 3 groups":
        assert part in out
    matrix = nd.distances(atlas)
    assert nd.read_matrix("out/distances.tsv") == matrix
    groups = {row["site"]: int(row["group"]) for row in table("out/groups.tsv")}
    assert groups == nd.cluster(matrix, "ward").cut(3)
    tree = dendropy.Tree.get(path="out/tree.nwk", schema="newick")
    assert sorted(taxon.label for taxon in tree.taxon_namespace) == list(atlas.sites)


def test_the_demo_says_that_it_is_simulated(capsys):
    assert run("demo --out out --replicates 2") == 0
    assert "is simulated" in capsys.readouterr().out
    assert "is simulated" in Path("out/report.html").read_text("utf-8")
    assert len(table("out/groups.tsv")) == len(nd.read_matrix("out/distances.tsv")) == 120


@pytest.mark.parametrize(
    ("options", "generator", "compressor"),
    [
        ("--compressor zlib", None, "zlib"),
        ("--compressor zstd:level=1", None, nd.get_compressor("zstd", level=1)),
        (
            "--compressor aligned:contrastive=True",
            None,
            nd.get_compressor("aligned", contrastive=True),
        ),
        ("--generator word-list --sound-encoding features", nd.WordListGenerator("features"), None),
        ("--generator corpus --seed 3", nd.CorpusGenerator(seed=3), None),
        ("--corpus corpus.txt", nd.CorpusGenerator(CORPUS.split()), None),
    ],
)
def test_the_choices_reach_the_library(options, generator, compressor, atlas):
    Path("corpus.txt").write_text(CORPUS)
    assert run(f"{QUICK} {options}") == 0
    assert nd.read_matrix("out/distances.tsv") == nd.distances(atlas, generator, compressor)


def test_the_cache_is_filled(atlas):
    assert run(f"{QUICK} --compressor zlib --cache sizes.db --workers 1") == 0
    engine = nd.DistanceEngine("zlib", cache="sizes.db")
    engine.matrix(nd.WordListGenerator().generate(atlas))
    assert engine.stats.compressions == 0


def test_the_reading_options_reach_the_reader(capsys):
    rows = "Ort;Wort;Laut\nKöln;a;tS@|S@\nKöln;b;ta\nBonn;a;S@\nBonn;b;nil\nUlm;a;ta\nUlm;b;da\n"
    Path("odd.csv").write_text(rows, "cp1252")
    options = (
        "--column site=Ort --column item=Wort --column form=Laut --layout long --separator | "
        "--missing nil --notation xsampa --encoding cp1252 --min-site-coverage 0.9"
    )
    assert run(f"analyse odd.csv --out out --no-report {options}") == 0
    out = capsys.readouterr().out
    assert "3 sites and 2 items: 6 forms" in out
    assert "Left out 1 sparse sites: 'Bonn'" in out
    assert nd.read_matrix("out/distances.tsv").labels == ("Köln", "Ulm")


@pytest.mark.usefixtures("texts")
def test_a_folder_of_texts_goes_to_a_named_compressor_as_it_is(capsys):
    assert run("analyse texts --compressor zstd --out out --replicates 2") == 0
    assert "Read 10 texts" in capsys.readouterr().out
    expected = nd.DistanceEngine().matrix(nd.read_texts("texts"))
    assert nd.read_matrix("out/distances.tsv") == expected
    assert 'id="map"' in Path("out/report.html").read_text("utf-8")


def test_compare_prints_and_writes_a_row_for_each_method(atlas, capsys):
    options = "--compressors zlib aligned --generator word-list --baseline levenshtein"
    assert run(f"compare forms.tsv --sites sites.tsv {options} --replicates 2 --out out") == 0
    first, packed, refused = rows = table("out/comparison.tsv")
    out = capsys.readouterr().out
    assert all(row["method"] in out for row in rows)
    assert first["method"] == "levenshtein"
    expected = nd.local_incoherence(nd.distances(atlas, compressor="zlib"), atlas)
    assert float(packed["local_incoherence"]) == pytest.approx(expected)
    assert refused["reason"]


@pytest.mark.usefixtures("texts")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyse absent.tsv", "absent.tsv"),
        ("analyse forms.tsv --compressor zsdt", "Did you mean 'zstd'"),
        ("analyse forms.tsv --compressor zstd:9", "zstd:level=9"),
        ("analyse forms.tsv --linkage wards", "Did you mean 'ward'"),
        ("analyse forms.tsv --groups 11", "number of groups"),
        ("analyse forms.tsv --generator word-list --corpus sites.tsv", "--generator corpus"),
        ("analyse forms.tsv --out sites.tsv", "is a file"),
        ("analyse forms.tsv --cache forms.tsv", "is an input"),
        ("analyse forms.tsv --out out --cache out/tree.nwk", "written twice"),
        ("analyse groups.tsv --out .", "is an input"),
        ("analyse forms.tsv --sites groups.tsv --out texts/..", "is an input"),
        ("analyse texts --out texts", "among the texts"),
        ("analyse texts --notation ipa", "--notation is only for an atlas"),
        ("analyse texts --column lat=north", "--column is for an atlas, a table"),
        ("compare forms.tsv --out forms.tsv", "is an input"),
        ("compare forms.tsv --out scores.xlsx", "workbook"),
        ("compare forms.tsv --baseline nothing", "nothing"),
    ],
)
def test_an_error_is_one_plain_message_and_changes_no_file(line, message, capsys):
    Path("groups.tsv").write_text("not yet read, so it need not be a table")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert run(line) == 1
    (error,) = capsys.readouterr().err.splitlines()
    assert error.startswith("ncdialect: error: ")
    assert message in error
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_warning_is_a_plain_line_and_reaches_the_report(capsys):
    assert run("analyse forms.tsv --out out --compressor bz2 --replicates 0") == 0
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith("ncdialect: warning: ")
    assert "own copy" in warning
    assert "own copy" in Path("out/report.html").read_text("utf-8")
    assert run(QUICK) == 0
    assert "an earlier run wrote: 'report.html'" in capsys.readouterr().out
    assert not Path("out/report.html").exists()


def test_without_the_extra_the_tables_are_still_written(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "shapely", None)
    assert run("analyse forms.tsv --out out") == 0
    assert "'plot' extra" in capsys.readouterr().err
    written = sorted(path.name for path in Path("out").iterdir())
    assert written == [
        ".ncdialect-written",
        "distances.tsv",
        "groups.tsv",
        "mixtures.tsv",
        "tree.nwk",
    ]


def test_the_module_runs_in_a_terminal_without_cyrillic():
    Path("forms.tsv").write_text(
        Path("forms.tsv").read_text("utf-8").replace("site-", "село-"), "utf-8"
    )
    done = subprocess.run(
        [sys.executable, "-m", "ncdialect", *QUICK.split()],
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert done.stderr == b""
    assert table("out/groups.tsv")[0]["site"] == "село-01"


@pytest.mark.parametrize("line", ["", "demo -h", "analyse -h", "compare -h"])
def test_help(line, capsys):
    with pytest.raises(SystemExit, match="0"):
        run(line)
    assert "usage: ncdialect" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["differences.txt", "given.dif", "given.phy"])
def test_a_table_of_distances_is_clustered_as_it_is(atlas, name):
    matrix = nd.levenshtein(atlas)
    nd.write_matrix(matrix, name)
    assert run(f"analyse {name} --out out --no-report") == 0
    assert nd.read_matrix("out/distances.tsv") == matrix


def test_the_report_names_files_but_not_their_folders(tmp_path):
    private = tmp_path / "my secret"
    private.mkdir()
    Path("forms.tsv").rename(private / "forms.tsv")
    (private / "sites.tsv").write_text("site\tgroup\nsite-01\twest\n")
    (private / "corpus.txt").write_text(CORPUS)
    words = ["analyse", f"{private}/forms.tsv", "--sites", "./my secret/sites.tsv"]
    words += [f"--corpus={private}/corpus.txt", "--out", f"{private}/out/", "--replicates", "0"]
    assert main(words) == 0
    page = (private / "out" / "report.html").read_text("utf-8")
    assert "secret" not in page
    assert tmp_path.name not in page
    assert "analyse forms.tsv --sites sites.tsv --corpus=corpus.txt --out out" in page
    assert ">sites.tsv lacks 9" in page


@pytest.mark.parametrize("data", ["texts", "given.tsv"])
def test_sites_put_texts_and_distances_on_a_map(atlas, texts, data):
    nd.write_matrix(nd.levenshtein(atlas), "given.tsv")
    assert run(f"analyse {data} --sites sites.tsv --out out --replicates 0") == 0
    page = Path("out/report.html").read_text("utf-8")
    score = nd.local_incoherence(nd.read_matrix("out/distances.tsv"), atlas)
    for part in "10 positions", 'id="map"', f"{score:.3f}", "<td>sites.tsv</td>":
        assert part in page
    assert "Levenshtein" not in page


def test_a_frequency_list_weighs_the_aligned_words(atlas):
    counts = {item: 1 + 99 * (number == 0) for number, item in enumerate(atlas.items)}
    Path("counts.txt").write_text("".join(f"{item} {count}\n" for item, count in counts.items()))
    assert run("analyse forms.tsv --frequencies counts.txt --no-report --out out") == 0
    expected = nd.distances(atlas, nd.AlignedGenerator(frequencies=counts))
    assert nd.read_matrix("out/distances.tsv") == expected
