"""Looking for the code that a claim is about."""

import posixpath
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache

from chronicle_lsp.claims.terms import definitions_in, without_paths
from chronicle_lsp.claims.trees import Tree
from chronicle_lsp.claims.verdicts import Place
from chronicle_lsp.index.full_text import match_expressions, with_identifiers_split
from chronicle_lsp.source.languages import family_of, language_of
from chronicle_lsp.source.text import Source

MOST_FILES_WITH_A_NAME = 60
MOST_BYTES_RANKED = 400_000
MOST_SYMBOL_LINES = 80


class CodeSearch:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._contents = cache(self._load_contents)
        self._changed = cache(tree.changed_since)

    def _paths_like(self, near: str) -> list[str]:
        """Files of the same language or, if that one has no outline, of any that has."""
        if language_of(near).grammar:
            return sorted(it for it in self._tree.paths if family_of(it) == family_of(near))
        return sorted(it for it in self._tree.paths if language_of(it).grammar)

    def _load_contents(self, suffix: str) -> dict[str, bytes]:
        sources = map(self._tree.source, self._paths_like(f"file{suffix}"))
        return {source.path: source.content for source in sources if source}

    def definitions(self, names: list[str], near: str) -> list[Place]:
        """Every definition of the names, or none if they are too common to tell anything."""
        wanted = [name.encode() for name in names]
        contents = self._contents(posixpath.splitext(near)[1]) if names else {}
        paths = [path for path, content in contents.items() if any(it in content for it in wanted)]
        sources = map(self._tree.source, paths if len(paths) <= MOST_FILES_WITH_A_NAME else [])
        return [place for source in sources if source for place in definitions_in(source, names)]

    def has_lost(self, name: str, since: str, near: str) -> bool:
        """Whether the repository defined the name at that commit, and no longer does."""
        changed = (it for it in self._changed(since) if family_of(it) == family_of(near))
        sources = filter(None, (self._tree.files.at(since, path) for path in changed))
        was_defined = any(definitions_in(source, [name]) for source in sources)
        return was_defined and not self.definitions([name], near)

    def ranked(self, claim: str, near: str, most: int = 3) -> list[Place]:
        """The symbols that share most with the claim. Right too seldom to be applied unjudged."""
        expressions = match_expressions(without_paths(claim))
        if not expressions:
            return []
        places = []
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE code USING fts5(name, body, tokenize=porter)")
            for source in self._nearest(near):
                for symbol in source.outline.symbols:
                    places.append(Place(source, symbol.lines))
                    body = "\n".join(source.lines[symbol.lines.as_slice][:MOST_SYMBOL_LINES])
                    texts = map(with_identifiers_split, (symbol.qualified_name, body))
                    database.execute("INSERT INTO code VALUES (?, ?)", tuple(texts))
            query = "SELECT rowid FROM code WHERE code MATCH ? ORDER BY bm25(code, 5, 1) LIMIT ?"
            return [places[row - 1] for (row,) in database.execute(query, (expressions[-1], most))]

    def _nearest(self, near: str) -> Iterator[Source]:
        parts, size = set(near.split("/")), 0
        for path in sorted(self._paths_like(near), key=lambda it: -len(parts & set(it.split("/")))):
            if size < MOST_BYTES_RANKED and (source := self._tree.source(path)):
                size += len(source.content)
                yield source
