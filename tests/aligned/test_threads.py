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
