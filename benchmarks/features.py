"""What is timed on each repository. Whatever it writes there is undone afterwards."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, cycle

from benchmarks.clients import EMPTY_SERVER, Lsp, Mcp, cli, peak_megabytes
from benchmarks.measuring import cpu_seconds, figure, median, megabytes, p99, row, times
from benchmarks.repositories import NOTES_REF, Subject, git

IDLE_SECONDS = 10


@contextmanager
def restored(subject: Subject) -> Iterator[None]:
    head, notes = git(subject.path, "rev-parse", "HEAD", NOTES_REF).split()
    # The index too: one that saw the corrections would put them back into the notes.
    index = subject.path / ".git/chronicle"
    saved = shutil.copytree(index, index.with_suffix(".saved"), dirs_exist_ok=True)
    try:
        yield
    finally:
        git(subject.path, "reset", "--quiet", "--hard", head)
        git(subject.path, "update-ref", NOTES_REF, notes)
        forget_index(subject)
        saved.rename(index)


def forget_index(subject: Subject) -> None:
    shutil.rmtree(subject.path / ".git/chronicle", ignore_errors=True)


def git_chronicles_way(subject: Subject, path: str) -> float:
    """The baseline: `git log --follow`, and then one `git notes show` for each commit."""

    def read() -> None:
        for commit in git(subject.path, "log", "--follow", "--format=%H", "--", path).split():
            show = ["git", "notes", "--ref=chronicle", "show", commit]
            subprocess.run(show, cwd=subject.path, capture_output=True)

    return median(read, 3)


def at_stated_size(subject: Subject, target: float) -> float | None:
    """For targets that are set for 20,000 annotations."""
    return target if 15_000 < subject.annotations < 30_000 else None


def regions(subject: Subject, path: str) -> list[dict]:
    return [it for it in json.loads(cli(subject.path, "read", path))["regions"] if it["lines"]]


def whole_repository(subject: Subject) -> None:
    busy = git_chronicles_way(subject, subject.busy)
    cold, warm = at_stated_size(subject, 25), at_stated_size(subject, 1)

    def timed(*arguments: str, runs: int = 3, fresh: bool = False) -> float:
        return median(
            lambda: cli(subject.path, *arguments), runs, lambda: fresh and forget_index(subject)
        )

    row("CLI `read`, quiet file, no index", timed("read", subject.quiet, runs=1, fresh=True), busy)
    row("CLI `list`, no index", timed("list", runs=1, fresh=True), busy, cold)
    row("CLI `list`", timed("list"), busy, warm)
    figure("CLI `list`, memory", f"{peak_megabytes(subject.path, 'list'):.0f} MB")
    row("CLI `check`, first", timed("check", runs=1), busy)
    row("CLI `check`", timed("check"), busy, warm)
    row("CLI `search`, first", timed("search", "keeps", runs=1))
    for command in (["search", "change keeps"], ["status"], ["doctor"], ["export"]):
        row(f"CLI `{command[0]}`", timed(*command), busy)


def reading(subject: Subject) -> None:
    cli(subject.path, "list")
    is_large = subject.annotations > 15_000
    with Mcp(subject.path) as agent:
        for name, path, goal in (("busy", subject.busy, 15), ("quiet", subject.quiet, 2)):
            with restored(subject):
                _read_one(subject, agent, f"{name} file", path, 1 / goal if is_large else None)
        row("MCP `search`", median(lambda: agent.call("search", query="change keeps")))
    for command in ("history", "deps"):
        row(
            f"CLI `{command}`, busy file",
            median(lambda it=command: cli(subject.path, it, subject.busy), 3),
        )


def _read_one(subject: Subject, agent: Mcp, name: str, path: str, target: float | None) -> None:
    baseline, file, numbers = git_chronicles_way(subject, path), subject.path / path, count()
    found = regions(subject, path)

    def read() -> None:
        cli(subject.path, "read", path)

    def commit() -> None:
        lines = file.read_text().split("\n")
        lines.insert(found[next(numbers) % len(found)]["lines"]["end"] - 1, "")
        file.write_text("\n".join(lines))
        git(subject.path, "commit", "--quiet", "--all", "--message", "An edit")

    def add_note() -> None:
        entry = {"category": "gotcha", "content": f"New {next(numbers)}", "file": path}
        note = json.dumps({"schema": "chronicle/v3", "summary": "s", "wisdom": [entry]})
        git(subject.path, "notes", "--ref=chronicle", "add", "--force", "--message", note)

    row(f"CLI `read`, {name} ({len(found)} shown)", median(read), baseline, target)
    row(f"MCP `read`, {name}", median(lambda: agent.call("read", path=path)), baseline, target)
    row(f"CLI `read` after a commit, {name}", median(read, 5, commit), baseline, target and 1)
    row(f"CLI `read` after a new note, {name}", median(read, 5, add_note), baseline, target and 1)


def writing(subject: Subject) -> float:
    """Returns the time of a flag, which is compared across sizes."""
    region = regions(subject, subject.quiet)[0]
    target, lines = region["id"], "{start}:{end}".format(**region["lines"])
    commands = {
        "flag": ["--id", target, "--reason", "Doubtful"],
        "correct": [region["commit"], "--region", target, "--field", "intent", "--amend", "New"],
        "rethink": [target, "--correct", "--reasoning", "Why", "--source", "s", "--cascade"],
        "confirm": [target],
        "annotate": [subject.quiet, "--lines", lines, "--intent", "New"],
    }
    with restored(subject):
        taken = {it: median(lambda it=it: cli(subject.path, it, *commands[it])) for it in commands}
        for command, seconds in taken.items():
            row(f"CLI `{command}`", seconds)
        with Mcp(subject.path) as agent:
            row("MCP `flag`", median(lambda: agent.call("flag", id=target, reason="Doubtful")))
        with Lsp(subject.path, subject.quiet) as editor:
            row(
                "LSP flag",
                median(lambda: editor.execute("chronicle.flag", id=target, reason="Doubtful")),
            )
    return taken["flag"]


def syncing(subject: Subject) -> float:
    """Returns the time to send ten changed notes."""
    remote = subject.path.with_suffix(".remote")
    shutil.rmtree(remote, ignore_errors=True)
    git(subject.path, "clone", "--quiet", "--mirror", ".", str(remote))
    git(subject.path, "remote", "add", "origin", str(remote))
    on_each_commit = {
        it["commit"]: it["id"]
        for it in json.loads(cli(subject.path, "history", subject.busy))["regions"]
    }

    def change_ten() -> None:
        for annotation in list(on_each_commit.values())[:10]:
            cli(subject.path, "flag", "--id", annotation, "--reason", "Doubtful")

    try:
        with restored(subject):
            cli(subject.path, "sync")
            return median(lambda: cli(subject.path, "sync"), 3, change_ten)
    finally:
        git(subject.path, "remote", "remove", "origin")
        shutil.rmtree(remote)


def serving(subject: Subject) -> None:
    cli(subject.path, "list")
    starts = [it["lines"]["start"] for it in regions(subject, subject.busy)]
    lines, quiet_line = cycle(starts), regions(subject, subject.quiet)[0]["lines"]["start"]
    with (
        Lsp(subject.path, subject.busy, EMPTY_SERVER) as empty,
        Lsp(subject.path, subject.busy) as editor,
    ):
        assert editor.hover(starts[0])
        floor = median(lambda: empty.hover(1), 1000)
        requests = {
            "hover": lambda: editor.hover(next(lines)),
            "code action": lambda: editor.code_actions(next(lines)),
            "code lens": editor.code_lenses,
        }
        for name, request in requests.items():
            taken = times(request, 1000)
            row(f"LSP {name}, busy file, median", statistics.median(taken), floor, 4)
            row(f"LSP {name}, p99", p99(taken), floor, 50)
        row("LSP review queue", median(lambda: editor.request("chronicle/reviewQueue"), 3))
        _resources(editor, starts[0])

    def first_hover(path: str, line: int, command: list[str] | None = None) -> float:
        start = time.perf_counter()
        with Lsp(subject.path, path, command) as fresh:
            # With no index, an annotation that came from another file takes longer to show.
            while not (fresh.hover(line) or command):
                assert time.perf_counter() - start < 600
                time.sleep(0.05)
            return time.perf_counter() - start

    pairs = [
        (first_hover(subject.busy, starts[0]), first_hover(subject.busy, 1, EMPTY_SERVER))
        for _ in range(7)
    ]
    warm, empty_start = map(statistics.median, zip(*pairs, strict=True))
    row("LSP start to first hover, busy file", warm, empty_start, 1.5)
    forget_index(subject)
    cold = first_hover(subject.quiet, quiet_line)
    row("LSP start to first hover, no index", cold, empty_start, at_stated_size(subject, 5))
    _while_indexing(subject, lines, floor)


def _while_indexing(subject: Subject, lines: Iterator[int], floor: float) -> None:
    forget_index(subject)
    with Lsp(subject.path, subject.busy) as editor:
        editor.hover(1)
        taken = times(lambda: editor.hover(next(lines)), 1000, lambda: time.sleep(0.01))
        row("LSP hover while indexing, p99", p99(taken), floor, 50)
        figure("Progress was shown", "yes" if "$/progress" in editor.methods_heard else "no")


def _resources(editor: Lsp, line: int) -> None:
    before = cpu_seconds(editor.process_ids())
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(editor.process_ids()) - before) / IDLE_SECONDS
    figure("Idle server", f"{share:.2%} of a core", "under 0.5%")
    sizes = []
    for edit in range(10_000):
        editor.type(
            line, 0, f"#{edit:04}\n" if not edit else f"#{edit:04}", replacing=5 * bool(edit)
        )
        if edit % 20 == 0:
            editor.hover(line)
        if edit in (1000, 9999):
            sizes.append(megabytes(editor.process_ids()))
    figure(
        "Server and workers after 1,000 and 10,000 edits",
        "{:.0f} MB, {:.0f} MB".format(*sizes),
        "150 MB, flat",
    )
