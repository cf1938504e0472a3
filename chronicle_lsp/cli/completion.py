"""Shell completion: the scripts that switch it on, and the values that come from the repository."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem, get_completion_class

from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.display import headline, one_line

MOST_IDS = 50
LEAST_ID_PREFIX = 2
"""A target may be a path too, so ids are offered only once one is under way."""
PROGRAMS = ("chronicle-lsp", "git-chronicle")

# git's own completion calls these for `git chronicle`. fish's finds `git-chronicle` by itself.
_FOR_GIT = {
    "bash": """
_git_chronicle() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-chronicle "${COMP_WORDS[@]:at+1}") COMP_CWORD=$((COMP_CWORD - at))
    compopt +o nospace 2>/dev/null
    _git_chronicle_completion git-chronicle
}""",
    "zsh": "\n_git-chronicle() { _git_chronicle_completion }",
    "fish": "",
}
SHELLS = tuple(_FOR_GIT)

# A shell inserts what it is given as it stands, so a name from a file must be safe to run.
_PLAIN_NAME = re.compile(r"[\w.]+")


def script(root: click.Command, shell: str) -> str:
    completer = get_completion_class(shell)
    assert completer
    sources = (
        completer(root, {}, name, f"_{name.replace('-', '_').upper()}_COMPLETE").source()
        for name in PROGRAMS
    )
    return "\n".join(sources) + _FOR_GIT[shell]


def complete_id(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    def ids(project: Project) -> Iterable[CompletionItem]:
        snapshot = project.snapshot_as_is()
        found = snapshot.regions(snapshot.ask(lambda catalog: catalog.ids(typed))[:MOST_IDS])
        return {
            it.id: CompletionItem(it.id, help=one_line(headline(it), 60)) for it in found
        }.values()

    return (_offer(ids) if len(typed) >= LEAST_ID_PREFIX else []) or [
        CompletionItem(typed, type="file")
    ]


def complete_anchor(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    """The symbols of the file that was named before."""
    given = ctx.params
    path = given.get("path") or given.get("target") or next(iter(given.get("places") or ()), None)

    def symbols(project: Project) -> Iterable[CompletionItem]:
        source = project.files.working(project.path(path)) if path else None
        names = [it.qualified_name for it in source.outline.symbols] if source else []
        wanted = [it for it in names if it.startswith(typed) and _PLAIN_NAME.fullmatch(it)]
        return map(CompletionItem, dict.fromkeys(wanted))

    return _offer(symbols)


def complete_place(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    is_second = len(ctx.params.get("places") or ()) == 1
    symbols = complete_anchor(ctx, param, typed) if is_second else []
    return symbols or [CompletionItem(typed, type="file")]


def _offer(find: Callable[[Project], Iterable[CompletionItem]]) -> list[CompletionItem]:
    try:
        return list(find(Project.open(Path.cwd())))
    except (ChronicleError, OSError):
        return []  # An error message would land in the middle of the line being typed.
