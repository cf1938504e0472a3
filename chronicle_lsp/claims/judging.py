"""Judging a citation offline: by history where there is one, and else by the names in its claim."""

from collections.abc import Callable

from chronicle_lsp.claims.by_history import Historian
from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.locating import files_meant, is_look_alike, place_in
from chronicle_lsp.claims.origins import Origin
from chronicle_lsp.claims.search import CodeSearch
from chronicle_lsp.claims.terms import judge_by_names, names_in, score
from chronicle_lsp.claims.trees import Tree, is_absolute, leaves_repository
from chronicle_lsp.claims.verdicts import Status, Verdict
from chronicle_lsp.errors import listing
from chronicle_lsp.source.text import Source


class Judge:
    """Judges against `target`: the work tree, or a commit."""

    def __init__(self, target: Tree, tree_at: Callable[[str], Tree]) -> None:
        self.target, self.tree_at = target, tree_at
        self.search = CodeSearch(target)
        self.historian = Historian(target, tree_at, self.search)

    def verdict(self, document: Document, citation: Citation, origin: Origin) -> Verdict | None:
        """None if it only looks like a citation."""
        verdict = self.historian.verdict(document, citation, origin)
        verdict = verdict or self._as_it_stands(document, citation, origin)
        if verdict and citation.is_guess:
            return _if_borne_out(verdict, document.sentence(citation))
        return verdict

    def _as_it_stands(
        self, document: Document, citation: Citation, origin: Origin
    ) -> Verdict | None:
        paths = files_meant(self.target, document, citation)
        if not paths:
            return self._no_file(document, citation)
        if paths[1:]:
            return Verdict(Status.UNVERIFIED, f"The path could mean {listing(paths)}.")
        if not (source := self.target.source(paths[0])):
            return Verdict(Status.INVALID_REFERENCE, f"{paths[0]} is binary or too large to cite.")
        if not (place := place_in(source, citation)):
            reason = _what_is_missing(source, citation)
            return Verdict(Status.INVALID_REFERENCE, reason, is_open=not origin.is_cut_off)
        if citation.symbol:
            reason = f"{source.path} has `{citation.symbol}`."
            return Verdict(Status.OK, reason, place, is_open=True)
        if origin.is_cut_off:
            reason = "This clone lacks the history that says when it was written."
            return Verdict(Status.UNVERIFIED, reason, place)
        verdict = judge_by_names(document.claim(citation), place, citation.statement.is_shared)
        if origin.commit and verdict.status is not Status.OK:
            reason = f"These lines did not exist when it was written, in {origin.commit[:7]}."
            return Verdict(Status.UNVERIFIED, reason, place, is_open=True)
        return verdict

    def _no_file(self, document: Document, citation: Citation) -> Verdict | None:
        name = citation.names[0]
        if leaves_repository(name, document.path):
            reason = f"{name.path} is outside the repository, and was not read."
            return Verdict(Status.INVALID_REFERENCE, reason)
        if is_look_alike(citation):
            return None
        if self.target.files.exists_in_work_tree(citation.path):
            return Verdict(Status.UNVERIFIED, f"{name.path} is not tracked here, and was not read.")
        is_foreign = is_absolute(name) and not name.is_target
        reason = f"There is no file {name.path if is_foreign else citation.path} in the repository."
        return Verdict(Status.INVALID_REFERENCE, reason, is_open=not is_foreign)


def _what_is_missing(source: Source, citation: Citation) -> str:
    if not (lines := citation.lines):
        return f"{source.path} has no `{citation.symbol}`."
    if not 1 <= lines.start <= lines.end:
        return f"{lines.start}-{lines.end} is not a range of lines, which count from 1."
    return f"{source.path} ends at line {len(source.lines)}, before line {lines.end}."


def _if_borne_out(verdict: Verdict, sentence: str) -> Verdict | None:
    """For lines whose file is a guess: the claim must name something that was in them."""
    written_for = verdict.was.place if verdict.was else verdict.place
    if not written_for:
        return None
    if score(names_in(sentence), written_for).found:
        return verdict
    return Verdict(Status.UNVERIFIED, f"It names no file, and may not mean {written_for.path}.")
