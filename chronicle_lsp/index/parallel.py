"""Sharing a long run of placing among the machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from chronicle_lsp.git.repository import Repository
from chronicle_lsp.placement.placer import Placer
from chronicle_lsp.source.files import Files

BATCHES_PER_PROCESS = 4
"""With fewer, a process costs more to start and warm up than it saves."""
MOST_PROCESSES = 8

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_placer: Placer


def for_each(
    batches: Sequence[_Batch], work: Callable[[Placer, _Batch], _Result], placer: Placer
) -> Iterator[_Result]:
    """The results in order. Other processes get a placer of their own for the same commit."""
    done = 0
    if len(batches) >= 2 * BATCHES_PER_PROCESS:
        for result in _from_workers(batches, work, placer):
            yield result
            done += 1
    yield from (work(placer, batch) for batch in batches[done:])


def _from_workers(
    batches: Sequence[_Batch], work: Callable[[Placer, _Batch], _Result], placer: Placer
) -> Iterator[_Result]:
    """Stops short if a worker is killed, or if none can start, as in some sandboxes."""
    from concurrent.futures import BrokenExecutor  # Late: most runs are short.

    from chronicle_lsp.workers import WorkerPool, usable_cores

    count = min(usable_cores(), MOST_PROCESSES, len(batches) // BATCHES_PER_PROCESS)
    if count < 2:
        return
    repository = placer.files.repository
    folders = repository.git_dir, repository.common_dir, repository.work_tree
    with suppress(BrokenExecutor, OSError, NotImplementedError):
        workers = WorkerPool(count, _open, folders, placer.commit)
        try:
            yield from workers.map(partial(_with_placer, work), batches)
        finally:
            workers.shutdown(wait=False, cancel_futures=True)


def _open(folders: tuple[Path, Path, Path | None], commit: str) -> None:
    global _placer
    _placer = Placer(Files(Repository(*folders)), commit)


def _with_placer(work: Callable[[Placer, _Batch], _Result], batch: _Batch) -> _Result:
    return work(_placer, batch)
