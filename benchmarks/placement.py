"""Predicts, through the command line, where labelled ranges went.

Each case names `repo`, `source_commit`, `source_path`, `source_lines`, `target_commit`,
`target_path` and `target_lines`. It is replayed as two commits made from the two trees, with a
note on the first. Prints one prediction for each case, and the score on stderr.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, TextIO

import click

from benchmarks.clients import cli
from benchmarks.repositories import git


def predict(case: dict[str, Any], clone: Path) -> tuple[str | None, list[int] | None]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git(folder, "init", "--quiet", "--bare")
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (folder / "objects/info/alternates").write_text(objects)
        git(folder, "config", "user.name", "Bench")
        git(folder, "config", "user.email", "bench@example.com")
        old = git(folder, "commit-tree", "-m", "Old", f"{case['source_commit']}^{{tree}}").strip()
        new = git(
            folder, "commit-tree", "-m", "New", "-p", old, f"{case['target_commit']}^{{tree}}"
        ).strip()
        lines = dict(zip(("start", "end"), case["source_lines"], strict=True))
        entry = {
            "category": "insight",
            "content": "A case",
            "file": case["source_path"],
            "lines": lines,
        }
        note = json.dumps({"schema": "chronicle/v3", "summary": "s", "wisdom": [entry]})
        git(folder, "notes", "--ref=chronicle", "add", "--message", note, old)
        (region,) = json.loads(cli(folder, "list", "--at", new, "--format", "json"))["regions"]
    return region["file"], region["lines"] and list(region["lines"].values())


def verdict(case: dict[str, Any], path: str | None, lines: list[int] | None) -> str:
    truth = case["target_lines"]
    if lines is None:
        return "exact" if truth is None else "lost"
    if not truth or path != case["target_path"] or lines[0] > truth[1] or truth[0] > lines[1]:
        return "misplaced"
    return "exact" if lines == truth else "partial"


@click.command(help=__doc__)
@click.argument("cases", type=click.File())
@click.argument("clones", metavar="CLONE_PATTERN")
def main(cases: TextIO, clones: str) -> None:
    verdicts = Counter[str]()
    for case in map(json.loads, cases):
        owner, name = case["repo"].split("/")
        path, lines = predict(case, Path(clones.format(owner=owner, name=name)))
        verdicts[verdict(case, path, lines)] += 1
        click.echo(json.dumps({"id": case["id"], "path": path, "lines": lines}))
    for name, count in verdicts.most_common():
        click.echo(f"{name}: {count} ({count / verdicts.total():.1%})", err=True)


if __name__ == "__main__":
    main()
