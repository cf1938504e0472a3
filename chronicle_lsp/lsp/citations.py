"""Citations in Markdown: diagnostics, quick fixes, a hover with the cited code, and definition."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from lsprotocol import types

from chronicle_lsp.claims.marks import Excerpt, Mark, Point
from chronicle_lsp.claims.verdicts import Status
from chronicle_lsp.lsp.diagnostics import SOURCE
from chronicle_lsp.lsp.documents import Columns, lines_of
from chronicle_lsp.lsp.markup import Markdown, PlainText
from chronicle_lsp.lsp.session import OpenFile, Session
from chronicle_lsp.model.display import counted, one_line, printable

FIX_ALL = "source.fixAll.chronicle"


def _range(columns: Columns, start: Point, end: Point) -> types.Range:
    first, last = (
        types.Position(line=it.line - 1, character=columns.width(it.before)) for it in (start, end)
    )
    return types.Range(start=first, end=last)


def _marks(file: OpenFile) -> list[Mark]:
    return file.view.citations if file.view else []


def _mark_at(file: OpenFile, position: types.Position) -> Mark | None:
    for mark in _marks(file):
        where = _range(file.document.columns, mark.start, mark.end)
        if where.start <= position <= where.end:
            return mark
    return None


def diagnostics(file: OpenFile, marks: Iterable[Mark] | None = None) -> list[types.Diagnostic]:
    severity = file.home.appearance.severity("citation") if file.home else None
    return [
        types.Diagnostic(
            range=_range(file.document.columns, mark.start, mark.end),
            message=one_line(mark.explanation, 400),
            severity=severity,
            code="citation",
            source=SOURCE,
        )
        for mark in (_marks(file) if marks is None else marks)
        if severity and mark.status.is_failure
    ]


def definition(file: OpenFile, position: types.Position) -> types.Location | None:
    mark = _mark_at(file, position)
    if not mark or not mark.excerpt or not file.home:
        return None
    start = Point(mark.excerpt.lines.start, "")
    where = _range(file.document.columns, start, start)
    return types.Location(uri=file.home.uri_of(mark.excerpt.path), range=where)


def hover(file: OpenFile, position: types.Position, markup: PlainText) -> types.Hover | None:
    mark = _mark_at(file, position)
    if not mark or not mark.excerpt:
        return None
    in_markdown, excerpt = isinstance(markup, Markdown), mark.excerpt
    parts = [markup.strong(markup.text(f"{excerpt.path}:{excerpt.lines}"))]
    parts += [] if mark.status is Status.OK else [markup.text(mark.explanation, 400)]
    parts.append(_code(excerpt, in_markdown))
    if more := excerpt.lines.size - len(excerpt.code):
        parts.append(markup.quiet(f"and {counted(more, 'more line')}"))
    kind = types.MarkupKind.Markdown if in_markdown else types.MarkupKind.PlainText
    return types.Hover(
        contents=types.MarkupContent(kind=kind, value="\n\n".join(parts)),
        range=_range(file.document.columns, mark.start, mark.end),
    )


def _code(excerpt: Excerpt, in_markdown: bool) -> str:
    code = printable(textwrap.dedent("\n".join(excerpt.code)))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    language = excerpt.language if excerpt.language.isalpha() else ""
    return f"{fence}{language}\n{code}\n{fence}" if in_markdown else code


async def code_actions(
    session: Session, file: OpenFile, params: types.CodeActionParams
) -> list[types.CodeAction]:
    lines, marks = lines_of(params.range), _marks(file)
    here = [it for it in marks if it.start.line <= lines.end and lines.start <= it.end.line]
    unrepaired = [it for it in here if it.status.is_failure and not it.repair]
    if unrepaired and file.home and file.view:
        rendered, line = file.rendered, unrepaired[0].start.line
        if ("searched", line) not in rendered:
            job = session.perform(file.home, "citation_jobs.marks", file.view.path, line)
            rendered["searched", line] = await job
        if file.rendered is not rendered or file.changes_seen != file.changes:
            return []  # The text was edited meanwhile.
        here = [it for it in rendered["searched", line] if it.start in {it.start for it in here}]
    under_cursor = _mark_at(file, params.range.start)
    here.sort(key=lambda it: not under_cursor or it.start != under_cursor.start)
    return list(_actions(file, [it for it in here if it.repair], params.context.only or []))


def _actions(file: OpenFile, here: list[Mark], only: Iterable[str]) -> Iterator[types.CodeAction]:
    quick_fix = types.CodeActionKind.QuickFix
    for mark in here:
        # Citations that share a path move to another file together, or not at all.
        sharing = [it for it in _marks(file) if set(it.repair) & set(mark.repair)]
        action = _action(file, mark.repair_title, quick_fix, [mark, *sharing])
        action.diagnostics, action.is_preferred = diagnostics(file, [mark]), mark.is_proven
        yield action
    proven = [it for it in _marks(file) if it.is_proven and it.repair]
    if proven and any(kind.startswith("source") for kind in only):
        yield _action(file, "Repair all citations that history can", FIX_ALL, proven)
    if here and proven[1:]:
        yield _action(
            file, f"Repair all {len(proven)} citations that history can", quick_fix, proven
        )


def _action(file: OpenFile, title: str, kind: str, marks: list[Mark]) -> types.CodeAction:
    by_start = {it.start: it for mark in marks for it in mark.repair}
    edits = [
        types.TextEdit(range=_range(file.document.columns, start, end), new_text=text)
        for start, end, text in sorted(by_start.values())
    ]
    edit = types.WorkspaceEdit(changes={file.document.uri: edits})
    return types.CodeAction(title=one_line(title, 120), kind=kind, edit=edit)
