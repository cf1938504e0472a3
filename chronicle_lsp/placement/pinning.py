"""Making a pin."""

from collections.abc import Sequence

from chronicle_lsp.model.pin import Pin
from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.pin_trail import neighbour_hashes
from chronicle_lsp.placement.state import baseline_of, digest
from chronicle_lsp.placement.trail import DISTINCTIVE_LENGTH, TextTrail
from chronicle_lsp.source.text import Source, line_hash

EARLIER_VERSIONS = 8
EARLIER_DIGESTS = 3
FILE_SAMPLE = 96
SHORT_BLOB_ID = 10


def make_pin(
    source: Source, lines: Lines | None, prose: str, commit: str | None, earlier: Sequence[Source]
) -> Pin:
    """`earlier` holds the file's previous versions, newest first."""
    trail = TextTrail(source, lines)
    owner = source.outline.around(lines) if lines else None
    symbol_start = None
    if trail.symbol and lines:
        starts = trail.symbol.starts
        symbol_start = starts.index(lines.start) if lines.start in starts else 0
    baseline = baseline_of(source, lines, prose)
    as_it_was = (trail.follow(version) for version in earlier[:EARLIER_DIGESTS])
    digests = [digest(match.source, match.lines) for match in as_it_was if match]
    return Pin(
        file=source.path,
        lines=lines,
        blob=source.blob_id,
        commit=commit,
        symbol=owner.qualified_name if owner else None,
        symbol_start=symbol_start,
        line_hashes=tuple(
            source.line_hashes[lines.as_slice] if lines else _sample(source, earlier)
        ),
        neighbours=neighbour_hashes(source, lines) if lines else (),
        earlier_blobs=tuple(version.blob_id[:SHORT_BLOB_ID] for version in earlier),
        earlier_digests=tuple(it for it in dict.fromkeys(digests) if it != baseline.digest),
        baseline=baseline,
    )


def _sample(source: Source, earlier: Sequence[Source]) -> list[str]:
    """Lines from all over a file, and its newest, which show whether this version has arrived."""
    lines = [line for line in source.counts if line]
    long = [line for line in lines if len(line) >= DISTINCTIVE_LENGTH] or lines
    newest = [line for line in lines if earlier and line not in earlier[0].counts]
    halves = (sorted(map(line_hash, chosen))[: FILE_SAMPLE // 2] for chosen in (newest, long))
    return sorted({it for half in halves for it in half})
