"""Notes as git-chronicle, git and people leave them."""

import hashlib
import json
from pathlib import Path

import pytest

from tests.support.repo import NOTES_REF
from tests.support.samples import CLIENT, v1_note, v1_region, v3_note, wisdom

KNOWLEDGE = "4b825dc642cb6eb9a060e54bf899d15f13160d28"
ANCHOR = {"unit_type": "method", "name": "Client::connect"}
V2 = {
    "schema": "chronicle/v2",
    "commit": "HEAD",
    "timestamp": "2026-03-01T09:00:00.123456789+01:00",
    "narrative": {"summary": "Dial out", "rejected_alternatives": [{"approach": "Polling", "reason": "slow"}]},
    "markers": [
        {"file": "./client.py", "anchor": ANCHOR, "kind": {"type": "hazard", "description": "It blocks"}},
        {"file": "client.py", "lines": {"start": 11, "end": 11},
         "kind": {"type": "dependency", "target_file": "q.py", "target_anchor": "put", "assumption": "Never full"}},
    ],
    "decisions": [{"what": "No threads", "why": "Simpler", "stability": "permanent", "scope": ["client.py:publish", "lib/"]}],
    "provenance": {"source": "live"},
}  # fmt: skip
RULES = {
    "schema": "chronicle/knowledge-v1",
    "conventions": [
        {"id": "conv-1", "scope": "lib/", "rule": "No prints", "stability": "permanent"}
    ],
    "boundaries": [{"id": "b-1", "module": "client.py", "owns": "sockets", "boundary": "No SQL"}],
    "anti_patterns": [{"id": "ap-1", "pattern": "Bare except", "instead": "Name the error"}],
}


@pytest.fixture
def code(repo):
    repo.commit({"client.py": CLIENT, "lib/util.py": "x = 1\n"})
    return repo


def shown(repo, path):
    return {
        it["intent"]: (it["kind"], it["lines"] and it["lines"]["start"]) for it in repo.read(path)
    }


def test_every_array_of_every_version_is_shown_and_can_be_flagged(code):
    code.add_note(V2)
    code.add_note(RULES, KNOWLEDGE)
    code.commit()
    code.add_note(v3_note(wisdom("Slow", "client.py", (6, 7)), wisdom("For the whole commit")))
    code.commit()
    crossing = {
        "description": "Log errors",
        "regions": [{"file": "client.py", "anchor": "connect"}],
    }
    code.add_note(v1_note(v1_region("client.py", "Client", 4, 12), cross_cutting=[crossing]))
    assert shown(code, "client.py") == {
        "It blocks": ("hazard", 5),
        "Never full": ("dependency", 11),
        "No threads": ("decision", 10),
        "Slow": ("gotcha", 6),
        "Log errors": ("cross_cutting", 5),
        "Does its job": ("intent", 4),
        "No SQL": ("boundary", None),
        "Bare except": ("anti_pattern", None),
    }
    assert shown(code, "lib/util.py").keys() == {"No threads", "No prints", "Bare except"}
    by_intent = {it["intent"]: it for it in code.listed()}
    assert by_intent["Slow"]["context"] == ["For the whole commit"]
    assert by_intent["It blocks"]["context"] == ["Rejected: Polling. slow"]
    assert by_intent["Never full"]["semantic_dependencies"][0]["file"] == "q.py"

    ids = {it["id"] for it in code.listed()}
    for annotation in ids:
        code.cli("flag", "--id", annotation, "--reason", "Doubtful")
    assert {it["id"] for it in code.listed("--flagged")} == ids
    assert (code.note("HEAD~2")["schema"], code.json("list")["problems"]) == ("chronicle/v2", [])
    for annotation in ids:
        code.cli("redact", annotation)
    assert (code.listed(), {it["id"] for it in code.listed("--all")}) == ([], ids)
    assert code.note(KNOWLEDGE)["conventions"][0]["id"] == "conv-1"


def test_redaction_reaches_an_entry_that_a_note_repeats(code):
    code.add_note(v3_note(*[wisdom("The token is hunter2", "client.py")] * 2))
    code.cli("redact", code.listed()[0]["id"])
    assert "hunter2" not in json.dumps(code.note())


def test_writing_only_appends(code):
    note = v3_note(wisdom("Slow", "client.py") | {"mine": [1, None]}, extra={"é": 1.5})
    code.add_note(note)
    code.annotate("client.py", "connect")
    after = code.note()
    (region,) = after.pop("regions")
    assert after == note
    assert region["ast_anchor"] == {"unit_type": "method", "name": "Client.connect"}
    assert "open_socket" not in json.dumps(region)


