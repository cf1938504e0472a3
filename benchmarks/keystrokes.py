"""From a keystroke to fresh diagnostics, in a file of 10,000 lines with 200 annotations."""

import json
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.clients import EMPTY_SERVER, Lsp, cli
from benchmarks.measuring import median, row
from benchmarks.repositories import Code, git
from chronicle_lsp.lsp.session import DEBOUNCE_SECONDS

ALLOWED_DEBOUNCE_SECONDS = 0.1


def keystrokes() -> None:
    code, lines, spans = Code(0), list[str](), []
    while len(lines) < 10_000:
        function = "".join(code.function()).splitlines(keepends=True)
        spans.append({"start": len(lines) + 1, "end": len(lines) + len(function) - 2})
        lines += function
    annotated = spans[:: len(spans) // 200][:200]
    entries = [
        {"category": "gotcha", "content": code.name(), "file": "big.py", "lines": it}
        for it in annotated
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "big.py").write_text("".join(lines))
        git(folder, "init", "--quiet")
        git(folder, "add", ".")
        git(
            folder,
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.com",
            "commit",
            "-m",
            "Add",
        )
        cli(folder, "annotate", "--json", json.dumps({"summary": "s", "wisdom": entries}))
        cli(folder, "list")
        places = {
            "between annotations": spans[1]["start"] + 2,
            "inside one": annotated[100]["start"] + 2,
        }
        for place, line in places.items():
            floor, ours = (_typing(Lsp(folder, "big.py", it), line) for it in (EMPTY_SERVER, None))
            row(
                f"Keystroke {place}, less the {DEBOUNCE_SECONDS * 1000:.0f} ms debounce",
                ours - DEBOUNCE_SECONDS,
                floor,
                3,
            )
            row(
                "The same in all, against 100 ms and 3 times the floor",
                ours,
                ALLOWED_DEBOUNCE_SECONDS + 3 * floor,
                1,
            )


def _typing(editor: Lsp, line: int) -> float:
    letters = cycle("abcdefg")

    def keystroke() -> None:
        editor.type(line, 6, next(letters))
        editor.wait_for_diagnostics()

    with editor:
        editor.hover(line)
        return median(keystroke, 41)
