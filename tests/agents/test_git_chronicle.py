"""The commands that agents set up for git-chronicle run."""

import json

import pytest

from tests.support.samples import CLIENT, wisdom


def live(repo, given, **options):
    return json.loads(repo.cli("annotate", "--live", stdin=json.dumps(given), **options))


def intents(found):
    return {region["current"]["intent"] for region in found["regions"]}


@pytest.fixture
def code(repo):
    repo.commit({"src/client.py": CLIENT}, "Add the client")
    return repo


def test_wisdom_makes_a_v3_note_and_running_it_twice_adds_nothing(code):
    given = {
        "commit": "HEAD",
        "summary": "Drain, since the broker drops early messages",
        "wisdom": [wisdom("Order matters", "src/client.py", (5, 8)), wisdom("Untested at scale")],
    }
    result = live(code, given)
    assert (result["commit"], result["wisdom_written"], result["warnings"]) == (code.head, 2, [])
    assert code.note()["schema"] == "chronicle/v3"
    assert code.where(result["ids"][0]) == "src/client.py:5-8 current"
    before = code.notes_tip
    assert live(code, given)["wisdom_written"] == 0
    assert code.notes_tip == before


def test_regions_make_a_v1_note(code):
    anchor = {"unit_type": "method", "name": "Client::connect"}
    given = {
        "summary": "Why",
        "task": "T-1",
        "regions": [
            {"path": "src/client.py", "anchor": anchor, "intent": "A", "constraints": ["B"]}
        ],
        "cross_cutting": [
            {"description": "C", "regions": [{"file": "src/client.py", "anchor": "publish"}]}
        ],
    }
    result = live(code, given, env={"CHRONICLE_SESSION": "agent"})
    assert (result["warnings"], code.note()["schema"], code.note()["task"]) == (
        [],
        "chronicle/v1",
        "T-1",
    )
    places = [code.where(it) for it in result["ids"]]
    assert places == ["src/client.py:5-8 current", "src/client.py:10-12 current"]
    assert len(code.listed("--by-agent")) == 2
    assert live(code, given)["ids"] == []


def test_nothing_in_the_v2_input_is_lost(code):
    dependency = {
        "type": "dependency",
        "target_file": "b.py",
        "target_anchor": "f",
        "assumption": "G",
    }
    given = {
        "summary": "Why",
        "motivation": "A",
        "follow_up": "B",
        "rejected_alternatives": [{"approach": "C", "reason": "slow"}, "D"],
        "sentiments": [{"feeling": "worry", "detail": "E"}],
        "decisions": [
            {"what": "F", "why": "fast", "scope": ["src/client.py:publish"]},
            {"what": "H"},
        ],
        "markers": [{"path": "src/client.py", "kind": dependency}],
    }
    decision, marker = live(code, given)["ids"]
    assert code.where(decision) == "src/client.py:10-12 current"
    assert code.region(decision)["context"] == ["A", "B", "C: slow", "D", "worry: E", "H"]
    assert [it["id"] for it in code.json("deps", "b.py", "--compact")["regions"]] == [marker]


def test_it_adds_to_a_note_and_keeps_its_corrections(broker):
    broker.cli("flag", "--id", broker.connect, "--reason", "Doubtful")
    broker.cli("annotate", "--summary", "A better summary")
    broker.cli("annotate", "--auto", "--commit", "HEAD")
    region = broker.region(broker.connect)
    assert (region["context"], len(region["open_flags"])) == (["A better summary"], 1)


def test_warnings(code):
    given = {
        "summary": "Add the client",
        "wisdoms": [],
        "wisdom": [wisdom("A", "nowhere.py"), wisdom("B", "src/client.py", (90, 99)) | {"line": 3}],
    }
    warnings = " ".join(live(code, given)["warnings"])
    for part in ("nowhere.py is not in", "90-99 does not fit", "wisdoms, line", "repeats the"):
        assert part in warnings


def test_paths_from_the_current_folder_and_absolute_ones(code):
    entries = [wisdom("A", "client.py"), wisdom("B", str(code.path / "src/client.py"))]
    live(code, {"summary": "Why", "wisdom": entries}, folder="src")
    assert intents(code.json("read", "src/client.py")) == {"A", "B"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("", "empty"),
        ("{'summary': 'x'}", "not JSON"),
        ('{"wisdom": []}', "summary"),
        ('{"summary": " "}', "summary is empty"),
        ('{"summary": "x", "wisdom": [{"category": "tip", "content": "y"}]}', "dead_end"),
        ('{"summary": "x", "commit": "nonsense"}', "not a commit"),
        (json.dumps({"summary": "x", "wisdom": [wisdom("y", None, (1, 2))]}), "no `file`"),
        (json.dumps({"summary": "x", "wisdom": [wisdom("y", "/no/such.py")]}), "no file"),
    ],
)
def test_bad_input_is_refused_whole(code, given, cause):
    assert cause in code.refused("annotate", "--live", stdin=given)


