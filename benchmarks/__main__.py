"""Times every feature through every interface, and prints the results as Markdown."""

import tempfile
from pathlib import Path

import click

from benchmarks import features
from benchmarks.keystrokes import keystrokes
from benchmarks.measuring import row, section
from benchmarks.repositories import from_history, generated

PARTS = ("whole", "read", "write", "sync", "serve", "keys")


@click.command(help=__doc__)
@click.option(
    "--size",
    "sizes",
    type=int,
    multiple=True,
    default=[200, 20_000],
    show_default=True,
    help="Generate a repository with about this many annotations. Repeatable; 0 for none.",
)
@click.option(
    "--history",
    "histories",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Also use a copy of this real repository, with a note on every commit.",
)
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option(
    "--keep-in",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(tempfile.gettempdir(), "chronicle-benchmarks"),
    help="Where the repositories are built, and reused from.",
)
def main(sizes: list[int], histories: list[Path], parts: list[str], folder: Path) -> None:  # fmt: skip
    folder.mkdir(parents=True, exist_ok=True)
    folder = folder.resolve()
    subjects = [generated(folder / f"generated-{size}", size) for size in sizes if size]
    subjects += [from_history(folder / it.resolve().name, it) for it in histories]
    first: dict[str, float] = {}

    def against_the_first(what: str, seconds: float, at_most: float | None = None) -> None:
        row(
            f"{what}, against the first repository",
            seconds,
            first.setdefault(what, seconds),
            at_most,
        )

    for subject in subjects:
        section(f"{subject.path.name}: {subject.annotations:,} annotations")
        if "whole" in parts:
            features.whole_repository(subject)
        if "read" in parts:
            features.reading(subject)
        if "write" in parts:
            against_the_first("CLI `flag`", features.writing(subject), 1.3)
        if "sync" in parts:
            against_the_first("CLI `sync` of 10 notes", features.syncing(subject))
        if "serve" in parts:
            features.serving(subject)
    if "keys" in parts:
        section("A file of 10,000 lines with 200 annotations")
        keystrokes()


main()
