"""What editors without a plugin send, or cannot do."""

from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from tests.support.editor import eventually, position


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


async def test_an_editor_that_cannot_open_a_draft_is_told_where_it_is(broker, start_editor):
    editor = await start_editor(broker.path, profile=types.ClientCapabilities())
    del editor.client.protocol.fm.features[types.WINDOW_SHOW_DOCUMENT]
    editor.open("client.py")
    draft = Path(to_fs_path((await editor.act("client.py", 5, "Flag"))["draft"]))
    await eventually(lambda: f"Open {draft} and fill it in." in editor.messages)
    draft.write_text(draft.read_text().replace("- [ ]", "Doubtful\n- [x]"))
    await editor.expect("client.py", "5 flagged")
