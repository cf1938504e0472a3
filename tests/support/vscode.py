"""Real VS Code: code-server with the packaged extension, driven through Chromium on loopback."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from playwright.sync_api import expect

from tests.support.programs import missing, require_program

SOURCE = Path(__file__).resolve().parents[2] / "editors" / "vscode"
PATIENCE_SECONDS = 60
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def eventually(condition):
    """Waits until `condition()` is true, and returns what it gave."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never became true"
        time.sleep(0.05)
    return result


def code_server(home, extensions, *arguments):
    """The arguments of `subprocess.Popen` for a code-server that keeps its state in `home`."""
    program = Path(require_program("code-server"))
    return {
        "args": [
            program,
            f"--user-data-dir={home}",
            f"--extensions-dir={extensions}",
            *arguments,
        ],
        "env": {
            **os.environ,
            "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",  # For its own node.
            "XDG_CONFIG_HOME": str(home),
            "XDG_DATA_HOME": str(home),
            "EXTENSIONS_GALLERY": "{}",
            "VSCODE_CLI": "1",  # Or it would take PATH from a login shell.
        },
    }


def install_extension(folder):
    """Packages a copy of the source, as a user would. Returns the extensions folder."""
    if not (SOURCE / "node_modules" / ".bin" / "vsce").exists():
        missing("editors/vscode/node_modules (`npm ci` there)")
    copy, extensions = folder / "source", folder / "extensions"
    shutil.copytree(SOURCE, copy, ignore=shutil.ignore_patterns("node_modules", "dist", "*.vsix"))
    (copy / "node_modules").symlink_to(SOURCE / "node_modules")
    subprocess.run([require_program("npm"), "run", "package"], cwd=copy, check=True)
    (package,) = copy.glob("*.vsix")
    subprocess.run(**code_server(folder, extensions, f"--install-extension={package}"), check=True)
    return extensions


def launch_chromium(playwright):
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(
        executable_path=require_program("chromium"), args=[only_loopback]
    )


@contextmanager
def open_window(browser, extensions, home, folder, settings=None, trusted=True, **page_options):
    for scope, values in {"User": SETTINGS, "Machine": settings or {}}.items():
        (home / scope).mkdir(parents=True)
        (home / scope / "settings.json").write_text(json.dumps(values))
    options = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-proxy", "--disable-telemetry"]
    options += ["--disable-update-check", *["--disable-workspace-trust"] * trusted]
    log = home / "code-server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            **code_server(home, extensions, *options),
            stdin=subprocess.DEVNULL,
            stdout=output,
            start_new_session=True,
        )
    try:
        address = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text()))[0]
        with browser.new_context(**page_options) as context:
            page = context.new_page()
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            page.goto(f"{address}?folder={quote(str(folder))}")
            # Playwright will not click a word while the text cursor is drawn over it.
            page.add_style_tag(content=".cursors-layer * { pointer-events: none }")
            try:
                yield Window(page, home)
            finally:
                page.screenshot(path=home / "last-screen.png")
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class Window:
    """What a person sees and does. Every step waits for the screen that it needs."""

    def __init__(self, page, home):
        self.page, self._home = page, home
        self.picker = page.locator(".quick-input-widget")
        self.box = self.picker.locator(".quick-input-box input")
        self.rows = self.picker.locator(".monaco-list-row")
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.preview = page.frame_locator(".webview").frame_locator("#active-frame").locator("body")
        self.lenses = page.locator(".codelens-decoration a")
        self.hover = page.locator(".monaco-editor .monaco-hover:not(.hidden)")
        self.problems = page.locator(".markers-panel .marker-message-line")
        self.notifications = page.locator(".notification-toast")
        self.status = page.locator(".statusbar-item[id^='chronicle-lsp.'][id$='status']")

    def configure(self, settings):
        (self._home / "Machine" / "settings.json").write_text(json.dumps(settings))

    def open(self, *path):
        for name in path:
            self.page.get_by_role("treeitem", name=name).first.click()
        expect(self.tab).to_contain_text(path[-1])

    def code(self, word):
        return self.page.locator(".view-line").get_by_text(word).first

    def hover_over(self, word):
        self.page.mouse.move(0, 0)
        expect(self.hover).to_be_hidden()
        self.code(word).hover()
        return self.hover

    def code_action(self, word, title):
        self.code(word).click()
        self.page.keyboard.press("Control+.")
        # The menu ignores clicks until the mouse has moved over it.
        action = self.page.locator(".action-widget").get_by_text(title)
        action.hover(force=True)
        action.click()

    def gutter_marks(self):
        """The name of each mark's icon, from the top of the editor down."""
        images = self.page.locator(".glyph-margin-widgets > div").evaluate_all(
            """marks => marks.sort((a, b) => a.offsetTop - b.offsetTop)
                .map(mark => getComputedStyle(mark).backgroundImage)"""
        )
        return re.findall(r"(\w+)\.svg", unquote(" ".join(images)))

    def run(self, title):
        self.page.keyboard.press("F1")
        self.box.fill(f">{title}")
        self.choose(title)

    def row(self, text):
        return self.rows.filter(has_text=text).first

    def choose(self, text):
        self.row(text).click()

    def expect_prompt(self, text):
        expect(self.picker.locator(".quick-input-message")).to_contain_text(text)
        expect(self.box).to_be_focused()

    def answer(self, prompt, text):
        self.expect_prompt(prompt)
        self.box.fill(text)
        self.box.press("Enter")

    def escape(self):
        self.page.keyboard.press("Escape")
        expect(self.picker).to_be_hidden()

    def notification(self, text):
        return self.notifications.filter(has_text=text)
