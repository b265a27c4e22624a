from pathlib import Path

import pytest
from hypothesis import settings

import ncdialect as nd

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real atlases and reference files, which may not be redistributed."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not at ../shared")
    return SHARED


@pytest.fixture(scope="session")
def simulated():
    return nd.simulate_atlas(n_sites=16, n_items=30, seed=3, variants=0.25, missing=0.1)
