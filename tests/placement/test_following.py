"""Annotations stay on their code as it is edited and moved, committed or not."""

import textwrap

import pytest

from tests.support.samples import CLIENT, v1_note, v1_region, v3_note, wisdom

PARSE = """\
def parse_header(raw_bytes, strict):
    magic, version = struct.unpack(">IH", raw_bytes[:6])
    if strict and magic != EXPECTED_MAGIC:
        raise FormatError("bad magic number")
    return Header(magic=magic, version=version)
"""
CHECKSUM = """\
def checksum(payload):
    total = sum(byte * weight for byte, weight in zip(payload, WEIGHTS))
    return total % MODULUS
"""
RENDER = """\
def render_table(rows, width):
    ruler = "-" * width
    body = [format_row(row).ljust(width) for row in rows]
    return "\\n".join([ruler, *body, ruler])
"""


def module(*functions):
    return "\n\n".join(functions)


@pytest.fixture(params=["committed", "uncommitted", "fresh index"])
def after(request, repo):
    """Annotates, changes files, and says where the annotation is then."""

    def check(before, place, change, intent="Does its job"):
        repo.commit(before)
        annotation = repo.annotate(*place.split(), intent=intent)
        repo.listed()
        repo.write(change)
        if request.param != "uncommitted":
            repo.commit()
        if request.param == "fresh index":
            (repo.path / ".git/chronicle/index.sqlite").unlink()
        check.region = repo.region(annotation)
        return repo.where(annotation)

    return check


BOTH = {"a.py": module(PARSE, CHECKSUM)}
MOVES = {
    "lines added above": ({"a.py": module(RENDER, PARSE, CHECKSUM)}, "a.py:7-11 current"),
    "moved down": ({"a.py": module(CHECKSUM, RENDER, PARSE)}, "a.py:12-16 current"),
    "file renamed": ({"a.py": None, "lib/b.py": BOTH["a.py"]}, "lib/b.py:1-5 current"),
    "moved to another file": (
        {"a.py": CHECKSUM, "b.py": module(RENDER, PARSE)},
        "b.py:7-11 current",
    ),
    "file split": ({"a.py": None, "b.py": CHECKSUM, "c.py": PARSE}, "c.py:1-5 current"),
    "renamed": (
        {"a.py": module(CHECKSUM, PARSE.replace("parse_header", "decode"))},
        "a.py:6-10 changed",
    ),
    "new signature": (
        {"a.py": PARSE.replace("strict):", "\n        strict=True):")},
        "a.py:1-6 changed",
    ),
    "indented": ({"a.py": "class Reader:\n" + textwrap.indent(PARSE, "    ")}, "a.py:2-6 current"),
    "decorated": ({"a.py": "@cache\n" + BOTH["a.py"]}, "a.py:1-6 changed"),
    "extended": ({"a.py": module(PARSE + "    log()\n", CHECKSUM)}, "a.py:1-6 changed"),
    "deleted": ({"a.py": CHECKSUM}, "gone"),
    "replaced": ({"a.py": module(RENDER, CHECKSUM)}, "gone"),
    "file deleted": ({"a.py": None, "b.py": RENDER}, "gone"),
    "saved on Windows": (
        {"a.py": "\ufeff" + BOTH["a.py"].replace("\n", "\r\n")},
        "a.py:1-5 current",
    ),
}


@pytest.mark.parametrize(("change", "expected"), MOVES.values(), ids=MOVES)
def test_a_function(after, change, expected):
    assert after(BOTH, "a.py parse_header", change) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"a.py": module(CHECKSUM, PARSE)}, "a.py:8-9 current"),
        ({"a.py": CHECKSUM, "b.py": PARSE}, "b.py:3-4 current"),
        ({"a.py": PARSE.replace("bad magic", "wrong magic")}, "a.py:3-4 changed"),
        ({"a.py": module("".join(PARSE.splitlines(True)[i] for i in (0, 1, 4)), CHECKSUM)}, "gone"),
    ],
)
def test_lines_inside_a_function(after, change, expected):
    assert after(BOTH, "a.py --lines 3:4", change) == expected


def test_an_ordinary_line_moves_with_its_function(after):
    parse = PARSE.replace("    if strict", "    check()\n    if strict")
    before, change = (
        {"a.py": module(parse, CHECKSUM)},
        {"a.py": CHECKSUM, "b.py": module(RENDER, parse)},
    )
    assert after(before, "a.py --lines 3:3", change) == "b.py:9-9 current"


def test_an_ordinary_line_does_not_move_to_a_copy_of_its_function(after):
    parse = PARSE.replace("    if strict", "    check()\n    if strict")
    change = {"a.py": module(PARSE, CHECKSUM), "b.py": parse}
    assert after({"a.py": module(parse, CHECKSUM)}, "a.py --lines 3:3", change) == "gone"


