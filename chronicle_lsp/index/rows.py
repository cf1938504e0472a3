"""Entries and placements as text in the index. It is our own, so it is not validated again."""

import json

from chronicle_lsp.model.annotation import Context, Entry, Related, Site
from chronicle_lsp.model.claim import Claim
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.pin import Baseline, Pin
from chronicle_lsp.model.placement import Departure, Placement, State
from chronicle_lsp.model.values import Lines

_PLAIN = ("id", "commit", "kind", "author", "timestamp")
_OPTIONAL = ("by_agent", "inferred", "is_ours", "is_rule", "redacted", "copied_from")


def entry_to_row(entry: Entry) -> str:
    plain = {name: getattr(entry, name) for name in _PLAIN}
    plain |= {name: value for name in _OPTIONAL if (value := getattr(entry, name))}
    corrections = [correction.to_json() for correction in entry.corrections]
    pin = entry.pin and entry.pin.to_json()
    return json.dumps([plain, entry.claim.to_json(), entry.sites, entry.related, pin, corrections])


def entry_from_row(row: str, context: str) -> Entry:
    plain, claim, sites, related, pin, corrections = json.loads(row)
    summary, remarks = json.loads(context)
    return Entry(
        **plain,
        claim=Claim.from_json(claim),
        sites=tuple(Site(file, lines and Lines(*lines), *rest) for file, lines, *rest in sites),
        related=tuple(Related(*item) for item in related),
        pin=pin and Pin.from_json(pin),
        corrections=tuple(map(Correction.from_json, corrections)),
        context=Context(summary, tuple(remarks)),
    )


def placement_to_row(placement: Placement) -> str:
    baseline = placement.baseline and (placement.baseline.digest, placement.baseline.words)
    return json.dumps((*placement[:-1], baseline))


def placement_from_row(row: str) -> Placement:
    state, file, lines, symbol, departures, adopted, baseline = json.loads(row)
    return Placement(
        State(state),
        file,
        lines and Lines(*lines),
        symbol,
        tuple(Departure(*item) for item in departures),
        adopted,
        baseline and Baseline(*baseline),
    )
