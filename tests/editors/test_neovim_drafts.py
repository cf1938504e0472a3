"""Neovim with no plugin: every action goes through a draft file."""

from tests.editors.neovim import WITH_PLUGIN, WITHOUT_PLUGIN, Neovim


def type_under(nvim, words, text):
    nvim.until(lambda: words in nvim.text)
    nvim.type(f"gg/{words}<CR>o{text}<Esc>")


def tick_and_save(nvim):
    nvim.type(r"gg/\V[ ] Done<CR>lrx")
    nvim.command("write")


def finish(nvim):
    tick_and_save(nvim)
    nvim.said("You can close the draft")
    nvim.command("bdelete")


def test_the_whole_story(broker):
    with Neovim(broker.path, WITHOUT_PLUGIN) as nvim:
        nvim.open("client.py", line=6)
        assert "Drain the queue first" in nvim.hover()

        nvim.act("Flag")
        nvim.until(lambda: nvim.text.startswith("# Flag Client.connect"))
        nvim.type("iBroker 2.3<Esc>")  # The cursor is already in the right place.
        nvim.command("write")  # As an autosave would.
        nvim.type("A keeps the queue<Esc>")
        finish(nvim)
        nvim.until(lambda: nvim.diagnostics() == ["client.py:5 flagged"])

        nvim.act("Rethink annotation and flag")
        type_under(nvim, "Required", "The broker changed")
        assert "The cascade will flag 1 annotation" in nvim.text
        nvim.command("%substitute/Drain the queue first/Needs broker 2.3/")
        tick_and_save(nvim)
        nvim.said("Not stored")
        assert nvim.text.startswith("> Not stored: A rethink needs at least one source")
        type_under(nvim, "At least one:", "release notes")
        finish(nvim)
        nvim.until(lambda: nvim.diagnostics() == ["supervisor.py:1 needs-review"])
        assert "Needs broker 2.3" in nvim.hover()

        nvim.open("supervisor.py")
        nvim.act("Confirm")
        nvim.until(lambda: nvim.diagnostics() == [])
        assert nvim.value("#vim.lsp.get_clients()") == 1

    flag, rethink = broker.note()["regions"][0]["corrections"]
    assert flag["correction_text"] == "Broker 2.3 keeps the queue"
    assert rethink["correction_text"] == "The broker changed"
    assert rethink["sources"] == ["release notes"]


def test_the_other_actions(broker):
    with Neovim(broker.path, WITHOUT_PLUGIN) as nvim:
        nvim.open("client.py", line=11)
        nvim.type("Vjgra<Esc>")
        nvim.pick("Annotate")
        type_under(nvim, "What the code is for", "Queues a message")
        type_under(nvim, "What must stay true", "Never blocks")
        finish(nvim)

        nvim.act("Correct")
        nvim.until(lambda: nvim.text.startswith("# Correct"))
        nvim.command("%substitute/Never blocks/Blocks when full/")
        finish(nvim)
        assert "Blocks when full" in nvim.hover()

        nvim.act("Retract")
        type_under(nvim, "Why is it no longer true", "It was never so")
        finish(nvim)

    (written,) = [it for it in broker.listed("--all") if it["intent"] == "Queues a message"]
    assert written["lines"] == {"start": 11, "end": 12}
    assert [it["action"] for it in written["corrections"]] == ["amend", "retract"]


def test_the_plugin_opens_a_draft_on_request(broker):
    with Neovim(broker.path, WITH_PLUGIN) as nvim:
        nvim.open("client.py", line=6)
        nvim.command("Chronicle! flag")
        type_under(nvim, "Why may it be wrong", "One line<CR>and another")
        finish(nvim)
    (flag,) = broker.region(broker.connect)["open_flags"]
    assert flag["correction_text"] == "One line\nand another"
