import pytest

from tests.support.samples import CLIENT, v1_note, v1_region


@pytest.fixture
def noted(repo):
    """A note as git-chronicle writes it."""
    repo.commit({"client.py": CLIENT})
    connect = v1_region(
        "client.py", "Client::connect", 5, 8, "Opens the connection", reasoning="Keeps it simple",
        constraints=[{"text": it, "source": "author"} for it in ("Drain first", "One at a time")],
        semantic_dependencies=[{"file": "net.py", "anchor": "Net::dial", "nature": "it blocks"}],
    )  # fmt: skip
    repo.add_note(v1_note(connect, v1_region("client.py", "Client::publish", 10, 12)))
    return repo


def connect(repo, *options):
    (region,) = repo.read("client.py", "connect", *options)
    return region


def correct(field, *options):
    return "correct", "HEAD", "--region", "Client::connect", "--field", field, *options


def test_flag_round_trip(noted):
    before, sha = noted.note(), noted.head
    noted.commit({"client.py": CLIENT + "# A later commit without a note.\n"})
    assert noted.cli("flag", "client.py", "Client::connect", "--reason", "Not since 2.3") == (
        f"Flagged annotation on commit {sha[:7]} for Client::connect\n"
        "  Reason: Not since 2.3\n"
        "  Correction stored in refs/notes/chronicle\n"
    )
    region = connect(noted)
    (flag,) = region["corrections"]
    assert (flag["correction_type"], flag["author"]) == ("flag", "Pat <pat@example.com>")
    assert (region["confidence"], region["open_flags"]) == (0.85, [flag])
    after = noted.note(sha)
    (stored,) = after["regions"][0].pop("corrections")
    assert stored["reason"] == stored["correction_text"] == "Not since 2.3"
    assert after == before


def test_equal_flags_all_count_down_to_the_floor(noted):
    confidences = []
    for _ in range(7):
        noted.cli("flag", "client.py", "connect", "--reason", "The same words")
        confidences.append(connect(noted)["confidence"])
    assert confidences == [0.85, 0.7, 0.55, 0.4, 0.25, 0.1, 0.1]
    noted.git("config", "chronicle.corrections.confidencePenalty", "0.1")
    assert connect(noted)["confidence"] == 0.3
    noted.git("config", "chronicle.corrections.confidenceFloor", "0.5")
    assert connect(noted)["confidence"] == 0.5
    noted.git("config", "chronicle.corrections.confidenceFloor", "high")
    assert "a number from 0 to 1" in noted.refused("read", "client.py")


def test_confidence_of_an_inferred_note_on_changed_code(repo):
    repo.commit({"client.py": CLIENT})
    repo.add_note(
        v1_note(
            v1_region("client.py", "connect", 5, 8, "Uses open_socket"), context_level="inferred"
        )
    )
    confidences = [connect(repo)["confidence"]]
    for old, new in (("30", "60"), ("open_socket", "dial")):
        repo.replace("client.py", old, new)
        confidences.append(connect(repo)["confidence"])
    assert confidences == [0.8, 0.7, 0.5]


def test_remove_keeps_the_original(noted):
    assert noted.cli(*correct("constraints", "--remove", "Drain first")) == (
        f"Corrected annotation on commit {noted.head[:7]}, region Client::connect\n"
        "  Field: constraints\n"
        '  Removed: "Drain first"\n'
        "  Correction stored in refs/notes/chronicle\n"
    )
    region = connect(noted)
    assert [len(it["constraints"]) for it in (region, region["current"])] == [2, 1]
    assert region["confidence"] == connect(noted, "--field", "constraints")["confidence"] == 0.85
    assert connect(noted, "--field", "intent")["confidence"] == 1.0


@pytest.mark.parametrize(
    ("field", "options", "expected"),
    [
        ("reasoning", ["--amend", "Updated"], "Updated"),
        ("intent", ["--remove", "connection", "--amend", "socket"], "Opens the socket"),
        (
            "constraints",
            ["--remove", "Drain first", "--amend", "Flush"],
            ["Flush", "One at a time"],
        ),
        ("constraints", ["--amend", "Log it"], ["Drain first", "One at a time", "Log it"]),
        (
            "semantic_dependencies",
            ["--remove", "Net::dial", "--amend", "io.py:Io::open:a: b"],
            ["a: b"],
        ),
    ],
)
def test_amendments_cost_no_confidence(noted, field, options, expected):
    original = connect(noted)[field]
    noted.cli(*correct(field, *options))
    region = connect(noted)
    now = region["current"][field]
    assert (
        now if isinstance(now, str) else [it.get("text") or it["nature"] for it in now]
    ) == expected
    assert (region[field], region["confidence"]) == (original, 1.0)


