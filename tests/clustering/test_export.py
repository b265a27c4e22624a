import io
from contextlib import redirect_stdout

import commonnexus
import dendropy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd

NAMES = [
    "Golema Rakovica, Elin Pelin",
    "'s-Hertogenbosch",
    'the "old" town',
    "Ar (upper) [2]",
    "a_b",
    "a b",
    "x:y;z/w=1",
    "Бабек",
    "北京",
    "101",
    "END",
    "100%",
]


@pytest.fixture
def matrix(matrices):
    return nd.DistanceMatrix(NAMES, matrices.random(len(NAMES)).values)


@pytest.mark.parametrize("method", ["average", "nj"])
def test_newick_keeps_names_lengths_and_support(matrix, parse, method):
    result = nd.noisy_clustering(matrix, 10, noise=1, method=method)
    for tree in [result.tree, result.consensus]:
        parsed, along = parse(tree), tree.cophenetic()
        paths = parsed.phylogenetic_distance_matrix()
        assert sorted(taxon.label for taxon in parsed.taxon_namespace) == sorted(NAMES)
        for a, b in paths.distinct_taxon_pair_iter():
            assert paths(a, b) == pytest.approx(along[a.label, b.label])
        assert {
            tuple(leaf.taxon.label for leaf in node.leaf_iter()): float(node.label)
            for node in parsed.internal_nodes(exclude_seed_node=True)
        } == {tree.members(node): tree.support[node] for node in tree.joins[:-1]}


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=2))
def test_any_name_survives_newick(parse, name):
    tree = nd.cluster(nd.DistanceMatrix.from_condensed([1], [name, "x"]))
    assert {taxon.label for taxon in parse(tree).taxon_namespace} == {name, "x"}


def test_nexus_keeps_names_and_distances(matrix):
    text = nd.to_nexus(matrix)
    read = commonnexus.Nexus(text).DISTANCES.get_matrix()
    assert list(read) == NAMES
    values = [[float(read[a][b]) for b in NAMES] for a in NAMES]
    assert np.allclose(values, matrix.values, rtol=1e-11)
    taxa = dendropy.DataSet.get(data=text, schema="nexus").taxon_namespaces[0]
    assert taxa.labels() == NAMES


def test_newick_quotes_only_where_it_must():
    def written(name):
        return nd.cluster(nd.DistanceMatrix.from_condensed([1], [name, "x"])).to_newick()

    for name in ["West-Terschelling", "Бабек", "St.Gallen", "101", "END", "a/b"]:
        assert f"{name}:0.5" in written(name)
    assert written("Val d'Illiez") == "('Val d''Illiez':0.5,x:0.5);"


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437", "utf-8"])
def test_trees_and_tables_print_on_any_console(matrix, encoding):
    tree, console = nd.cluster(matrix), io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(console):
        print(tree, nd.scale(matrix), sep="\n", flush=True)
    printed = console.buffer.getvalue().decode(encoding)
    assert ("北京" if encoding == "utf-8" else r"\u5317\u4eac") in printed
    assert ("+--" in printed) == (encoding in ("ascii", "cp1252"))
    assert (tree.to_text() in printed) == (encoding == "utf-8")
