import pickle
import runpy
import shutil
import signal
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from itertools import product
from pathlib import Path
from types import ModuleType

import attrs
import pytest

import ncdialect as nd
from ncdialect.engine import cache


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "sizes #1?.db"


@attrs.frozen
class Deflate:
    level: int = 6
    version: str = "1"
    name = "deflate"

    @property
    def settings(self):
        return {"level": self.level}

    def compressed_size(self, data):
        return len(zlib.compress(data, self.level))


def work(compressor, path, texts):
    engine = nd.DistanceEngine(compressor, cache=path)
    return engine.matrix(texts), engine.stats.compressions


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        for statement in statements:
            database.execute(statement)


@pytest.mark.parametrize("name", ["zstd", "lzma"])
def test_a_repeated_run_compresses_nothing_and_one_more_text_only_its_own(name, path, family):
    texts = family(8)
    first, compressions = work(name, path, texts)
    assert compressions == 8 + 8 * 8
    assert work(name, path, dict(reversed(texts.items()))) == (first, 0)
    more = texts | {"longer": texts["t0"] + texts["t1"] + texts["t2"]}
    assert work(name, path, more) == (work(name, None, more)[0], 2 + 2 * 8)


def test_sizes_of_selections_are_kept_too(path):
    atlas = nd.simulate_atlas(n_sites=9, n_items=80, missing=0.1)
    lists = {site: {} for site in atlas.sites}
    for record in atlas.to_records():
        lists[record["site"]][record["item"]] = record["form"]
    texts = nd.Texts.from_parts(lists)
    first, _ = work("zstd", path, texts)
    assert work("zstd", path, texts) == (first, 0)
    some = atlas.sites[2::2]
    assert work("zstd", path, texts.subset(some)) == (first.select(some), 0)


def test_a_changed_setting_or_version_is_sized_afresh(path, family, monkeypatch):
    texts = family(3)
    for compressor in Deflate(), Deflate(level=1), Deflate(version="2"):
        assert work(compressor, path, texts)[1] == 12
    assert work(Deflate(), path, texts)[1] == 0
    monkeypatch.setattr("ncdialect.engine.provenance.__version__", "99")
    assert work(Deflate(), path, texts)[1] == 0


def test_a_function_is_cached_only_under_a_version(path, family):
    with pytest.warns(nd.NcdialectWarning, match="not used.*FunctionCompressor"):
        work(zlib.compress, path, family(3))
    assert not path.exists()
    named = nd.FunctionCompressor(zlib.compress, name="deflate", version="1")
    assert [work(named, path, family(3))[1] for _ in range(2)] == [12, 0]


def test_a_model_that_the_settings_omit_is_never_confused_with_another(path, family):
    @attrs.frozen
    class Primed(Deflate):
        model: bytes = b""

        def fit(self, texts):
            return self if self.model else attrs.evolve(self, model=max(texts.values()))

        def compressed_size(self, data):
            stream = zlib.compressobj(zdict=self.model)
            return len(stream.compress(data) + stream.flush())

    engine, text = nd.DistanceEngine(Primed(), cache=path), family(1)["t0"]
    with pytest.warns(nd.NcdialectWarning, match="settings must show what fit"):
        sizes = [engine.fit(family(1, seed=seed)).size(text) for seed in (0, 1)]
    assert sizes[0] < sizes[1] / 4


def test_an_engine_can_be_pickled(path, family):
    engine = nd.DistanceEngine(cache=path)
    matrix = engine.matrix(family(3))
    copy = pickle.loads(pickle.dumps(engine))
    assert (copy.matrix(family(3)), copy.stats.compressions) == (matrix, 12)


def test_memory_is_bounded(family, monkeypatch):
    texts = family(40)
    engine = nd.DistanceEngine()
    expected = engine.matrix(texts)
    monkeypatch.setattr(cache, "MEMORY_BYTES", 30_000)
    assert engine.matrix(texts) == expected
    assert engine.stats.recalled_pairs == 0


def overwrite(path, start, content):
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + content + whole[start + len(content) :])


def foreign(path):
    path.unlink()
    sql(path, "PRAGMA journal_mode = WAL", "CREATE TABLE texts (title)")


