"""What was redacted stays erased, in every clone and every file of ours."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.clones import sync
from tests.support.repo import NOTES_REF
from tests.support.samples import wisdom


def files_with(clone, word):
    stored = (it for it in (clone.path / ".git/chronicle").rglob("*") if it.is_file())
    return [it.name for it in stored if word.encode() in it.read_bytes()]


def test_a_redaction_wins_every_merge(ann, bob, origin):
    leaked = ann.annotate("client.py", "connect", intent="The token is hunter2")
    sync(ann, bob)
    bob.cli("flag", "--id", leaked, "--reason", "Is hunter2 still valid?")
    assert bob.json("search", "hunter2")["regions"]
    ann.cli("redact", leaked)
    sync(bob, ann, bob)
    for clone in (ann, bob, origin):
        assert "hunter2" not in json.dumps(clone.note())
    for clone in (ann, bob):
        assert clone.read("client.py") == clone.json("search", "hunter2")["regions"] == []
        assert "hunter2" not in clone.cli("history", leaked) + clone.cli("export")
        assert clone.json("doctor")["healthy"]


def test_what_was_redacted_before_a_sync_never_leaves(ann, origin):
    ann.cli("redact", ann.annotate("client.py", "connect", intent="The token is hunter2"))
    sync(ann)
    assert "hunter2" not in origin.all_objects()
    assert files_with(ann, "hunter2") == []


@pytest.mark.parametrize("route", ["sync", "git fetch"])
@pytest.mark.parametrize("secret", ["annotation", "summary"])
def test_a_redaction_from_elsewhere_leaves_no_words_in_the_index(ann, bob, secret, route):
    kept = ann.annotate("supervisor.py", "reconnect")
    if secret == "summary":
        ann.cli("annotate", "--summary", "The token is hunter2")
        target = ["--summary", "HEAD"]
    else:
        target = [ann.annotate("client.py", "connect", intent="The token is hunter2")]
    sync(ann, bob)
    assert "The token is" in bob.cli("search", "hunter2")
    # As a running server would, this keeps the write-ahead log from being removed.
    with closing(sqlite3.connect(bob.path / ".git/chronicle/index.sqlite")) as server:
        server.execute("SELECT * FROM meta").fetchall()
        assert files_with(bob, "hunter2")
        ann.cli("redact", *target)
        sync(ann)
        if route == "sync":
            bob.cli("sync", "pull")
        else:
            bob.git("fetch", "origin", f"{NOTES_REF}:{NOTES_REF}")
            bob.read("client.py")
        assert files_with(bob, "hunter2") == []
    assert [it["id"] for it in bob.listed()] == [kept]


def test_a_copy_of_what_someone_else_redacted_is_not_sent(ann, bob, origin):
    ann.git("switch", "--create", "topic")
    ann.commit({"util.py": "def twice(value):\n    return value * 2\n"})
    leaked = ann.annotate("util.py", "twice", intent="The token is hunter2")
    ann.git("push", "origin", "topic")
    sync(ann, bob)
    bob.git("fetch")
    bob.git("merge", "--squash", "origin/topic")
    bob.commit(message="Squashed")
    bob.git("push")
    ann.cli("redact", leaked)
    sync(ann)
    bob.cli("sync", "push")
    assert origin.git("grep", "hunter2", NOTES_REF, check=False) == ""


def test_a_repair_does_not_bring_back_what_was_redacted_while_pending(ann, origin):
    ann.write({"new.py": "a = 1\nb = 2\n"})
    leaked = ann.annotate("new.py", "--lines", "1", intent="The token is hunter2")
    kept = ann.annotate("new.py", "--lines", "2")
    ann.commit()
    ann.git("push")
    ann.write({f".git/{NOTES_REF}.lock": ""})
    ann.cli("redact", leaked)
    assert files_with(ann, "hunter2") == []
    ann.cli("doctor", "--repair")
    sync(ann)
    assert [it["id"] for it in ann.listed()] == [kept]
    assert "hunter2" not in origin.all_objects()


def test_a_redaction_takes_the_annotation_out_of_failed_writes(ann):
    leaked = ann.annotate("client.py", "connect", intent="The token is hunter2")
    ann.write({f".git/{NOTES_REF}.lock": ""})
    ann.refused("flag", "--id", leaked, "--reason", "Doubtful")
    assert "failed.log" in files_with(ann, "hunter2")
    ann.write({f".git/{NOTES_REF}.lock": None})
    ann.cli("redact", leaked)
    assert files_with(ann, "hunter2") == []


def test_a_redacted_summary_stays_erased_and_its_annotations_stay(ann, bob, origin):
    said = {"summary": "hunter2", "wisdom": [wisdom("hunter2 again"), wisdom("Kept", "client.py")]}
    ann.cli("annotate", "--json", json.dumps(said))
    sync(ann, bob)
    bob.annotate("client.py", "connect", intent="Also kept")
    ann.cli("redact", "--summary", "HEAD")
    sync(bob, ann, bob)
    for clone in (ann, bob, origin):
        assert "hunter2" not in json.dumps(clone.note())
        assert {it["intent"] for it in clone.listed()} == {"Kept", "Also kept"}
        assert clone.json("doctor")["healthy"]
    assert "was redacted" in bob.json("annotate", "--summary", "Another")["warnings"][0]
    assert "has no note" in ann.refused("redact", "--summary", ann.commit())
