"""The result of `check` for a terminal, for GitHub's log, and for a job summary."""

import re
import sys
from collections.abc import Iterable, Iterator

from click import style

from chronicle_lsp.actions.checking.branch import BranchReport
from chronicle_lsp.actions.checking.check import Checked
from chronicle_lsp.claims.findings import Finding, Fix
from chronicle_lsp.claims.verdicts import Status
from chronicle_lsp.lsp.markup import Markdown
from chronicle_lsp.model.display import (
    counted,
    event_byline,
    event_details,
    one_line,
    original_lines,
    printable,
)

MOST_TABLE_ROWS = 200
"""GitHub drops a job summary of more than a megabyte."""

_COLOURS = {Status.MOVED: "yellow", Status.UNVERIFIED: "cyan"}
_LINK_TARGET = re.compile(r"\]\((?![^)]*(?:#L|:)\d).*")


def as_text(result: Checked) -> Iterator[str]:
    if result.diff:
        # A pipe gets the lines as they are, so that `git apply` takes them.
        diff = printable(result.diff) if sys.stdout.isatty() else result.diff
        yield diff
    for fix in result.repairs:
        if fix.finding.id or not result.diff:
            yield f"{_where(fix.finding)}: {style(_label(fix.action), fg='green')}: {_change(fix)}"
    for finding in _doubtful(result):
        status = style(_label(finding.status), fg=_COLOURS.get(finding.status, "red"))
        yield f"{_where(finding)}: {status}: {_subject(finding)}"
        yield f"  {one_line(finding.explanation)}"
    for title, rows in _branch_sections(result.branch):
        yield style(f"\n{title}", bold=True)
        yield from (f"  {one_line(where)}: {one_line(what)}" for where, what in rows)
    if result.branch or result.repairs or _doubtful(result):
        yield ""
    yield from _summary(result)


def as_github_commands(result: Checked) -> Iterator[str]:
    for warning in result.warnings:
        yield _command("warning", warning)
    failure = "error" if result.request.strict else "warning"
    for it in _doubtful(result):
        level, message = failure if it.status.is_failure else "notice", it.explanation
        title = f"chronicle: {_label(it.status)}"
        yield _command(level, f"{_subject(it)}: {message}", file=it.path, line=it.line, title=title)
    for touched in result.branch.touched if result.branch else ():
        region, title = touched.region, f"chronicle: constraint on {touched.change} code"
        where = {"file": region.file, "line": region.lines and region.lines.start}
        message = f"{touched.location}: {'; '.join(touched.constraints)}"
        yield _command("notice", message, **where, title=title)
    for title, rows in list(_branch_sections(result.branch, with_constraints=False)):
        yield from (_command("notice", f"{where}: {what}", title=title) for where, what in rows)
    yield from _summary(result)


def _command(level: str, message: str, **properties: object) -> str:
    def escaped(value: object, special: str) -> str:
        return re.sub(special, lambda it: f"%{ord(it[0]):02X}", one_line(str(value)))

    listed = ",".join(f"{key}={escaped(it, '[%:,]')}" for key, it in properties.items() if it)
    return f"::{level} {listed}::{escaped(message, '%')}"


def as_markdown(result: Checked) -> Iterator[str]:
    yield "## chronicle check\n"
    yield " ".join(_summary(result))
    yield from (f"\n> **Warning:** {_cell(warning)}" for warning in result.warnings)
    rows = (
        (_where(it), _label(it.status), _subject(it), it.explanation) for it in _doubtful(result)
    )
    yield from _table("To look at", ("Where", "Status", "What", "Why"), rows)
    repairs = ((_where(it.finding), _label(it.action), _change(it)) for it in result.repairs)
    title = "Would be repaired" if result.request.dry_run else "Repaired"
    yield from _table(title, ("Where", "Action", "Change"), repairs)
    for title, pairs in _branch_sections(result.branch):
        yield from _table(title, ("Where", "What"), pairs)


def _table(title: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    if listed := list(rows):
        yield f"\n### {title}\n"
        yield f"| {' | '.join(header)} |\n{'|---' * len(header)}|"
        yield from (f"| {' | '.join(map(_cell, row))} |" for row in listed[:MOST_TABLE_ROWS])
    if listed[MOST_TABLE_ROWS:]:
        yield f"\n{len(listed) - MOST_TABLE_ROWS} more are in the JSON report."


def _cell(text: str) -> str:
    """A bar ends a cell even inside a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", Markdown().text(text, 600))


def _doubtful(result: Checked) -> list[Finding]:
    """Failures first."""
    shown = (it for it in result.findings if it.status is not Status.OK)
    return sorted(shown, key=lambda it: not it.status.is_failure)


def _label(name: str) -> str:
    return name.replace("_", " ")


def _where(finding: Finding) -> str:
    return one_line(f"{finding.path}:{finding.line}")


def _subject(finding: Finding) -> str:
    if finding.id:
        return f"annotation {finding.id} “{one_line(_fields_apart(finding.claim), 80)}”"
    return _short(finding.citation)


def _fields_apart(claim: str) -> str:
    """An annotation's claim has a line for each value, and they seldom end in a full stop."""
    return claim.replace("\n", " · ")


def _short(citation: str) -> str:
    return one_line(_LINK_TARGET.sub("]", citation).replace("`", ""), 200)


def _change(fix: Fix) -> str:
    after = [
        fix.new_citation and _short(fix.new_citation),
        fix.new_claim_text and f"“{_fields_apart(fix.new_claim_text)}”",
    ]
    return one_line(
        f"{_subject(fix.finding)} → {' '.join(filter(None, after)) or fix.reasoning}", 500
    )


def _branch_sections(
    branch: BranchReport | None, with_constraints: bool = True
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    if not branch:
        return
    sections = {
        "Constraints on code that this branch touched or deleted": [
            (f"{it.location} ({it.change})", constraint)
            for it in branch.touched
            for constraint in it.constraints
            if with_constraints
        ],
        "Annotations that this branch brings": [
            (f"{it.location} ({it.id})", "; ".join(original_lines(it))) for it in branch.annotations
        ],
        "Corrections that this branch brings": [
            (
                f"{region.location} ({region.id})",
                f"{event.action} by {event_byline(event)}: {'; '.join(event_details(event))}",
            )
            for region, event in branch.corrections
        ],
    }
    yield from ((title, rows) for title, rows in sections.items() if rows)


def _summary(result: Checked) -> Iterator[str]:
    annotations = sum(finding.id is not None for finding in result.findings)
    checked = (
        f"{counted(len(result.findings) - annotations, 'citation')} and "
        f"{counted(annotations + result.gone, 'annotation')}"
    )
    counts = ", ".join(f"{count} {_label(name)}" for name, count in result.counts.items() if count)
    request = result.request
    if request.correct or request.dry_run:
        yield (
            f"{'Would make' if request.dry_run else 'Made'} "
            f"{counted(len(result.repairs), 'repair')} "
            f"in {counted(result.iterations, 'iteration')}, "
            f"leaving {counted(result.remaining_failures, 'failure')}."
        )
    yield f"Checked {checked}{f': {counts}' if counts else ''}."
    if result.counts[Status.MOVED] and not (request.correct or request.dry_run):
        yield "`git chronicle check --correct` repairs those that moved."
    if result.manual_review:
        yield (
            "Manual review is needed: with this many failures, only moves are repaired. "
            "--max-failures raises the limit."
        )
