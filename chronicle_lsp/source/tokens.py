"""Code with its comments and layout taken away.

Regular expressions do this, not tree-sitter: they work on broken code, on part of a file,
and on languages that have no grammar here. Pins store hashes of the result, so what these
functions return for a given text must not change.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from chronicle_lsp.source.languages import Language

_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
_INDENT, _DEDENT, _NEWLINE = "⇥", "⇤", "↵"
# A formatter may wrap a whole expression in parentheses between these.
_BEFORE_WRAPPED = frozenset(
    f"= > : return if elif while in import assert yield with for del {_NEWLINE}".split()
)
_AFTER_WRAPPED = frozenset({"", ";", ":", ",", "}", ")", _NEWLINE})
_DEFINITION = re.compile(r"(?:async def|def|class) |@")


def without_comments(text: str, language: Language) -> str:
    if not language.comments:
        return text

    def blank(match: re.Match[str]) -> str:
        found = match[0]
        is_comment = found[0] not in "\"'`r\\" or _is_docstring(match, language)
        return "\n" * found.count("\n") if is_comment else found

    return _comments_and_strings(language).sub(blank, text)


def _is_docstring(string: re.Match[str], language: Language) -> bool:
    if language.name != "python" or not string[0].startswith(('"""', "'''")):
        return False
    text, start = string.string, string.start()
    line_start = text.rfind("\n", 0, start) + 1
    if text[line_start:start].strip() not in ("", "r"):
        return False
    # After one of these it continues an expression; otherwise it is a statement with no effect.
    return not text[max(0, line_start - 200) : line_start].rstrip().endswith(tuple("([{,=+%\\"))


@cache
def _comments_and_strings(language: Language) -> re.Pattern[str]:
    return re.compile("|".join((language.comments, *language.strings)))


@cache
def _token(language: Language) -> re.Pattern[str]:
    line_start = [r"\\\n", r"\n[ \t]*(?:-(?= ))?(?=[^\n])"] if language.block_header else []
    return re.compile("|".join((*language.strings, *line_start, r"\w+", r"\S")))


def meaning(code_lines: Sequence[str], span: slice, language: Language) -> list[str]:
    """The tokens of some lines, the same however a formatter lays them out."""
    lines = [line.rstrip() for line in code_lines[span]]
    tokens = _token(language).findall("\n".join(["", *filter(None, lines)]))
    if language.loose_quotes:
        tokens = [_plain_string(token) if token[0] in "'\"" else token for token in tokens]
    if language.block_header:
        tokens = [*_governing_headers(code_lines, span, language), *_with_blocks(tokens)]
    tokens = _without_optional_punctuation(tokens)
    return [token for token in tokens if token != ";"] if language.loose_semicolons else tokens


def _plain_string(token: str) -> str:
    if "#{" in token or "$" in token:  # Some languages expand these in one kind of quotes only.
        return token
    return '"' + token.strip(token[0]).replace("\\'", "'").replace('\\"', '"') + '"'


def _with_blocks(tokens: list[str]) -> Iterator[str]:
    """Replaces indentation by the nesting it stands for, so its width does not matter."""
    depth, widths = 0, list[int]()
    for token in tokens:
        if token[0] != "\n":
            depth += (token in _OPENERS) - (token in _CLOSERS)
            if token != "\\\n":
                yield token
        elif depth <= 0:
            yield _NEWLINE
            width = len(token.expandtabs(8))
            while widths and width < widths[-1]:
                widths.pop()
                yield _DEDENT
            if not widths or width > widths[-1]:
                widths.append(width)
                yield _INDENT
            if token.endswith("-"):
                yield "-"
        elif token.endswith("-"):
            yield "-"


def _governing_headers(code_lines: Sequence[str], span: slice, language: Language) -> Iterator[str]:
    """The loops and conditions around a range: a line that leaves one has changed."""
    first = next((line for line in code_lines[span] if line.strip()), "")
    width = _width(first)
    if _DEFINITION.match(first.lstrip()):
        return
    for index in range(span.start - 1, -1, -1):
        line = code_lines[index].lstrip()
        if width == 0:
            return
        if line and line[0] not in _CLOSERS and _width(code_lines[index]) < width:
            if _DEFINITION.match(line):
                return
            width = _width(code_lines[index])
            if header := re.match(language.block_header or "", line):
                yield header[1]


def _width(line: str) -> int:
    # A YAML list may be indented under its key or level with it.
    return len(line) - len(line.lstrip()) + line.lstrip().startswith("- ")


def _without_optional_punctuation(tokens: list[str]) -> list[str]:
    """Drops trailing commas, and parentheses around a whole expression or a lone parameter."""
    padded = ["", *tokens, "", ""]
    dropped = set()
    open_groups: list[list[int]] = []  # Each holds its opener's position, then its commas'.
    for position, token in enumerate(padded):
        if token in _OPENERS:
            open_groups.append([position])
        elif token == "," and open_groups:
            open_groups[-1].append(position)
        elif token in _CLOSERS and open_groups:
            opener, *commas = open_groups.pop()
            before, after = padded[opener - 1], padded[position + 1]
            is_group = token == ")" and before in _BEFORE_WRAPPED
            one_tuple = is_group and len(commas) == 1 and before not in ("import", ">")
            if commas and commas[-1] == position - 1 and not one_tuple:
                dropped.add(commas[-1])
            wraps = is_group and after in _AFTER_WRAPPED and (not commas or before == "import")
            lone_parameter = position == opener + 2 and padded[position + 1 : position + 3] == [
                "=",
                ">",
            ]
            if (wraps and position > opener + 1) or lone_parameter:
                dropped |= {opener, position}
    return [token for position, token in enumerate(padded) if token and position not in dropped]


def bracket_balance(code_lines: Sequence[str]) -> int:
    text = "".join(code_lines)
    return sum(map(text.count, _OPENERS)) - sum(map(text.count, _CLOSERS))
