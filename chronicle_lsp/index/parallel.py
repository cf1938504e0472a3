"""Sharing a long run of placing among the machine's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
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
    count = min(os.cpu_count() or 1, MOST_PROCESSES, len(batches) // BATCHES_PER_PROCESS)
    if count < 2:
        yield from (work(placer, batch) for batch in batches)
        return
    from chronicle_lsp.workers import start_workers  # Late: most runs are short.

    repository = placer.files.repository
    folders = repository.git_dir, repository.common_dir, repository.work_tree
    workers = start_workers(count, _open, folders, placer.commit)
    try:
        yield from workers.map(partial(_with_placer, work), batches)
    finally:
        workers.shutdown(wait=False, cancel_futures=True)


def _open(folders: tuple[Path, Path, Path | None], commit: str) -> None:
    global _placer
    _placer = Placer(Files(Repository(*folders)), commit)


def _with_placer(work: Callable[[Placer, _Batch], _Result], batch: _Batch) -> _Result:
    return work(_placer, batch)
