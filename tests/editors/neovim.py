"""Real headless Neovim. Set NVIM_PROGRAM to test another version than the installed one."""

import json
import os
import select
import subprocess
from pathlib import Path

from tests.editors.waiting import PATIENCE_SECONDS, until
from tests.support.programs import require_program

PLUGIN = Path(__file__).resolve().parents[2] / "editors" / "neovim"
DRIVER = Path(__file__).with_name("neovim_driver.lua")

WITH_PLUGIN = f"vim.opt.runtimepath:append([[{PLUGIN}]]) vim.lsp.enable('chronicle')"
WITHOUT_PLUGIN = """
vim.lsp.config('chronicle', { cmd = { 'chronicle-lsp', 'serve' }, root_markers = { '.git' } })
vim.lsp.enable('chronicle')
"""


def neovim_program():
    return os.environ.get("NVIM_PROGRAM") or require_program("nvim")


class Neovim:
    def __init__(self, folder, configuration):
        self._errors = folder.parent / "neovim-errors.txt"
        with self._errors.open("w") as errors:
            self._process = subprocess.Popen(
                [neovim_program(), "--headless", "--clean", "-n", "-u", DRIVER],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        self.lua(configuration)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self._process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            self._process.kill()
        assert "stack traceback" not in self._errors.read_text(), self._errors.read_text()

    def lua(self, code, *arguments):
        request = json.dumps({"code": code, "arguments": arguments})
        print(request, file=self._process.stdin, flush=True)
        assert select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0], code
        reply = json.loads(self._process.stdout.readline())
        assert reply["ran"], reply["result"]
        return reply.get("result")

    def value(self, expression):
        return self.lua(f"return {expression}")

    def command(self, line):
        self.lua("vim.cmd(...)", line)

    def type(self, keys):
        self.lua("vim.api.nvim_feedkeys(vim.keycode(...), 'tx', false)", keys)

    def until(self, condition):
        def describe():
            state = self.value("{ Driver.prompt or false, Driver.messages }")
            return f"{state}\n{self.text}\n{self._errors.read_text()}"

        return until(condition, describe)

    @property
    def text(self):
        return "\n".join(self.value("vim.fn.getline(1, '$')"))

    def open(self, name, line=1):
        self.command(f"edit +{line} {name}")
        self.until(lambda: self.value("#vim.lsp.get_clients({ bufnr = 0, name = 'chronicle' })"))

    def said(self, words):
        """Waits for a message with these words, and forgets the messages so far."""
        found = self.until(lambda: [it for it in self.value("Driver.messages") if words in it])
        self.lua("Driver.messages = {}")
        return found[0]

    def prompt(self):
        return self.until(lambda: self.value("Driver.prompt"))

    def answer(self, question, text):
        assert question in self.prompt()["title"]
        self.lua("Driver.reply(...)", text)

    def pick(self, start):
        labels = self.prompt()["labels"]
        positions = [at for at, label in enumerate(labels, 1) if label.startswith(start)]
        assert positions, labels
        self.lua("Driver.reply(...)", positions[0])

    def cancel(self):
        self.prompt()
        self.lua("Driver.reply()")

    def act(self, title):
        self.type("gra")
        self.pick(title)

    def hover(self):
        self.type("K")
        window = self.until(lambda: self.value("vim.b.lsp_floating_preview"))
        lines = self.value(f"vim.fn.getbufline(vim.fn.winbufnr({window}), 1, '$')")
        self.lua(f"vim.api.nvim_win_close({window}, true) vim.b.lsp_floating_preview = nil")
        return "\n".join(lines)

    def diagnostics(self):
        """Of every file, each as `name:line code`."""
        return self.lua("""
            return vim.fn.sort(vim.tbl_map(function(it)
              local name = vim.fs.basename(vim.api.nvim_buf_get_name(it.bufnr))
              return ('%s:%d %s'):format(name, it.lnum + 1, it.code)
            end, vim.diagnostic.get()))
        """)
