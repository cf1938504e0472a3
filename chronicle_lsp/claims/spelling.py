"""Turning a repair into edits that keep the citation's own spelling."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from chronicle_lsp.claims.citation import Citation, Name, Numbers, Span
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.renames import renamed
from chronicle_lsp.claims.statements import with_brackets
from chronicle_lsp.claims.trees import Tree, is_absolute
from chronicle_lsp.claims.verdicts import Action, Repair
from chronicle_lsp.model.values import Lines, name_parts


class Edit(NamedTuple):
    span: Span
    text: str


def applied(text: str, edits: Iterable[Edit], within: Span | None = None) -> str:
    """Of two edits that overlap, the first is made. With `within`, only that part of the text."""
    within = within or Span(0, len(text))
    pieces, at = [], within.start
    for span, new in sorted(set(edits)):
        if span.start >= at and within.holds(span):
            pieces += [text[at : span.start], new]
            at = span.end
    return "".join([*pieces, text[at : within.end]])


def edits_for(
    document: Document, citation: Citation, repair: Repair, old_path: str | None, tree: Tree
) -> list[Edit]:
    """`old_path` is the file that the citation meant, if it ever meant one."""
    text = document.text
    if repair.action is Action.REMOVED_CITATION:
        if citation.label:
            return [Edit(citation.span, citation.label.of(text))]
        start, end = with_brackets(text, citation.span)
        return [Edit(Span(start - (text[start - 1 : start] == " "), end), "")]
    edits = list(_claim_edits(text, citation, repair))
    if place := repair.place:
        edits += [Edit(it.span, _numbers(text, it, place.lines)) for it in citation.numbers]
        edits += path_edits(document, citation, old_path, place.path, tree)
    if repair.symbol and citation.symbol and citation.symbol_span:
        separator = re.search(r"::|[.#]", citation.symbol)
        spelled = (separator[0] if separator else ".").join(name_parts(repair.symbol))
        edits.append(Edit(citation.symbol_span, spelled))
    return [edit for edit in edits if edit.span.of(text) != edit.text]


def path_edits(
    document: Document, citation: Citation, old: str | None, new: str, tree: Tree
) -> list[Edit]:
    respelled = ((it, _path(it, old, new, document, tree)) for it in citation.names if old != new)
    return [
        Edit(name.span, _escaped(document.text, name, path))
        for name, path in respelled
        if path != name.path
    ]


def _claim_edits(text: str, citation: Citation, repair: Repair) -> Iterator[Edit]:
    if repair.claim:
        (piece,) = citation.statement.own
        words = piece.of(text)
        start = piece.start + len(words) - len(words.lstrip(" \t\r\n|:-–—"))
        end = piece.start + len(words.rstrip(" \t\r\n|:-–—.,;("))
        yield Edit(Span(start, end), repair.claim)
    elif repair.renames:
        # One edit for each word, so that two citations can each rename a part of one sentence.
        for piece in citation.statement.sentence:
            before = re.finditer(r"\w+", piece.of(text))
            after = re.findall(r"\w+", renamed(piece.of(text), repair.renames))
            for old, new in zip(before, after, strict=True):
                yield Edit(Span(piece.start + old.start(), piece.start + old.end()), new)


def _numbers(text: str, numbers: Numbers, lines: Lines) -> str:
    if joint := re.fullmatch(r"\d+(.*\D)\d+", numbers.span.of(text)):
        return f"{lines.start}{joint[1]}{lines.end}"
    if lines.size == 1 or numbers.is_start_only:
        return str(lines.start)
    return f"{lines.start}-{'L' * (text[numbers.span.start - 1] == 'L')}{lines.end}"


def _path(name: Name, old: str | None, new: str, document: Document, tree: Tree) -> str:
    """As long as the old spelling was, and from the same starting point."""
    written, folder = name.path, posixpath.dirname(document.path)
    is_beside = posixpath.normpath(posixpath.join(folder, written)) == old
    is_relative = not name.repository and (name.is_target or written.startswith(("./", "../")))
    if is_relative and not is_absolute(name) and (is_beside or not old):
        relative = posixpath.relpath(f"/{new}", f"/{folder}")
        return f"./{relative}" if written[:2] == "./" and relative[:3] != "../" else relative
    if old and f"/{written}".endswith((f"/{old}", f"/@{old}")):
        return written.removesuffix(old) + new
    parts = new.split("/")
    for length in range(written.count("/") + 1, len(parts)) if old or "/" not in written else ():
        short = "/".join(parts[-length:])
        if tree.meant_by(name._replace(path=short), document.path) == [new]:
            return short
    return new


def _escaped(text: str, name: Name, path: str) -> str:
    written = name.span.of(text)
    if name.is_target:
        is_bracketed = text[name.span.start - 1] == "<"
        return path if is_bracketed else re.sub(r"[ #?%]", lambda it: quote(it[0]), path)
    if "\\_" in written:
        return path.replace("_", "\\_")
    return path.replace("/", "\\") if "\\" in written else path
