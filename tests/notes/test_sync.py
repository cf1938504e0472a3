"""Two or three real clones of one remote."""

import json

import pytest

from chronicle_lsp.git.remote import Remote
from tests.support.clones import sync
from tests.support.repo import NOTES_REF, Repo
from tests.support.samples import v1_note, v1_region, v3_note, wisdom


def test_a_correction_survives_sync(ann, bob):
    connect = ann.annotate("client.py", "connect")
    assert sync(ann)["sent"] == {"annotations": 1, "corrections": 0, "notes": 1}
    assert bob.cli("sync", "pull") == "Received 1 annotation from origin.\n"
    bob.cli("flag", "client.py", "connect", "--reason", "Doubtful")
    assert sync(bob, ann)["received"]["corrections"] == 1
    assert ann.region(connect) == bob.region(connect)
    assert ann.region(connect)["confidence"] == 0.85


def test_a_remote_without_notes_is_normal_and_config_is_untouched(ann):
    config = ann.text(".git/config")
    assert "Received nothing" in ann.cli("init")
    assert "sent nothing" in ann.cli("sync")
    assert ann.text(".git/config") == config


def test_different_notes_on_one_commit_both_survive(ann, bob):
    ann.add_note(v1_note(v1_region("client.py", "connect", 5, 8, "From Ann"), summary="Ann's"))
    authored = {"source": "live", "author": "Bob B"}
    bob.add_note(v3_note(wisdom("From Bob", "client.py"), summary="Bob's", provenance=authored))
    sync(ann, bob, ann)
    for clone in (ann, bob):
        written = {it["intent"]: (it["author"], it["timestamp"][:10]) for it in clone.listed()}
        assert written == {
            "From Ann": ("Pat <pat@example.com>", "2026-03-01"),
            "From Bob": ("Bob B", "2026-03-02"),
        }
        note = clone.note()
        assert note["schema"] == "chronicle/v3"
        assert {note["summary"], *note["other_values"]["summary"]} == {"Ann's", "Bob's"}
    tips = ann.notes_tip, bob.notes_tip
    sync(ann, bob)
    assert (ann.notes_tip, bob.notes_tip) == tips


def test_a_note_that_is_not_json_survives_a_merge(ann, bob):
    ann.add_note("just some words")
    connect = bob.annotate("client.py", "connect")
    sync(ann, bob, ann)
    for clone in (ann, bob):
        assert clone.note()["unparsed"] == ["just some words"]
        assert clone.where(connect) == "client.py:5-8 current"


def test_concurrent_amendments_conflict_until_someone_has_seen_both(ann, bob):
    connect = ann.annotate("client.py", "connect")
    sync(ann, bob)
    for clone, text in ((ann, "Ann's view"), (bob, "Bob's view")):
        clone.cli("correct", "HEAD", "--region", connect, "--field", "intent", "--amend", text)
    assert sync(ann, bob, ann)["conflicts"] == [connect]
    (warning,) = ann.region(connect)["warnings"]
    assert "Ann's view" in warning and "Bob's view" in warning
    ann.cli("correct", "HEAD", "--region", connect, "--field", "intent", "--amend", "Agreed")
    sync(ann, bob)
    assert (bob.region(connect)["conflicts"], bob.region(connect)["current"]["intent"]) == (
        [],
        "Agreed",
    )


def test_a_flag_raised_elsewhere_at_the_same_time_stays_open(ann, bob):
    connect = ann.annotate("client.py", "connect")
    sync(ann, bob)
    bob.cli("flag", "--id", connect, "--reason", "Unseen")
    ann.cli("confirm", connect)
    sync(ann, bob, ann)
    assert len(ann.region(connect)["open_flags"]) == 1


