"""What the tools' arguments share: a base class, and types that take what agents really send."""

import json
from contextlib import suppress
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.schemas.base import Output
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.values import Json, Lines


class Answer(NamedTuple):
    json: Json
    text: str | None = None
    """A shorter form, for clients that show a model the text. Without one they get the JSON."""


class Tool(BaseModel):
    """One call. A subclass's docstring is the tool's description."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    output: ClassVar[Any] = Output
    example: ClassVar[Json]
    read_only: ClassVar[bool] = False
    changes_files: ClassVar[bool] = False
    uses_network: ClassVar[bool] = False

    def run(self, project: Project) -> Answer:
        raise NotImplementedError


def named(*names: str, **options: Any) -> Any:
    """A field that is listed under its first name, and accepted under any."""
    return Field(validation_alias=AliasChoices(*names), **options)


def _as_lines(value: Any) -> Lines:
    match value:
        case {"start": start, "end": end} | [start, end]:
            value = f"{start}:{end}"
    try:
        return Lines.parse(str(value))
    except ChronicleError as error:
        raise ValueError(error) from None


def _as_list(value: Any) -> Any:
    """The command line takes one value, or a JSON array as text, where a tool takes a list."""
    if not isinstance(value, str):
        return [] if value is None else value
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list):
            return parsed
    return [value]


LineRange = Annotated[
    Lines,
    BeforeValidator(_as_lines),
    WithJsonSchema({"type": "string", "description": "START:END from 1, both included."}),
]
Texts = Annotated[list[str], BeforeValidator(_as_list)]
