"""The standard requests about a document. Each is answered from the file's cached view."""

import json
from collections.abc import Callable
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from chronicle_lsp.lsp import citations
from chronicle_lsp.lsp.code_actions import code_actions
from chronicle_lsp.lsp.documents import lines_of
from chronicle_lsp.lsp.hover import hover_text
from chronicle_lsp.lsp.markers import code_lenses, inlay_hints
from chronicle_lsp.lsp.markup import Markdown
from chronicle_lsp.lsp.session import OpenFile, Session
from chronicle_lsp.lsp.views import FileView
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Lines

_Reply = TypeVar("_Reply")


class Encoded(bytes):
    """A long reply that is sent many times, as the JSON that goes on the wire."""


def is_at(region: Region, lines: Lines) -> bool:
    """An annotation on a whole file or folder is on the file's first line."""
    start, end = region.placement.lines or (1, 1)
    return start <= lines.end and lines.start <= end


def regions_at(view: FileView, lines: Lines) -> list[Region]:
    return [region for region in view.regions if is_at(region, lines)]


def register_features(server: LanguageServer, session: Session) -> None:
    async def viewed(document: types.TextDocumentIdentifier) -> tuple[OpenFile, FileView] | None:
        file = session.files.get(document.uri)
        view = await session.view_of(file) if file else None
        return (file, view) if file and view else None

    def encoded(reply: object) -> Encoded:
        plain = server.protocol._converter.unstructure(reply)
        return Encoded(json.dumps(plain, separators=(",", ":")).encode())

    def marker_of(file: OpenFile) -> str:
        chosen = file.home.appearance.marker if file.home else "off"
        can = session.client.can
        only_hints = can("text_document.inlay_hint") and not can("text_document.code_lens")
        return chosen if chosen != "auto" else "inlayHint" if only_hints else "codeLens"

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        line = params.position.line + 1
        if not (found := await viewed(params.text_document)):
            return None
        file, view = found
        if cited := citations.hover(file, params.position, session.client.markup):
            return cited
        if not (regions := regions_at(view, Lines(line, line))):
            return None
        key = ("hover", *map(id, regions))
        return _once(file, key, lambda: _hover(session, file, regions))

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> types.Location | None:
        found = await viewed(params.text_document)
        return citations.definition(found[0], params.position) if found else None

    kinds = types.CodeActionOptions(
        code_action_kinds=["", types.CodeActionKind.QuickFix, citations.FIX_ALL]
    )

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (found := await viewed(params.text_document)):
            return []
        file, view = found
        actions = await citations.code_actions(session, file, params)
        actions += code_actions(params, regions_at(view, lines_of(params.range)), file.chosen_id)
        only = params.context.only
        return [it for it in actions if not only or any(_is_of_kind(it, kind) for kind in only)]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> Encoded | list[types.CodeLens]:
        found = await viewed(params.text_document)
        if not found or marker_of(found[0]) != "codeLens":
            return []
        file, view = found
        return _once(file, "lenses", lambda: encoded(code_lenses(file.document, view)))

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        found = await viewed(params.text_document)
        if not found or marker_of(found[0]) != "inlayHint":
            return []
        return inlay_hints(found[0].document, found[1], params.range)


def _once(file: OpenFile, key: object, render: Callable[[], _Reply]) -> _Reply:
    if key not in file.rendered:
        file.rendered[key] = render()
    reply: _Reply = file.rendered[key]
    return reply


def _hover(session: Session, file: OpenFile, regions: list[Region]) -> types.Hover:
    document, lines = file.document, regions[0].lines
    markup = session.client.markup
    kind = types.MarkupKind.Markdown if isinstance(markup, Markdown) else types.MarkupKind.PlainText
    text = hover_text(regions, markup, document.uri if session.client.wants_command_links else None)
    where = document.columns.range_of(lines, document.line(lines.end if lines else 1))
    return types.Hover(contents=types.MarkupContent(kind=kind, value=text), range=where)


def _is_of_kind(action: types.CodeAction, wanted: str) -> bool:
    kind = action.kind or ""
    return wanted in ("", kind) or kind.startswith(f"{wanted}.")
