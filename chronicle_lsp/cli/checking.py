"""The `check` command."""

from typing import Any

import click

from chronicle_lsp.actions.checking.check import Check, check
from chronicle_lsp.cli import check_reports
from chronicle_lsp.cli.common import open_project, show
from chronicle_lsp.model.display import one_line

_REPORTS = {
    "text": check_reports.as_text,
    "github": check_reports.as_github_commands,
    "markdown": check_reports.as_markdown,
}


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--eval", is_flag=True, expose_value=False, help="Report failures (the default).")
@click.option("--correct", is_flag=True, help="Repair what can be repaired, and judge again.")
@click.option("--dry-run", is_flag=True, help="Print the repairs as a diff, and write nothing.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if any failure is left.")
@click.option("--since", metavar="REV", help="Only what this branch changed since it left REV.")
@click.option(
    "--max-iterations", type=click.IntRange(1, 100), help="Passes of correction. Default: 3."
)
@click.option(
    "--max-failures",
    type=click.IntRange(min=0),
    help="With more failures than this, only moves are repaired. Default: 10.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice([*_REPORTS, "json"]),
    default="text",
    help="Default: text.",
)
def check_command(output: str, **options: Any) -> None:
    """Find and repair claims that their code no longer bears out.

    A claim is an annotation, or a sentence in Markdown that cites code, as in src/a.py:10-20.
    """
    result = check(open_project(), Check(**options))
    show(result, output, _REPORTS.get(output, check_reports.as_text))
    for warning in result.warnings if output in ("text", "json") else ():
        click.echo(f"warning: {one_line(warning)}", err=True)
    if not result.passed:
        raise click.exceptions.Exit(1)
