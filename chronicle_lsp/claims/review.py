"""Judging all the citations of a document, and working out the edits that repair them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from chronicle_lsp.claims.citation import Citation, Span
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.findings import Finding, Fix
from chronicle_lsp.claims.judging import Judge
from chronicle_lsp.claims.locating import files_meant
from chronicle_lsp.claims.opinions import Panel
from chronicle_lsp.claims.origins import Origin, Origins
from chronicle_lsp.claims.spelling import Edit, applied, edits_for
from chronicle_lsp.claims.strategies import Strategies
from chronicle_lsp.claims.trees import Tree, WorkingTree
from chronicle_lsp.claims.verdicts import Status, Verdict

TREES_KEPT = 32


class Judged(NamedTuple):
    document: Document
    citation: Citation
    origin: Origin
    verdict: Verdict

    @property
    def finding(self) -> Finding:
        document, citation, verdict = self.document, self.citation, self.verdict
        repair = verdict.repair if verdict.status.needs_judgement else None
        return Finding(
            document.path,
            document.line_at(citation.span.start),
            citation.span.of(document.text),
            document.sentence(citation),
            verdict.status,
            verdict.reason,
            repair.reasoning if repair else verdict.suggestion,
        )


class Reviewer:
    def __init__(self, tree: WorkingTree, origins: Origins, panel: Panel | None = None) -> None:
        self.tree, self.origins, self._panel = tree, origins, panel
        self.tree_at = lru_cache(maxsize=TREES_KEPT)(partial(Tree, tree.files))
        self.judge = Judge(tree, self.tree_at)

    def review(self, document: Document) -> list[Judged]:
        """Offline. Look-alikes, and links to other repositories, are left out."""
        found = []
        for citation in document.citations:
            if (repository := citation.names[0].repository) and not self._is_ours(repository):
                continue
            origin = self.origins.of(document, citation, lambda: self.tree.edited)
            if verdict := self.judge.verdict(document, citation, origin):
                found.append(Judged(document, citation, origin, verdict))
        return self._without_split_names(found)

    def with_second_opinion(self, judged: Judged) -> Judged:
        if not self._panel:
            return judged
        claim = judged.document.claim(judged.citation)
        return judged._replace(verdict=self._panel.reviewed(claim, judged.verdict))

    def with_proposals(
        self, review: Sequence[Judged], only_line: int | None = None
    ) -> list[Judged]:
        return self._without_split_names([self._proposed(it, only_line) for it in review])

    def _proposed(self, judged: Judged, only_line: int | None) -> Judged:
        is_asked_for = only_line is None or only_line == judged.finding.line
        if not judged.verdict.status.needs_judgement or not is_asked_for:
            return judged
        strategies = Strategies(
            self.judge, self._panel, judged.document, judged.citation, judged.origin.commit
        )
        return judged._replace(verdict=strategies.propose(judged.verdict))

    @cached_property
    def _remotes(self) -> list[str]:
        config = self.tree.files.repository.config()
        urls = (
            url for key in config if re.fullmatch(r"remote\..*\.url", key) for url in config[key]
        )
        return [url.lower().rstrip("/").removesuffix(".git").replace(":", "/") for url in urls]

    def _is_ours(self, repository: str) -> bool:
        return any(url.endswith(f"/{repository.lower()}") for url in self._remotes)

    def _old_path(self, judged: Judged) -> str | None:
        if judged.verdict.was:
            return judged.verdict.was.place.path
        return next(iter(files_meant(self.tree, judged.document, judged.citation)), None)

    def _without_split_names(self, review: list[Judged]) -> list[Judged]:
        """A path that several citations rest on changes only if they all go to one file."""
        destinations: dict[Span, set[str | None]] = defaultdict(set)
        for it in review:
            repair = it.verdict.repair
            place = repair.place if repair else None
            destinations[it.citation.names[0].span].add(place.path if place else None)
        return [self._checked(it, destinations[it.citation.names[0].span]) for it in review]

    def _checked(self, judged: Judged, destinations: set[str | None]) -> Judged:
        verdict, place = judged.verdict, judged.verdict.repair and judged.verdict.repair.place
        if not place or place.path == (old_path := self._old_path(judged)):
            return judged
        is_named_for_itself = judged.citation.borrows_name and old_path and self.tree.has(old_path)
        if destinations != {place.path} or is_named_for_itself:
            hint = f"Cite {place} separately: other text relies on the path that it uses."
        elif any((old_path or "").endswith(f" {it.path}") for it in judged.citation.names):
            hint = f"Cite {place}: with a space in the old path, it is not clear where that starts."
        else:
            return judged
        status = verdict.status if verdict.status.needs_judgement else Status.INVALID_REFERENCE
        return judged._replace(
            verdict=verdict._replace(status=status, repair=None, suggestion=hint)
        )

    def edits(self, judged: Judged) -> list[Edit]:
        if not (repair := judged.verdict.repair):
            return []
        return edits_for(
            judged.document, judged.citation, repair, self._old_path(judged), self.tree
        )

    def fixes(self, chosen: Iterable[Judged]) -> tuple[list[Fix], list[Edit]]:
        """For citations of one document."""
        planned = [(it, edits) for it in chosen if (edits := self.edits(it))]
        every_edit = [edit for _, edits in planned for edit in edits]
        return [_fix(it, edits, every_edit) for it, edits in planned], every_edit


def _fix(judged: Judged, own: list[Edit], every_edit: list[Edit]) -> Fix:
    text, citation, repair = judged.document.text, judged.citation, judged.verdict.repair
    assert repair
    fix = Fix(judged.finding._replace(suggestion=None), repair.action, repair.reasoning)
    if repair.place:
        fix = fix._replace(new_citation=applied(text, every_edit, citation.span))
    if repair.renames or repair.claim:
        pieces = (applied(text, own, piece) for piece in citation.statement.sentence)
        fix = fix._replace(new_claim_text=" ".join(" ".join(pieces).split()))
    return fix
