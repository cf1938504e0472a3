"""A guided run: builds a small repository and drives the real server over stdio."""

import asyncio
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from textwrap import indent

import click

from chronicle_lsp.actions.annotate import Annotate, annotate
from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.process import run_git
from chronicle_lsp.lsp.scripted_editor import ScriptedEditor

CLIENT = """\
class Client:
    def connect(self):
        self.queue.drain()
        self.socket = open_socket(self.host, timeout=30)

    def publish(self, message):
        self.queue.put(message)
"""
SUPERVISOR = """\
def reconnect(client):
    client.socket.close()
    client.connect()
"""
NEW_HEADER = '"""The broker client."""\n\nfrom network import open_socket\n\n\n'


def run_demo(folder: Path | None) -> None:
    if folder and folder.exists() and any(folder.iterdir()):
        raise ChronicleError(f"{folder} is not empty. Name a new folder, or none.")
    folder = (folder or Path(tempfile.mkdtemp(prefix="chronicle-demo-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    _build(folder)
    asyncio.run(_tell_the_story(folder))
    _step("The repository is yours to try")
    click.echo(f"  Open {folder / 'client.py'} in your editor, or run:")
    click.echo(f"  git -C {folder} notes --ref=chronicle show HEAD~1")


def _build(folder: Path) -> None:
    def commit(message: str) -> None:
        run_git(folder, "add", ".")
        run_git(folder, "commit", "--no-verify", "--no-gpg-sign", "--message", message)

    run_git(folder, "init", "--initial-branch=main", "--object-format=sha1")
    run_git(folder, "config", "user.name", "Demo")
    run_git(folder, "config", "user.email", "demo@example.com")
    (folder / "client.py").write_text(CLIENT)
    (folder / "supervisor.py").write_text(SUPERVISOR)
    commit("Add the broker client")
    project = Project.open(folder)
    annotate(
        project,
        Annotate(
            "client.py",
            "Opens the broker connection",
            anchor="Client.connect",
            constraints=("Drain the queue first: the broker drops what was sent before",),
        ),
    )
    annotate(
        project,
        Annotate(
            "supervisor.py",
            "Reconnects without losing messages",
            anchor="reconnect",
            depends_on=("client.py:Client.connect:relies on it to drain the queue",),
        ),
    )
    (folder / "client.py").write_text(NEW_HEADER + CLIENT)
    commit("Import open_socket")


async def _tell_the_story(folder: Path) -> None:
    client, supervisor = folder / "client.py", folder / "supervisor.py"
    server = [sys.executable, "-P", "-m", "chronicle_lsp", "serve"]
    async with ScriptedEditor.start(server, folder) as editor:

        async def show_diagnostics(file: Path, wanted: Callable[[Sequence[str]], bool]) -> None:
            for line in await editor.diagnostics(file, wanted) or ["no diagnostics"]:
                click.echo(f"  {file.name}: {line}")

        editor.open(client)
        editor.open(supervisor)
        _step("Hover client.py line 8. The note was written on lines 2-4; the code has moved since")
        click.echo(indent(await editor.hover(client, line=8), "  "))

        _step("Run the Flag code action, and a diagnostic appears")
        await editor.act(client, 8, "Flag", reason="Broker 2.3 keeps the queue across connections")
        await show_diagnostics(client, bool)

        _step("Rethink it with a cascade: its flag clears, and what depends on it is flagged")
        await editor.act(
            client,
            8,
            "Rethink annotation and flag",
            reasoning="The broker no longer drops queued messages",
            sources=["broker 2.3 release notes"],
            set={"constraints": ["Needs broker 2.3 or later"]},
        )
        await show_diagnostics(client, lambda found: not found)
        await show_diagnostics(supervisor, bool)

        _step("Hover again")
        click.echo(indent(await editor.hover(client, line=8), "  "))


def _step(title: str) -> None:
    click.secho(f"\n{title}", bold=True)
