import os
import re
import signal
from pathlib import Path

import pytest

from tests.editors.neovim import PLUGIN, WITH_PLUGIN, Neovim, neovim_program
from tests.editors.terminal import Terminal

CONNECT, RECONNECT = "Opens the broker connection", "Reconnects without losing messages"

# Stands for the language's own server.
OTHER_SERVER = """
vim.lsp.start({ name = 'other', cmd = function()
  local replies = {
    initialize = { capabilities = { hoverProvider = true, codeActionProvider = true } },
    ['textDocument/hover'] = { contents = 'def connect(self) -> None' },
    ['textDocument/codeAction'] = { { title = 'Sort imports', command = 'other.sort' } },
  }
  return {
    request = function(method, _, reply)
      vim.schedule(function() reply(nil, replies[method]) end)
      return true, 1
    end,
    notify = function() return true end,
    is_closing = function() return false end,
    terminate = function() end,
  }
end })
"""


@pytest.fixture
def nvim(broker):
    with Neovim(broker.path, WITH_PLUGIN) as neovim:
        yield neovim


def marks(nvim):
    """Each as `line sign | text`."""
    return nvim.lua("""
        local namespace = vim.api.nvim_create_namespace('chronicle')
        return vim.tbl_map(function(mark)
          local chunks = vim.tbl_map(function(it) return it[1] end, mark[4].virt_text or {})
          return ('%d %s|%s'):format(mark[2] + 1, mark[4].sign_text or '', table.concat(chunks))
        end, vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true }))
    """)


def quickfix(nvim):
    return nvim.lua("""
        return vim.tbl_map(function(it)
          return ('%s:%d %s'):format(vim.fs.basename(vim.fn.bufname(it.bufnr)), it.lnum, it.text)
        end, vim.fn.getqflist())
    """)


def status_line(nvim):
    return nvim.value("require('chronicle').status()")


def test_the_whole_story(broker, nvim):
    nvim.open("client.py", line=6)
    nvim.until(lambda: marks(nvim) == [f"5 ※ | ※ {CONNECT}"])
    assert "Drain the queue first" in nvim.hover()
    assert "⚑" not in status_line(nvim)

    nvim.act("Flag")
    nvim.answer(f"Why may “{CONNECT}” be wrong?", "Broker 2.3 keeps the queue")
    nvim.until(lambda: nvim.diagnostics() == ["client.py:5 flagged"])
    nvim.until(lambda: marks(nvim) == [f"5 ⚑ | ⚑ {CONNECT}"])
    nvim.until(lambda: "⚑1" in status_line(nvim))

    nvim.act("Rethink annotation and flag")
    nvim.answer("Why was it wrong?", "The broker changed")
    nvim.answer("How do you know?", "release notes")
    assert nvim.prompt()["labels"][0] == "Store, and flag 1 dependent: reconnect"
    nvim.pick("Constraint: Drain")
    nvim.answer("What must stay true?", "Needs broker 2.3")
    nvim.pick("Tag: network")
    nvim.answer("Tag", "")
    nvim.pick("Store, and flag 1")
    nvim.until(lambda: nvim.diagnostics() == ["supervisor.py:1 needs-review"])

    flag, rethink = broker.note()["regions"][0]["corrections"]
    assert flag["correction_text"] == "Broker 2.3 keeps the queue"
    assert rethink["sources"] == ["release notes"]
    current = broker.region(broker.connect)["current"]
    assert [it["text"] for it in current["constraints"]] == ["Needs broker 2.3"]
    assert (current["intent"], current["tags"]) == (CONNECT, [])

    nvim.command("Chronicle dependents")
    nvim.until(lambda: quickfix(nvim))
    assert quickfix(nvim)[0].startswith(f"supervisor.py:1 ⚑ {RECONNECT}")
    nvim.command("cclose | Chronicle history")
    nvim.until(lambda: "Source: release notes" in nvim.text)


