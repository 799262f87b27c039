"""Calls that show their progress, and that Ctrl-C can stop.

Python runs signal handlers on the main thread only, and an exception that one raised at the start of a callback would
be lost. So the main thread hands the call to another and waits, where it can be interrupted.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any

from ._native import check
from ._structs import ProgressFunction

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
        self.running = threading.Lock()

    def report(self, _context: int, done: float) -> bool:
        try:
            if self.show and not self.failures:
                self.show(done)
        except BaseException as failure:
            self.failures.append(failure)
        return bool(self.failures or self.interruptions)

    def run(self, function: Any, arguments: tuple[Any, ...]) -> None:
        with self.running:
            try:
                if not self.failures:
                    check(function(*arguments))
            except BaseException as failure:
                self.failures.append(failure)

    def run_aside(self, function: Any, arguments: tuple[Any, ...]) -> None:
        worker = threading.Thread(target=self.run, args=(function, arguments), name="raddle")
        try:
            try:
                worker.start()
            except RuntimeError:  # as Python exits, it starts no thread
                self.run(function, arguments)
            else:
                worker.join()
        except BaseException as interruption:
            self.failures.insert(0, interruption)
            with self.running:  # an interrupted join cannot be repeated before Python 3.13
                pass


def long_call(function: Any, *arguments: Any, options: Any, progress: Progress = False, is_long: bool = True) -> None:
    """Calls the function with a progress callback in `options`, which is a struct that the arguments refer to."""
    is_main = threading.current_thread() is threading.main_thread() and not sys.is_finalizing()
    interruptions = getattr(_team, "interruptions", None)
    if not (progress or (is_long and (is_main or interruptions is not None))):
        check(function(*arguments))
        return
    show = progress if callable(progress) else _Bar() if progress else None
    call = _Call(show, interruptions)
    options.progress = ProgressFunction(call.report)
    try:
        (call.run_aside if is_main else call.run)(function, arguments)
        if call.failures:
            raise call.failures[0]
        if show:
            show(1.0)
    finally:
        call.failures = [RuntimeError()]  # a traceback that held this call would keep its arrays alive
        if isinstance(show, _Bar):
            print(file=sys.stderr)


def together(works: list[Callable[[], Any]]) -> list[Any]:
    """Does each on a thread of its own. Ctrl-C cancels their long calls."""
    interruptions: list[BaseException] = getattr(_team, "interruptions", [])
    results: dict[int, Any] = {}
    failures: list[BaseException] = []
    ended = [threading.Event() for _ in works]

    def run(number: int) -> None:
        _team.interruptions = interruptions
        try:
            results[number] = works[number]()
        except BaseException as failure:
            failures.append(failure)
        finally:
            ended[number].set()

    for number in range(len(works)):
        threading.Thread(target=run, args=(number,), name="raddle").start()
    try:
        for end in ended:
            end.wait()
    except BaseException as interruption:
        interruptions.append(interruption)
        for end in ended:
            end.wait()
        raise
    if failures:
        raise failures.pop(0)
    return [results[number] for number in range(len(works))]
