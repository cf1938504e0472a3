"""An annotation in few words, for a reader whose room is limited."""

from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, lines_json

SHORT_COMMIT = 10


def compact_json(region: Region, field: str | None = None) -> Json:
    """What it says today, without its history and without keys that are empty."""
    entry = region.entry
    shown = {
        "warnings": region.warnings,
        "id": region.id,
        "commit": entry.commit and entry.commit[:SHORT_COMMIT],
        "kind": entry.kind,
        "state": region.state.value,
        "by_agent": entry.by_agent,
        "file": region.file,
        "lines": lines_json(region.lines),
        "symbol": region.placement.symbol,
        "was_in": None if region.file else region.site.file,
        "current": {key: value for key, value in region.view.claim.to_json().items() if value},
        "confidence": region.confidence(field),
    }
    return {key: value for key, value in shown.items() if value or key in ("current", "confidence")}
