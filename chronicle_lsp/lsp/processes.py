"""The worker processes. pygit2 holds the GIL, so a thread would still stall the event loop.

This module loads quickly, so that a worker can start before the server's imports finish.
"""

import importlib
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.queues import SimpleQueue
from typing import Any, NamedTuple, TypeVar

_Result = TypeVar("_Result")
_CONTEXT = multiprocessing.get_context("spawn")


class Report(NamedTuple):
    title: str
    done: int
    total: int


_reports: "SimpleQueue[Report | None] | None" = None


def report_progress(title: str, done: int, total: int) -> None:
    """Called in a worker; arrives in `Workers.reports`."""
    if _reports:
        _reports.put(Report(title, done, total))


class Workers:
    def __init__(self) -> None:
        # An editor that git started has these, and they would pin every file to one repository.
        for variable in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"):
            os.environ.pop(variable, None)
        self.reports: SimpleQueue[Report | None] = _CONTEXT.SimpleQueue()
        self._quick = self._start()
        self._quick.submit(_load, "chronicle_lsp.lsp.jobs")

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, _CONTEXT, _prepare, (self.reports,))

    def quick(self, job: Callable[..., _Result], *arguments: Any) -> "Future[_Result]":
        """For what someone is waiting on. One process does these in order, and stays warm."""
        try:
            return self._quick.submit(job, *arguments)
        except BrokenProcessPool:
            self._quick = self._start()
            return self._quick.submit(job, *arguments)

    def slow(self, job: Callable[..., _Result], *arguments: Any) -> "Future[_Result]":
        """For indexing and the network. Each gets a process that ends with it, memory and all."""
        executor = self._start()
        result = executor.submit(job, *arguments)
        result.add_done_callback(lambda _: executor.shutdown(wait=False))
        return result

    def stop(self) -> None:
        """Every write is atomic, so a worker can be stopped at any point."""
        self.reports.put(None)
        for child in multiprocessing.active_children():
            child.terminate()


def _load(module: str) -> None:
    importlib.import_module(module)


def _prepare(reports: "SimpleQueue[Report | None]") -> None:
    global _reports
    _reports = reports
    # stdin and stdout are the editor's connection, which only the server may touch.
    with open(os.devnull, "r+b") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    threading.Thread(target=_end_with_the_server, daemon=True).start()


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
