"""Seeded chance from PCG64's raw stream, which numpy keeps the same in every release."""

import numpy as np

from ncdialect._util.arrays import Ints


def draws(seed: int, purpose: int, count: int) -> Ints:
    """Return numbers below 2³². A larger count gives the same ones first."""
    raw = np.random.PCG64([seed, purpose]).random_raw((count + 1) // 2)
    return raw.astype("<u8", copy=False).view("<u4")[:count]


def shuffles(seed: int, count: int, length: int) -> Ints:
    """Return `count` random orders of `length` things, one in each row."""
    return np.argsort(draws(seed, length, count * length).reshape(count, length), kind="stable")
