"""A small LSP client, with which the demo drives the real server."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

from cattrs import Converter
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import default_converter

from chronicle_lsp import __version__
from chronicle_lsp.lsp.publishing import DID_CHANGE

WAIT_SECONDS = 30


def converter_for_clients() -> Converter:
    """lsprotocol mistakes a code action that has a command for a bare command."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda it, _: converter.structure(it, types.CodeAction)
    )
    return converter


class ScriptedEditor:
    def __init__(self) -> None:
        self._client = LanguageClient("demo", __version__, converter_factory=converter_for_clients)
        self._published: dict[str, list[str]] = {}

        @self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params: types.PublishDiagnosticsParams) -> None:
            self._published[params.uri] = [
                f"line {it.range.start.line + 1} [{it.code}] {it.message}"
                for it in params.diagnostics
            ]

        @self._client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params: types.ShowMessageParams) -> None:
            print(params.message)

        self._client.feature(DID_CHANGE)(lambda _: None)

    @classmethod
    @asynccontextmanager
    async def start(cls, command: Sequence[str], folder: Path) -> AsyncIterator[Self]:
        editor = cls()
        client = editor._client
        await client.start_io(*command)
        plain = types.HoverClientCapabilities(content_format=[types.MarkupKind.PlainText])
        capabilities = types.ClientCapabilities(
            text_document=types.TextDocumentClientCapabilities(hover=plain)
        )
        await client.initialize_async(
            types.InitializeParams(capabilities=capabilities, root_uri=folder.as_uri())
        )
        client.initialized(types.InitializedParams())
        try:
            yield editor
        finally:
            await client.shutdown_async(None)
            client.exit(None)
            await client.stop()  # type: ignore[no-untyped-call]

    def open(self, file: Path) -> None:
        item = types.TextDocumentItem(file.as_uri(), "python", 1, file.read_text())
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))

    async def hover(self, file: Path, line: int) -> str:
        params = types.HoverParams(text_document=_document(file), position=_start_of(line))
        hover = await self._client.text_document_hover_async(params)
        found = hover and hover.contents
        return found.value.replace("\n\n", "\n") if isinstance(found, types.MarkupContent) else ""

    async def act(self, file: Path, line: int, title: str, **text: Any) -> None:
        """Runs the code action whose title starts so, with the text that a user would type."""
        params = types.CodeActionParams(
            text_document=_document(file),
            range=types.Range(start=_start_of(line), end=_start_of(line)),
            context=types.CodeActionContext(diagnostics=[]),
        )
        offered = await self._client.text_document_code_action_async(params) or ()
        action = next(it for it in offered if it.title.startswith(title))
        assert isinstance(action, types.CodeAction) and action.command
        given: Any = action.command.arguments
        await self._client.workspace_execute_command_async(
            types.ExecuteCommandParams(command=action.command.command, arguments=[given[0] | text])
        )

    async def diagnostics(self, file: Path, until: Callable[[Sequence[str]], bool]) -> list[str]:
        async with asyncio.timeout(WAIT_SECONDS):
            while not until(found := self._published.get(file.as_uri(), [])):
                await asyncio.sleep(0.02)
        return found


def _document(file: Path) -> types.TextDocumentIdentifier:
    return types.TextDocumentIdentifier(uri=file.as_uri())


def _start_of(line: int) -> types.Position:
    return types.Position(line=line - 1, character=0)
