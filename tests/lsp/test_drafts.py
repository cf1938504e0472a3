"""Finishing every action over plain LSP, by typing in a file."""

import asyncio
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygls.uris import to_fs_path

from chronicle_lsp.lsp.drafts import Form, Section
from chronicle_lsp.lsp.session import POLL_SECONDS
from tests.support.editor import eventually


@pytest.fixture
async def editor(broker, start_editor):
    editor = await start_editor(broker.path)
    editor.open("client.py")
    return editor


async def draft_for(editor, title, line=6):
    reply = await editor.act("client.py", line, title)
    await eventually(lambda: reply["draft"] in [it.uri for it in editor.client.shown_documents])
    return Path(to_fs_path(reply["draft"]))


def fill(draft, done=True, **under_heading):
    text = draft.read_text()
    for heading, typed in under_heading.items():
        heading = f"## {heading.replace('_', ' ')}\n"
        assert heading in text
        text = text.replace(heading, f"{heading}{typed}\n")
    draft.write_text(text.replace("[ ]", "[x]") if done else text)


async def stored(editor):
    await eventually(lambda: any("You can close the draft" in it for it in editor.messages))


async def test_an_autosave_submits_nothing_and_a_draft_is_applied_once(
    broker, editor, start_editor
):
    draft = await draft_for(editor, "Flag")
    rival = await start_editor(broker.path)
    await rival.request("chronicle/reviewQueue")
    tip = broker.notes_tip
    fill(draft, done=False, Reason="Half a sen")
    await asyncio.sleep(3 * POLL_SECONDS)
    assert broker.notes_tip == tip

    finished = draft.read_text().replace("sen\n", "sentence, now whole\n").replace("[ ]", "[x]")
    draft.write_bytes(b"\xef\xbb\xbf" + finished.replace("\n", "\r\n").encode())
    await editor.expect("client.py", "5 flagged")
    await eventually(lambda: not list(draft.parent.iterdir()))
    draft.write_text(finished + "An afterthought\n")
    await eventually(lambda: any("stored already" in it for it in editor.messages + rival.messages))
    flags = broker.region(broker.connect)["open_flags"]
    assert [it["correction_text"] for it in flags] == ["Half a sentence, now whole"]
    assert "An afterthought" in draft.read_text()


async def test_a_rejected_draft_keeps_its_text_and_can_be_finished(broker, editor):
    draft = await draft_for(editor, "Rethink annotation and flag")
    assert "will flag 1 annotation for review" in draft.read_text()
    draft.write_text(draft.read_text().replace("Opens the broker connection", "Dials"))
    fill(draft, Why_it_was_wrong="The broker changed")
    await eventually(lambda: any("at least one source" in it for it in editor.messages))
    assert draft.read_text().startswith("> Not stored: A rethink needs at least one source")

    fill(draft, Sources="- release notes\n* a test")
    await editor.expect("supervisor.py", "1 needs-review")
    (event,) = broker.region(broker.connect)["corrections"]
    assert (event["correction_text"], event["sources"]) == (
        "The broker changed",
        ["release notes", "a test"],
    )
    assert event["new_state"] == event["previous_state"] | {"intent": "Dials"}


async def test_values_to_correct_are_chosen_by_editing_them(broker, editor):
    draft = await draft_for(editor, "Correct")
    draft.write_text(
        draft.read_text().replace("- Drain the queue first\n", "").replace("- network", "- mqtt")
    )
    fill(draft, Reason_for_the_change="Since 2.3")
    await stored(editor)
    region = broker.region(broker.connect)
    assert (region["current"]["constraints"], region["current"]["tags"]) == ([], ["mqtt"])
    assert "~~Drain the queue first~~ — Since 2.3" in await editor.hover("client.py", 5)


async def test_annotating_unsaved_code_that_moves_while_the_draft_is_typed(broker, editor):
    editor.type("client.py", (13, 0), "\n    def close(self):\n        self.socket.shutdown()\n")
    draft = await draft_for(editor, "Annotate", line=14)
    assert draft.read_text().startswith("# Annotate Client.close (client.py:14-15)")
    editor.type("client.py", (1, 0), "import os\n")
    fill(draft, Intent="Hangs up", Constraints="Flush first")
    await stored(editor)
    hover = await editor.hover("client.py", 16)
    assert all(it in hover for it in ("Hangs up", "- Flush first", "not committed yet"))
    assert await editor.hover("client.py", 14) is None


async def test_a_draft_outlives_the_server(broker, editor, start_editor):
    draft = await draft_for(editor, "Retract")
    await editor.stop()
    fill(draft, Reason="Never true")
    await stored(await start_editor(broker.path))
    assert broker.region(broker.connect)["retracted"]


async def test_confirm_needs_no_draft(broker, editor):
    broker.cli("flag", "--id", broker.connect, "--reason", "Doubtful")
    await editor.expect("client.py", "5 flagged")
    await editor.act("client.py", 6, "Confirm")
    await editor.expect("client.py")


fragments = st.sampled_from(
    ["## Tags", "- [x] Done", "<!-- hint -->", "\\", "> Not stored: x", "word", "\n", " "]
)
texts = st.lists(fragments | st.text(max_size=3), max_size=6).map("".join)


@given(texts, texts)
def test_a_notes_text_cannot_steer_a_draft_and_any_typing_parses(from_note, typed):
    form = Form(
        "Title",
        [from_note],
        [Section("intent", "Intent", "hint", [from_note]), Section("tags", "Tags", is_list=True)],
    )
    rendered = form.render()
    assert form.parse(rendered)["tags"] == []
    assert not any(line.lstrip().startswith("- [x]") for line in rendered.split("\n"))
    assert form.parse(rendered + typed).keys() == {"intent", "tags"}
