"""Whether a remote has the code that something was written about."""

from collections.abc import Collection, Sequence
from functools import cached_property

from chronicle_lsp.git.history import reachable
from chronicle_lsp.model.annotation import Annotation, Entry, Origin
from chronicle_lsp.model.correction import Correction
from chronicle_lsp.model.placement import State
from chronicle_lsp.model.region import applies_here
from chronicle_lsp.placement.placer import Placer, trail_of
from chronicle_lsp.source.files import Files

BRANCHES_SEARCHED = 8


class PublicCode:
    def __init__(self, files: Files, tips: Sequence[str], asked_about: Collection[str]) -> None:
        """The remote has `tips`. All the commits `asked_about` are looked up in one walk."""
        self._files, self._searched = files, tips[:BRANCHES_SEARCHED]
        self._commits = reachable(files.repository, asked_about, tips)

    def has_commit(self, commit: str | None) -> bool:
        return commit in self._commits

    def has_entry(self, entry: Entry) -> bool:
        # `annotate --live` accepts a file that is not in the commit, which may be in none.
        objects, places = self._files.repository.objects, [entry.commit or "", *self._searched]
        return self.has_commit(entry.commit) and (
            not entry.is_ours
            or all(any(objects.item(it, site.file) for it in places) for site in entry.sites)
        )

    def has_origin(self, origin: Origin) -> bool:
        """Its commit, or its code after a rewrite."""
        if self.has_commit(origin.commit):
            return True
        trail = trail_of(self._files, origin)
        return any(it.place(origin, trail).state is not State.ELSEWHERE for it in self._placers)

    def has_deletion(self, annotation: Annotation, event: Correction) -> bool:
        """Of the code that was gone when this change was made."""
        trails = [(it, trail_of(self._files, it)) for it in annotation.origins]
        placed = ({it.key: on.place(it, trail) for it, trail in trails} for on in self._placers)
        return any(applies_here(annotation, placements, event) for placements in placed)

    @cached_property
    def _placers(self) -> list[Placer]:
        return [Placer(self._files, tip) for tip in self._searched]
