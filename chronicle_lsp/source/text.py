"""One version of one file."""

import zlib
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from chronicle_lsp.git.repository import blob_id_of
from chronicle_lsp.model.values import Lines
from chronicle_lsp.source.languages import language_of
from chronicle_lsp.source.tokens import without_comments

if TYPE_CHECKING:
    from chronicle_lsp.source.outline import Outline

MOST_BYTES = 10_000_000

_LAYOUT = b" \t\f\v()[]{},;'\"\\"


def reason_to_skip(size: int, start: bytes = b"") -> str | None:
    """Why a file is not read as source, if it is not."""
    if size > MOST_BYTES:
        return f"it has {size:,} bytes, and the limit is {MOST_BYTES:,}"
    return "it is binary" if b"\0" in start[:8000] else None


class Source:
    """Everything derived is computed when first asked for. Lists are indexed from 0."""

    def __init__(self, path: str, content: bytes, blob_id: str | None = None) -> None:
        self.path = path
        self.content = content
        self.blob_id = blob_id or blob_id_of(content)
        self.language = language_of(path)

    @cached_property
    def text(self) -> str:
        """With plain line breaks, and none at the end. A form feed is not a line break."""
        decoded = self.content.decode("utf-8-sig", errors="replace")
        return decoded.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def whole(self) -> Lines:
        return Lines(1, len(self.lines))

    @cached_property
    def code(self) -> str:
        """The text without its comments, and with as many lines."""
        return without_comments(self.text, self.language)

    @cached_property
    def code_lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def code_skeleton(self) -> list[str]:
        return _without_layout(self.code)

    @cached_property
    def skeleton(self) -> list[str]:
        """Each line without what a formatter may change: its code, or else its comment."""
        plain = _without_layout(self.text)
        if self.code != self.text:
            plain = [code or line for code, line in zip(self.code_skeleton, plain, strict=True)]
        closers = self.language.closers.split()
        return ["" if line in closers else line for line in plain] if closers else plain

    def skeleton_of(self, rows: slice) -> list[str]:
        """Spares the rest of the file, and so may differ inside a string of several lines."""
        return Source(self.path, "\n".join(self.lines[rows]).encode(), self.blob_id).skeleton

    @cached_property
    def telling(self) -> list[int]:
        """The lines that say something. Blank lines and lone brackets match anywhere."""
        return [index for index, line in enumerate(self.skeleton) if line]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.skeleton)

    @cached_property
    def line_hashes(self) -> list[str]:
        return [line_hash(line) for line in self.skeleton]

    @cached_property
    def outline(self) -> "Outline":
        # Imported late: a read that the index can answer parses nothing.
        from chronicle_lsp.source.outline import parse_outline

        return parse_outline(self.path, self.lines, self.language)

    def indent(self, index: int) -> int:
        line = self.lines[index].expandtabs(4)
        return len(line) - len(line.lstrip())


def _without_layout(text: str) -> list[str]:
    # As bytes, since `str.translate` is much slower once a character is not ASCII.
    return text.encode().translate(None, _LAYOUT).decode().split("\n")


BLANK_HASH = "-"


def line_hash(skeleton_line: str) -> str:
    """Stored in pins, so it never changes."""
    return f"{zlib.crc32(skeleton_line.encode()):08x}" if skeleton_line else BLANK_HASH
