"""`check` for one document that is open in an editor. It never asks a model."""

from contextlib import suppress
from functools import lru_cache

from chronicle_lsp.actions.project import Project
from chronicle_lsp.claims.document import Document, decoded
from chronicle_lsp.claims.marks import Excerpt, Mark, Point, Replacement
from chronicle_lsp.claims.origins import Origins
from chronicle_lsp.claims.policy import Policy
from chronicle_lsp.claims.review import Judged, Reviewer
from chronicle_lsp.claims.trees import WorkingTree
from chronicle_lsp.claims.verdicts import Action, Place, Repair, Status
from chronicle_lsp.errors import ChronicleError

MOST_EXCERPT_LINES = 20
MOST_EXCERPT_COLUMNS = 200

_origins = lru_cache(maxsize=4)(Origins)


def marks_in(project: Project, path: str, search_on: int | None = None) -> list[Mark]:
    """Searching is too slow for every keystroke, so it is done only for the line `search_on`."""
    if not (source := project.files.working(path)):
        return []
    policy = Policy()
    with suppress(ChronicleError):  # It may be half typed. The command line reports its errors.
        policy = Policy.read(project.files)
    head = project.repository.resolve("HEAD")[0] or ""
    origins = _origins(project.repository, head, policy.fenced)
    reviewer = Reviewer(WorkingTree(project.files, head), origins)
    document = origins.document(path, decoded(source.content))
    review = reviewer.review(document)
    proven = {it.citation for it in review if it.verdict.repair}
    if search_on:
        review = reviewer.with_proposals(review, search_on)
    marks = [_mark(reviewer, it, it.citation in proven) for it in review]
    if policy.skips(path):  # Its citations can still be followed.
        return [it._replace(status=Status.UNVERIFIED, repair=[]) for it in marks]
    return marks


def _mark(reviewer: Reviewer, judged: Judged, is_proven: bool) -> Mark:
    document, citation, _, verdict = judged
    siblings = [it for it in document.citations if it.span == citation.span]
    start, end = citation.numbers[0].span if siblings[1:] else citation.span
    repair = [
        Replacement(_point(document, span.start), _point(document, span.end), text)
        for span, text in reviewer.edits(judged)
    ]
    return Mark(
        _point(document, citation.span.start if citation is siblings[0] else start),
        _point(document, end),
        verdict.status,
        judged.finding.explanation,
        _excerpt(verdict.place) if verdict.place else None,
        _title(verdict.repair) if verdict.repair else "",
        repair,
        is_proven,
    )


def _point(document: Document, offset: int) -> Point:
    return Point(document.line_at(offset), document.before_on_line(offset))


def _excerpt(place: Place) -> Excerpt:
    lines = place.source.lines[place.lines.as_slice][:MOST_EXCERPT_LINES]
    code = [line[:MOST_EXCERPT_COLUMNS] for line in lines]
    return Excerpt(place.path, place.lines, place.source.language.name, code)


def _title(repair: Repair) -> str:
    if repair.renames:
        return f"Rename {', '.join(f'{old} to {new}' for old, new in repair.renames.items())} here"
    verb = "Widen" if repair.action is Action.EXPANDED_RANGE else "Update"
    return f"{verb} the citation to {repair.place}"
