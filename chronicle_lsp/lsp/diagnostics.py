"""Diagnostics: one for each thing about an annotation that someone should look at."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsprotocol import types

from chronicle_lsp.lsp.settings import Appearance
from chronicle_lsp.model.display import headline, one_line, short_name
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region

SOURCE = "chronicle"


class Finding(NamedTuple):
    code: str
    setting: str
    message: str


def diagnostics_for(
    region: Region,
    where: types.Range,
    appearance: Appearance,
    location_of: Callable[[str], types.Location | None],
) -> Iterator[types.Diagnostic]:
    """`location_of` finds the annotation with a given id, to link a cascade's flag to its cause."""
    causes = dict.fromkeys(filter(None, (flag.spawned_from for flag in region.view.open_flags)))
    related = [
        types.DiagnosticRelatedInformation(location=location, message="This was rethought")
        for location in filter(None, map(location_of, causes))
    ]
    for code, setting, message in _findings(region):
        if severity := appearance.severity(setting):
            yield types.Diagnostic(
                range=where,
                message=message,
                severity=severity,
                code=code,
                source=SOURCE,
                related_information=related if related and code == "needs-review" else None,
                data={"id": region.id},
            )


def _findings(region: Region) -> list[Finding]:
    view, about = region.view, f"“{one_line(headline(region), 60)}”"
    found = []
    if flags := [flag for flag in view.open_flags if not flag.spawned_by]:
        reasons = "; ".join(f"{it.correction_text} ({short_name(it.author)})" for it in flags)
        found.append(Finding("flagged", "flagged", f"Flagged: {one_line(reasons, 160)} — {about}"))
    if flags := [flag for flag in view.open_flags if flag.spawned_by]:
        reasons = "; ".join(dict.fromkeys(flag.correction_text for flag in flags))
        found.append(
            Finding(
                "needs-review", "needsReview", f"{one_line(reasons, 160)}: is {about} still true?"
            )
        )
    if view.conflicts:
        fields = " and ".join(conflict.field for conflict in view.conflicts)
        found.append(
            Finding("conflict", "conflict", f"Two changes to the {fields} of {about} conflict")
        )
    if region.state is State.CONTRADICTED:
        left = one_line("; ".join(map(str, region.placement.departures)), 200)
        found.append(Finding("contradicted", "contradicted", f"{left}, but {about} mentions it"))
    # Nearly every file changes, so that alone says nothing about a note on the whole of it.
    elif region.state is State.CHANGED and region.lines and not found:
        if constraints := view.claim.values("constraints"):
            message = f"This code changed. Check that it still holds: {'; '.join(constraints)}"
            found.append(Finding("changed", "changedWithConstraints", one_line(message, 400)))
        else:
            found.append(
                Finding("changed", "changed", f"This code changed since {about} was written")
            )
    return found or [Finding("annotation", "healthy", one_line(headline(region), 400))]
