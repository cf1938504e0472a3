"""Ranked search over annotations, corrections and what notes say of their commits."""

import re
from typing import NamedTuple

from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.database import EACH, Database, each
from chronicle_lsp.model.annotation import Entry
from chronicle_lsp.model.claim import FIELDS
from chronicle_lsp.model.values import storable

MOST_QUERY_WORDS = 64
NOTES_AT_A_TIME = 2000

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_HUMPED_WORD = re.compile(r"\b\w+[A-Z]\w*")


class Hit(NamedTuple):
    note: str
    id: str | None
    """None when the hit is on a commit's summary or remarks."""


def with_identifiers_split(text: str) -> str:
    """`maxRetries` is also found by `max retries`. FTS5 splits at underscores itself."""
    return " ".join([storable(text), *(_HUMP.sub(" ", it) for it in _HUMPED_WORD.findall(text))])


def match_expressions(query: str) -> list[str]:
    """FTS5 queries for all the words, then for any. Quoting makes any text a valid query."""
    terms = []
    for word in _WORD.findall(storable(query))[:MOST_QUERY_WORDS]:
        terms.append(f'("{word}" OR "{_HUMP.sub(" ", word)}")')
    return list(dict.fromkeys([" AND ".join(terms), " OR ".join(terms)])) if terms else []


def search(database: Database, query: str, most: int) -> list[Hit]:
    """Best first. Texts with only some of the words count when none has them all."""
    _catch_up(database)
    for expression in match_expressions(query):
        if rows := database.rows(
            """SELECT note, id FROM words JOIN texts ON row = words.rowid WHERE words MATCH ?
               ORDER BY bm25(words, 4, 2, 1) LIMIT ?""",
            expression,
            most,
        ):
            return [Hit(*row) for row in rows]
    return []


def _catch_up(database: Database) -> None:
    """Texts are indexed at the first search, so that no other command waits for them."""
    catalog = Catalog(database)
    waiting = "SELECT note FROM notes WHERE NOT searchable LIMIT ?"
    while database.value(waiting, 1):
        with database.writing():
            notes = database.column(waiting, NOTES_AT_A_TIME)
            for note, entry in catalog.entries_in(notes):
                _add(database, Hit(note, entry.id), *_texts(entry))
            for note in notes:
                summary, remarks = catalog.context(note)
                _add(database, Hit(note, None), "", "", "\n".join([summary, *remarks]))
            database.rows(f"UPDATE notes SET searchable = 1 WHERE note IN {EACH}", each(notes))


def _texts(entry: Entry) -> tuple[str, str, str]:
    claim = [value for field in FIELDS for value in entry.claim.values(field)]
    claim += [site.code_symbol or "" for site in entry.sites]
    corrections = []
    for event in entry.corrections:
        corrections += [event.correction_text, event.replacement or "", *(event.sources or ())]
        if event.new_state:
            corrections += [it for field in FIELDS for it in event.new_state.values(field)]
    context = [entry.context.summary, *(site.file for site in entry.sites)]
    return "\n".join(claim), "\n".join(corrections), "\n".join(context)


def _add(database: Database, hit: Hit, *texts: str) -> None:
    row = database.value("INSERT INTO texts VALUES (NULL, ?, ?) RETURNING row", *hit)
    insert = "INSERT INTO words (rowid, claim, corrections, context) VALUES (?, ?, ?, ?)"
    database.rows(insert, row, *map(with_identifiers_split, texts))
