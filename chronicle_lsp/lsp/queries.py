"""The protocol extension's requests, run in a worker: their parameters and their answers."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from chronicle_lsp.actions.history import History, history
from chronicle_lsp.actions.listing import Search, review_queue, search
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.read import Read, read
from chronicle_lsp.actions.remotes import default_remote, unfetched_warning
from chronicle_lsp.actions.rethink import PreviewCascade, preview_cascade
from chronicle_lsp.actions.status import attention
from chronicle_lsp.actions.sync import Direction, Sync, sync
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.lsp.jobs import spots
from chronicle_lsp.lsp.markup import PlainText
from chronicle_lsp.lsp.places import real_path
from chronicle_lsp.lsp.views import Spot
from chronicle_lsp.model.display import event_details, event_title, original_lines, written_by
from chronicle_lsp.model.region import Region, innermost_first
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.shapes import explain

_Params = TypeVar("_Params", bound=BaseModel)


class AnnotationParams(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    uri: str
    """Any file in the repository."""
    id: str
    """The annotation's id."""


class SearchParams(BaseModel):
    query: str


def _parse(model: type[_Params], params: Json) -> _Params:
    try:
        return model.model_validate(params)
    except ValidationError as error:
        raise ChronicleError(f"A parameter is wrong: {explain(error)}.") from None


def on_file(project: Project, uri: str) -> list[Spot]:
    regions = read(project, Read(str(real_path(uri)))).regions
    return spots(project, innermost_first(regions))


def history_of(project: Project, params: Json, markup: PlainText) -> Json:
    chain = history(project, History(_parse(AnnotationParams, params).id))
    return chain.to_json() | {"markdown": "\n".join(_as_markdown(chain.regions[0], markup.text))}


def _as_markdown(region: Region, text: Callable[[str], str]) -> Iterator[str]:
    yield f"### {text(region.name)}\n"
    yield f"{text(region.location)} · {region.state} · `{region.id}`\n"
    yield f"#### {text(written_by(region))}\n"
    yield from (f"- {text(line)}" for line in original_lines(region))
    for event in region.view.events:
        yield f"\n#### {text(event_title(region, event))}\n"
        yield from (f"- {text(line)}" for line in event_details(event))


def cascade_preview(project: Project, params: Json) -> tuple[list[tuple[Spot, Json]], list[Spot]]:
    preview = preview_cascade(project, PreviewCascade(_parse(AnnotationParams, params).id))
    reached = spots(project, (dependent.region for dependent in preview.dependents))
    links = [dependent.link_json() for dependent in preview.dependents]
    return list(zip(reached, links, strict=True)), spots(project, preview.mentions)


def queue(project: Project, _: Json) -> list[Spot]:
    return spots(project, review_queue(project))


def matches(project: Project, params: Json) -> list[Spot]:
    found = search(project, Search(_parse(SearchParams, params).query, limit=50))
    return spots(project, (region for region in found.regions if region.file))


def status(project: Project) -> Json:
    return asdict(attention(project))


def exchange(project: Project, direction: Direction) -> Json:
    return sync(project, Sync(direction)).to_json()


def claim_sync_offer(project: Project) -> str | None:
    """What to tell the user before offering to sync. Each clone gets this once."""
    remote, marker = default_remote(project), project.repository.data_dir / "sync-offered"
    if not remote or marker.exists() or not os.access(project.repository.common_dir, os.W_OK):
        return None
    project.repository.data_file(marker.name)
    name = project.folder.name
    if unfetched_warning(project):
        return f"The notes of {name} have not been fetched; `git chronicle sync pull` does that."
    return f"git does not fetch or push the notes of {name} by itself."


def set_auto_sync(project: Project, choice: str) -> None:
    project.repository.run("config", "--local", "chronicle.autoSync", choice)
