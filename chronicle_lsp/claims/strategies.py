"""What to try for a failure that history did not repair."""

import posixpath
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.drift import drift
from chronicle_lsp.claims.judging import Judge
from chronicle_lsp.claims.locating import files_meant, place_in
from chronicle_lsp.claims.opinions import Panel
from chronicle_lsp.claims.terms import (
    definitions_in,
    judge_by_names,
    names_in,
    quoted,
    score,
    with_symbols_marked,
)
from chronicle_lsp.claims.verdicts import Action, Past, Place, Repair, Status, Verdict
from chronicle_lsp.model.mentions import WORD
from chronicle_lsp.model.values import Lines, name_parts

SIMILAR_FILE_NAME = 80


class Strategies:
    """For one citation. Each returns the verdict with a repair, a suggestion or neither."""

    def __init__(
        self,
        judge: Judge,
        panel: Panel | None,
        document: Document,
        citation: Citation,
        written_in: str | None,
    ) -> None:
        self._judge, self._written_in = judge, written_in
        self._tree, self._search, self._panel = judge.target, judge.search, panel
        self._citation, self._claim = citation, document.claim(citation)
        self._sentence = document.sentence(citation)
        self._names = [*name_parts(citation.symbol or "")[-1:]] or names_in(
            with_symbols_marked(self._claim)
        )
        paths = files_meant(judge.target, document, citation)
        self._source = judge.target.source(paths[0]) if len(paths) == 1 else None
        self._near = paths[0] if paths else citation.path

    def propose(self, verdict: Verdict) -> Verdict:
        if verdict.repair or not verdict.status.needs_judgement:
            return verdict
        if verdict.place and verdict.is_open and not verdict.was:
            if repair := self._judge.historian.earlier_rename(self._claim, verdict.place):
                return verdict._replace(repair=repair)
        if verdict.status is Status.LOW_CONFIDENCE:
            return self._widen(verdict)
        if verdict.was and not verdict.is_open:
            return self._find_lost(verdict, verdict.was)
        if not verdict.is_open:
            return verdict
        if verdict.status is Status.INVALID_REFERENCE:
            return self._fix_reference(verdict)
        return self._find_support(verdict)

    def _supports(self, place: Place) -> bool:
        if self._citation.symbol:
            return True
        if self._panel:
            return self._panel.supports(self._claim, place)
        return judge_by_names(with_symbols_marked(self._claim), place).status is Status.OK

    def _succeeds(self, old: Place, new: Place) -> bool:
        return self._supports(new) and not drift(self._sentence, old, new).departures

    def _widen(self, verdict: Verdict) -> Verdict:
        place = verdict.place
        if place and verdict.was and self._supports(place):
            return _replaced(verdict, place, "What is left of the code still bears the claim out")
        if place and (wider := place.widened) and self._supports(wider):
            reasoning = f"The enclosing symbol, at {wider}, supports the claim."
            return verdict._replace(repair=Repair(Action.EXPANDED_RANGE, reasoning, wider))
        return verdict

    def _find_lost(self, verdict: Verdict, was: Past) -> Verdict:
        """A symbol that was rewritten past recognition is still the one of that name.

        That holds only for a name that the cited lines defined, and not for an older namesake.
        It must still have what the claim took from the old code: a repair starts a new history.
        """
        old, then = was.place, self._judge.tree_at(was.commit)
        names = [
            name
            for name in self._names
            if name in WORD.findall(old.code)
            and any(_overlap(old, it) for it in definitions_in(old.source, [name]))
        ]
        defined = self._search.definitions(names or self._names, old.path)
        if names and len(defined) == 1 and self._succeeds(old, found := defined[0]):
            before = then.source(found.path)
            if all(_overlap(old, it) for it in (definitions_in(before, names) if before else [])):
                return _replaced(verdict, found, f"{quoted(names)} was rewritten")
        return verdict if verdict.suggestion else self._suggested(verdict, defined)

    def _fix_reference(self, verdict: Verdict) -> Verdict:
        defined = self._definitions()
        as_cited = [
            it for it in self._same_lines_elsewhere(defined) if self._names and self._supports(it)
        ]
        if len(as_cited) == 1 and not self._citation.symbol:
            return _replaced(verdict, as_cited[0], "These lines fit the claim in one file only")
        if repaired := self._at_the_definition(verdict, defined):
            return repaired
        source, lines = self._source, self._citation.lines
        if source and lines and 1 <= min(lines) <= len(source.lines):
            valid = Place(source, Lines(min(lines), min(max(lines), len(source.lines))))
            if self._supports(valid) if self._names else self._only_overshoots(valid):
                return _replaced(verdict, valid, "This is the part of the range that exists")
            defined = defined or [valid]
        return self._suggested(verdict, defined or self._same_lines_elsewhere([]))

    def _only_overshoots(self, valid: Place) -> bool:
        """If not, the lines may be those of a version of the file that was never committed."""
        if not self._written_in:
            return True
        source, start = valid.source, valid.lines.start
        then = self._judge.tree_at(self._written_in).source(source.path)
        starts_well = start == 1 or any(start in it.starts for it in source.outline.symbols)
        return starts_well and then is not None and then.text == source.text

    def _find_support(self, verdict: Verdict) -> Verdict:
        defined = self._definitions()
        if repaired := self._at_the_definition(verdict, defined):
            return repaired
        if self._panel and verdict.place:
            found = [
                it for it in self._search.ranked(self._claim, self._near) if self._supports(it)
            ]
            if len(found) == 1:
                return _replaced(verdict, found[0], "The model finds that other code supports it")
            if repair := self._panel.repair(self._claim, verdict.place, self._citation):
                return verdict._replace(repair=repair)
        return self._suggested(verdict, defined)

    def _definitions(self) -> list[Place]:
        at_home = definitions_in(self._source, self._names) if self._source else []
        return at_home or self._search.definitions(self._names, self._near)

    def _at_the_definition(self, verdict: Verdict, defined: list[Place]) -> Verdict | None:
        fitting = (
            [] if self._citation.statement.is_shared else list(filter(self._supports, defined[:9]))
        )
        if len(fitting) != 1 or defined[9:]:
            return None
        return _replaced(verdict, fitting[0], f"One definition has {quoted(self._names)}")

    def _same_lines_elsewhere(self, defined: list[Place]) -> list[Place]:
        """For a wrong path: its lines in files of much the same name, or that define its names."""
        if self._source:
            return []
        names = {posixpath.basename(path) for path in self._tree.paths}
        similar = process.extract(
            posixpath.basename(self._near), names, scorer=fuzz.ratio, score_cutoff=SIMILAR_FILE_NAME
        )
        paths = [path for name, _, _ in similar for path in self._tree.named(name)]
        sources = map(self._tree.source, dict.fromkeys([*paths, *(it.path for it in defined)]))
        places = [place for it in sources if it and (place := place_in(it, self._citation))]
        return [it for it in places if not defined or any(_overlap(it, other) for other in defined)]

    def _is_plausible(self, place: Place) -> bool:
        """Plain words alone are too little to doubt a path that names a file."""
        if self._names:
            return bool(score(self._names, place).found)
        return not self._source or place.path == self._source.path

    def _suggested(self, verdict: Verdict, places: Sequence[Place]) -> Verdict:
        if not places:
            ranked = self._search.ranked(self._claim, self._near)
            places = list(filter(self._is_plausible, ranked))
        if not places:
            return verdict
        return verdict._replace(suggestion=f"Perhaps {' or '.join(map(str, places[:3]))}.")


def _overlap(one: Place, other: Place) -> bool:
    return one.path == other.path and one.lines.shared(other.lines) > 0


def _replaced(verdict: Verdict, place: Place, why: str) -> Verdict:
    return verdict._replace(repair=Repair(Action.REPLACED_REFERENCE, f"{why}: {place}.", place))
