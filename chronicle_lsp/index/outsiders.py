"""The noted commits that are not in HEAD's history, found without walking all of it each time."""

from chronicle_lsp.git.history import commits_between, reachable
from chronicle_lsp.git.repository import Repository
from chronicle_lsp.index.catalog import PENDING, Catalog
from chronicle_lsp.index.database import EACH, each


def notes_outside_history(catalog: Catalog, repository: Repository, head: str) -> set[str]:
    database = catalog.database
    with database.writing():
        checked = catalog.meta("history")
        if checked and repository.objects.commit(checked):
            crossed = each(commits_between(repository, checked, head))
            database.rows(f"UPDATE notes SET in_history = 0 WHERE note IN {EACH}", crossed)
        else:
            database.rows("UPDATE notes SET in_history = 0 WHERE in_history")
        doubtful = set(database.column("SELECT note FROM notes WHERE NOT in_history")) - {PENDING}
        inside = reachable(repository, doubtful, [head])
        database.rows(f"UPDATE notes SET in_history = 1 WHERE note IN {EACH}", each(inside))
        database.rows("REPLACE INTO meta VALUES ('history', ?)", head)
    return doubtful - inside
