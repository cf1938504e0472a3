"""The manual names what the program has, and its examples run."""

import json
import re
import subprocess
from pathlib import Path

import click

import chronicle_lsp
from chronicle_lsp.actions.schemas.notes import NoteCorrection
from chronicle_lsp.cli.main import cli
from chronicle_lsp.lsp.settings import DEFAULT_SEVERITIES
from chronicle_lsp.model.claim import FIELDS
from chronicle_lsp.model.placement import State
from tests.support.pages import page, rows
from tests.support.repo import NOTES_REF


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def shell(repo, script):
    done = subprocess.run(["bash", "-ec", script], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_command_state_and_field_is_in_the_manual():
    context, manual = click.Context(cli), page("cli.md")
    shown = {it for it in cli.list_commands(context) if not cli.get_command(context, it).hidden}
    assert rows(manual, "Command").keys() == shown
    assert list(rows(manual, "State")) == [it.value for it in State]
    assert rows(manual, "Field").keys() == set(FIELDS)


def test_the_manuals_example_runs(ann):
    shell(ann, blocks(page("cli.md"), "sh")[0])
    (region,) = ann.listed()
    assert [it["action"] for it in region["corrections"]] == ["flag", "rethink"]
    assert rows(page("cli.md"), "Key").keys() - {"warnings"} <= region.keys()


def test_every_severity_is_listed_with_its_default():
    listed = re.findall(r"(?m)^\| `[\w-]+` \|.*\| `(\w+)` \| `(\w+)` \|$", page("editors.md"))
    assert dict(listed) == DEFAULT_SEVERITIES


def test_the_storage_page_has_every_variable_and_key_of_ours():
    storage, package = page("storage.md"), Path(chronicle_lsp.__file__).parent
    source = "".join(it.read_text(encoding="utf-8") for it in package.rglob("*.py"))
    assert set(re.findall(r'"(CHRONICLE_[A-Z_]+)"', source)) <= rows(storage, "Variable").keys()
    theirs = {"field", "correction_type", "reason", "target_value", "replacement", "timestamp", "author"}  # fmt: skip
    assert rows(storage, "On a correction").keys() == NoteCorrection.model_fields.keys() - theirs


def test_the_storage_pages_note_opens(ann):
    ann.add_note(json.loads(blocks(page("storage.md"), "json")[0]))
    (region,) = ann.read("client.py")
    assert (region["lines"]["start"], len(region["open_flags"])) == (5, 1)


def has_text(repo, text):
    """In any object, reachable or not, or in any file of ours."""
    own = [it.read_bytes() for it in repo.path.glob(".git/chronicle/**/*") if it.is_file()]
    return text in repo.all_objects() or any(text.encode() in it for it in own)


def test_the_purge_leaves_the_secret_nowhere(ann, bob, origin):
    erase, purge_remote, purge_clone = blocks(page("teams.md").split("## Purge a secret")[1], "sh")
    leaked = ann.annotate("client.py", "connect", intent="The token is hunter2")
    ann.cli("annotate", "--summary", "Uses hunter2")
    ann.cli("sync")
    bob.cli("sync")
    bob.cli("flag", leaked, "--reason", "Is hunter2 still valid?")
    unsent = bob.annotate("client.py", "publish")

    shell(ann, erase.replace("7c1e9a40b2d3", leaked).replace("38a9834", ann.head))
    assert has_text(origin, "hunter2")
    shell(ann, purge_remote)
    origin.git("gc", "--quiet", "--prune=now")
    bob.cli("sync", "push")
    for clone in (ann, bob):
        shell(clone, purge_clone)
        assert [it["id"] for it in clone.listed()] == [unsent]
        assert clone.json("doctor")["healthy"]
    assert [has_text(it, "hunter2") for it in (ann, bob, origin)] == [False] * 3
    assert origin.git("rev-list", "--count", NOTES_REF) == "2"


def test_the_help_of_read_and_list_is_whole(repo):
    for name in ("read", "list"):
        command = cli.get_command(None, name)
        assert all(it.help for it in command.params if it.param_type_name == "option")
        assert command.help in repo.cli("--help")