def test_a_new_note_has_all_that_git_chronicle_requires(code):
    code.cli("retract", code.annotate("client.py", "--constraint", "c"), "--reason", "r")
    note = code.note()
    assert note.keys() == v1_note().keys() and note["commit"] == code.head
    (region,) = note["regions"]
    assert (region["lines"], region["ast_anchor"]["unit_type"]) == ({"start": 0, "end": 0}, "file")
    assert region["corrections"][0].keys() >= {
        "field",
        "correction_type",
        "reason",
        "timestamp",
        "author",
    }


def test_notes_of_the_first_format_version_open(repo):
    """What users have stored must open, whole, in every release. Never edit this file's data."""
    stored = Path(__file__).with_name("format_1.jsonl")
    repo.commit({"client.py": CLIENT})
    repo.cli("import", str(stored))
    (region,) = repo.listed()
    assert repo.json("list")["problems"] == []
    assert repo.where(region["id"]) == "client.py:5-8 current"
    assert [it["action"] for it in region["corrections"]] == ["flag", "remove", "rethink", "flag"]
    assert (region["current"]["intent"], region["current"]["constraints"]) == (
        "Dials the broker",
        [],
    )
    assert [it["marked_for"] for it in region["open_flags"]] == ["sam"]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(v1_note(v1_region("client.py", "connect", 5, 8, reasoning="a\nb"))).replace("\\n", "\n"),
        "\ufeff" + json.dumps(v1_note(v1_region("client.py", "connect", 5, 8)), indent=2).replace("\n", "\r\n"),
        json.dumps(v1_note(v1_region("client.py", "connect", 5, 8, tags=None, constraints=["bare"]), timestamp="?")),
        json.dumps(v1_note(v1_region("client.py", "connect", 5, 8))) * 2,
        json.dumps(v1_note(v1_region("client.py", "connect", 5, 8, "\ud800 \0"))),
    ],
    ids=["raw newline", "Windows", "loose types", "concatenated", "unencodable"],
)  # fmt: skip
def test_irregular_notes(code, text):
    code.add_note(text)
    code.cli("flag", "client.py", "connect", "--reason", "Doubtful")
    (region,) = code.read("client.py")
    assert (region["lines"]["start"], len(region["open_flags"])) == (5, 1)
    assert code.json("search", "doubtful")["regions"] == [region]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{cut off", "not JSON"),
        ("[1]", "not a JSON object"),
        ('{"summary": "a", "summary": "b"}', "appears twice"),
        ('{"a":' * 100 + "1" + "}" * 100, "nested more than"),
        ("[" * 100_000, "nested more than"),
        ('{"summary": "' + "x" * 16_000_000 + '"}', "the limit is"),
    ],
    ids=lambda it: it[:12],
)
def test_an_unreadable_note_is_reported_and_never_overwritten(code, text, said):
    publish = code.annotate("client.py", "publish")
    broken = code.commit({"client.py": CLIENT + "# more\n"})
    code.add_note(text)
    (problem,) = code.json("list")["problems"]
    assert problem["commit"] == broken and said in problem["message"]
    assert code.where(publish) == "client.py:10-12 current"
    assert "left as it is" in code.refused("annotate", "client.py", "connect", "--intent", "x")
    assert said in code.run("doctor").stdout


def test_one_bad_entry_does_not_hide_the_others_and_is_kept(code):
    good = v1_region(
        "client.py", "connect", 5, 8, corrections=["?"], pin={"blob": "--upload-pack=x"}
    )
    code.add_note(v1_note({"file": 7}, good))
    assert len(code.json("list")["problems"]) == 3
    code.cli("flag", "client.py", "connect", "--reason", "Doubtful")
    bad, flagged = code.note()["regions"]
    assert (bad, flagged["corrections"][0]) == ({"file": 7}, "?")


def test_one_entry_on_several_commits_shows_once_with_all_its_corrections(code):
    for _ in range(2):
        code.commit({"client.py": "# more\n" + code.text("client.py")})
        start = code.text("client.py").split("\n").index("    def connect(self):") + 1
        code.add_note(v1_note(v1_region("client.py", "connect", start, start + 3)))
    for commit in ("HEAD", "HEAD~1"):
        code.cli("correct", commit, "--region", "connect", "--field", "intent", "--amend", commit)
    (region,) = code.read("client.py")
    assert (len(region["corrections"]), region["current"]["intent"]) == (2, "HEAD~1")


