"""Annotations as plain lines, which a terminal colours and an agent reads as they are."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal

from chronicle_lsp.actions.compact import SHORT_COMMIT
from chronicle_lsp.actions.listing import Listing
from chronicle_lsp.actions.read_result import Dropped, Found, Reading
from chronicle_lsp.actions.usefulness import most_useful_first
from chronicle_lsp.errors import listing
from chronicle_lsp.model.annotation import Context
from chronicle_lsp.model.display import LABELS, byline, headline, one_line, trust_notes
from chronicle_lsp.model.region import Region

Role = Literal["id", "place", "warning", "aside"]
Paint = Callable[[str, Role], str]

_DETAILS = ("constraints", "risk_notes", "reasoning", "semantic_dependencies")


def plain(text: str, role: Role) -> str:
    return text


def title(region: Region, paint: Paint) -> str:
    symbol = region.name if region.name != region.location else ""
    states = [region.state.value, *["retracted"] * bool(region.view.retraction)]
    about = [symbol, region.entry.kind if region.entry.kind != "intent" else "", *states]
    place = paint(one_line(region.location), "place")
    return f"{paint(region.id, 'id')}  {place}  {one_line(' · '.join(filter(None, about)))}"


def in_brief(region: Region, paint: Paint) -> Iterator[str]:
    yield title(region, paint)
    yield from (paint(f"  ! {one_line(it, 200)}", "warning") for it in region.warnings)
    yield f"  {one_line(headline(region), 200)}"


def in_full(found: Found, field: str | None, paint: Paint) -> Iterator[str]:
    region = found.region
    claim, entry = region.view.claim, region.entry
    yield title(region, paint)
    yield from (paint(f"  ! {one_line(warning)}", "warning") for warning in region.warnings)
    if found.relation == "deleted":
        yield "  (This change deletes its code.)"
    elif found.changed_file:
        yield f"  (It depends on what changed in {one_line(found.changed_file)}.)"
    yield f"  {one_line(headline(region))}"
    for name in _DETAILS:
        yield from (f"  {LABELS[name]}: {one_line(value)}" for value in claim.values(name))
    for removal in region.view.removals:
        yield "  Retracted: " + one_line(f"{removal.target_value} ({removal.correction_text})")
    if claim.tags:
        yield f"  Tags: {one_line(', '.join(claim.tags))}"
    footer = [*trust_notes(region), f"confidence {region.confidence(field):.2f}"]
    footer.append(byline(entry.author, entry.timestamp))
    if entry.commit and not entry.is_rule:
        footer.append(f"commit {entry.commit[:SHORT_COMMIT]}")
    yield paint(f"  {one_line(' · '.join(footer))}", "aside")


def commits(contexts: Mapping[str, Context], paint: Paint) -> Iterator[str]:
    for commit, context in contexts.items():
        yield f"{paint(f'commit {commit[:7]}', 'id')}  {one_line(context.summary)}"
        yield from (f"  {one_line(remark)}" for remark in context.remarks)


def paragraphs(blocks: Iterable[Iterable[str]], otherwise: str) -> str:
    return "\n\n".join(filter(None, map("\n".join, blocks))) or otherwise


def reading_text(reading: Reading, paint: Paint = plain) -> str:
    blocks = [in_full(it, reading.field, paint) for it in most_useful_first(reading.found)]
    blocks += [commits(reading.commits or {}, paint), _dropped(reading.dropped)]
    subject = "the changed code" if reading.diff else listing(reading.paths)
    found = paragraphs(blocks, f"No annotations on {one_line(subject)}.")
    missing = f"No such file or folder: {listing(reading.missing)}." if reading.missing else None
    return "\n".join([found, *(one_line(it) for it in (missing, reading.notice) if it)])


def listing_text(found: Listing, paint: Paint = plain) -> str:
    annotations = (line for region in found.regions for line in in_brief(region, paint))
    return paragraphs([annotations, commits(found.commits or {}, paint)], "No annotations.")


def _dropped(dropped: Dropped | None) -> Iterator[str]:
    if not dropped:
        return
    counts = {"annotations": len(dropped.regions), "commit summaries": dropped.commits}
    yield "Dropped to fit the budget: " + ", ".join(f"{k} {n}" for k, n in counts.items() if n)
    if doubted := sum(it.needs_review for it in dropped.regions):
        yield f"  With warnings: {doubted}"
    if dropped.regions:
        yield "  Most in: " + one_line(", ".join(f"{k} ({n})" for k, n in dropped.files.items()))
    yield f"  {dropped.advice}"
