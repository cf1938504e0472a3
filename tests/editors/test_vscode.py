"""The packaged extension in real VS Code. A window is slow to open, so each test is a long story.

A failed test leaves `last-screen.png` and VS Code's logs in its temporary folder.
"""

import json
import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from chronicle_lsp import __version__
from chronicle_lsp.lsp.settings import DEFAULT_SEVERITIES
from tests.support.programs import require_program
from tests.support.repo import Repo
from tests.support.vscode import SOURCE, eventually, install_extension, launch_chromium, open_window


@pytest.fixture(scope="module")
def extensions(tmp_path_factory):
    require_program("chromium")
    return install_extension(tmp_path_factory.mktemp("extension"))


@pytest.fixture
def vscode(extensions, tmp_path):
    """Call it with a repository to get a window on it."""
    with sync_playwright() as playwright, launch_chromium(playwright) as browser, ExitStack() as s:
        yield lambda repo, **options: s.enter_context(
            open_window(browser, extensions, tmp_path / "vscode", repo.path, **options)
        )


def script(path, commands):
    path.write_text(f"#!/bin/sh\n{commands}\n")
    path.chmod(0o755)
    return str(path)


def test_the_manifest_keeps_up_with_the_server():
    manifest = json.loads((SOURCE / "package.json").read_text())
    settings = manifest["contributes"]["configuration"]["properties"]
    assert manifest["version"] == __version__
    assert {name for name in settings if ".severity." in name} == {
        f"chronicle.severity.{name}" for name in DEFAULT_SEVERITIES
    }
    for name, default in DEFAULT_SEVERITIES.items():
        assert f"`{default}`." in settings[f"chronicle.severity.{name}"]["markdownDescription"]


async def test_every_command_is_registered(repo, start_editor):
    """The extension registers the server's commands itself, so a new one must be added there."""
    editor = await start_editor(repo.path)
    manifest = json.loads((SOURCE / "package.json").read_text())
    wanted = {*editor.initialized.capabilities.execute_command_provider.commands}
    wanted |= {it["command"] for it in manifest["contributes"]["commands"]}
    source = (SOURCE / "src" / "extension.ts").read_text()
    registered = re.findall(r'\b(?:command|onAnnotation)\("(\w+)"', source)
    assert wanted - {f"chronicle.{name}" for name in registered} == set()


def test_from_a_hover_to_a_reviewed_cascade(broker, vscode, tmp_path):
    remote = Repo.init(tmp_path / "remote", "--bare")
    broker.git("remote", "add", "origin", str(remote.path))
    broker.git("push", "--quiet", "--set-upstream", "origin", "main")
    broker.git("config", "chronicle.autoSync", "off")
    window = vscode(broker)
    window.open("client.py")
    expect(window.lenses).to_have_text(["※ Opens the broker connection"])
    eventually(lambda: window.gutter_marks() == ["current"])

    # A flag from the hover's link becomes a diagnostic.
    expect(window.hover_over("drain")).to_contain_text("Drain the queue first")
    window.hover.get_by_text("Flag", exact=True).click()
    window.answer("why may it be wrong?", "Broker 2.3 keeps the queue")
    expect(window.status).to_contain_text("1 flag")
    eventually(lambda: window.gutter_marks() == ["doubted"])
    window.run("View: Focus Problems")
    expect(window.problems).to_contain_text(["Flagged: Broker 2.3 keeps the queue (Pat)"])

    # A rethink from the code actions says what its cascade will reach, and then reaches it.
    window.code_action("drain", "Rethink annotation and flag")
    window.answer("what was wrong?", "Nothing is dropped now")
    window.answer("how do you know?", "Release notes")
    window.choose("Drain the queue first")
    window.answer("what must stay true?", "Needs broker 2.3")
    expect(window.rows.first).to_have_text(re.compile("flag 1 dependent for review.*reconnect"))
    window.box.press("Enter")
    expect(window.problems).to_contain_text(["Depends on Client.connect"])
    stored = {region["id"]: region for region in broker.note()["regions"]}
    flag, rethink = stored[broker.connect]["corrections"]
    assert flag["correction_text"] == "Broker 2.3 keeps the queue"
    assert (rethink["sources"], rethink["resolves"]) == (["Release notes"], [flag["id"]])
    assert [it["text"] for it in rethink["new_state"]["constraints"]] == ["Needs broker 2.3"]
    assert stored[broker.reconnect]["corrections"][0]["spawned_by"] == rethink["id"]

    # The review queue goes to each doubted annotation, also one flagged outside the editor.
    broker.cli("flag", "--id", broker.connect, "--reason", "Is 2.3 out?")
    expect(window.status).to_contain_text("2 flags")
    window.status.click()
    window.choose("Review doubted annotations")
    expect(window.picker).to_contain_text("Review 1 of 2: reconnect")
    expect(window.tab).to_contain_text("supervisor.py")
    window.choose("Still true")
    expect(window.picker).to_contain_text("Review 2 of 2: Client.connect")
    expect(window.row("Is 2.3 out?")).to_be_visible()
    window.choose("Skip")
    expect(window.notification("1 annotation left for later")).to_be_visible()
    assert [it["id"] for it in broker.listed("--flagged")] == [broker.connect]

    expect(window.status).to_contain_text("unsent")
    window.run("Chronicle: Sync Notes")
    expect(window.status).to_have_text("1 flag")
    assert remote.note() == broker.note()

    window.hover_over("drain").get_by_text("History", exact=True).click()
    expect(window.preview).to_contain_text("Nothing is dropped now")
    broker.cli("confirm", broker.connect, "--reason", "It is out")
    expect(window.preview).to_contain_text("It is out")
    expect(window.lenses).to_have_text(["※ Opens the broker connection"])


