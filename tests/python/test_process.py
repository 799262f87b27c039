"""Progress, interruption, the GIL and forks."""

import pickle
import signal
import sys
import threading
import time

import numpy as np
import pytest
from helpers import device_or_skip, in_new_process, vectors

import raddle

BASE = vectors(20000, 32)


def test_progress_rises_to_the_end(capsys):
    seen = []
    raddle.Index.build(BASE, "IVF64,Flat", progress=seen.append)
    assert seen == sorted(seen)
    assert 0 < seen[len(seen) // 2] < seen[-1] == 1
    raddle.kmeans(BASE, 4, progress=True)
    assert capsys.readouterr().err.endswith("100%\n")


def test_a_few_queries_with_a_huge_k_can_be_stopped_part_way():
    seen, base = [], vectors(300_000, 4)
    raddle.Index.build(base, "Flat", device=raddle.Device("cpu", 1)).search(base[:16], 60_000, progress=seen.append)
    assert any(0 < done < 1 for done in seen)


def test_an_exception_in_the_callback_cancels_and_is_raised():
    index = raddle.Index(32, "HNSW8")
    with pytest.raises(ZeroDivisionError):
        index.add(BASE, progress=lambda _: 1 / 0)
    assert len(index) == 0


LONG_CALLS = {
    "search": "index.search(base, 100)",
    "range": "index.search_range(base, 1)",
    "add": "raddle.Index(128, 'HNSW64', device='cpu').add(base)",
    "kmeans": "raddle.kmeans(base, 20000, rounds=10**6, device='cpu')",
    "faiss": "raddle.faiss.knn(base, base, 100)",
    "replicas": "replicas.search(base, 100)",
    "graph": "ring.betweenness()",
}


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c_stops_a_call_that_would_take_minutes(call):
    output = in_new_process(f"""
        import signal, threading, numpy as np, raddle
        signal.signal(signal.SIGINT, signal.default_int_handler)
        base = np.random.default_rng(0).random((10**6, 128), np.float32)[: 10**6 if "{call}" != "graph" else 9]
        index = raddle.Index.build(base, "Flat", device="cpu")
        replicas = raddle.faiss.IndexReplicas(128)
        if "{call}" == "replicas":
            replicas.addIndex(raddle.faiss.IndexFlatL2(128))
            replicas.add(base)
        ring = raddle.graph.Graph.from_edges(np.arange(10**6), np.arange(1, 10**6 + 1), device="cpu")
        threading.Timer(1, signal.raise_signal, (signal.SIGINT,)).start()  # which does not wake the main thread
        signal.alarm(60)
        try:
            {LONG_CALLS[call]}
        except KeyboardInterrupt:
            print("stopped", index.search(base[5], 1).ids[0])
    """)
    assert output == "stopped 5\n"


@pytest.mark.parametrize("back_end", ["cpu", "opencl", "cuda"])
def test_ctrl_c_stops_a_product_between_its_bands(back_end):
    output = in_new_process(f"""
        import os, signal, threading, time, numpy as np, raddle._bands
        signal.signal(signal.SIGINT, signal.default_int_handler)
        raddle._bands.most_work, raddle._bands.NARROWEST = lambda *_: 1, 8
        ones, out = np.ones((4000, 4000), np.float32), np.zeros((4000, 4000), np.float32)
        def interrupt():
            while not out[0, 0]:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)
        try:
            threading.Thread(target=interrupt).start()
            raddle.blas.gemm(ones, ones, out, device="{device_or_skip(back_end)}")
        except KeyboardInterrupt:
            print(out[0, 0], out[0, -1])
    """)
    assert output == "4000.0 0.0\n"


@pytest.fixture
def interrupt():
    """Signals the main thread or the caller's, and says whether the handler ran."""
    handled = threading.Semaphore(0)

    def handle(_number, _frame):
        handled.release()
        raise TimeoutError

    def send(to_main):
        time.sleep(0.2)  # for the main thread to fall asleep
        signal.pthread_kill(threading.main_thread().ident if to_main else threading.get_ident(), signal.SIGUSR1)
        return handled.acquire(timeout=30)

    before = signal.signal(signal.SIGUSR1, handle)
    yield send
    signal.signal(signal.SIGUSR1, before)


@pytest.mark.parametrize("to_main", [True, False])
def test_an_interrupted_addition_changes_nothing(interrupt, to_main):
    index, handled = raddle.Index(32, "HNSW8"), []
    with pytest.raises(TimeoutError):
        index.add(BASE, progress=lambda _: handled or handled.append(interrupt(to_main)))
    assert handled == [True]
    assert len(index) == 0


def test_a_second_interruption_does_not_leave_the_call_running(interrupt):
    handled = []

    def interrupt_twice(_done):
        handled.extend([interrupt(to_main=True), interrupt(to_main=True)])
        time.sleep(0.2)
        handled.append("returned")

    with pytest.raises(TimeoutError):
        raddle.Index(32, "HNSW8").add(BASE, progress=interrupt_twice)
    assert handled == [True, True, "returned"]


@pytest.mark.parametrize("kind", ["KeyboardInterrupt", "RuntimeError"])
def test_an_interruption_at_any_moment_is_raised_and_leaves_nothing_running(kind):
    output = in_new_process(f"""
        import faulthandler, signal, time
        from raddle._threads import run_aside, side_by_side
        faulthandler.dump_traceback_later(120, exit=True)
        def handle(*_):
            raise {kind}
        def await_signal():
            while True:
                time.sleep(1e-3)
        signal.signal(signal.SIGALRM, handle)
        logs = []
        for microseconds in range(1, 1000):
            def work(log=(log := [])):
                log.append("began")
                time.sleep(1e-4)
                log.append("ended")
            try:
                signal.setitimer(signal.ITIMER_REAL, microseconds / 1e6)
                run_aside(lambda work=work: side_by_side([work, work]), [])
                await_signal()
            except {kind}:
                logs.append((sorted(log), log))
        time.sleep(0.1)
        print(all(then == sorted(now) in ([], ["began", "began", "ended", "ended"]) for then, now in logs))
    """)
    assert output == "True\n"


def test_a_short_search_lets_other_threads_run():
    index, go, ran = raddle.Index.build(BASE, "Flat"), threading.Event(), []
    index.search(BASE[:30])
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a call that lets go of the GIL lets the other thread in
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    thread.start()
    go.set()
    for _ in range(2000):
        if ran:
            break
        index.search(BASE[:30])
    has_run = bool(ran)
    sys.setswitchinterval(before)
    thread.join()
    assert has_run


@pytest.mark.parametrize("back_end", ["cpu", "opencl", "cuda"])
def test_children_of_a_fork_search_on_the_cpu(back_end):
    output = in_new_process(
        f"""
        import multiprocessing, numpy as np, raddle
        base = np.random.default_rng(0).random((5000, 32))
        index = raddle.Index.build(base, "IVF8,Flat", device="cpu")
        raddle.knn(base[:9], base[:1], 1)
        elsewhere = raddle.Index(32, device="{device_or_skip(back_end)}")
        def work(row):
            try:
                elsewhere.add(base[0])
                assert "{back_end}" == "cpu"
            except raddle.Error as failure:
                assert "fork" in str(failure)
            return int(index.search(base[row], 1).ids[0]), int(raddle.knn(base, base[row], 1).ids[0])
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, range(3)))
    """,
        RADDLE_DEVICE="",
    )
    assert output == "[(0, 0), (1, 1), (2, 2)]\n"


def test_an_index_can_be_saved_as_python_exits(tmp_path):
    in_new_process(f"""
        import atexit, signal, raddle
        signal.alarm(60)
        class Keeper:
            index = raddle.Index(4, device="cpu")
            def __del__(self):
                self.index.save("{tmp_path}/last")
        keeper = Keeper()
        atexit.register(keeper.index.save, "{tmp_path}/first")
    """)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "last"]


