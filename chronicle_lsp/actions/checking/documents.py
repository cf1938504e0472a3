"""The documents' side of `check`. Repairs are made in memory, and written once at the end."""

import difflib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from chronicle_lsp.actions.project import Project
from chronicle_lsp.claims.document import decoded, encoded, is_document
from chronicle_lsp.claims.findings import Finding, Fix
from chronicle_lsp.claims.policy import Policy
from chronicle_lsp.claims.review import Judged, Reviewer
from chronicle_lsp.claims.spelling import applied
from chronicle_lsp.claims.trees import WorkingTree
from chronicle_lsp.claims.verdicts import Status
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.worktree import file_on_disk
from chronicle_lsp.model.values import is_within


def documents_in(tree: WorkingTree, scope: Sequence[str], policy: Policy) -> list[str]:
    """A document that is named outright is checked even if it is skipped or ignored."""
    found = {
        path
        for path in tree.paths
        if is_document(path) and any(is_within(path, it) for it in scope) and not policy.skips(path)
    }
    return sorted(filter(tree.files.exists_in_work_tree, found | set(filter(is_document, scope))))


class Documents:
    def __init__(
        self,
        project: Project,
        reviewer: Reviewer,
        paths: Sequence[str],
        is_wanted: Callable[[Judged], bool] | None,
    ) -> None:
        self._project, self._reviewer, self._is_wanted = project, reviewer, is_wanted
        self.warnings: list[str] = []
        self._original: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        self._reviews: dict[str, list[Judged]] = {}
        self._proposed: set[str] = set()
        for done, path in enumerate(paths):
            project.progress("Checking documents", done, len(paths))
            if source := project.files.working(path):
                self._original[path] = decoded(source.content)
                self._judge(path, self._original[path])
            else:
                self.warnings.append(f"{path} was not checked: it is not UTF-8 text, or too large.")

    def _judge(self, path: str, text: str) -> None:
        reviewer = self._reviewer
        document = reviewer.origins.document(path, text)
        self.warnings += [
            f"{path}:{document.line_at(block.span.start)}: this paragraph is too long to check."
            for block in document.contents.unread
        ]
        wanted = filter(self._is_wanted, reviewer.review(document))
        self._texts[path] = text
        self._reviews[path] = list(map(reviewer.with_second_opinion, wanted))
        self._proposed.discard(path)

    @property
    def lacks_history(self) -> bool:
        return any(it.origin.is_cut_off for review in self._reviews.values() for it in review)

    def findings(self) -> list[Finding]:
        return [judged.finding for review in self._reviews.values() for judged in review]

    def propose(self) -> None:
        for path in self._reviews.keys() - self._proposed:
            self._reviews[path] = self._reviewer.with_proposals(self._reviews[path])
            self._proposed.add(path)

    def correct(self, only_moves: bool) -> list[Fix]:
        made = []
        for done, (path, review) in enumerate(list(self._reviews.items())):
            self._project.progress("Repairing documents", done, len(self._reviews))
            chosen = (it for it in review if not only_moves or it.verdict.status is Status.MOVED)
            fixes, edits = self._reviewer.fixes(chosen)
            if edits:
                self._judge(path, applied(self._texts[path], edits))
            made += fixes
        return made

    def _changes(self) -> Iterator[tuple[str, str, str]]:
        for path, text in self._texts.items():
            if text != self._original[path]:
                yield path, self._original[path], text

    def diff(self) -> str:
        """As `git apply` takes it."""
        lines = (
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for path, *texts in self._changes()
            for old, new in [(re.findall(r"[^\n]*\n|[^\n]+", text) for text in texts)]
            for line in difflib.unified_diff(old, new, f"a/{path}", f"b/{path}")
        )
        return "".join(lines)

    def write(self) -> None:
        """Writes nothing if a document was edited meanwhile, which a slow model gives time for."""
        ready = []
        for path, old, new in self._changes():
            file = file_on_disk(self._project.repository, path)
            if not file or file.read_bytes() != encoded(old):
                raise ChronicleError(f"{path} changed while it was being checked. Run this again.")
            ready.append((file, encoded(new)))
        for file, content in ready:
            _replace(file, content)


def _replace(file: Path, content: bytes) -> None:
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=".chronicle-")
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(handle)
        shutil.copymode(file, name)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)
