"""Exchanging notes with a remote."""

import random
import time
from dataclasses import dataclass, field
from typing import Literal

from chronicle_lsp.actions.adoption import copy_to_adopting_commits
from chronicle_lsp.actions.outgoing import Item, Outgoing, Tally, items_of, plan_push
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.redact import spread_redactions
from chronicle_lsp.actions.remotes import last_fetched, record_fetch, require_remote
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.git.remote import Advertised, Remote, remote_branches, tracking_ref
from chronicle_lsp.git.repository import NOTES_REF
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import Unreadable
from chronicle_lsp.notes.merge import parse_or_wrap
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.store import Notes

PUSH_ATTEMPTS = 20

Direction = Literal["both", "pull", "push", "status"]


@dataclass(frozen=True)
class Sync:
    direction: Direction = "both"
    """`status` says what a push would do, as of the last fetch, without using the network."""
    remote: str | None = None


@dataclass
class Synced:
    remote: str
    direction: Direction
    received: Tally = field(default_factory=Tally)
    sent: Tally = field(default_factory=Tally)
    """For `status`, what is ready to be sent."""
    held_back: Tally = field(default_factory=Tally)
    held_commits: list[str] = field(default_factory=list)
    pending: int = 0
    conflicts: list[str] = field(default_factory=list)
    """The annotations that received a correction and are now in conflict."""
    last_fetched: str | None = None
    problems: list[Problem] = field(default_factory=list)

    def sentences(self) -> list[str]:
        said = {
            "both": [f"Received {self.received} from {self.remote}, and sent {self.sent}."],
            "pull": [f"Received {self.received} from {self.remote}."],
            "push": [f"Sent {self.sent} to {self.remote}."],
            "status": [
                f"Ready to send to {self.remote}: {self.sent}.",
                fetched_sentence(self.last_fetched),
            ],
        }[self.direction]
        if self.conflicts:
            said.append(
                f"Changes conflict in {listing(self.conflicts)}. "
                "`git chronicle history ID` shows both sides."
            )
        if any(self.held_back):
            said.append(f"Held back {self.held_back} about code that {self.remote} does not have.")
        if self.pending:
            said.append(f"{self.pending} pending on uncommitted code, kept in this clone.")
        return said

    def to_json(self) -> Json:
        tallies = {
            name: getattr(self, name)._asdict() for name in ("received", "sent", "held_back")
        }
        problems = [problem._asdict() for problem in self.problems]
        return vars(self) | tallies | {"problems": problems, "message": " ".join(self.sentences())}


def fetched_sentence(when: str | None) -> str:
    return f"Last fetched {when[:16].replace('T', ' ')} UTC." if when else "Never fetched."


def sync(project: Project, request: Sync) -> Synced:
    remote = Remote(
        project.repository, require_remote(project, request.remote), project.is_attended
    )
    result = Synced(remote.name, request.direction)
    if request.direction in ("both", "pull"):
        _pull(project, remote, result)
    if request.direction != "status":
        copy_to_adopting_commits(project.store(), project.snapshot())
    if request.direction in ("both", "push"):
        for destination in remote.for_pushing(project.settings().config):
            _push(project, destination, result)
    if request.direction == "status":
        (known,) = project.repository.resolve(tracking_ref(remote.name))
        tips = list(remote_branches(project.repository, remote.name).values())
        _describe(_outgoing(project, known, tips), result)
    result.pending = len(project.snapshot().ask(Catalog.pending_ids))
    result.last_fetched = last_fetched(project.repository, remote.name)
    return result


