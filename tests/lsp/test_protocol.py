"""The server, the schemas and docs/protocol.md say the same."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import chronicle_lsp.lsp
from chronicle_lsp.actions.schemas.annotation import Annotation
from chronicle_lsp.lsp.protocol_schemas import PROTOCOL_SCHEMAS, PlacedDependent
from tests.support.editor import eventually
from tests.support.pages import page, rows
from tests.support.schemas import validate

PAGE = page("protocol.md")
METHODS = {it.removesuffix("-params") for it in PROTOCOL_SCHEMAS if it.endswith("-params")}
COMMANDS = {it.removesuffix("-arguments") for it in PROTOCOL_SCHEMAS if it.endswith("-arguments")}


def keys_of(name):
    fields = PROTOCOL_SCHEMAS[name].model_fields if name in PROTOCOL_SCHEMAS else {}
    return [key + "?" * (not field.is_required()) for key, field in fields.items()]


def test_every_method_in_the_source_has_a_schema():
    folder = Path(chronicle_lsp.lsp.__file__).parent
    source = "".join(it.read_text() for it in folder.glob("*.py") if it.stem != "protocol_schemas")
    assert set(re.findall(r'"(chronicle/\w+)"', source)) == METHODS


def test_the_page_has_every_method_with_its_params_and_result():
    assert {method: cells[:2] for method, cells in rows(PAGE, "Method").items()} == {
        it: [keys_of(f"{it}-params"), keys_of(f"{it}-result")] for it in METHODS
    }


def test_the_page_has_every_command_with_its_arguments():
    assert {command: cells[0] for command, cells in rows(PAGE, "Command").items()} == {
        it: keys_of(f"{it}-arguments") for it in COMMANDS
    }


def test_the_page_has_every_key_that_a_region_gains():
    assert rows(PAGE, "Key").keys() == PlacedDependent.model_fields.keys() - Annotation.model_fields


async def test_the_servers_messages_fit_their_schemas(ann, start_editor):
    editor, tried = await start_editor(ann.path), set()
    capabilities = editor.initialized.capabilities
    assert capabilities.experimental == {"chronicle": {"version": 1}}
    assert set(capabilities.execute_command_provider.commands) == COMMANDS

    def checked(name, value):
        validate(ann, name, value)
        tried.add(name)
        return value

    async def ask(name, **params):
        method = f"chronicle/{name}"
        reply = await editor.request(method, **checked(f"{method}-params", params))
        return checked(f"{method}-result", reply)

    async def run(name, **given):
        command = f"chronicle.{name}"
        reply = await editor.execute(command, **checked(f"{command}-arguments", given))
        return reply if name == "show" else checked(f"{command}-result", reply)

    client, supervisor = editor.uri("client.py"), editor.uri("supervisor.py")
    editor.open("client.py")
    cursor = dict.fromkeys(["start", "end"], {"line": 4, "character": 0})  # noqa: RUF024
    written = await run("annotate", uri=client, range=cursor, intent="Dials", tags=["net"], kind="gotcha")  # fmt: skip
    connect = {"uri": client, "id": written["id"]}
    await run("annotate", uri=supervisor, anchor="reconnect", intent="Redials", depends_on=["client.py:connect"])  # fmt: skip
    await run("annotate", uri=supervisor, intent="Calls connect")
    await run("flag", **connect, reason="Doubtful")
    await run("correct", **connect, field="tags", remove="net")

    (region,) = (await ask("annotations", textDocument={"uri": client}, range=cursor))["regions"]
    assert region["kind"] == "gotcha"
    assert (await ask("annotations", textDocument={"uri": supervisor}))["regions"]
    assert all((await ask("cascadePreview", **connect)).values())
    assert (await ask("reviewQueue"))["regions"]
    assert (await ask("search", query="dials"))["regions"]
    assert await run("show", **connect, quiet=True) is None
    await run("rethink", **connect, reasoning="r", sources=["s"], set={"intent": "x"}, cascade=True)
    await run("confirm", **connect)
    for name in ("annotate", "flag", "correct", "rethink", "retract"):
        assert "draft" in await run(name, **({"uri": client} if name == "annotate" else connect))
    await run("retract", **connect, reason="Wrong")
    assert len((await ask("history", **connect))["corrections"]) == 5
    assert (await run("sync", uri=client))["sent"]["annotations"] == 3
    assert (await ask("status"))["open_flags"] == 1
    checked("chronicle/didChange-params", (await eventually(lambda: editor.changes))[-1])
    assert tried == PROTOCOL_SCHEMAS.keys()


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("chronicle/annotations", {}),
        ("chronicle/annotations", {"textDocument": {"uri": "file:///a"}, "range": {"start": 1, "end": 2}}),
        ("chronicle/history", {}),
        ("chronicle/search", {"query": 7}),
    ],
)  # fmt: skip
async def test_wrong_params_are_refused_plainly(broker, start_editor, method, params):
    editor = await start_editor(broker.path)
    with pytest.raises(JsonRpcException) as refusal:
        await editor.request(method, **params)
    assert refusal.value.code == types.LSPErrorCodes.RequestFailed.value
    assert "Internal" not in refusal.value.message


async def test_a_draft_starts_with_the_text_that_the_command_had(broker, start_editor):
    editor = await start_editor(broker.path)
    given = {"constraints": ["Never block"], "semantic_dependencies": ["supervisor.py:reconnect"]}
    await editor.execute("chronicle.annotate", uri=editor.uri("client.py"), **given)
    (draft,) = broker.path.glob(".git/chronicle/drafts/*.md")
    assert "- Never block" in draft.read_text() and "- supervisor.py:reconnect" in draft.read_text()


def test_listing_the_commands_does_not_load_the_servers():
    program = "from chronicle_lsp.cli.main import cli; import sys; cli(['--help'], standalone_mode=False); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    loaded = set(said.splitlines()[-1].split())
    assert "chronicle_lsp.cli.agents" in loaded
    assert not {"pygls", "lsprotocol", "mcp"} & loaded