def test_an_amendment_leaves_flags_open(noted):
    noted.cli("flag", "client.py", "connect", "--reason", "Doubtful")
    noted.cli(*correct("intent", "--amend", "Dials"))
    assert len(connect(noted)["open_flags"]) == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (correct("risk_notes", "--amend", "x"), ["Field 'risk_notes' is empty in region 'Client::connect'. Nothing to correct."]),
        (correct("constraints", "--remove", "Drain"), ["Value not found in 'constraints'. Available values:", '"Drain first"']),
        (correct("colour", "--amend", "x"), ["Unknown field 'colour'", "risk_notes"]),
        (correct("intent"), ["Nothing to do"]),
        (correct("intent", "--amend", " "), ["replacement is empty"]),
        (("correct", "HEAD", "--region", "conect", "--field", "intent", "--amend", "x"), ["No region matching 'conect' found in annotation for commit HEAD.", "Client::publish"]),
        (("correct", "nowhere", "--region", "a", "--field", "intent", "--amend", "x"), ["'nowhere' is not a commit"]),
        (("flag", "client.py", "conect", "--reason", "x"), ["No region matching 'conect'", "Client::connect", "--lines", "git chronicle correct"]),
        (("flag", "client.py", "connect", "--reason", " \n"), ["reason is empty"]),
        (("flag", "other.py", "--reason", "x"), ["No annotation found for 'other.py'"]),
        (("flag", "../outside.py", "--reason", "x"), ["outside the repository"]),
        (("flag", "--id", "zz", "--reason", "x"), ["No annotation has the id 'zz'", "Known ids"]),
        (("confirm", "client.py:2"), ["No annotation on client.py:2", "lines 5-8"]),
        (("read", "client.py", "conect"), ["No region matching 'conect'", "Client.publish"]),
        (("annotate", "client.py", "conect", "--intent", "x"), ["No symbol matching", "Client.connect"]),
        (("annotate", "client.py", "--lines", "5:99", "--intent", "x"), ["has 12 lines"]),
        (("annotate", "missing.py", "--intent", "x"), ["There is no file missing.py"]),
        (("annotate", "client.py", "--intent", ""), ["intent is empty"]),
    ],
)  # fmt: skip
def test_errors_name_the_cause_and_change_nothing(noted, arguments, said):
    error = noted.refused(*arguments)
    assert all(words in error for words in said), error


def test_a_commit_without_a_note(noted):
    sha = noted.commit({"other.py": "x = 1\n"})
    error = noted.refused("correct", sha, "--region", "x", "--field", "intent", "--amend", "y")
    assert f"No annotation found for commit {sha}. Cannot apply correction." in error


@pytest.mark.parametrize(
    "arguments",
    [
        ("flag", "client.py"),
        ("read", "client.py", "--lines", "9:2"),
        ("rethink", "a", "--reasoning", "x"),
        ("nonsense",),
    ],
)
def test_wrong_usage_exits_with_2(noted, arguments):
    assert noted.run(*arguments).exit_code == 2


def test_flag_without_an_anchor_prefers_the_whole_file(noted):
    whole = noted.annotate("client.py")
    newest = noted.annotate("client.py", "publish")
    assert noted.json("flag", "client.py", "--reason", "x")["id"] == whole
    assert noted.json("flag", "client.py", "publish", "--reason", "x")["id"] == newest
    assert noted.json("flag", "client.py", "--lines", "11", "--reason", "x")["id"] == newest


def test_flag_in_a_file_that_no_longer_exists(noted):
    noted.commit({"client.py": None, "sub/keep.txt": "x"})
    noted.cli("flag", "client.py", "connect", "--reason", "Gone", folder="sub")
    assert [it["state"] for it in noted.listed("--flagged")] == ["gone"]


