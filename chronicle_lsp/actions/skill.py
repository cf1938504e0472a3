"""The instructions that teach a coding agent to use annotations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal, NamedTuple

from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.values import Json, content_id

AGENT_FOLDERS = (".claude", ".agents")

_VERSION = re.compile(r'^  version: "(\d+)"$', re.MULTILINE)
# The checksum tells an installed file that anyone edited from one that is merely old.
_SEALED = re.compile(r"(.*)\n<!-- checksum (\w+) -->\s*", re.DOTALL)

Outcome = Literal["installed", "updated", "unchanged", "newer", "edited"]


class Skill(NamedTuple):
    text: str

    @property
    def version(self) -> int:
        found = _VERSION.search(self.text)
        return int(found[1]) if found else 0

    @property
    def sealed(self) -> str:
        return f"{self.text}\n<!-- checksum {content_id(self.text)} -->\n"

    def to_json(self) -> Json:
        return {"version": self.version, "text": self.text}


@dataclass(frozen=True)
class InstallSkill:
    folders: Sequence[str] = ()
    """Folders of skills. Default: that of each agent that the repository is set up for."""


class SkillInstalled(NamedTuple):
    version: int
    files: dict[str, Outcome]

    @property
    def success(self) -> bool:
        return "edited" not in self.files.values()

    def to_json(self) -> Json:
        outcomes = [{"path": path, "outcome": outcome} for path, outcome in self.files.items()]
        return {"success": self.success, "version": self.version, "files": outcomes}


def skill() -> Skill:
    return Skill(files(__package__).joinpath("SKILL.md").read_text(encoding="utf-8"))


def install_skill(project: Project, request: InstallSkill) -> SkillInstalled:
    if not (root := project.repository.work_tree):
        raise ChronicleError("A bare repository has nowhere to keep a skill. Use a clone of it.")
    in_use = [it for it in AGENT_FOLDERS if (root / it).is_dir()] or AGENT_FOLDERS[:1]
    folders = request.folders or [f"{root}/{it}/skills" for it in in_use]
    paths = dict.fromkeys(project.path(f"{it}/chronicle/SKILL.md") for it in folders)
    ours = skill()
    return SkillInstalled(ours.version, {it: _install(ours, root / it) for it in paths})


def _install(ours: Skill, file: Path) -> Outcome:
    outcome: Outcome = "installed"
    if file.exists():
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        if text in (ours.sealed, ours.text):
            return "unchanged"
        sealed = _SEALED.fullmatch(text)
        if not sealed or content_id(sealed[1]) != sealed[2]:
            return "edited"
        if Skill(text).version > ours.version:
            return "newer"
        outcome = "updated"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(ours.sealed, encoding="utf-8")
    return outcome
