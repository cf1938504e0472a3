"""Past a thousand notes, work is put off, split among processes, and done in any order."""

import json

import pytest

from tests.support.editor import eventually

FILES, FUNCTIONS = 40, 45


def function(file, number):
    return f"def task_{file}_{number}(queue):\n    return queue.take('item {file} {number}')\n\n"


@pytest.fixture
def crowded(repo):
    """Each commit adds a function and a note on it. Then one file is renamed, and gains a line."""
    stream = []
    for step in range(FILES * FUNCTIONS):
        number, file = divmod(step, FILES)
        text = "".join(function(file, it) for it in range(number + 1))
        lines = {"start": 3 * number + 1, "end": 3 * number + 2}
        entry = {
            "category": "insight",
            "content": f"Takes {file}/{number}.",
            "file": f"é{file}.py",
            "lines": lines,
        }
        note = json.dumps({"schema": "chronicle/v3", "summary": "s", "wisdom": [entry]})
        who = f"committer Pat <pat@example.com> {1700000000 + step} +0000\ndata 0\n"
        stream.append(
            f"commit refs/heads/main\nmark :{step + 1}\n{who}M 100644 inline é{file}.py\ndata {len(text)}\n{text}\n"
        )
        stream.append(
            f"commit refs/notes/chronicle\n{who}N inline :{step + 1}\ndata {len(note)}\n{note}\n"
        )
    repo.git("fast-import", "--quiet", stdin="".join(stream))
    repo.git("reset", "--hard")
    repo.commit({"é7.py": None, "moved.py": "import queue\n" + repo.text("é7.py")})
    return repo


def test_every_annotation_is_placed(crowded):
    expected = {
        (
            f"Takes {file}/{number}.",
            "moved.py" if file == 7 else f"é{file}.py",
            3 * number + 1 + (file == 7),
        )
        for file in range(FILES)
        for number in range(FUNCTIONS)
    }
    assert {(it["intent"], it["file"], it["lines"]["start"]) for it in crowded.listed()} == expected


def test_a_first_read_finds_what_moved_to_its_file(crowded):
    assert len(crowded.read("moved.py")) == FUNCTIONS


async def test_hovers_are_right_at_once_and_complete_in_the_end(crowded, start_editor):
    editor = await start_editor(crowded.path)
    editor.open("é3.py")
    editor.open("moved.py")
    assert f"Takes 3/{FUNCTIONS - 1}" in await editor.hover("é3.py", 3 * FUNCTIONS - 2)
    while not (shown := await editor.hover("moved.py", 2)):
        await eventually(lambda seen=editor.changes_announced: editor.changes_announced > seen)
    assert "Takes 7/0" in shown
    assert "Takes 3/0" in await editor.hover("é3.py", 1)
    assert editor.messages == []


def test_one_process_places_everything_where_no_other_can_start(crowded, monkeypatch):
    def no_shared_memory(*_, **__):
        raise PermissionError

    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", no_shared_memory)
    test_every_annotation_is_placed(crowded)


def kill_a_worker(folder, monkeypatch, module, function):
    """Makes the first worker that calls the function die, as if the system were short of memory."""
    (folder / "sitecustomize.py").write_text(f"""
import os, sys
if "--multiprocessing-fork" in sys.argv:
    import chronicle_lsp.{module} as module
    original = module.{function}
    def die_once(*arguments):
        try:
            os.mkdir({str(folder / "died")!r})
        except FileExistsError:
            return original(*arguments)
        os._exit(9)
    module.{function} = die_once
""")
    monkeypatch.setenv("PYTHONPATH", str(folder))


def test_a_command_outlives_a_killed_worker(crowded, tmp_path, monkeypatch):
    kill_a_worker(tmp_path, monkeypatch, "index.settling", "trail_of")
    test_every_annotation_is_placed(crowded)


async def test_the_server_indexes_again_after_its_worker_is_killed(
    crowded, start_editor, tmp_path, monkeypatch
):
    kill_a_worker(tmp_path, monkeypatch, "index.indexing", "read_unread")
    editor = await start_editor(crowded.path)
    editor.open("é3.py")
    editor.open("moved.py")
    while not await editor.hover("moved.py", 2):
        await eventually(lambda seen=editor.changes_announced: editor.changes_announced > seen)
    assert editor.messages == ["A worker process was killed. A new one takes over."]
