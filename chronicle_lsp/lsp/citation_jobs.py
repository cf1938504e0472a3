"""The workers' side of citations."""

from chronicle_lsp.actions.project import Project
from chronicle_lsp.claims.marks import Mark
from chronicle_lsp.source.languages import language_of


def marks(project: Project, path: str, search_on: int | None = None) -> list[Mark]:
    if language_of(path).name != "prose" and not path.endswith(".mdc"):
        return []
    # Imported late: a session that opens no document never loads the Markdown parser.
    from chronicle_lsp.actions.checking.buffer import marks_in
    from chronicle_lsp.claims.document import is_document

    return marks_in(project, path, search_on) if is_document(path) else []
