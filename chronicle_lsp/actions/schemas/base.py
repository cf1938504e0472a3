"""What every described result is built from."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Output(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class Problem(Output):
    """A note, or a part of one, that cannot be read."""

    commit: str
    message: str


class Success(Output):
    success: Literal[True]
