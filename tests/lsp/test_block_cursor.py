import pytest
from lsprotocol import types

from tests.support.editor import position


@pytest.mark.parametrize(
    ("start", "end", "annotated"),
    [
        ((10, 8), (10, 9), {"start": 10, "end": 12}),
        ((10, 31), (11, 0), {"start": 10, "end": 12}),
        ((10, 0), (11, 0), {"start": 10, "end": 10}),
    ],
    ids=["on a character", "on the line break", "a whole line is a selection"],
)
async def test_helixs_cursor_is_no_selection(broker, start_editor, start, end, annotated):
    editor = await start_editor(broker.path)
    editor.open("client.py")
    (action,) = await editor.client.text_document_code_action_async(
        types.CodeActionParams(
            text_document=editor.document("client.py"),
            range=types.Range(start=position(*start), end=position(*end)),
            context=types.CodeActionContext(diagnostics=[]),
        )
    )
    reply = await editor.execute(action.command.command, **action.command.arguments[0], intent="x")
    assert reply["lines"] == annotated
