"""`.chronicle.toml`: what a team agrees on. It is tracked, so it holds no address or command."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Self

from chronicle_lsp.errors import ChronicleError, listing
from chronicle_lsp.model.values import folders_of
from chronicle_lsp.source.files import Files

POLICY_FILE = ".chronicle.toml"

_EXPECTED = {
    "skip": "a list of paths",
    "fenced": "true or false",
    "max_iterations": "a whole number from 1 to 100",
    "max_failures": "a whole number",
}


@dataclass(frozen=True)
class Policy:
    skip: tuple[str, ...] = ()
    fenced: bool = False
    max_iterations: int = 3
    max_failures: int = 10
    unknown: tuple[str, ...] = ()
    """Keys that were ignored."""

    @classmethod
    def read(cls, files: Files) -> Self:
        source = files.working(POLICY_FILE)
        if not source and files.exists_in_work_tree(POLICY_FILE):
            raise ChronicleError(f"{POLICY_FILE} cannot be read as text. Save it as UTF-8.")
        try:
            tables = tomllib.loads(source.text) if source else {}
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ChronicleError(f"{POLICY_FILE} is not valid TOML: {error}.") from None
        table = tables.pop("check") if isinstance(tables.get("check"), dict) else {}
        given = {key.replace("-", "_"): value for key, value in (tables | table).items()}
        known = {key: value for key, value in given.items() if key in _EXPECTED}
        for key, value in known.items():
            if not _is_valid(key, value):
                raise ChronicleError(f"In {POLICY_FILE}, {key} must be {_EXPECTED[key]}.")
        known["skip"] = tuple(it.removeprefix("./").strip("/") for it in known.get("skip", ()))
        return cls(**known, unknown=tuple(key for key in given if key not in _EXPECTED))

    @property
    def warnings(self) -> list[str]:
        ignored = (
            f"{POLICY_FILE}: ignored {listing(self.unknown)}. It may set {listing(_EXPECTED)}."
        )
        return [ignored] if self.unknown else []

    def skips(self, path: str) -> bool:
        """A pattern names a file or a folder, and its `*` also matches `/`."""
        return any(
            fnmatchcase(it, pattern) or fnmatchcase(it, pattern.replace("**/", "")) or it == pattern
            for pattern in self.skip
            for it in (path, *folders_of(path)[1:])
        )


def _is_valid(key: str, value: object) -> bool:
    if key == "skip":
        return isinstance(value, list) and all(isinstance(it, str) for it in value)
    if key == "fenced":
        return isinstance(value, bool)
    return type(value) is int and (1 <= value <= 100 if key == "max_iterations" else value >= 0)
