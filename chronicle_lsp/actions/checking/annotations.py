"""The annotations' side of `check`. They follow their code, so only their words can be wrong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.claims.findings import Finding, Fix
from chronicle_lsp.claims.opinions import Panel
from chronicle_lsp.claims.renames import rename_repair, renamed
from chronicle_lsp.claims.search import CodeSearch
from chronicle_lsp.claims.verdicts import Past, Place, Repair, Status, Verdict
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.claim import TEXT_FIELDS, Claim
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region

_AS_WRITTEN = Verdict(Status.OK, "The code is as it was when this was written.")
_EDITED = Verdict(Status.UNVERIFIED, "The code was edited after this was written.", is_open=True)


class _Judged(NamedTuple):
    region: Region
    finding: Finding


class Annotations:
    def __init__(
        self,
        project: Project,
        snapshot: Snapshot,
        regions: Sequence[Region],
        search: CodeSearch,
        panel: Panel | None,
    ) -> None:
        self._project, self._snapshot = project, snapshot
        self._search, self._panel = search, panel
        regions = [it for it in regions if not it.withdrawn]
        self.gone = sum(region.state is State.GONE for region in regions)
        shown = sorted((it for it in regions if it.shown), key=lambda it: (it.file, it.lines or ()))
        self._judged: list[_Judged] = []
        for done, region in enumerate(shown):
            project.progress("Checking annotations", done, len(shown))
            self._judged.append(self._judge(region))
        self._repaired: dict[str, tuple[Region, Repair]] = {}

    def _judge(self, region: Region) -> _Judged:
        verdict, line = self._verdict(region), region.lines.start if region.lines else 1
        about = (region.location, region.view.claim.prose, verdict.status, verdict.reason)
        finding = Finding(region.file or "", line, *about, verdict.suggestion, region.id)
        return _Judged(region, finding)

    def _place(self, region: Region) -> Place | None:
        source = self._snapshot.source(region.file or "")
        return Place(source, region.lines or source.whole) if source else None

    def _verdict(self, region: Region) -> Verdict:
        if region.state is State.CONTRADICTED:
            departures, hint = region.placement.departures, f"Rethink or retract {region.id}."
            if all(it.became for it in departures):
                hint = (
                    f"If that is a rename, use --correct. If not, rethink or retract {region.id}."
                )
            reason = f"{'; '.join(map(str, departures))}."
            return Verdict(Status.NOT_SUPPORTING, reason, suggestion=hint)
        if region.view.conflicts or any(
            flag.mark_type in (None, "correction") for flag in region.view.open_flags
        ):
            hint = f"Confirm, rethink or retract {region.id}."
            reason = "; ".join(region.warnings)
            reason += "" if reason.endswith((".", "?", "!")) else "."
            return Verdict(Status.LOW_CONFIDENCE, reason, suggestion=hint)
        if region.state is State.CURRENT:
            return _AS_WRITTEN
        if not self._panel or not (place := self._place(region)):
            return _EDITED
        claim = region.view.claim.prose
        verdict = self._panel.reviewed(claim, _EDITED._replace(place=place))
        if verdict.status is Status.LOW_CONFIDENCE and (wider := place.widened):
            if self._panel.supports(claim, wider):
                return Verdict(Status.OK, f"The model finds that {wider} supports it.")
        return verdict

    def _rename(self, region: Region) -> Repair | None:
        """Proving one takes parsing, so it waits until a repair is wanted."""
        departures, claim = region.placement.departures, region.view.claim.prose
        was, place = (self._as_pinned(region), self._place(region)) if departures else (None, None)
        if not was or not place:
            return None
        return rename_repair(claim, departures, was, place.source, self._search)

    def _as_pinned(self, region: Region) -> Past | None:
        files = self._snapshot.files
        reviews = [it.pin for it in region.view.in_force if it.is_review and it.pin]
        pin = reviews[-1] if reviews else region.entry.pin
        commit = (pin and pin.commit) or region.entry.commit or self._snapshot.commit
        source = files.pinned(pin.file, pin.blob) if pin else files.at(commit, region.site.file)
        return Past(commit, Place(source, source.whole)) if source else None

    def findings(self) -> list[Finding]:
        return [it.finding for it in self._judged]

    def propose(self) -> None:
        """Placement has searched already: code that it did not find is gone."""

    def correct(self, only_moves: bool) -> list[Fix]:
        fixes = []
        for position, (region, finding) in enumerate(self._judged):
            if (
                not only_moves
                and region.id not in self._repaired
                and (repair := self._rename(region))
            ):
                self._repaired[region.id] = region, repair
                claim = _reworded(region.view.claim, repair)
                finding = finding._replace(suggestion=None)
                fixes.append(Fix(finding, repair.action, repair.reasoning, None, claim.prose))
                # What the correction will leave: the new words, pinned to the code as it is.
                placement = region.placement._replace(state=State.CURRENT, departures=())
                after = replace(region, placement=placement, view=replace(region.view, claim=claim))
                self._judged[position] = self._judge(after)
        return fixes

    def write(self) -> None:
        if not self._repaired:
            return
        # Imported late, since they load pydantic.
        from chronicle_lsp.actions.recording import record
        from chronicle_lsp.actions.rethink import Rethink, rethink_event

        snapshot, actor, events = self._snapshot, self._project.actor(), []
        for region, repair in self._repaired.values():
            before = region.view.claim
            after = _reworded(before, repair)
            changed = {it: after.to_json()[it] for it in after.differing_fields(before)}
            sources = [
                region.location,
                f"git diff {region.entry.commit or 'HEAD'} -- {region.file}",
            ]
            request = Rethink(region.id, repair.reasoning, sources, changed)
            recorded = rethink_event(snapshot, region, actor, request)
            # Following a rename answers nobody's flag.
            events.append(recorded._replace(correction=replace(recorded.correction, resolves=())))
        record(self._project, events, "check")


def _reworded(claim: Claim, repair: Repair) -> Claim:
    texts: dict[str, Any] = {
        field: renamed(text, repair.renames)
        for field in TEXT_FIELDS
        for text in claim.values(field)
    }
    constraints = (it._replace(text=renamed(it.text, repair.renames)) for it in claim.constraints)
    return replace(claim, constraints=tuple(constraints), **texts)
