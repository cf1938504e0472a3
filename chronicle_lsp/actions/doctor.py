"""Finding what is wrong with a repository's notes and set-up, and repairing what can be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.redact import spread_redactions
from chronicle_lsp.actions.remotes import unfetched_warning
from chronicle_lsp.errors import ChronicleError, describe
from chronicle_lsp.git import leftovers
from chronicle_lsp.git.repository import NOTES_REF
from chronicle_lsp.git.worktree import file_on_disk
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import serialise
from chronicle_lsp.notes.failed_log import Fragments, failed_writes, forget_failure
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.notes.recovery import lost_entries
from chronicle_lsp.source.text import MOST_BYTES, reason_to_skip

Outcome = Literal["problem", "repairable", "repaired", "notice"]


@dataclass(frozen=True)
class Doctor:
    repair: bool = False


class Finding(NamedTuple):
    check: str
    outcome: Outcome
    message: str


class Diagnosis(NamedTuple):
    findings: list[Finding]

    @property
    def is_healthy(self) -> bool:
        return all(finding.outcome in ("repaired", "notice") for finding in self.findings)

    def to_json(self) -> Json:
        return {"healthy": self.is_healthy, "findings": [it._asdict() for it in self.findings]}


class _Symptom(NamedTuple):
    message: str
    repair: Callable[[], object] | None = None
    is_harmless: bool = False


def doctor(project: Project, request: Doctor) -> Diagnosis:
    # In this order: no write lands until a stale lock is gone.
    checks = {
        "stale_lock": _stale_locks,
        "refspec": _refspecs,
        "hook": _hooks,
        "failed_write": _failed_writes,
        "overwritten": _overwritten,
        "unreadable_note": _unreadable_notes,
        "skipped_file": _skipped_files,
        "setup": _setup,
    }
    findings = []
    for name, check in checks.items():
        try:
            findings += [Finding(name, *_treat(it, request.repair)) for it in check(project)]
        except (ChronicleError, OSError) as error:
            if all(finding.message != describe(error) for finding in findings):
                findings.append(Finding(name, "problem", describe(error)))
    return Diagnosis(findings)


def _treat(symptom: _Symptom, repair: bool) -> tuple[Outcome, str]:
    if not symptom.repair:
        return "notice" if symptom.is_harmless else "problem", symptom.message
    if not repair:
        return "repairable", symptom.message
    try:
        symptom.repair()
    except (ChronicleError, OSError) as error:
        return "problem", f"{symptom.message} The repair failed: {describe(error)}"
    return "repaired", symptom.message


def _stale_locks(project: Project) -> Iterator[_Symptom]:
    for lock in leftovers.stale_locks(project.repository):
        message = f"{lock} is a stale lock, left by a git that was stopped. It blocks writes."
        yield _Symptom(message, partial(lock.unlink, missing_ok=True))


def _refspecs(project: Project) -> Iterator[_Symptom]:
    config = project.settings().config
    for key, value in leftovers.notes_refspecs(config):
        harm = "fetch fail or erase unsent notes"
        if key.endswith("push"):
            harm = "push fail, skip your branch or publish private notes"
        message = f"git-chronicle's refspec {key} = {value} makes a plain git {harm}."
        yield _Symptom(message, partial(leftovers.remove_refspec, project.repository, key, value))
    for key, value in leftovers.refspecs_that_include_notes(config):
        harm = "fetch fail or erase unsent notes"
        if not key.endswith("fetch"):
            harm = "push publish private notes and redacted text"
        yield _Symptom(
            f"{key} = {value} covers {NOTES_REF}, and makes a plain git {harm}. "
            "Name the other refs instead."
        )


def _hooks(project: Project) -> Iterator[_Symptom]:
    for hook in leftovers.hooks_with_blocks(project.repository):
        message = (
            f"{hook} has a block from git-chronicle, which can abort commits and is not needed."
        )
        if hook.resolve().is_relative_to(project.repository.common_dir):
            yield _Symptom(message, partial(leftovers.remove_hook_block, hook))
        else:
            yield _Symptom(f"{message} Others may share that folder, so remove the block by hand.")


def _failed_writes(project: Project) -> Iterator[_Symptom]:
    for line, fragments in failed_writes(project.repository).items():
        commits = ", ".join(commit[:7] for commit in fragments)
        message = f"A write to the note on {commits} failed and is waiting in failed.log."
        yield _Symptom(message, partial(_apply, project, fragments, "apply a failed write", line))


def _overwritten(project: Project) -> Iterator[_Symptom]:
    project.snapshot()
    for commit, fragment in lost_entries(project.repository, project.store().latest()).items():
        message = f"Another tool overwrote annotations or corrections in the note on {commit[:7]}."
        yield _Symptom(message, partial(_apply, project, {commit: fragment}, "restore entries"))


def _apply(project: Project, fragments: Fragments, message: str, logged: str | None = None) -> None:
    with PendingStore(project.repository).locked():
        project.store().absorb({commit: serialise(it) for commit, it in fragments.items()}, message)
        if logged:
            forget_failure(project.repository, logged)
    spread_redactions(project, fragments)


def _unreadable_notes(project: Project) -> Iterator[_Symptom]:
    for commit, message in project.snapshot().ask(Catalog.problems):
        edit = f"`git notes --ref=chronicle edit {commit[:7]}` opens it."
        yield _Symptom(f"Commit {commit[:7]}: {message} {edit}")


def _skipped_files(project: Project) -> Iterator[_Symptom]:
    snapshot, objects = project.snapshot(), project.repository.objects
    for path in snapshot.ask(Catalog.annotated_paths):
        item = objects.item(snapshot.commit, path)
        size, start = 0, b""
        if file := file_on_disk(project.repository, path):
            with file.open("rb") as opened:
                size, start = file.stat().st_size, opened.read(8000)
        elif item and not item.is_folder and (size := objects.size(item.id) or 0) <= MOST_BYTES:
            start = objects.blob(item.id) or b""
        if reason := reason_to_skip(size, start):
            yield _Symptom(f"Lines in {path} are not followed: {reason}.", is_harmless=True)


def _setup(project: Project) -> Iterator[_Symptom]:
    if warning := unfetched_warning(project):
        yield _Symptom(warning, is_harmless=True)
    if project.actor().name == "unknown":
        message = "Your writes are signed 'unknown'. Set user.name and user.email in git config."
        yield _Symptom(message, is_harmless=True)
