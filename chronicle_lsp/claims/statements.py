"""Which words of a block each of its citations stands behind."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

from chronicle_lsp.claims.blocks import Block
from chronicle_lsp.claims.citation import Citation, Span, Statement

_BRACKETS = {"`": "`", "[": "]", "(": ")", "*": "*", "_": "_"}
_MARKERS = re.compile(r"\ufeff?(?:[\s>]|[-+*]\s|\d+[.)]\s|#+\s|\[[ xX]\]\s)*")
_UNMASKED = re.compile(r"[^\0]+")
_CODE_SPAN = re.compile(r"`[^`]*`")
# Citations that follow a full stop belong to the sentence before it.
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][*_\"”]*(?:[ ]?\0++(?=\s+[A-Z]|\s*\Z))?\s+(?![a-z])|。"
    r"|[\r\n](?=\*\*|Sources?:)"
)
_FILLER = re.compile(
    r"\b(?:sources?|see|also|and|or|in|at|of|files?|location|references?|ref|lines?)\b", re.I
)


def has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", _FILLER.sub("", text)))


def with_brackets(text: str, span: Span) -> Span:
    """A citation with the backticks and brackets that hold nothing else."""
    start, end = span
    if text[end : end + 1] == "+":
        end += 1
    if text.count("`", start, end) % 2:
        start, end = (start - 1, end) if text[start - 1 : start] == "`" else (start, end + 1)
    while start and _BRACKETS.get(text[start - 1]) == text[end : end + 1]:
        start, end = start - 1, end + 1
        end += 2 if text[end - 1 : end + 2] == "]()" else 0
    return Span(max(start, 0), min(end, len(text)))


def with_statements(text: str, block: Block, citations: Sequence[Citation]) -> Iterator[Citation]:
    offset = block.span.start
    characters = list(block.span.of(text))
    for citation in citations:
        start, end = with_brackets(text, citation.span)
        start, end = max(start, offset), min(end, block.span.end)
        characters[start - offset : end - offset] = "\0" * (end - start)
    masked = "".join(characters)
    sentences = _sentences(masked, block)
    pieces_of = cache(partial(_pieces, masked))
    claims = []
    for citation in citations:
        at = citation.span.start - offset
        sentence = next((it for it in sentences if at < it.end), sentences[-1])
        claims.append((sentence, tuple(_own_pieces(masked, sentence, pieces_of(sentence), at))))
    sharing = Counter(claims)
    for citation, (sentence, own) in zip(citations, claims, strict=True):
        whole, part = (
            tuple(Span(a + offset, b + offset) for a, b in it) for it in (pieces_of(sentence), own)
        )
        if citation.label and has_words(citation.label.of(text)):
            whole, part = (tuple(sorted([*it, citation.label])) for it in (whole, part))
        yield replace(citation, statement=Statement(whole, part, sharing[sentence, own] > 1))


def _pieces(masked: str, sentence: Span) -> list[Span]:
    return [Span(*it.span()) for it in _UNMASKED.finditer(masked, *sentence) if has_words(it[0])]


def _sentences(masked: str, block: Block) -> list[Span]:
    markers = _MARKERS.match(masked)
    ends = []
    if block.table_header is None:
        plain = _CODE_SPAN.sub(lambda code: "`" * len(code[0]), masked)
        ends = [it.end() for it in _SENTENCE_END.finditer(plain, markers.end() if markers else 0)]
    return [Span(*it) for it in pairwise([markers.end() if markers else 0, *ends, len(masked)])]


def _own_pieces(masked: str, sentence: Span, pieces: list[Span], at: int) -> list[Span]:
    """The words before a citation or, in a sentence that opens with one, the words after it."""
    before, after = [it for it in pieces if it.end <= at], [it for it in pieces if it.start > at]
    if pieces and "\0" in masked[sentence.start : pieces[0].start]:
        return after[:1] or before[-1:]
    is_last = len(after) == 1 and "\0" not in masked[after[0].end : sentence.end]
    return before[-1:] + (after if is_last else [])
