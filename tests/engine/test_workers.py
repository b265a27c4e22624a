import io
import multiprocessing
import os
import pickle
import random
import threading
import time
import zlib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import ncdialect as nd
from ncdialect._util import progress
from ncdialect.engine import workers

# A module that spawned workers can import.
FATAL = '''
import os, pathlib, signal, zlib

class Fatal:
    """Kills the first worker that it gives a pair of these texts."""

    name, settings = "fatal", {}

    def __init__(self, marker, pair):
        self.marker, self.pair, self.home = marker, pair, os.getpid()

    def compressed_size(self, data):
        if data == self.pair and os.getpid() != self.home and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return len(zlib.compress(data))
'''


@pytest.fixture
def gappy():
    rng = random.Random(0)
    forms = {str(item): [rng.randbytes(20), rng.randbytes(20)] for item in range(50)}
    return nd.Texts.from_parts(
        {
            f"s{site}": {item: rng.choice(f) for item, f in forms.items() if rng.random() > 0.1}
            for site in range(24)
        }
    )


@pytest.fixture
def fatal(tmp_path, monkeypatch, gappy):
    (tmp_path / "fatal_compressor.py").write_text(FATAL)
    monkeypatch.syspath_prepend(tmp_path)
    return __import__("fatal_compressor").Fatal(
        tmp_path / "killed", b"".join(gappy.pair("s3", "s7"))
    )


def processes():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("name", ["zstd", "zlib"])
def test_any_number_of_workers_gives_the_same_numbers(name, gappy, monkeypatch):
    alone = nd.DistanceEngine(name, workers=1)
    expected = alone.matrix(gappy)
    monkeypatch.setattr(workers, "_SHORTEST", 1e-6)
    for count in 2, 7:
        engine = nd.DistanceEngine(name, workers=count)
        assert engine.matrix(gappy) == expected
        assert engine.stats == alone.stats


@pytest.mark.parametrize(("holds_gil", "threads"), [(True, 1), (False, 3)])
def test_threads_are_one_to_a_core_unless_the_gil_is_held(holds_gil, threads, family, monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 3)
    seen = set()

    class Watcher:
        name, settings = "watcher", {}

        def compressed_size(self, data):
            seen.add(threading.current_thread())
            time.sleep(0.002)
            return len(zlib.compress(data))

    Watcher.holds_gil = holds_gil
    nd.DistanceEngine(Watcher()).matrix(family(12))
    assert len(seen) == threads
    assert not any(thread.is_alive() for thread in seen - {threading.current_thread()})


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs processor affinity")
def test_cores_follow_the_affinity(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {5})
    assert workers.usable_cores() == 1


def test_a_text_is_not_sent_once_per_pair(gappy):
    sent = []

    class Counting(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            sent.append(len(pickle.dumps(arguments)))
            return super().submit(function, *arguments)

    with Counting(1) as executor:
        nd.DistanceEngine(executor=executor, workers=1).matrix(gappy)
    once_per_pair = sum(map(len, gappy.values())) * (len(gappy) - 1)
    assert 0 < sum(sent) < once_per_pair / 2


def test_one_worker_starts_no_threads(monkeypatch):
    texts = nd.AlignedGenerator().generate(nd.simulate_atlas(520, 12, missing=0.01))
    engine = nd.DistanceEngine("aligned", workers=1).fit(texts)
    monkeypatch.setattr("ncdialect._util.threads.usable_cores", lambda: 4)
    monkeypatch.setattr("concurrent.futures.ThreadPoolExecutor", None)
    for table in engine.matrix(texts), engine.sizes(texts).joint, engine.between(texts, texts):
        assert table.values.shape == (520, 520)


def test_a_process_pool_with_a_killed_worker_is_resumed(fatal, gappy, tmp_path):
    cache = tmp_path / "sizes.db"
    with (
        processes() as pool,
        pytest.raises(nd.CompressorError, match=r"BrokenProcessPool.*resumes"),
    ):
        nd.DistanceEngine(fatal, cache, executor=pool).matrix(gappy)
    alone = nd.DistanceEngine(fatal)
    with processes() as pool:
        engine = nd.DistanceEngine(fatal, cache, executor=pool)
        assert engine.matrix(gappy) == alone.matrix(gappy)
        assert engine.stats.compressions < alone.stats.compressions
        with pytest.raises(nd.CompressorError, match="pickle"):
            nd.DistanceEngine(lambda data: data, executor=pool).matrix(gappy)


def test_dask_outlives_a_killed_worker(fatal, gappy, tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        matrix = nd.DistanceEngine(fatal, executor=client.get_executor()).matrix(gappy)
    assert fatal.marker.exists()
    assert matrix == nd.DistanceEngine(fatal).matrix(gappy)


class Terminal(io.StringIO):
    def isatty(self):
        return True


Notebook = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})


@pytest.mark.parametrize(
    ("stream", "quiet_seconds", "shown"),
    [(Terminal, 0, True), (Notebook, 0, True), (io.StringIO, 0, False), (Terminal, 600, False)],
)
def test_progress_shows_on_long_watched_runs(stream, quiet_seconds, shown, family, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr("sys.stderr", errors := stream())
    nd.DistanceEngine().matrix(family(5))
    assert ("/10 " in errors.getvalue()) == bool(errors.getvalue()) == shown
