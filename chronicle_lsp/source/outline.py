"""The symbols that a file defines."""

import importlib
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import tree_sitter

from chronicle_lsp.model.values import Lines, name_parts, names_match
from chronicle_lsp.source.languages import Language
from chronicle_lsp.source.parsing import parse

_CALLABLE_KINDS = frozenset({"function", "method", "macro"})
_VALUE_KINDS = frozenset({"const", "field"})
# Nodes that wrap one definition, and so belong to it.
_WRAPPERS = frozenset(
    [
        "decorated_definition",
        "export_statement",
        "template_declaration",
        "lexical_declaration",
        "variable_declaration",
        "type_declaration",
        "const_declaration",
        "ambient_declaration",
    ]
)
_ATTRIBUTES = frozenset({"attribute_item", "decorator"})
_TOKEN = re.compile(r"\w+|[^\s,]")
_GENERICS = re.compile(r"<.*>|\[.*\]|[\s*&]")


class Symbol(NamedTuple):
    path: tuple[str, ...]
    kind: str
    starts: tuple[int, int, int]
    """The line it starts on: with its decorators, without them, and with its leading comments."""
    end: int
    body_start: int
    signature: str
    """Its parameters, or else its header, with one space between tokens."""

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def qualified_name(self) -> str:
        return ".".join(self.path)

    @property
    def lines(self) -> Lines:
        return Lines(self.starts[0], self.end)

    @property
    def extent(self) -> Lines:
        """With its leading comments."""
        return Lines(self.starts[2], self.end)

    @property
    def is_callable(self) -> bool:
        return self.kind in _CALLABLE_KINDS

    @property
    def role(self) -> str:
        """Symbols of different roles are never the same symbol."""
        return "callable" if self.is_callable else "value" if self.kind in _VALUE_KINDS else "type"


class Outline:
    def __init__(self, symbols: list[Symbol], has_errors: bool = False) -> None:
        self.symbols = symbols
        self.has_errors = has_errors
        self.by_name: dict[str, list[Symbol]] = defaultdict(list)
        self._by_end: dict[int, list[Symbol]] = defaultdict(list)
        for symbol in symbols:
            self.by_name[symbol.name].append(symbol)
            self._by_end[symbol.end].append(symbol)

    def named(self, anchor: str) -> list[Symbol]:
        """The symbols that an anchor may mean. An exact name beats a partial one."""
        parts = name_parts(anchor)
        same_name = self.by_name.get(parts[-1], []) if parts else []
        exact = [symbol for symbol in same_name if symbol.path == parts]
        return exact or [it for it in same_name if names_match(it.qualified_name, anchor)]

    def spanning(self, lines: Lines) -> Symbol | None:
        """The symbol that these lines are, give or take its decorators and comments."""
        ending_here = self._by_end.get(lines.end, [])
        return next((it for it in ending_here if it.starts[2] <= lines.start <= it.starts[1]), None)

    def around(self, lines: Lines) -> Symbol | None:
        """The innermost symbol that holds these lines."""
        if whole := self.spanning(lines):
            return whole
        after = bisect_right(self.symbols, lines.start, key=lambda symbol: symbol.starts[2])
        return next((it for it in reversed(self.symbols[:after]) if lines.end <= it.end), None)


def parse_outline(path: str, lines: list[str], language: Language) -> Outline:
    if not language.grammar:
        return Outline([])
    parser, query = _tools(language)
    root = parse(parser, path, lines).root_node
    found: dict[int, tuple[tree_sitter.Node, str, str]] = {}
    for _, captures in sorted(tree_sitter.QueryCursor(query).matches(root), key=lambda it: it[0]):
        named_by = captures.pop("name", [None])[0]
        ((kind, (node, *_)),) = captures.items()
        if name := _name(named_by or _name_node(node)):
            found.setdefault(node.id, (node, kind, _receiver(node) + name))

    symbols: list[Symbol] = []
    enclosing: list[tuple[int, Symbol]] = []
    for node, kind, name in sorted(
        found.values(), key=lambda it: (it[0].start_byte, -it[0].end_byte)
    ):
        while enclosing and enclosing[-1][0] <= node.start_byte:
            enclosing.pop()
        owner = enclosing[-1][1] if enclosing else None
        if kind == "function" and owner and owner.role == "type" and owner.kind != "module":
            kind = "method"
        symbol = _symbol(
            node, kind, (*(owner.path if owner else ()), *(name_parts(name) or [name]))
        )
        symbols.append(symbol)
        enclosing.append((node.end_byte, symbol))
    return Outline(sorted(symbols, key=lambda symbol: symbol.starts[2]), root.has_error)


