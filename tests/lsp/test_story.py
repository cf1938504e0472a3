"""The main job, through the real server."""

import subprocess

import pytest
from lsprotocol import types

from tests.support.editor import eventually
from tests.support.repo import Repo
from tests.support.samples import CLIENT, v1_note, v1_region


@pytest.mark.parametrize("profile", ["visual-studio-code", "neovim"])
async def test_hover_flag_and_rethink_with_cascade(broker, start_editor, profile):
    annotated = broker.head
    broker.commit({"client.py": '"""The client."""\n\n' + CLIENT})
    editor = await start_editor(broker.path, profile=profile)
    editor.open("client.py")
    assert await editor.hover("client.py", 5) is None
    assert "Opens the broker connection" in await editor.hover("client.py", 7)

    await editor.act("client.py", 8, "Flag", reason="Broker 2.3 keeps messages")
    (flag,) = await editor.expect("client.py", "7 flagged")
    assert (flag.source, flag.severity) == ("chronicle", types.DiagnosticSeverity.Warning)
    assert "Broker 2.3 keeps messages" in flag.message

    reply = await editor.act(
        "client.py", 8, "Rethink annotation and flag",
        reasoning="No drain is needed", sources=["release notes"], set={"constraints": []},
    )  # fmt: skip
    assert reply["derivatives_flagged"] == 1
    await editor.expect("client.py")
    (review,) = await editor.expect("supervisor.py", "1 needs-review")
    (cause,) = review.related_information
    assert (cause.location.uri, cause.location.range.start.line) == (editor.uri("client.py"), 6)
    stored = broker.note(annotated)["regions"][0]["corrections"]
    assert [event["correction_type"] for event in stored] == ["flag", "amend"]
    assert editor.messages == []


async def test_annotations_follow_unsaved_edits(broker, start_editor):
    editor = await start_editor(broker.path)
    editor.open("client.py")
    editor.type("client.py", (1, 0), "# one\n# two\n")
    assert await editor.hover("client.py", 5) is None
    assert "Opens" in await editor.hover("client.py", 10)

    editor.type("client.py", (8, 0), "        self.prepare()\n")
    (changed,) = await editor.expect("client.py", "7 changed")
    assert "Drain the queue first" in changed.message
    editor.type("client.py", (7, 0), "", end=(13, 0))
    await editor.expect("client.py")
    assert await editor.hover("client.py", 7) is None


async def test_a_syntax_error_moves_nothing(broker, start_editor):
    editor = await start_editor(broker.path)
    editor.open("client.py")
    line = '        self.retry(f"{self.host}", [1, 2])'
    editor.type("client.py", (7, 0), "\n")
    for column, character in enumerate(line):
        editor.type("client.py", (7, column), character)
        reply = await editor.request(
            "chronicle/annotations", textDocument={"uri": editor.uri("client.py")}
        )
        assert [region["lines"] for region in reply["regions"]] == [{"start": 5, "end": 9}]


async def test_notices_the_command_line_a_commit_and_a_checkout(broker, start_editor):
    editor = await start_editor(broker.path)
    editor.open("client.py")
    await editor.expect("client.py")
    broker.cli("flag", "--id", broker.connect, "--reason", "Doubtful")
    await editor.expect("client.py", "5 flagged")

    for move in (lambda: broker.commit({"new.txt": "x"}), lambda: broker.git("checkout", "HEAD~1")):
        await editor.request("chronicle/reviewQueue")
        seen = editor.changes_announced
        move()
        await eventually(lambda seen=seen: editor.changes_announced > seen)


