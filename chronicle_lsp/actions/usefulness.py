"""Which annotations matter most to someone who is about to change the code."""

from collections.abc import Iterable

from chronicle_lsp.actions.read_result import Found
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import ROOT, seconds

RULE_KINDS = ("convention", "boundary", "anti_pattern")
_BINDING_KINDS = {*RULE_KINDS, "gotcha", "contract", "hazard", "security", "performance"}
_DECISION_KINDS = {"decision", "cross_cutting", "insight", "dead_end"}


def is_binding(region: Region) -> bool:
    """Whether it says what must not be broken."""
    claim = region.view.claim
    stated = claim.constraints or claim.risk_notes or claim.semantic_dependencies
    return bool(stated) or region.entry.kind in _BINDING_KINDS


def is_decision(region: Region) -> bool:
    """Whether it says why one way was chosen over another."""
    return bool(region.view.claim.reasoning) or region.entry.kind in _DECISION_KINDS


def most_useful_first(found: Iterable[Found]) -> list[Found]:
    def rank(it: Found) -> tuple[float, ...]:
        region = it.region
        is_general = region.entry.is_rule or region.entry.kind in RULE_KINDS or region.file == ROOT
        return (
            not region.needs_review,
            is_general,
            it.relation == "dependent",
            region.entry.by_agent,
            not is_binding(region),
            region.lines is None,
            -region.confidence(),
            -seconds(region.entry.timestamp),
        )

    return sorted(found, key=rank)