def test_a_whole_file_with_under_half_of_it_left(after):
    before = {"codec.py": module(PARSE, CHECKSUM, RENDER)}
    assert (
        after(before, "codec.py", {"codec.py": None, "lib/codec.py": PARSE})
        == "lib/codec.py changed"
    )


def twin(name):
    return f"def {name}(self):\n    self.lock.acquire(timeout=5)\n    return self.cache.lookup(self.key)\n"


@pytest.mark.parametrize(
    ("place", "names", "expected"),
    [
        ("first", ["second", "first"], "a.py:6-8 current"),
        ("--lines 2", ["second", "first"], "a.py:7-7 current"),
        ("first", ["second"], "gone"),
        ("--lines 2:3", ["second"], "gone"),
        ("--lines 7:8", ["first"], "gone"),
    ],
)
def test_twins(after, place, names, expected):
    before = {"a.py": module(twin("first"), twin("second"))}
    assert after(before, f"a.py {place}", {"a.py": module(*map(twin, names))}) == expected


def test_deleted_code_does_not_land_on_a_twin_in_a_renamed_file(after):
    before = {"a.py": module(PARSE, CHECKSUM), "old.py": module(RENDER, PARSE)}
    change = {"a.py": CHECKSUM, "old.py": None, "new.py": before["old.py"]}
    assert after(before, "a.py parse_header", change) == "gone"


def test_overloads(after):
    one = "  void copy(byte[] in, Writer out) {\n    out.write(decode(in));\n  }\n"
    two = "  void copy(Reader in, Writer out) {\n    in.transferTo(out);\n  }\n"
    edited = one.replace("byte[] in", "final byte[] in").replace("decode(in)", "new String(in)")
    before, change = ({"A.java": f"class A {{\n{body}}}\n"} for body in (one + two, two + edited))
    assert after(before, "A.java --lines 2:4", change) == "A.java:5-7 changed"


STATES = {
    "comment added": ("a.py", "x = f(a, b)\n", "x = f(a, b)  # why not\n", "current"),
    "docstring edited": ("a.py", 'def f():\n    """One."""\n    return 1\n', 'def f():\n    """Two\n    lines."""\n    return 1\n', "current"),
    "black": ("a.py", "result = compute(alpha, 'b', [1,2])\n", 'result = compute(\n    alpha,\n    "b",\n    [1, 2],\n)\n', "current"),
    "wrapped in parentheses": ("a.py", "def f():\n  return first + second\n", "def f():\n    return (\n        first\n        + second\n    )\n", "current"),
    "prettier": ("a.js", "const f = x => { return g('a') }\n", 'const f = (x) => {\n  return g("a");\n};\n', "current"),
    "YAML comment": ("a.yml", "jobs:\n  retries: 3 # old\n", "jobs:\n    retries: 3 # new\n", "current"),
    "left the loop": ("a.py", "for x in xs:\n    use(x)\n    flush()\n", "for x in xs:\n    use(x)\nflush()\n", "changed"),
    "precedence": ("a.py", "x = (first + second) * third\n", "x = first + second * third\n", "changed"),
    "no longer a tuple": ("a.py", "values = (first,)\n", "values = (first)\n", "changed"),
    "space in a string": ("a.py", 'greeting = "hello there"\n', 'greeting = "hello  there"\n', "changed"),
    "the comment itself": ("a.py", "# Never retry on a timeout\n", "# Always retry on a timeout\n", "changed"),
}  # fmt: skip


@pytest.mark.parametrize(("path", "old", "new", "state"), STATES.values(), ids=STATES)
def test_states(after, path, old, new, state):
    lines = [text.count("\n") for text in (old, new)]
    assert (
        after({path: old}, f"{path} --lines 1:{lines[0]}", {path: new})
        == f"{path}:1-{lines[1]} {state}"
    )


def test_one_line_that_leaves_its_loop_has_changed(after):
    old, new = STATES["left the loop"][1:3]
    assert after({"a.py": old}, "a.py --lines 3", {"a.py": new}) == "a.py:3-3 changed"


@pytest.mark.parametrize(
    ("intent", "old", "new", "contradictions"),
    [
        ("Uses open_socket", "open_socket", "dial", [{"word": "open_socket", "became": "dial"}]),
        ("Waits 30 seconds", "timeout=30", "timeout=60", [{"word": "30", "became": "60"}]),
        (
            "Calls `drain` first",
            "        self.queue.drain()\n",
            "",
            [{"word": "drain", "became": None}],
        ),
        ("Must drain the queue", "        self.queue.drain()\n", "", []),
        ("Unlike `old_dial`, waits", "timeout=30", "timeout=60", []),
        (
            "Uses open_socket",
            "open_socket(self.host, timeout=30)",
            "Pool(size=3).take()",
            [{"word": "open_socket", "became": None}],
        ),
        ("Uses open_socket", "open_socket", "publish", [{"word": "open_socket", "became": None}]),
        ("Waits 30 seconds", "timeout=30)\n", "timeout=WAIT)\n", [{"word": "30", "became": None}]),
    ],
)
def test_contradictions(after, intent, old, new, contradictions):
    after({"a.py": CLIENT}, "a.py connect", {"a.py": CLIENT.replace(old, new)}, intent)
    assert after.region["contradictions"] == contradictions
    assert after.region["state"] == ("contradicted" if contradictions else "changed")


