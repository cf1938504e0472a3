"""A program on a real screen, in a tmux server of its own."""

import subprocess
import tempfile
from pathlib import Path

from tests.editors.waiting import until
from tests.support.programs import require_program


class Terminal:
    def __init__(self, folder, *command):
        program = require_program("tmux")
        # pytest's folders can be longer than a socket's path may be.
        self._socket_folder = tempfile.TemporaryDirectory()
        socket = Path(self._socket_folder.name) / "tmux"
        self._tmux = [program, "-u", "-f", "/dev/null", "-S", socket]
        size = ("-x", "120", "-y", "60")
        self._run("new-session", "-d", *size, "-c", folder, "env", "LC_ALL=C.UTF-8", *command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run([*self._tmux, "kill-server"], capture_output=True)
        self._socket_folder.cleanup()

    def _run(self, *arguments):
        done = subprocess.run([*self._tmux, *arguments], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    @property
    def screen(self):
        return self._run("capture-pane", "-p")

    def type(self, text):
        self._run("send-keys", "-l", "--", text)

    def press(self, *keys):
        self._run("send-keys", *keys)

    def until(self, condition):
        return until(condition, lambda: self.screen)

    def shows(self, text):
        self.until(lambda: text in self.screen)

    def hides(self, text):
        self.until(lambda: text not in self.screen)
