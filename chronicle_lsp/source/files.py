"""Getting a `Source` from a commit, a blob, an editor's buffer or the disk."""

from collections import OrderedDict
from collections.abc import Mapping

from chronicle_lsp.git.repository import Repository, blob_id_of
from chronicle_lsp.git.worktree import file_on_disk
from chronicle_lsp.notes.pending import PendingStore
from chronicle_lsp.source.text import MOST_BYTES, Source, reason_to_skip

# A source with its derived lists takes about fifteen times its size.
CACHED_BYTES = 1_500_000
CACHED_AT_LEAST = 4


class Files:
    """Every method returns None for what is absent, binary or too large."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.buffers: Mapping[str, str] = {}
        """The unsaved text of open files, by repository path."""
        self._recent: OrderedDict[tuple[str, str], Source] = OrderedDict()
        self._recent_bytes = 0

    def at(self, commit: str, path: str) -> Source | None:
        item = self.repository.objects.item(commit, path)
        return self.blob(path, item.id) if item and not item.is_folder else None

    def blob(self, path: str, blob_id: str) -> Source | None:
        if (path, blob_id) in self._recent:
            self._recent.move_to_end((path, blob_id))
            return self._recent[path, blob_id]
        objects = self.repository.objects
        if (objects.size(blob_id) or 0) > MOST_BYTES:
            return None
        return self._remember(path, objects.blob(blob_id), blob_id)

    def pinned(self, path: str, blob_id: str) -> Source | None:
        """Like `blob`, but also finds the text that a pending annotation was written on."""
        found = self.blob(path, blob_id)
        return found or self._remember(
            path, PendingStore(self.repository).snapshot(blob_id), blob_id
        )

    def working(self, path: str) -> Source | None:
        if path in self.buffers:
            content = self.buffers[path].encode(errors="replace")
        elif (file := file_on_disk(self.repository, path)) and file.stat().st_size <= MOST_BYTES:
            content = file.read_bytes()
        else:
            return None
        blob_id = blob_id_of(content)
        return self._recent.get((path, blob_id)) or self._remember(path, content, blob_id)

    def exists_in_work_tree(self, path: str) -> bool:
        return path in self.buffers or file_on_disk(self.repository, path) is not None

    def _remember(self, path: str, content: bytes | None, blob_id: str) -> Source | None:
        if content is None or reason_to_skip(len(content), content):
            return None
        source = self._recent[path, blob_id] = Source(path, content, blob_id)
        self._recent_bytes += len(content)
        while self._recent_bytes > CACHED_BYTES and len(self._recent) > CACHED_AT_LEAST:
            self._recent_bytes -= len(self._recent.popitem(last=False)[1].content)
        return source
