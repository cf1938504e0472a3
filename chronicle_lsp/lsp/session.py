"""What the server knows of open files and their repositories, and how it stays current."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pygls.uris import to_fs_path

from chronicle_lsp.errors import ChronicleError, describe
from chronicle_lsp.lsp import jobs
from chronicle_lsp.lsp.client import Client
from chronicle_lsp.lsp.documents import Columns, Document
from chronicle_lsp.lsp.places import real_path
from chronicle_lsp.lsp.processes import Report, Workers
from chronicle_lsp.lsp.settings import Appearance
from chronicle_lsp.lsp.views import Buffers, FileView, Home, HomeView, stamp_of

DEBOUNCE_SECONDS = 0.01
POLL_SECONDS = 0.4
LONGEST_PAUSE_SECONDS = 600

_Result = TypeVar("_Result")


@dataclass(eq=False)
class OpenHome:
    home: Home
    spelled: Path
    """The root as the editor spells it, which may go through a link."""
    appearance: Appearance
    watched: list[Path]
    stamp: list[object]
    """The state of `watched` when it was last looked at."""
    view: HomeView | None = None
    is_indexing: bool = False
    indexing_pause: float = 0
    refreshing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def uri_of(self, path: str) -> str:
        return (self.spelled / path).as_uri()


@dataclass(eq=False)
class OpenFile:
    document: Document
    home: OpenHome | None = None
    view: FileView | None = None
    is_located: bool = False
    changes: int = 1
    """Counts edits, and moves of the notes or HEAD."""
    changes_seen: int = 0
    timer: asyncio.TimerHandle | None = None
    updating: asyncio.Lock = field(default_factory=asyncio.Lock)
    chosen_id: str | None = None
    """The annotation that code actions are for, where several are at the cursor."""
    rendered: dict[object, Any] = field(default_factory=dict)
    """Replies that were built from `view`."""


class Session:
    def __init__(self, client: Client, workers: Workers) -> None:
        self.client = client
        self.columns = Columns("utf-16")
        self.files: dict[str, OpenFile] = {}
        self.homes: dict[Path, OpenHome] = {}
        self.folders_to_visit: set[str] = set()
        self.editor_settings: Any = None
        self.on_file_view: list[Callable[[OpenFile], None]] = []
        self.on_home_view: list[Callable[[OpenHome], None]] = []
        self.on_poll: list[Callable[[], None]] = []
        self._workers = workers
        self._jobs_running = 0
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self) -> None:
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._relay_progress, args=[loop], daemon=True).start()
        self._poll()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Runs work that nobody waits for. Its failure is shown once."""

        def finished(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.client.warn_once(describe(error))

        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(finished)

    async def job(
        self, job: Callable[..., _Result], *arguments: Any, slow: bool = False
    ) -> _Result:
        self._jobs_running += 1
        try:
            submit = self._workers.slow if slow else self._workers.quick
            return await asyncio.wrap_future(submit(job, *arguments))
        except BrokenExecutor:
            raise ChronicleError("A worker process was killed. A new one takes over.") from None
        finally:
            self._jobs_running -= 1
            if not self._jobs_running:
                self.client.end_progress()

    def perform(
        self, home: OpenHome, action: str, *arguments: Any, slow: bool = False
    ) -> Awaitable[Any]:
        """Calls `action(project, *arguments)` in a worker, on the open files' unsaved text."""
        return self.job(jobs.perform, home.home, self.buffers(home), action, *arguments, slow=slow)

    def buffers(self, home: OpenHome) -> Buffers:
        documents = (it.document for it in self.files_in(home))
        return {document.file: document.text for document in documents if document.file}

    def files_in(self, home: OpenHome) -> list[OpenFile]:
        return [file for file in self.files.values() if file.home is home]

    async def home_of(self, uri: str) -> OpenHome | None:
        if (file := self.files.get(uri)) and file.home:
            return file.home
        path = real_path(uri)
        found = await self.job(jobs.find_home, path) if path else None
        if not path or not found:
            return None
        if found.root not in self.homes:
            spelled = _as_spelled(found.root, path, Path(to_fs_path(uri) or path))
            appearance = Appearance({}, self.editor_settings)
            watched = [found.config]  # If the first view fails, a setting is the likely cause.
            self.homes[found.root] = OpenHome(
                found, spelled, appearance, watched, stamp_of(watched)
            )
            self.spawn(self.refresh(self.homes[found.root], files_too=False))
        return self.homes[found.root]

    async def workspace_homes(self) -> list[OpenHome]:
        """The repositories of the workspace's folders, and of every file opened so far."""
        for folder in list(self.folders_to_visit):
            try:
                await self.home_of(folder)
            finally:
                self.folders_to_visit.discard(folder)
        return list(self.homes.values())

    async def require_home(self, uri: object) -> OpenHome:
        if not isinstance(uri, str):
            raise ChronicleError("The argument must be an object with a `uri`.")
        if not (home := await self.home_of(uri)):
            raise ChronicleError(f"{uri} is not in a git work tree.")
        return home

    def changed(self, file: OpenFile, delay: float = DEBOUNCE_SECONDS) -> None:
        file.changes += 1
        if file.timer:
            file.timer.cancel()
        file.timer = asyncio.get_running_loop().call_later(
            delay, lambda: self.spawn(self.view_of(file))
        )

    async def view_of(self, file: OpenFile) -> FileView | None:
        """A view of the text as it is now: a stale one would point at the wrong lines."""
        while file.changes_seen != file.changes:
            async with file.updating:
                if file.changes_seen != file.changes:
                    await self._update(file)
        return file.view

    async def _update(self, file: OpenFile) -> None:
        view, changes = None, file.changes
        try:
            if not file.is_located:
                file.is_located, file.home = True, await self.home_of(file.document.uri)
            if home := file.home:
                changes = file.changes
                view = await self.job(
                    jobs.view_file, home.home, self.buffers(home), file.document.file
                )
        except asyncio.CancelledError:
            file.is_located = file.home is not None
            raise
        except Exception as error:
            self.client.warn_once(describe(error))
        file.view, file.changes_seen, file.rendered = view, changes, {}
        if changes == file.changes and self.files.get(file.document.uri) is file:
            for listener in self.on_file_view:
                listener(file)
        if file.home and view and not view.is_complete:
            self._start_indexing(file.home)

    def _start_indexing(self, home: OpenHome) -> None:
        if not home.is_indexing:
            home.is_indexing = True
            self.spawn(self._index(home))

    async def _index(self, home: OpenHome) -> None:
        """The last refresh starts it again if it failed or fell short, after a longer pause."""
        await asyncio.sleep(home.indexing_pause)
        home.indexing_pause = min(2 * home.indexing_pause + 1, LONGEST_PAUSE_SECONDS)
        try:
            for open_files_first in (jobs.place_written_on, jobs.place_moved_to):
                paths = [file.view.path for file in self.files_in(home) if file.view]
                await self.job(open_files_first, home.home, paths, slow=True)
                self.spawn(self.refresh(home))
            await self.job(jobs.place_everything, home.home, slow=True)
        except Exception as error:
            self.client.warn_once(describe(error))
        home.is_indexing = False
        await self.refresh(home)
        if not home.is_indexing:
            home.indexing_pause = 0

    async def refresh(self, home: OpenHome, files_too: bool = True) -> None:
        """Reads everything again, after a write or when the notes or HEAD have moved."""
        files = self.files_in(home) if files_too else []
        for file in files:
            file.changes += 1
        async with home.refreshing:
            await asyncio.sleep(0)  # Lets a file that is being opened go first.
            for file in files:
                await self.view_of(file)
            try:
                home.view = await self.job(jobs.view_home, home.home, self.buffers(home))
                home.watched, home.stamp = home.view.watched, home.view.stamp
                if not home.view.is_complete:
                    self._start_indexing(home)
            finally:
                self.apply_settings(home)

    def apply_settings(self, home: OpenHome) -> None:
        home.appearance = Appearance(home.view.config if home.view else {}, self.editor_settings)
        for complaint in home.appearance.complaints:
            self.client.warn_once(complaint)
        for listener in self.on_home_view:
            listener(home)

    def _poll(self) -> None:
        """A few `stat` calls. Editors do not all watch files for us, and none watches `.git`."""
        asyncio.get_running_loop().call_later(POLL_SECONDS, self._poll)
        for home in self.homes.values():
            if not home.refreshing.locked():
                stamp = stamp_of(home.watched)
                if stamp != home.stamp:
                    home.stamp = stamp
                    self.spawn(self.refresh(home))
        for listener in self.on_poll:
            listener()

    def _relay_progress(self, loop: asyncio.AbstractEventLoop) -> None:
        while report := self._workers.reports.get():
            loop.call_soon_threadsafe(self._show_progress, report)

    def _show_progress(self, report: Report) -> None:
        if self._jobs_running:
            self.spawn(self.client.show_progress(report))


def _as_spelled(root: Path, real: Path, spelled: Path) -> Path:
    depth = len(real.relative_to(root).parts)
    candidate = Path(*spelled.parts[: len(spelled.parts) - depth])
    return candidate if candidate.resolve() == root else root
