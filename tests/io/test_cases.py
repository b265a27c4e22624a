"""Small files as people keep them, each with what it must give."""

import warnings

import numpy as np

import ncdialect as nd


def measured(path):
    if (
        path.stem == "matrix"
        or path.with_name("matrix.tsv").exists()
        or any(path.parent.glob("*.dst"))
    ):
        return nd.read_matrix(path)
    atlas = nd.read_atlas(path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* share only")
        return nd.distances(atlas)


def fault(folder, name, expected):
    try:
        found = measured(folder / name)
    except nd.InputError as error:
        return None if "an error" in expected else str(error)
    if expected.startswith("six sites"):
        return None if len(found) == 6 else found.labels
    if expected == "an error":
        return "no error"
    clean = measured(folder / "clean.tsv")
    is_same = found.labels == clean.labels and np.allclose(found.values, clean.values, atol=1e-12)
    return None if is_same else "other distances"


def test_every_case_gives_what_is_expected(shared):
    lines = (shared / "cases/expected.tsv").read_text("utf-8").splitlines()[1:]
    cases = [line.split("\t") for line in lines]
    faults = {case: fault(shared / "cases" / case, *rest) for case, *rest in cases}
    assert len(cases) == 25
    assert {case: found for case, found in faults.items() if found} == {}
