"""Repositories to measure on: generated ones, and real histories with a note on every commit."""

import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

NOTES_REF = "refs/notes/chronicle"
ANNOTATIONS_PER_NOTE = 2
SOURCE_FILES = ("*.py", "*.go", "*.java", "*.js", "*.ts", "*.rb", "*.rs", "*.c", "*.cpp", "*.cs")
SIGNATURE = "Bench <bench@example.com>"

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")


class Subject(NamedTuple):
    path: Path
    annotations: int
    busy: str
    """The largest of the five files with the most annotations."""
    quiet: str
    """One with a few."""


def git(folder: Path, *arguments: str, stdin: str | None = None) -> str:
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"git {arguments[0]}: {done.stderr}")
    return done.stdout


def generated(folder: Path, annotations: int) -> Subject:
    if not folder.exists():
        git(folder.parent, "init", "--quiet", "--initial-branch=main", str(folder))
        _import(folder, _history(annotations))
        git(folder, "checkout", "--quiet", "main")
    return _annotated(folder)


def from_history(folder: Path, source: Path) -> Subject:
    if not folder.exists():
        git(
            folder.parent, "clone", "--quiet", "--single-branch", str(source.resolve()), str(folder)
        )
        git(folder, "remote", "remove", "origin")
    return _annotated(folder)


def _annotated(folder: Path) -> Subject:
    record = folder / ".git/benchmark.json"
    if not record.exists():
        notes = dict(_notes_from_hunks(folder))
        _import(folder, _notes_commit(notes))
        git(folder, "config", "user.name", "Bench")
        git(folder, "config", "user.email", "bench@example.com")
        git(folder, "config", "gc.auto", "0")
        git(folder, "repack", "-adfq")  # fast-import leaves long delta chains that no clone has.
        counts = Counter(entry["file"] for entries in notes.values() for entry in entries)
        present = [path for path, _ in counts.most_common() if (folder / path).is_file()]
        quiet = min(present, key=lambda path: abs(counts[path] - 4))
        busy = max(present[:5], key=lambda path: (folder / path).stat().st_size)
        record.write_text(json.dumps([counts.total(), busy, quiet]))
    return Subject(folder, *json.loads(record.read_text()))


def _import(folder: Path, stream: Iterable[str]) -> None:
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE
    ) as it:
        assert it.stdin
        it.stdin.writelines(piece.encode() for piece in stream)


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _notes_from_hunks(folder: Path) -> Iterator[tuple[str, list[dict[str, object]]]]:
    """Annotates the first hunks that each commit added, in words taken from them."""
    log = git(
        folder,
        "log",
        "--no-merges",
        "--no-notes",
        "--format=%x00%H %s",
        "-p",
        "-U0",
        "--",
        *SOURCE_FILES,
    )
    for record in log.split("\0")[1:]:
        heading, *lines = record.split("\n")
        commit, _, subject = heading.partition(" ")
        path, entries = "", list[dict[str, object]]()
        for number, line in enumerate(lines):
            path = line[6:] if line.startswith("+++ b/") else path
            hunk = _HUNK.match(line)
            if hunk and (size := int(hunk[2] or 1)) and len(entries) < ANNOTATIONS_PER_NOTE:
                added = next((it for it in lines[number : number + 50] if it.startswith("+")), "")
                words = " ".join(re.findall(r"\w+", added)[:6])
                span = {"start": int(hunk[1]), "end": int(hunk[1]) + size - 1}
                content = f"{subject}: keeps {words} as it is ({commit[:7]}.{len(entries)})"
                entries.append(
                    {"category": "insight", "content": content, "file": path, "lines": span}
                )
        if entries:
            yield commit, entries


def _notes_commit(notes: dict[str, list[dict[str, object]]]) -> Iterator[str]:
    yield f"commit {NOTES_REF}\ncommitter {SIGNATURE} 1700000000 +0000\n{_data('Notes')}"
    for commit, entries in notes.items():
        note = {"schema": "chronicle/v3", "commit": commit, "timestamp": "", "summary": "A change"}
        note_text = json.dumps(
            note | {"wisdom": entries, "provenance": {"source": "batch"}}, indent=2
        )
        yield f"N inline {commit}\n{_data(note_text)}"


class Code:
    """Made-up Python."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        syllables = [a + b for a in "bcdfghklmnprstvz" for b in "aeiou"]
        self._words = ["".join(self.dice.sample(syllables, 3)) for _ in range(5000)]

    def name(self) -> str:
        return "_".join(self.dice.sample(self._words, 2))

    def statement(self) -> str:
        return f"    {self.name()} = {self.name()}({self.name()}, {self.dice.randrange(99)})\n"

    def function(self) -> list[str]:
        body = [self.statement() for _ in range(self.dice.randint(4, 10))]
        return [f"def {self.name()}({self.name()}):\n", *body, f"    return {self.name()}\n\n\n"]


def _history(annotations: int) -> Iterator[str]:
    """Each commit adds a function to a file and edits another, and some delete one."""
    code, commits = Code(annotations), annotations // ANNOTATIONS_PER_NOTE
    files: list[list[list[str]]] = [[] for _ in range(max(3, commits // 10))]
    busy_share = min(0.4, 330 / commits)
    for number in range(commits):
        chosen = 0 if code.dice.random() < busy_share else code.dice.randrange(1, len(files))
        functions = files[chosen]
        if functions:
            edited = code.dice.choice(functions)
            edited[code.dice.randrange(1, len(edited) - 1)] = code.statement()
            if code.dice.random() < 0.2:
                functions.remove(code.dice.choice(functions))
        functions.insert(code.dice.randint(0, len(functions)), code.function())
        text = "".join(line for function in functions for line in function)
        yield f"commit refs/heads/main\ncommitter {SIGNATURE} {1500000000 + 600 * number} +0000\n"
        yield _data(f"Change {code.name()}")
        yield f"M 100644 inline src/part{chosen // 50}/module{chosen}.py\n{_data(text)}"
