import json

import click
import pytest
from jsonschema import Draft202012Validator, ValidationError

from chronicle_lsp.cli.main import cli
from chronicle_lsp.cli.schema_names import SCHEMAS
from chronicle_lsp.mcp.tools import TOOLS
from tests.support.samples import v1_note, v1_region, v3_note, wisdom
from tests.support.schemas import validate

AGENT = {"CHRONICLE_SESSION": "agent"}
LIVE = {
    "summary": "Why",
    "wisdom": [wisdom("A trap", "client.py", (5, 8)), wisdom("A remark")],
    "regions": [{"file": "client.py", "intent": "One client", "constraints": ["Bare text"]}],
    "rejected_alternatives": ["Polling"],
}


def test_every_schema_is_listed_and_well_formed(repo):
    assert repo.cli("schema").split() == repo.json("schema")["names"] == list(SCHEMAS)
    for name in SCHEMAS:
        Draft202012Validator.check_schema(json.loads(repo.cli("schema", name)))
    assert repo.cli("schema", "read") == repo.cli("schema", "read-output")
    assert repo.cli("schema", "flag-input") == repo.cli("schema", "flag-arguments")
    assert "annotate-input" in repo.refused("schema", "nonsense")


def test_every_command_that_prints_json_has_a_schema():
    context = click.Context(cli)
    commands = [cli.get_command(context, name) for name in cli.list_commands(context)]
    printing = {it.name for it in commands if any("--format" in p.opts for p in it.params)}
    same_as_another = {"contracts", "decisions", "summary", "lookup", "export", "schema"}
    assert {f"{name}-output" for name in printing - same_as_another} <= set(SCHEMAS)


def test_a_key_that_the_schema_lacks_is_noticed(broker):
    with pytest.raises(ValidationError):
        validate(broker, "annotation", broker.region(broker.connect) | {"surprise": 1})


def test_real_results_fit_their_schemas(broker):
    def run(*arguments, schema=None, **options):
        result = json.loads(broker.run(*arguments, "--format", "json", **options).stdout)
        validate(broker, schema or f"{arguments[0]}-output", result)
        return result

    connect, reconnect = broker.connect, broker.reconnect
    rethink = ["rethink", connect, "--correct", "--reasoning", "x", "--source", "y", "--cascade"]
    broker.git("remote", "add", "origin", str(broker.clone("hub", "--bare").path))
    run("annotate", "--json", json.dumps(LIVE), schema="annotate-commit-output")
    extra = run("annotate", "client.py", "--lines", "7", "--intent", "`open_socket` blocks",
                "--related", connect, "--kind", "gotcha")["id"]  # fmt: skip
    run("flag", "--id", connect, "--reason", "Doubtful")
    assert run("confirm", connect, "--reason", "Checked", env=AGENT)["flags_left_open"]
    run("correct", "HEAD", "--region", connect, "--field", "tags", "--remove", "network")
    run("rethink", reconnect, "--mark", "--reasoning", "Look", "--for", "Sam")
    broker.replace("client.py", "open_socket", "dial")
    assert run(*rethink, "--dry-run")["derivatives"]
    run(*rethink, "--set", "intent=Dials")
    run("confirm", reconnect, "--lines", "2:3")
    broker.write({"new.py": "x = 1\n"})
    assert run("annotate", "new.py", "--intent", "Pending")["commit"] is None
    assert run("read", "client.py")["regions"]
    assert run("read", ".", "typo/x.py", "--budget", "250")["dropped"]
    assert run("lookup", "client.py", schema="read-output")["commits"]
    broker.write({"supervisor.py": None})
    for form in ([], ["--compact"]):
        assert "deleted" in [it["relation"] for it in run("read", "--diff", *form)["regions"]]
    broker.git("restore", "supervisor.py")
    assert run("deps", "client.py")["regions"]
    assert run("history", "client.py")["corrections"]
    assert run("search", "remark")["commits"]
    run("retract", extra, "--reason", "Wrong")
    run("redact", extra)
    for direction in ("status", "push", "pull"):
        run("sync", direction)
    run("init")
    run("skill")
    run("skill", "--install")

    note = broker.note()
    validate(broker, "note", note, strictly=False)
    definitions = json.loads(broker.cli("schema", "note"))["$defs"]
    for entry in note["regions"]:
        assert entry.keys() <= definitions["Region"]["properties"].keys()
        for event in entry.get("corrections", []):
            assert event.keys() <= definitions["NoteCorrection"]["properties"].keys()

    broker.commit()
    broker.add_note("not JSON")
    assert run("list", "--all")["problems"]
    assert run("read", "client.py")["problems"]
    assert run("read", "client.py", "--compact")["problem_count"]
    assert run("doctor")["findings"]
    run("status")
    exported = broker.cli("export")
    for line in exported.splitlines():
        validate(broker, "export-line", json.loads(line), strictly=False)
    assert run("import", "-", stdin=exported + "nonsense\n")["skipped"]


def test_the_results_of_check_fit_its_schema(broker):
    broker.commit({"guide.md": "It closes the socket: `supervisor.py:2`.\n"})
    broker.git("switch", "--create", "topic")
    broker.write({"supervisor.py": "import log\n" + broker.text("supervisor.py")})
    broker.replace("client.py", "timeout=30", "timeout=60")
    broker.commit()
    broker.annotate("client.py", "--lines", "7")
    broker.cli("confirm", broker.connect)
    result = broker.json("check", "--since", "main", "--dry-run")
    assert result["corrections"] and result["diff"] and all(result["branch"].values())
    validate(broker, "check", result)
    validate(broker, "check", broker.json("check"))


def test_inputs_fit_their_schemas(repo):
    validate(repo, "annotate-input", LIVE)
    for name, tool in TOOLS.items():
        validate(repo, f"{name}-arguments", tool.example)
    for note in (v1_note(v1_region("a.py", "f", 1, 2)), v3_note(wisdom("x", "a.py"))):
        validate(repo, "note", note)
    with pytest.raises(ValidationError):
        validate(repo, "annotate-input", {"wisdom": []})
