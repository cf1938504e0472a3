"""The menu of actions at the cursor."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from chronicle_lsp.model.display import headline, one_line
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json

MOST_OTHERS = 4


def code_actions(
    params: types.CodeActionParams, regions: Sequence[Region], chosen_id: str | None
) -> Iterator[types.CodeAction]:
    """Every action for one annotation, and for each of the others a way to flag it.

    `regions` are those at the cursor, innermost first. `chosen_id` is the one last picked.
    """
    uri, selection = params.text_document.uri, _without_block_cursor(params.range)
    ordered = sorted(regions, key=lambda region: not region.needs_review)
    ids = [region.id for region in ordered]
    turn = ids.index(chosen_id) if chosen_id in ids else 0
    ordered = ordered[turn:] + ordered[:turn]
    # Editors ask at every cursor move whether to show a light bulb. Only a doubt deserves one.
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if ordered and (asked or _is_doubted(ordered[0])):
        yield from _for_annotation(uri, ordered[0], is_one_of_many=len(ordered) > 1)
        for other in ordered[1 : MOST_OTHERS + 1]:
            yield _action(f"Flag {_quoted(other)}…", "flag", {"uri": uri, "id": other.id})
        if len(ordered) > 1:
            title = f"Switch these actions to {_quoted(ordered[1])}"
            yield _action(title, "show", {"uri": uri, "id": ordered[1].id, "quiet": True})
    if asked or selection.start != selection.end:
        ends = {"start": selection.start, "end": selection.end}
        span = {end: {"line": it.line, "character": it.character} for end, it in ends.items()}
        yield _action("Annotate this code…", "annotate", {"uri": uri, "range": span})


def _without_block_cursor(selection: types.Range) -> types.Range:
    """Helix's cursor is a selection of the character, or the line break, that it is on."""
    start, end = selection.start, selection.end
    on_character = (end.line, end.character) == (start.line, start.character + 1)
    on_line_break = start.character > 0 and (end.line, end.character) == (start.line + 1, 0)
    return types.Range(start=start, end=start) if on_character or on_line_break else selection


def _for_annotation(uri: str, region: Region, is_one_of_many: bool) -> list[types.CodeAction]:
    it = _quoted(region) if is_one_of_many else "annotation"
    target = {"uri": uri, "id": region.id}
    kind = types.CodeActionKind.QuickFix if _is_doubted(region) else None
    confirm = _action(f"Confirm {it} is still true", "confirm", target, kind)
    others = [
        _action(f"Flag {it}…", "flag", target, kind),
        _action(f"Correct {it}…", "correct", target, kind),
        _action(f"Rethink {it}…", "rethink", target, kind),
        _action(
            f"Rethink {it} and flag its dependents…", "rethink", target | {"cascade": True}, kind
        ),
        _action(f"Retract {it}…", "retract", target, kind),
    ]
    return [confirm, *others] if _is_doubted(region) else [*others, confirm]


def _is_doubted(region: Region) -> bool:
    return region.needs_review or (region.state is State.CHANGED and region.lines is not None)


def _quoted(region: Region) -> str:
    return f"“{one_line(headline(region), 30)}”"


def _action(
    title: str, command: str, argument: Json, kind: types.CodeActionKind | None = None
) -> types.CodeAction:
    call = types.Command(title=title, command=f"chronicle.{command}", arguments=[argument])
    return types.CodeAction(title=title, kind=kind, command=call)
