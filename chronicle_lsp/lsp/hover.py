"""The hover: what is claimed, what must hold, what is doubted, and how far to trust it."""

import json
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from chronicle_lsp.lsp.markup import PlainText
from chronicle_lsp.model.display import byline, counted, event_byline, one_line, trust_notes
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.view import proposed_text

MOST_ANNOTATIONS = 3
MOST_ITEMS = 6
LONG, SHORT = 500, 240

_LINKS = {
    "Still true": "confirm",
    "Flag": "flag",
    "Correct": "correct",
    "Rethink": "rethink",
    "Retract": "retract",
    "History": "history",  # A command of the editor plugin that asks for links.
}


def hover_text(regions: Sequence[Region], markup: PlainText, links_for: str | None = None) -> str:
    """With `links_for`, a document's URI, each annotation ends with links to our commands."""
    blocks = []
    for position, region in enumerate(regions[:MOST_ANNOTATIONS]):
        paragraphs = list(_paragraphs(region, markup, with_background=position == 0))
        if links_for:
            paragraphs.append(_links(links_for, region))
        blocks.append("\n\n".join(filter(None, paragraphs)))
    if (more := len(regions) - MOST_ANNOTATIONS) > 0:
        blocks.append(markup.quiet(f"{counted(more, 'more annotation')} here"))
    return "\n\n---\n\n".join(blocks)


def _paragraphs(region: Region, markup: PlainText, with_background: bool) -> Iterator[str]:
    entry = region.entry
    kind = "" if entry.kind == "intent" else entry.kind.replace("_", " ").capitalize()
    label = markup.strong(markup.text(f"{kind}:", 30)) if kind.strip() else ""
    yield " ".join(filter(None, [label, *_values(region, "intent", markup, LONG)]))
    if constraints := _values(region, "constraints", markup, SHORT):
        yield f"{markup.strong('Must hold:')}\n{_bullets(constraints, markup)}"
    yield from _doubts(region, markup)
    fields = {"Risk": "risk_notes", "Why": "reasoning", "Depends on": "semantic_dependencies"}
    for title, field in fields.items():
        values = _values(region, field, markup, SHORT)
        if values and (with_background or field == "risk_notes"):
            yield f"{markup.strong(f'{title}:')} {'; '.join(values[:MOST_ITEMS])}"
    trust = [*trust_notes(region), f"confidence {region.confidence():.2f}"]
    trust.append(byline(entry.author, entry.timestamp))
    if entry.is_rule:
        trust.insert(0, "rule for " + ("every file" if region.file == "." else f"{region.file}"))
    footer = markup.text(" · ".join(trust), SHORT)
    if with_background and entry.context.summary:
        footer += " · " + markup.text(f"in “{one_line(entry.context.summary, 40)}”")
    yield f"— {markup.quiet(footer)}"


def _values(region: Region, field: str, markup: PlainText, most: int) -> list[str]:
    """Today's values with amendments in place, and then the retracted ones, struck through."""
    changes = [event for event in region.view.in_force if field in event.changed_fields]
    written = region.original.values(field)
    shown = []
    for value in region.view.claim.values(field):
        brief = value.partition(": ")[0] if field == "semantic_dependencies" else value
        amended = value not in written and any(it.action != "remove" for it in changes)
        shown.append(markup.text(brief, most) + f" {markup.quiet('(amended)')}" * amended)
    for event in changes:
        if event.action == "remove" and (value := markup.text(event.target_value or "", most)):
            explained = not event.correction_text.startswith("Removed from ")
            why = f" — {markup.text(event.correction_text, SHORT)}" if explained else ""
            shown.append(markup.struck(value) + why)
    return shown


def _doubts(region: Region, markup: PlainText) -> Iterator[str]:
    flags = region.view.open_flags
    for flag in flags[-MOST_ITEMS:]:
        title = "⚑ Needs review:" if flag.spawned_by else "⚑ Flagged:"
        who = event_byline(flag) + (f"; for {flag.marked_for}" if flag.marked_for else "")
        reason = markup.text(flag.correction_text, SHORT)
        yield f"{markup.strong(title)} {reason} {markup.quiet(markup.text(f'({who})', 100))}"
    if len(flags) > MOST_ITEMS:
        yield markup.quiet(f"and {counted(len(flags) - MOST_ITEMS, 'earlier flag')}")
    if region.state is State.CONTRADICTED:
        departures = "; ".join(map(str, region.placement.departures))
        yield f"{markup.strong('⚠ Contradicted:')} {markup.text(departures, SHORT)}"
    for field, changes in region.view.conflicts:
        sides = [
            f"{proposed_text(it, field) or '(removed)'} ({event_byline(it)})" for it in changes
        ]
        yield markup.strong(markup.text(f"⚠ Conflicting changes to {field}:"))
        yield _bullets([markup.text(side, LONG) for side in sides], markup)


def _bullets(items: Sequence[str], markup: PlainText) -> str:
    more = [markup.quiet(f"and {len(items) - MOST_ITEMS} more")] * (len(items) > MOST_ITEMS)
    return "\n".join(f"- {item}" for item in [*items[:MOST_ITEMS], *more])


def _links(uri: str, region: Region) -> str:
    # VS Code decodes the argument twice, so a percent sign in it is written as a JSON escape.
    argument = quote(json.dumps([{"uri": uri, "id": region.id}]).replace("%", "\\u0025"), safe="")
    return " · ".join(f"[{it}](command:chronicle.{name}?{argument})" for it, name in _LINKS.items())
