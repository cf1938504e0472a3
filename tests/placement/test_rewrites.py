"""Rewritten history, other branches, and code that is not committed yet. No hooks are involved."""

import pytest

from tests.support.repo import NOTES_REF
from tests.support.samples import CLIENT, SUPERVISOR, v1_note, v1_region

WITH_RETRY = CLIENT.replace(
    "        self.socket.handshake(self.credentials)\n",
    "        for attempt in range(MAX_ATTEMPTS):\n"
    "            if self.socket.handshake(self.credentials):\n"
    "                return attempt\n",
)


@pytest.fixture(params=["ours", "git-chronicle's"])
def feature(request, ann):
    """A branch that changes `connect`, with an annotation on its new version."""
    ann.git("switch", "--create", "feature")
    ann.commit({"client.py": WITH_RETRY})
    if request.param == "ours":
        ann.annotate("client.py", "connect")
    else:
        ann.add_note(v1_note(v1_region("client.py", "connect", 5, 10), commit=ann.head))
    ann.id = ann.listed()[0]["id"]
    return ann


def main_moves_on(repo):
    repo.git("switch", "main")
    repo.commit({"client.py": "# Licence\n# text\n" + CLIENT})


def test_an_unmerged_branchs_annotation_is_not_on_the_old_version(feature):
    feature.git("switch", "main")
    assert feature.where(feature.id) == "elsewhere"
    feature.commit({"client.py": CLIENT.replace("timeout=30", "timeout=45")})
    assert feature.where(feature.id) == "elsewhere"
    feature.git("switch", "feature")
    assert feature.where(feature.id) == "client.py:5-10 current"


def test_amend(feature):
    feature.replace("client.py", "return attempt", "return attempt + 1")
    feature.git("commit", "--all", "--amend", "--no-edit")
    assert feature.where(feature.id) == "client.py:5-10 changed"


@pytest.mark.parametrize("copy_notes", [False, True])
def test_rebase(feature, copy_notes):
    if copy_notes:
        feature.git("config", "notes.rewriteRef", NOTES_REF)
    main_moves_on(feature)
    feature.git("rebase", "main", "feature")
    assert feature.where(feature.id) == "client.py:7-12 current"


def test_cherry_pick_and_then_revert(feature):
    main_moves_on(feature)
    feature.git("cherry-pick", "feature")
    assert feature.where(feature.id) == "client.py:7-12 current"
    feature.git("revert", "--no-edit", "HEAD")
    assert feature.where(feature.id) == "client.py:7-10 changed"


def test_fixup_keeps_the_annotations_of_every_folded_commit(feature):
    feature.git("config", "notes.rewriteRef", NOTES_REF)
    feature.replace("client.py", "queue.size()", "queue.length")
    feature.git("commit", "--all", "--fixup", "HEAD")
    publish = feature.annotate("client.py", "publish")
    feature.git("-c", "sequence.editor=true", "rebase", "--interactive", "--autosquash", "main")
    assert feature.where(feature.id) == "client.py:5-10 current"
    assert feature.where(publish) == "client.py:12-14 current"
    feature.cli("correct", "HEAD", "--region", publish, "--field", "intent", "--amend", "Queues")
    assert len(feature.note()["regions"]) == 2


@pytest.mark.parametrize("options", [[], ["--depth=1"]])
@pytest.mark.parametrize("edited", ["never", "later in the branch", "after the merge"])
def test_a_squash_merge_seen_from_a_clone_that_never_had_the_branch(ann, origin, edited, options):
    ann.git("switch", "--create", "feature")
    ann.commit({"client.py": WITH_RETRY})
    connect = ann.annotate("client.py", "connect")
    if edited == "later in the branch":
        ann.commit({"client.py": WITH_RETRY.replace("return attempt", "return True")})
    ann.git("push", "origin", "feature")
    ann.cli("sync")
    main_moves_on(ann)
    ann.git("merge", "--squash", "feature")
    ann.commit()
    if edited == "after the merge":
        ann.replace("client.py", "timeout=30", "timeout=45")
        ann.commit()
    ann.git("push", "origin", "main", ":feature")

    fresh = origin.clone("fresh", *options)
    fresh.cli("sync", "pull")
    assert not fresh.git("cat-file", "-t", ann.git("rev-parse", "feature"), check=False)
    assert fresh.where(connect) == f"client.py:7-12 {'current' if edited == 'never' else 'changed'}"


