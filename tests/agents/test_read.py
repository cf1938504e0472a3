import json
import subprocess
import sys

import pytest

from tests.support.samples import CLIENT, v1_note, v1_region

AGENT = {"CHRONICLE_SESSION": "agent-7"}


def ids(regions):
    return [region["id"] for region in regions]


@pytest.fixture
def tree(repo):
    """Annotations in two folders whose names start alike, and on the root."""
    repo.commit(
        {
            f"{name}.py": f"def {name[-1]}():\n    return '{name}'\n"
            for name in ("src/a", "src/net/b", "src2/c")
        }
    )
    repo.a = repo.annotate("src/a.py", "a", "--tag", "Network")
    repo.b = repo.annotate("src/net/b.py", "b", "--kind", "dead_end")
    repo.c = repo.annotate("src2/c.py", "c")
    repo.rule = repo.annotate(".", "--kind", "convention")
    return repo


def test_a_folder_gives_what_is_in_it_and_above_it(tree):
    assert ids(tree.read("src")) == [tree.b, tree.a, tree.rule]
    assert ids(tree.read("src/net/")) == [tree.b, tree.rule]
    assert ids(tree.read("src", "--at", "HEAD")) == [tree.b, tree.a, tree.rule]
    assert ids(tree.json("read", ".", folder="src2")["regions"]) == [tree.c, tree.rule]


def test_a_folder_holds_code_that_moved_into_it(tree):
    tree.git("mv", "src2/c.py", "src/net/c.py")
    assert tree.c in ids(tree.read("src"))
    tree.commit()
    assert tree.c in ids(tree.read("src"))


def test_several_paths_give_each_annotation_once(tree):
    assert ids(tree.read("src/a.py", "src2/c.py")) == [tree.c, tree.a, tree.rule]
    assert ids(tree.read("src/a.py", "src", "src2")) == [tree.c, tree.b, tree.a, tree.rule]
    assert tree.json("read", "src/a.py", "src2")["file"] is None


def test_a_second_word_is_the_symbol_even_if_a_folder_has_its_name(tree):
    tree.commit({"a/other.py": "x = 1\n"})
    tree.annotate("a/other.py")
    assert ids(tree.read("src/a.py", "a")) == [tree.a]


def test_a_mistyped_path_is_not_taken_for_one_without_annotations(tree):
    assert tree.json("read", "src/a.py", "src/typo.py")["missing"] == ["src/typo.py"]
    assert "No such file or folder: typo.py" in tree.cli("read", "typo.py", "--format", "text")
    assert "missing" not in tree.json("read", "src/a.py")


def test_an_anchor_needs_one_file(tree):
    assert "exactly one file" in tree.refused("read", "src", "--anchor", "a")
    assert "exactly one file" in tree.refused("read", "--diff", "--lines", "1:2")
    assert tree.run("read").exit_code == 2


def test_filters(tree):
    assert ids(tree.read(".", "--kind", "Dead-End")) == [tree.b]
    assert ids(tree.read(".", "--kind", "dead_end,convention")) == [tree.b, tree.rule]
    assert ids(tree.read(".", "--tag", "network", "--tag", "other")) == [tree.a]
    tree.cli("flag", "--id", tree.a, "--reason", "Doubtful")
    assert tree.a in ids(tree.read("src", "--min-confidence", "0.85"))
    assert tree.a not in ids(tree.read("src", "--min-confidence", "0.9"))
    assert ids(tree.read(".", "--only", "doubted")) == [tree.a]


def test_tags_are_filtered_as_corrected(tree):
    tree.cli("correct", "HEAD", "--region", tree.a, "--field", "tags", "--remove", "Network")
    assert tree.read(".", "--tag", "network") == []


@pytest.mark.parametrize("form", [(), ("--compact",)])
def test_doubts_come_before_anything_else(broker, form):
    broker.cli("flag", "--id", broker.connect, "--reason", "The broker buffers now")
    timeout = broker.annotate("client.py", "--lines", "7", intent="`open_socket` may block")
    broker.replace("client.py", "open_socket", "dial")
    broker.annotate("client.py", "Client.publish", "--constraint", "Never blocks")

    first, second, third = broker.read(".", *form)[:3]
    assert {first["id"], second["id"]} == {timeout, broker.connect}
    assert next(iter(first)) == next(iter(second)) == "warnings"
    assert "warnings" not in third
    text = broker.cli("read", "client.py", "--format", "text")
    assert text.index("! Flagged: The broker buffers") < text.index("Opens the broker")
    assert text.index("! Contradicted") < text.index("may block") < text.index("Never blocks")


def test_compact_json_says_only_what_is_true_now(broker):
    broker.cli("correct", "HEAD", "--region", "connect", "--field", "constraints",
               "--remove", "Drain the queue first")  # fmt: skip
    printed = broker.cli("read", "client.py", "--compact")
    assert "Drain the queue" not in printed
    assert json.loads(printed)["regions"][0]["current"]["intent"] == "Opens the broker connection"


def test_an_agents_writes_are_marked_and_rank_after_a_persons(broker):
    theirs = broker.annotate("client.py", "connect", "--constraint", "Hurry", env=AGENT)
    assert ids(broker.read("client.py")) == [theirs, broker.connect]  # One file: newest first.
    assert ids(broker.read("."))[-1] == theirs
    text = broker.cli("read", "client.py", "--format", "text")
    assert text.index(broker.connect) < text.index(theirs) < text.index("agent-written")


