import json
import os
import subprocess

import pytest

from tests.support.samples import CLIENT, v1_note, v1_region


def rethink(repo, target, *options):
    sources = ("--sources", '["release notes"]')
    return repo.json(
        "rethink", target, "--correct", "--reasoning", "It changed", *sources, *options
    )


def flagged(repo):
    return {it["id"] for it in repo.listed("--flagged")}


def test_rethinks_form_a_chain_and_close_flags(broker):
    broker.cli(
        "rethink",
        "client.py:6",
        "--mark",
        "--reasoning",
        "Check",
        "--type",
        "research",
        "--for",
        "sam",
    )
    (marked,) = broker.listed("--marked-for", "sam")
    assert (marked["id"], marked["open_flags"][0]["mark_type"]) == (broker.connect, "research")

    first = rethink(
        broker, broker.connect[:5], "--set", "intent=Dials", "--set", 'constraints=["a=b"]'
    )
    second = rethink(broker, broker.connect, "--set", "intent=Dials out", "--source", "a test")[
        "correction"
    ]
    assert (first["success"], first["derivatives_flagged"]) == (True, 0)
    first = first["correction"]
    assert first["previous_state"]["intent"] == "Opens the broker connection"
    assert first["new_state"]["constraints"] == [{"text": "a=b", "source": "author"}]
    assert (first["corrects_previous"], second["corrects_previous"]) == (None, first["id"])
    assert second["previous_state"] == first["new_state"]
    assert (second["sources"], second["initiated_by"]) == (
        ["release notes", "a test"],
        "Pat <pat@example.com>",
    )

    region = broker.region(broker.connect)
    assert (region["intent"], region["current"]) == (
        "Opens the broker connection",
        second["new_state"],
    )
    assert (region["open_flags"], region["confidence"]) == ([], 1.0)
    chain = broker.json("history", broker.connect)["corrections"]
    assert [event["action"] for event in chain] == ["flag", "rethink", "rethink"]


@pytest.fixture
def web(broker):
    """connect <- reconnect <- watch <- report, and connect depends on report: a cycle."""
    broker.commit(
        {"ops.py": "def watch():\n    pass\n\ndef report():\n    pass\n\ndef idle():\n    pass\n"}
    )
    broker.watch = broker.annotate("ops.py", "watch", "--depends-on", "supervisor.py:reconnect")
    broker.report = broker.annotate("ops.py", "report", "--related", broker.watch)
    broker.idle = broker.annotate(
        "ops.py", "idle", "--depends-on", "client.py:publish", intent="Never calls connect"
    )
    rethink(broker, broker.connect, "--set", 'semantic_dependencies=["ops.py:report:for logs"]')
    return broker


def test_a_cascade_is_transitive_safe_against_cycles_and_one_commit(web):
    web.cli("flag", "--id", web.watch, "--reason", "An earlier doubt")
    before = web.notes_tip
    reply = rethink(web, web.connect, "--cascade")
    assert reply["derivatives_flagged"] == 3
    assert flagged(web) == {web.reconnect, web.watch, web.report}
    assert web.git("rev-parse", f"{web.notes_tip}^") == before
    earlier, raised = web.region(web.watch)["open_flags"]
    assert (earlier["correction_text"], raised["spawned_by"]) == (
        "An earlier doubt",
        reply["correction"]["id"],
    )
    assert rethink(web, web.idle, "--cascade")["derivatives_flagged"] == 0


def test_depth_and_dry_run(web):
    before = web.notes_tip
    preview = rethink(web, web.connect, "--cascade", "--dry-run")
    assert (preview["derivatives_flagged"], web.notes_tip) == (3, before)
    assert [it["id"] for it in preview["mentions"]] == [web.idle]
    rethink(web, web.connect, "--cascade", "--depth", "1")
    assert flagged(web) == {web.reconnect}


def test_a_dependency_follows_its_target_to_another_file_and_name(broker):
    broker.commit({"client.py": None, "link.py": CLIENT.replace("def connect", "def connect_now")})
    newer = broker.annotate("link.py", "connect_now")
    assert [it["id"] for it in broker.json("deps", "link.py", "connect_now")["regions"]] == [
        broker.reconnect
    ]
    assert rethink(broker, broker.connect, "--cascade")["derivatives_flagged"] == 1
    assert broker.json("deps", "link.py", "publish")["regions"] == []
    broker.commit({"link.py": None, "net.py": CLIENT})
    assert rethink(broker, newer, "--cascade")["derivatives_flagged"] == 1


