"""What an annotation says, apart from where it is and who wrote it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.model.values import Json

TEXT_FIELDS = ("intent", "reasoning", "risk_notes")
LIST_FIELDS = ("constraints", "semantic_dependencies", "tags")
FIELDS = (*TEXT_FIELDS, *LIST_FIELDS)

_AS_IN_ANNOTATE = {
    "risk": "risk_notes",
    "constraint": "constraints",
    "depends_on": "semantic_dependencies",
    "tag": "tags",
}
_SINGLE_COLON = re.compile(r"(?<!:):(?!:)")


class Constraint(NamedTuple):
    text: str
    source: str = "author"

    def __str__(self) -> str:
        return self.text


class Dependency(NamedTuple):
    file: str
    anchor: str
    nature: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `PATH[:ANCHOR[:WHY]]`. The anchor may hold `::`, and the reason anything."""
        file, anchor, nature, *_ = [*_SINGLE_COLON.split(text, maxsplit=2), "", ""]
        return cls(file.strip(), anchor.strip(), nature.strip())

    @property
    def target(self) -> str:
        return f"{self.file}:{self.anchor}" if self.anchor else self.file

    def __str__(self) -> str:
        if not self.nature:
            return self.target
        return f"{self.file}:{self.anchor or ' '}: {self.nature}"


@dataclass(frozen=True)
class Claim:
    intent: str | None = None
    reasoning: str | None = None
    risk_notes: str | None = None
    tags: tuple[str, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    semantic_dependencies: tuple[Dependency, ...] = ()

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(
            stored["intent"],
            stored["reasoning"],
            stored["risk_notes"],
            tuple(stored["tags"]),
            tuple(Constraint(**item) for item in stored["constraints"]),
            tuple(Dependency(**item) for item in stored["semantic_dependencies"]),
        )

    def to_json(self) -> Json:
        return {
            "intent": self.intent,
            "reasoning": self.reasoning,
            "risk_notes": self.risk_notes,
            "tags": list(self.tags),
            "constraints": [item._asdict() for item in self.constraints],
            "semantic_dependencies": [item._asdict() for item in self.semantic_dependencies],
        }

    def values(self, field: str) -> tuple[str, ...]:
        """A field as text: one string for each list item, or at most one for a text field."""
        value = getattr(self, field)
        if field in TEXT_FIELDS:
            return (value,) if value else ()
        return tuple(map(str, value))

    def with_values(self, field: str, texts: Sequence[str]) -> Self:
        value: Any
        if field in TEXT_FIELDS:
            value = "\n".join(texts) or None
        else:
            kept = {str(item): item for item in getattr(self, field)}
            parse: Any = {"constraints": Constraint, "semantic_dependencies": Dependency.parse}
            value = tuple(kept.get(text) or parse.get(field, str)(text) for text in texts)
        return replace(self, **{field: value})

    def find(self, field: str, typed: str) -> str | None:
        """The value that `typed` names: a list item, or a text field or a phrase in it."""
        values = self.values(field)
        if field in TEXT_FIELDS and values and typed in values[0]:
            return typed
        matches = [value for value in values if value.split() == typed.split()]
        if not matches and field == "semantic_dependencies":
            matches = [str(it) for it in self.semantic_dependencies if typed in (*it, it.target)]
        return matches[0] if len(set(matches)) == 1 else None

    def edited(self, field: str, removed: str | None, added: str | None) -> Self:
        """The claim with `removed` taken out of a field and `added` put in its place."""
        found = self.find(field, removed) if removed else None
        values = list(self.values(field))
        new = [added] if added else []
        if field in TEXT_FIELDS:
            if found and found in values[0]:
                values = [values[0].replace(found, added or "", 1).strip()]
            elif found or added:
                values = new
        elif found:
            position = values.index(found)
            values[position : position + 1] = new
        else:
            values += new
        return self.with_values(field, list(dict.fromkeys(values)))

    def differing_fields(self, other: Self) -> tuple[str, ...]:
        return tuple(field for field in FIELDS if self.values(field) != other.values(field))

    @property
    def prose(self) -> str:
        """The sentences that describe the annotated code itself."""
        fields = (*TEXT_FIELDS, "constraints")
        return "\n".join(value for field in fields for value in self.values(field))


def require_field(typed: str) -> str:
    """Whoever wrote a field with `annotate` goes on calling it what `annotate` does."""
    field = _AS_IN_ANNOTATE.get(typed.replace("-", "_"), typed)
    if field not in FIELDS:
        raise ChronicleError(f"Unknown field '{typed}'. Available fields: {listing(FIELDS)}.")
    return field


def require_text(text: str | None, what: str) -> str:
    if not text or not text.strip():
        raise ChronicleError(f"The {what} is empty. Write a few words and try again.")
    return text.strip()
