"""The commands that doubt, correct, confirm or withdraw an annotation."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import click

from chronicle_lsp.actions.confirm import Confirm, Confirmed, confirm
from chronicle_lsp.actions.correct import Correct, correct
from chronicle_lsp.actions.flag import Flag, flag
from chronicle_lsp.actions.recording import Recorded
from chronicle_lsp.actions.rethink import Rethink, Rethought, rethink
from chronicle_lsp.actions.retract import Retract, Retracted, retract
from chronicle_lsp.cli.common import (
    format_option,
    lines_option,
    open_project,
    piped_default,
    show,
    text_format,
)
from chronicle_lsp.cli.completion import complete_anchor, complete_id
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.repository import NOTES_REF
from chronicle_lsp.model.claim import FIELDS
from chronicle_lsp.model.correction import MarkType
from chronicle_lsp.model.display import one_line
from chronicle_lsp.model.region import Region


@click.command("flag")
@click.argument("path", required=False, shell_complete=complete_id)
@click.argument("anchor", required=False, shell_complete=complete_anchor)
@lines_option
@click.option("--id", "target", metavar="ID", help="Flag this annotation, instead of by PATH.")
@click.option("--reason", required=True, help="Why it may be wrong.")
@text_format
def flag_command(output: str, **options: Any) -> None:
    """Mark an annotation as perhaps wrong.

    Takes the newest annotation on the symbol (ANCHOR), the lines or the file. An id or PATH:LINE
    may stand in place of PATH.
    """
    if (options["path"] is None) == (options["target"] is None):
        raise click.UsageError("Give either PATH or --id.")
    show(flag(open_project(), Flag(**options)), output, _flagged)


def _flagged(flagged: Recorded) -> Iterator[str]:
    region, event = flagged
    yield f"Flagged {_where(region)} for {one_line(region.name)}"
    yield f"  Reason: {one_line(event.correction_text)}"
    if event.marked_for:
        yield f"  Marked for: {one_line(event.marked_for)} ({event.mark_type})"
    yield _stored(region)


@click.command("correct")
@click.argument("target", required=False, metavar="TARGET_OR_SHA", shell_complete=complete_id)
@click.option("--region", metavar="ANCHOR_OR_ID", help="Which annotation in the note on SHA.")
@click.option("--field", required=True, help=f"One of {', '.join(FIELDS)}.")
@click.option("--remove", metavar="VALUE", help="The value that is wrong.")
@click.option("--amend", metavar="TEXT", help="Replaces that value, or else is added to a list.")
@click.option("--reason", help="Why the value is wrong.")
@text_format
def correct_command(target: str | None, region: str | None, output: str, **options: Any) -> None:
    """Remove or replace one value of an annotation.

    Name it by its id or PATH:LINE, or by a commit and --region. Its flags stay open.
    """
    if region is not None:
        request = Correct(region, commit=target, **options)
    elif target is not None:
        request = Correct(target, **options)
    else:
        raise click.UsageError("Give an annotation's id or PATH:LINE, or SHA and --region.")
    show(correct(open_project(), request), output, _corrected)


def _corrected(corrected: Recorded) -> Iterator[str]:
    region, event = corrected
    yield f"Corrected {_where(region)}, region {one_line(region.site.code_symbol or region.name)}"
    yield f"  Field: {event.field}"
    if event.target_value:
        yield f'  Removed: "{one_line(event.target_value)}"'
    if event.replacement:
        yield f'  Amended: "{one_line(event.replacement)}"'
    yield _stored(region)


@click.command("rethink")
@click.argument("target", shell_complete=complete_id)
@click.option("--correct", "correcting", is_flag=True, help="Replace fields and close its flags.")
@click.option("--mark", is_flag=True, help="Flag it for someone to look into.")
@click.option("--reasoning", required=True, help="Why it was wrong, or what to look into.")
@click.option("--sources", metavar="JSON", help="What shows it, as a JSON array.")
@click.option("--source", multiple=True, help="One source. Repeatable.")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="FIELD=VALUE",
    help="A list field takes a JSON array. Repeatable.",
)
@click.option("--cascade", is_flag=True, help="Also flag everything that depends on it.")
@click.option(
    "--depth", type=click.IntRange(min=0), help="With --cascade: follow at most this many links."
)
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option(
    "--type",
    "mark_type",
    type=click.Choice(get_args(MarkType)),
    help="With --mark. Default: correction.",
)
@click.option("--for", "marked_for", metavar="WHO", help="With --mark: who should look.")
@format_option(None, "Default: text; json when --correct is piped.")
def rethink_command(
    target: str,
    correcting: bool,
    mark: bool,
    reasoning: str,
    sources: str | None,
    source: tuple[str, ...],
    assignments: tuple[str, ...],
    mark_type: MarkType | None,
    marked_for: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Rewrite an annotation with sources, or mark it for someone.

    TARGET is its id or PATH:LINE. --correct needs at least one source.
    """
    if correcting == mark:
        raise click.UsageError("Give either --correct or --mark.")
    if mark:
        if sources or source or assignments or any(options.values()):
            raise click.UsageError("--mark takes only --reasoning, --type and --for.")
        request = Flag(
            reasoning, target, mark_type=mark_type or "correction", marked_for=marked_for
        )
        return show(flag(open_project(), request), output or "text", _flagged)
    if mark_type or marked_for:
        raise click.UsageError("--type and --for go with --mark.")
    if options["depth"] is not None and not options["cascade"]:
        raise click.UsageError("--depth goes with --cascade.")
    if not all("=" in assignment for assignment in assignments):
        raise click.UsageError("--set takes FIELD=VALUE, such as intent='Opens the connection'.")
    fields = dict(assignment.split("=", 1) for assignment in assignments)
    rethought = rethink(
        open_project(), Rethink(target, reasoning, [*_sources(sources), *source], fields, **options)
    )
    return show(rethought, output or piped_default(), _rethought)


