"""The commands that change nothing."""

from collections.abc import Iterator
from typing import Any

import click

from chronicle_lsp.actions.dependents import Dependent
from chronicle_lsp.actions.history import Deps, History, deps, history
from chronicle_lsp.actions.listing import List, Listing, Search, list_annotations, search
from chronicle_lsp.actions.read import Read, Reading, read
from chronicle_lsp.cli import text
from chronicle_lsp.cli.common import (
    at_option,
    lines_option,
    open_project,
    piped_format,
    show,
    text_format,
)
from chronicle_lsp.model.display import one_line
from chronicle_lsp.model.placement import State

_POSITIVE = click.IntRange(min=1)


@click.command("read")
@click.argument("path", type=click.Path())
@click.argument("anchor", required=False)
@click.option("--anchor", "anchor_option", metavar="NAME", help="The same as ANCHOR.")
@lines_option
@click.option("--field", help="Score confidence for this field alone.")
@at_option
@piped_format
def read_command(
    output: str, anchor: str | None, anchor_option: str | None, **options: Any
) -> None:
    """Show the annotations now on a file or symbol."""
    show(read(open_project(), Read(anchor=anchor or anchor_option, **options)), output, _reading)


def _reading(reading: Reading) -> list[str]:
    text.warn_of(reading.problems)
    blocks = (text.in_full(region, reading.field) for region in reading.regions)
    return text.paragraphs(blocks, f"No annotations on {one_line(reading.file)}.")


@click.command("list")
@click.option("--state", "states", multiple=True, type=click.Choice([it.value for it in State]))
@click.option("--flagged", is_flag=True, help="Only those with an open flag, oldest flag first.")
@click.option("--marked-for", metavar="WHO", help="Only those with an open flag for WHO.")
@click.option("--author", metavar="WHO", help="Only those whose author contains WHO.")
@click.option("--all", is_flag=True, help="Include retracted and redacted ones.")
@at_option
@text_format
def list_command(output: str, states: tuple[str, ...], **options: Any) -> None:
    """List all annotations, in every state."""
    request = List([State(state) for state in states], **options)
    show(list_annotations(open_project(), request), output, _listing)


@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=_POSITIVE, default=Search.limit, show_default=True)
@text_format
def search_command(output: str, words: tuple[str, ...], limit: int) -> None:
    """Search annotations, corrections and commit summaries."""
    show(search(open_project(), Search(" ".join(words), limit)), output, _listing)


def _listing(listing: Listing) -> list[str]:
    text.warn_of(listing.problems)
    annotations = (line for region in listing.regions for line in text.in_brief(region))
    return text.paragraphs([annotations, text.commits(listing.commits or {})], "No annotations.")


@click.command("history")
@click.argument("target", metavar="TARGET_OR_PATH", type=click.Path())
@click.argument("anchor", required=False)
@click.option("--limit", type=_POSITIVE, help="At most this many annotations.")
@piped_format
def history_command(output: str, **options: Any) -> None:
    """Show how annotations were corrected over time."""
    show(
        history(open_project(), History(**options)),
        output,
        lambda it: text.paragraphs(
            [*map(text.chain, it.regions), text.commits(it.commits)], "No annotations."
        ),
    )


@click.command("deps")
@click.argument("path", type=click.Path())
@click.argument("anchor", required=False)
@click.option("--max-results", "limit", type=_POSITIVE, help="At most this many annotations.")
@piped_format
def deps_command(output: str, **options: Any) -> None:
    """Show the annotations that depend on a file or symbol."""
    show(
        deps(open_project(), Deps(**options)),
        output,
        lambda it: text.paragraphs(map(_dependent, it.dependents), "Nothing depends on it."),
    )


def _dependent(dependent: Dependent) -> Iterator[str]:
    yield from text.in_brief(dependent.region)
    if dependent.nature:
        yield f"  Because: {one_line(dependent.nature)}"
