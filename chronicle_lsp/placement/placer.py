"""Placing origins on one commit."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from chronicle_lsp.git.deletions import Deletions
from chronicle_lsp.git.history import Version, file_versions, reachable, renames
from chronicle_lsp.model.annotation import Origin
from chronicle_lsp.model.placement import ELSEWHERE, GONE, Placement, State
from chronicle_lsp.model.values import seconds
from chronicle_lsp.placement.arrival import (
    VERSIONS_SEARCHED,
    Arrival,
    Background,
    find_arrival,
    has_arrived,
    is_step_from,
    resemblance_in,
    split_at_fork,
)
from chronicle_lsp.placement.by_lines import Match
from chronicle_lsp.placement.following import SURE, better
from chronicle_lsp.placement.moves import Past, Search
from chronicle_lsp.placement.pin_trail import PinTrail
from chronicle_lsp.placement.pinning import EARLIER_VERSIONS, SHORT_BLOB_ID
from chronicle_lsp.placement.pool import Pool
from chronicle_lsp.placement.state import baseline_of, digest, judge
from chronicle_lsp.placement.trail import TextTrail, Trail
from chronicle_lsp.source.files import Files
from chronicle_lsp.source.text import Source

TREE_DIFFS_BEFORE_POOLING_ALL = 8
TARGETS_KEPT = 128


class LastSeen(NamedTuple):
    """Where an origin was at an earlier commit. Only files changed since then need searching."""

    commit: str
    file: str | None


def trail_of(files: Files, origin: Origin) -> Trail | None:
    """The best that this clone knows of the origin's code. None if it knows nothing."""
    site, pin = origin.site, origin.pin
    if pin:
        source = files.pinned(pin.file, pin.blob)
        fits = source and (not pin.lines or source.whole.contains(pin.lines))
        return TextTrail(source, pin.lines) if source and fits else PinTrail(pin)
    for commit in filter(None, (origin.text_commit, origin.commit)):
        if not origin.entry.is_rule and (source := files.at(commit, site.file)):
            return TextTrail.at_site(source, site)
    return None


def placement_of(origin: Origin, trail: Trail, match: Match) -> Placement:
    original = (trail.source, trail.lines) if isinstance(trail, TextTrail) else None
    baseline = origin.pin.baseline if origin.pin else None
    if original and not baseline:
        baseline = baseline_of(*original, origin.entry.claim.prose)
    return with_symbol(judge(baseline, match.source, match.lines, original), match.source)


def with_symbol(placement: Placement, source: Source) -> Placement:
    owner = source.outline.around(placement.lines) if placement.lines else None
    return placement._replace(symbol=owner.qualified_name if owner else None)


def background_of(files: Files, origin: Origin, trail: Trail) -> Background:
    written_at, pending = seconds(origin.timestamp), origin.entry.commit is None
    if pin := origin.pin:
        return Background(pin.earlier_blobs, pin.earlier_digests, written_at, pending)
    versions = file_versions(
        files.repository, origin.commit or "", trail.path, EARLIER_VERSIONS + 1
    )
    return Background([it.blob[:SHORT_BLOB_ID] for it in versions[1:]], (), written_at, pending)


