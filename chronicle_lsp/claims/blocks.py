"""The parts of a Markdown document that are prose, by their position in its text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from chronicle_lsp.claims.citation import Span

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

_FRONT_MATTER = re.compile(r"\ufeff?\s*(---|\+\+\+)[ \t]*[\r\n]+(?=[\w#\"'])(.*?)[\r\n]\1", re.S)
_NAMED_COMMIT = re.compile(
    r"""(?:^|\r)(?:git|source)?[_-]?(?:commit|sha|revision)(?:[_-]?(?:hash|sha|id))?[ \t]*[:=][ \t]*
        ["'`]?([0-9a-f]{7,40})\b""",
    re.I | re.M | re.X,
)
_FENCE = re.compile(r"\ufeff?\s*(`{3,}|~{3,})([^`]*)")
_NOT_PROSE = re.compile(r"\s*<(?:!--|pre\b|script\b|style\b)", re.I)
_PLAIN_REST_OF_LINE = re.compile(r"^([^\r\n<|\[`~A-Za-z]*+[A-Za-z])[^\r\n<>|]*+(?=\r?$)", re.M)
_CITED_NUMBER = re.compile(r"(?<=[:L–-])\d+")
_KEPT = ("paragraph_open", "heading_open", "tr_open", "fence", "code_block")
_PARSER = MarkdownIt("commonmark", {"inline_definitions": True}).enable("table").disable("inline")


class Block(NamedTuple):
    """A paragraph, a heading, a table row or a link definition."""

    span: Span
    depth: int = 0
    """How many lists it is inside."""
    heading_level: int = 0
    table_header: str | None = None
    """For a table row, the table's first row."""


def named_commit(text: str) -> str | None:
    """The commit that front matter says the document describes."""
    front = _FRONT_MATTER.match(text)
    found = front and _NAMED_COMMIT.search(front[2])
    return found[1].lower() if found else None


def prose_blocks(text: str, with_fenced: bool = False) -> Iterator[Block]:
    lines = LINE.findall(text)
    starts = [0, *accumulate(map(len, lines))]
    front = _FRONT_MATTER.match(text)
    skipped = len(LINE.findall(front[0])) if front else 0
    body = "".join(_without_inner_fences(lines[skipped:])).removeprefix("\ufeff")
    header = ""
    for kind, depth, first, stop in _structure(_outline(body)):
        first, stop = (min(row + skipped, len(lines)) for row in (first, stop))
        span = Span(starts[first], starts[stop])
        if kind in ("thead", "tr"):
            header = span.of(text) if kind == "thead" else header
            yield Block(span, depth, table_header=header)
        elif kind == "p":
            yield Block(span, depth)
        elif kind != "code":
            yield Block(span, depth, heading_level=int(kind[1]))
        elif with_fenced:
            yield from (Block(Span(*starts[row : row + 2]), depth) for row in range(first, stop))


def _outline(text: str) -> str:
    """Only what decides the blocks. It parses faster, and is the same before and after a repair."""
    return _CITED_NUMBER.sub("0", _PLAIN_REST_OF_LINE.sub(r"\1", text))


@lru_cache(maxsize=256)
def _structure(text: str) -> list[tuple[str, int, int, int]]:
    """Each block's HTML tag, its depth in lists, and its lines."""
    found, depth, tokens = [], 0, _PARSER.parse(text)
    for before, token in pairwise([None, *tokens]):
        assert token
        depth += token.nesting if token.tag == "li" else 0
        kind = token.tag if token.type in _KEPT else None
        if token.type == "tr_open" and before and before.type == "thead_open":
            kind = "thead"
        elif token.type in ("definition", "html_block") and not _NOT_PROSE.match(token.content):
            kind = "p"
        if kind and token.map:
            found.append((kind, depth, token.map[0], token.map[1]))
    return found


def _without_inner_fences(lines: list[str]) -> list[str]:
    """People put a fenced block inside a ```markdown one without lengthening the outer fence.

    Strictly, the inner block's end closes the outer, and the prose after it is then code.
    """
    lines, inner, depth, outer = lines.copy(), list[int](), 0, ("", "")
    for row, line in enumerate(lines):
        if not (fence := _FENCE.fullmatch(line)):
            continue
        marker, language = fence[1], fence[2].strip()
        if depth == 0:
            depth, inner, outer = 1, [], (marker, language)
        elif language and marker == outer[0] and outer[1] in ("", "markdown", "md"):
            depth += 1
            inner.append(row)
        elif not language and marker.startswith(outer[0]):
            depth -= 1
            if depth:
                inner.append(row)
            for hidden in () if depth else inner:
                lines[hidden] = lines[hidden].replace(outer[0][0], "x")
    return lines