def _sources(typed: str | None) -> list[str]:
    try:
        sources = json.loads(typed or "[]")
    except (ValueError, RecursionError):
        sources = None
    if not isinstance(sources, list) or not all(isinstance(source, str) for source in sources):
        raise ChronicleError("""--sources must be a JSON array of strings: '["tests/a.py"]'.""")
    return sources


def _rethought(rethought: Rethought) -> Iterator[str]:
    region, event = rethought.recorded
    would = rethought.dry_run
    verb = "Would rethink" if would else "Rethought"
    yield f"{verb} {_where(region)} for {one_line(region.name)}"
    yield f"  Changed: {', '.join(event.changed_fields) or 'no field'}"
    yield f"  Flags closed: {len(event.resolves or ())}"
    dependents = [dependent.region for dependent in rethought.cascade.dependents]
    yield from _named("Would flag" if would else "Flagged for review", dependents)
    yield from _named("Mentions it, not flagged", rethought.cascade.mentions)
    yield "  Nothing was written" if would else _stored(region)


@click.command("confirm")
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...", shell_complete=complete_id)
@click.option("--reason", help="What you checked. Agents must give one.")
@lines_option
@click.option("--path", type=click.Path(), help="With --lines: where it belongs now.")
@text_format
def confirm_command(output: str, **options: Any) -> None:
    """Say that annotations are still true.

    Closes their flags and pins them to today's code. With --lines or --path, moves them there.
    A TARGET is an id or PATH:LINE.
    """
    show(confirm(open_project(), Confirm(**options)), output, _confirmed)


def _confirmed(confirmed: Confirmed) -> Iterator[str]:
    for region, event in confirmed.events:
        yield f"Confirmed {region.id} for {one_line(region.name)}"
        yield f"  Flags closed: {len(event.resolves or ())}"
    for doubt in confirmed.left_open:
        yield f"  Left open, since a person raised it: {one_line(doubt.correction_text)}"


@click.command("retract")
@click.argument("targets", nargs=-1, metavar="[TARGET]...", shell_complete=complete_id)
@click.option("--author", metavar="WHO", help="Every annotation by this name or address.")
@click.option(
    "--by-agent", is_flag=True, help="Every annotation by an agent, or by --author as one."
)
@click.option("--reason", required=True, help="Why they are no longer true.")
@text_format
def retract_command(output: str, **options: Any) -> None:
    """Withdraw annotations that are no longer true.

    They stay in the history, and `confirm` brings one back. A TARGET is an id or PATH:LINE.
    An author's flags and corrections on other annotations stay as they are.
    """
    if not options["targets"] and options["author"] is None and not options["by_agent"]:
        raise click.UsageError("Give a TARGET, --author or --by-agent.")
    show(retract(open_project(), Retract(**options)), output, _retracted)


def _retracted(retracted: Retracted) -> Iterator[str]:
    yield from (f"Retracted {it.id} for {one_line(it.name)}" for it, _ in retracted.events)
    yield from retracted.cautions()


def _where(region: Region) -> str:
    commit = region.entry.commit
    return f"annotation on commit {commit[:7]}" if commit else f"pending annotation {region.id}"


def _stored(region: Region) -> str:
    place = f"in {NOTES_REF}" if region.entry.commit else "with it until its lines are committed"
    return f"  Correction stored {place}"


def _named(label: str, regions: Iterable[Region]) -> Iterator[str]:
    return (f"  {label}: {region.id} {one_line(region.location)}" for region in regions)