@pytest.mark.parametrize("options", [[], ["--depth=1"]])
def test_a_clone_without_the_branch_does_not_show_its_annotation(ann, origin, options):
    ann.git("switch", "--create", "feature")
    ann.commit({"client.py": CLIENT.replace("timeout=30", "timeout=5")})
    connect = ann.annotate("client.py", "connect")
    ann.git("push", "origin", "feature")
    ann.cli("sync")
    main_moves_on(ann)
    ann.git("push", "origin", "main")
    fresh = origin.clone("fresh", "--single-branch", *options)
    fresh.cli("sync", "pull")
    assert fresh.where(connect) == "elsewhere"


def test_an_adopted_annotation_outlives_pruning(feature):
    main_moves_on(feature)
    feature.git("merge", "--squash", "feature")
    feature.commit()
    feature.cli("sync", "pull")
    feature.git("branch", "-D", "feature")
    feature.git("reflog", "expire", "--expire=now", "--all")
    feature.git("gc", "--quiet", "--prune=now")
    feature.git("notes", "--ref=chronicle", "prune")
    assert feature.where(feature.id) == "client.py:7-12 current"
    assert feature.note()["regions"][0]["lines"] == {"start": 7, "end": 12}


def test_a_correction_on_changed_code_follows_that_code(broker):
    def intent():
        return broker.region(broker.connect)["current"]["intent"]

    broker.git("switch", "--create", "feature")
    broker.write({"client.py": WITH_RETRY})
    for text in ("Retries", "Retries the handshake"):
        broker.cli(
            "rethink",
            broker.connect,
            "--correct",
            "--reasoning",
            "r",
            "--source",
            "s",
            "--set",
            f"intent={text}",
        )
    assert (intent(), broker.where(broker.connect)) == (
        "Retries the handshake",
        "client.py:5-10 current",
    )
    broker.commit()
    broker.git("switch", "main")
    assert (intent(), broker.where(broker.connect)) == (
        "Opens the broker connection",
        "client.py:5-8 current",
    )
    broker.git("merge", "--squash", "feature")
    broker.commit()
    assert (intent(), broker.where(broker.connect)) == (
        "Retries the handshake",
        "client.py:5-10 current",
    )


def test_a_flag_and_a_change_to_current_code_count_on_every_branch(broker):
    broker.git("switch", "--create", "feature")
    broker.commit({"other.py": "x = 1\n"})
    broker.cli("correct", "main", "--region", "connect", "--field", "intent", "--amend", "Dials")
    broker.commit({"client.py": WITH_RETRY})
    broker.cli("flag", "--id", broker.connect, "--reason", "Doubtful")
    broker.git("switch", "main")
    region = broker.region(broker.connect)
    assert (region["current"]["intent"], len(region["open_flags"])) == ("Dials", 1)


def test_pending_until_its_lines_are_committed(broker):
    broker.write({"client.py": WITH_RETRY})
    tip, pending = (
        broker.notes_tip,
        broker.json("annotate", "client.py", "connect", "--intent", "Retries"),
    )
    assert pending["commit"] is None
    broker.cli("flag", "--id", pending["id"], "--reason", "Early doubt")
    (broker.path / ".git/chronicle/index.sqlite").unlink()
    assert broker.where(pending["id"]) == "client.py:5-10 current"

    broker.git("stash")
    broker.commit({"other.py": "x = 1\n"})
    assert (broker.where(pending["id"]), broker.notes_tip) == ("elsewhere", tip)
    broker.git("stash", "pop")
    brought = broker.commit({"client.py": "# New\n" + WITH_RETRY})
    broker.commit({"other.py": "x = 2\n"})
    assert broker.region(pending["id"])["commit"] == brought
    (stored,) = broker.note(brought)["regions"]
    assert (stored["lines"], stored["corrections"][0]["reason"]) == (
        {"start": 6, "end": 11},
        "Early doubt",
    )
    assert broker.json("status")["pending"] == 0


