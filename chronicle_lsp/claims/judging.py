"""Judging a citation offline: by history where there is one, and else by the names in its claim."""

import re
from collections.abc import Callable, Sequence

from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.following import Followed, Follower
from chronicle_lsp.claims.locating import files_meant, is_look_alike, locate, place_in
from chronicle_lsp.claims.origins import Origin
from chronicle_lsp.claims.renames import proven_renames
from chronicle_lsp.claims.search import CodeSearch
from chronicle_lsp.claims.terms import (
    definitions_in,
    judge_by_names,
    names_in,
    score,
    without_paths,
)
from chronicle_lsp.claims.trees import Tree, is_absolute, leaves_repository
from chronicle_lsp.claims.verdicts import Action, Place, Repair, Status, Verdict
from chronicle_lsp.errors import listing
from chronicle_lsp.git.history import file_versions
from chronicle_lsp.model.mentions import WORD, mentions
from chronicle_lsp.model.placement import Departure, State
from chronicle_lsp.model.values import Lines, name_parts
from chronicle_lsp.placement.state import baseline_of, judge

PROVEN_LIKENESS = 0.6
VERSIONS_SINCE_A_REPAIR = 30
CUT_OFF = "This clone lacks the history that says when it was written."


class Judge:
    """Judges against `target`: the work tree, or a commit."""

    def __init__(self, target: Tree, tree_at: Callable[[str], Tree]) -> None:
        self.target, self._tree_at = target, tree_at
        self._follower = Follower(target, tree_at)
        self.search = CodeSearch(target)

    def verdict(self, document: Document, citation: Citation, origin: Origin) -> Verdict | None:
        """None if it only looks like a citation."""
        since, was = self._written_for(origin)
        verdict: Verdict | None
        if since and was:
            verdict = self._by_history(document, citation, origin, was, since)
        else:
            verdict = self._as_a_repair(document, citation, origin) or self._as_it_stands(
                document, citation, origin
            )
        if verdict and citation.is_guess:
            return _if_borne_out(verdict, document.sentence(citation), was or verdict.place)
        return verdict

    def _written_for(self, origin: Origin) -> tuple[str | None, Place | None]:
        """The commit that the citation describes, and its code there."""
        cited = origin.document, origin.citation
        own = locate(self._tree_at(origin.commit) if origin.commit else self.target, *cited)
        named = locate(self._tree_at(origin.named), *cited) if origin.named else None
        if named and own and origin.commit is None and named.bare_lines == own.bare_lines:
            return None, None
        if named:
            # It may have been repaired before it was first committed, which leaves no trace.
            claim = origin.document.sentence(origin.citation)
            fits = _fit(claim, named), _fit(claim, own)
            if fits[0] > fits[1] or (fits[0] == fits[1] and origin.commit):
                return origin.named, named
        if origin.is_cut_off or not origin.commit:
            return None, None
        # A plan that is committed with the change that it plans cites the code before the change.
        tree = self._tree_at(origin.commit)
        if not own and not files_meant(tree, *cited)[1:] and (parent := tree.parent):
            return parent, locate(self._tree_at(parent), *cited)
        return origin.commit, own

    def _by_history(
        self, document: Document, citation: Citation, origin: Origin, was: Place, since: str
    ) -> Verdict:
        followed = self._follow(citation, was, since)
        if not followed:
            return self._deleted(citation, was, since)
        place, sentence = followed.place, without_paths(document.sentence(citation))
        move = _move(citation, was, followed, since)
        earlier = self._when_worded(origin, was, since, sentence) if followed.likeness < 1 else was
        state, departures = _state(sentence, earlier, followed)
        if departures:
            return self._contradicted(departures, earlier, place, move)
        if move and followed.likeness < PROVEN_LIKENESS:
            reason = f"The cited code was largely rewritten after {since[:7]}."
            hint = f"What is left of it is at {place}."
            return Verdict(Status.LOW_CONFIDENCE, reason, place, None, hint, True, was)
        if move:
            return Verdict(Status.MOVED, move.reasoning, place, move, was=was)
        if state is State.CURRENT or _is_up_to_date(sentence, earlier, place):
            return _unchanged(document, citation, place, since)
        reason = f"The cited code was edited after {since[:7]}."
        return Verdict(Status.UNVERIFIED, reason, place, is_open=True, was=was)

    def _follow(self, citation: Citation, was: Place, since: str) -> Followed | None:
        home = self.target.source(was.path) if citation.symbol else None
        if home and (place := place_in(home, citation)):
            # A file that only imports the symbol now still has its name.
            if home.outline.spanning(place.lines) or not was.source.outline.spanning(was.lines):
                return Followed(place, 1.0 if place.bare_lines == was.bare_lines else 0.99)
        followed = self._follower.follow(was, since)
        if followed and citation.lines and citation.lines.size == 1:
            start = followed.place.lines.start
            return followed._replace(place=followed.place._replace(lines=Lines(start, start)))
        return followed

    def _when_worded(self, origin: Origin, was: Place, since: str, sentence: str) -> Place:
        """The code as the claim's last editor saw it, if the claim took a name from that."""
        if not origin.worded_at or origin.worded_at == origin.commit:
            return was
        then = Follower(self._tree_at(origin.worded_at), self._tree_at).follow(was, since)
        return then.place if then and _is_up_to_date(sentence, was, then.place) else was

    def _contradicted(
        self, departures: Sequence[Departure], was: Place, place: Place, move: Repair | None
    ) -> Verdict:
        reason = f"{'; '.join(map(str, departures))}."
        renames = proven_renames(departures, was.source, place.source, self.search)
        if not renames:
            hint = f"Reword the claim; its code is at {place}."
            return Verdict(Status.NOT_SUPPORTING, reason, place, suggestion=hint, was=was)
        repair = (move or Repair(Action.REWROTE_CLAIM, ""))._replace(
            action=Action.REWROTE_CLAIM,
            reasoning=f"History shows a rename: {reason}",
            renames=renames,
        )
        return Verdict(Status.NOT_SUPPORTING, reason, place, repair, was=was)

    def _deleted(self, citation: Citation, was: Place, since: str) -> Verdict:
        home = self.target.source(was.path)
        if not home:
            reason = f"{was.path} was deleted after {since[:7]}."
        else:
            reason = f"The code that was at {was} was deleted or rewritten after {since[:7]}."
        still_resolves = home and citation.lines and place_in(home, citation)
        status = Status.NOT_SUPPORTING if still_resolves else Status.INVALID_REFERENCE
        return Verdict(status, reason, was=was)

    def _as_a_repair(
        self, document: Document, citation: Citation, origin: Origin
    ) -> Verdict | None:
        """An uncommitted repair is judged by the history that it was made from."""
        since, was = self._written_for(origin.replaces) if origin.replaces else (None, None)
        if not (origin.replaces and since and was):
            return None
        followed = self._follow(origin.replaces.citation, was, since)
        here = locate(self.target, document, citation)
        if not followed:
            return None
        if here and (here.path, here.lines) == (followed.place.path, followed.place.lines):
            sentence = without_paths(document.sentence(citation))
            state, departures = _state(sentence, was, followed)
            if state is State.CURRENT or (not departures and _is_up_to_date(sentence, was, here)):
                return _unchanged(document, citation, here, since)
            reason = f"The cited code was edited after {since[:7]}."
            return Verdict(Status.UNVERIFIED, reason, here, is_open=True, was=was)
        # The code may have moved again since the repair.
        repository, path = self.target.files.repository, followed.place.path
        for version in file_versions(repository, self.target.commit, path, VERSIONS_SINCE_A_REPAIR):
            then = locate(self._tree_at(version.commit), document, citation)
            if then and then.bare_lines == was.bare_lines:
                return self._by_history(document, citation, origin, then, version.commit)
        return None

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
            lacks = f"lines {citation.lines}: it ends at line {len(source.lines)}"
            if citation.symbol or (
                citation.lines and not 1 <= citation.lines.start <= citation.lines.end
            ):
                lacks = f"`{citation.symbol}`" if citation.symbol else f"lines {citation.lines}"
            reason = f"{source.path} has no {lacks}."
            return Verdict(Status.INVALID_REFERENCE, reason, is_open=not origin.is_cut_off)
        if origin.is_cut_off:
            return Verdict(Status.UNVERIFIED, CUT_OFF, place)
        if citation.symbol:
            return Verdict(
                Status.OK, f"{source.path} has `{citation.symbol}`.", place, is_open=True
            )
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
        if is_absolute(name) and not name.is_target:
            return Verdict(
                Status.UNVERIFIED, f"{name.path} is not in the repository, and was not read."
            )
        if self.target.files.exists_in_work_tree(citation.path):
            return Verdict(
                Status.UNVERIFIED, f"{citation.path} is not tracked here, and was not read."
            )
        return Verdict(Status.INVALID_REFERENCE, f"There is no file {citation.path}.", is_open=True)


