"""Judging a citation by what became of the code that it was written for."""

from collections.abc import Callable, Iterator
from itertools import islice

from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.drift import drift, has_kept_up
from chronicle_lsp.claims.following import Followed, Follower
from chronicle_lsp.claims.intended import fit, would_stay_repaired, written_for
from chronicle_lsp.claims.locating import locate, place_in
from chronicle_lsp.claims.origins import Origin
from chronicle_lsp.claims.renames import rename_repair
from chronicle_lsp.claims.search import CodeSearch
from chronicle_lsp.claims.spelling import path_edits
from chronicle_lsp.claims.terms import definitions_in, names_in, score
from chronicle_lsp.claims.trees import Tree
from chronicle_lsp.claims.verdicts import Action, Past, Place, Repair, Status, Verdict
from chronicle_lsp.git.history import file_versions
from chronicle_lsp.model.values import Lines, name_parts
from chronicle_lsp.placement.trail import TextTrail

RECENT_VERSIONS = 30
VERSIONS_TRIED_FOR_A_RENAME = 3


class Historian:
    def __init__(self, target: Tree, tree_at: Callable[[str], Tree], search: CodeSearch) -> None:
        self._target, self._tree_at, self._search = target, tree_at, search
        self._follower = Follower(target, tree_at)

    def verdict(self, document: Document, citation: Citation, origin: Origin) -> Verdict | None:
        """None if the citation has no history."""
        if was := written_for(origin, self._target, self._tree_at):
            verdict = self._judged(document, citation, was, origin.worded_at)
            if origin.commit or would_stay_repaired(document.sentence(citation), verdict, was):
                return verdict
            hint = "Commit the document first, and it can be repaired."
            return verdict._replace(status=Status.UNVERIFIED, repair=None, suggestion=hint)
        return self._as_a_repair(document, citation, origin.replaces) if origin.replaces else None

    def _judged(
        self, document: Document, citation: Citation, was: Past, worded_at: str | None = None
    ) -> Verdict:
        followed = self._follow(citation, was)
        # A document that quotes what it cites is no evidence for itself.
        if not followed or was.place.path != followed.place.path == document.path:
            return self._deleted(citation, was)
        place, sentence = followed.place, document.sentence(citation)
        move = self._move(document, citation, was, place)
        if citation.symbol and not move and not place_in(place.source, citation):
            return self._deleted(citation, was)
        earlier = was if followed.is_exact else self._when_worded(sentence, was, worded_at)
        is_harmless, departures = drift(sentence, earlier.place, place)
        if departures:
            reason, hint = f"{'; '.join(map(str, departures))}.", f"Its code is now at {place}."
            repair = rename_repair(sentence, departures, earlier, place.source, self._search)
            if repair and move:
                repair = (
                    repair._replace(place=place, symbol=move.symbol) if followed.is_sure else None
                )
            return Verdict(Status.NOT_SUPPORTING, reason, place, repair, move and hint, was=was)
        if move and not followed.is_sure:
            reason = f"The cited code was largely rewritten after {was.name}."
            hint = f"What is left of it seems to be at {place}."
            return Verdict(Status.LOW_CONFIDENCE, reason, place, None, hint, True, was)
        if move:
            return Verdict(Status.MOVED, move.reasoning, place, move, was=was)
        return _in_place(document, citation, was, place, is_harmless)

    def _follow(self, citation: Citation, was: Past) -> Followed | None:
        old = was.place
        home = self._target.source(old.path) if citation.symbol else None
        if home and (place := place_in(home, citation)):
            # A file that only imports the symbol now still has its name.
            if home.outline.spanning(place.lines) or not old.source.outline.spanning(old.lines):
                return Followed(place, place.bare_lines == old.bare_lines, is_sure=True)
        followed = self._follower.follow(was)
        if followed and citation.lines and citation.lines.size == 1:
            start = followed.place.lines.start
            return followed._replace(place=followed.place._replace(lines=Lines(start, start)))
        return followed

    def _move(
        self, document: Document, citation: Citation, was: Past, place: Place
    ) -> Repair | None:
        old, symbol, as_cited = was.place, None, place_in(place.source, citation)
        if citation.symbol and not as_cited:
            if not (symbol := self._new_name(citation.symbol, was, place)):
                return None
        elif citation.symbol or (as_cited and _still_covers(as_cited, old, place)):
            # A file name alone stays right when the file changes folders.
            if not path_edits(document, citation, old.path, place.path, self._target):
                return None
        how = "is now at" if place.bare_lines == old.bare_lines else "was edited and is now at"
        reasoning = f"The code that was at {old} in {was.name} {how} {place}."
        return Repair(Action.REPLACED_REFERENCE, reasoning, place, symbol)

    def _new_name(self, symbol: str, was: Past, place: Place) -> str | None:
        if owner := place.source.outline.spanning(place.lines):
            return ".".join(owner.path[-len(name_parts(symbol)) :])
        repair = self._rename(f"`{symbol}`", was, place)
        return repair and ".".join(repair.renames.get(it, it) for it in name_parts(symbol))

    def _rename(self, claim: str, was: Past, new: Place) -> Repair | None:
        departures = drift(claim, was.place, new).departures
        return rename_repair(claim, departures, was, new.source, self._search)

    def _when_worded(self, sentence: str, was: Past, worded_at: str | None) -> Past:
        """The code as the claim's last editor saw it, if the claim took a name from that."""
        then = worded_at and Follower(self._tree_at(worded_at), self._tree_at).follow(was)
        if worded_at and then and has_kept_up(sentence, was.place, then.place):
            return Past(worded_at, then.place)
        return was

    def _deleted(self, citation: Citation, was: Past) -> Verdict:
        home = self._target.source(was.place.path)
        reason = f"The code that was at {was.place} was deleted or rewritten after {was.name}."
        if not home:
            reason = f"{was.place.path} was deleted after {was.name}."
        still_resolves = home and citation.lines and place_in(home, citation)
        status = Status.NOT_SUPPORTING if still_resolves else Status.INVALID_REFERENCE
        return Verdict(status, reason, was=was)

    def _as_a_repair(self, document: Document, citation: Citation, of: Origin) -> Verdict | None:
        """An uncommitted repair is judged by the history that it was made from."""
        was = written_for(of, self._target, self._tree_at)
        followed = self._follow(of.citation, was) if was else None
        if not was or not followed:
            return None
        here, meant = locate(self._target, document, citation), followed.place
        sentence = document.sentence(citation)
        if here and (here.path, here.lines) == (meant.path, meant.lines):
            is_harmless = drift(sentence, was.place, here).is_harmless
            return _in_place(document, citation, was, here, is_harmless)
        for commit in self._recent(meant.path):  # The code may have moved again since.
            then = locate(self._tree_at(commit), document, citation)
            if then and then.bare_lines == was.place.bare_lines:
                return self._judged(document, citation, Past(commit, then))
        if here and followed.is_exact and sentence == of.document.sentence(of.citation):
            return self._moved_again_uncommitted(document, citation, was, here, meant)
        return None

    def _moved_again_uncommitted(
        self, document: Document, citation: Citation, was: Past, here: Place, meant: Place
    ) -> Verdict | None:
        """Only the claim can tell that from a citation that someone pointed at other code."""
        has_moved = meant.path == was.place.path and meant.lines != was.place.lines
        if not has_moved or (here.path, here.lines.size) != (meant.path, meant.lines.size):
            return None
        sentence = document.sentence(citation)
        if fit(sentence, meant) > fit(sentence, here):
            return self._judged(document, citation, was)
        if names_in(sentence):
            return None
        reason = f"The code that it cited in {was.name} is now at {meant}."
        return Verdict(Status.UNVERIFIED, reason, here, is_open=True)

    def _recent(self, path: str) -> Iterator[str]:
        repository, head = self._target.files.repository, self._target.commit
        versions = file_versions(repository, head, path, RECENT_VERSIONS) if head else []
        return (version.commit for version in versions)

    def earlier_rename(self, claim: str, place: Place) -> Repair | None:
        """For a new claim that uses a name which the cited code once had."""
        missing = score(names_in(claim), place).missing
        versions = ((it, self._tree_at(it).source(place.path)) for it in self._recent(place.path))
        having = (
            (at, it) for at, it in versions if it and all(name in it.code for name in missing)
        )
        for commit, source in islice(having, VERSIONS_TRIED_FOR_A_RENAME) if missing else ():
            match = TextTrail(place.source, place.lines).follow(source)
            if match and match.lines:
                if repair := self._rename(claim, Past(commit, Place(source, match.lines)), place):
                    return repair
        return None


def _still_covers(as_cited: Place, old: Place, place: Place) -> bool:
    """A range that ran one past the end has a line more, once the file grows, and has not moved."""
    stayed = place.lines == old.lines and as_cited.lines.start == old.lines.start
    return stayed or as_cited.lines == place.lines


def _in_place(
    document: Document, citation: Citation, was: Past, place: Place, is_harmless: bool
) -> Verdict:
    if not is_harmless:
        reason = f"The cited code was edited after {was.name}."
        return Verdict(Status.UNVERIFIED, reason, place, is_open=True, was=was)
    # It may always have been wrong. Names alone accuse too many to repair it, or to fail it.
    is_accountable = not citation.symbol and not citation.statement.is_shared
    names = names_in(document.claim(citation)) if is_accountable else []
    if names and not score(names, place).found:
        if len(defined := definitions_in(place.source, names)) == 1:
            reason = f"The code is as it was in {was.name}, but has none of the claim's names."
            return Verdict(
                Status.UNVERIFIED, reason, place, None, f"Perhaps {defined[0]}.", was=was
            )
    return Verdict(Status.OK, f"The cited code is as it was in {was.name}.", place, was=was)