def test_a_short_name_must_fit_only_one_symbol(repo):
    repo.commit({"a.py": "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"})
    ids = [repo.annotate("a.py", name) for name in ("A.run", "B::run")]
    assert "A.run, B.run" in repo.refused("flag", "a.py", "run", "--reason", "x")
    assert repo.json("flag", "a.py", "A::run", "--reason", "x")["id"] == ids[0]
    assert [it["id"] for it in repo.read("a.py", "B")] == ids[1:]


def test_paths_from_a_subfolder(repo):
    repo.commit({"src/naïve file.py": "x = 1\n"})
    annotation = repo.annotate("naïve file.py", folder="src")
    for typed in ("naïve file.py", "src/naïve file.py", "../src/naïve file.py"):
        assert repo.json("read", typed, folder="src")["regions"][0]["id"] == annotation


def test_authors(noted):
    def author(**options):
        event = noted.json("flag", "client.py", "connect", "--reason", "x", **options)["correction"]
        return event["author"], event.get("by_agent", False)

    assert author(env={"CHRONICLE_SESSION": "agent-7"}) == ("agent-7", True)
    noted.git("config", "--unset", "user.name")
    assert author() == ("pat@example.com", False)
    noted.git("config", "--unset", "user.email")
    assert author() == ("unknown", False)


def test_note_text_never_becomes_a_control_sequence(noted):
    hostile = "\x1b]0;title\x07\x1b[2J\x9b31m\u202eevil\rback"
    annotation = noted.annotate("client.py", "connect", "--constraint", hostile, intent=hostile)
    printed = noted.cli("flag", "--id", annotation, "--reason", hostile)
    for command in (["read", "client.py"], ["list"], ["history", annotation], ["search", "evil"]):
        printed += noted.cli(*command, "--format", "text") + noted.cli(*command, "--format", "json")
    printed += noted.cli("export", "--format", "markdown")
    assert "evil" in printed
    assert not set(printed) & set("\x1b\x07\x9b\u202e\r")


def test_git_chronicles_hooks_do_not_block_a_commit(noted):
    for hook in ("prepare-commit-msg", "post-rewrite"):
        noted.write({f".git/hooks/{hook}": f'#!/bin/sh\ngit-chronicle hook {hook} "$@"\n'})
        (noted.path / ".git/hooks" / hook).chmod(0o755)
    noted.commit({"other.py": "x = 1\n"})
    noted.git("commit", "--amend", "--message", "Amended")
    assert noted.git("log", "-1", "--format=%s") == "Amended"


def test_outside_a_repository(repo):
    assert "not in a git repository" in repo.refused("list", folder="..")


@pytest.mark.parametrize("naming", [["{id}"], ["--region", "{id}"], ["client.py:6"]])
def test_correct_needs_no_commit(broker, naming):
    target = [it.format(id=broker.connect[:6]) for it in naming]
    broker.cli("correct", *target, "--field", "intent", "--amend", "Dials")
    assert broker.region(broker.connect)["current"]["intent"] == "Dials"


def test_correct_with_only_a_commit_asks_for_the_region(broker):
    assert "--region" in broker.refused("correct", "HEAD", "--field", "intent", "--amend", "x")


@pytest.mark.parametrize("target", ["{id}", "client.py:6"])
def test_flag_takes_a_target_as_the_other_commands_do(broker, target):
    flagged = broker.json("flag", target.format(id=broker.connect[:6]), "--reason", "Doubtful")
    assert flagged["id"] == broker.connect


@pytest.mark.parametrize(
    "command",
    [
        "annotate --summary Why --constraint Dropped",
        "rethink client.py:6 --correct --reasoning r --source s --depth 1",
    ],
)
def test_an_option_that_would_be_ignored_is_refused(broker, command):
    tip = broker.notes_tip
    assert (broker.run(*command.split()).exit_code, broker.notes_tip) == (2, tip)


def test_a_folder_must_be_committed_first(broker):
    broker.write({"lib/new.py": "x = 1\n"})
    assert "Commit it" in broker.refused("annotate", "lib", "--intent", "x")


def test_of_many_symbols_the_closest_are_offered(repo):
    names = [*(f"task_{it}" for it in range(30)), "connect"]
    repo.commit({"a.py": "".join(f"def {it}(): ...\n" for it in names)})
    assert ": connect, " in repo.refused("annotate", "a.py", "conect", "--intent", "Opens it")
    assert ": connect, " in repo.refused("read", "a.py", "conect")
