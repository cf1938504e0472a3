"""Every tool by name, and one call from raw arguments to an answer."""
# ruff: noqa: RUF012 (pydantic copies its defaults)

import json
import re
from pathlib import Path

from pydantic import ValidationError

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.sync import Direction, Sync, sync
from chronicle_lsp.actions.upkeep_schemas import SyncOutput
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.mcp import reading, writing
from chronicle_lsp.mcp.arguments import Answer, Tool
from chronicle_lsp.model.values import Json

_OPTION = re.compile(r"(?<![\w-])--([a-z-]+)")


class SyncTool(Tool):
    """Exchange annotations with the remote. Pull when you start, and sync after you push code.

    It merges, loses nothing, and sends only what is about code that the remote already has.
    """

    output = SyncOutput
    example = {"direction": "pull"}
    uses_network = True

    direction: Direction = "both"
    """`status` says what a push would send, without using the network."""
    remote: str | None = None

    def run(self, project: Project) -> Answer:
        return Answer(sync(project, Sync(self.direction, self.remote)).to_json())


TOOLS: dict[str, type[Tool]] = {
    "read": reading.ReadTool,
    "search": reading.SearchTool,
    "annotate": writing.AnnotateTool,
    "flag": writing.FlagTool,
    "correct": writing.CorrectTool,
    "rethink": writing.RethinkTool,
    "confirm": writing.ConfirmTool,
    "retract": writing.RetractTool,
    "sync": SyncTool,
}


def call(folder: Path, name: str, arguments: Json) -> Answer:
    if name not in TOOLS:
        raise ChronicleError(f"There is no tool '{name}'. The tools: {listing(TOOLS)}.")
    tool = TOOLS[name]
    try:
        request = tool.model_validate(arguments)
    except ValidationError as error:
        raise ChronicleError(_how_to_call(name, error)) from None
    project = Project.open(folder, for_agent=True)
    try:
        return request.run(project)
    except ChronicleError as error:
        raise ChronicleError(_with_argument_names(str(error), tool)) from None
    finally:
        project.database.close()


def _argument_names(tool: type[Tool]) -> list[str]:
    return list(tool.model_json_schema()["properties"])


def _how_to_call(name: str, error: ValidationError) -> str:
    faults = [
        f"{'.'.join(map(str, it['loc']))}: "
        + ("No such argument" if it["type"] == "extra_forbidden" else it["msg"].rstrip("."))
        for it in error.errors()[:5]
    ]
    return (
        f"{'. '.join(faults)}. Nothing was done. `{name}` takes "
        f"{listing(_argument_names(TOOLS[name]))}. "
        f"For example: {json.dumps(TOOLS[name].example, ensure_ascii=False)}"
    )


def _with_argument_names(message: str, tool: type[Tool]) -> str:
    """Actions word their advice for the command line."""
    known = _argument_names(tool)

    def reworded(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        return f"`{name}`" if name in known else option[0]

    return _OPTION.sub(reworded, message)
