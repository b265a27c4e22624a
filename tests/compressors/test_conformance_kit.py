"""Each check of the kit catches the fault that it is for."""

import itertools
import time
import zlib

import numpy as np
import pytest

import ncdialect as nd
from ncdialect.testing import CHECKS, ConformanceError, check_compressor


class Sound:
    name, window = "mine", 32_000

    def __init__(self, **members):
        vars(self).update({"settings": {}} | members)

    def compressed_size(self, data):
        return len(zlib.compress(data))


class SharesABuffer(Sound):
    def compressed_size(self, data):
        self.buffer = data
        time.sleep(0.001)
        return len(zlib.compress(self.buffer))


def ones(rows, columns):
    return nd.PairSizes(*np.ones((3, len(rows), len(columns))))


def nothing_saved(texts):
    cells = np.where(texts.present, 0, 1).T
    return nd.PartSums([nd.PartSizes(cell, np.array([1.0, 0]), np.zeros((2, 2))) for cell in cells])


FAULTS = {
    "identity": Sound(settings={"model": b"bytes"}),
    "sizes": Sound(compressed_size=lambda data: -1),
    "any bytes": Sound(compressed_size=lambda data: len(data.decode())),
    "repeatable": Sound(compressed_size=lambda data, calls=itertools.count(1): next(calls)),  # noqa: B008
    "threads": SharesABuffer(),
    "pickles": Sound(helper=lambda: None),
    "sees a copy": Sound(compressed_size=len),
    "window": Sound(window=None),
    "fitting": Sound(fit=lambda texts: Sound()),
    "prefix": Sound(after=lambda prefix: len),
    "all pairs": Sound(pair_sizes=ones, copy_sizes=len),
    "part sums": Sound(part_sizes=nothing_saved),
    "costs": Sound(costs_after=lambda prefix, text: [nd.PartCost(0, 1.0, np.ones(3))]),
}


@pytest.mark.parametrize("check", CHECKS)
def test_a_fault_is_caught(check):
    with pytest.raises(ConformanceError, match=f"'mine' fails:\n- {check}: "):
        check_compressor(FAULTS[check], checks=[check])


def test_a_sound_compressor_passes_what_applies_to_it():
    skipped = {o.check for o in check_compressor(Sound()) if o.result == "not applicable"}
    assert skipped == {"fitting", "prefix", "all pairs", "part sums", "costs"}


def test_an_unknown_check():
    with pytest.raises(nd.UnknownNameError, match="Did you mean 'threads'"):
        check_compressor("zstd", checks=["thread"])


def test_one_check_can_be_named_alone():
    assert [outcome.check for outcome in check_compressor("zlib", checks="prefix")] == ["prefix"]
