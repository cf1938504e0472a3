"""JSON Schemas of models, without the parts that only lengthen them."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, NoDefault

from chronicle_lsp.model.values import Json


class _Brief(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def get_default_value(self, schema: Any) -> Any:
        default = super().get_default_value(schema)
        return NoDefault if default in (None, [], {}) else default


def json_schema(model: Any) -> Json:
    """`model` may be a union of models."""
    described = TypeAdapter(model).json_schema(schema_generator=_Brief)
    return {"$schema": _Brief.schema_dialect, "type": "object", **described}
