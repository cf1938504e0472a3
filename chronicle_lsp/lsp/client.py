"""The editor, as the server addresses it. It is asked only what it can do, and never waited on
for long."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from chronicle_lsp.lsp.markup import Markdown, MarkdownWithoutEscapes, PlainText
from chronicle_lsp.lsp.processes import Report
from chronicle_lsp.model.display import one_line

REPLY_SECONDS = 5
QUIET_SECONDS = 0.3

_Reply = TypeVar("_Reply")


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.name = ""
        self.wants_command_links = False
        self._said: set[str] = set()
        self._progress_token: str | None = None
        self._progress_is_shown = False
        self._busy_since: float | None = None

    def _capability(self, dotted_name: str) -> Any:
        found: Any = self.server.client_capabilities
        for name in dotted_name.split("."):
            found = getattr(found, name, None)
        return found

    def can(self, capability: str) -> bool:
        return self._capability(capability) not in (None, False)

    @property
    def markup(self) -> PlainText:
        formats = self._capability("text_document.hover.content_format")
        if formats and types.MarkupKind.Markdown not in formats:
            return PlainText()
        return MarkdownWithoutEscapes() if self.name == "neovim" else Markdown()

    def say(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        # VS Code turns `[text](target)` in a notification into a link.
        text = one_line(message, 1000).replace("](", "] (")
        source = "chronicle: " if self.name == "helix" else ""  # Others name the server themselves.
        self.server.window_show_message(types.ShowMessageParams(type=level, message=source + text))

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.say(message, types.MessageType.Warning)

    async def reply_to(
        self, request: Awaitable[_Reply], seconds: float | None = REPLY_SECONDS
    ) -> _Reply | None:
        with suppress(JsonRpcException, TimeoutError):
            return await asyncio.wait_for(request, seconds)
        return None

    async def open_file(self, path: Path, line: int) -> None:
        # Sent whether or not it is advertised: Helix does it without saying so.
        cursor = types.Position(line=line, character=0)
        params = types.ShowDocumentParams(
            uri=path.as_uri(), take_focus=True, selection=types.Range(start=cursor, end=cursor)
        )
        shown = await self.reply_to(self.server.window_show_document_async(params))
        if not (shown and shown.success):
            self.say(f"Open {path} and fill it in.")

    async def replace_text(self, path: Path, old: str, new: str) -> None:
        """Changes a file that the editor has open and has just saved."""
        # These do not reload a file that changed on disk, and then refuse to save over it.
        if self.name in ("neovim", "helix"):
            start, end = (types.Position(line=it, character=0) for it in (0, old.count("\n") + 1))
            edit = types.TextEdit(range=types.Range(start=start, end=end), new_text=new)
            params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit({path.as_uri(): [edit]}))
            reply = await self.reply_to(self.server.workspace_apply_edit_async(params))
            if reply and reply.applied:
                return
        path.write_text(new, encoding="utf-8")

    async def refresh_markers(self) -> None:
        if self.can("workspace.code_lens.refresh_support"):
            await self.reply_to(self.server.workspace_code_lens_refresh_async(None))
        if self.can("workspace.inlay_hint.refresh_support"):
            await self.reply_to(self.server.workspace_inlay_hint_refresh_async(None))

    async def show_progress(self, report: Report) -> None:
        """Work that ends within a moment is never shown."""
        self._busy_since = self._busy_since or time.monotonic()
        is_slow = report.total > 1000 or time.monotonic() - self._busy_since > QUIET_SECONDS
        progress = self.server.work_done_progress
        message, percentage = (
            f"{report.title}: {report.done:,} of {report.total:,}",
            100 * report.done // max(1, report.total),
        )
        if self._progress_token and self._progress_is_shown:
            progress.report(
                self._progress_token,
                types.WorkDoneProgressReport(message=message, percentage=percentage),
            )
        elif is_slow and not self._progress_token and self.can("window.work_done_progress"):
            token = self._progress_token = str(uuid4())
            await self.reply_to(progress.create_async(token))
            if self._progress_token == token:
                begin = types.WorkDoneProgressBegin(
                    title="chronicle", message=message, percentage=percentage
                )
                progress.begin(token, begin)
                self._progress_is_shown = True

    def end_progress(self) -> None:
        if self._progress_token and self._progress_is_shown:
            self.server.work_done_progress.end(self._progress_token, types.WorkDoneProgressEnd())
        self._progress_token, self._progress_is_shown, self._busy_since = None, False, None