def test_git_chronicles_related_annotations_cascade(repo):
    first = repo.commit({"client.py": CLIENT})
    repo.add_note(v1_note(v1_region("client.py", "Client::connect", 5, 8)))
    repo.commit({"b.py": "def use():\n    pass\n"})
    related = [{"commit": first[:7], "anchor": "connect", "relationship": "builds on"}]
    repo.add_note(v1_note(v1_region("b.py", "use", 1, 2, related_annotations=related)))
    assert (
        rethink(repo, "client.py:5", "--cascade")["derivatives"][0]["link"] == "related_annotation"
    )


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--reasoning", "x"], "at least one source"),
        (["--reasoning", "x", "--sources", "[]"], "at least one source"),
        (["--reasoning", "x", "--sources", "a test"], "JSON array"),
        (["--reasoning", " ", "--source", "s"], "reasoning is empty"),
        (["--reasoning", "x", "--source", "s", "--set", "tags=one"], "'tags' is a list"),
        (["--reasoning", "x", "--source", "s", "--set", "tags=[1]"], "cannot be used"),
        (["--reasoning", "x", "--source", "s", "--set", "intent="], "intent is empty"),
        (["--reasoning", "x", "--source", "s", "--set", "colour=red"], "Available fields"),
    ],
)
def test_refusals(broker, options, said):
    assert said in broker.refused("rethink", broker.connect, "--correct", *options)


def test_confirm_closes_flags_and_pins_todays_code(broker):
    broker.commit({"client.py": CLIENT.replace("30", "60")})
    broker.cli("flag", "--id", broker.connect, "--reason", "Doubtful")
    broker.cli("confirm", broker.connect)
    assert (broker.where(broker.connect), flagged(broker)) == ("client.py:5-8 current", set())
    broker.commit({"client.py": CLIENT})
    assert broker.where(broker.connect) == "client.py:5-8 current"


def test_confirm_moves_an_annotation(broker):
    broker.cli("confirm", broker.connect, "--path", "supervisor.py", "--lines", "2:3")
    assert broker.where(broker.connect) == "supervisor.py:2-3 current"
    assert broker.read("client.py") == []


def test_retract_hides_it_until_it_is_confirmed(broker):
    broker.cli("retract", "client.py:5", "--reason", "Never true")
    assert broker.read("client.py") == []
    assert [it["id"] for it in broker.listed()] == [broker.reconnect]
    assert broker.region(broker.connect)["retracted"]
    assert "Never true" in broker.cli("history", "client.py", "--format", "text")
    assert "brings it back" in broker.refused("flag", "--id", broker.connect, "--reason", "x")
    broker.cli("confirm", broker.connect)
    assert broker.where(broker.connect) == "client.py:5-8 current"


def test_retracting_by_line_never_guesses(broker):
    broker.annotate("client.py", "connect")
    assert "Several annotations" in broker.refused("retract", "client.py:5", "--reason", "x")


def test_a_pin_is_stored_and_left_out_of_the_reply(broker):
    (confirmed,) = broker.json("confirm", broker.connect)["confirmed"]
    (stored,) = broker.note()["regions"][0]["corrections"]
    assert stored["pin"]["line_hashes"] and "pin" not in confirmed["correction"]


def test_retracting_by_author_says_that_their_flags_stay_open(broker):
    run = {"CHRONICLE_SESSION": "claude"}
    own = broker.annotate("client.py", "publish", env=run)
    for annotation in (own, broker.connect):
        broker.cli("flag", "--id", annotation, "--reason", "Doubtful", env=run)
    broker.cli("flag", "--id", broker.connect, "--reason", "A person's")
    said = broker.cli("retract", "--author", "claude", "--reason", "Wrong branch")
    assert "1 of their flags on other annotations is still open" in said
    assert len(broker.region(broker.connect)["open_flags"]) == 2


def test_retracting_another_branchs_annotation_says_that_it_counts_everywhere(broker):
    broker.git("switch", "--create", "feature")
    broker.commit({"plan.py": "x = 1\n"})
    plan = broker.annotate("plan.py")
    broker.git("switch", "main")
    assert "every branch" in broker.cli("retract", plan, "--reason", "Abandoned")
    assert broker.region(plan, "--at", "feature")["retracted"]
    assert "every branch" not in broker.cli("retract", broker.connect, "--reason", "Wrong")


def test_a_field_may_be_called_what_annotate_calls_it(broker):
    rethink(broker, broker.connect, "--set", "risk=It hangs", "--set", 'depends-on=["a.py:f"]')
    broker.cli("correct", broker.connect, "--field", "tag", "--remove", "network")
    now = broker.region(broker.connect)["current"]
    assert (now["risk_notes"], now["tags"]) == ("It hangs", [])
    assert now["semantic_dependencies"][0]["anchor"] == "f"


def test_a_terminal_gets_text_and_a_pipe_json(broker):
    command = ["rethink", broker.connect, "--correct", "--reasoning", "Why", "--source", "Ann"]
    assert json.loads(broker.cli(*command))["success"]
    screen, terminal = os.openpty()
    subprocess.run(["chronicle-lsp", *command], cwd=broker.path, stdout=terminal, check=True)
    assert os.read(screen, 100).startswith(b"Rethought annotation")
    os.close(screen)
    os.close(terminal)
