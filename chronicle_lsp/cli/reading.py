"""The commands that change nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import click

from chronicle_lsp.actions.as_text import commits, in_brief, listing_text, paragraphs, reading_text
from chronicle_lsp.actions.budget import LEAST_BUDGET
from chronicle_lsp.actions.dependents import Dependent
from chronicle_lsp.actions.history import Deps, History, deps, history
from chronicle_lsp.actions.listing import List, Listing, Search, list_annotations, search
from chronicle_lsp.actions.read import Only, Read, read, with_arguments
from chronicle_lsp.actions.read_result import Reading
from chronicle_lsp.cli import text
from chronicle_lsp.cli.common import (
    at_option,
    lines_option,
    open_project,
    piped_format,
    show,
    text_format,
)
from chronicle_lsp.cli.completion import complete_anchor, complete_id, complete_place
from chronicle_lsp.errors import listing
from chronicle_lsp.model.display import one_line
from chronicle_lsp.model.placement import State

_POSITIVE = click.IntRange(min=1)

ignored = partial(click.option, hidden=True, expose_value=False)
"""An option of git-chronicle's that has nothing to do here."""


def read_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that `read` shares with its presets."""
    options = [
        click.option("--anchor", metavar="NAME", help="Only this symbol of the file."),
        lines_option,
        click.option("--kind", "kinds", multiple=True, help="Such as gotcha. Repeatable."),
        click.option("--tag", "tags", multiple=True, help="Any of these tags. Repeatable."),
        click.option(
            "--min-confidence",
            type=click.FloatRange(0, 1),
            default=0.0,
            help="Leave out those with a lower confidence.",
        ),
        click.option(
            "--budget",
            type=click.IntRange(min=LEAST_BUDGET),
            metavar="TOKENS",
            help="Drop the least useful until it fits, and say what was dropped.",
        ),
        click.option("--compact", is_flag=True, help="JSON without history and empty keys."),
        at_option,
        piped_format,
    ]
    for option in reversed(options):
        command = option(command)
    return command


places_argument = click.argument(
    "places", nargs=-1, metavar="PATH [ANCHOR | PATH...]", shell_complete=complete_place
)


@click.command("read")
@places_argument
@click.option(
    "--diff",
    is_flag=False,
    flag_value="HEAD",
    metavar="[REV]",
    help="What the change since REV touches, and what depends on that. Default: HEAD.",
)
@click.option(
    "--only",
    type=click.Choice(get_args(Only)),
    help="What must not break, why it is so, or what is flagged or contradicted.",
)
@click.option("--field", help="Score confidence for this field alone.")
@read_options
def read_command(places: tuple[str, ...], output: str, **options: Any) -> None:
    """Show the annotations on files, folders, a symbol or a change."""
    if not places and options["diff"] is None:
        raise click.UsageError("Give a PATH or --diff.")
    show_read(Read(**options), places, output)


def show_read(request: Read, places: Sequence[str], output: str) -> None:
    project = open_project()
    request = with_arguments(project, replace(request, text_only=output == "text"), places)
    show(read(project, request), output, _reading)


def _reading(reading: Reading) -> list[str]:
    text.warn_of(reading.problems)
    return [reading_text(reading, text.paint)]


@click.command("list")
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice([it.value for it in State]),
    help="Only those in this state. Repeatable.",
)
@click.option("--flagged", is_flag=True, help="Only those with an open flag, oldest flag first.")
@click.option("--marked-for", metavar="WHO", help="Only those with an open flag for WHO.")
@click.option("--author", metavar="WHO", help="Only those whose author contains WHO.")
@click.option("--by-agent", is_flag=True, help="Only those that an agent wrote.")
@click.option("--corrected-by", metavar="WHO", help="Only those that WHO flagged or changed.")
@click.option("--all", is_flag=True, help="Include retracted and redacted ones.")
@at_option
@text_format
def list_command(output: str, states: tuple[str, ...], **options: Any) -> None:
    """List all annotations, in every state."""
    request = List([State(state) for state in states], **options)
    show(list_annotations(open_project(), request), output, _listing)


# Words such as `-hello` or `--force` are part of the query.
@click.command(
    "search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit", type=_POSITIVE, default=Search.limit, show_default=True, help="At most this many."
)
@text_format
def search_command(output: str, words: tuple[str, ...], limit: int) -> None:
    """Search annotations, corrections and commit summaries."""
    show(search(open_project(), Search(" ".join(words), limit)), output, _listing)


def _listing(listing: Listing) -> list[str]:
    text.warn_of(listing.problems)
    return [listing_text(listing, text.paint)]


@click.command("history")
@click.argument("target", metavar="TARGET_OR_PATH", shell_complete=complete_id)
@click.argument("anchor", required=False, shell_complete=complete_anchor)
@click.option("--anchor", "anchor_option", metavar="NAME", help="The same as ANCHOR.")
@click.option("--limit", type=_POSITIVE, help="At most this many annotations.")
@ignored("--compact", is_flag=True)
@ignored("--follow-related", is_flag=True)
@piped_format
def history_command(
    output: str, anchor: str | None, anchor_option: str | None, **options: Any
) -> None:
    """Show how annotations were corrected over time."""
    show(
        history(open_project(), History(anchor=anchor or anchor_option, **options)),
        output,
        lambda it: [
            paragraphs(
                [*map(text.chain, it.regions), commits(it.commits, text.paint)],
                _none(it.missing, "No annotations."),
            )
        ],
    )


@click.command("deps")
@click.argument("path", type=click.Path())
@click.argument("anchor", required=False, shell_complete=complete_anchor)
@click.option("--max-results", "limit", type=_POSITIVE, help="At most this many annotations.")
@ignored("--compact", is_flag=True)
@ignored("--scan-limit")
@piped_format
def deps_command(output: str, **options: Any) -> None:
    """Show the annotations that depend on a file or symbol."""
    show(
        deps(open_project(), Deps(**options)),
        output,
        lambda it: [
            paragraphs(map(_dependent, it.dependents), _none(it.missing, "Nothing depends on it."))
        ],
    )


def _none(missing: Sequence[str], otherwise: str) -> str:
    return f"No such file or folder: {one_line(listing(missing))}." if missing else otherwise


def _dependent(dependent: Dependent) -> Iterator[str]:
    yield from in_brief(dependent.region, text.paint)
    if dependent.nature:
        yield f"  Because: {one_line(dependent.nature)}"
