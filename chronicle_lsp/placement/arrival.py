"""Whether code from outside a branch's history has reached it all the same.

An amend, a rebase, a cherry-pick or a squash brings the code without its commit. An unmerged
branch's version of a function also looks much like the version here. What tells them apart is
movement: in the first case, some commit here made the code more like the annotated one.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from chronicle_lsp.git.history import Version
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.pinning import SHORT_BLOB_ID
from chronicle_lsp.placement.state import digest
from chronicle_lsp.placement.trail import Trail
from chronicle_lsp.source.files import Files
from chronicle_lsp.source.text import Source

VERSIONS_SEARCHED = 100
CLOCK_SLACK_SECONDS = 24 * 3600
LEAST_RESEMBLANCE = 0.5
LEAST_GAIN = 1 / 3
"""How much of the way from the old code to the annotated code a commit must go."""


class Background(NamedTuple):
    """What came before the annotated code."""

    earlier_blobs: Collection[str]
    earlier_digests: Collection[str]
    written_at: float
    is_pending: bool


class Arrival(NamedTuple):
    commit: str
    match: Match


def find_arrival(
    files: Files, trail: Trail, background: Background, versions: Sequence[Version]
) -> Arrival | None:
    """The oldest of a file's `versions` (given newest first) that best brings the code."""
    later, fork = split_at_fork(files, trail.path, background, versions)
    start = resemblance_in(trail, fork[1] if fork else None)
    best: tuple[float, Arrival] | None = None
    for version in [*([fork[0]] if fork else []), *reversed(later)]:
        source = files.blob(trail.path, version.blob)
        match = source and trail.follow(source)
        if match and has_arrived(trail, background, match, start):
            resemblance = trail.resemblance(match)
            if not best or resemblance > best[0]:
                best = resemblance, Arrival(version.commit, match)
            if resemblance == 1:
                break
    return best[1] if best else None


def split_at_fork(
    files: Files, path: str, background: Background, versions: Sequence[Version]
) -> tuple[Sequence[Version], tuple[Version, Source | None] | None]:
    """The versions that may have brought the code, and the last one that cannot have."""
    known = [it.blob[:SHORT_BLOB_ID] in background.earlier_blobs for it in versions]
    if not any(known):
        known = [it.time < background.written_at - CLOCK_SLACK_SECONDS for it in versions]
    if not any(known):
        return versions, None
    fork = versions[known.index(True)]
    return versions[: known.index(True)], (fork, files.blob(path, fork.blob))


def resemblance_in(trail: Trail, source: Source | None) -> float:
    match = source and trail.follow(source)
    return trail.resemblance(match) if match else 0.0


def is_step_from(before: Source | None, trail: Trail, background: Background, match: Match) -> bool:
    """Whether the match is the annotated code, or an edit of `before` that brings it."""
    was = before and trail.follow(before)
    if was and digest(was.source, was.lines) == digest(match.source, match.lines):
        return trail.resemblance(match) == 1
    return has_arrived(trail, background, match, trail.resemblance(was) if was else 0.0)


def has_arrived(trail: Trail, background: Background, match: Match, start: float) -> bool:
    """`start` is how much the code resembled the annotated code before it could have arrived."""
    resemblance = trail.resemblance(match)
    if resemblance == 1:
        return True
    if digest(match.source, match.lines) in background.earlier_digests:
        return False
    if trail.is_whole_file and not background.earlier_blobs and _shares_only_a_name(trail, match):
        return False
    if background.is_pending:  # Its author is still typing, so any step that is not back counts.
        return (
            resemblance >= start
            and match.source.blob_id[:SHORT_BLOB_ID] not in background.earlier_blobs
        )
    gain = resemblance - start
    return resemblance >= LEAST_RESEMBLANCE and gain > 0 and gain >= LEAST_GAIN * (1 - start)


def _shares_only_a_name(trail: Trail, match: Match) -> bool:
    """A new file may be thrown away, and another written in its place."""
    clues = set(trail.file_clues())
    return 3 * len(clues.intersection(match.source.line_hashes)) < len(clues)
