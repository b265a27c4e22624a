import threading

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

import ncdialect as nd
from ncdialect._util.threads import limited_to, one_blas_thread, thread_map

BLAS = ThreadpoolController().select(user_api="blas")


def blas_threads():
    return {library["num_threads"] for library in BLAS.info() if "numpy" in library["filepath"]}


@pytest.mark.skipif(not blas_threads(), reason="numpy's BLAS has no thread setting here")
def test_the_users_blas_setting_comes_back_after_overlapping_calls():
    with BLAS.limit(limits=2):
        inside, leave = threading.Event(), threading.Event()

        def other_call():
            with one_blas_thread():
                inside.set()
                leave.wait()

        other = threading.Thread(target=other_call)
        with one_blas_thread():
            other.start()
            inside.wait()
            during = blas_threads()
        leave.set()
        other.join()
        with pytest.raises(ZeroDivisionError):
            thread_map(lambda number: 1 / number, [1, 0])
        assert (during, blas_threads()) == ({1}, {2})


def test_one_worker_means_no_other_thread():
    with limited_to(1):
        assert set(thread_map(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_workers_change_no_digit():
    atlas = nd.simulate_atlas(n_sites=300, n_items=40)
    assert np.array_equal(*(nd.distances(atlas, workers=count).values for count in (1, 3)))


@pytest.mark.parametrize("at_once", [1, 300])
def test_how_the_work_is_cut_up_changes_no_digit(monkeypatch, at_once):
    atlas = nd.simulate_atlas(14, 25, seed=2)
    old = atlas.select(atlas.sites[:11])
    new = atlas.select(atlas.sites[11:], atlas.items[3:9] + atlas.items[12:22])

    def results():
        model = nd.fit(old)
        own, placed = model.distances(), model.distances_from(new)
        return dict(model.texts), own.values.tolist(), placed.values.tolist()

    expected = results()
    monkeypatch.setattr("ncdialect.methods.aligned.features._SOUNDS_AT_ONCE", at_once)
    monkeypatch.setattr("ncdialect.methods.aligned.store._ENTRIES_AT_ONCE", at_once)
    monkeypatch.setattr("ncdialect.methods.aligned.census._CELLS_AT_ONCE", at_once)
    monkeypatch.setattr("ncdialect.methods.aligned.part_tables._BAND", 4)
    monkeypatch.setattr("ncdialect._util.threads._LITTLE_WORK", 0)
    assert results() == expected