def test_writing_loses_no_text(repo, vscode):
    path = "C# 100%/queue.py"
    repo.commit({path: "def put(item):\n    check(item)\n    items.append(item)\n"})
    window = vscode(repo)
    window.open(*path.split("/"))
    intent = "Shows $(zap) and [this](command:workbench.action.quit) as typed"

    # Text survives leaving the form, a refusal, and the lines changing under it.
    window.code("check").click()
    window.run("Chronicle: Annotate This Code")
    window.expect_prompt("what is this code for?")
    window.box.fill(intent)
    window.escape()
    window.run("Chronicle: Annotate This Code")
    window.expect_prompt("what is this code for?")
    expect(window.box).to_have_value(intent)
    window.box.press("Enter")
    window.choose("Add dependency")
    window.answer("PATH:SYMBOL", "../outside.py:get")
    window.choose("Save")
    expect(window.row("Refused")).to_contain_text("outside")
    expect(window.row("Intent")).to_contain_text(intent)
    window.choose("../outside.py:get")
    window.answer("PATH:SYMBOL", "")
    window.choose("Add constraint")
    window.answer("what must stay true?", "Check before appending")
    repo.write({path: f"import os\n{repo.text(path)}"})
    expect(window.code("import")).to_be_visible()
    window.choose("Save")
    expect(window.row("Refused")).to_contain_text("The lines changed")
    window.escape()
    assert repo.listed() == []
    window.code("check").click()
    window.page.keyboard.press("Shift+ArrowDown")
    window.run("Chronicle: Annotate This Code")
    window.expect_prompt("what is this code for?")
    window.box.press("Enter")
    window.choose("Save")
    (written,) = eventually(repo.listed)
    assert (written["intent"], written["lines"]) == (intent, {"start": 3, "end": 4})
    assert [it["text"] for it in written["constraints"]] == ["Check before appending"]

    # The lens opens the hover. A correction that is refused comes back in its box.
    window.lenses.click()
    expect(window.hover).to_contain_text("Check before appending")
    links = ["Still true", "Flag", "Correct", "Rethink", "Retract", "History"]
    expect(window.hover.locator("a[data-href]")).to_have_text(links)
    window.hover.get_by_text("Correct", exact=True).click()
    window.choose("Check before appending")
    window.answer("clear the box to remove it", "Check first")
    repo.cli("retract", written["id"], "--reason", "By mistake")
    window.answer("why the change?", "Shorter")
    window.expect_prompt("was retracted")
    expect(window.box).to_have_value("Check first")
    repo.cli("confirm", written["id"])
    window.box.press("Enter")
    window.expect_prompt("why the change?")
    window.box.press("Enter")
    eventually(lambda: repo.listed()[0]["current"]["constraints"][0]["text"] == "Check first")
    assert repo.listed()[0]["corrections"][-1]["correction_text"] == "Shorter"

    # Search opens the file on the annotation, which is then the one that commands act on.
    window.run("View: Close All Editors")
    window.run("Chronicle: Search Annotations")
    expect(window.picker).to_contain_text("Search annotations")
    window.box.fill("first")
    window.choose(intent)
    expect(window.hover).to_contain_text("Check first")
    window.run("Chronicle: Act on This Annotation")
    window.choose("Retract…")
    window.answer("why is it no longer true?", "The check moved")
    eventually(lambda: window.gutter_marks() == [])
    assert repo.region(written["id"])["retracted"]

    # What was saved does not come back in the next form.
    window.run("Chronicle: Annotate This File")
    window.expect_prompt("what is this code for?")
    expect(window.box).to_have_value("")
    window.answer("what is this code for?", "Holds the queue")
    window.choose("Save")
    (whole,) = eventually(repo.listed)
    assert (whole["file"], whole["lines"], whole["constraints"]) == (path, None, [])


def test_trust_and_settings(broker, vscode, tmp_path):
    ran = tmp_path / "ran"
    planted = script(tmp_path / "planted", f"touch '{ran}'")
    broker.write({".vscode/settings.json": json.dumps({"chronicle.serverPath": planted})})
    window = vscode(broker, trusted=False, settings={"chronicle.serverPath": "/no/such/program"})

    # The extension is off until the folder is trusted, and even then ignores the folder's choice.
    window.page.get_by_role("button", name="No, I don't trust").click()
    window.open("client.py")
    window.run("Extensions: Show Installed Extensions")
    disabled = window.page.locator(".extensions-list .monaco-list-row.disabled")
    expect(disabled).to_contain_text("Chronicle")
    expect(window.status).to_have_count(0)
    window.run("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).click()
    missing = window.notification("/no/such/program")
    expect(missing.get_by_role("button", name="Set Path")).to_be_visible()
    assert not ran.exists()

    broken = script(tmp_path / "broken", "echo No module named click >&2; exit 1")
    window.configure({"chronicle.serverPath": broken})
    expect(window.notification("No module named click")).to_be_visible()

    # Settings apply without a reload.
    found = {"chronicle.serverPath": shutil.which("chronicle-lsp")}
    window.configure(found | {"chronicle.severity.healthy": "information"})
    window.run("View: Close All Editors")
    window.run("View: Focus Problems")
    window.run("File: Focus on Files Explorer")
    window.open("client.py")
    expect(window.problems).to_contain_text(["Opens the broker connection"])
    expect(window.lenses).to_have_count(1)
    eventually(window.gutter_marks)
    window.configure(found | {"chronicle.marker": "inlayHint", "chronicle.gutter": False})
    expect(window.code("Opens the broker")).to_be_visible()
    expect(window.lenses).to_have_count(0)
    expect(window.problems).to_have_count(0)
    eventually(lambda: window.gutter_marks() == [])
