import dendropy
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import ncdialect as nd


class Matrices:
    """Builders of seeded matrices."""

    @staticmethod
    def of(condensed, size):
        return nd.DistanceMatrix.from_condensed(condensed, [f"s{n:04}" for n in range(size)])

    def points(self, points):
        return self.of(pdist(points), len(points))

    def random(self, size, seed=0):
        return self.of(np.random.default_rng(seed).random(size * (size - 1) // 2), size)

    def tied(self, size, seed=0):
        return self.of(np.random.default_rng(seed).integers(0, 3, size * (size - 1) // 2), size)

    def blobs(self, sizes, spread=0.05):
        centres = np.repeat(np.eye(len(sizes)), sizes, axis=0)
        return self.points(np.random.default_rng(0).normal(centres, spread))

    def additive(self, size, seed=0):
        """The path lengths of a random tree, and its splits with two sites or more on each side."""
        random = np.random.default_rng(seed)
        parts = list(np.eye(size, dtype=bool))
        sides = list(parts)
        while len(parts) > 3:
            parts.append(parts.pop(random.integers(len(parts))) | parts.pop(0))
            sides.append(parts[-1])
        paths = sum(random.uniform(0.1, 1) * (side[:, None] != side) for side in sides)
        matrix = self.of(paths[np.triu_indices(size, 1)], size)
        return matrix, [np.array(matrix.labels)[side].tolist() for side in sides[size:]]

    @staticmethod
    def shuffled(matrix, seed=0):
        return matrix.select(np.random.default_rng(seed).permutation(matrix.labels).tolist())


@pytest.fixture(scope="session")
def matrices():
    return Matrices()


@pytest.fixture(scope="session")
def parse():
    """Read a tree's Newick with DendroPy."""

    def parsed(tree, **options):
        return dendropy.Tree.get(data=tree.to_newick(), schema="newick", **options)

    return parsed


@pytest.fixture(scope="session")
def mammals(shared):
    path = shared / "reference" / "mammals-matrix.txt"
    frame = pd.read_csv(path, sep=r"\s+", header=None, index_col=0)
    return nd.DistanceMatrix(frame.index, frame.to_numpy())