def _pull(project: Project, remote: Remote, result: Synced) -> None:
    repository = project.repository
    tip = remote.fetch_notes(remote.advertised())
    (own_tip,) = repository.resolve(NOTES_REF)
    if project.settings().text(f"remote.{remote.name}.promisor"):
        for commit in filter(None, (tip, own_tip)):
            remote.fetch_missing_objects(commit)
    if tip and not own_tip and repository.swap_ref(NOTES_REF, tip, None) is None:
        snapshot = project.snapshot()
        corrected = snapshot.ask(lambda catalog: catalog.annotations(catalog.corrected_ids()))
        counts = snapshot.ask(lambda catalog: (len(catalog.ids()), len(catalog.notes())))
        result.received = Tally(counts[0], sum(len(it.corrections) for it in corrected), counts[1])
    elif tip:
        _merge(project, Notes(repository, tip), result)
    record_fetch(repository, remote.name)


def _merge(project: Project, theirs: Notes, result: Synced) -> None:
    project.snapshot()
    store, contents = project.store(), {}
    with PendingStore(project.repository).locked():
        before = store.latest()
        for commit in theirs.tree.changed_since(before.tree.tip):
            try:
                before.content(commit)
                if (content := theirs.content(commit)) is not None:
                    contents[commit] = content
            except Unreadable as error:
                result.problems.append(Problem(commit, f"The note was not merged: {error}."))
        grown = store.absorb(contents, f"merge notes from {result.remote}")
    received: set[Item] = set()
    for commit in grown:
        had = items_of(parse_or_wrap(before.content(commit) or b"{}"), commit)
        received |= items_of(parse_or_wrap(contents[commit]), commit) - had
    result.received = Tally.of(received, len(grown))
    spread_redactions(project, grown)
    corrected = project.snapshot().regions({it.annotation for it in received if it.correction})
    result.conflicts = sorted({it.id for it in corrected if it.needs_review and it.view.conflicts})


def _push(project: Project, remote: Remote, result: Synced) -> None:
    """Sends one new commit on the remote's tip. Our own ref's history holds what is private."""
    advertised = remote.advertised()
    for attempt in range(PUSH_ATTEMPTS):
        tip = remote.fetch_notes(advertised)
        outgoing = _outgoing(project, tip, _code_tips(project, remote, advertised))
        _describe(outgoing, result)
        if not outgoing.contents:
            return
        tree, author = Notes(project.repository, tip).tree, project.settings().git_identity
        refusal = remote.push_notes(tree.commit(outgoing.contents, "share notes", author))
        if refusal is None:
            return
        time.sleep(random.uniform(0, 0.05 * (attempt + 1)))
        advertised = remote.advertised()
        # Servers word a lost race in many ways. That their ref has moved says it plainly.
        if advertised.notes == tip:
            raise ChronicleError(
                f"The push to '{remote.name}' was refused, and the notes are safe here: {refusal}"
            )
    raise ChronicleError(f"Others pushed notes to '{remote.name}' at every attempt. Sync again.")


def _code_tips(project: Project, remote: Remote, advertised: Advertised) -> list[str]:
    """What the remote says it has; for a branch that has moved on unseen, where it last was."""
    objects = project.repository.objects
    times = {it: found.time for it in advertised.code.values() if (found := objects.commit(it))}
    head = [it for it in [advertised.code.get("HEAD")] if it and it in times]
    branches = remote_branches(project.repository, remote.name)
    earlier = [
        it
        for name, it in branches.items()
        if advertised.code.get(name, "") and advertised.code[name] not in times
    ]
    return list(
        dict.fromkeys([*head, *earlier, *sorted(times, key=times.__getitem__, reverse=True)])
    )


def _outgoing(project: Project, remote_tip: str | None, code_tips: list[str]) -> Outgoing:
    snapshot = project.snapshot()
    ours, theirs = (Notes(project.repository, tip) for tip in (snapshot.notes_tip, remote_tip))
    return plan_push(snapshot, ours, theirs, code_tips)


def _describe(outgoing: Outgoing, result: Synced) -> None:
    result.sent = Tally.of(outgoing.sent, len(outgoing.contents))
    result.held_back = Tally.of(outgoing.held, len(outgoing.held_notes))
    result.held_commits = sorted(outgoing.held_notes)
