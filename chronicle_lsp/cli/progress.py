"""A progress bar that appears only when work turns out to be slow."""

import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 0.5


class TerminalProgress:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: tuple[Progress, TaskID] | None = None

    def __call__(self, title: str, done: int, total: int) -> None:
        if not self._bar and time.monotonic() - self._started > QUIET_SECONDS:
            from rich.console import Console  # Late: quick commands never load rich.
            from rich.progress import Progress

            progress = Progress(console=Console(stderr=True), transient=True)
            progress.start()
            self._bar = progress, progress.add_task(title)
        if self._bar:
            progress, task = self._bar
            progress.update(task, description=title, completed=done, total=total)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar[0].stop()