def test_an_agents_writes_are_listed_and_retracted_in_one_go(broker):
    theirs = {broker.annotate("client.py", name, env=AGENT) for name in ("connect", "publish")}
    broker.cli("flag", "--id", broker.reconnect, "--reason", "Doubtful", env=AGENT)
    assert set(ids(broker.listed("--author", "agent-7"))) == theirs
    assert set(ids(broker.listed("--by-agent"))) == theirs
    assert ids(broker.listed("--corrected-by", "agent-7")) == [broker.reconnect]

    before = broker.notes_tip
    broker.cli("retract", "--author", "agent-7", "--reason", "A bad run")
    assert set(ids(broker.listed())) == {broker.connect, broker.reconnect}
    assert broker.git("rev-parse", f"{broker.notes_tip}^") == before


def test_an_agents_confirm_closes_only_agents_flags(broker):
    broker.cli("flag", "--id", broker.connect, "--reason", "From Pat")
    broker.cli("flag", "--id", broker.connect, "--reason", "From an agent", env=AGENT)
    assert "needs a reason" in broker.refused("confirm", broker.connect, env=AGENT)
    broker.cli("confirm", broker.connect, "--reason", "I ran the tests", env=AGENT)
    assert broker.region(broker.connect)["warnings"] == ["Flagged: From Pat"]


@pytest.fixture
def crowded(repo):
    """Forty plain annotations, an older one with a constraint, and an older flagged one."""
    repo.commit({"client.py": CLIENT})
    repo.add_note(
        v1_note(
            v1_region("client.py", "connect", 5, 8, "Binding", constraints=["Drain first"]),
            v1_region("client.py", "publish", 10, 12, "Doubted"),
            *(
                v1_region("client.py", "connect", 5, 8, f"Plain {n} " * 9, timestamp="2026-04-01")
                for n in range(40)
            ),
        )
    )
    repo.cli("flag", "client.py", "publish", "--reason", "It blocks")
    return repo


@pytest.mark.parametrize("output", ["json", "text"])
@pytest.mark.parametrize("budget", [200, 333, 900, 2000])
def test_a_budget_is_kept_and_used(crowded, output, budget):
    printed = crowded.cli("read", "client.py", "--budget", str(budget), "--format", output)
    assert 4 * budget - 400 < len(printed) <= 4 * budget


def test_a_budget_drops_the_least_useful_and_says_so(crowded):
    found = crowded.json("read", "client.py", "--budget", "300")
    kept = [region["current"]["intent"] for region in found["regions"]]
    assert kept[:2] == ["Doubted", "Binding"]
    assert found["dropped"]["regions"] == found["dropped"]["files"]["client.py"] == 42 - len(kept)
    text = crowded.cli("read", "client.py", "--budget", "300", "--format", "text")
    assert "Dropped to fit the budget" in text

    enough = found["dropped"]["advice"].rstrip(".").split()[-1]
    everything = crowded.json("read", "client.py", "--budget", enough)
    assert (len(everything["regions"]), "dropped" in everything) == (42, False)


def test_a_budget_that_is_enough_changes_nothing(crowded):
    assert crowded.json("read", "client.py", "--budget", "99999") == crowded.json(
        "read", "client.py"
    )


def test_one_huge_annotation_does_not_keep_the_others_out(broker):
    huge = broker.annotate("client.py", "connect", intent="word " * 3000)
    broker.cli("flag", "--id", huge, "--reason", "Too long")
    found = broker.json("read", "client.py", "--budget", "400")
    assert ids(found["regions"]) == [broker.connect]
    assert found["dropped"]["with_warnings"] == 1


@pytest.mark.parametrize(
    "arguments",
    [["client.py"], ["client.py", "connect"], ["client.py", "supervisor.py", "--budget", "500"]],
)
def test_a_warm_read_loads_nothing_heavy(broker, arguments):
    broker.read(".")
    command = [sys.executable, "-X", "importtime", "-m", "chronicle_lsp", "read", *arguments]
    done = subprocess.run(command, cwd=broker.path, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert broker.connect in done.stdout and "click" in loaded
    assert not loaded & {"pydantic", "pygit2", "pygls", "mcp", "tree_sitter"}


def test_a_clone_that_never_fetched_does_not_pass_for_unannotated(ann):
    assert "sync pull" in ann.json("read", "client.py")["notice"]
    assert "sync pull" in ann.cli("read", "client.py", "--format", "text")
    ann.cli("sync", "pull")
    assert ann.json("read", "client.py") == {"file": "client.py", "regions": []}


@pytest.mark.parametrize("command", ["history", "deps"])
def test_a_mistyped_path_is_named_and_a_deleted_one_is_not(broker, command):
    assert (
        broker.cli(command, "typo.py", "--format", "text") == "No such file or folder: typo.py.\n"
    )
    assert broker.json(command, "typo.py")["missing"] == ["typo.py"]
    broker.commit({"supervisor.py": None, "plain.py": "x = 1\n"})
    for known in ("supervisor.py", "plain.py"):
        assert "missing" not in broker.json(command, known)