def _fit(claim: str, place: Place | None) -> tuple[int, bool]:
    """How well lines suit a claim, to choose between two versions of a file."""
    if not place:
        return -1, False
    is_a_symbol = place.source.outline.spanning(place.lines) is not None
    return len(score(names_in(claim), place).found), is_a_symbol


def _move(citation: Citation, was: Place, followed: Followed, since: str) -> Repair | None:
    place, symbol = followed.place, None
    if citation.symbol:
        owner = place.source.outline.spanning(place.lines)
        if owner and not place.source.outline.named(citation.symbol):
            symbol = ".".join(owner.path[-len(name_parts(citation.symbol)) :])
    if place.path == was.path and not symbol and (citation.symbol or place.lines == was.lines):
        return None
    how = "is now at" if followed.likeness == 1 else "was edited and is now at"
    reasoning = f"The code that was at {was} in {since[:7]} {how} {place}."
    return Repair(Action.REPLACED_REFERENCE, reasoning, place, symbol)


def _state(sentence: str, was: Place, followed: Followed) -> tuple[State, tuple[Departure, ...]]:
    place, state, departures = followed.place, State.CURRENT, tuple[Departure, ...]()
    if followed.likeness < 1 and not mentions(sentence) and _words(was) != _words(place):
        return State.CHANGED, ()  # The common case, for which nothing need be tokenised.
    if followed.likeness < 1:
        baseline = baseline_of(was.source, was.lines, sentence)
        placement = judge(baseline, place.source, place.lines, (was.source, was.lines))
        state, departures = placement.state, placement.departures
    return state, departures or _renamed_owner(sentence, was, place)