class Placer:
    def __init__(self, files: Files, commit: str) -> None:
        self.files = files
        self._objects = files.repository.objects
        self.commit = commit
        # Kept apart from the older versions that stream past, with their outlines.
        self.read = lru_cache(maxsize=TARGETS_KEPT)(partial(files.at, commit))
        self._pool = Pool(self.read)
        self._deletions = Deletions(self._objects, commit)
        self._pooled_since: set[str | None] = set()
        self.in_history: dict[str, bool] = {}
        self._versions = cache(self._load_versions)
        self._renames = cache(partial(renames, files.repository, commit))

    def _load_versions(self, path: str) -> list[Version]:
        return file_versions(self.files.repository, self.commit, path, VERSIONS_SEARCHED)

    def prepare(self, origins: Iterable[Origin]) -> dict[str, bool]:
        """Learns in one walk of the history which of the origins' commits are in it."""
        asked = {it.commit for it in origins if it.commit} - self.in_history.keys()
        found = reachable(self.files.repository, asked, [self.commit])
        self.in_history |= {commit: commit in found for commit in asked}
        return self.in_history

    def is_in_history(self, origin: Origin) -> bool:
        if origin.commit and origin.commit not in self.in_history:
            self.prepare([origin])
        return origin.entry.is_rule or self.in_history.get(origin.commit or "", False)

    def place(self, origin: Origin, trail: Trail | None, seen: LastSeen | None = None) -> Placement:
        if trail is None:
            if self.is_in_history(origin):
                return self._place_by_name(origin)
            adopted = Placement(State.CURRENT, origin.site.file, adopted=True)
            return adopted if self.has_folder_of(origin) else ELSEWHERE
        if self.is_in_history(origin):
            match = self.find(self._with_text(origin, trail), origin.commit, seen)
            return placement_of(origin, trail, match) if match else GONE
        if (match := self._at_home(trail)) and _is_the_very_code(trail, match):
            return placement_of(origin, trail, match)._replace(adopted=True)
        arrival = self.arrival(origin, trail, seen)
        if not arrival:
            return ELSEWHERE
        match = self.find(
            TextTrail(arrival.match.source, arrival.match.lines), arrival.commit, seen
        )
        return (placement_of(origin, trail, match) if match else GONE)._replace(adopted=True)

    def place_at_home(self, origin: Origin, trail: Trail | None) -> Placement | None:
        """What `place` would answer, if it can tell without looking at other files."""
        if trail is None or not self.is_in_history(origin):
            return None
        match = self._at_home(self._with_text(origin, trail))
        return placement_of(origin, trail, match) if match and match.likeness >= SURE else None

    def find(self, trail: Trail, since: str | None, seen: LastSeen | None = None) -> Match | None:
        """The code in its own file or, failing that, in one that changed `since` that commit."""
        at_home = self._at_home(trail)
        if at_home and at_home.likeness >= SURE:
            return at_home
        return better(at_home, self._search(trail, since, seen))

    def arrival(self, origin: Origin, trail: Trail, seen: LastSeen | None = None) -> Arrival | None:
        """The commit of this history that brought code from outside it."""
        background, versions = background_of(self.files, origin, trail), self._versions(trail.path)
        if arrival := find_arrival(self.files, trail, background, versions):
            return arrival
        if self._at_home(trail):
            return None
        # It may have arrived in another file: renamed or moved before it was merged.
        _, fork = split_at_fork(self.files, trail.path, background, versions)
        moved = self._search(trail, fork[0].commit if fork else None, seen)
        if not moved or moved.likeness < SURE or not (there := self._versions(moved.source.path)):
            return None
        # Or that file is where it came from, on a branch that moved it and has not been merged.
        before = self._before_writing(origin, moved.source.path, there)
        start = resemblance_in(trail, fork[1] if fork else None)
        if not has_arrived(trail, background, moved, start):
            return None
        is_new_there = is_step_from(before, trail, background, moved)
        return Arrival(there[0].commit, moved) if is_new_there else None

    def _before_writing(self, origin: Origin, path: str, versions: list[Version]) -> Source | None:
        """The newest of a file's versions that is older than the annotation or its commit."""
        inherited: set[str] = set()
        if origin.commit and self._objects.commit(origin.commit):
            commits = [it.commit for it in versions]
            inherited = reachable(self.files.repository, commits, [origin.commit])
        written_at = int(seconds(origin.timestamp))
        older = (it for it in versions if it.commit in inherited or it.time < written_at)
        return next((self.files.blob(path, it.blob) for it in older), None)

    def has_folder_of(self, origin: Origin) -> bool:
        """Whether a folder that was annotated outside this history is here.

        Only `annotate PATH` is known to choose the commit that created the folder. On any other
        commit, the annotation may be about work in the folder that never arrived.
        """
        site, objects = origin.site, self._objects
        now, then = (objects.item(it, site.file) for it in (self.commit, origin.commit or ""))
        if not (now and now.is_folder and origin.entry.is_ours and site.symbol_kind == "file"):
            return False
        if not then:  # The commit is not in this clone, which leaves only the name.
            return not objects.commit(origin.commit or "")
        if not then.is_folder:
            return False
        # Two branches may each create a folder of one name.
        old, new = objects.children(then.id), objects.children(now.id)
        return bool(old.keys() & new.keys() or {*old.values()} & {*new.values()})

    def _at_home(self, trail: Trail) -> Match | None:
        home = self.read(trail.path)
        return trail.follow(home) if home else None

    def _with_text(self, origin: Origin, trail: Trail) -> Trail:
        """A pin whose blob is absent still finds its lines in the commit that it is attached to."""
        if isinstance(trail, PinTrail) and (
            source := self.files.at(origin.commit or "", trail.path)
        ):
            if match := trail.follow(source):
                return TextTrail(source, match.lines)
        return trail

    def _search(self, trail: Trail, since: str | None, seen: LastSeen | None) -> Match | None:
        self._add_to_pool(seen.commit if seen else since, [seen.file] if seen and seen.file else [])

        def before(path: str) -> Source | None:
            return self.files.at(since, path) if since else None

        def has_changed(path: str) -> bool:
            item = self._objects.item
            return not since or item(since, path) != item(self.commit, path)

        @cache
        def deleted() -> dict[str, str]:
            return self._deletions.since(since) if since else {}

        renamed = partial(self._renamed, since)
        past = Past(before, has_changed, deleted, renamed, lambda path: deleted().get(path))
        file_is_gone = self._objects.item(self.commit, trail.path) is None
        return Search(trail, self._pool, past).find(file_is_gone)

    def _renamed(self, since: str | None, path: str) -> str | None:
        """A file that drifted too far to be recognised was still recognisable at each rename."""
        if not since or not self.in_history.get(since):
            return None
        current = path
        for old, new in self._renames(None if None in self._pooled_since else since):
            current = new if old == current else current
        return current if current != path else None

    def _add_to_pool(self, since: str | None, also: Collection[str]) -> None:
        self._pool.add(also)
        if None in self._pooled_since or since in self._pooled_since:
            return
        since = since if len(self._pooled_since) < TREE_DIFFS_BEFORE_POOLING_ALL else None
        self._pooled_since.add(since)
        self._pool.add(it.path for it in self._objects.changes(since, self.commit) if it.new_blob)

    def _place_by_name(self, origin: Origin) -> Placement:
        """For a rule, a folder, or a file that its commit lacks or this clone did not fetch."""
        site = origin.site
        item = self._objects.item(self.commit, site.file)
        if not item:
            return GONE
        if item.is_folder or origin.entry.is_rule:
            return Placement(State.CURRENT, site.file)
        source = self.read(site.file)
        if item == self._objects.item(origin.commit or "", site.file):
            return Placement(State.CURRENT, site.file)
        symbols = source.outline.named(site.code_symbol) if source and site.code_symbol else []
        if len(symbols) == 1:
            return Placement(State.CHANGED, site.file, symbols[0].lines, symbols[0].qualified_name)
        return Placement(State.CHANGED, site.file)


def _is_the_very_code(trail: Trail, match: Match) -> bool:
    if isinstance(trail, TextTrail):
        return digest(trail.source, trail.lines) == digest(match.source, match.lines)
    return trail.resemblance(match) == 1
