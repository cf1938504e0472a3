"""Races, crashes, odd repositories and other tools: an acknowledged write is never lost."""

import asyncio
import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from chronicle_lsp.git.repository import Repository
from tests.support.programs import missing, require_program
from tests.support.repo import NOTES_REF, Repo
from tests.support.samples import CLIENT, v1_note, v3_note, wisdom

# Runs commands in one process, saying which succeeded. `{}` in an argument is the round's number.
LOOP = """
import contextlib, io, sys
from chronicle_lsp.cli.main import cli
print("ready", flush=True)
for number in range(int(sys.argv[1])):
    with contextlib.redirect_stdout(io.StringIO()):
        failed = [cli([it.format(number) for it in command.split()], standalone_mode=False) for command in sys.argv[2:]]
    if not any(failed):
        print(number, flush=True)
"""


def start_loop(repo, rounds, *commands):
    arguments = [sys.executable, "-c", LOOP, str(rounds), *commands]
    process = subprocess.Popen(
        arguments, cwd=repo.path, stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    assert process.stdout.readline() == "ready\n"
    return process


def reasons(repo, annotation):
    return [flag["correction_text"] for flag in repo.region(annotation)["open_flags"]]


async def test_eight_processes_make_400_writes(broker, start_editor):
    editors = [await start_editor(broker.path) for _ in range(2)]
    loops = [
        start_loop(broker, 50, f"flag --id {broker.connect} --reason {n}-{{}}") for n in range(6)
    ]

    async def flag_from(editor, name):
        for number in range(50):
            target = {"uri": editor.uri("client.py"), "id": broker.connect}
            await editor.execute("chronicle.flag", **target, reason=f"{name}-{number}")

    await asyncio.gather(*(flag_from(editor, name) for name, editor in enumerate(editors, 6)))
    assert [len(loop.communicate()[0].split()) for loop in loops] == [50] * 6
    assert sorted(reasons(broker, broker.connect)) == sorted(
        f"{n}-{it}" for n in range(8) for it in range(50)
    )


def test_a_write_that_loses_a_race_with_git_is_applied_again(broker, monkeypatch):
    swap, other = Repository.swap_ref, broker.commit()

    def after_git(*arguments):
        monkeypatch.setattr(Repository, "swap_ref", swap)
        broker.add_note(v3_note(wisdom("Got in first", "client.py")), other)
        return swap(*arguments)

    monkeypatch.setattr(Repository, "swap_ref", after_git)
    broker.cli("flag", "--id", broker.connect, "--reason", "Second")
    assert (reasons(broker, broker.connect), len(broker.listed())) == (["Second"], 3)


@pytest.mark.parametrize("also", ["", "sync", "list"], ids=["write", "sync", "index build"])
def test_kill_at_random_points(ann, origin, also):
    connect, dice, acknowledged = ann.annotate("client.py", "connect"), random.Random(also), set()
    for trial in range(6):
        if also == "list":
            for file in ann.path.glob(".git/chronicle/index.*"):
                file.unlink()
        commands = [f"flag --id {connect} --reason {trial}-{{}}", *filter(None, [also])]
        loop = start_loop(ann, 1000, *commands)
        first = loop.stdout.readline() if also != "list" else ""
        time.sleep(dice.uniform(0, 0.8 if also == "list" else 0.2))
        os.killpg(loop.pid, signal.SIGKILL)
        acknowledged |= {f"{trial}-{it}" for it in (first + loop.communicate()[0]).split()}

        ann.git("fsck", "--no-dangling")
        assert acknowledged <= set(reasons(ann, connect))
        (origin.path / f"{NOTES_REF}.lock").unlink(
            missing_ok=True
        )  # A real server is not killed with us.
        for command in (["flag", "--id", connect, "--reason", "next"], ["sync"]):
            if (result := ann.run(*command)).exit_code:
                assert "doctor" in result.stderr
                ann.cli("doctor", "--repair")
                ann.cli(*command)
    assert acknowledged <= {it["reason"] for it in origin.note()["regions"][0]["corrections"]}


def test_a_stale_lock_fails_the_write_and_doctor_applies_it(broker):
    broker.write({f".git/{NOTES_REF}.lock": ""})
    assert "doctor --repair" in broker.refused("flag", "--id", broker.connect, "--reason", "Kept")
    assert [
        it["check"] for it in json.loads(broker.run("doctor", "--json").stdout)["findings"]
    ] == ["stale_lock", "failed_write"]
    assert broker.json("doctor", "--repair")["healthy"]
    assert (reasons(broker, broker.connect), broker.json("doctor")["findings"]) == (["Kept"], [])


def run_restricted(repo, *arguments, prefix=(), **options):
    command = [*prefix, "git-chronicle", *arguments]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True, **options)


