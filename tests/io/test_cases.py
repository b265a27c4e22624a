"""Small files as people keep them, each with what it must give."""

import warnings

import numpy as np

import ncdialect as nd


def reader_of(path):
    if path.stem == "matrix":
        return nd.read_matrix
    return nd.read_texts if nd.is_text_folder(path) else nd.read_atlas


def measured(read, path, **options):
    data = read(path, **options)
    with warnings.catch_warnings(action="ignore"):
        return data if read is nd.read_matrix else nd.distances(data)


def fault(folder, name, expected):
    read = reader_of(folder / name)
    try:
        found = [measured(read, folder / name)]
    except nd.InputError as error:
        if "offers that reading" not in expected:
            return None if "an error" in expected else str(error)
        found = [measured(read, folder / name, **reading) for reading in error.readings[:3]]
    if expected.startswith("six sites"):
        return None if len(found[0]) == 6 else found[0].labels
    if expected == "an error":
        return "no error"
    clean = measured(read, folder / ("clean" if read is nd.read_texts else "clean.tsv"))
    is_same = any(
        one.labels == clean.labels and np.allclose(one.values, clean.values, atol=1e-12)
        for one in found
    )
    return None if is_same else f"other distances in {len(found)} readings"


def test_every_case_gives_what_is_expected(shared):
    lines = (shared / "cases/expected.tsv").read_text("utf-8").splitlines()[1:]
    cases = [line.split("\t") for line in lines]
    faults = {case: fault(shared / "cases" / case, *rest) for case, *rest in cases}
    assert len(cases) >= 46
    assert {case: found for case, found in faults.items() if found} == {}
