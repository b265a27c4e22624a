"""Input and compressors that cannot give a distance, or give a doubtful one."""

import math
import random
import re
import subprocess
import sys
import warnings
import zlib

import attrs
import numpy as np
import pytest

import ncdialect as nd

pytestmark = pytest.mark.filterwarnings("error::ncdialect.NcdialectWarning")


@attrs.frozen
class Constant:
    size: object
    name = "constant"

    @property
    def settings(self):
        return {}

    def compressed_size(self, data):
        if isinstance(self.size, Exception):
            raise self.size
        return self.size


def items(*spans):
    words = [random.Random(item).randbytes(80) for item in range(40)]
    return nd.Texts.from_parts(
        {f"s{n}": {f"w{i:02}": words[i] for i in range(*span)} for n, span in enumerate(spans)}
    )


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({}, "at least two"),
        ({"a": "text"}, "at least two sites, but there is only 'a'"),
        ({"a": "text", "b": ""}, "'b' is empty"),
        ({"a": "text", "b": None}, "bytes or str"),
        ({1: "text", "1": "more"}, "Duplicate site: '1'"),
        ("one text", "map names to texts"),
        (items((0, 40), (0, 20), (20, 40)), "'s1' and 's2' have no item in common"),
    ],
)
def test_texts_without_a_distance(texts, message):
    with pytest.raises(nd.InputError, match=message):
        nd.DistanceEngine().matrix(texts)


def test_the_same_faults_in_one_pair_and_in_a_rectangle():
    engine = nd.DistanceEngine()
    with pytest.raises(nd.InputError, match="y is empty"):
        engine.ncd("text", "")
    with pytest.raises(nd.InputError, match="no texts in the rows"):
        engine.between({}, {"a": "text"})
    with pytest.raises(nd.InputError, match="no texts in the rows"):
        engine.nearest({}, {"a": "text"})
    with pytest.raises(nd.InputError, match="'s0' and 's0' have no item"):
        engine.between(items((0, 20)), items((20, 40)))
    with pytest.raises(nd.InputError, match="count must be a whole number"):
        engine.nearest({"a": "text"}, {"b": "more"}, -1)


def test_few_shared_items_give_a_warning():
    with pytest.warns(nd.NcdialectWarning, match="'s1' and 's2' share only 3 of 40 items"):
        nd.DistanceEngine().matrix(items((0, 40), (0, 20), (17, 40)))
    assert nd.DistanceEngine().matrix(items((0, 4), (0, 3))).shared_items[0, 1] == 3


@pytest.mark.parametrize(
    "options",
    [{"workers": 0}, {"workers": 1.5}, {"executor": "dask"}, {"cache": True}, {"compressor": 3}],
)
def test_bad_options(options):
    with pytest.raises(nd.InputError, match=next(iter(options))):
        nd.DistanceEngine(**options)


@pytest.mark.parametrize("size", [-1, math.nan, math.inf, "12", None, True, 1j, 0, KeyError("x")])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_size_names_the_compressor(size, workers, family):
    with pytest.raises(nd.CompressorError, match="'constant'"):
        nd.DistanceEngine(Constant(size), workers=workers).matrix(family(3))


@pytest.mark.parametrize("table", [np.full((2, 2), -1.0), np.full((2, 2), np.nan), np.ones((2, 3))])
def test_bad_sizes_of_all_pairs_name_the_compressor(table, family):
    class AllPairs(Constant):
        def pair_sizes(self, rows, columns):
            return np.ones((2, 2)), np.ones((2, 2)), table

        def copy_sizes(self, texts):
            return np.ones(2), np.ones(2), np.ones(2)

    with pytest.raises(nd.CompressorError, match="'constant'"):
        nd.DistanceEngine(AllPairs(1)).matrix(family(2))


def test_texts_past_a_window_are_refused_before_any_work(family):
    texts = family(1) | {"long": random.Random(0).randbytes(40_000)}
    engine = nd.DistanceEngine("zlib")
    message = r"'long' has 40,000 bytes.*'zlib' sees across only 32,500.*zstd"
    with pytest.raises(nd.LimitError, match=message):
        engine.matrix(texts)
    with pytest.raises(nd.LimitError, match=message):
        engine.between(family(1), texts)
    with pytest.raises(nd.LimitError, match="'y' has 40,000"):
        engine.ncd(*texts.values())
    assert engine.stats.compressions == 0


def test_an_undeclared_window_is_measured(family):
    texts = family(2, 100_000)
    engine = nd.DistanceEngine(zlib.compress)
    with pytest.raises(nd.LimitError, match="100,000 bytes") as caught:
        engine.matrix(texts)
    assert 30 <= int(re.search(r"about (\d+),000", str(caught.value))[1]) <= 33
    with pytest.raises(nd.LimitError):
        engine.ncd(*texts.values())


def test_a_window_is_fitted_to_the_longer_side(family):
    short, long = family(1), family(1, 600_000)
    rectangle = nd.DistanceEngine().between(long, short)
    assert rectangle.settings["compressor"]["window_log"] == 24
    with pytest.raises(nd.LimitError):
        nd.DistanceEngine().fit(short).between(long, short)


def test_a_text_far_from_its_copy_gives_the_figure(family):
    with pytest.warns(nd.NcdialectWarning, match="own copy") as caught:
        matrix = nd.DistanceEngine("bz2").matrix(family(3))
    assert f"{matrix.self_distances.max():.2f} from" in str(caught[0].message)
    assert caught[0].filename == __file__


def test_a_cyclic_text_inside_the_window_is_measured():
    with warnings.catch_warnings(action="ignore"):
        matrix = nd.DistanceEngine("zlib").matrix({"a": b"a" * 32_000, "b": b"ab" * 16_000})
    assert matrix.self_distances.min() > 0.5


def test_a_blind_compressor_is_caught_on_the_larger_side_of_a_rectangle():
    long = {name: np.random.default_rng(ord(name)).bytes(60_000) for name in "ab"}
    short = {"start": long["a"][:3000]}
    for sides in (short, long), (long, short):
        with pytest.raises(nd.LimitError, match="60,000 bytes"):
            nd.DistanceEngine(zlib.compress).between(*sides)


def test_plain_texts_against_texts_in_parts_are_explained():
    parts = nd.Texts.from_parts({"A": {"white": "bel"}, "B": {"white": "bjal"}})
    with pytest.raises(nd.InputError, match="both as plain dicts"):
        nd.DistanceEngine().between({"new": "bel"}, parts)


def test_a_functions_window_is_a_number():
    with pytest.raises(nd.InputError, match="window must be a whole number"):
        nd.FunctionCompressor(zlib.compress, window="32k")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
@pytest.mark.parametrize("call", ["distances", "levenshtein", "analyse"])
def test_a_job_that_cannot_fit_is_refused_with_the_figure(call):
    script = (
        "import resource, ncdialect as nd; resource.setrlimit(resource.RLIMIT_AS, (6 << 30,) * 2);"
        f"nd.{call}(nd.simulate_atlas(20_000, 3, missing=0))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "LimitError: A matrix of 20,000 sites needs about 8.4 GB" in run.stderr