async def test_each_file_finds_its_own_repository(broker, start_editor, tmp_path):
    other = Repo.init(tmp_path / "other")
    other.commit({"a.py": "x = 1\n"})
    other.annotate("a.py", "x", intent="In the other repository")
    broker.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    broker.git("-c", "protocol.file.allow=always", "submodule", "add", str(other.path), "sub")
    Repo(broker.path / "sub").named("Sam").annotate("a.py", "x", intent="In the submodule")
    (tmp_path / "loose.py").write_text("x = 1\n")
    (tmp_path / "shortcut").symlink_to(broker.path)

    editor = await start_editor(tmp_path)
    expected = {
        ("other/a.py", 1): "In the other repository",
        ("repo/sub/a.py", 1): "In the submodule",
        ("linked/client.py", 5): "Opens the broker",
        ("shortcut/client.py", 5): "Opens the broker",
    }
    for (path, line), text in expected.items():
        editor.open(path)
        assert text in await editor.hover(path, line)
    editor.open("loose.py")
    assert await editor.hover("loose.py", 1) is None
    assert not await editor.actions("loose.py", 1)
    await editor.act("shortcut/client.py", 5, "Flag", reason="Through the link")
    await editor.expect("shortcut/client.py", "5 flagged")
    await editor.expect("linked/client.py", "5 flagged")
    assert editor.messages == []


async def test_a_repository_without_notes_is_left_untouched(repo, start_editor):
    repo.commit({"a.py": "x = 1\n"})
    editor = await start_editor(repo.path)
    editor.open("a.py")
    assert await editor.hover("a.py", 1) is None
    await editor.stop()
    assert not (repo.path / ".git/chronicle").exists()


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
async def test_columns_in_every_encoding(repo, start_editor, encoding, width):
    repo.commit({"a.py": "page = '\f\u2028'\nname = 'é😀'\n"})
    repo.cli("flag", "--id", repo.annotate("a.py", "--lines", "2"), "--reason", "Odd")
    editor = await start_editor(repo.path, encoding=encoding)
    editor.open("a.py")
    (flag,) = await editor.expect("a.py", "2 flagged")
    assert flag.range.end.character == len("name = ''") + width

    editor.type("a.py", (2, len("name = '") + width), "x")
    editor.type("a.py", (2, len("name = '") + width), "", end=(2, len("name = 'x") + width))
    editor.type("a.py", (2, 0), "\n")
    (region,) = (
        await editor.request("chronicle/annotations", textDocument={"uri": editor.uri("a.py")})
    )["regions"]
    assert (region["state"], region["lines"]) == ("current", {"start": 3, "end": 3})


async def test_a_broken_note_is_reported_once_and_its_neighbours_show(repo, start_editor):
    repo.commit({"client.py": CLIENT})
    repo.add_note(v1_note(v1_region("client.py", "connect", 5, 8, "Still here")))
    broken = repo.commit({"b.py": "y = 2\n"})
    repo.add_note("{not json")
    editor = await start_editor(repo.path)
    editor.open("client.py")
    assert "Still here" in await editor.hover("client.py", 5)
    await editor.act("client.py", 5, "Flag", reason="Makes the notes move")
    await editor.expect("client.py", "5 flagged")
    (message,) = editor.messages
    assert broken[:7] in message


@pytest.mark.parametrize(
    ("command", "argument", "error"),
    [
        ("flag", {"reason": "  "}, "reason is empty"),
        ("flag", {"reason": 7}, "wrong argument: reason"),
        ("flag", {"id": "ffff", "reason": "x"}, "No annotation has the id"),
        ("correct", {"field": "colour", "amend": "x"}, "Available fields"),
        ("rethink", {"reasoning": "x", "sources": []}, "at least one source"),
    ],
)
async def test_bad_arguments_are_refused_plainly(broker, start_editor, command, argument, error):
    editor, before = await start_editor(broker.path), broker.notes_tip
    target = {"uri": editor.uri("client.py"), "id": broker.connect}
    with pytest.raises(Exception, match=error) as raised:
        await editor.execute(f"chronicle.{command}", **target | argument)
    assert raised.value.data is None
    assert broker.notes_tip == before


def test_demo_tells_the_story_and_leaves_a_repository(tmp_path):
    done = subprocess.run(
        ["chronicle-lsp", "demo", tmp_path / "demo"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    for shown in ("Opens the broker connection", "[flagged]", "[needs-review]", "(amended)"):
        assert shown in done.stdout
    assert len(Repo(tmp_path / "demo").listed("--flagged")) == 1
