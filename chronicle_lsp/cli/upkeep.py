"""The commands that look after a repository's notes."""

import sys
from collections.abc import Iterator

import click

from chronicle_lsp.actions.doctor import Diagnosis, Doctor, doctor
from chronicle_lsp.actions.redact import Redact, Redacted, redact, redact_summary
from chronicle_lsp.actions.status import Status, status
from chronicle_lsp.actions.sync import fetched_sentence
from chronicle_lsp.cli.common import open_project, show, text_format
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.display import one_line

_COLOURS = {"problem": "red", "repairable": "yellow", "repaired": "green", "notice": None}


@click.command("status")
@text_format
def status_command(output: str) -> None:
    """Show coverage, open flags and what is not shared yet."""
    show(status(open_project()), output, _status)


def _status(status: Status) -> Iterator[str]:
    attention = status.attention
    if status.warning:
        yield click.style(one_line(status.warning), fg="yellow")
    states = ", ".join(f"{count} {state}" for state, count in status.states.items() if count)
    rows = {
        "Annotations": f"{status.annotations}{f' ({states})' if states else ''}",
        "Files": f"{status.annotated_files} of {status.files} annotated",
        "Open flags": _with_hint(attention.open_flags, "`git chronicle list --flagged` shows them"),
        "Pending": _with_hint(attention.pending, "on code that is not committed"),
    }
    if attention.remote:
        rows["Unsent"] = _with_hint(
            attention.unsent, "`git chronicle sync status` says which can go"
        )
        rows["Remote"] = f"{one_line(attention.remote)}. {fetched_sentence(attention.last_fetched)}"
    if status.problems:
        rows["Problems"] = _with_hint(status.problems, "`git chronicle doctor` explains")
    yield from (f"{label + ':':<13}{value}" for label, value in rows.items())


def _with_hint(count: int, hint: str) -> str:
    return f"{count} ({hint})" if count else "0"


@click.command("doctor")
@click.option("--repair", is_flag=True, help="Fix what can be fixed. No note loses anything.")
@click.option("--json", "as_json", is_flag=True, hidden=True)  # git-chronicle's spelling.
@click.option("--staleness", is_flag=True, hidden=True)
@text_format
def doctor_command(repair: bool, as_json: bool, staleness: bool, output: str) -> None:
    """Check the notes and the set-up.

    Exits with 1 while a problem remains.
    """
    if staleness:
        raise ChronicleError(
            "chronicle-lsp has no --staleness. Use `git chronicle check`, "
            "or `git chronicle list --state changed --state contradicted`."
        )
    diagnosis = doctor(open_project(), Doctor(repair))
    show(diagnosis, "json" if as_json else output, _diagnosis)
    sys.exit(0 if diagnosis.is_healthy else 1)


def _diagnosis(diagnosis: Diagnosis) -> Iterator[str]:
    for _, outcome, message in diagnosis.findings:
        yield f"{click.style(outcome, fg=_COLOURS[outcome])}: {one_line(message)}"
    if any(finding.outcome == "repairable" for finding in diagnosis.findings):
        yield "Run `git chronicle doctor --repair`."
    elif diagnosis.is_healthy:
        yield "All is well."


@click.command("redact")
@click.argument("target", required=False)
@click.option("--summary", metavar="REV", help="Erase all of REV's note but its annotations.")
@text_format
def redact_command(target: str | None, summary: str | None, output: str) -> None:
    """Erase an annotation's text and corrections, as for a secret.

    This cannot be undone. The erasure reaches other clones as they sync.
    """
    if target is not None and summary is None:
        return show(redact(open_project(), Redact(target)), output, _redacted)
    if summary is not None and target is None:
        return show(redact_summary(open_project(), summary), output, _redacted)
    raise click.UsageError("Give either TARGET or --summary.")


def _redacted(redacted: Redacted) -> Iterator[str]:
    yield f"Redacted {redacted.id or f'the summary of {redacted.commits[0][:7]}'}."
    if redacted.commits:
        yield "The text is still in the history of the notes ref, which sync never pushes."
        yield "If it was synced before, change the secret and follow docs/teams.md to purge it."
