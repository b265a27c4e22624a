"""Distances between texts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ncdialect.compressors import CompressorLike, Fittable, SizesAllPairs, as_compressor
from ncdialect.engine.formula import ncd_from_sizes
from ncdialect.matrix import DistanceMatrix
from ncdialect.texts import Texts, as_bytes


class DistanceEngine:
    """Measures the normalised compression distance between texts."""

    def __init__(
        self,
        compressor: CompressorLike = "zstd",
        cache: Any = None,
        workers: int | None = None,
        executor: Any = None,
    ) -> None:
        self.compressor = as_compressor(compressor)

    def fit(self, texts: Mapping[str, bytes | str]) -> "DistanceEngine":
        """Return an engine whose compressor is fitted to these texts."""
        if isinstance(self.compressor, Fittable):
            return DistanceEngine(self.compressor.fit(Texts.of(texts)))
        return self

    def size(self, text: bytes | str) -> float:
        """Return C(x) in bytes."""
        return self.compressor.compressed_size(as_bytes(text))

    def ncd(self, x: bytes | str, y: bytes | str) -> float:
        """Return the distance between two texts."""
        x, y = as_bytes(x), as_bytes(y)
        joint = (self.size(x + y) + self.size(y + x)) / 2
        return float(ncd_from_sizes(self.size(x), self.size(y), joint))

    def matrix(self, texts: Mapping[str, bytes | str]) -> DistanceMatrix:
        """Return the distance between every two texts."""
        texts = Texts.of(texts)
        engine = self.fit(texts)
        compressor = engine.compressor
        if isinstance(compressor, SizesAllPairs):
            values = ncd_from_sizes(*compressor.pair_sizes(texts, texts))
            own = ncd_from_sizes(*compressor.copy_sizes(texts))
        else:
            values = np.zeros((len(texts), len(texts)))
            for i, j in zip(*np.triu_indices(len(texts)), strict=True):
                values[i, j] = values[j, i] = engine.ncd(
                    *texts.pair(texts.labels[i], texts.labels[j])
                )
            own = values.diagonal().copy()
        np.fill_diagonal(values, 0)
        present = texts.present.astype(np.float32)
        return DistanceMatrix(
            texts.labels,
            values,
            settings={
                "generator": dict(texts.settings),
                "compressor": {"name": compressor.name, **compressor.settings},
            },
            shared_items=(present @ present.T).astype(np.int32),
            self_distances=own,
            sources=texts.sources,
        )
