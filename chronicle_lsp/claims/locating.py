"""From a citation to the lines that it names in some tree."""

import posixpath
import re

from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.reading import looks_like_source
from chronicle_lsp.claims.terms import definitions_in, names_in, score
from chronicle_lsp.claims.trees import Tree
from chronicle_lsp.claims.verdicts import Place
from chronicle_lsp.model.mentions import WORD
from chronicle_lsp.model.values import Lines, name_parts
from chronicle_lsp.source.text import Source

MOST_NAMESAKES = 50

_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:foo|bar|baz|path/to|your[\w-]*|my[_-]?file|some[_-]?file|file(?:name)?\d?|x+)[./]"
    r"|^(?:node|vue|next|nuxt|react|express|three|example|path)\.\w+$",
    re.I,
)
_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?:sh|rs|pl|cc|py|md|tf|mk|ps|mm|sc)")
_PORTS = (22, 80, 443, *range(3000, 10000))


def files_meant(tree: Tree, document: Document, citation: Citation) -> list[str]:
    """One file, unless the path is wrong or nothing tells its namesakes apart."""
    found = [tree.meant_by(name, document.path) for name in citation.names]
    paths = next((it for it in found if len(it) == 1), None) or max(found, key=len)
    if not re.search(r"[./A-Z]", citation.names[0].path):  # `redis:7` is not `docker/redis`.
        return [it for it in paths if it == citation.path]
    if not 1 < len(paths) <= MOST_NAMESAKES:
        return paths
    places = {it: place_in(source, citation) for it in paths if (source := tree.source(it))}
    paths = [it for it in paths if places.get(it)] or paths
    spelled_out = [it for it in paths if _is_spelled_out(it, paths, document)]
    names = names_in(document.sentence(citation))
    supporting = [it for it in paths if (place := places.get(it)) and score(names, place).found]
    return next((it for it in (spelled_out, supporting) if len(it) == 1), paths)


def _is_spelled_out(path: str, namesakes: list[str], document: Document) -> bool:
    """Whether the document elsewhere gives enough of this path to tell it from the others."""
    return any(
        [it for it in namesakes if f"/{it}".endswith(f"/{named}") or named.endswith(f"/{it}")]
        == [path]
        for named in document.contents.paths_named
    )


def place_in(source: Source, citation: Citation) -> Place | None:
    lines, last = citation.lines, len(source.lines)
    if lines is None:
        return _symbol_in(source, citation.symbol or "")
    # Editors show an empty line after the last line break, and people cite up to it.
    if 1 <= lines.start <= min(lines.end, last) and lines.end <= last + 1:
        return Place(source, Lines(lines.start, min(lines.end, last)))
    return None


def _symbol_in(source: Source, symbol: str) -> Place | None:
    """A definition or, since keys and fields are in no outline, the first use of the name."""
    if named := source.outline.named(symbol):
        return Place(source, named[0].lines)
    *owners, name = name_parts(symbol)
    if name in source.outline.by_name or not all(it in source.text for it in owners):
        return None
    if defined := definitions_in(source, [name]):
        return defined[0]
    for number, line in enumerate(source.code_lines, 1):
        if name in line and name in WORD.findall(line):
            return Place(source, Lines(number, number))
    return None


def locate(tree: Tree, document: Document, citation: Citation) -> Place | None:
    paths = files_meant(tree, document, citation)
    source = tree.source(paths[0]) if len(paths) == 1 else None
    return place_in(source, citation) if source else None


def is_look_alike(citation: Citation) -> bool:
    """For a path that never named a file: whether it is a host, a version or an example."""
    path, lines = citation.path, citation.lines
    if lines and lines.size == 1 and lines.start in _PORTS and _HOST.fullmatch(path):
        return True
    is_file = looks_like_source(path) or (
        citation.names[0].is_target and posixpath.splitext(path)[1]
    )
    return not is_file or citation.is_guess or bool(_PLACEHOLDER.search(path))