def _words(place: Place) -> list[str]:
    return WORD.findall("\n".join(place.source.code_lines[place.lines.as_slice]))


def _renamed_owner(sentence: str, was: Place, place: Place) -> tuple[Departure, ...]:
    """A claim may name the function that the lines are in, and that name may have changed."""
    if was.source.blob_id == place.source.blob_id:
        return ()
    named = [it for it in names_in(sentence) if it in was.source.text]
    gone = [it for it in named if not re.search(rf"{it}\b(?<!\w{it})", place.source.code)]
    old, new = (it.source.outline.around(it.lines) if gone else None for it in (was, place))
    if not old or not new or len(old.path) != len(new.path):
        return ()
    return tuple(Departure(*it) for it in zip(old.path, new.path, strict=True) if it[0] in gone)


def _is_up_to_date(sentence: str, was: Place, place: Place) -> bool:
    """Whether the claim has a name that only the edit brought, and lacks none that it took."""
    names = names_in(sentence)
    before, after = (set(WORD.findall(it.code)).intersection(names) for it in (was, place))
    return before < after


def _unchanged(document: Document, citation: Citation, place: Place, since: str) -> Verdict:
    """Right as far as history knows. Never repaired, though it may always have been wrong."""
    names = (
        []
        if citation.symbol or citation.statement.is_shared
        else names_in(document.claim(citation))
    )
    if names and not score(names, place).found:
        if len(defined := definitions_in(place.source, names)) == 1:
            reason = f"The code is as it was in {since[:7]}, but has none of the claim's names."
            return Verdict(
                Status.UNVERIFIED, reason, place, suggestion=f"Perhaps {defined[0]}.", was=place
            )
    return Verdict(Status.OK, f"The cited code is as it was in {since[:7]}.", place, was=place)


def _if_borne_out(verdict: Verdict, sentence: str, written_for: Place | None) -> Verdict | None:
    """For lines whose file is a guess: the claim must name something that was in them."""
    if not written_for:
        return None
    if score(names_in(sentence), written_for).found:
        return verdict
    return Verdict(Status.UNVERIFIED, f"It names no file, and may not mean {written_for.path}.")
