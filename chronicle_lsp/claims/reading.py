"""Finding citations in prose. Whether a path names a real file is decided later."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from chronicle_lsp.claims.blocks import Block
from chronicle_lsp.claims.citation import Citation, Name, Numbers, Span
from chronicle_lsp.model.values import Lines
from chronicle_lsp.source.languages import language_of

MOST_LABEL_WORDS = 4

# Plain words are passed over. Web frameworks put `[id]` and `(group)` in paths.
_PATH = re.compile(
    r"""(?<![\w.@$/\\…-])(?![^\W_]++(?<!file)(?:[\s,;)`*]|\Z))(?:[A-Z]:(?=[/\\]))?
        (?:[\w.@+$~/\\…-]|\[{1,2}[\w.]{1,40}\]{1,2}(?=/|\.\w)|\([\w-]{1,40}\)(?=/))++""",
    re.X,
)
_UNSPACED_SCRIPT = re.compile(r"[^/]*[\u3040-\u30ff\u4e00-\u9fff](?=[A-Za-z])")
_TO = r"(?:[-–—\u2011\u2212]|--|\.\.|[ ][-–][ ]|[ ]to[ ])"
_RANGE = rf"~?L?([0-9]{{1,9}})(?:C\d+)?(?:{_TO}L?([0-9]{{1,9}})(?:C\d+)?)?"
# A column, a version or a unit after the number shows that it is something else.
_END = r"(?![0-9A-Za-z%]|[.:/–-][0-9])"
_NUMBERS = re.compile(f"(?>{_RANGE}){_END}")
_NEXT_ITEM = re.compile(
    rf"(?:,\s?|`,\s`|,?\s(?:and|&)\s):?(?>{_RANGE}){_END}(?!\s(?!and\b|&)[^\W\d])"
)
_LINE_THEN_A_COUNT = re.compile(r"(?<=:)\d+(?= [-–] \d+ [^\W\d])")  # a.py:7 - 30 second limit
_ATTACHED = re.compile(r"`?:(?=~?L?\d)|(?:\?plain=1)?#(?=L\d)|: (?=\d+[-–]\d)")
_LINE_WORD = r"(?:(?:around|approx\.|near)\s|~)?(?:[Ll]ines?:?\s{1,9}|(?=L\d))"
_IN_WORDS = re.compile(rf"[`*]{{0,3}}[,:]?\s{{1,9}}(?:[-–—]\s|at\s|on\s)?[(`]?{_LINE_WORD}")
_SYMBOL = re.compile(r"::?([^\W\d]\w*+(?:(?:\.|::|#)[^\W\d]\w*+)*+)(?![/\\-]|:\d)")
_LINES_ALONE = re.compile(
    r"(?<![\w-])[Ll]ines?(?::|\*\*:|:\*\*)?\s{1,9}|(?<=[`(]):|(?<=\()(?=L\d+-)"
)
_OF_FILE = re.compile(r"\)?\s(?:of|in)\s[`*]{0,3}")
_LINK = re.compile(
    r"""\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,99}\]){0,400}+)\]
        (?:\(\s*+|:[ \t]++)(?P<target><[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)
        (?:[ ]"[^"\n]*+")?(?:\)|[ \t]*(?=[\r\n]|\Z))
      | <a\s[^<>]{0,200}?href="(?P<href>[^"\s]*+)"[^<>]*+>(?P<label>.{0,400}?)</a>""",
    re.X,
)
_TARGET = re.compile(
    r"""<?(?:https?://[^/]+/(?P<repository>[^?#]+?)(?:/-)?/blob/(?:main|master|HEAD)/|file://)?
        (?P<path>(?:[A-Z]:)?[^?#:>]*)(?:\?plain=1)?(?P<anchor>\#(?=L\d)|:(?=\d)|\#|>?\Z)""",
    re.X,
)
_HIDDEN = re.compile(
    r"""(?<![\w+])[a-z][\w+]{1,15}://[^\s`<>)\]]*|<!--(?s:.*?)(?:-->|\Z)
      | File\ "[^"\n]+",\ line\ \d+""",
    re.X,
)
_WORTH_READING = re.compile(r"\w\.\w|:[\w~]|[Ll]ine|L\d|file\b")
_FILE_TITLE = re.compile(r"[\W\d]*+(?:File|Path|Location)\**:\W*")
_CELL = re.compile(r"(?:[^|\\\r\n]|\\.)+")
_LINE_COLUMN = re.compile(r"\W*line(s|\(s\))?(?: (?:numbers?|range|no|#))?\W*", re.I)


class _File(NamedTuple):
    """A file that the prose names."""

    span: Span
    names: tuple[Name, ...]


class _Context(NamedTuple):
    """A file that lines in later blocks may be about."""

    file: _File
    block: Block
    is_label: bool
    """A heading, or a line such as `File: cart.py`, which is there to say so."""


def looks_like_source(path: str) -> bool:
    return not language_of(path).name.startswith("text")


class Reader:
    """Give it a document's blocks in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._contexts: list[_Context] = []
        self.paths_named: set[str] = set()

    def citations_in(self, block: Block) -> list[Citation]:
        self._contexts = [it for it in self._contexts if _reaches(it, block)]
        if not _WORTH_READING.search(self._text, *block.span):
            return []
        scan = _Scan(self._text, block)
        scan.read_links()
        scan.read_paths()
        scan.read_line_column()
        scan.read_lines_alone(self._contexts[-1] if self._contexts else None)
        self.paths_named.update(name.path for file in scan.files for name in file.names)
        if scan.files:
            words = len(re.findall(r"[^\W\d]{2,}", scan.rest))
            is_alone = len({file.names[0].path for file in scan.files}) == 1
            is_titled = _FILE_TITLE.fullmatch(
                self._text, block.span.start, min(scan.files).span.start
            )
            is_label = is_alone and bool(
                block.heading_level or is_titled or words <= MOST_LABEL_WORDS
            )
            self._contexts = [*self._contexts[-8:], _Context(max(scan.files), block, is_label)]
        return sorted(scan.found, key=lambda citation: citation.span)


def _reaches(context: _Context, block: Block) -> bool:
    """A file named in a list item or a row is the subject of that item alone."""
    named_in = context.block
    if block.heading_level:
        return 0 < named_in.heading_level < block.heading_level
    return named_in.table_header is None and (not named_in.depth or block.depth > named_in.depth)


class _Scan:
    """One block. Each step blanks out what it has read, so that no later step reads it again."""

    def __init__(self, text: str, block: Block) -> None:
        self._block, self._offset = block, block.span.start
        self._text = self.rest = block.span.of(text)
        self.files: list[_File] = []
        self.found: list[Citation] = []

    def _span(self, start: int, end: int) -> Span:
        return Span(self._offset + start, self._offset + end)

    def _blank(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + "\0" * (end - start) + self.rest[end:]

    def read_links(self) -> None:
        hidden = [Span(*it.span()) for it in _HIDDEN.finditer(self.rest)]
        for link in _LINK.finditer(self.rest):
            is_cut_short = "](" in link[0] and not link[0].endswith((")", "</a>"))
            is_prose = "]:" in link[0] and self._text[: link.start()].strip("\ufeff ")
            if not (is_cut_short or is_prose or any(it.holds(Span(*link.span())) for it in hidden)):
                self._read_link(link)
        for span in hidden:
            self._blank(*span)

    def _read_link(self, link: re.Match[str]) -> None:
        text, address = ("text", "target") if link["target"] is not None else ("label", "href")
        target = _TARGET.match(self._text, *link.span(address))
        if (target and not target["path"]) or (link[text] or "").startswith("^"):
            return  # It leads nowhere, or is a footnote: its text is read as prose.
        self._blank(*link.span())
        if not target:  # A permalink, or another site.
            return
        where = self._span(*target.span("path"))
        names = [Name(where, unquote(target["path"]), True, target["repository"])]
        shown: list[Numbers] = []
        symbol = None
        for name, end in self._paths(self._text, *link.span(text)):
            if _stem(name.path) == _stem(names[0].path) or looks_like_source(name.path):
                names.append(name)
                shown = self._numbers_after(self._text, end)
                symbol = _SYMBOL.match(self._text, end, link.end(text))
                break
        anchored = self._list_at(self._text, target.end())[:1] if target["anchor"] else []
        if not shown:
            shown = self._numbers_shown(Span(*link.span(text)), anchored)
        file = _File(self._span(*link.span()), tuple(names))
        self.files.append(file)
        if anchored:
            label = None if shown or names[1:] else self._span(*link.span(text))
            numbers = _together(shown, anchored[0])
            self.found.append(
                Citation(
                    file.span,
                    file.names,
                    numbers,
                    label=label if link[0].endswith((")", "</a>")) else None,
                )
            )
            self._add(file, shown[1:], file.span)
        elif shown:
            self._add(file, shown, file.span)
        elif symbol:
            self._add_symbol(file, symbol, file.span)
        else:
            self._add_what_follows(file, link.end())

    def _numbers_shown(self, text: Span, anchored: list[Numbers]) -> list[Numbers]:
        """In a link's text that names no file: `line 10`, or the anchor's numbers again."""
        if said := _LINES_ALONE.search(self._text, *text):
            return self._list_at(self._text, said.end())
        for found in _NUMBERS.finditer(self._text, *text):
            if anchored and int(found[1]) == anchored[0].lines.start:
                return [self._numbers(found)]
        return []

    def read_paths(self) -> None:
        for name, end in list(self._paths(self.rest, 0, len(self.rest))):
            start = name.span.start - self._offset
            if self.rest[start] == "\0" or self.rest[start - 1 : start] == ":":
                continue
            file = _File(name.span, (name,))
            if self._add_what_follows(file, end) or looks_like_source(name.path):
                self.files += [file] if looks_like_source(name.path) else []
                self._blank(start, end)

    def _paths(self, text: str, start: int, stop: int) -> Iterator[tuple[Name, int]]:
        for found in _PATH.finditer(text, start, stop):
            written, (start, end) = found[0], found.span()
            end = start + len(written.rstrip("."))
            if text[start - 1 : start] not in "`[" and (prose := _UNSPACED_SCRIPT.match(written)):
                start += prose.end()
            if emphasis := re.match(r"(_{1,3}+)[^\s:]++:[\d–-]+\1", text[start : end + 30]):
                start += len(emphasis[1])
            path = text[start:end].replace("\\_", "_").replace("\\", "/")
            if re.search(r"[^\W\d]", path):
                yield Name(self._span(start, end), path), end

    def _add_what_follows(self, file: _File, end: int) -> bool:
        is_path = bool(re.search(r"\.[^\W\d]|/|file$", file.names[0].path))
        if items := self._numbers_after(self.rest, end, in_words=is_path):
            stop = items[-1].span.end - self._offset
            opened = self.rest[end:stop].count("(") and self.rest[stop : stop + 1] == ")"
            span = Span(file.span.start, self._offset + stop + bool(opened))
            self._add(file, items, span)
        elif looks_like_source(file.names[0].path) and (symbol := _SYMBOL.match(self.rest, end)):
            span = Span(file.span.start, self._offset + symbol.end())
            self._add_symbol(file, symbol, span)
        else:
            return False
        self._blank(end, span.end - self._offset)
        return True

    def _numbers_after(self, text: str, end: int, in_words: bool = True) -> list[Numbers]:
        joint = _ATTACHED.match(text, end) or (_IN_WORDS.match(text, end) if in_words else None)
        return self._list_at(text, joint.end()) if joint else []

    def _list_at(self, text: str, start: int) -> list[Numbers]:
        line = _LINE_THEN_A_COUNT.match(text, start)
        items, found = [], _NUMBERS.match(text, start, line.end() if line else len(text))
        while found:
            items.append(self._numbers(found))
            found = _NEXT_ITEM.match(text, found.end())
        return items

    def _numbers(self, found: re.Match[str]) -> Numbers:
        span = self._span(found.start(1), found.end(2 if found[2] else 1))
        return Numbers(span, Lines(int(found[1]), int(found[2] or found[1])))

    def _add(self, file: _File, items: list[Numbers], span: Span, is_guess: bool = False) -> None:
        self.found += [Citation(span, file.names, (it,), is_guess=is_guess) for it in items]

    def _add_symbol(self, file: _File, symbol: re.Match[str], span: Span) -> None:
        where = self._span(*symbol.span(1))
        self.found.append(Citation(span, file.names, symbol=symbol[1], symbol_span=where))

    def read_line_column(self) -> None:
        """A path in one cell and its lines in another. One number under `Lines` may be a count."""
        if not self._block.table_header or len(self.files) != 1 or self.found:
            return
        titles = _CELL.findall(self._block.table_header.strip("\ufeff \t"))
        cells = _CELL.finditer(self.rest, len(self.rest) - len(self.rest.lstrip()))
        for title, cell in zip(titles, cells, strict=False):
            column = _LINE_COLUMN.fullmatch(title)
            items = self._list_at(self.rest, cell.end() - len(cell[0].lstrip(" `")))
            if column and items and (column[1] != "s" or items[1:] or items[0].lines.size > 1):
                self._add(self.files[0], items, Span(items[0].span.start, items[-1].span.end))

    def read_lines_alone(self, context: _Context | None) -> None:
        for said in _LINES_ALONE.finditer(self.rest):
            if not (items := self._list_at(self.rest, said.end())):
                continue
            span = Span(self._offset + said.start(), items[-1].span.end)
            of_file = _OF_FILE.match(self.rest, span.end - self._offset)
            after = [
                it for it in self.files if of_file and it.span.start == self._offset + of_file.end()
            ]
            before = sorted(it for it in self.files if it.span.end <= span.start)
            may_be_a_port = said[0] == ":" and items[0].lines.size == 1
            if may_be_a_port and not any(it.span.end <= span.start for it in self.found):
                continue
            if after:
                self._add(after[0], items, Span(span.start, after[0].span.end))
            elif before:
                is_alone = len({it.names[0].path for it in before}) == 1
                self._add(before[-1], items, span, is_guess=not is_alone)
            elif context:
                self._add(
                    context.file, items, span, is_guess=bool(self.files) or not context.is_label
                )


def _together(in_text: list[Numbers], anchored: Numbers) -> tuple[Numbers, ...]:
    """The lines in a link's text and in its target. The first says what is cited."""
    if not in_text:
        return (anchored,)
    shown = in_text[0]
    if anchored.lines == Lines(shown.lines.start, shown.lines.start):
        return shown, anchored._replace(is_start_only=shown.lines.size > 1)
    return anchored, shown._replace(is_start_only=shown.lines.size == 1 < anchored.lines.size)


def _stem(path: str) -> str:
    return path.rpartition("/")[2]
