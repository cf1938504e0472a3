"""Processes that work for this one, and never outlive it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.queues import SimpleQueue
from typing import Any, TypeVar

_CONTEXT = multiprocessing.get_context("spawn")
_SAFE_PATH, _SET_BY_US = "PYTHONSAFEPATH", "chronicle"

_Result = TypeVar("_Result")


@contextmanager
def _starting_safely() -> Iterator[None]:
    """multiprocessing starts `python -c`, which would run a `random.py` in the user's folder.

    The variable is set only meanwhile, since it would break git hooks that are written in Python.
    """
    os.environ[_SAFE_PATH] = os.environ.get(_SAFE_PATH) or _SET_BY_US
    try:
        yield
    finally:
        _restore_environment()


def _restore_environment() -> None:
    if os.environ.get(_SAFE_PATH) == _SET_BY_US:
        del os.environ[_SAFE_PATH]


class WorkerPool(ProcessPoolExecutor):
    """Each worker calls `prepare(*arguments)` before its first job."""

    def __init__(self, count: int, prepare: Callable[..., None], *arguments: Any) -> None:
        with _starting_safely():
            super().__init__(count, _CONTEXT, _begin, (gc.get_threshold(), prepare, arguments))

    def submit(self, job: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        with _starting_safely():
            return super().submit(job, *args, **kwargs)


def shared_queue() -> "SimpleQueue[Any]":
    with _starting_safely():  # The first lock starts a process that cleans locks up.
        return _CONTEXT.SimpleQueue()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def give_way() -> None:
    """Lets whatever someone is waiting for go first."""
    if hasattr(os, "nice"):
        os.nice(10)


def _begin(
    thresholds: tuple[int, int, int], prepare: Callable[..., None], arguments: tuple[Any, ...]
) -> None:
    # stdin and stdout may be an editor's or an agent's connection.
    with open(os.devnull, "r+b") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    gc.set_threshold(*thresholds)
    _restore_environment()
    prepare(*arguments)


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
