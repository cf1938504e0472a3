"""Ranked search over annotations, corrections and what notes say of their commits."""

import re
import unicodedata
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
# Chinese, Japanese, Thai and Korean words are not set apart by spaces.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_FILLER = re.compile(
    "an?|and|are|be|by|can|do|does|for|how|i|in|is|it|of|on|or|that|the|this|to|was|we|what|when"
    "|where|which|why|with",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"^(how|what|when|where|which|why) |\w \w+\?\Z", re.IGNORECASE)


class Hit(NamedTuple):
    note: str
    id: str | None
    """None when the hit is on a commit's summary or remarks."""
    score: float = 0


def with_identifiers_split(text: str) -> str:
    """`maxRetries` is also found by `max retries`. FTS5 splits at underscores itself."""
    text = _normalised(text)
    parts = (_HUMP.sub(" ", it) for it in _HUMPED_WORD.findall(text))
    return _spaced(" ".join([text, *parts]))


def match_expressions(query: str) -> list[str]:
    """FTS5 queries, strictest first: all the words, all as prefixes, then any of them.

    An answer seldom has every word of its question, so a question gets only the last.
    Quoting makes any text a valid query.
    """
    words = list(dict.fromkeys(_WORD.findall(_normalised(query))))
    words = ([it for it in words if not _FILLER.fullmatch(it)] or words)[:MOST_QUERY_WORDS]
    spellings = [(_spaced(word), _spaced(_HUMP.sub(" ", word))) for word in words]
    whole = [f'("{joined}" OR "{split}")' for joined, split in spellings]
    begun = [f'("{joined}"* OR "{split}"*)' for joined, split in spellings]
    strict = [] if _QUESTION.search(query) else [" AND ".join(whole), " AND ".join(begun)]
    expressions = [*strict, " OR ".join(whole)]
    return list(dict.fromkeys(filter(None, expressions)))


def matching(catalog: Catalog, expression: str, most: int) -> list[Hit]:
    """Best first."""
    _catch_up(catalog.database)
    rows = catalog.database.rows(
        """SELECT note, id, -bm25(words, 4, 2, 1) AS score
           FROM words JOIN texts ON row = words.rowid
           WHERE words MATCH ? ORDER BY score DESC LIMIT ?""",
        expression,
        most,
    )
    return [Hit(*row) for row in rows]


def search(database: Database, query: str, most: int) -> list[Hit]:
    """The hits of the strictest query that has any."""
    found = (matching(Catalog(database), it, most) for it in match_expressions(query))
    return next(filter(None, found), [])


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", storable(text))


def _spaced(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", text)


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
    row = database.value("INSERT INTO texts VALUES (NULL, ?, ?) RETURNING row", hit.note, hit.id)
    insert = "INSERT INTO words (rowid, claim, corrections, context) VALUES (?, ?, ?, ?)"
    database.rows(insert, row, *map(with_identifiers_split, texts))
