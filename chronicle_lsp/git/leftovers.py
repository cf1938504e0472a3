"""Locks that a killed git left, and the refspecs and hooks that git-chronicle installs."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from chronicle_lsp.git.repository import NOTES_REF, Repository

LOCK_SECONDS = 1.5
"""git holds a ref's lock for milliseconds."""

_HOOK_BLOCK = re.compile(
    rb"(?ms)^# --- chronicle hook begin ---\s*?$.*?^# --- chronicle hook end ---[ \t\r]*\n?"
)


def stale_locks(repository: Repository) -> list[Path]:
    def locks() -> set[tuple[Path, int]]:
        patterns = (f"{NOTES_REF}.lock", "refs/chronicle/**/*.lock", "reftable/*.lock")
        found = (path for pattern in patterns for path in repository.common_dir.glob(pattern))
        return {(path, stat.st_mtime_ns) for path in found if (stat := _stat(path))}

    if before := locks():
        time.sleep(LOCK_SECONDS)
    return sorted(path for path, _ in before & locks())


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def notes_refspecs(config: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """Config keys and values that make a plain fetch or push move our notes ref."""
    ours = re.compile(rf"\+?({NOTES_REF}(?:-knowledge)?)(?::\1)?")
    return [
        (key, value)
        for key, values in config.items()
        if re.fullmatch(r"remote\..+\.(fetch|push)", key)
        for value in dict.fromkeys(values)
        if ours.fullmatch(value)
    ]


def refspecs_that_include_notes(config: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """Settings of the user's own under which a plain fetch or push takes our notes ref along."""

    def includes_notes(kind: str, value: str) -> bool:
        if kind == "mirror":
            return value.lower() in ("true", "yes", "on", "1")
        source, _, destination = value.removeprefix("+").partition(":")
        local = source if kind == "push" else destination
        return "*" in local and fnmatchcase(NOTES_REF, local)

    return [
        (key, value)
        for key, values in config.items()
        if (setting := re.fullmatch(r"remote\..+\.(fetch|push|mirror)", key))
        for value in values
        if includes_notes(setting[1], value)
    ]


def remove_refspec(repository: Repository, key: str, value: str) -> None:
    repository.run("config", "--local", "--fixed-value", "--unset-all", key, value)


def hooks_with_blocks(repository: Repository) -> list[Path]:
    active = repository.output("rev-parse", "--path-format=absolute", "--git-path", "hooks")
    folders = {Path(active).resolve(), (repository.common_dir / "hooks").resolve()}
    hooks = (path for folder in sorted(folders) for path in sorted(folder.glob("*")))
    return [path for path in hooks if path.is_file() and _HOOK_BLOCK.search(path.read_bytes())]


def remove_hook_block(hook: Path) -> None:
    """Whatever else the hook does is left as it is."""
    rest = _HOOK_BLOCK.sub(b"", hook.read_bytes())
    if re.fullmatch(rb"(#![^\n]*)?\s*", rest):
        hook.unlink()
    else:
        hook.write_bytes(rest)
