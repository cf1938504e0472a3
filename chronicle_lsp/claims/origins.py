"""When each citation was written, found by walking back through its document's versions.

Blame cannot say. It stops at a rewording, and after a repair has turned the list `a.py:10`,
`a.py:20` into `a.py:20`, `a.py:30`, it takes the first item for the old second one.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document, decoded, is_document
from chronicle_lsp.claims.lineage import pair_citations, surroundings
from chronicle_lsp.git.ancestry import file_ancestry, first_parent, shallow_boundary
from chronicle_lsp.git.repository import Repository
from chronicle_lsp.source.text import MOST_BYTES

VERSIONS_KEPT = 256
CITATIONS_KEPT = 4096


class Origin(NamedTuple):
    commit: str | None
    """None if the citation is not committed."""
    document: Document
    citation: Citation
    """The two as they were then."""
    worded_at: str | None = None
    """The latest commit that reworded its sentence."""
    named: str | None = None
    """The commit in front matter, unless the citation was written after that was."""
    replaces: "Origin | None" = None
    """For an uncommitted citation, the committed one whose place it took."""
    is_cut_off: bool = False
    """It may be older than `commit`, but this clone lacks the history."""


class _Version(NamedTuple):
    commit: str
    document: Document


class _Sighting(NamedTuple):
    commit: str
    document: Document
    citation: Citation


class Origins:
    """What it learns is true for as long as HEAD stays, so an editor keeps one of these."""

    def __init__(self, repository: Repository, head: str, with_fenced: bool) -> None:
        self._repository, self._head, self._with_fenced = repository, head, with_fenced
        self._boundary = shallow_boundary(repository)
        self._ancestry = cache(partial(file_ancestry, repository))
        self._blob = cache(lambda commit, path: repository.objects.item(commit, path))
        self._document = lru_cache(maxsize=VERSIONS_KEPT)(self._load_document)
        self._pairs = lru_cache(maxsize=VERSIONS_KEPT)(pair_citations)
        self._replaced_by = lru_cache(maxsize=16)(self._load_replaced_by)
        self._committed = lru_cache(maxsize=CITATIONS_KEPT)(self._trace)
        self._resolved = cache(lambda name: repository.resolve(name)[0])

    def document(self, path: str, text: str) -> Document:
        """An unedited document is the very one that its history starts from, and is read once."""
        committed = self._at(self._head, path)
        if committed and committed.text == text:
            return committed
        return Document(path, text, self._with_fenced)

    def _at(self, commit: str, path: str) -> Document | None:
        item = self._blob(commit, path) if commit else None
        return self._document(path, item.id) if item and not item.is_folder else None

    def _load_document(self, path: str, blob_id: str) -> Document | None:
        objects = self._repository.objects
        content = objects.blob(blob_id) if (objects.size(blob_id) or 0) <= MOST_BYTES else None
        return None if content is None else Document(path, decoded(content), self._with_fenced)

    def _versions(self, commits: Iterable[str], paths: Iterable[str]) -> list[_Version]:
        found = ((it, self._at(it, path)) for it in commits for path in filter(is_document, paths))
        return [_Version(commit, document) for commit, document in found if document]

    def of(self, document: Document, citation: Citation, edited: Callable[[], list[str]]) -> Origin:
        """`edited` gives the paths that differ from HEAD, where a passage may have come from."""
        before = self._versions([self._head], [document.path])
        earlier = self._earlier(
            document, citation, before, lambda: self._versions([self._head], edited())
        )
        if earlier and earlier.citation.key == citation.key:
            origin, before = self._committed(earlier)
        else:
            replaces = self.of(earlier.document, earlier.citation, edited) if earlier else None
            origin = Origin(None, document, citation, replaces=replaces)
        name = document.named_commit
        if name and not any(it.document.named_commit == name for it in before):
            return origin._replace(named=self._resolved(name))
        return origin

    def _trace(self, seen: _Sighting) -> tuple[Origin, list[_Version]]:
        """With the versions of the document that came just before the citation."""
        worded_at, ancestry = None, self._ancestry(seen.commit, seen.document.path)
        commit = next(iter(ancestry), seen.commit)
        while True:
            seen = self._oldest_alike(seen._replace(commit=commit), ancestry)
            commit, document, citation = seen
            parents = ancestry.get(commit, [])
            before = self._versions(parents, [document.path])
            earlier = self._earlier(document, citation, before, partial(self._replaced_by, commit))
            if not earlier or earlier.citation.key != citation.key:
                is_absent = not before and any(self._blob(it, document.path) for it in parents)
                is_cut_off = commit in self._boundary or commit not in ancestry or is_absent
                return Origin(*seen, worded_at, is_cut_off=is_cut_off), before
            if earlier.document.sentence(earlier.citation) != document.sentence(citation):
                worded_at = worded_at or commit
            seen, commit = earlier, earlier.commit
            if earlier.document.path != document.path or commit not in ancestry:
                ancestry = self._ancestry(commit, earlier.document.path)
                commit = next(iter(ancestry), commit)

    def _oldest_alike(self, seen: _Sighting, ancestry: dict[str, list[str]]) -> _Sighting:
        """Passes over versions that have the very same passage, without parsing them."""
        commit, document, citation = seen
        passage = surroundings(document, citation)
        text, oldest = passage.of(document.text), None
        while ancestry.get(commit):
            versions = self._versions(ancestry[commit], [document.path])
            if not (alike := [it for it in versions if it.document.text.count(text) == 1]):
                break
            oldest, commit = alike[0], alike[0].commit
        if not oldest or document.text.count(text) > 1:
            return seen
        start = oldest.document.text.index(text) + citation.span.start - passage.start
        same = (it for it in oldest.document.citations if it.key == citation.key)
        return next((_Sighting(*oldest, it) for it in same if it.span.start == start), seen)

    def _earlier(
        self,
        document: Document,
        citation: Citation,
        before: list[_Version],
        others: Callable[[], list[_Version]],
    ) -> _Sighting | None:
        """In a previous version of the document, or else in another that changed with it."""
        found = list(self._sightings(document, citation, before))
        if not found:
            name = posixpath.basename(citation.path)
            donors = [
                it
                for it in others()
                if it.document.path != document.path and name in it.document.text
            ]
            found = [
                it
                for it in self._sightings(document, citation, donors)
                if not before or it.document.sentence(it.citation) == document.sentence(citation)
            ]
        return min(found, key=lambda it: it.citation.key != citation.key, default=None)

    def _sightings(
        self, document: Document, citation: Citation, versions: list[_Version]
    ) -> Iterator[_Sighting]:
        for commit, old in versions:
            if paired := citation if old is document else self._pairs(old, document).get(citation):
                yield _Sighting(commit, old, paired)

    def _load_replaced_by(self, commit: str) -> list[_Version]:
        """The documents that a commit changed or deleted, as they were."""
        parent = first_parent(self._repository, commit)
        changes = self._repository.objects.changes(parent, commit) if parent else []
        return self._versions([parent or ""], sorted(it.path for it in changes if it.old_blob))
