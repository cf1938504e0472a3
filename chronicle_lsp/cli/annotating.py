"""The `annotate` command."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from chronicle_lsp.actions.advice import Advised, annotate_with_advice
from chronicle_lsp.actions.annotate import Annotate
from chronicle_lsp.actions.annotate_commit import AnnotateCommit, annotate_commit
from chronicle_lsp.cli.common import format_option, lines_option, open_project, show
from chronicle_lsp.cli.completion import complete_anchor
from chronicle_lsp.git.repository import NOTES_REF
from chronicle_lsp.model.display import one_line
from chronicle_lsp.notes.document import MOST_BYTES


@click.command("annotate")
@click.argument("path", required=False, type=click.Path())
@click.argument("anchor", required=False, shell_complete=complete_anchor)
@lines_option
@click.option("--intent", help="What the code is for, in a sentence.")
@click.option("--reasoning", help="Why it is done this way.")
@click.option("--constraint", "constraints", multiple=True, help="What must stay true. Repeatable.")
@click.option("--risk", help="What goes wrong if it is changed carelessly.")
@click.option("--tag", "tags", multiple=True, help="A word to filter by. Repeatable.")
@click.option(
    "--depends-on",
    multiple=True,
    metavar="PATH:ANCHOR[:WHY]",
    help="Code that this relies on. Repeatable.",
)
@click.option(
    "--related",
    multiple=True,
    metavar="TARGET",
    help="An annotation that this builds on. Repeatable.",
)
@click.option("--kind", default="intent", help="Such as intent (default), gotcha or decision.")
@click.option("--commit", metavar="REV", help="Annotate this commit's code.")
@click.option("--live", is_flag=True, help="Read git-chronicle's JSON input from stdin.")
@click.option("--json", "json_input", metavar="JSON", help="The same input as an argument.")
@click.option("--summary", help="Only give the commit a summary.")
@click.option("--auto", is_flag=True, help="Only give the commit its subject as a summary.")
@click.option("--squash-sources", "--amend-source", "replaces", hidden=True)
@click.option("--sync", is_flag=True, hidden=True)  # An early git-chronicle hook passes this.
@format_option(None, "Default: text; json for a commit.")
def annotate_command(
    output: str | None,
    live: bool,
    json_input: str | None,
    summary: str | None,
    auto: bool,
    replaces: str | None,
    sync: bool,
    **options: Any,
) -> None:
    """Record why some code is as it is.

    Name a symbol (ANCHOR), some --lines, or neither for the whole file. The code need not be
    committed yet.
    """
    about_commit = live or auto or sync or (json_input, summary, replaces) != (None, None, None)
    if about_commit == (options["path"] is not None) or about_commit == (
        options["intent"] is not None
    ):
        raise click.UsageError(
            "Give PATH and --intent, or one of --live, --json, --summary, --auto."
        )
    if live + auto + (json_input is not None) + (summary is not None) > 1:
        raise click.UsageError("Give only one of --live, --json, --summary and --auto.")
    if not about_commit:
        advised = annotate_with_advice(open_project(), Annotate(**options))
        return show(advised, output or "text", _annotated)
    if any(value for name, value in options.items() if name not in ("commit", "kind")):
        raise click.UsageError("--live, --json, --summary and --auto take only --commit.")
    content = None if json_input is None else os.fsencode(json_input)
    if live:
        content = sys.stdin.buffer.read(MOST_BYTES + 1)
    sources = (replaces or "").replace(",", " ").split()
    request = AnnotateCommit(options["commit"] or "HEAD", content, summary, sources)
    return show(
        annotate_commit(open_project(), request),
        output or "json",
        lambda it: [f"Annotated commit {it.commit[:7]}", *map(one_line, it.warnings)],
    )


def _annotated(advised: Advised) -> Iterator[str]:
    annotated, warnings = advised
    site = annotated.site
    yield one_line(
        f"Annotated {site.file}{f':{site.lines}' if site.lines else ''} as {annotated.id}"
    )
    if annotated.commit:
        yield f"  Stored on commit {annotated.commit[:7]} in {NOTES_REF}"
    else:
        yield "  Pending: it stays in this clone until these lines are committed"
    yield from (f"  Warning: {one_line(warning)}" for warning in warnings)
