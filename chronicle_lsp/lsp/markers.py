"""Code lenses and inlay hints, which show that there is something to hover."""

from collections import defaultdict
from collections.abc import Iterator

from lsprotocol import types

from chronicle_lsp.lsp.documents import Document
from chronicle_lsp.lsp.views import FileView
from chronicle_lsp.model.display import headline, one_line
from chronicle_lsp.model.region import Region

MOST_CHARACTERS = 70


def code_lenses(document: Document, view: FileView) -> list[types.CodeLens]:
    return [
        types.CodeLens(
            range=document.columns.text_on(line, document.line(line)),
            command=types.Command(
                title=label,
                command="chronicle.show",
                arguments=[{"uri": document.uri, "id": region.id}],
            ),
        )
        for line, region, label in _markers(view)
    ]


def inlay_hints(document: Document, view: FileView, within: types.Range) -> list[types.InlayHint]:
    return [
        types.InlayHint(
            position=document.columns.text_on(line, document.line(line)).end,
            label=label,
            padding_left=True,
        )
        for line, _, label in _markers(view)
        if within.start.line <= line - 1 <= within.end.line
    ]


def _markers(view: FileView) -> Iterator[tuple[int, Region, str]]:
    """One for each line that annotations start on. A folder's rules would mark every file."""
    starting: dict[int, list[Region]] = defaultdict(list)
    for region in view.regions:
        if region.file == view.path:
            starting[region.lines.start if region.lines else 1].append(region)
    for line, regions in sorted(starting.items()):
        first = next((region for region in regions if region.needs_review), regions[0])
        # VS Code draws `$(name)` in a title as an icon.
        text = one_line(headline(first), MOST_CHARACTERS).replace("$(", "$ (")
        more = f" (+{len(regions) - 1})" if len(regions) > 1 else ""
        yield line, first, f"{'⚑' if first.needs_review else '※'} {text}{more}"
