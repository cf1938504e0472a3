"""Users' text made harmless for a screen, and the words that every front end shows."""

import re
from collections.abc import Iterator

from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region

# Control characters, the marks that reorder text, and what cannot be encoded.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

LABELS = {
    "intent": "Intent",
    "constraints": "Constraint",
    "risk_notes": "Risk",
    "reasoning": "Why",
    "semantic_dependencies": "Depends on",
    "tags": "Tag",
}


def printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, most: int | None = None) -> str:
    line = printable(" ".join(text[: most and 8 * most].split()))
    return line if most is None or len(line) <= most else f"{line[: most - 1].rstrip()}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def headline(region: Region) -> str:
    if region.entry.redacted:
        return "(redacted)"
    return region.view.claim.intent or f"(retracted: {region.original.intent})"


def short_name(author: str) -> str:
    return author.partition(" <")[0]


def byline(author: str, timestamp: str, by_agent: bool = False) -> str:
    return ", ".join(filter(None, (short_name(author) + " (agent)" * by_agent, timestamp[:10])))


def event_byline(event: Correction) -> str:
    return byline(event.author, event.timestamp, event.by_agent)


def trust_notes(region: Region) -> list[str]:
    """What bears on how far to believe it, apart from flags."""
    entry = region.entry
    changed = "code changed since" if region.lines else "file changed since"
    notes = {
        "agent-written": entry.by_agent,
        "inferred, not first-hand": entry.inferred,
        changed: region.state in (State.CHANGED, State.CONTRADICTED),
        "not committed yet": entry.commit is None,
    }
    return [note for note, applies in notes.items() if applies]


def written_by(region: Region) -> str:
    entry = region.entry
    return f"Written by {byline(entry.author, entry.timestamp, entry.by_agent)}"


def original_lines(region: Region) -> list[str]:
    return [f"{LABELS[it]}: {value}" for it in LABELS for value in region.original.values(it)]


def event_title(region: Region, event: Correction) -> str:
    status = " (open)" if event in region.view.open_flags else ""
    status += "" if event in region.view.in_force else " (on code that is not on this branch)"
    action = "Flag from a cascade" if event.spawned_by else event.action.capitalize()
    return f"{action} by {event_byline(event)}{status}"


def event_details(event: Correction) -> Iterator[str]:
    yield event.correction_text
    if event.marked_for:
        yield f"For: {event.marked_for} ({event.mark_type})"
    for field in event.changed_fields:
        before, after = [event.target_value], [event.replacement]
        if event.previous_state and event.new_state:
            before, after = [*event.previous_state.values(field)], [*event.new_state.values(field)]
        yield from (
            f"{LABELS[field]} was: {value}" for value in before if value and value not in after
        )
        yield from (
            f"{LABELS[field]} now: {value}" for value in after if value and value not in before
        )
    yield from (f"Source: {source}" for source in event.sources or ())
