import pytest
from lsprotocol import types

from tests.claims.shop import FILES, push_down
from tests.support.editor import position

DOC = (
    "# Cart\n\n🛒 Sums app/cart.py:6-8 and rounds app/cart.py:18-19.\n\nWeighs app/shipping.py:2.\n"
)


@pytest.fixture
def rotten(repo):
    repo.commit({**FILES, "doc.md": DOC})
    push_down(repo)
    repo.commit()
    return repo


def apply(editor, action):
    (edits,) = action.edit.changes.values()
    for edit in reversed(edits):
        start, end = ((it.line + 1, it.character) for it in (edit.range.start, edit.range.end))
        editor.type("doc.md", start, edit.new_text, end)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 10), ("utf-16", 8), ("utf-32", 7)])
async def test_a_quick_fix_clears_its_diagnostic(rotten, start_editor, encoding, column):
    editor = await start_editor(rotten.path, encoding=encoding)
    editor.open("doc.md")
    first, _ = await editor.expect("doc.md", "3 citation", "3 citation")
    assert (first.range.start.character, first.range.end.character) == (column, column + 15)
    assert "is now at app/cart.py:9-11" in first.message
    actions = await editor.actions("doc.md", 3, only=["quickfix"])
    assert [it.title for it in actions] == [
        "Update the citation to app/cart.py:9-11",
        "Update the citation to app/cart.py:21-22",
        "Repair all 2 citations that history can",
    ]
    apply(editor, actions[0])
    await editor.expect("doc.md", "3 citation")


async def test_fix_all_applies_what_history_proves_and_a_search_is_only_offered(
    rotten, start_editor
):
    editor = await start_editor(rotten.path)
    editor.open("doc.md", f"{DOC}\n`total` taxes app/basket.py:1-2.\n")
    await editor.expect("doc.md", "3 citation", "3 citation", "7 citation")
    (fix_all,) = await editor.actions("doc.md", 1, only=["source.fixAll"])
    apply(editor, fix_all)
    await editor.expect("doc.md", "7 citation")
    (found,) = await editor.actions("doc.md", 7, only=["quickfix"])
    apply(editor, found)
    await editor.expect("doc.md")


async def test_hover_and_definition_lead_to_where_the_code_is_now(rotten, start_editor):
    editor = await start_editor(rotten.path)
    editor.open("doc.md")
    at = {"text_document": editor.document("doc.md"), "position": position(3, 12)}
    hover = await editor.client.text_document_hover_async(types.HoverParams(**at))
    assert hover.contents.value.startswith("**app/cart.py:9-11**")
    assert "```python\ndef subtotal(items):\n" in hover.contents.value
    found = await editor.client.text_document_definition_async(types.DefinitionParams(**at))
    assert (found.uri, found.range.start) == (editor.uri("app/cart.py"), position(9))
    assert await editor.hover("doc.md", 1) is None


async def test_diagnostics_follow_a_commit_and_can_be_turned_off(rotten, start_editor):
    editor = await start_editor(rotten.path)
    editor.open("doc.md")
    await editor.expect("doc.md", "3 citation", "3 citation")
    push_down(rotten, path="app/shipping.py")
    rotten.commit()
    await editor.expect("doc.md", "3 citation", "3 citation", "5 citation")
    rotten.git("config", "chronicle.severity.citation", "off")
    await editor.expect("doc.md")


async def test_a_path_that_leaves_the_repository_shows_no_code(rotten, start_editor):
    (rotten.path.parent / "secret.py").write_text("password = 1\n")
    (rotten.path / "link.py").symlink_to(rotten.path.parent / "secret.py")
    editor = await start_editor(rotten.path)
    editor.open("doc.md", "../secret.py:1\n\nlink.py:1\n")
    await editor.expect("doc.md", "1 citation", "3 citation")
    assert [await editor.hover("doc.md", line) for line in (1, 3)] == [None, None]