@cache
def _tools(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    module, _, function = (language.grammar or "").partition(".")
    grammar = tree_sitter.Language(getattr(importlib.import_module(module), function)())
    patterns = []
    for definition in language.definitions.split():
        kind, _, node_types = definition.partition("=")
        patterns += [f"({node_type}) @{kind}" for node_type in node_types.split(",")]
    for name in dict.fromkeys((language.family, language.name)):
        query_file = files(__package__) / "queries" / f"{name}.scm"
        if query_file.is_file():
            patterns.append(query_file.read_text())
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, "\n".join(patterns))


def _name_node(node: tree_sitter.Node) -> tree_sitter.Node | None:
    if node.type == "impl_item":
        return node.child_by_field_name("type")
    if name := node.child_by_field_name("name"):
        return name
    # In the C family the name is at the bottom of a chain of declarators.
    inner = node.child_by_field_name("declarator")
    if not inner and node.type in ("reference_declarator", "parenthesized_declarator"):
        inner = node.named_children[-1] if node.named_children else None
    return inner and (_name_node(inner) if inner.type.endswith("declarator") else inner)


def _name(node: tree_sitter.Node | None) -> str:
    return _GENERICS.sub("", _text(node))


def _text(node: tree_sitter.Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _receiver(node: tree_sitter.Node) -> str:
    """A Go method is declared outside its type, and named after it."""
    receiver = node.child_by_field_name("receiver")
    if not receiver or not receiver.named_children:
        return ""
    return _name(receiver.named_children[0].child_by_field_name("type")) + "."


def _symbol(node: tree_sitter.Node, kind: str, path: tuple[str, ...]) -> Symbol:
    outer = node
    while (parent := outer.parent) and parent.type in _WRAPPERS:
        if sum(child.type == outer.type for child in parent.named_children) > 1:
            break
        outer = parent
    first = outer
    while (before := first.prev_named_sibling) and before.type in _ATTRIBUTES:
        first = before
    header = _first_line(_name_node(node) or node)
    value = node.child_by_field_name("value") or node
    body = value.child_by_field_name("body")
    holder = node.child_by_field_name("declarator") or value
    parameters = holder.child_by_field_name("parameters")
    signature = " ".join(_TOKEN.findall(_text(parameters) or _header_text(node, body)))
    starts = (_first_line(first), header, _comments_start(first))
    body_start = min(_last_line(parameters) if parameters else header, _last_line(outer))
    return Symbol(path, kind, starts, _last_line(outer), body_start, signature)


def _header_text(node: tree_sitter.Node, body: tree_sitter.Node | None) -> str:
    before_body = (node.text or b"")[: body.start_byte - node.start_byte if body else None]
    header = re.split(rb"\{|:?[ \t]*\n[ \t]*#|:\s*\Z", before_body[:300])[0]
    return header.decode(errors="replace")


def _comments_start(node: tree_sitter.Node) -> int:
    """Where the comments directly above a definition start."""
    start = _first_line(node)
    # A grammar may put the comment above a block's first statement outside the block.
    while not node.prev_sibling and node.parent and _first_line(node.parent) == start:
        node = node.parent
    while (before := node.prev_sibling) and _last_line(before) == start - 1:
        trails_code = before.prev_sibling and _last_line(before.prev_sibling) == _first_line(before)
        if trails_code or not ("comment" in before.type or before.type in _ATTRIBUTES):
            break
        node, start = before, _first_line(before)
    return start


def _first_line(node: tree_sitter.Node) -> int:
    return node.start_point[0] + 1


def _last_line(node: tree_sitter.Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, _first_line(node))