def test_annotate_correct_and_retract(broker, nvim):
    nvim.open("client.py", line=10)
    nvim.command("Chronicle annotate")
    nvim.answer("What is this code for?", "Queues a message ✉")
    for constraint in ("Never blocks", "Keeps the order"):
        nvim.pick("Add")
        nvim.pick("Constraint")
        nvim.answer("What must stay true?", constraint)
    nvim.pick("Store")
    nvim.until(lambda: "10 ※ | ※ Queues a message ✉" in marks(nvim))
    nvim.command("11Chronicle annotate The only writer")
    nvim.command('Chronicle annotate-file The "client" | all of it')
    nvim.until(lambda: len(marks(nvim)) == 4)
    written = {it["intent"]: it for it in broker.read("client.py")}
    publish = written["Queues a message ✉"]
    assert publish["lines"] == {"start": 10, "end": 12}
    assert written["The only writer"]["lines"] == {"start": 11, "end": 11}
    assert written['The "client" | all of it']["lines"] is None

    def constraints():
        return [it["text"] for it in broker.region(publish["id"])["current"]["constraints"]]

    nvim.command("Chronicle correct")
    nvim.pick("Constraint: Never blocks")
    assert nvim.prompt()["default"] == "Never blocks"
    nvim.answer("Constraint", "Blocks when full")
    nvim.answer("Why?", "")
    nvim.until(lambda: constraints() == ["Blocks when full", "Keeps the order"])
    nvim.act("Correct")
    nvim.pick("Constraint: Keeps")
    nvim.answer("empty to remove it", "")
    nvim.answer("Why?", "It never did")
    nvim.until(lambda: constraints() == ["Blocks when full"])

    nvim.type("11G")
    nvim.act("Switch these actions")
    assert any(it.startswith("Retract “Queues") for it in nvim.prompt()["labels"])
    nvim.cancel()
    nvim.command("Chronicle retract")
    nvim.pick("※ The only writer")
    nvim.answer("no longer true?", "There are two")
    nvim.until(lambda: len(marks(nvim)) == 3)
    assert broker.region(written["The only writer"]["id"])["retracted"]


def test_marks_follow_unsaved_edits_and_other_writers(broker, nvim):
    broker.commit({"NOTICE-2": "Not ours\n"})
    broker.annotate("NOTICE-2", intent="Has no filetype")
    broker.annotate(".", intent="A rule for every file")
    nvim.open("client.py")
    nvim.until(lambda: marks(nvim) == [f"5 ※ | ※ {CONNECT}"])
    nvim.type("5G5ddGo<Esc>p")
    nvim.until(lambda: marks(nvim) == [f"9 ※ | ※ {CONNECT}"])
    broker.annotate("client.py", "Client.connect", intent="From the command line")
    nvim.until(lambda: marks(nvim) == ["9 ※ | ※ From the command line (+1)"])

    nvim.command("Chronicle toggle")
    assert marks(nvim) == []
    nvim.lua("vim.g.chronicle = { headlines = false }")
    nvim.command("Chronicle toggle")
    nvim.until(lambda: marks(nvim) == ["9 ※ |"])

    nvim.open("NOTICE-2")
    assert nvim.value("vim.bo.filetype") == ""
    nvim.until(lambda: marks(nvim) == ["1 ※ |"])
    nvim.lua("vim.lsp.get_clients()[1]:stop()")
    nvim.until(lambda: marks(nvim) == [])


def test_review_and_search_in_the_quickfix_list(broker, nvim):
    broker.cli("flag", "--id", broker.connect, "--reason", "First doubt")
    broker.cli("flag", "--id", broker.reconnect, "--reason", "Second doubt")
    second = f"supervisor.py:1 ⚑ {RECONNECT} — Flagged: Second doubt"
    nvim.command("Chronicle review")  # No file is open, so no server is running yet.
    nvim.until(lambda: quickfix(nvim))
    assert quickfix(nvim) == [f"client.py:5 ⚑ {CONNECT} — Flagged: First doubt", second]

    nvim.command("cfirst | Chronicle confirm")
    nvim.until(lambda: quickfix(nvim) == [f"client.py:5 ✓ {CONNECT}", second])
    nvim.command("cnext")
    assert nvim.text.startswith("def reconnect")
    nvim.command("copen | Chronicle confirm Checked from the list")
    nvim.until(lambda: all("✓" in row for row in quickfix(nvim)))
    assert broker.listed("--flagged") == []
    nvim.command("Chronicle review")
    nvim.said("Nothing needs review")

    nvim.command("Chronicle search early messages")
    nvim.until(lambda: quickfix(nvim) == [f"client.py:5 ※ {CONNECT}"])
    nvim.open("supervisor.py | cclose")
    nvim.command("Chronicle list")
    nvim.until(lambda: quickfix(nvim) == [f"supervisor.py:1 ※ {RECONNECT}"])
    assert nvim.value("#vim.lsp.get_clients()") == 1


