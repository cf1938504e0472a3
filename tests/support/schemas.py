import json

from jsonschema import Draft202012Validator


def closed(schema):
    """Published schemas allow further keys. Here a key that they do not name is a failure."""
    if isinstance(schema, list):
        return [closed(it) for it in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


def validate(repo, name, value, strictly=True):
    schema = json.loads(repo.cli("schema", name))
    Draft202012Validator(closed(schema) if strictly else schema).validate(value)
