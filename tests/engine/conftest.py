import random

import pytest


@pytest.fixture
def family():
    """Make `count` related texts of `size` bytes."""

    def make(count, size=400, seed=0):
        rng = random.Random(seed)
        words = [[rng.randbytes(8) for _ in range(2)] for _ in range(size // 8)]
        return {f"t{text}": b"".join(map(rng.choice, words)) for text in range(count)}

    return make