def test_nothing_about_unpushed_code_goes_out(ann, bob, origin):
    connect = ann.annotate("client.py", "connect")
    user = ann.annotate("supervisor.py", "reconnect", "--depends-on", "client.py:connect")
    ann.git("switch", "--create", "private")
    ann.replace("client.py", "self.queue.drain()", "self.use_SECRET_protocol()")
    ann.commit({"plan.py": "def launch():\n    return 1\n"}, message="SECRET commit")
    ann.annotate("plan.py", "launch", intent="SECRET plan")
    ann.cli(
        "rethink", connect, "--correct", "--reasoning", "SECRET why", "--source", "s", "--cascade"
    )
    ann.write({"draft.py": "x = 1\n"})
    ann.annotate("draft.py", intent="SECRET pending")
    early = {"commit": "main", "summary": "s", "wisdom": [wisdom("SECRET live", "draft.py")]}
    ann.cli("annotate", "--json", json.dumps(early))

    result = sync(ann)
    assert result["sent"]["annotations"] == 2
    assert (result["held_back"]["annotations"], result["held_back"]["corrections"]) == (2, 2)
    assert "SECRET" not in origin.all_objects()
    assert origin.git("rev-list", "--count", NOTES_REF) == "1"
    sync(bob)
    assert bob.region(user)["open_flags"] == []

    ann.git("push", "origin", "private")
    assert sync(ann)["sent"] == {"annotations": 1, "corrections": 2, "notes": 2}
    assert "SECRET pending" not in origin.all_objects()


def test_each_remote_gets_only_the_notes_for_its_own_code(ann, origin):
    public = origin.clone("public", "--bare")
    ann.git("remote", "add", "public", str(public.path))
    ann.annotate("client.py", "connect", intent="Shared")
    ann.commit({"inner.py": "x = 1\n"})
    ann.annotate("inner.py", intent="INTERNAL")
    ann.git("push", "origin", "main")
    ann.cli("sync")
    assert "Held back 1 annotation" in ann.cli("sync", "--remote", "public")
    assert "INTERNAL" in origin.all_objects()
    assert "INTERNAL" not in public.all_objects()
    assert "origin, public" in ann.refused("sync", "--remote", "elsewhere")


def test_a_rebased_annotation_goes_out_on_its_new_commit(ann, bob, origin):
    ann.commit({"util.py": "def twice(value):\n    return value * 2\n"})
    twice, old = ann.annotate("util.py", "twice"), ann.head
    ann.git("commit", "--amend", "--message", "Reworded")
    ann.git("push")
    result = sync(ann)
    assert (result["sent"]["annotations"], result["held_back"]["annotations"]) == (1, 0)
    ann.cli("correct", old, "--region", twice, "--field", "intent", "--amend", "Doubles")
    assert sync(ann)["sent"]["corrections"] == 1
    assert ann.json("status")["unsent"] == 0
    bob.git("pull")
    sync(bob)
    assert (bob.region(twice)["commit"], bob.region(twice)["current"]["intent"]) == (
        ann.head,
        "Doubles",
    )


def test_git_chronicles_refspecs_do_not_erase_what_was_held_back(ann, bob):
    ann.git("config", "--add", "remote.origin.fetch", f"+{NOTES_REF}:{NOTES_REF}")
    ann.git("config", "--add", "remote.origin.push", NOTES_REF)
    bob.annotate("client.py", "publish")
    sync(bob)
    ann.annotate("client.py", "connect")
    ann.commit({"mine.py": "x = 1\n"})
    ann.annotate("mine.py")
    sync(ann)
    assert len(ann.listed()) == 3


def test_a_lost_race_is_retried(ann, bob, monkeypatch):
    ann.annotate("client.py", "connect")
    bob.annotate("client.py", "publish")
    push = Remote.push_notes

    def after_bob(remote, commit):
        monkeypatch.setattr(Remote, "push_notes", push)
        sync(bob)
        return push(remote, commit)

    monkeypatch.setattr(Remote, "push_notes", after_bob)
    assert sync(ann)["sent"]["annotations"] == 1
    sync(ann, bob)
    assert len(ann.listed()) == len(bob.listed()) == 2


