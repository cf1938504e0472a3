"""Bare clients, so that what is timed is the server and not a client library."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

PROGRAM = str(Path(sys.executable).with_name("chronicle-lsp"))
EMPTY_SERVER = [sys.executable, str(Path(__file__).with_name("empty_server.py"))]

Message = dict[str, Any]


def cli(folder: Path, *arguments: str) -> bytes:
    done = subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True)
    if done.returncode and done.stderr:
        raise RuntimeError(done.stderr.decode())
    return done.stdout


def peak_megabytes(folder: Path, *arguments: str) -> float:
    """Of a command's largest process. Linux only."""
    process = subprocess.Popen([PROGRAM, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    return usage.ru_maxrss / 1024


class JsonRpc:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.folder = folder
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self._in, self._out = self.process.stdin, self.process.stdout
        self._last_id = 0
        self.methods_heard: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._in.close()
        self._out.read()
        self.process.wait()

    def _write(self, body: bytes) -> None:
        self._in.write(body + b"\n")

    def _read(self) -> bytes:
        return self._out.readline()

    def send(self, **message: object) -> None:
        self._write(json.dumps({"jsonrpc": "2.0", **message}).encode())
        self._in.flush()

    def wait_for(self, is_wanted: Callable[[Message], bool]) -> Message:
        while not is_wanted(message := json.loads(self._read())):
            self.methods_heard.add(message.get("method", ""))
            if "id" in message and "method" in message:
                self.send(id=message["id"], result=None)
        return dict(message)

    def request(self, method: str, **params: object) -> Any:
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        reply = self.wait_for(lambda it: it.get("id") == self._last_id and "method" not in it)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]


class Mcp(JsonRpc):
    def __init__(self, folder: Path) -> None:
        super().__init__([PROGRAM, "mcp"], folder)
        about = {"name": "benchmark", "version": "0"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self.send(method="notifications/initialized")

    def call(self, tool: str, **arguments: object) -> Any:
        result = self.request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(result["content"])
        return result["structuredContent"]


class Lsp(JsonRpc):
    """With one file open."""

    def __init__(self, folder: Path, path: str, command: list[str] | None = None) -> None:
        super().__init__(command or [PROGRAM, "serve"], folder)
        self.document = {"uri": (folder / path).as_uri()}
        self._version = 1
        capabilities = {"window": {"workDoneProgress": True}}
        self.request(
            "initialize", processId=None, rootUri=folder.as_uri(), capabilities=capabilities
        )
        self.send(method="initialized", params={})
        opened = {"languageId": "", "version": 1, "text": (folder / path).read_text()}
        self.send(method="textDocument/didOpen", params={"textDocument": self.document | opened})

    def _write(self, body: bytes) -> None:
        self._in.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _read(self) -> bytes:
        length = int(self._out.readline().split(b":")[1])
        while self._out.readline().strip():
            pass
        return self._out.read(length)

    def hover(self, line: int) -> Any:
        return self.request("textDocument/hover", textDocument=self.document, position=_start(line))

    def code_actions(self, line: int) -> Any:
        span, context = {"start": _start(line), "end": _start(line)}, {"diagnostics": []}  # type: ignore[var-annotated]
        return self.request(
            "textDocument/codeAction", textDocument=self.document, range=span, context=context
        )

    def code_lenses(self) -> Any:
        return self.request("textDocument/codeLens", textDocument=self.document)

    def execute(self, command: str, **argument: object) -> Any:
        return self.request(
            "workspace/executeCommand", command=command, arguments=[self.document | argument]
        )

    def type(self, line: int, column: int, text: str, replacing: int = 0) -> None:
        self._version += 1
        start, end = ({"line": line - 1, "character": it} for it in (column, column + replacing))
        change = {"range": {"start": start, "end": end}, "text": text}
        edited = {
            "textDocument": self.document | {"version": self._version},
            "contentChanges": [change],
        }
        self.send(method="textDocument/didChange", params=edited)

    def wait_for_diagnostics(self) -> None:
        self.wait_for(lambda it: (it.get("params") or {}).get("version") == self._version)

    def process_ids(self) -> list[int]:
        """The server and its workers. Linux only."""
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        children = [it for task in tasks for it in (task / "children").read_text().split()]
        return [self.process.pid, *map(int, children)]


def _start(line: int) -> dict[str, int]:
    return {"line": line - 1, "character": 0}
