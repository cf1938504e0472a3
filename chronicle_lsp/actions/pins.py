"""Pinning code, with the history that a pin records."""

from chronicle_lsp.git.history import Version, file_versions
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.pinning import EARLIER_VERSIONS, make_pin
from chronicle_lsp.placement.state import digest
from chronicle_lsp.placement.trail import TextTrail
from chronicle_lsp.source.files import Files
from chronicle_lsp.source.text import Source


def pin_working(snapshot: Snapshot, source: Source, lines: Lines | None, prose: str) -> Pin:
    """Pins code as its author sees it: to the newest commit that changed the file, if that
    has the same code, and otherwise to no commit."""
    files, head = snapshot.files, snapshot.commit
    versions = file_versions(files.repository, head, source.path, EARLIER_VERSIONS + 1)
    committed = files.at(head, source.path)
    match = committed and TextTrail(source, lines).follow(committed)
    if match and versions and _is_same_code(source, lines, match.source, match.lines):
        earlier = _sources(files, source.path, versions[1:])
        return make_pin(match.source, match.lines, prose, versions[0].commit, earlier)
    return make_pin(
        source, lines, prose, None, _sources(files, source.path, versions[:-1] or versions)
    )


def pin_committed(
    files: Files, commit: str, source: Source, lines: Lines | None, prose: str
) -> Pin:
    versions = file_versions(files.repository, commit, source.path, EARLIER_VERSIONS + 1)
    return make_pin(source, lines, prose, commit, _sources(files, source.path, versions[1:]))


def _is_same_code(
    one: Source, lines: Lines | None, other: Source, other_lines: Lines | None
) -> bool:
    if lines is None or other_lines is None:
        return one.text == other.text
    same_lines = one.skeleton[lines.as_slice] == other.skeleton[other_lines.as_slice]
    return same_lines and digest(one, lines) == digest(other, other_lines)


def _sources(files: Files, path: str, versions: list[Version]) -> list[Source]:
    # A partial clone lacks old blobs, but their ids alone say that the code was not there yet.
    return [files.blob(path, it.blob) or Source(path, b"", it.blob) for it in versions]
