"""Runs work on other threads, while the main one waits where it can be interrupted.

A signal handler may raise between any two steps of the main thread, which `threading`'s classes do not survive. So that
thread touches only bare threads and locks.
"""

import _thread
import sys
import threading
from collections.abc import Callable

Work = Callable[[], None]  # it raises nothing

# A signal that comes just before a wait, or to another thread, wakes nobody. Its handler runs when the wait ends.
_NAP_SECONDS = 0.05


def takes_signals() -> bool:
    return threading.get_ident() == threading.main_thread().ident and not sys.is_finalizing()


def side_by_side(works: list[Work]) -> None:
    """Does each on an ordinary thread, or in turn if none can start. The main thread calls it through `run_aside`."""

    def run(work: Work, ended: threading.Event) -> None:
        try:
            work()
        finally:
            ended.set()

    ends = [threading.Event() for _ in works]
    for work, ended in zip(works, ends, strict=True):
        if sys.is_finalizing():  # a thread would start, and never run
            run(work, ended)
            continue
        try:
            threading.Thread(target=run, args=(work, ended), name="raddle", daemon=False).start()
        except RuntimeError:
            run(work, ended)
    for ended in ends:
        ended.wait()


def _start_and_await(work: Work, unfinished: _thread.LockType) -> None:
    """A function of its own, since Python 3.13.0 lets an interruption of a loop escape a `try` in the same function."""
    try:
        _thread.start_new_thread(work, ())
    except RuntimeError as failure:  # as Python exits, it starts no thread
        if failure.__traceback__ and failure.__traceback__.tb_next:  # a signal handler raised it
            raise
        work()
    while not unfinished.acquire(timeout=_NAP_SECONDS):
        pass


def run_aside(work: Work, interruptions: list[BaseException]) -> None:
    """What interrupts the caller is put in `interruptions`, for the work to see, and is raised once that has ended.
    If it comes early enough, the work never begins."""
    if not takes_signals():
        work()
        return
    running, unfinished = threading.Lock(), threading.Lock()
    unfinished.acquire()

    def run() -> None:
        try:
            with running:
                if not interruptions:
                    work()
        finally:
            unfinished.release()

    try:
        _start_and_await(run, unfinished)
    except BaseException as interruption:
        interruptions.append(interruption)
        while True:  # the work uses the caller's memory, so a second Ctrl-C must not leave it running
            try:
                with running:
                    break
            except BaseException:
                continue
        raise
