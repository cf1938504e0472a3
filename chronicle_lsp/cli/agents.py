"""The commands that let other programs learn and use the rest."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from chronicle_lsp.actions.skill import InstallSkill, SkillInstalled, install_skill, skill
from chronicle_lsp.cli import completion
from chronicle_lsp.cli.common import open_project, show, text_format
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.display import one_line

_OUTCOMES = {
    "installed": "Installed {path}. Commit it, so that everyone's agents have it.",
    "updated": "Updated {path} to version {version}.",
    "unchanged": "{path} is up to date.",
    "newer": "{path} is newer than version {version}, so it was left as it is.",
    "edited": "{path} has been edited, so it was left as it is. "
    "Merge in what `git chronicle skill` prints, or delete the file and install again.",
}


@click.command("mcp")
@click.argument(
    "folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def mcp_command(folder: Path) -> None:
    """Serve coding agents over MCP on stdin and stdout.

    It serves the repository that FOLDER is in. Default: the current folder.
    """
    from chronicle_lsp.mcp.server import serve

    serve(folder)


@click.command("skill")
@click.option("--install", is_flag=True, help="Put it in the repository. Edits are never lost.")
@click.option(
    "--to",
    "folders",
    multiple=True,
    type=click.Path(file_okay=False),
    help="A folder of skills. Default: .claude/skills or .agents/skills. Repeatable.",
)
@text_format
def skill_command(install: bool, folders: tuple[str, ...], output: str) -> None:
    """Print the instructions for coding agents."""
    if not install:
        if folders:
            raise click.UsageError("--to goes with --install.")
        return show(skill(), output, lambda it: it.text.splitlines())
    installed = install_skill(open_project(), InstallSkill(folders))
    show(installed, output, _installed)
    sys.exit(0 if installed.success else 1)


def _installed(installed: SkillInstalled) -> Iterator[str]:
    for path, outcome in installed.files.items():
        said = _OUTCOMES[outcome].format(path=one_line(path), version=installed.version)
        if outcome == "edited":
            click.echo(f"error: {said}", err=True)
        else:
            yield said


def _schema_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from chronicle_lsp.cli.schema_names import SCHEMAS

    return [name for name in SCHEMAS if name.startswith(typed)]


@click.command("schema")
@click.argument("name", required=False, shell_complete=_schema_names)
@text_format
def schema_command(name: str | None, output: str) -> None:
    """Print a JSON Schema, or list their names."""
    from chronicle_lsp.actions.schemas.json_schema import json_schema
    from chronicle_lsp.cli.schema_names import SCHEMAS

    if name is None:
        return click.echo(
            json.dumps({"names": [*SCHEMAS]}) if output == "json" else "\n".join(SCHEMAS)
        )
    spellings = (name, f"{name}-output", name.removesuffix("-input") + "-arguments")
    if not (model := next(filter(None, map(SCHEMAS.get, spellings)), None)):
        raise ChronicleError(f"There is no schema '{name}'. The names: {', '.join(SCHEMAS)}.")
    return click.echo(json.dumps(json_schema(model), indent=2))


@click.command("completion")
@click.argument("shell", type=click.Choice(completion.SHELLS))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell."""
    click.echo(completion.script(ctx.find_root().command, shell))
