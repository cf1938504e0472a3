"""The JSON of the actions that share notes and look after them."""

from typing import Literal

from chronicle_lsp.actions.doctor import Outcome
from chronicle_lsp.actions.schemas.base import Output, Problem, Success
from chronicle_lsp.actions.sync import Direction
from chronicle_lsp.model.placement import State


class Tally(Output):
    annotations: int
    corrections: int
    notes: int


class SyncOutput(Output):
    remote: str
    direction: Direction
    received: Tally
    sent: Tally
    """For `status`, what is ready to be sent."""
    held_back: Tally
    """About code that the remote does not have. Push the code, then sync again."""
    held_commits: list[str]
    pending: int
    """Annotations on uncommitted code, which stay in this clone."""
    conflicts: list[str]
    """The annotations that received a correction and are now in conflict."""
    last_fetched: str | None
    problems: list[Problem]
    message: str


class InitOutput(Output):
    fetched: SyncOutput | None
    """Null if there is no remote, or with --no-sync."""
    next_steps: str


class StatusOutput(Output):
    open_flags: int
    unsent: int
    """Annotations and corrections that the remote lacked when it was last reached."""
    pending: int
    remote: str | None
    last_fetched: str | None
    never_fetched: bool
    notes: int
    annotations: int
    states: dict[State, int]
    retracted: int
    files: int
    annotated_files: int
    problems: int
    warning: str | None


class Diagnosed(Output):
    check: str
    outcome: Outcome
    message: str


class DoctorOutput(Output):
    healthy: bool
    findings: list[Diagnosed]


class ImportOutput(Output):
    success: bool
    imported: int
    """Notes that were new, or that grew."""
    unchanged: int
    skipped: list[str]
    """Why each line that could not be used could not."""
    problems: list[Problem]
    """Parts of imported notes that were stored and cannot be shown."""
    dry_run: bool


class RedactOutput(Success):
    id: str | None
    """Null for a commit's summary."""
    commits: list[str]


class SkillOutput(Output):
    version: int
    text: str


class InstalledSkill(Output):
    path: str
    outcome: Literal["installed", "updated", "unchanged", "newer", "edited"]
    """The last two mean that the file was left as it was."""


class SkillInstallOutput(Output):
    success: bool
    version: int
    files: list[InstalledSkill]