def test_text_that_is_not_stored_is_kept(broker):
    with Neovim(broker.path, WITH_PLUGIN) as nvim:
        nvim.open("client.py", line=6)
        nvim.command("Chronicle rethink A long explanation")
        nvim.answer("How do you know?", "a test")
        nvim.pick("Source: a test")
        nvim.answer("How do you know?", "")
        nvim.pick("Store, and flag nothing")
        assert "Not stored: A rethink needs at least one source" in nvim.prompt()["title"]
        nvim.pick("Add")
        nvim.pick("Source")
        nvim.answer("How do you know?", "a better test")
        nvim.cancel()
        nvim.said(":Chronicle resume")

        # Not even a dead server loses it.
        (server,) = nvim.value("vim.api.nvim_get_proc_children(vim.fn.getpid())")
        os.kill(server, signal.SIGTERM)
        nvim.until(lambda: nvim.value("#vim.lsp.get_clients()") == 0)
        nvim.command("Chronicle resume")
        nvim.pick("Store, and flag nothing")
        (rethink,) = nvim.until(lambda: broker.region(broker.connect)["corrections"])
        assert rethink["correction_text"] == "A long explanation"
        assert rethink["sources"] == ["a better test"]
        assert broker.region(broker.reconnect)["open_flags"] == []

        nvim.command("11Chronicle annotate")
        nvim.answer("What is this code for?", "Meant for the put")
        nvim.type("ggO# A new line<Esc>")
        nvim.pick("Store")
        assert "The lines changed" in nvim.prompt()["title"]
        nvim.cancel()
        nvim.command("12Chronicle resume")
        nvim.pick("Store")
        nvim.until(lambda: "12 ※ | ※ Meant for the put" in marks(nvim))

        nvim.command("7Chronicle flag")
        nvim.prompt()
        broker.cli("retract", broker.connect, "--reason", "Someone was quicker")
        nvim.answer("be wrong?", "Worth keeping")
        assert "Not stored" in nvim.prompt()["title"]
        nvim.pick("Yank")
        nvim.said("Yanked")
        assert nvim.value("vim.fn.getreg('\"')") == "Reason: Worth keeping\n"
        rescued = Path(nvim.value("vim.fn.stdpath('state')")) / "chronicle-not-stored.txt"
    assert "Worth keeping" in rescued.read_text()
    assert "A long explanation" not in rescued.read_text()


def test_beside_another_server(nvim):
    nvim.open("client.py", line=1)
    nvim.lua("vim.api.nvim_create_user_command('LookUp', 'let g:looked_up = <q-args>', {nargs=1})")
    nvim.command("setlocal keywordprg=:LookUp")
    nvim.until(lambda: marks(nvim))
    nvim.type("K")
    assert nvim.value("vim.g.looked_up") == "import"

    nvim.lua(OTHER_SERVER)
    nvim.until(lambda: nvim.value("#vim.lsp.get_clients({ bufnr = 0 })") == 2)
    assert nvim.hover() == "def connect(self) -> None"
    nvim.type("6G")
    both = nvim.hover()
    assert CONNECT in both and "def connect(self) -> None" in both
    nvim.type("gra")
    assert "Sort imports [other]" in nvim.prompt()["labels"]
    nvim.cancel()
    nvim.command("Chronicle")
    assert {it.split()[-1] for it in nvim.prompt()["labels"]} == {"[chronicle]"}
    assert not nvim.value("vim.lsp.inlay_hint.is_enabled({ bufnr = 0 })")


