"""Annotations as text for a terminal."""

from collections.abc import Iterable, Iterator
from typing import Any

from click import echo, style

from chronicle_lsp.actions.as_text import Role, title
from chronicle_lsp.model.annotation import Problem
from chronicle_lsp.model.display import (
    event_details,
    event_title,
    one_line,
    original_lines,
    written_by,
)
from chronicle_lsp.model.region import Region

_STYLES: dict[Role, dict[str, Any]] = {
    "id": {"fg": "yellow"},
    "place": {"bold": True},
    "warning": {"fg": "red"},
    "aside": {"dim": True},
}


def paint(text: str, role: Role) -> str:
    return style(text, **_STYLES[role])


def chain(region: Region) -> Iterator[str]:
    yield title(region, paint)
    yield f"  {one_line(written_by(region))}"
    yield from (f"    {one_line(line)}" for line in original_lines(region))
    for event in region.view.events:
        yield f"  {style(one_line(event_title(region, event)), bold=True)}"
        yield from (f"    {one_line(line)}" for line in event_details(event))


def warn_of(problems: Iterable[Problem]) -> None:
    for commit, message in problems:
        echo(f"warning: commit {commit[:7]}: {one_line(message)}", err=True)