def test_writes_keep_to_the_trees_fan_out(code):
    lines = [
        json.dumps({"commit_sha": hashlib.sha1(bytes(n)).hexdigest(), "annotation": v3_note()})
        for n in range(300)
    ]
    code.cli("import", "-", stdin="\n".join(lines))
    code.annotate("client.py", "connect")
    code.add_note(v3_note(), KNOWLEDGE)
    code.cli("flag", "client.py", "connect", "--reason", "Doubtful")
    paths = code.git("ls-tree", "-r", "--name-only", NOTES_REF).split()
    assert len(paths) == len({it.replace("/", "") for it in paths}) == 302
    assert f"{code.head[:2]}/{code.head[2:]}" in paths


def test_paths_in_notes_never_lead_outside(code, tmp_path):
    (tmp_path / "secret.py").write_text("def connect():\n    pass\n")
    (code.path / "link.py").symlink_to(tmp_path / "secret.py")
    (code.path / "door").symlink_to(tmp_path)
    code.commit()
    paths = [
        "../secret.py",
        str(tmp_path / "secret.py"),
        "link.py",
        "door/secret.py",
        ".git/config",
        "--output=x",
        ":(glob)**",
    ]
    code.add_note(v1_note(*(v1_region(path, "connect", 1, 2) for path in paths)))
    assert [it["state"] for it in code.listed()] == ["gone"] * len(paths)
    assert "outside the repository" in code.refused("annotate", "link.py", "--intent", "x")
    assert code.json("doctor")["healthy"] and not (code.path / "x").exists()


def test_export_and_import_round_trip_and_merge(code, tmp_path):
    code.add_note(V2)
    code.add_note(RULES, KNOWLEDGE)
    code.add_note("not JSON", code.commit())
    other, file = code.clone("other"), tmp_path / "notes.jsonl"
    own = other.annotate("client.py", "connect")
    code.cli("export", "-o", str(file))
    assert len(file.read_text().splitlines()) == 3
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))

    tip = other.notes_tip
    assert (other.json("import", str(file), "--dry-run")["imported"], other.notes_tip) == (3, tip)
    assert other.json("import", str(file))["imported"] == 3
    assert {it["id"] for it in other.listed()} == {own, *(it["id"] for it in code.listed())}
    assert (other.note(KNOWLEDGE), other.note()) == (RULES, {"unparsed": ["not JSON"]})
    assert other.json("import", str(file))["imported"] == 0
    assert "Line 2 was skipped" in other.refused("import", "-", stdin='\n{"commit_sha": "--all"}\n')


def export_line(commit, note):
    return json.dumps({"commit_sha": commit, "annotation": note}) + "\n"


def test_import_says_what_it_could_not_use(code):
    line = export_line(code.head, v1_note(v1_region("client.py", "connect", "n/a", 8)))
    assert "one JSON object on each line" in code.refused(
        "import", "-", stdin=f"[\n{line}]\n".replace("}\n", "},\n")
    )
    assert code.cli("import", "-", stdin="\n") == "The file holds no notes.\n"
    result = code.run("import", "-", stdin="```\n" + line)
    assert (result.exit_code, result.stdout) == (1, "Imported 1 note; 0 already here, 1 skipped.\n")
    assert "regions[0] cannot be read" in result.stderr
    assert "Line 1 was skipped: it is not JSON (Expecting value: column 1)" in result.stderr


def test_import_stores_no_note_that_could_not_be_read_again(code):
    deep = [0] * 200_000
    for _ in range(50):
        deep = [deep]
    assert "the limit is" in code.refused("import", "-", stdin=export_line(code.head, {"a": deep}))


def test_export_says_that_it_leaves_out_pending_annotations(code):
    code.write({"new.py": "x = 1\n"})
    code.annotate("new.py")
    assert "1 pending" in code.run("export").stderr
    assert "There is no folder typo" in code.refused("export", "-o", "typo/notes.jsonl")


def test_live_input_as_windows_saves_it(code):
    given = {"summary": "Déjà vu", "wisdom": [wisdom("Très lent", "client.py", (5, 8))]}
    text = json.dumps(given, indent=2, ensure_ascii=False).replace("\n", "\r\n\r\n")
    code.cli("annotate", "--live", stdin=text.encode("utf-8-sig"))
    (region,) = code.read("client.py")
    assert (region["intent"], region["summary"]) == ("Très lent", "Déjà vu")


def test_export_as_markdown_has_todays_text_and_lines(broker):
    broker.commit({"client.py": "# One more line.\n" + CLIENT})
    broker.cli("correct", "HEAD~1", "--region", "connect", "--field", "intent", "--amend", "Dials")
    report = broker.cli("export", "--format", "markdown")
    assert "client.py:6-9" in report and "Dials" in report and "Opens the broker" not in report
