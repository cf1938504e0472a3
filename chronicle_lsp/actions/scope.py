"""The annotations on several files and folders at once."""

from collections.abc import Collection

from chronicle_lsp.index.snapshot import Snapshot
from chronicle_lsp.model.region import Region, newest_first
from chronicle_lsp.model.values import is_within

FEW_ENOUGH_TO_READ_ONE_BY_ONE = 20


def regions_at(snapshot: Snapshot, paths: Collection[str]) -> list[Region]:
    """What is shown on the files, in the folders, and on the folders above them; newest first."""
    if len(paths) <= FEW_ENOUGH_TO_READ_ONE_BY_ONE and not any(
        is_folder(snapshot, path) for path in paths
    ):
        found = [region for path in paths for region in snapshot.regions_on(path)]
    else:
        found = [
            it for it in snapshot.regions_within([*paths]) if it.file and _is_near(it.file, paths)
        ]
    return newest_first({(it.id, it.location): it for it in found if it.shown}.values())


def _is_near(place: str, paths: Collection[str]) -> bool:
    """Whether the place is one of the paths, is in one, or holds one."""
    return place in paths or any(is_within(place, it) or is_within(it, place) for it in paths)


def is_folder(snapshot: Snapshot, path: str) -> bool:
    if snapshot.with_work_tree and (root := snapshot.repository.work_tree):
        return (root / path).is_dir()
    item = snapshot.repository.objects.item(snapshot.commit, path)
    return bool(item and item.is_folder)


def exists(snapshot: Snapshot, path: str) -> bool:
    if snapshot.with_work_tree:
        return snapshot.files.exists_in_work_tree(path) or is_folder(snapshot, path)
    return snapshot.repository.objects.item(snapshot.commit, path) is not None
