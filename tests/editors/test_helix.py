import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.editors.terminal import Terminal
from tests.support.programs import require_program

LANGUAGES = Path(__file__).resolve().parents[2] / "editors" / "helix" / "languages.toml"
OUR_ACTION = re.compile(r"(?:Confirm|Flag|Correct|Rethink|Retract) annotation|Annotate this code")


@pytest.fixture
def helix(tmp_path):
    """The command that starts Helix with our configuration, and no other language server."""
    program = require_program("hx")
    (Path.home() / ".config" / "helix").mkdir(parents=True)
    shutil.copy(LANGUAGES, Path.home() / ".config" / "helix")
    (tmp_path / "bin").mkdir()
    for name in ("chronicle-lsp", "git"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    return ["env", f"PATH={tmp_path / 'bin'}", program]


class Helix(Terminal):
    def normal_mode(self):
        self.press("Escape")
        self.shows(" NOR ")  # A key that came too soon after Escape would be read as Alt.

    def act(self, title):
        self.type(" a")
        self.shows("Annotate this code…")
        rows = [row for row in self.screen.split("\n") if OUR_ACTION.search(row)]
        position = next(at for at, row in enumerate(rows) if title in row)
        self.press(*["Down"] * position, "Enter")
        self.hides("Annotate this code…")

    def type_under(self, words, text):
        self.shows(words)
        self.type(f"gg/{words}\ro{text}")
        self.shows(" INS ")
        self.normal_mode()

    def tick_and_save(self):
        self.shows("[ ] Done")
        self.type("gg/\\[ \\]\r;hrx:write\r")

    def close_stored_draft(self):
        self.shows("You can close the draft")
        self.type(":buffer-close\r")
        self.hides("] Done")


def test_the_whole_story_through_drafts(broker, helix):
    broker.cli("flag", "--id", broker.connect, "--reason", "Broker 2.3 keeps the queue")
    with Helix(broker.path, *helix, "client.py:5:9") as screen:
        screen.shows("Flagged: Broker 2.3 keeps the queue")
        screen.type("j k")
        screen.shows("Drain the queue first")
        screen.press("Escape")
        screen.hides("Drain the queue first")

        screen.act("Rethink annotation and flag")
        screen.shows("The cascade will flag 1 annotation")
        screen.type_under("Required", "The broker changed")
        screen.tick_and_save()
        screen.shows("> Not stored: A rethink needs at least one source")
        assert "The broker changed" in screen.screen
        screen.type_under("At least one:", "release notes")
        screen.tick_and_save()
        screen.close_stored_draft()

        screen.type(":open supervisor.py\r")
        screen.shows("Depends on Client.connect")
        screen.act("Confirm")
        screen.hides("Depends on Client.connect")

    rethink = broker.note()["regions"][0]["corrections"][-1]
    assert rethink["correction_text"] == "The broker changed"
    assert rethink["sources"] == ["release notes"]
    assert broker.listed("--flagged") == []


def test_the_other_actions_through_drafts(broker, helix):
    (Path.home() / ".config" / "helix" / "config.toml").write_text(
        "editor.lsp.display-inlay-hints = true\n"
    )
    broker.cli("flag", "--id", broker.connect, "--reason", "Shows that the server is up")
    with Helix(broker.path, *helix, "client.py:9:1") as screen:
        screen.shows("●")
        screen.type("j")  # Helix asks for hints in the pause after a key.
        screen.shows("def connect(self): ⚑ Opens the broker connection")
        screen.type("xxx")
        steps = {
            "Annotate": ("What the code is for", "Queues a message"),
            "Flag": ("Why may it be wrong", "It may block"),
            "Correct": ("## Intent", "At once:"),
            "Retract": ("Why is it no longer true", "It was never so"),
        }
        for action, (place, text) in steps.items():
            screen.act(action)
            screen.type_under(place, text)
            screen.tick_and_save()
            screen.close_stored_draft()

    (publish,) = [it for it in broker.listed("--all") if it["intent"] == "Queues a message"]
    assert publish["lines"] == {"start": 10, "end": 12}
    assert [it["action"] for it in publish["corrections"]] == ["flag", "amend", "retract"]
    assert publish["current"]["intent"] == "At once:\nQueues a message"


def test_helix_knows_every_language_and_server_that_we_name(helix):
    for language in tomllib.loads(LANGUAGES.read_text())["language"]:
        report = subprocess.check_output([*helix, "--health", language["name"]], text=True)
        assert "bin/chronicle-lsp" in report
        assert all(f" {name}:" in report for name in language["language-servers"]), report
