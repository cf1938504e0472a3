"""Small values that every layer shares: JSON objects, line ranges, ids, times and names."""

import hashlib
import json
import posixpath
import re
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from chronicle_lsp.errors import ChronicleError

Json = dict[str, Any]

ID_LENGTH = 12
ROOT = "."

_NAME_SEPARATOR = re.compile(r"::|->|[.#:\\]")


class Lines(NamedTuple):
    """A range of lines, counted from 1, both ends included."""

    start: int
    end: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–:,]\s*(\d{1,9})\s*)?", text)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise ChronicleError(f"'{text}' is not a line range. Write START:END, such as 10:20.")
        return cls(int(match[1]), int(match[2] or match[1]))

    @classmethod
    def from_json(cls, stored: Json | None) -> Self | None:
        return cls(stored["start"], stored["end"]) if stored else None

    def to_json(self) -> Json:
        return {"start": self.start, "end": self.end}

    @property
    def size(self) -> int:
        return self.end - self.start + 1

    @property
    def as_slice(self) -> slice:
        return slice(self.start - 1, self.end)

    def shared(self, other: "Lines") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start) + 1)

    def contains(self, other: "Lines") -> bool:
        return self.start <= other.start and other.end <= self.end

    def shifted(self, by: int) -> "Lines":
        return Lines(self.start + by, self.end + by)

    def __str__(self) -> str:
        return str(self.start) if self.size == 1 else f"{self.start}-{self.end}"


def lines_json(lines: Lines | None) -> Json | None:
    return lines.to_json() if lines else None


def content_id(*parts: object) -> str:
    """An id that depends only on `parts`. Stored notes refer to these, so it never changes."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:ID_LENGTH]


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def seconds(stored_timestamp: str) -> float:
    """A stored timestamp as a sortable number; 0 if it is not a time, which notes allow."""
    try:
        moment = datetime.fromisoformat(stored_timestamp)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return 0.0


def name_parts(anchor: str) -> tuple[str, ...]:
    """`Client::connect`, `Client.connect` and `Client#connect()` are one name."""
    return tuple(filter(None, _NAME_SEPARATOR.split(anchor.removesuffix("()"))))


def names_match(one: str, other: str) -> bool:
    """Whether the two are the same name, one perhaps less qualified than the other."""
    shorter, longer = sorted((name_parts(one), name_parts(other)), key=len)
    return bool(shorter) and longer[-len(shorter) :] == shorter


def clean_path(stored: str) -> str:
    """A path as git spells it. One that leaves the repository is kept, and matches no file."""
    return ROOT if stored.strip() == "*" else posixpath.normpath(storable(stored))


def storable(text: str) -> str:
    """Without the characters that JSON can spell but SQLite and file names cannot hold."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def folders_of(path: str) -> list[str]:
    parts = path.split("/")
    return [ROOT, *("/".join(parts[:depth]) for depth in range(1, len(parts)))]


def is_within(path: str, file_or_folder: str) -> bool:
    return file_or_folder in (ROOT, path) or path.startswith(f"{file_or_folder}/")
