from functools import cache

import pytest

import ncdialect as nd


@pytest.fixture(scope="session")
def real(shared):
    """Reads one of the real atlases by name."""
    folder = shared / "atlases"
    return cache(
        lambda name: nd.read_atlas(folder / name / "forms.tsv", sites=folder / name / "sites.tsv")
    )


@pytest.fixture(scope="session")
def simulated():
    return nd.simulate_atlas(24, 40, seed=1, missing=0.1, variants=0.15)
