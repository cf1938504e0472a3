"""What the editor shows: hovers, markers, menus and settings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from markdown_it import MarkdownIt

from chronicle_lsp.lsp.documents import Columns, Document
from chronicle_lsp.lsp.markup import Markdown, MarkdownWithoutEscapes
from tests.support.editor import eventually, position
from tests.support.samples import v3_note, wisdom


async def opened(start_editor, repo, **options):
    editor = await start_editor(repo.path, **options)
    editor.open("client.py")
    return editor


async def test_a_hover_reads_claim_constraints_doubts_and_trust(broker, start_editor):
    agent = {"env": {"CHRONICLE_SESSION": "agent-7"}}
    inner = broker.annotate(
        "client.py",
        "--lines",
        "7",
        "--constraint",
        "Old",
        "--constraint",
        "Wrong",
        intent="Waits for `timeout`",
        **agent,
    )
    correct = ("correct", "HEAD", "--region", inner, "--field", "constraints", "--remove")
    broker.cli(*correct, "Old", "--amend", "New")
    broker.cli(*correct, "Wrong")
    broker.cli("flag", "--id", inner, "--reason", "Is it seconds?")
    broker.replace("client.py", "30", "45")
    hover = await (await opened(start_editor, broker)).hover("client.py", 7)
    in_order = [
        "Waits for `timeout`", "- New *(amended)*", "- ~~Wrong~~", "Flagged:** Is it seconds?",
        "agent-written · code changed since · confidence 0.60 · agent-7", "---", "Opens the broker",
    ]  # fmt: skip
    places = [hover.index(part) for part in in_order]
    assert places == sorted(places)


async def test_a_crowd_is_cut_and_any_of_it_can_be_acted_on(broker, start_editor):
    ids = {
        broker.connect,
        *(broker.annotate("client.py", "--lines", "6", intent=f"Note {n}") for n in range(6)),
    }
    editor = await opened(start_editor, broker)
    hover = await editor.hover("client.py", 6)
    assert hover.count("confidence") == 3 and "4 more annotations here" in hover
    assert len(await editor.actions("client.py", 6)) == 12
    reached = set()
    for _ in ids:
        (retract,) = [
            it for it in await editor.actions("client.py", 6) if it.title.startswith("Retract")
        ]
        reached.add(retract.command.arguments[0]["id"])
        await editor.act("client.py", 6, "Switch")
    assert reached == ids


async def test_no_light_bulb_on_healthy_code(broker, start_editor):
    editor = await opened(start_editor, broker)
    assert not await editor.actions(
        "client.py", 6, trigger_kind=types.CodeActionTriggerKind.Automatic
    )
    assert [it.title for it in await editor.actions("client.py", 2)] == ["Annotate this code…"]


HOSTILE = [
    "[x](command:evil)", "![x](https://a.example/p.png)", "<img src=x>", "<https://a.example>", "[a]: b", "[a]",
    "https://a.example", "www.a.example", "a@b.example", "`", "``", "\\", "*", "_", "~~", "&lt;", "# ", "1. ", "\n", " ", "x",
]  # fmt: skip


@pytest.mark.parametrize("markup", [Markdown(), MarkdownWithoutEscapes()])
@given(text=st.lists(st.sampled_from(HOSTILE), max_size=6).map("".join))
@settings(max_examples=500)
def test_note_text_is_never_markup(markup, text):
    markdown = markup.text(text)
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(markdown)
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    children = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in children} <= {"text", "code_inline"}
    assert not any(
        "://" in it.content or "www." in it.content for it in children if it.type == "text"
    )
    letters = "".join(child.content for child in children)
    assert letters.replace("`", "").replace(" ", "") == "".join(text.replace("`", "").split())


def test_ordinary_text_is_left_alone():
    text = "Keep max_retries (see `a[*]`) under 5, or a & b > 3!"
    assert Markdown().text(text) == MarkdownWithoutEscapes().text(text) == text
    assert (
        MarkdownWithoutEscapes().text("size * 2 [items] in __init__")
        == "size * 2 `[items]` in `__init__`"
    )


async def markers(editor):
    document = editor.document("client.py")
    lenses = await editor.client.text_document_code_lens_async(types.CodeLensParams(document))
    everything = types.Range(start=position(1), end=position(99))
    hints = await editor.client.text_document_inlay_hint_async(
        types.InlayHintParams(text_document=document, range=everything)
    )
    return [it.command.title for it in lenses], [it.label for it in hints]


async def test_one_kind_of_marker_is_on(broker, start_editor):
    marker = ["※ Opens the broker connection"]
    assert await markers(await opened(start_editor, broker)) == (marker, [])
    only_hints = types.TextDocumentClientCapabilities(
        inlay_hint=types.InlayHintClientCapabilities()
    )
    like_helix = types.ClientCapabilities(text_document=only_hints)
    assert await markers(await opened(start_editor, broker, profile=like_helix)) == ([], marker)
    assert await markers(await opened(start_editor, broker, options={"marker": "off"})) == ([], [])


async def test_severities_come_from_the_editor_and_from_git_config(broker, start_editor):
    broker.git("config", "chronicle.severity.healthy", "hint")
    editor = await opened(start_editor, broker)
    (healthy,) = await editor.expect("client.py", "5 annotation")
    assert healthy.severity == types.DiagnosticSeverity.Hint

    settings = {
        "chronicle": {"severity": {"healthy": "off", "flagged": "error", "changed": "loud"}}
    }
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    await editor.expect("client.py")
    await editor.act("client.py", 5, "Flag", reason="Doubtful")
    (flag,) = await editor.expect("client.py", "5 flagged")
    assert flag.severity == types.DiagnosticSeverity.Error
    assert ["chronicle.severity.changed must be one of" in it for it in editor.messages] == [True]


async def test_flags_show_in_files_that_are_not_open(broker, start_editor):
    broker.cli("flag", "--id", broker.reconnect, "--reason", "Doubtful")
    editor = await start_editor(broker.path)
    await editor.expect("supervisor.py", "1 flagged")
    editor.open("supervisor.py", "\n" + broker.text("supervisor.py"))
    await editor.expect("supervisor.py", "2 flagged")
    editor.close("supervisor.py")
    await editor.expect("supervisor.py", "1 flagged")
    broker.cli("confirm", broker.reconnect)
    await editor.expect("supervisor.py")


async def test_a_busy_file_fills_in_while_progress_is_shown(repo, start_editor):
    repo.commit({"client.py": "".join(f"setting_{n} = {n}\n" for n in range(1, 1201))})
    repo.add_note(v3_note(*(wisdom(f"About {n}", "client.py", (n, n)) for n in range(1, 1201))))
    editor = await opened(start_editor, repo, profile="neovim")
    await eventually(lambda: any(editor.client.progress_reports.values()))
    while len((await markers(editor))[0]) < 1200:
        seen = editor.changes_announced
        await eventually(lambda seen=seen: editor.changes_announced > seen)
    assert "About 1200" in await editor.hover("client.py", 1200)
    await eventually(
        lambda: all(it[-1].kind == "end" for it in editor.client.progress_reports.values() if it)
    )


pieces = st.lists(st.sampled_from(["a", "é", "😀", "\n", "\r\n", "\f", "\u2028"]), max_size=6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@given(before=pieces, removed=pieces, after=pieces, added=pieces)
def test_incremental_edits_match_the_editors_text(encoding, before, removed, after, added):
    before, removed, after, added = map("".join, (before, removed, after, added))
    columns = Columns(encoding)
    document = Document(
        types.TextDocumentItem("file:///a", "", 1, before + removed + after), columns
    )
    start, end = (
        position(it.count("\n") + 1, columns.width(it.rpartition("\n")[2]))
        for it in (before, before + removed)
    )
    document.apply(
        types.TextDocumentContentChangePartial(range=types.Range(start, end), text=added)
    )
    assert document.text == before + added + after
    assert document.line(document.text.count("\n") + 1) == document.text.rpartition("\n")[2]