def test_a_refused_push_says_why(ann, origin):
    origin.write({"hooks/pre-receive": "#!/bin/sh\necho notes are not allowed >&2\nexit 1\n"})
    (origin.path / "hooks/pre-receive").chmod(0o755)
    ann.annotate("client.py", "connect")
    assert "notes are not allowed" in ann.refused("sync", "push")


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_shallow_and_partial_clones(ann, origin, option):
    connect = ann.annotate("client.py", "connect")
    ann.replace("client.py", "timeout=30", "timeout=30, retries=2")
    ann.commit({"client.py": "# Moved down.\n" + ann.text("client.py")})
    ann.git("push")
    sync(ann)
    thin = origin.clone("thin", option)
    thin.cli("sync", "pull")
    objects = thin.git("count-objects", "-v")
    assert thin.where(connect) == "client.py:6-9 changed"
    assert thin.git("count-objects", "-v") == objects
    thin.cli("flag", "--id", connect, "--reason", "From a thin clone")
    thin.annotate("client.py", "publish")
    sync(thin, ann)
    assert (len(ann.region(connect)["open_flags"]), len(ann.listed())) == (1, 2)


def test_a_note_that_is_not_downloaded_is_never_overwritten(ann, origin):
    connect = ann.annotate("client.py", "connect")
    sync(ann)
    thin = origin.clone("thin", "--filter=blob:none")
    thin.git("fetch", "origin", f"{NOTES_REF}:{NOTES_REF}")
    assert "not downloaded" in thin.json("list")["problems"][0]["message"]
    assert "not downloaded" in thin.refused("annotate", "client.py", "publish", "--intent", "x")
    thin.cli("sync", "pull")
    assert thin.where(connect) == "client.py:5-8 current"


def test_status_says_what_is_unfetched_unsent_and_pending(ann):
    assert "have not been fetched" in ann.cli("status")
    ann.cli("sync", "pull")
    ann.annotate("client.py", "connect")
    ann.write({"new.py": "x = 1\n"})
    ann.annotate("new.py")
    status = ann.json("status")
    assert (status["never_fetched"], status["unsent"], status["pending"]) == (False, 1, 1)
    assert status["last_fetched"] and status["annotated_files"] == 1
    assert "Ready to send to origin: 1 annotation." in ann.cli("sync", "status")
    sync(ann)
    assert ann.json("status")["unsent"] == 0


def test_reads_under_a_stale_lock_log_no_failures_and_lose_nothing(ann):
    ann.write({"new.py": "a = 1\n"})
    pending = ann.annotate("new.py")
    brought = ann.commit({f".git/{NOTES_REF}.lock": ""})
    assert (ann.where(pending), ann.region(pending)["commit"]) == ("new.py current", None)
    assert not (ann.path / ".git/chronicle/failed.log").exists()
    ann.write({f".git/{NOTES_REF}.lock": None})
    assert ann.region(pending)["commit"] == brought


def test_an_unreadable_entry_on_an_unpushed_commit_stays_here(ann, origin):
    ann.commit({"plan.py": "x = 1\n"})
    ann.add_note(v1_note(v1_region("plan.py", "x", "one", "two", "SECRET plan")))
    assert sync(ann)["held_commits"] == [ann.head]
    assert "SECRET" not in origin.all_objects()


def test_a_correction_made_on_uncommitted_code_waits_for_it(ann, origin):
    connect = ann.annotate("client.py", "connect")
    ann.replace("client.py", "drain()", "flush_all()")
    ann.cli("confirm", connect, "--reason", "SECRET")
    assert sync(ann)["held_back"]["corrections"] == 1
    assert "SECRET" not in origin.all_objects()
    ann.commit()
    ann.git("push")
    assert sync(ann)["sent"]["corrections"] == 1


@pytest.mark.parametrize(
    ("key", "value", "is_healthy"),
    [
        ("fetch", "+refs/notes/*:refs/notes/*", False),
        ("fetch", "refs/notes/*:refs/notes/*", False),
        ("push", "refs/notes/*", False),
        ("mirror", "true", False),
        ("fetch", "+refs/notes/*:refs/notes/origin/*", True),
        ("push", "refs/heads/*", True),
    ],
)
def test_doctor_sees_settings_that_take_the_notes_along(ann, key, value, is_healthy):
    ann.git("config", "--add", f"remote.origin.{key}", value)
    assert (ann.run("doctor").exit_code == 0) == is_healthy


def test_sync_needs_a_remote(tmp_path):
    assert "has no remote" in Repo.init(tmp_path / "alone").refused("sync")
