"""Pushing diagnostics, for open files and for doubted annotations in the others."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from lsprotocol import types

from chronicle_lsp.lsp import citations
from chronicle_lsp.lsp.diagnostics import diagnostics_for
from chronicle_lsp.lsp.session import OpenFile, OpenHome, Session
from chronicle_lsp.lsp.views import Spot

DID_CHANGE = "chronicle/didChange"


class Publisher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._unopened: dict[OpenHome, set[str]] = defaultdict(set)
        session.on_file_view.append(self._publish_file)
        session.on_home_view.append(self._publish_home)

    def closed(self, file: OpenFile) -> None:
        self._send(file.document.uri, [])
        self._sent.pop(file.document.uri, None)
        if file.home and file.view and any(region.needs_review for region in file.view.regions):
            self._session.spawn(self._session.refresh(file.home, files_too=False))

    def _publish_file(self, file: OpenFile) -> None:
        document, home = file.document, file.home
        if not home or file.changes_seen != file.changes:
            return
        regions = file.view.regions if file.view else []
        spots = (Spot(it, document.line(it.lines.start if it.lines else 1)) for it in regions)
        found = [*self._diagnostics(home, spots), *citations.diagnostics(file)]
        self._send(document.uri, found, document.version)

    def _publish_home(self, home: OpenHome) -> None:
        session, files = self._session, self._session.files_in(home)
        open_paths = {file.document.file for file in session.files.values()}
        by_uri = defaultdict(list)
        for spot in home.view.doubted if home.view else ():
            path = home.home.root / (spot.region.file or "")
            if path not in open_paths and path.is_file():
                by_uri[home.uri_of(spot.region.file or "")].append(spot)
        for uri in (self._unopened[home] - session.files.keys()) | by_uri.keys():
            self._send(uri, self._diagnostics(home, by_uri.get(uri, [])))
        self._unopened[home] = set(by_uri)
        for file in files:
            self._publish_file(file)
        problems = home.view.problems if home.view else []
        if problems:
            (commit, message), more = problems[0], len(problems) - 1
            others = f" `git chronicle doctor` lists {more} more." if more else ""
            session.client.warn_once(f"Commit {commit[:7]}: {message}{others}")
        session.client.server.protocol.notify(DID_CHANGE, {"uri": home.spelled.as_uri()})
        session.spawn(session.client.refresh_markers())

    def _diagnostics(self, home: OpenHome, spots: Iterable[Spot]) -> list[types.Diagnostic]:
        location_of = partial(self._location_of, home)
        return [
            diagnostic
            for spot in spots
            for diagnostic in diagnostics_for(
                spot.region, self._first_line(spot), home.appearance, location_of
            )
        ]

    def _first_line(self, spot: Spot) -> types.Range:
        """Underlining a whole function would drown the language's own diagnostics."""
        lines = spot.region.lines
        return self._session.columns.text_on(lines.start if lines else 1, spot.first_line)

    def _location_of(self, home: OpenHome, annotation_id: str) -> types.Location | None:
        cause = home.view.causes.get(annotation_id) if home.view else None
        if not cause:
            return None
        return types.Location(
            uri=home.uri_of(cause.region.file or ""), range=self._first_line(cause)
        )

    def _send(
        self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None
    ) -> None:
        if self._sent.get(uri, (None, [])) != (version, diagnostics):
            self._sent[uri] = (version, diagnostics)
            params = types.PublishDiagnosticsParams(
                uri=uri, diagnostics=diagnostics, version=version
            )
            self._session.client.server.text_document_publish_diagnostics(params)