@pytest.mark.parametrize("has_index", [True, False])
def test_a_read_only_repository(broker, has_index):
    broker.commit({"client.py": "# Moved.\n" + CLIENT})
    if not has_index:
        subprocess.run(["rm", "-r", broker.path / ".git/chronicle"], check=True)
    # Root writes anywhere unless it gives that up.
    prefix = (
        [require_program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    )
    subprocess.run(["chmod", "-R", "a-w", broker.path], check=True)
    try:
        read = run_restricted(broker, "read", "client.py", prefix=prefix)
        flag = run_restricted(broker, "flag", "client.py", "--reason", "x", prefix=prefix)
    finally:
        subprocess.run(["chmod", "-R", "u+w", broker.path], check=True)
    assert json.loads(read.stdout)["regions"][0]["lines"]["start"] == 6
    assert flag.returncode == 1 and "Internal" not in flag.stderr
    assert "Permission denied" in flag.stderr or "readonly" in flag.stderr
    assert reasons(broker, broker.connect) == []


def test_a_full_disk(broker):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    tip = broker.notes_tip
    flag = run_restricted(broker, "flag", "client.py", "--reason", "x", preexec_fn=no_room)
    assert (flag.returncode, broker.notes_tip) == (1, tip)
    assert "Traceback" not in flag.stderr and "Internal" not in flag.stderr
    assert (
        "Opens the broker" in run_restricted(broker, "read", "client.py", preexec_fn=no_room).stdout
    )
    broker.git("fsck", "--no-dangling")
    broker.cli("flag", "client.py", "--reason", "Room again")


@pytest.mark.parametrize(
    "damage",
    [
        lambda it: b"",
        lambda it: b"garbage" * 99,
        lambda it: it[:5000],
        lambda it: it[:4096] + b"\xff" * (len(it) - 4096),
    ],
)
def test_a_damaged_index_is_rebuilt_silently(broker, damage):
    expected = run_restricted(broker, "list").stdout
    fresh = broker.clone("fresh")
    fresh.cli("sync", "pull")
    copy = Repo(broker.path.with_name("copy"))
    subprocess.run(["cp", "-r", fresh.path, copy.path], check=True)
    run_restricted(copy, "list")
    index = copy.path / ".git/chronicle/index.sqlite"
    index.write_bytes(damage(index.read_bytes()))
    listed = run_restricted(copy, "list")
    assert (listed.stdout, listed.stderr) == (expected, "")


def test_gc_takes_nothing(broker):
    broker.write({"new.py": "def fresh():\n    return 1\n"})
    pending = broker.annotate("new.py", "fresh")
    broker.git("gc", "--quiet", "--prune=now")
    broker.cli("flag", "client.py", "--reason", "After gc")
    assert (broker.where(pending), reasons(broker, broker.connect)) == (
        "new.py:1-2 current",
        ["After gc"],
    )


async def test_a_reftable_repository(tmp_path, monkeypatch, start_editor):
    monkeypatch.setenv(
        "PATH", f"{Path(require_program('git')).parent}{os.pathsep}{os.environ['PATH']}"
    )
    if subprocess.run(
        ["git", "init", "--ref-format=reftable", tmp_path / "probe"], capture_output=True
    ).returncode:
        missing("a git with reftable")
    repo = Repo.init(tmp_path / "repo", "--ref-format=reftable")
    repo.commit({"client.py": CLIENT})
    connect = repo.annotate("client.py", "connect")
    editor = await start_editor(repo.path)
    editor.open("client.py")
    await editor.expect("client.py")
    repo.cli("flag", "--id", connect, "--reason", "Doubtful")
    await editor.expect("client.py", "5 flagged")
    assert repo.json("doctor")["healthy"]


def test_a_bare_repository(origin):
    connect = origin.annotate("client.py", "connect")
    origin.cli("flag", "client.py", "connect", "--reason", "Doubtful")
    assert (origin.where(connect), reasons(origin, connect)) == (
        "client.py:5-8 current",
        ["Doubtful"],
    )


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "status",
        "doctor",
        "export",
        "init",
        "read a.py",
        "history a.py",
        "deps a.py",
        "search a",
    ],
)
def test_an_unborn_head(repo, command):
    assert repo.run(*command.split()).exit_code == 0


def test_a_sha256_repository_gets_one_clear_message(tmp_path):
    assert "only SHA-1" in Repo.init(tmp_path / "new", "--object-format=sha256").run("list").stderr