def test_a_literal_that_moved_to_a_constant_contradicts_nothing(after):
    change = {"a.py": "WAIT = 30\n" + CLIENT.replace("timeout=30", "timeout=WAIT")}
    assert after({"a.py": CLIENT}, "a.py connect", change, "Waits 30 seconds") == "a.py:6-9 changed"


def test_code_that_comes_back_is_annotated_again(broker):
    broker.commit({"client.py": None})
    assert broker.where(broker.connect) == "gone"
    broker.commit({"net/link.py": CLIENT})
    assert broker.where(broker.connect) == "net/link.py:5-8 current"
    assert broker.where(broker.connect, "--at", "HEAD~2") == "client.py:5-8 current"


def test_a_file_that_drifted_beyond_recognition_is_followed_through_its_renames(repo):
    lines = [f"first_{n} = original({n})\n" for n in range(9)]
    repo.commit({"a.py": "".join(lines)})
    annotation = repo.annotate("a.py")
    for step, (old, new) in enumerate(["ab", "bc", "cd"]):
        lines[3 * step : 3 * step + 3] = [f"other{step}x{n} = later\n" for n in range(3)]
        repo.commit({f"{old}.py": None, f"{new}.py": "".join(lines)})
    assert repo.where(annotation) == "d.py changed"


@pytest.mark.parametrize(
    ("name", "start", "end", "expected"),
    [
        ("Client::publish", 0, 0, "client.py:10-12"),
        ("publish", 10, 90, "client.py:10-12"),
        ("publish", 1, 2, "client.py:10-12"),
        ("publish", 11, 11, "client.py:11-11"),
        ("no such-thing", 0, 0, "client.py"),
        ("no such-thing", 80, 90, "client.py"),
    ],
)
def test_stored_ranges_that_were_wrong_from_the_start(repo, name, start, end, expected):
    repo.commit({"client.py": CLIENT})
    repo.add_note(v1_note(v1_region("client.py", name, start, end)))
    assert repo.where(repo.listed()[0]["id"]) == f"{expected} current"


def test_in_a_large_repository_moved_code_is_found_without_placing_everything(repo):
    filler = {f"f{n}.txt": f"the text of file number {n}\n" for n in range(200)}
    repo.commit(BOTH | filler)
    notes = [wisdom(f"About {name}", name, (1, 1)) for name in filler]
    repo.add_note(v3_note(wisdom("Parses", "a.py", (1, 5)), *notes))
    repo.commit({"a.py": CHECKSUM, "b.py": module(RENDER, PARSE)})
    (region,) = repo.read("b.py")
    assert (region["intent"], region["lines"]["start"]) == ("Parses", 7)


def test_binary_and_huge_files_are_passed_over_with_a_reason(repo):
    repo.commit({"logo.png": b"\x89PNG\0\0", "dump.sql": b"x\n" * 5_000_001})
    repo.add_note(v3_note(wisdom("Exported at 2x", "logo.png"), wisdom("Big", "dump.sql", (1, 2))))
    assert [(it["state"], it["lines"]) for it in repo.listed()] == [("current", None)] * 2
    assert "it is binary" in repo.cli("doctor") and "the limit is" in repo.cli("doctor")
    assert "binary" in repo.refused("annotate", "logo.png", "--lines", "1", "--intent", "x")


def test_a_symbol_chosen_with_a_blank_line_stays_within_that_symbol(after):
    helper = "        self.greet()\n\n    def greet(self):\n        self.socket.handshake"
    change = {"a.py": CLIENT.replace("        self.socket.handshake", helper)}
    assert after({"a.py": CLIENT}, "a.py --lines 5-9", change) == "a.py:5-9 changed"


def test_a_quotation_of_deleted_prose_does_not_inherit_its_annotation(after):
    rules = "".join(
        f"Always {it} before you publish a release of the broker client.\n"
        for it in ("drain the queue", "rotate the signing keys", "update the changelog")
    )
    change = {"rules.md": "# Rules\n", "design.md": f"It said:\n\n```\n{rules}```\n"}
    assert after({"rules.md": f"# Rules\n{rules}"}, "rules.md --lines 2-4", change) == "gone"


def test_a_name_without_lines_means_the_type_rather_than_its_impl(repo):
    repo.commit({"a.rs": "impl Queue {\n    fn new() {}\n}\n\nstruct Queue {\n    size: u8,\n}\n"})
    concern = {"description": "Bounded", "regions": [{"file": "a.rs", "anchor": "Queue"}]}
    repo.add_note(v1_note(cross_cutting=[concern]))
    assert repo.read("a.rs")[0]["lines"] == {"start": 5, "end": 7}
