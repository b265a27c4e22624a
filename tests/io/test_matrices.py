import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import ncdialect as nd
from ncdialect.io.matrices.pair_lists import find_pairs
from ncdialect.io.tables.delimited import Delimited
from ncdialect.io.tables.sheet import Sheet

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
    "LingPy": "# a stamp\n 3\nSüd\t0.00\t0.50\t0.25\nSite 2\t0.50\t0\t1.00\n3\t0.25\t1\t0\n",
    "R's write.table": '"Süd" "Site 2" "3"\n"Süd" 0 0.5 0.25\n"Site 2" 0.5 0 1\n"3" 0.25 1 0\n',
    "pairs": "first,second,distance\nSüd,Site 2,0.5\nSüd,3,0.25\nSite 2,3,1\n",
    "pairs, no header": "Site 2\tSüd\t0.5\n3\tSüd\t0.25\n3\tSite 2\t1\n",
    "pairs, with spaces": 'Süd "Site 2"  0.5\nSüd 3 0.25\n"Site 2" 3 1\n',
    "pairs, numbered": "Title\n\n;a;b;d\n1;Süd;Site 2;0,5\n2;Süd;3;0,25\n3;Site 2;3;1\n\nA note\n",
    "pairs, distance first": "d,a,b\n.5,Süd,Site 2\n.25,Süd,3\n1,Site 2,3\n",
    "pairs, with more": "a,x,b,km,Distance\nSüd,n,Site 2,7,.5\nSüd,n,3,8,.25\nSite 2,s,3,9,1\n",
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
        ("3\na 0.5 0.25\nb 1.0\nc\n", "upper-triangular PHYLIP.*reverse"),
        ("3\na 0 5 2\nb 0 1\nc 0\n", "upper-triangular PHYLIP"),
        ("a,b,1\na,c,2\nb,c,3\na,b,4\n", "row 1, column 3: 'a' and 'b' have another"),
        ("x,y,d\na,b,1\na,c,far\nb,c,3\n", "row 3, column 3: 'far' is not"),
        ("x,y,km,lev\na,b,1,2\na,c,2,3\nb,c,3,4\n", "'km', 'lev'. Head just one"),
        ("\ta\tb\na\t0\t1,200\nb\t1,200\t0\n", "1,200 may be 1200 or 1.2"),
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


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("950 1,200 2,550", [950, 1200, 2550]),
        ("950 1,234 2,551", [950, 1234, 2551]),
        ("950 1.200 2.550", [950, 1200, 2550]),
        ("950.5 1,200 1,200.5", [950.5, 1200, 1200.5]),
        ("950,5 1.200 1.200,5", [950.5, 1200, 1200.5]),
        ("9 1,200 1,200,300", [9, 1200, 1200300]),
        ("950 1\xa0200 2'550", [950, 1200, 2550]),
        ("0,950 1,200 2,550", [0.95, 1.2, 2.55]),
        ("1.125 2 3.375", [1.125, 2, 3.375]),
        ("950 123.456 234.567", [950, 123.456, 234.567]),
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "\ta\tb\tc\na\t0\t{0}\t{1}\nb\t{0}\t0\t{2}\nc\t{1}\t{2}\t0\n",
        ',a,b,c\na,0,"{0}","{1}"\nb,"{0}",0,"{2}"\nc,"{1}","{2}",0\n',
        "a;b;{0}\na;c;{1}\nb;c;{2}\n",
    ],
)
def test_the_whole_file_shows_what_a_comma_means(save, layout, cells, expected):
    matrix = nd.read_matrix(save(layout.format(*cells.split(" "))))
    assert matrix.to_condensed().tolist() == expected


