"""Whether the index is behind the notes. `indexing` loads pydantic, so it is imported only then."""

from chronicle_lsp.git.repository import Repository
from chronicle_lsp.index.catalog import Catalog
from chronicle_lsp.index.progress import Progress
from chronicle_lsp.model.values import content_id
from chronicle_lsp.notes.pending import PendingStore

FEW_ENOUGH_TO_READ_IN_A_HURRY = 1000


def catch_up(
    catalog: Catalog, repository: Repository, tip: str | None, progress: Progress, hurries: bool
) -> bool:
    """False if it `hurries`, and left many notes unread."""
    if catalog.meta("tip") != tip or catalog.awaits_downloads():
        from chronicle_lsp.index.indexing import follow_notes_ref

        follow_notes_ref(catalog.database, repository)
    unread = len(catalog.unread(FEW_ENOUGH_TO_READ_IN_A_HURRY + 1))
    is_too_many = hurries and unread > FEW_ENOUGH_TO_READ_IN_A_HURRY
    if unread and not is_too_many:
        from chronicle_lsp.index.indexing import read_unread

        read_unread(catalog.database, repository, progress)
    pending = PendingStore(repository).notes()
    version = content_id(pending) if pending else ""
    if (catalog.meta("pending") or "") != version:
        from chronicle_lsp.index.indexing import index_pending

        index_pending(catalog.database, pending, version)
    return not is_too_many
