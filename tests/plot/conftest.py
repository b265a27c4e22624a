import matplotlib
import pytest
from matplotlib import pyplot

import ncdialect as nd

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def atlas():
    return nd.simulate_atlas(24, 40)


@pytest.fixture(scope="session")
def matrix(atlas):
    return nd.distances(atlas)


@pytest.fixture(scope="session")
def stability(matrix):
    return nd.noisy_clustering(matrix, 10, groups=4)
