import asyncio

import attrs
from lsprotocol import types
from pytest_lsp import LanguageClient, client_capabilities
from pytest_lsp.client import register_lsp_features

from chronicle_lsp.lsp.scripted_editor import converter_for_clients

PATIENCE_SECONDS = 30


def position(line, character=0):
    """`line` counts from 1, as everywhere else in the tests."""
    return types.Position(line=line - 1, character=character)


def plain(value):
    """pygls turns the replies to requests that it does not know into named tuples."""
    if hasattr(value, "_asdict"):
        return {key: plain(item) for key, item in value._asdict().items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


async def eventually(condition):
    """Waits for `condition()` to be true, and returns its value."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


class Editor:
    """pytest-lsp's client, talking to the real server. Paths are relative to `folder`."""

    def __init__(self, folder, client):
        self.folder, self.client = folder, client
        self.changes = []
        self.questions = []
        self.answer = None
        self._versions = {}

    @classmethod
    async def start(cls, folder, profile="visual-studio-code", encoding=None, options=None):
        client = LanguageClient(converter_factory=converter_for_clients)
        register_lsp_features(client)
        editor = cls(folder, client)
        editor._listen()
        await client.start_io("chronicle-lsp", "serve", "--stdio", cwd=folder)
        capabilities = client_capabilities(profile) if isinstance(profile, str) else profile
        if encoding:
            general = types.GeneralClientCapabilities(position_encodings=[encoding])
            capabilities = attrs.evolve(capabilities, general=general)
        editor.initialized = await client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities, root_uri=folder.as_uri(), initialization_options=options
            )
        )
        return editor

    def _listen(self):
        @self.client.feature("chronicle/didChange")
        def changed(params):
            self.changes.append(plain(params))

        @self.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def asked(params):
            self.questions.append(params.message)
            return next((it for it in params.actions if it.title == self.answer), None)

        for method in (types.WORKSPACE_CODE_LENS_REFRESH, types.WORKSPACE_INLAY_HINT_REFRESH):
            self.client.feature(method)(lambda *_: None)

    async def stop(self):
        if not self.client.stopped:
            await self.client.shutdown_session()
            await self.client.stop()

    def uri(self, path):
        return (self.folder / path).as_uri()

    def document(self, path):
        return types.TextDocumentIdentifier(uri=self.uri(path))

    @property
    def changes_announced(self):
        return len(self.changes)

    @property
    def messages(self):
        return [shown.message for shown in self.client.messages]

    def open(self, path, text=None):
        text = (self.folder / path).read_bytes().decode() if text is None else text
        self._versions[path] = 1
        item = types.TextDocumentItem(uri=self.uri(path), language_id="", version=1, text=text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))

    def close(self, path):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    def type(self, path, start, text, end=None):
        """Replaces from `start` to `end`, each a line and a column."""
        self._versions[path] += 1
        span = types.Range(start=position(*start), end=position(*(end or start)))
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                text_document=types.VersionedTextDocumentIdentifier(
                    uri=self.uri(path), version=self._versions[path]
                ),
                content_changes=[types.TextDocumentContentChangePartial(range=span, text=text)],
            )
        )

    async def hover(self, path, line):
        params = types.HoverParams(text_document=self.document(path), position=position(line))
        reply = await self.client.text_document_hover_async(params)
        return reply and reply.contents.value

    async def actions(self, path, line, end_line=None, **context):
        span = types.Range(start=position(line), end=position(end_line or line))
        return await self.client.text_document_code_action_async(
            types.CodeActionParams(
                text_document=self.document(path),
                range=span,
                context=types.CodeActionContext(diagnostics=[], **context),
            )
        )

    async def act(self, path, line, title, **text):
        """Runs the code action whose title starts with `title`."""
        command = next(
            it for it in await self.actions(path, line) if it.title.startswith(title)
        ).command
        return await self.execute(command.command, **command.arguments[0], **text)

    async def execute(self, command, **argument):
        params = types.ExecuteCommandParams(command=command, arguments=[argument])
        return await self.client.workspace_execute_command_async(params)

    async def request(self, method, **params):
        return plain(await self.client.protocol.send_request_async(method, params))

    def diagnostics(self, path):
        return list(self.client.diagnostics.get(self.uri(path), ()))

    async def expect(self, path, *expected):
        """Waits until the file's diagnostics are these, each such as `5 flagged`."""

        def summary():
            return sorted(f"{it.range.start.line + 1} {it.code}" for it in self.diagnostics(path))

        try:
            await eventually(
                lambda: self.uri(path) in self.client.diagnostics and summary() == sorted(expected)
            )
        except TimeoutError:
            raise AssertionError(f"{path} has {summary()}; messages: {self.messages}") from None
        return self.diagnostics(path)
