"""How annotations appear. The editor's settings take precedence over git config."""

from collections.abc import Iterator, Mapping
from typing import Any

from lsprotocol.types import DiagnosticSeverity

SEVERITIES = {
    "error": DiagnosticSeverity.Error,
    "warning": DiagnosticSeverity.Warning,
    "information": DiagnosticSeverity.Information,
    "hint": DiagnosticSeverity.Hint,
    "off": None,
}
DEFAULT_SEVERITIES = {
    "flagged": "warning",
    "needsReview": "information",
    "contradicted": "warning",
    "conflict": "warning",
    "changed": "hint",
    "changedWithConstraints": "information",
    "citation": "warning",
    "healthy": "off",
}
MARKERS = ("auto", "codeLens", "inlayHint", "off")

_CHOICES = {
    "marker": MARKERS,
    "autoSync": ("pull", "both", "off", "false"),
    **{f"severity.{name}": tuple(SEVERITIES) for name in DEFAULT_SEVERITIES},
}


class Appearance:
    def __init__(self, git_config: Mapping[str, str], from_editor: Any) -> None:
        given = {**git_config, **dict(_flattened("chronicle", from_editor))}
        self.complaints: list[str] = []
        self._chosen: dict[str, str] = {}
        for key, choices in _CHOICES.items():
            typed = given.get(f"chronicle.{key}".lower(), "default")
            if match := [choice for choice in choices if choice.lower() == typed.lower()]:
                self._chosen[key] = match[0]
            elif typed != "default":
                self.complaints.append(f"chronicle.{key} must be one of {', '.join(choices)}.")

    def severity(self, name: str) -> DiagnosticSeverity | None:
        return SEVERITIES[self._chosen.get(f"severity.{name}", DEFAULT_SEVERITIES[name])]

    @property
    def marker(self) -> str:
        return self._chosen.get("marker", "auto")


def _flattened(prefix: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{prefix}.{key}", inner)
    elif value not in (None, "default"):
        yield prefix.lower(), str(value)
