"""Open documents, and columns in the encoding that the editor chose.

pygls's own documents also break lines at form feeds and other separators that LSP does not
count, and incremental edits then corrupt them.
"""

import re

from lsprotocol import types

from chronicle_lsp.lsp.places import real_path, selected_lines
from chronicle_lsp.model.values import Lines

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]*\Z")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Columns:
    def __init__(self, encoding: str) -> None:
        self._codec, self._unit_bytes = _CODECS[encoding]

    def width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit_bytes

    def index(self, line: str, column: int) -> int:
        """Where a column is in a line's text. Past the end means the end."""
        before = line.rstrip("\r\n").encode(self._codec, "replace")[: column * self._unit_bytes]
        return len(before.decode(self._codec, "ignore"))

    def range_of(self, lines: Lines | None, last_line: str) -> types.Range:
        """All of some lines. A whole file is marked on its first."""
        start, end = lines or (1, 1)
        return _range(start - 1, 0, end - 1, self.width(last_line))

    def text_on(self, number: int, line: str) -> types.Range:
        """One line, without its indentation."""
        indent = self.width(line) - self.width(line.lstrip()) if line.strip() else 0
        return _range(number - 1, indent, number - 1, self.width(line))


def _range(start_line: int, start: int, end_line: int, end: int) -> types.Range:
    return types.Range(
        start=types.Position(line=start_line, character=start),
        end=types.Position(line=end_line, character=end),
    )


def lines_of(selection: types.Range) -> Lines:
    return selected_lines(*((it.line, it.character) for it in (selection.start, selection.end)))


def _split(text: str) -> list[str]:
    """Keeps the line ends. The last item has none, and is empty if the text ends with one."""
    lines = _LINE.findall(text)
    return lines[:-1] if len(lines) > 1 and not lines[-2].endswith(("\n", "\r")) else lines


class Document:
    def __init__(self, item: types.TextDocumentItem, columns: Columns) -> None:
        self.uri, self.version = item.uri, item.version
        self.file = real_path(item.uri)
        self.columns = columns
        self._lines = _split(item.text)

    @property
    def text(self) -> str:
        return "".join(self._lines)

    def line(self, number: int) -> str:
        """Counted from 1, without its line end."""
        return self._lines[number - 1].rstrip("\r\n") if number <= len(self._lines) else ""

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            self._lines = _split(change.text)
            return
        (first, start), (last, end) = map(self._locate, (change.range.start, change.range.end))
        # The line above is split again too, in case its "\r" now meets a "\n".
        above = max(0, first - 1)
        before = "".join(self._lines[above:first]) + self._lines[first][:start]
        replacement = _split(before + change.text + self._lines[last][end:])
        is_last_line = last == len(self._lines) - 1
        self._lines[above : last + 1] = replacement if is_last_line else replacement[:-1]

    def _locate(self, position: types.Position) -> tuple[int, int]:
        if position.line >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        return position.line, self.columns.index(self._lines[position.line], position.character)
