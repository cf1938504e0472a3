import json
import os
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.mcp.tools import TOOLS, call
from tests.support.samples import v1_note, v1_region


@asynccontextmanager
async def connected(folder, *arguments, mode="auto", **environment):
    """The SDK's client, which checks each result against the tool's output schema."""
    server = StdioServerParameters(
        command="chronicle-lsp", args=["mcp", *arguments], cwd=folder, env=os.environ | environment
    )
    async with Client(server, mode=mode) as client:
        yield client


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def error_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_tools_describe_themselves(broker, mode):
    async with connected(broker.path, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "`read`" in client.instructions
        assert await use(client, "read", path="client.py") == broker.json("read", "client.py")
    assert set(tools) == {
        "read",
        "search",
        "annotate",
        "flag",
        "correct",
        "rethink",
        "confirm",
        "retract",
        "check",
        "sync",
    }
    assert {name for name, it in tools.items() if it.annotations.read_only_hint} == {
        "read",
        "search",
    }
    assert {name for name, it in tools.items() if it.annotations.open_world_hint} == {"sync"}
    assert tools["annotate"].input_schema["required"] == ["path", "intent"]
    assert all(tool.description and tool.output_schema for tool in tools.values())


async def test_a_whole_task(broker):
    clone = broker.clone("robin", "--bare").clone("sam")
    broker.git("remote", "add", "origin", str(broker.path.parent / "robin"))
    broker.cli("flag", "--id", broker.reconnect, "--reason", "Pat doubts it")
    broker.cli("sync")
    async with connected(clone.path, CHRONICLE_SESSION="agent-7") as client:
        assert (await use(client, "sync", direction="pull"))["received"]["annotations"] == 2
        assert await use(client, "search", query="drain") == clone.json("search", "drain")
        await use(client, "flag", path="client.py", anchor="connect", reason="It buffers now")
        result = await client.call_tool("read", {"path": str(clone.path / "client.py")})
        assert result.content[0].text.splitlines()[1] == "  ! Flagged: It buffers now"

        clone.replace("client.py", "        self.queue.drain()\n", "")
        touched = (await use(client, "read", diff=True))["regions"]
        assert {it["id"] for it in touched} == {broker.connect, broker.reconnect}
        assert await use(client, "check", since="main") == clone.json("check", "--since", "main")
        rethought = await use(
            client, "rethink", target=broker.connect, reasoning="Broker 2.3 buffers",
            sources=["CHANGELOG"], set={"constraints": []}, cascade=True,
        )  # fmt: skip
        assert rethought["derivatives_flagged"] == 1
        confirmed = await use(client, "confirm", targets=[broker.reconnect], reason="Tests pass")
        assert [it["correction_text"] for it in confirmed["flags_left_open"]] == ["Pat doubts it"]
        await use(client, "correct", region=broker.connect, field="tags", remove="network")
        await use(
            client,
            "rethink",
            target="client.py:5",
            mark=True,
            reasoning="Why 30 s?",
            **{"for": "Pat"},
        )
        new = await use(client, "annotate", path="client.py", lines="9:11", intent="Never blocks")
        wrong = await use(client, "annotate", path="client.py", intent="A mistake")
        await use(client, "retract", targets=[wrong["id"]], reason="A mistake")
        clone.commit()
        clone.git("push")
        await use(client, "sync")

    broker.git("pull", "origin", "main")
    broker.cli("sync")
    connect, written = broker.region(broker.connect), broker.region(new["id"])
    assert (connect["current"]["constraints"], connect["current"]["tags"]) == ([], [])
    assert [it["id"] for it in broker.listed("--marked-for", "Pat")] == [broker.connect]
    assert (written["author"], written["by_agent"]) == ("agent-7", True)
    assert all(event["by_agent"] for event in connect["corrections"])


async def test_errors_say_how_to_call_again(broker, tmp_path):
    before = broker.notes_tip
    async with connected(tmp_path, str(broker.path)) as client:
        said = await error_of(client, "flag", file="client.py")
        assert "file: No such argument" in said and "reason: Field required" in said
        assert "`flag` takes id, path" in said and "For example" in said
        said = await error_of(client, "annotate", path="client.py", anchor="conect", intent="x")
        assert "Client.connect" in said and "`lines`" in said
        assert "START:END" in await error_of(client, "read", path="client.py", lines="9:2")
        assert "`diff`" in await error_of(client, "read")
        assert "outside the repository" in await error_of(client, "read", path=str(tmp_path))
        assert "source" in await error_of(client, "rethink", id=broker.connect, reasoning="x")
        assert "The tools: read" in await error_of(client, "redact")
        assert (await use(client, "read", path="client.py"))["regions"]
    assert broker.notes_tip == before


async def test_outside_a_repository_it_starts_and_explains(tmp_path):
    async with connected(tmp_path) as client:
        assert "not in a git repository" in await error_of(client, "search", query="x")


async def test_parallel_calls_all_land_and_odd_text_arrives(broker):
    broker.commit()
    broker.add_note(v1_note(v1_region("client.py", "publish", 10, 12, "Half \ud800 \x1b[2J pair")))
    async with connected(broker.path) as client:
        async with anyio.create_task_group() as group:
            for number in range(6):
                arguments = {"id": broker.connect, "reason": f"Doubt {number}"}
                group.start_soon(client.call_tool, "flag", arguments)
        result = await client.call_tool("read", {"path": "client.py"})
    assert result.content[0].text.count("! Flagged") == 6
    assert "Half" in result.content[0].text and "\x1b" not in result.content[0].text


def test_writes_are_an_agents_without_any_setting(broker):
    written = call(broker.path, "annotate", {"path": "client.py", "intent": "One client"}).json
    assert [it["id"] for it in broker.listed("--by-agent")] == [written["id"]]
    broker.cli("retract", "--by-agent", "--reason", "A bad run")
    assert len(broker.listed()) == 2


def test_read_fits_a_context_window_unasked(broker):
    broker.commit()
    many = (v1_region("client.py", "publish", 10, 12, f"Reason {n} " * 20) for n in range(200))
    broker.add_note(v1_note(*many))
    found, text = call(broker.path, "read", {"path": "."})
    assert max(len(json.dumps(found)), len(text)) <= 24_000
    assert len(found["regions"]) + found["dropped"]["regions"] == 202


def test_check_puts_failures_before_what_it_leaves_out_and_repairs_when_asked(broker):
    sound = "".join(f"Step {n} of `connect` is at `client.py:5`.\n\n" for n in range(50))
    broker.commit({"guide.md": sound + "It closes the socket: `supervisor.py:2`.\n"})
    broker.commit({"supervisor.py": "import log\n\n\n" + broker.text("supervisor.py")})
    found = call(broker.path, "check", {"path": "guide.md"}).json
    assert (len(found["findings"]), found["findings_left_out"]) == (40, 11)
    assert (found["findings"][0]["status"], found["remaining_failures"]) == ("moved", 1)
    assert "supervisor.py:2" in broker.text("guide.md")
    call(broker.path, "check", {"correct": True})
    assert "supervisor.py:5" in broker.text("guide.md")


@pytest.mark.parametrize("lines", ["5:8", "5-8", [5, 8], {"start": 5, "end": 8}])
@pytest.mark.parametrize("constraints", [{"constraint": "A"}, {"constraints": '["A"]'}])
def test_arguments_as_agents_send_them(broker, lines, constraints):
    arguments = {"path": "client.py", "lines": lines, "intent": "x", "risk": None, **constraints}
    region = broker.region(call(broker.path, "annotate", arguments).json["id"])
    assert (region["lines"], region["constraints"][0]["text"]) == ({"start": 5, "end": 8}, "A")


@pytest.mark.parametrize("extra", [{"mark": True, "correct": True}, {"for": "Pat"}, {"mark": True}])
def test_rethink_refuses_mixed_modes(broker, extra):
    with pytest.raises(ChronicleError, match="`mark`"):
        call(
            broker.path, "rethink", {"id": broker.connect, "reasoning": "x", "source": "y", **extra}
        )


@pytest.mark.parametrize("name", TOOLS)
def test_the_example_in_an_error_is_valid(name):
    assert TOOLS[name].model_validate(TOOLS[name].example).model_fields_set


def test_fields_go_by_the_names_that_annotate_gives_them(broker):
    fields = {"risk": "Loses data", "depends_on": []}
    arguments = {"id": broker.reconnect, "reasoning": "x", "source": "y", "set": fields}
    call(broker.path, "rethink", arguments)
    call(broker.path, "correct", {"id": broker.reconnect, "field": "risk", "amend": "None"})
    now = broker.region(broker.reconnect)["current"]
    assert (now["risk_notes"], now["semantic_dependencies"]) == ("None", [])