@pytest.mark.parametrize("labels", [list("abcdef"), list("123456")])
def test_pairs_in_any_order_and_direction(tmp_path, labels):
    random = np.random.default_rng(0)
    matrix = nd.DistanceMatrix(labels, random.random((6, 6)))
    rows = [(a, b, matrix[a, b]) for a in labels for b in labels]
    path = nd.write_table(tmp_path / "p.csv", ["Var1", "Var2", "value"], random.permutation(rows))
    assert nd.read_matrix(path).select(labels) == matrix


def test_a_pair_that_is_not_listed_is_unknown(save):
    with pytest.warns(nd.NcdialectWarning, match="2 pairs.*'d' lacks the most"):
        assert np.isnan(nd.read_matrix(save("a,b,1\na,c,2\nb,c,3\nc,d,4\n"))["a", "d"])


@pytest.mark.parametrize(
    "text",
    [
        "site,item,form\n" + "".join(f"{s},{i},{s % i}\n" for s in (1, 2, 3) for i in (1, 2, 3)),
        "site,item,form\nA,x,1\nA,y,2\nB,x,1\nB,y,1\n",
        "site,x,y\n1,2,1\n2,1,1\n3,1,2\n",
        "site,nearest,year,hand\nA,B,1904,hant\nB,C,1905,hent\nC,A,1904,hont\n",
    ],
)
def test_an_atlas_is_no_list_of_pairs(text):
    assert not find_pairs(Sheet.of(Delimited.of_text("", text.encode())))


@pytest.mark.parametrize("case", ["lingpy-matrix/matrix.dst", "thousands-separators/matrix.tsv"])
def test_matrices_as_people_keep_them(shared, case):
    path = shared / "cases" / case
    assert nd.read_matrix(path) == nd.read_matrix(path.with_name("clean.tsv"))


@pytest.fixture
def compact(tmp_path):
    triangle = np.random.default_rng(2).random(200 * 199 // 2)
    triangle[7] = np.nan
    matrix = nd.DistanceMatrix.from_condensed(triangle, [f"Бабек {n}" for n in range(200)])
    return matrix, nd.write_matrix(matrix, tmp_path / "distances.npz")


def test_the_compact_format_is_exact_and_numpy_reads_it(compact):
    matrix, path = compact
    assert nd.read_matrix(path) == matrix
    with np.load(path) as stored:
        assert tuple(stored["labels"]) == matrix.labels
        np.testing.assert_array_equal(stored["distances"], matrix.to_condensed())


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_reads_the_compact_format_as_the_manual_says(compact, request):
    matrix, path = compact
    page = (request.config.rootpath / "docs" / "other-files.md").read_text("utf-8")
    script = page.split("```r\n")[1].split("```")[0]
    script += 'write.csv(as.matrix(d), "back.csv", fileEncoding = "UTF-8")'
    subprocess.run(["Rscript", "-"], input=script.encode(), cwd=path.parent, check=True)
    back = nd.read_matrix(path.with_name("back.csv"))
    assert back.labels == matrix.labels
    np.testing.assert_allclose(back.values, matrix.values, rtol=1e-13)


@pytest.mark.parametrize("values", [[[0, 1], [2, 0]], [[0.1, 1], [1, 0]], [[0]]])
def test_the_compact_format_keeps_what_a_triangle_would_lose(tmp_path, values):
    matrix = nd.DistanceMatrix("ab"[: len(values)], values)
    assert nd.read_matrix(nd.write_matrix(matrix, tmp_path / "m.npz")) == matrix


def test_archives_that_numpy_wrote(tmp_path):
    path = tmp_path / "m.npz"
    np.savez_compressed(path, labels=MATRIX.labels, distances=np.float32(VALUES))
    assert nd.read_matrix(path) == MATRIX
    for arrays, message in [
        ({"values": VALUES}, "needs the arrays"),
        ({"labels": ["a"], "distances": VALUES}, "do not fit 1 labels"),
        ({"labels": np.array(["a"], object), "distances": [[0]]}, "not a readable"),
    ]:
        np.savez(path, **arrays)
        with pytest.raises(nd.InputError, match=message):
            nd.read_matrix(path)
