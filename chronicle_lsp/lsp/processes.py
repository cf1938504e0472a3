"""The worker processes. pygit2 holds the GIL, so a thread would still stall the event loop.

This module loads quickly, so that a worker can start before the server's imports finish.
"""

import importlib
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.queues import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from chronicle_lsp.workers import WorkerPool, give_way, shared_queue

_Result = TypeVar("_Result")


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
        # A worker that is stopped halfway leaves locks, which Python removes but complains of.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:::multiprocessing.resource_tracker")
        self.reports: SimpleQueue[Report | None] = shared_queue()
        self._quick = self._start()
        for module in ("lsp.jobs", "index.work_tree", "git.objects"):
            self._quick.submit(_load, f"chronicle_lsp.{module}")

    def _start(self, is_urgent: bool = True) -> WorkerPool:
        return WorkerPool(1, _prepare, self.reports, is_urgent)

    def quick(self, job: Callable[..., _Result], *arguments: Any) -> "Future[_Result]":
        """For what someone is waiting on. One process does these in order, and stays warm."""
        try:
            return self._quick.submit(job, *arguments)
        except BrokenProcessPool:
            self._quick = self._start()
            return self._quick.submit(job, *arguments)

    def slow(self, job: Callable[..., _Result], *arguments: Any) -> "Future[_Result]":
        """For indexing and the network. Each gets a process that ends with it, memory and all."""
        executor = self._start(is_urgent=False)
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


def _prepare(reports: "SimpleQueue[Report | None]", is_urgent: bool) -> None:
    global _reports
    _reports = reports
    if not is_urgent:
        give_way()
