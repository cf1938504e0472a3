"""The commands that other programs start."""

import gc
from pathlib import Path

import click


@click.command("serve")
@click.option("--stdio", is_flag=True, help="Accepted, since clients pass it. It is the only mode.")
def serve_command(stdio: bool) -> None:
    """Run the language server on stdin and stdout."""
    from chronicle_lsp.lsp.processes import Workers

    workers = Workers()  # First, so that it starts up while pygls is being imported.
    gc.disable()  # Importing makes many objects, and none of them is ever garbage.
    from chronicle_lsp.lsp.server import serve

    gc.freeze()
    gc.enable()
    serve(workers)


@click.command("demo")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def demo_command(folder: Path | None) -> None:
    """Build a small repository and watch the server work on it.

    The repository is left in FOLDER, or in a new temporary one, for you to open in an editor.
    """
    from chronicle_lsp.cli.demo import run_demo

    run_demo(folder)


@click.command("hook", hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1)
def hook_command(arguments: tuple[str, ...]) -> None:
    """Do nothing. Hooks that git-chronicle left behind call this, and a failure blocks commits."""