def test_a_shared_repository_stays_writable_by_its_group(tmp_path):
    repo = Repo.init(tmp_path / "shared", "--shared=group")
    repo.commit({"client.py": CLIENT})
    previous = os.umask(0o077)
    try:
        repo.annotate("client.py", "connect")
        repo.listed()
    finally:
        os.umask(previous)
    made = [*repo.path.glob(".git/chronicle/*"), *repo.path.glob(".git/objects/??")]
    assert all(it.stat().st_mode & 0o060 == 0o060 for it in made)


def as_git_chronicle_rewrites(note):
    """Its `flag` keeps only the keys that it knows, and appends a correction."""
    known = {
        "file",
        "ast_anchor",
        "lines",
        "intent",
        "reasoning",
        "constraints",
        "semantic_dependencies",
        "tags",
    }
    kept = (
        "field",
        "correction_type",
        "reason",
        "target_value",
        "replacement",
        "timestamp",
        "author",
    )
    regions = [
        {key: value for key, value in region.items() if key in known}
        | {
            "corrections": [
                {key: it[key] for key in kept if it[key]} for it in region.get("corrections", [])
            ]
        }
        for region in note["regions"]
    ]
    flag = {
        "field": "region",
        "correction_type": "flag",
        "reason": "Theirs",
        "timestamp": "2099-01-01T00:00:00+00:00",
        "author": "Sam",
    }
    regions[0]["corrections"].append(flag)
    return note | {"regions": regions}


@pytest.mark.parametrize("keep_index", [True, False])
def test_keys_that_git_chronicle_strips_are_restored_at_once(broker, keep_index):
    broker.cli("flag", "--id", broker.connect, "--reason", "Answered")
    broker.cli(
        "rethink",
        broker.connect,
        "--correct",
        "--reasoning",
        "r",
        "--source",
        "s",
        "--set",
        "tags=[]",
    )
    broker.add_note(as_git_chronicle_rewrites(broker.note()))
    if not keep_index:
        (broker.path / ".git/chronicle/index.sqlite").unlink()
    assert reasons(broker, broker.connect) == ["Theirs"]
    assert broker.region(broker.connect)["current"]["tags"] == []
    assert [("pin" in it, len(it["corrections"])) for it in broker.note()["regions"]] == [
        (True, 3),
        (True, 0),
    ]


@pytest.mark.parametrize(
    "overwrite",
    [
        lambda repo: repo.add_note(v3_note(wisdom("Theirs", "client.py"))),
        lambda repo: repo.git("notes", "--ref=chronicle", "remove", "HEAD"),
        lambda repo: repo.git("update-ref", NOTES_REF, f"{NOTES_REF}~1"),
    ],
    ids=["replaced", "removed", "ref reset"],
)
def test_doctor_restores_what_another_tool_overwrote(broker, overwrite):
    broker.cli("flag", "--id", broker.connect, "--reason", "Precious")
    overwrite(broker)
    theirs = {it["id"] for it in broker.listed()}
    assert "Another tool overwrote" in broker.run("doctor").stdout
    broker.cli("doctor", "--repair")
    assert reasons(broker, broker.connect) == ["Precious"]
    assert {it["id"] for it in broker.listed()} == {broker.connect, broker.reconnect, *theirs}
    assert broker.json("doctor")["findings"] == []


def test_doctor_removes_only_git_chronicles_refspecs_and_hook_blocks(ann, tmp_path):
    block = "# --- chronicle hook begin ---\ngit-chronicle hook x\n# --- chronicle hook end ---\n"
    ann.write(
        {
            ".git/hooks/post-commit": f"#!/bin/sh\n{block}",
            ".git/hooks/post-rewrite": f"#!/bin/sh\nmine\n{block}",
        }
    )
    ann.add_note(v1_note())
    config = ann.text(".git/config")
    for ref in (NOTES_REF, f"{NOTES_REF}-knowledge"):
        ann.git("config", "--add", "remote.origin.fetch", f"{ref}:{ref}")
        ann.git("config", "--add", "remote.origin.push", ref)
    assert ann.run("doctor").exit_code == 1
    assert len(ann.json("doctor", "--repair")["findings"]) == 6
    assert ann.text(".git/config") == config
    assert ann.text(".git/hooks/post-rewrite") == "#!/bin/sh\nmine\n"
    assert not (ann.path / ".git/hooks/post-commit").exists()

    ann.write({"../everyones/pre-commit": block})
    ann.git("config", "core.hooksPath", str(tmp_path / "everyones"))
    assert "by hand" in ann.run("doctor", "--repair").stdout
    assert ann.text("../everyones/pre-commit") == block
