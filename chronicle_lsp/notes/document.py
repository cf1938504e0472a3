"""A note's bytes as JSON, and back."""

import json
import math
import re
from typing import Any

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.values import Json

MOST_BYTES = 16_000_000
MOST_DEPTH = 64
NOT_DOWNLOADED = "it is not downloaded; `git chronicle sync pull` fetches it"

_SPACE = re.compile(r"[\s\ufeff]*")


class Unreadable(ChronicleError):
    pass


def parse_documents(content: bytes) -> list[Json]:
    """The JSON objects in a note. git joins several when it squashes annotated commits."""
    require_within_limit(len(content))
    try:
        text = content.decode()
        documents, position = [], 0
        while (position := _skip_space(text, position)) < len(text):
            document, position = _DECODER.raw_decode(text, position)
            if not isinstance(document, dict):
                raise Unreadable("it is not a JSON object")
            _require_shallow(document)
            documents.append(document)
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * ("\n" in error.doc.strip())
        raise Unreadable(f"it is not JSON ({error.msg}: {line}column {error.colno})") from None
    except ValueError as error:
        raise Unreadable(f"it is not JSON in UTF-8 ({error})") from None
    if not documents:
        raise Unreadable("it is empty")
    return documents


def serialise(note: Json) -> bytes:
    # A lone surrogate cannot be UTF-8; its backslash form is the JSON escape it was read from.
    return (json.dumps(note, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def require_within_limit(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable(f"it has {size:,} bytes, and the limit is {MOST_BYTES:,}")


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _require_shallow(document: Json) -> None:
    level: list[Any] = [document]
    for _ in range(MOST_DEPTH):
        inside = (item for it in level for item in (it.values() if isinstance(it, dict) else it))
        level = [item for item in inside if isinstance(item, dict | list)]
        if not level:
            return
    raise _too_deep()


def _too_deep() -> Unreadable:
    return Unreadable(f"it is nested more than {MOST_DEPTH} levels deep")


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    # Keeping one of two values would lose the other when the note is next written.
    found = dict(pairs)
    if len(found) < len(pairs) and any(found[key] != value for key, value in pairs):
        raise Unreadable("a key appears twice in one object")
    return found


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a finite number")
    return value


# Not strict, because real notes have raw line breaks inside strings.
_DECODER = json.JSONDecoder(
    strict=False, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
)