def test_pending_code_that_is_edited_before_it_is_committed(broker):
    broker.replace("client.py", "timeout=30", "timeout=45")
    pending = broker.annotate("client.py", "--lines", "7")
    broker.replace("client.py", "timeout=45", "timeout=50")
    assert broker.where(pending) == "client.py:7-7 changed"
    brought = broker.commit()
    assert (broker.where(pending), broker.region(pending)["commit"]) == (
        "client.py:7-7 changed",
        brought,
    )


def test_pending_before_the_first_commit_and_renamed_before_it(repo):
    repo.write({"client.py": CLIENT})
    pending = repo.annotate("client.py", "connect")
    assert repo.where(pending) == "client.py:5-8 current"
    first = repo.commit({"client.py": None, "link.py": CLIENT})
    assert (repo.where(pending), repo.region(pending)["commit"]) == ("link.py:5-8 current", first)


@pytest.mark.parametrize(
    ("committed", "is_attached"), [(CLIENT + SUPERVISOR * 5, True), (SUPERVISOR, False)]
)
def test_pending_on_a_new_file_that_grows_or_is_replaced(repo, committed, is_attached):
    repo.write({"new.py": CLIENT})
    pending = repo.annotate("new.py")
    repo.commit({"new.py": committed})
    assert repo.where(pending) == ("new.py changed" if is_attached else "elsewhere")
    assert bool(repo.notes_tip) == is_attached


def test_pending_outlives_its_worktree(broker, tmp_path):
    broker.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    linked = type(broker)(tmp_path / "linked")
    linked.write({"client.py": WITH_RETRY})
    pending = linked.annotate("client.py", "connect")
    assert broker.where(pending) == "elsewhere"
    broker.git("worktree", "remove", "--force", str(linked.path))
    broker.commit({"client.py": WITH_RETRY})
    assert broker.where(pending) == "client.py:5-10 current"


def test_committed_code_in_an_edited_file_is_not_pending(broker):
    broker.write({"client.py": "# Unsaved elsewhere\n" + CLIENT})
    annotated = broker.json("annotate", "client.py", "publish", "--intent", "Queues")
    assert annotated["commit"] == broker.head
    assert broker.note()["regions"][-1]["lines"] == {"start": 10, "end": 12}


@pytest.mark.parametrize("stashed", [False, True])
def test_pending_while_only_some_of_its_lines_are_committed(ann, origin, stashed):
    first_half = CLIENT.replace("drain()", "drain(wait=True)")
    whole = first_half.replace("self.credentials", "decrypt(self.credentials, MASTER_KEY)")
    ann.write({"client.py": whole})
    pending = ann.annotate("client.py", "connect", intent="SECRET")
    ann.commit({"client.py": first_half})
    ann.write({"client.py": whole})
    if stashed:
        ann.git("stash")
    ann.git("push")
    assert ann.json("sync")["pending"] == 1
    assert "SECRET" not in origin.all_objects()
    brought = ann.commit({"client.py": whole})
    assert ann.region(pending)["commit"] == brought


@pytest.mark.parametrize("has_the_branch", [True, False])
def test_a_branch_that_moved_and_edited_code_is_not_on_the_old_file(
    ann, origin, monkeypatch, has_the_branch
):
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        ann.commit({"client.py": "# Licence\n" + CLIENT})
    ann.git("switch", "--create", "feature")
    ann.commit({"client.py": None, "link.py": CLIENT.replace("timeout=30", "timeout=5")})
    connect = ann.annotate("link.py", "connect")
    ann.git("push", "origin", "main", "feature")
    ann.cli("sync")
    fresh = origin.clone("fresh", *([] if has_the_branch else ["--single-branch"]))
    fresh.cli("sync", "pull")
    assert fresh.where(connect) == "elsewhere"

    ann.commit({"link.py": None, "net.py": CLIENT.replace("timeout=30", "timeout=5, retry=1")})
    ann.git("switch", "main")
    ann.git("merge", "--squash", "feature")
    ann.commit()
    ann.git("push", "origin", "main")
    fresh.git("pull")
    assert fresh.where(connect) == "net.py:5-8 changed"


def test_stashed_pending_code_is_not_shown_on_another_committed_edit(broker):
    broker.write({"client.py": WITH_RETRY})
    pending = broker.annotate("client.py", "connect")
    broker.git("stash")
    broker.commit({"client.py": CLIENT.replace("drain()", "flush_all(now=True)")})
    assert broker.where(pending) == "elsewhere"
