"""What the commands share: options, opening the project, and printing a result."""

import gc
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol, TypeVar

import click

from chronicle_lsp.actions.project import Project
from chronicle_lsp.cli.progress import TerminalProgress
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.values import Json, Lines


class HasJson(Protocol):
    def to_json(self) -> Json: ...


_Result = TypeVar("_Result", bound=HasJson)


class LinesType(click.ParamType[Lines]):
    name = "A:B"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Lines:
        try:
            return Lines.parse(value)
        except ChronicleError as error:
            self.fail(str(error), param, ctx)


def piped_default() -> str:
    return "text" if sys.stdout.isatty() else "json"


def format_option(default: str | Callable[[], str] | None, about: str) -> Callable[[Any], Any]:
    choice = click.Choice(["text", "json"])
    return click.option("--format", "output", type=choice, default=default, help=about)


text_format = format_option("text", "Default: text.")
piped_format = format_option(piped_default, "Default: text on a terminal, else json.")
lines_option = click.option("--lines", type=LinesType(), help="Lines, from 1, both ends included.")
at_option = click.option("--at", metavar="REV", help="On this commit instead of the work tree.")


def open_project() -> Project:
    # Otherwise a third of a long listing goes in looking for cycles, and a command ends soon.
    gc.set_threshold(50_000)
    project = Project.open(Path.cwd())
    if sys.stderr.isatty():
        project.progress = click.get_current_context().with_resource(TerminalProgress())
    return project


def show(result: _Result, output: str, as_text: Callable[[_Result], Iterable[str]]) -> None:
    """`as_text` must pass users' text through `printable` or `one_line`."""
    click.get_current_context().close()
    if output == "json":
        click.echo(json.dumps(result.to_json(), indent=2 if sys.stdout.isatty() else None))
    else:
        click.echo("\n".join(as_text(result)))
