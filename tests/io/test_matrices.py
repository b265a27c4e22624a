import numpy as np
import pandas as pd
import pytest

import ncdialect as nd

VALUES = [[0, 0.5, 0.25], [0.5, 0, 1], [0.25, 1, 0]]
MATRIX = nd.DistanceMatrix(["Süd", "Site 2", "3"], VALUES)
SQUARE = "\tSüd\tSite 2\t3\nSüd\t0\t0.5\t0.25\nSite 2\t0.5\t0\t1\n3\t0.25\t1\t0\n"
FILES = {
    "square": SQUARE,
    "named corner": "site" + SQUARE,
    "no corner": SQUARE[1:],
    "title and footnote": f"Distances\n\n# a comment\n{SQUARE}\nA footnote\n",
    "empty columns": "".join(f"\t{line}\t\n" for line in SQUARE.splitlines()),
    "decimal commas": SQUARE.replace("\t", ";").replace(".", ","),
    "quoted commas": ',Süd,Site 2,3\nSüd,0,"0,5",.25\nSite 2,"0,5",0,1\n3,"0,25",1,0\n',
    "other column order": "\t3.0\tSüd\tSite 2\nSüd\t.25\t0\t.5\nSite 2\t1\t.5\t0\n3\t0\t.25\t1\n",
    "lower half": "\tSüd\tSite 2\t3\nSüd\nSite 2\t0.5\n3\t0.25\t1\n",
    "upper half": "\tSüd\tSite 2\t3\nSüd\t\t0.5\t0.25\nSite 2\t\t\t1\n3\t\t\t\n",
    "L04": "# leven\n\n3\nS&#252;d\nSite 2\n3\n# values\n0.5\n0.25\n\n1\n",
    "PHYLIP": "   3\nSüd        0 0.5 0.25\nSite 2     0.5 0 1\n3          0.25 1 0\n",
    "PHYLIP, wrapped": "3\nSüd 0 0.5\n 0.25\nSite 2 0.5 0\n 1\n3 0.25 1\n 0\n",
    "PHYLIP, lower": "3\nSüd\nSite 2 0.5\n3 0.25 1\n",
    "PHYLIP, lower with diagonal": "3\nSüd 0\nSite 2 0.5 0\n3 0.25 1 0\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_the_content_shows_the_format(save, kind):
    assert nd.read_matrix(save(FILES[kind], "m.txt")) == MATRIX


def test_a_dif_file_is_latin_1(save):
    assert nd.read_matrix(save("3\nSüd\nSite 2\n3\n.5\n.25\n1\n", "m.dif", "latin-1")) == MATRIX


def test_a_strict_phylip_name_may_touch_its_row(save):
    matrix = nd.read_matrix(save("2\nOrangutans0.0 0.5\nGibbon    0.5 0.0\n"))
    assert matrix["Orangutans", "Gibbon"] == 0.5


def test_complearn_stays_asymmetric(save):
    matrix = nd.read_matrix(save("cat 0.1 0.8 \ndog 0.9 0.2 \n"))
    assert matrix.values.tolist() == [[0.1, 0.8], [0.9, 0.2]]


def test_a_workbook(workbook):
    rows = [[label, *row] for label, row in zip(MATRIX.labels, VALUES, strict=True)]
    assert nd.read_matrix(workbook(A=[[None, "Süd", "Site 2", 3.0], *rows])) == MATRIX


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE.replace("\t1\n", "\tfar\n"), "row 3, column 4: 'far' is not a distance"),
        (SQUARE.replace("\t1\n", "\n"), "row 3, column 4: the row is ragged"),
        (SQUARE.replace("\t1\n", "\t1\t1\n"), "row 3, column 5: the row is ragged"),
        (SQUARE.replace("\nSüd", "\nNord"), "differ in 'Nord', 'Süd'"),
        (SQUARE.replace("Site 2", "Süd"), "Duplicate site"),
        (SQUARE + "4\t1\t1\t1\n", "not square"),
        ("site" + SQUARE.rpartition("3\t0.25")[0], "not square"),
        ("3\na\nb\nc\n0.5\n0.25\n", "3 distances"),
        ("3\na\nb\nc\n# d\n0.5\n0.25\n1\n1\n", "3 distances"),
        ("3\na 0 1 1\nb 1 0\nc 1 1 0\n", "row 3: the row is ragged"),
        ("99999\na 0\n", "limit is 20,000"),
        ("Dear reader\n", "no distance matrix"),
    ],
)
def test_a_bad_matrix(save, text, message):
    with pytest.raises(nd.InputError, match=f"m.txt.*{message}"):
        nd.read_matrix(save(text, "m.txt"))


@pytest.mark.parametrize(("suffix", "delimiter"), [("tsv", "\t"), ("csv", ",")])
def test_pandas_reads_a_square_table(tmp_path, suffix, delimiter):
    labels = ["'s-Hertogenbosch", 'Novo "selo", Vidin', "Бабек"]
    matrix = nd.DistanceMatrix(labels, np.random.default_rng(1).random((3, 3)).round(9))
    path = nd.write_matrix(matrix, tmp_path / f"m.{suffix}")
    frame = pd.read_csv(path, sep=delimiter, index_col=0)
    assert nd.DistanceMatrix.from_pandas(frame) == matrix


def test_dendropy_reads_the_nexus_taxa(tmp_path):
    import dendropy

    path = nd.write_matrix(MATRIX, tmp_path / "m.nex")
    data = dendropy.DataSet.get(data=path.read_text("utf-8"), schema="nexus")
    assert tuple(data.taxon_namespaces[0].labels()) == MATRIX.labels


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(nd.InputError, match="symmetrised"):
        nd.write_matrix(nd.DistanceMatrix("ab", [[0, 1], [2, 0]]), tmp_path / "m.dif")
    with pytest.raises(nd.InputError, match="infinite"):
        nd.write_matrix(nd.DistanceMatrix("ab", [[0, np.inf], [1, 0]]), tmp_path / "m.tsv")
    with pytest.raises(nd.InputError, match="workbook"):
        nd.write_matrix(MATRIX, tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(save):
    path = save(SQUARE)
    with pytest.raises(nd.InputError, match="is an input"):
        nd.write_matrix(nd.read_matrix(path), path)
    assert path.read_text("utf-8") == SQUARE
