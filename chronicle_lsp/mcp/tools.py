"""Every tool by name, and one call from raw arguments to an answer."""

import json
import re
from pathlib import Path

from pydantic import ValidationError

from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.mcp import reading, upkeep, writing
from chronicle_lsp.mcp.arguments import Answer, Tool
from chronicle_lsp.model.values import Json

_OPTION = re.compile(r"(?<![\w-])--([a-z-]+)")


TOOLS: dict[str, type[Tool]] = {
    "read": reading.ReadTool,
    "search": reading.SearchTool,
    "annotate": writing.AnnotateTool,
    "flag": writing.FlagTool,
    "correct": writing.CorrectTool,
    "rethink": writing.RethinkTool,
    "confirm": writing.ConfirmTool,
    "retract": writing.RetractTool,
    "check": upkeep.CheckTool,
    "sync": upkeep.SyncTool,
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
