"""Annotations as text for a terminal."""

from collections.abc import Iterable, Iterator, Mapping

from click import echo, style

from chronicle_lsp.model.annotation import Context, Problem
from chronicle_lsp.model.display import (
    byline,
    event_details,
    event_title,
    headline,
    one_line,
    original_lines,
    trust_notes,
    written_by,
)
from chronicle_lsp.model.region import Region

LABELS = {
    "constraints": "Constraint",
    "risk_notes": "Risk",
    "reasoning": "Why",
    "semantic_dependencies": "Depends on",
}


def title(region: Region) -> str:
    symbol = region.name if region.name != region.location else ""
    states = [region.state.value, *["retracted"] * bool(region.view.retraction)]
    about = [symbol, region.entry.kind if region.entry.kind != "intent" else "", *states]
    place = style(one_line(region.location), bold=True)
    return f"{style(region.id, fg='yellow')}  {place}  {one_line(' · '.join(filter(None, about)))}"


def in_brief(region: Region) -> Iterator[str]:
    yield title(region)
    yield from (style(f"  ! {one_line(it, 200)}", fg="red") for it in region.warnings)
    yield f"  {one_line(headline(region), 200)}"


def in_full(region: Region, field: str | None = None) -> Iterator[str]:
    claim, entry = region.view.claim, region.entry
    yield title(region)
    yield from (style(f"  ! {one_line(warning)}", fg="red") for warning in region.warnings)
    yield f"  {one_line(headline(region))}"
    for name, label in LABELS.items():
        yield from (f"  {label}: {one_line(value)}" for value in claim.values(name))
    for removal in region.view.removals:
        yield "  Retracted: " + one_line(f"{removal.target_value} ({removal.correction_text})")
    if claim.tags:
        yield f"  Tags: {one_line(', '.join(claim.tags))}"
    footer = [*trust_notes(region), f"confidence {region.confidence(field):.2f}"]
    footer.append(byline(entry.author, entry.timestamp))
    yield style(f"  {one_line(' · '.join(footer))}", dim=True)


def chain(region: Region) -> Iterator[str]:
    yield title(region)
    yield f"  {one_line(written_by(region))}"
    yield from (f"    {one_line(line)}" for line in original_lines(region))
    for event in region.view.events:
        yield f"  {style(one_line(event_title(region, event)), bold=True)}"
        yield from (f"    {one_line(line)}" for line in event_details(event))


def commits(contexts: Mapping[str, Context]) -> Iterator[str]:
    for commit, context in contexts.items():
        yield f"{style(f'commit {commit[:7]}', fg='yellow')}  {one_line(context.summary)}"
        yield from (f"  {one_line(remark)}" for remark in context.remarks)


def paragraphs(blocks: Iterable[Iterable[str]], otherwise: str) -> list[str]:
    return ["\n\n".join(filter(None, map("\n".join, blocks))) or otherwise]


def warn_of(problems: Iterable[Problem]) -> None:
    for commit, message in problems:
        echo(f"warning: commit {commit[:7]}: {one_line(message)}", err=True)
