"""The entry point of `chronicle-lsp` and `git chronicle`."""

import importlib
import io
import os
import sys
from typing import Any

import click

from chronicle_lsp import __version__
from chronicle_lsp.errors import describe
from chronicle_lsp.model.display import printable

# A command's module is loaded only when it is run, so that reading never pays for the server.
COMMAND_MODULES = {
    "reading": "read list search history deps",
    "annotating": "annotate",
    "correcting": "flag correct rethink confirm retract",
    "checking": "check",
    "sharing": "init sync export import",
    "upkeep": "status doctor redact",
    "agents": "mcp skill schema completion",
    "presets": "contracts decisions summary lookup knowledge note setup show web",
    "serving": "serve demo hook",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMAND_MODULES.values() for name in names.split()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in COMMAND_MODULES.items():
            if cmd_name in names.split():
                defined = vars(importlib.import_module(f"{__package__}.{module}")).values()
                commands = (it for it in defined if isinstance(it, click.Command))
                return next(command for command in commands if command.name == cmd_name)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("CHRONICLE_DEBUG"):
                raise
            click.echo(f"error: {printable(describe(error))}", err=True)
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="chronicle-lsp %(version)s")
def cli() -> None:
    """Keep the reasons behind code in git notes, on the lines they are about today.

    A TARGET is an annotation's id (any unique prefix) or PATH:LINE.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    cli()
