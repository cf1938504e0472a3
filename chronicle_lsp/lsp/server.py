"""Starting the server, and the notifications that tell it what is open."""

import json
import logging
import os
from typing import Any

import attrs
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from chronicle_lsp import __version__
from chronicle_lsp.lsp.client import Client
from chronicle_lsp.lsp.documents import Columns, Document
from chronicle_lsp.lsp.executing import Executor
from chronicle_lsp.lsp.extension import CAPABILITY, register_extension
from chronicle_lsp.lsp.features import Encoded, register_features
from chronicle_lsp.lsp.processes import Workers
from chronicle_lsp.lsp.publishing import DID_CHANGE, Publisher
from chronicle_lsp.lsp.session import OpenFile, Session
from chronicle_lsp.lsp.syncing import Syncer
from chronicle_lsp.model.values import Json


def _as_object(params: object) -> Json:
    return params if isinstance(params, dict) else {}


@attrs.define
class _ExtensionRequest:
    id: int | str
    method: str
    params: Any = attrs.field(default=None, converter=_as_object)
    jsonrpc: str = "2.0"


class _Protocol(LanguageServerProtocol):
    """Leaves documents to `Document`, the extension's parameters plain, and `Encoded` alone."""

    def get_message_type(self, method: str) -> type[Any] | None:
        is_ours = method.startswith("chronicle/") and method != DID_CHANGE
        return _ExtensionRequest if is_ours else super().get_message_type(method)

    def _send_response(self, msg_id: Any, result: Any = None, error: Any = None) -> None:
        if not isinstance(result, Encoded) or not self.writer:
            super()._send_response(msg_id, result, error)
            return
        self._result_types.pop(msg_id, None)
        body = b'{"jsonrpc":"2.0","id":%s,"result":%s}' % (json.dumps(msg_id).encode(), result)
        self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Any:
        result = yield from super().lsp_initialize(params)
        result.capabilities.experimental = CAPABILITY
        return result

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> Any:
        # Not a generator, as pygls's is: it keeps a future for each call of one, for good.
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


def serve(workers: Workers) -> None:
    if not os.environ.get("CHRONICLE_DEBUG"):
        logging.getLogger().addHandler(logging.NullHandler())
    server = LanguageServer("chronicle", __version__, protocol_cls=_Protocol)
    session = Session(Client(server), workers)
    _register_lifecycle(server, session)
    _register_documents(server, session, Publisher(session), Executor(server, session))
    Syncer(server, session)
    register_features(server, session)
    register_extension(server, session)
    try:
        server.start_io()
    finally:
        workers.stop()


def _register_lifecycle(server: LanguageServer, session: Session) -> None:
    def configure(settings: Any) -> None:
        session.editor_settings = settings
        for home in session.homes.values():
            session.apply_settings(home)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        encoding = server.workspace.position_encoding or "utf-16"
        session.columns = Columns(types.PositionEncodingKind(encoding).value)
        session.client.name = params.client_info.name.lower() if params.client_info else ""
        options = params.initialization_options
        if isinstance(options, dict):
            session.client.wants_command_links = options.get("commandLinks") is True
            session.editor_settings = options.get("chronicle", options)
        folders = [folder.uri for folder in params.workspace_folders or ()]
        session.folders_to_visit.update(folders or filter(None, [params.root_uri]))
        session.start()

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        session.spawn(session.workspace_homes())

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        session.folders_to_visit.update(folder.uri for folder in params.event.added)
        session.spawn(session.workspace_homes())

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and params.settings:
            configure(params.settings.get("chronicle", params.settings))


def _register_documents(
    server: LanguageServer, session: Session, publisher: Publisher, executor: Executor
) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        document = Document(params.text_document, session.columns)
        file = session.files[document.uri] = OpenFile(document)
        session.changed(file, delay=0)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: types.DidChangeTextDocumentParams) -> None:
        if file := session.files.get(params.text_document.uri):
            for change in params.content_changes:
                file.document.apply(change)
            file.document.version = params.text_document.version
            session.changed(file)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        executor.check_drafts()
        if not (file := session.files.get(params.text_document.uri)):
            return
        if file.home:  # Code may have moved between this file and another.
            session.spawn(session.refresh(file.home))
        else:
            file.is_located = False
            session.changed(file, delay=0)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if file := session.files.pop(params.text_document.uri, None):
            if file.timer:
                file.timer.cancel()
            publisher.closed(file)
