"""One version of one Markdown document."""

import re
from bisect import bisect_right
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from chronicle_lsp.claims.blocks import LINE, Block, named_commit, prose_blocks
from chronicle_lsp.claims.citation import Citation, Span
from chronicle_lsp.claims.reading import Reader
from chronicle_lsp.claims.statements import with_statements

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
MOST_BLOCK_CHARACTERS = 50_000

_MAY_CITE = re.compile(r"\.\w+::?[^\W\d]|:[ ~]?L?\d|L\d|[Ll]ine(?:s?[\s:*]+~?\d|.*\|)")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


def is_document(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def decoded(content: bytes) -> str:
    """Keeps the byte-order mark, line ends and stray bytes, so that `encoded` restores them."""
    return content.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Contents(NamedTuple):
    blocks: list[tuple[Block, list[Citation]]]
    unread: list[Block]
    """Blocks too long to be prose."""
    paths_named: set[str]


class Document:
    """It is parsed when first asked about: most old versions never are."""

    def __init__(self, path: str, text: str, with_fenced: bool = False) -> None:
        self.path, self.text, self._with_fenced = path, text, with_fenced
        self._words = cache(self._read_words)

    @cached_property
    def named_commit(self) -> str | None:
        return named_commit(self.text)

    @cached_property
    def contents(self) -> Contents:
        text, reader = self.text, Reader(self.text)
        contents = Contents([], [], reader.paths_named)
        for block in prose_blocks(text, self._with_fenced) if _MAY_CITE.search(text) else ():
            if block.span.end - block.span.start > MOST_BLOCK_CHARACTERS:
                contents.unread.append(block)
            elif found := reader.citations_in(block):
                contents.blocks.append((block, list(with_statements(text, block, found))))
            else:
                contents.blocks.append((block, []))
        return contents

    @cached_property
    def citations(self) -> list[Citation]:
        return [citation for _, found in self.contents.blocks for citation in found]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, LINE.findall(self.text)))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, min(offset, len(self.text) - 1))

    def before_on_line(self, offset: int) -> str:
        return self.text[self._line_starts[self.line_at(offset) - 1] : offset]

    def _read_words(self, pieces: tuple[Span, ...]) -> str:
        return " ".join(_LINK_TARGET.sub("]", " ".join(it.of(self.text) for it in pieces)).split())

    def sentence(self, citation: Citation) -> str:
        return self._words(citation.statement.sentence)

    def claim(self, citation: Citation) -> str:
        return self._words(citation.statement.own)