def test_replicas_can_be_searched_as_python_exits():
    output = in_new_process("""
        import atexit, signal, numpy as np, raddle.faiss as faiss
        signal.alarm(60)
        class Keeper:
            replicas, rows = faiss.IndexReplicas(4), np.eye(4)
            def __del__(self):
                print(self.replicas.search(self.rows[1:3], 1)[1].tolist())
        keeper = Keeper()
        keeper.replicas.addIndex(faiss.IndexFlatL2(4))
        keeper.replicas.add(keeper.rows)
        atexit.register(keeper.__del__)
    """)
    assert output == "[[1], [2]]\n" * 2


def test_a_device_can_limit_its_threads():
    device = raddle.Device("cpu", threads=1)
    assert device.info.compute_units == 1
    assert np.array_equal(raddle.knn(BASE, BASE[:3], 1, device=device).ids, [[0], [1], [2]])


def test_an_index_that_outgrows_a_capped_device_gives_the_same_answers():
    capped = pickle.loads(pickle.dumps(raddle.Device("cpu", memory_bytes=1_000_000)))
    index = raddle.Index(32, device=capped)
    index.add(BASE[:100])
    assert not index.is_on_host
    index.add(BASE[100:])
    assert index.is_on_host
    for found, expected in zip(index.search(BASE[:9], 5), raddle.knn(BASE, BASE[:9], 5), strict=True):
        np.testing.assert_array_equal(found, expected)
