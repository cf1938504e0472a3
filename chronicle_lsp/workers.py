"""Processes that work for this one, and never outlive it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

CONTEXT = multiprocessing.get_context("spawn")


def start_workers(count: int, prepare: Callable[..., None], *arguments: Any) -> ProcessPoolExecutor:
    """Each calls `prepare(*arguments)` before its first job."""
    return ProcessPoolExecutor(count, CONTEXT, _begin, (gc.get_threshold(), prepare, arguments))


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
    prepare(*arguments)


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
