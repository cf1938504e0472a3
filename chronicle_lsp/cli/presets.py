"""git-chronicle's commands that are presets of ours, so that agents' instructions still work."""

from typing import Any

import click

from chronicle_lsp.actions.annotate import Annotate, annotate
from chronicle_lsp.actions.read import Read
from chronicle_lsp.actions.retract import Retract, retract
from chronicle_lsp.actions.usefulness import RULE_KINDS
from chronicle_lsp.cli.common import open_project, show, text_format
from chronicle_lsp.cli.reading import ignored, places_argument, read_options, show_read
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.values import ROOT

LATEST_COMMITS = 10


def _root() -> str:
    """The whole repository, from whichever folder the command is run in."""
    return str(open_project().repository.work_tree or ROOT)


def _preset(name: str, about: str, **preset: Any) -> click.Command:
    @click.command(name, help=about)
    @places_argument
    @click.option("--path", hidden=True)  # Its agents' instructions spell it so for `decisions`.
    @read_options
    def command(places: tuple[str, ...], path: str | None, output: str, **options: Any) -> None:
        places = (path, *places) if path else places or (_root(),)
        show_read(Read(**options | preset, loose_anchor=True), places, output)

    return command


contracts_command = _preset("contracts", "Read what must not be broken.", only="contracts")
decisions_command = _preset(
    "decisions", "Read what was decided, and why.", only="decisions", commits=LATEST_COMMITS
)
summary_command = _preset("summary", "Read in brief.", compact=True)
lookup_command = _preset(
    "lookup", "Read, with the summaries of the latest commits.", commits=LATEST_COMMITS
)


@click.group("knowledge")
def knowledge_command() -> None:
    """List, add and remove rules for a whole folder."""


@knowledge_command.command("list")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@text_format
def list_rules(as_json: bool, output: str) -> None:
    """Show conventions, boundaries and anti-patterns."""
    show_read(Read(kinds=RULE_KINDS), [_root()], "json" if as_json else output)


@knowledge_command.command("add")
@click.option(
    "--type", "kind", required=True, type=click.Choice(["convention", "boundary", "anti-pattern"])
)
@click.option("--scope", "--module", "folder", default="*", help="A folder or file. Default: all.")
@click.option("--rule", "--boundary", "--pattern", "rule", required=True, help="The rule itself.")
@click.option("--owns", help="What the module is responsible for.")
@click.option("--instead", help="What to do instead.")
@click.option("--stability", help="Kept as a tag.")
@click.option("--decided-in", "--learned-from", "origin", metavar="SHA")
@ignored("--id")
@text_format
def add_rule(
    kind: str, folder: str, rule: str, stability: str | None, output: str, **notes: str | None
) -> None:
    """Annotate a folder with a rule."""
    labelled = {"Owns": notes["owns"], "Instead": notes["instead"], "From": notes["origin"]}
    request = Annotate(
        _root() if folder == "*" else folder,
        rule,
        reasoning="\n".join(f"{label}: {text}" for label, text in labelled.items() if text),
        tags=(stability,) if stability else (),
        kind=kind.replace("-", "_"),
    )
    show(annotate(open_project(), request), output, lambda it: [f"Added {kind} {it.id}"])


@knowledge_command.command("remove")
@click.argument("target", metavar="ID")
@text_format
def remove_rule(target: str, output: str) -> None:
    """Retract a rule, by the id that `knowledge list` shows."""
    show(
        retract(open_project(), Retract("No longer a rule", [target])),
        output,
        lambda it: [f"Retracted {region.id}" for region, _ in it.events],
    )


def _absent(name: str, instead: str) -> click.Command:
    @click.command(name, hidden=True, context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1, expose_value=False)
    def command() -> None:
        raise ChronicleError(f"chronicle-lsp has no `{name}`. {instead}")

    return command


note_command = _absent(
    "note", "Use `git chronicle annotate PATH --intent TEXT`, which also takes uncommitted code."
)
setup_command = _absent("setup", "Use `git chronicle init` and `git chronicle skill --install`.")
show_command = _absent("show", "Use `git chronicle read PATH`, or open the file in an editor.")
web_command = _absent("web", "Use `git chronicle list` or `search`, or open an editor.")
