"""The protocol extension: requests that our editor plugins use. docs/protocol.md describes it."""

from typing import Any

from pygls.lsp.server import LanguageServer

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.lsp.executing import with_plain_errors
from chronicle_lsp.lsp.features import is_at
from chronicle_lsp.lsp.places import selected_lines
from chronicle_lsp.lsp.session import OpenHome, Session
from chronicle_lsp.lsp.views import Spot
from chronicle_lsp.model.claim import FIELDS
from chronicle_lsp.model.display import headline, one_line
from chronicle_lsp.model.values import Json, Lines

CAPABILITY = {"chronicle": {"version": 1}}


def register_extension(server: LanguageServer, session: Session) -> None:
    def to_json(home: OpenHome, spot: Spot, uri: str | None = None) -> Json:
        region = spot.region
        return region.to_json() | {
            "uri": uri or home.uri_of(region.file or ""),
            "range": session.columns.range_of(region.lines, spot.last_line),
            "headline": one_line(headline(region), 200),
            "needs_review": region.needs_review,
            "whole_folder": bool(region.file) and (home.home.root / (region.file or "")).is_dir(),
            "values": {field: region.view.claim.values(field) for field in FIELDS},
        }

    async def across_workspace(query: str, params: Json) -> Json:
        regions = []
        for home in await session.workspace_homes():
            found = await session.perform(home, query, params, slow=home.is_indexing)
            regions += [to_json(home, spot) for spot in found]
        return {"regions": regions}

    @server.feature("chronicle/annotations")
    @with_plain_errors
    async def annotations(params: Json) -> Json:
        uri, within = _document_and_lines(params)
        if not (home := await session.home_of(uri)):
            return {"regions": []}
        if not (file := session.files.get(uri)):
            found = await session.perform(home, "queries.on_file", uri)
        else:
            view, line = await session.view_of(file), file.document.line
            regions = view.regions if view else []
            found = [Spot(it, last_line=line(it.lines.end if it.lines else 1)) for it in regions]
        wanted = (spot for spot in found if not within or is_at(spot.region, within))
        return {"regions": [to_json(home, spot, uri) for spot in wanted]}

    @server.feature("chronicle/history")
    @with_plain_errors
    async def history(params: Json) -> Any:
        home = await session.require_home(params.get("uri"))
        return await session.perform(home, "queries.history_of", params, session.client.markup)

    @server.feature("chronicle/cascadePreview")
    @with_plain_errors
    async def cascade_preview(params: Json) -> Json:
        home = await session.require_home(params.get("uri"))
        reached, mentions = await session.perform(home, "queries.cascade_preview", params)
        return {
            "regions": [to_json(home, spot) | link for spot, link in reached],
            "mentions": [to_json(home, spot) for spot in mentions],
        }

    @server.feature("chronicle/reviewQueue")
    @with_plain_errors
    async def review_queue(params: Json) -> Json:
        return await across_workspace("queries.queue", params)

    @server.feature("chronicle/search")
    @with_plain_errors
    async def search(params: Json) -> Json:
        return await across_workspace("queries.matches", params)


def _document_and_lines(params: Json) -> tuple[str, Lines | None]:
    match params:
        case {"textDocument": {"uri": str(uri)}, "range": {"start": start, "end": end}}:
            return uri, selected_lines(_position(start), _position(end))
        case {"textDocument": {"uri": str(uri)}}:
            return uri, None
    raise ChronicleError("The parameters must be {textDocument: {uri}, range?}.")


def _position(given: object) -> tuple[int, int]:
    match given:
        case {"line": int(line), "character": int(character)}:
            return line, character
    raise ChronicleError("Each end of a range must be {line, character}.")
