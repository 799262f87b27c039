"""Calls that show their progress, and that Ctrl-C can stop.

Python runs signal handlers on the main thread only, and an exception that one raised at the start of a callback would
be lost. So the main thread hands the call to another and waits, where it can be interrupted.
"""

import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from ._native import check
from ._structs import ProgressFunction
from ._threads import Work, run_aside, side_by_side, takes_signals

Progress = bool | Callable[[float], object]

# Multiplications that may take a tenth of a second. Starting a thread would show in the time of a shorter call.
LONG_ON_CPU, LONG_ON_GPU = 2e9, 2e12


_team = threading.local()  # on a thread of `together`, what has interrupted the caller


class _Bar:
    def __init__(self) -> None:
        self.shown = -1

    def __call__(self, done: float) -> None:
        if (percent := int(100 * done)) != self.shown:
            self.shown = percent
            print(f"\r[{'#' * (percent * 30 // 100):<30}] {percent:3}%", end="", file=sys.stderr, flush=True)


class _Call:
    def __init__(self, show: Callable[[float], object] | None, interruptions: list[BaseException] | None) -> None:
        self.show, self.interruptions = show, interruptions
        self.failures: list[BaseException] = []

    def report(self, _context: int, done: float) -> bool:
        try:
            if self.show and not self.failures:
                self.show(done)
        except BaseException as failure:
            self.failures.append(failure)
        return bool(self.failures or self.interruptions)

    def run(self, function: Any, arguments: tuple[Any, ...]) -> None:
        try:
            check(function(*arguments))
        except BaseException as failure:
            self.failures.append(failure)


def long_call(function: Any, *arguments: Any, options: Any, progress: Progress = False, is_long: bool = True) -> None:
    """Calls the function with a progress callback in `options`, which is a struct that the arguments refer to."""
    is_main = takes_signals()
    interruptions = getattr(_team, "interruptions", None)
    if not (progress or (is_long and (is_main or interruptions is not None))):
        check(function(*arguments))
        return
    show = progress if callable(progress) else _Bar() if progress else None
    call = _Call(show, interruptions)
    options.progress = ProgressFunction(call.report)
    work: Work = partial(call.run, function, arguments)
    if is_main and callable(progress):  # on a bare thread, one that logs would leave a ghost in threading.enumerate()
        work = partial(side_by_side, [work])
    try:
        run_aside(work, call.failures)
        if call.failures:
            raise call.failures[0]
        if show:
            show(1.0)
    finally:
        call.failures[:] = [RuntimeError()]  # a traceback that held this call would keep its arrays alive
        if isinstance(show, _Bar):
            print(file=sys.stderr)


def together(works: list[Callable[[], Any]]) -> list[Any]:
    """Does each on a thread of its own. Ctrl-C cancels their long calls."""
    outer = getattr(_team, "interruptions", None)
    interruptions: list[BaseException] = [] if outer is None else outer
    results: dict[int, Any] = {}
    failures: list[BaseException] = []

    def run(number: int) -> None:
        _team.interruptions = interruptions
        try:
            results[number] = works[number]()
        except BaseException as failure:
            failures.append(failure)
        finally:
            _team.interruptions = outer  # this is the caller's thread if no other would start

    run_aside(partial(side_by_side, [partial(run, number) for number in range(len(works))]), interruptions)
    if failures:
        raise failures.pop(0)
    return [results[number] for number in range(len(works))]
