"""`check --since`: what a branch made doubtful, what it touched, and what it brings."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.claims.judging import Judge
from chronicle_lsp.claims.review import Judged, Reviewer
from chronicle_lsp.claims.verdicts import Status
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.history import merge_base
from chronicle_lsp.git.inventory import commits_after
from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json, folders_of, seconds
from chronicle_lsp.placement.state import digest


class Touched(NamedTuple):
    """An annotation with constraints, on code that the branch edited or deleted."""

    region: Region
    location: str
    """Where the code is, or where it was before the branch deleted it."""

    @property
    def change(self) -> str:
        return "touched" if self.region.file else "deleted"

    @property
    def constraints(self) -> tuple[str, ...]:
        return self.region.view.claim.values("constraints")

    def to_json(self) -> Json:
        about = {"location": self.location, "change": self.change}
        return {"id": self.region.id, **about, "constraints": list(self.constraints)}


class BranchReport(NamedTuple):
    base: str
    touched: list[Touched]
    annotations: list[Region]
    corrections: list[tuple[Region, Correction]]

    def to_json(self) -> Json:
        return {
            "base": self.base,
            "constraints": [it.to_json() for it in self.touched],
            "annotations": [region.to_json() for region in self.annotations],
            "corrections": [
                {"target_id": region.id, "location": region.location, "action": event.action}
                | {key: value for key, value in event.to_json().items() if key != "pin"}
                for region, event in self.corrections
            ],
        }


class Branch:
    def __init__(
        self, project: Project, snapshot: Snapshot, reviewer: Reviewer, since: str
    ) -> None:
        repository, head = project.repository, snapshot.commit
        base = merge_base(repository, repository.require_commit(since), head) if head else None
        if not base:
            raise ChronicleError(
                f"HEAD and '{since}' share no history here. "
                "In a shallow clone, run `git fetch --unshallow` first."
            )
        self._project, self._snapshot, self._base = project, snapshot, base
        self._commits = commits_after(repository, base, head)
        self._changed = reviewer.tree.changed_since(base)
        self._changed_or_above = self._changed.union(*map(folders_of, self._changed))
        self._began = repository.objects.commit(base)
        self._judge_at_base = Judge(reviewer.tree_at(base), reviewer.tree_at)

    def answers_for_citation(self, judged: Judged) -> bool:
        """Whether the branch wrote the citation, or left it worse than it found it."""
        origin, now = judged.origin, judged.verdict
        if origin.commit is None or origin.commit in self._commits:
            return True
        if now.status is Status.OK:
            return False
        before = self._judge_at_base.verdict(judged.document, judged.citation, origin)
        if not before or before.status is Status.OK:
            return True
        if before.status is Status.MOVED:
            return now.status.needs_judgement
        if before.status is not Status.UNVERIFIED:
            return False
        codes = [it.place and it.place.bare_lines for it in (before, now)]
        return now.status.is_failure or codes[0] != codes[1]

    def answers_for_annotation(self, region: Region) -> bool:
        if self._brings(region):
            return True
        was_contradicted = any(it.state is State.CONTRADICTED for it in self._at_base(region))
        if region.state is State.CONTRADICTED:
            return not was_contradicted
        return self._touches(region)

    def report(self, regions: list[Region]) -> BranchReport:
        standing = [region for region in regions if not region.withdrawn]
        touched = [
            Touched(it, (it if it.file else self._at_base(it)[0]).location)
            for it in standing
            if it.view.claim.constraints and self._touches(it)
        ]
        once = {region.id: region for region in regions}.values()
        corrections = [(it, event) for it in once for event in self._corrections_brought(it)]
        return BranchReport(self._base, touched, list(filter(self._brings, standing)), corrections)

    @cached_property
    def _on_changed_files_at_base(self) -> dict[str, list[Region]]:
        base, found = self._project.snapshot(self._base), defaultdict(list)
        for path in sorted(self._changed):
            for region in base.regions_on(path):
                found[region.id].append(region)
        return found

    def _at_base(self, region: Region) -> list[Region]:
        """On a file that the branch left alone it was as it is, and need not be placed again."""
        is_untouched = region.file is not None and region.file not in self._changed
        return self._on_changed_files_at_base.get(region.id, [region] if is_untouched else [])

    def _brings(self, region: Region) -> bool:
        """On one of its commits, not yet committed, or on code that a rebase brought here."""
        is_new_here = region.file is not None and not self._at_base(region)
        return region.entry.commit is None or region.entry.commit in self._commits or is_new_here

    def _touches(self, region: Region) -> bool:
        before = self._at_base(region)
        if not any(it.file in self._changed_or_above for it in before):
            return False
        if not (source := self._snapshot.source(region.file) if region.file else None):
            return True  # Deleted, or a folder with a changed file in it.
        olds = ((self._snapshot.files.at(self._base, it.file or ""), it.lines) for it in before)
        return digest(source, region.lines) not in {
            digest(old, lines) for old, lines in olds if old
        }

    def _corrections_brought(self, region: Region) -> Iterator[Correction]:
        """Notes belong to no branch, so one that is not pinned to its code counts by its date."""
        for event in region.view.in_force if region.state is not State.ELSEWHERE else ():
            is_recent = self._began and seconds(event.timestamp) >= self._began.time.timestamp()
            if is_recent or (event.pin and event.pin.commit in self._commits):
                yield event