def test_sync_status_and_health(broker, nvim):
    remote = broker.clone("remote", "--bare")
    broker.git("remote", "add", "origin", str(remote.path))
    broker.git("fetch", "origin")
    nvim.open("client.py")
    nvim.said(":Chronicle answer")
    assert nvim.value("Driver.prompt") is None
    nvim.command("Chronicle answer")
    nvim.pick("No")
    nvim.until(lambda: broker.git("config", "chronicle.autoSync", check=False) == "off")

    nvim.until(lambda: "↑" in status_line(nvim))
    nvim.command("Chronicle sync")
    nvim.until(lambda: status_line(nvim) == "")
    assert len(remote.note()["regions"]) == 2

    nvim.command("Chronicle status")
    nvim.said("nothing to review")
    nvim.command("checkhealth chronicle")
    nvim.until(lambda: f"Repository {broker.path}" in nvim.text)
    assert "OK chronicle-lsp" in nvim.text
    assert "ERROR" not in nvim.text and "WARNING" not in nvim.text


def test_mistakes_are_explained(broker, nvim):
    nvim.lua("vim.lsp.config('chronicle', { cmd = { 'no-such-server', 'serve' } })")
    nvim.command("Chronicle flag")
    nvim.said("not a file in a git work tree")
    nvim.command("Chronicle flog")
    nvim.said('There is no "flog". Use one of annotate,')
    nvim.command("Chronicle resume")
    nvim.said("Nothing is waiting")
    nvim.command("edit client.py")
    nvim.said("no-such-server was not found")
    nvim.command("Chronicle flag")
    nvim.said("pipx install")
    nvim.lua("vim.g.chronicle = { sings = false }")
    nvim.command("checkhealth chronicle")
    nvim.until(lambda: "ERROR no-such-server was not found" in nvim.text)
    assert "vim.g.chronicle.sings" in nvim.text


def test_no_server_starts_outside_a_work_tree(broker, nvim):
    (broker.path.parent / "loose.py").write_text("x = 1\n")
    for name in (".git/COMMIT_EDITMSG", "../loose.py"):
        nvim.command(f"edit {name}")
    nvim.command("help")
    nvim.open("README.md")
    assert nvim.value("vim.tbl_count(vim.lsp.get_clients()[1].attached_buffers)") == 1
    assert nvim.value("#vim.lsp.get_clients({ _uninitialized = true })") == 1


def test_completion_and_help_name_every_subcommand(nvim):
    def complete(line):
        return nvim.lua("return vim.fn.getcompletion(..., 'cmdline')", line)

    assert complete("'<,'>Chronicle! ret") == ["rethink", "retract"]
    assert complete("Chronicle flag re") == []
    help_file = (PLUGIN / "doc" / "chronicle.txt").read_text()
    assert sorted(re.findall(r"\*:Chronicle-(\S+)\*", help_file)) == complete("Chronicle ")
    manual = (PLUGIN.parents[1] / "docs" / "neovim.md").read_text()
    assert all(f":Chronicle {name}" in manual for name in complete("Chronicle "))
    tags = (PLUGIN / "doc" / "tags").read_text()  # Made by :helptags.
    assert re.findall(r"^:Chronicle-(\S+)", tags, re.MULTILINE) == complete("Chronicle ")
    nvim.command("help :Chronicle-review")
    assert nvim.text.startswith("*chronicle.txt*")


def test_the_built_in_prompts_on_a_real_screen(broker):
    # In a prompt's default, Ctrl-U would be taken for a key and erase the line.
    lines = broker.annotate("supervisor.py", "--lines", "4:4", intent="Logs\x15 it\nfor support")
    command = (neovim_program(), "--clean", "-n", "--cmd", f"lua {WITH_PLUGIN}", "supervisor.py")
    with Terminal(broker.path, *command) as screen:
        screen.shows(f"def reconnect(client):  ※ {RECONNECT}")
        screen.type("4G:Chronicle correct\r")
        screen.shows("Which annotation?")
        screen.type("1\r")
        screen.shows("Intent (empty to remove it): Logs  it for support")
        screen.type(" staff\r")
        screen.shows("Why? (optional)")
        screen.type("\r")
        screen.shows("for support staff")
        screen.shows("chronicle: Corrected")
        assert "Press ENTER" not in screen.screen

        screen.type(":Chronicle annotate\r")
        screen.shows("What is this code for?")
        screen.type("Half a thought\r")
        screen.shows("1: Store")
        screen.press("C-c")
        screen.shows("Not stored. :Chronicle resume")
    assert broker.region(lines)["current"]["intent"] == "Logs  it for support staff"
