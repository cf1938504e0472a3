"""Which remote to sync with, and when its notes were last fetched."""

from contextlib import suppress
from urllib.parse import quote

from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.git.repository import NOTES_REF, Repository
from chronicle_lsp.model.values import timestamp


def remote_names(project: Project) -> list[str]:
    keys = project.settings().config
    return [key[7:-4] for key in keys if key.startswith("remote.") and key.endswith(".url")]


def default_remote(project: Project) -> str | None:
    """`chronicle.remote`, else the branch's upstream, else `origin`, else the only one."""
    settings, names = project.settings(), remote_names(project)
    branch = project.repository.output("symbolic-ref", "--quiet", "--short", "HEAD", check=False)
    usual = [name for name in (settings.text(f"branch.{branch}.remote"), "origin") if name in names]
    only = names if len(names) == 1 else []
    return settings.text("chronicle.remote") or next(iter([*usual, *only]), None)


def require_remote(project: Project, typed: str | None) -> str:
    name, names = typed or default_remote(project), remote_names(project)
    if not names:
        raise ChronicleError("This repository has no remote. Add one with `git remote add`.")
    if name is None or name not in names:
        problem = f"There is no remote '{name}'" if name else "There is no default remote"
        raise ChronicleError(f"{problem}. Choose one with --remote: {listing(names)}.")
    return name


def last_fetched(repository: Repository, remote: str) -> str | None:
    with suppress(OSError):
        return (repository.data_dir / _record_name(remote)).read_text() or None
    return None


def record_fetch(repository: Repository, remote: str) -> None:
    repository.data_file(_record_name(remote)).write_text(timestamp())


def _record_name(remote: str) -> str:
    return f"fetched/{quote(remote, safe='')}"


def unfetched_warning(project: Project) -> str | None:
    """A clone gets no notes unless it asks, and then looks as if nothing were annotated."""
    remote = default_remote(project)
    if not remote or last_fetched(project.repository, remote):
        return None
    if project.repository.resolve(NOTES_REF)[0]:
        return None
    return f"This clone's notes have not been fetched from {remote}. Run `git chronicle sync pull`."