SPOILERS = {
    "text": (lambda path: path.write_text("site\titem\tform\n"), "no cache"),
    "one byte": (lambda path: path.write_text("\n"), "no cache"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:6000]), "corrupt"),
    "bad page": (lambda path: overwrite(path, 4096, b"\xff" * 4096), "corrupt"),
    "bad schema": (
        lambda path: overwrite(path, path.read_bytes().find(b"TABLE"), b"\xff"),
        "corrupt",
    ),
    "bad size": (lambda path: sql(path, "UPDATE tiles SET sizes = zeroblob(32)"), "checksum"),
    "bad type": (lambda path: sql(path, "UPDATE texts SET sizes = 'text'"), "checksum"),
    "lost tile": (lambda path: sql(path, "DELETE FROM tiles"), "checksum"),
    "foreign": (foreign, "another program's"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 2"), "newer"),
    "read-only": (lambda path: path.chmod(0o444), "read-only"),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_an_unusable_file_is_named_and_left_untouched(fault, path, family):
    spoil, message = SPOILERS[fault]
    work("zstd", path, family(4))
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(nd.CacheError, match=f"sizes #1.*{message}"):
        work("zstd", path, family(4))
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_folder_is_refused_and_an_empty_file_is_used(tmp_path, family):
    with pytest.raises(nd.CacheError, match="not a file"):
        work("zstd", tmp_path, family(2))
    (tmp_path / "empty").touch()
    assert [work("zstd", tmp_path / "empty", family(2))[1] for _ in range(2)] == [6, 0]


def test_a_file_of_format_1_still_opens(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("sizes-format-1.db"), tmp_path))
    stored, key, x, y = cache.SizeCache(path), b"k" * 16, b"x" * 16, b"y" * 16
    assert stored.recall_texts(key, [x, y]) == {x: (10, 11)}
    assert stored.recall_pairs(key, [y], [x]).ravel().tolist() == [20, 10, 26, 25]


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize(
    ("release", "job"),
    [*product(["0.1.0", "0.2.0"], ["function", "zlib", "zstd"]), ("0.2.0", "profile")],
)
def test_the_sizes_of_earlier_releases_are_recalled(tmp_path, release, job):
    stored = runpy.run_path(Path(__file__).with_name("stored_caches.py"))
    if job in stored["LIBRARIES"] and nd.get_compressor(job).version != stored["LIBRARIES"][job]:
        pytest.skip("the cache was written with another version of this library")
    path = shutil.copy(Path(__file__).with_name(f"sizes-{release}.db"), tmp_path)
    assert stored["run"](job, path) == (stored["run"](job, None)[0], 0)


RUN = """
import os, random, signal, sys, time, zlib
import ncdialect as nd

signal.signal(signal.SIGINT, signal.default_int_handler)
calls = 0

def deflate(data):
    global calls
    calls += 1
    if calls == int(sys.argv[2]):
        os.kill(os.getpid(), int(sys.argv[3]))
    time.sleep(0.001)
    return zlib.compress(data)

texts = {str(n): random.Random(n).randbytes(200) + bytes(range(100)) for n in range(15)}
engine = nd.DistanceEngine(nd.FunctionCompressor(deflate, version="1"), sys.argv[1], workers=2)
print(engine.matrix(texts).values.sum(), calls)
"""
CALLS = 15 + 15 * 15


def start(path, stop_at=0, signal_number=0):
    command = [sys.executable, "-c", RUN, path, str(stop_at), str(int(signal_number))]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def result(process):
    output, errors = process.communicate()
    assert not errors
    total, calls = output.split()
    return total, int(calls)


def test_processes_share_a_file_and_resume_after_being_stopped(tmp_path):
    sharers = [start(tmp_path / "shared.db") for _ in range(2)]
    stops = signal.SIGKILL, signal.SIGINT
    for process in [start(tmp_path / stop.name, CALLS - 10, stop) for stop in stops]:
        assert not process.communicate()[0]
    (expected, _), (other, _) = map(result, sharers)
    assert other == expected
    resumed = [start(tmp_path / name) for name in ("shared.db", "SIGKILL", "SIGINT")]
    assert result(resumed[0]) == (expected, 0)
    for total, calls in map(result, resumed[1:]):
        assert total == expected
        assert 0 < calls < CALLS * 2 / 3


EDITED = """
import functools, zlib
import helper
LEVELS = {"usual": 9}

@functools.cache
def overhead():
    return 0

class Mine:
    name, settings, extra = "mine", {}, 0

    def __init__(self):
        self.pad = 0

    def compressed_size(self, data):
        size = len(zlib.compress(data, LEVELS["usual"]))
        return size + overhead() + self.extra + self.pad + helper.more()
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return size +", "return size + 50 +"),
        ('"usual": 9', '"usual": 0'),
        ("return 0", "return 50"),
        ("{}, 0", "{}, 50"),
        ("pad = 0", "pad = 50"),
        ("lambda: 0", "lambda: 50"),
    ],
)
@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_an_edited_class_without_a_version_gets_no_old_size(path, family, monkeypatch, old, new):
    def run(edit, cache):
        helper, namespace = ModuleType("helper"), {"__name__": "notebook"}
        exec(edit("more = lambda: 0"), vars(helper))
        monkeypatch.setitem(sys.modules, "helper", helper)
        exec(edit(EDITED), namespace)
        engine = nd.DistanceEngine(namespace["Mine"](), cache)
        return engine.matrix(family(3)), engine.stats.compressions

    before, _ = run(str, path)
    assert run(str, path) == (before, 0)
    after, _ = run(lambda code: code.replace(old, new), path)
    assert after == run(lambda code: code.replace(old, new), None)[0] != before