def test_two_inputs_are_refused_rather_than_one_dropped(code):
    assert code.run("annotate", "--json", '{"summary": "A"}', "--summary", "B").exit_code == 2


def test_squash_sources_are_carried_to_the_squash(code):
    code.git("switch", "--create", "topic")
    source = code.commit({"src/pool.py": "def lend(pool):\n    return pool.free.pop()\n"})
    entries = [wisdom("Newest first", "src/pool.py", (1, 2)), wisdom("A queue was slower")]
    (annotation,) = live(code, {"summary": "A stack stays warm", "wisdom": entries})["ids"]
    code.git("switch", "main")
    code.git("merge", "--squash", "topic")
    squash = code.commit(message="Add a pool")
    code.cli("annotate", "--squash-sources", source, "--commit", squash)
    code.git("notes", "--ref=chronicle", "remove", source)
    assert code.where(annotation) == "src/pool.py:1-2 current"
    assert {"A stack stays warm", "A queue was slower"} <= set(code.region(annotation)["context"])


@pytest.fixture
def noted(code):
    entries = [
        wisdom("Trap in the file", "src/client.py"),
        wisdom("Trap in connect", "src/client.py", (5, 8)),
        wisdom("Trap in publish", "src/client.py", (10, 12)),
        wisdom("Tried polling", "src/client.py", category="dead_end"),
        wisdom("Tried jitter", category="dead_end"),
    ]
    live(code, {"summary": "Why", "wisdom": entries})
    return code


def test_contracts(noted):
    traps = {"Trap in the file", "Trap in connect", "Trap in publish"}
    assert intents(json.loads(noted.cli("contracts", "src/client.py"))) == traps
    on_connect = noted.json("contracts", "src/client.py", "--anchor", "connect", "--compact")
    assert intents(on_connect) == traps - {"Trap in publish"}
    assert intents(noted.json("contracts", "src/client.py", "--anchor", "unheard_of")) == traps


@pytest.mark.parametrize("path", [[], ["src/client.py"], ["--path", "src/client.py"]])
def test_decisions(noted, path):
    found = noted.json("decisions", *path)
    assert intents(found) == {"Tried polling"}
    assert found["commits"][0]["context"] == ["Tried jitter"]


def test_summary_and_lookup(noted):
    assert noted.json("summary", "src/client.py") == noted.json(
        "read", "src/client.py", "--compact"
    )
    noted.commit({"src/client.py": CLIENT + "# more\n"})
    noted.cli("annotate", "--summary", "Only a summary")
    found = noted.json("lookup", "src/client.py")
    assert found["regions"] == noted.read("src/client.py")
    assert [it["summary"] for it in found["commits"]] == ["Only a summary", "Why"]


def test_history_takes_its_anchor_as_an_option(noted):
    found = noted.json("history", "src/client.py", "--anchor", "publish", "--compact")
    assert intents(found) == {"Trap in publish"}


def test_knowledge(code):
    add = ["knowledge", "add", "--type"]
    code.cli(*add, "convention", "--scope", "src/", "--rule", "A", "--stability", "permanent")
    code.cli(*add, "boundary", "--module", "src/", "--owns", "the socket", "--boundary", "B")
    pattern = code.json(*add, "anti-pattern", "--pattern", "C", "--instead", "D", folder="src")
    assert pattern["file"] == "."
    assert intents(json.loads(code.cli("knowledge", "list", "--json"))) == {"A", "B", "C"}
    code.cli("knowledge", "remove", pattern["id"])
    assert intents(code.json("contracts", "src/client.py")) == {"A", "B"}


@pytest.mark.parametrize(
    "command", [["note", "text"], ["setup", "--force"], ["show", "a"], ["web"]]
)
def test_a_command_that_we_lack_names_what_to_use(code, command):
    assert "Use `git chronicle" in code.refused(*command)


def test_init_takes_its_options(ann):
    assert ann.json("init", "--no-hooks", "--no-sync")["fetched"] is None
    assert "no effect" in ann.run("init", "--provider", "p", "--model", "m").stderr
    assert ann.json("init", "--no-hooks", "--sync")["fetched"]["remote"] == "origin"


def test_its_options_that_we_lack_name_what_to_use(ann):
    assert "autoSync" in ann.refused("sync", "enable")
    assert "--state changed" in ann.refused("doctor", "--staleness")
