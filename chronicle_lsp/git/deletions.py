"""The files that one commit lacks, asked of many earlier commits in turn."""

from functools import cache, lru_cache

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.objects import Objects
from chronicle_lsp.model.values import ROOT


class Deletions:
    """Earlier commits share most of their folders, so each pair of folders is compared once."""

    def __init__(self, objects: Objects, commit: str) -> None:
        self._objects, self._commit = objects, commit
        self._present = cache(objects.children)
        self._missing = lru_cache(maxsize=1024)(self._compare)

    def since(self, earlier: str) -> dict[str, str]:
        """Each deleted file's path, and the blob that it was."""
        old, new = (self._objects.item(it, ROOT) for it in (earlier, self._commit))
        return self._missing(old.id, new and new.id, "") if old else {}

    def _compare(self, old_tree: str, new_tree: str | None, prefix: str) -> dict[str, str]:
        try:
            old, new = self._objects.children(old_tree), self._present(new_tree) if new_tree else {}
        except ChronicleError:  # A partial clone may lack the folder.
            return {}
        missing: dict[str, str] = {}
        for name, item in old.items() - new.items():
            kept = new[name].id if name in new and new[name].is_folder == item.is_folder else None
            if item.is_folder:
                missing |= self._missing(item.id, kept, f"{prefix}{name}/")
            elif not kept:
                missing[prefix + name] = item.id
        return missing
