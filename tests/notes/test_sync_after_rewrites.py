"""What is sent once history has been amended, rebased or squashed."""

import pytest

from tests.support.clones import sync
from tests.support.samples import v1_note


@pytest.mark.parametrize("folder", [".", "lib"])
def test_an_annotation_on_a_folder_outlives_an_amend(ann, folder):
    ann.commit({"lib/a.py": "a = 1\n"})
    ann.commit({"lib/b.py": "b = 1\n"})
    rule = ann.annotate(folder)
    ann.git("commit", "--amend", "--message", "Reworded")
    ann.git("push")
    assert (ann.region(rule)["state"], sync(ann)["sent"]["annotations"]) == ("current", 1)


def rewrite(clone, how):
    """Brings the branch `topic` to main, and pushes that, without the branch's commits."""
    if how == "amend":
        clone.git("commit", "--amend", "--message", "Reworded")
    clone.git("switch", "main")
    if how != "amend":
        clone.commit({"other.py": "x = 1\n"})
    if how == "rebase":
        clone.git("rebase", "main", "topic")
        clone.git("switch", "main")
    clone.git("merge", "--squash" if how == "squash" else "--ff-only", "topic")
    clone.commit()
    clone.git("push", "origin", "main")


@pytest.mark.parametrize("how", ["amend", "rebase", "squash"])
def test_an_annotation_on_a_new_folder_outlives_a_rewrite(ann, origin, how):
    ann.git("switch", "--create", "topic")
    ann.commit({"lib/a.py": "a = 1\n"})
    rule = ann.annotate("lib")
    rewrite(ann, how)
    assert ann.where(rule) == "lib current"
    result = sync(ann)
    assert (result["sent"]["annotations"], result["held_back"]["annotations"]) == (1, 0)
    for fresh in (origin.clone("fresh"), origin.clone("shallow", "--depth=1")):
        sync(fresh)
        assert fresh.where(rule) == "lib current"


@pytest.mark.parametrize("how", ["amend", "rebase", "squash"])
def test_a_retraction_of_deleted_code_follows_the_deletion(ann, bob, origin, how):
    reconnect = ann.annotate("supervisor.py", "reconnect")
    ann.git("switch", "--create", "topic")
    ann.commit({"supervisor.py": None})
    ann.cli("retract", reconnect, "--reason", "SECRET")
    assert ann.region(reconnect)["retracted"]
    assert not ann.region(reconnect, "--at", "main")["retracted"]
    assert sync(ann)["held_back"]["corrections"] == 1
    assert "SECRET" not in origin.all_objects()
    rewrite(ann, how)
    assert sync(ann)["sent"]["corrections"] == 1
    sync(bob)
    assert bob.where(reconnect) == "supervisor.py:1-4 current"
    bob.git("pull")
    assert bob.region(reconnect)["retracted"]


def test_a_correction_made_while_gone_survives_a_new_place(ann):
    reconnect, written_on = ann.annotate("supervisor.py", "reconnect"), ann.head
    ann.commit({"supervisor.py": None, "other.py": "x = 1\n"})
    ann.cli("correct", written_on, "--region", reconnect, "--field", "intent", "--amend", "Sets x")
    ann.cli("confirm", reconnect, "--path", "other.py", "--lines", "1")
    assert ann.read("other.py")[0]["current"]["intent"] == "Sets x"


def test_a_folder_of_the_same_name_does_not_adopt_an_annotation(ann, origin):
    ann.git("switch", "--create", "topic")
    ann.commit({"lib/a.py": "a = 1\n"})
    rule = ann.annotate("lib", intent="SECRET")
    ann.git("switch", "main")
    ann.commit({"lib/b.py": "b = 1\n"})
    ann.git("push")
    assert (ann.where(rule), sync(ann)["held_back"]["annotations"]) == ("elsewhere", 1)
    assert "SECRET" not in origin.all_objects()


def decide(clone, *scope):
    """A branch that changes `connect` and adds a folder, with a decision about `scope`."""
    clone.git("switch", "--create", "topic")
    clone.replace("client.py", "self.queue.drain()", "self.outbox.flush(wait=True)")
    clone.commit({"lib/a.py": "a = 1\n"})
    decisions = [{"what": "DECIDED", "why": "w", "scope": scope}]
    clone.add_note(v1_note(schema="chronicle/v2", decisions=decisions, context_level="inferred"))


@pytest.mark.parametrize("how", ["amend", "rebase", "squash"])
def test_an_entry_on_several_places_goes_out_after_a_rewrite(ann, bob, how):
    decide(ann, "supervisor.py", "client.py:connect", "lib/", "typo.py")
    rewrite(ann, how)
    result = sync(ann)
    assert (result["sent"]["annotations"], result["held_back"]["annotations"]) == (1, 0)
    bob.git("pull")
    sync(bob)
    shown = {it["file"]: (it["timestamp"][:10], it["confidence"]) for it in bob.listed()}
    assert shown == dict.fromkeys(["supervisor.py", "client.py", "lib"], ("2026-03-01", 0.8))


@pytest.mark.parametrize("private", ["client.py:connect", "lib", "."])
def test_an_entry_on_several_places_waits_for_all_of_them(ann, origin, private):
    decide(ann, "supervisor.py", private)
    ann.git("switch", "main")
    assert sync(ann)["held_back"]["annotations"] == 1
    assert "DECIDED" not in origin.all_objects()
