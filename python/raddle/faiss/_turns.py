"""Makes a change of several steps, such as removing and renumbering, look like one to the threads that search.

A reader takes no lock. If a change ran beside it, it reads again, between changes.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .._errors import Error

Method = TypeVar("Method", bound=Callable[..., Any])


class Turns:
    def __init__(self) -> None:
        self.lock = threading.RLock()  # every change holds it, even one that readers need not notice
        self.queue = threading.RLock()  # a reader that waits holds it, so that a run of changes lets it in
        self.changer: int | None = None
        self.changes = 0


def changes(method: Method) -> Method:
    @functools.wraps(method)
    def change(index: Any, /, *arguments: Any, **named: Any) -> Any:
        turns = index._turns
        if turns.changer == threading.get_ident():  # it is a step of another
            return method(index, *arguments, **named)
        with turns.queue:
            pass
        with turns.lock:
            try:
                turns.changer = threading.get_ident()
                turns.changes += 1
                return method(index, *arguments, **named)
            finally:
                turns.changer = None

    return cast("Method", change)


def reads(method: Method) -> Method:
    @functools.wraps(method)
    def read(index: Any, /, *arguments: Any, **named: Any) -> Any:
        turns = index._turns
        before = turns.changes
        if turns.changer in (None, threading.get_ident()):
            try:
                result = method(index, *arguments, **named)
            except (Error, IndexError):
                if turns.changes == before:
                    raise
            else:
                if turns.changes == before:
                    return result
        with turns.queue, turns.lock:
            return method(index, *arguments, **named)

    return cast("Method", read)
