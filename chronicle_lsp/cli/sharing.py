"""The commands that move notes in and out of a clone."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from chronicle_lsp.actions.listing import List, list_annotations
from chronicle_lsp.actions.remotes import remote_names
from chronicle_lsp.actions.sync import Direction, Sync, Synced, sync
from chronicle_lsp.actions.transfer import (
    Import,
    Imported,
    count_pending,
    export_lines,
    import_lines,
)
from chronicle_lsp.cli import text
from chronicle_lsp.cli.common import open_project, show, text_format
from chronicle_lsp.cli.report import markdown_report
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.display import counted, one_line
from chronicle_lsp.model.values import Json

MOST_COMMITS_LISTED = 10

NEXT_STEPS = """\
In your editor, start this language server for every file:
    chronicle-lsp serve
  VS Code, Neovim and Helix have ready-made set-ups in the project's editors/ folder.

For a coding agent, install the skill, and add this MCP server:
    git chronicle skill --install
    chronicle-lsp mcp

In CI, with the full history checked out:
    git chronicle sync pull
    git chronicle check --since origin/main --strict

To share what you write, run `git chronicle sync`, or let the editor do it:
    git config chronicle.autoSync both"""

remote_option = click.option("--remote", help="Default: chronicle.remote, the upstream, or origin.")


class _Direction(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value == "enable":  # git-chronicle's way to make a plain push and fetch take the notes.
            raise ChronicleError(
                "chronicle-lsp has no `sync enable`. Run `git chronicle sync`, or let the editor "
                "do it: `git config chronicle.autoSync both`."
            )
        return super().convert(value, param, ctx)


@click.command("sync")
@click.argument("direction", type=_Direction(["pull", "push", "status"]), required=False)
@remote_option
@text_format
def sync_command(direction: Direction | None, remote: str | None, output: str) -> None:
    """Exchange notes with a remote: pull, then push.

    A pull merges, and loses nothing. A push sends only notes about code that the remote has.
    `status` says what a push would send, without using the network.
    """
    show(sync(open_project(), Sync(direction or "both", remote)), output, _synced)


def _synced(synced: Synced) -> Iterator[str]:
    text.warn_of(synced.problems)
    yield from map(one_line, synced.sentences())
    if held := synced.held_commits:
        commits = " ".join(commit[:7] for commit in held[:MOST_COMMITS_LISTED])
        more = " and others" * (len(held) > MOST_COMMITS_LISTED)
        yield f"Push the code, then sync again. The notes held back are on {commits}{more}."


class _Initialised:
    def __init__(self, synced: Synced | None) -> None:
        self.synced = synced

    def to_json(self) -> Json:
        return {"fetched": self.synced and self.synced.to_json(), "next_steps": NEXT_STEPS}


@click.command("init")
@remote_option
@click.option("--sync/--no-sync", "fetch", default=True, help="Whether to fetch. Default: do.")
@click.option("--no-hooks", is_flag=True, hidden=True, expose_value=False)
@click.option("--provider", "--model", "model", hidden=True)
@text_format
def init_command(remote: str | None, fetch: bool, model: str | None, output: str) -> None:
    """Fetch the notes, and say how to set up the rest.

    Installs no hooks and changes no configuration.
    """
    if model:
        ignored = "--provider and --model have no effect: a coding agent writes annotations here."
        click.echo(f"warning: {ignored}", err=True)
    project = open_project()
    has_remote = bool(remote or remote_names(project))
    synced = sync(project, Sync("pull", remote)) if fetch and has_remote else None
    why_not = "Nothing was fetched." if has_remote else "There is no remote to fetch notes from."
    fetched = list(_synced(synced)) if synced else [why_not]
    show(_Initialised(synced), output, lambda _: [*fetched, "", NEXT_STEPS])


@click.command("export")
@click.option(
    "-o",
    "--output",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Default: stdout.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["json", "text", "markdown"]),
    default="json",
    help="json (default): JSON Lines, for import. markdown, text: today's text and lines.",
)
def export_command(file: Path | None, output: str) -> None:
    """Write out all the notes, even those that sync holds back."""
    if file and not file.parent.is_dir():
        raise ChronicleError(f"There is no folder {file.parent}. Create it, or choose another.")
    project = open_project()
    problems: list[Problem] = []
    if output == "json":
        lines = list(export_lines(project, problems))
        if pending := count_pending(project):
            left_out = f"{pending} pending on uncommitted code, and not exported."
            click.echo(f"warning: {left_out} --format markdown includes them.", err=True)
    else:
        listing = list_annotations(project, List())
        lines = list(markdown_report(listing.regions))
        text.warn_of(listing.problems)
    with click.open_file(str(file or "-"), "w", encoding="utf-8", atomic=file is not None) as out:
        out.writelines(f"{line}\n" for line in lines)
    text.warn_of(problems)
    sys.exit(1 if problems else 0)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@click.option("--force", is_flag=True, hidden=True)  # git-chronicle needs it to touch a note twice.
@text_format
def import_command(file: BinaryIO, dry_run: bool, force: bool, output: str) -> None:
    """Merge exported notes into this repository's.

    FILE is as `export` writes it; - is stdin. Exits with 1 if a line was skipped.
    """
    imported = import_lines(open_project(), Import(file, dry_run))
    show(imported, output, _imported)
    for reason in imported.skipped[:MOST_COMMITS_LISTED]:
        click.echo(f"error: {one_line(reason)}", err=True)
    sys.exit(1 if imported.skipped else 0)


def _imported(imported: Imported) -> Iterator[str]:
    text.warn_of(imported.problems)
    if not (imported.imported or imported.unchanged):
        yield "The file holds no notes."
        return
    verb = "Would import" if imported.dry_run else "Imported"
    yield (
        f"{verb} {counted(imported.imported, 'note')}; "
        f"{imported.unchanged} already here, {len(imported.skipped)} skipped."
    )
