"""Which citation in one version of a document became which in the next.

The text of a citation cannot tell alone: a repair may turn `a.py:10` into `a.py:20` while it turns
the next one from `a.py:20` into `a.py:30`. So position among the prose comes first.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from rapidfuzz import fuzz

from chronicle_lsp.claims.citation import Citation, Span
from chronicle_lsp.claims.document import Document
from chronicle_lsp.git.diff import diff_lines

SAME_SENTENCE = 80

Pairs = dict[Citation, Citation]
"""From the new citation to the old. If their keys differ, the new one took the old one's place."""


def pair_citations(old: Document, new: Document) -> Pairs:
    pairs: Pairs = {}
    for before, after in _facing(old, new):
        if [it.path for it in before] == [it.path for it in after]:
            if Counter(it.key for it in before) == Counter(it.key for it in after):
                before, after = (
                    sorted(side, key=lambda it: str(it.key)) for side in (before, after)
                )
            pairs.update(zip(after, before, strict=True))
    _pair_the_rest(old, new, pairs, by_key=True)
    _pair_the_rest(old, new, pairs, by_key=False)
    return pairs


def surroundings(document: Document, citation: Citation) -> Span:
    """Enough text that a version which has it has this very citation, and not one like it.

    That is the blocks that cite the same file without a break, and one more on either side.
    """
    blocks = document.contents.blocks
    first = last = bisect_right(blocks, citation.span.start, key=lambda it: it[0].span.start) - 1
    while first > 0 and any(it.path == citation.path for it in blocks[first][1]):
        first -= 1
    while last < len(blocks) - 1 and any(it.path == citation.path for it in blocks[last][1]):
        last += 1
    return Span(blocks[first][0].span.start, blocks[last][0].span.end)


def _facing(old: Document, new: Document) -> Iterator[tuple[list[Citation], list[Citation]]]:
    """The citations of each passage, as it was and as it is."""
    (old_texts, old_cited), (new_texts, new_cited) = _passages(old), _passages(new)
    old_at = new_at = 0
    for hunk in diff_lines(old_texts, new_texts):
        yield from zip(old_cited[old_at : hunk.old.start], new_cited[new_at:], strict=False)
        yield (
            [it for row in hunk.old for it in old_cited[row]],
            [it for row in hunk.new for it in new_cited[row]],
        )
        old_at, new_at = hunk.old.stop, hunk.new.stop
    yield from zip(old_cited[old_at:], new_cited[new_at:], strict=False)


@lru_cache(maxsize=8)
def _passages(document: Document) -> tuple[list[str], list[list[Citation]]]:
    """Blocks without their digits. A run of equal ones is one passage, as a diff could slip."""
    texts, cited = [], []
    digits = str.maketrans("", "", "0123456789")
    for text, run in groupby(
        document.contents.blocks,
        lambda it: " ".join(it[0].span.of(document.text).translate(digits).split()),
    ):
        texts.append(text)
        cited.append([citation for _, citations in run for citation in citations])
    return texts, cited


def _pair_the_rest(old: Document, new: Document, pairs: Pairs, by_key: bool) -> None:
    """Those whose sentences are most alike go first."""
    if len(pairs) == len(new.citations):
        return
    taken = set(pairs.values())
    waiting: dict[object, list[Citation]] = defaultdict(list)
    for citation in old.citations:
        if citation not in taken:
            waiting[by_key and citation.key].append(citation)
    sentences = {it: old.sentence(it) for group in waiting.values() for it in group}
    ranked = [
        (likeness, after, before)
        for after in new.citations
        if after not in pairs
        for likeness, before in _likeness(
            new.sentence(after), waiting[by_key and after.key], sentences
        )
        if by_key or likeness >= SAME_SENTENCE
    ]
    for _, after, before in sorted(ranked, key=lambda it: -it[0]):
        if after not in pairs and before not in taken:
            pairs[after] = before
            taken.add(before)


def _likeness(
    sentence: str, among: Sequence[Citation], sentences: dict[Citation, str]
) -> Iterator[tuple[float, Citation]]:
    return ((fuzz.ratio(sentence, sentences[it]), it) for it in among)
