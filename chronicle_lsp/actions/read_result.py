"""What a read found, as JSON in full or in brief."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from chronicle_lsp.actions.compact import compact_json
from chronicle_lsp.actions.listing import contexts_json
from chronicle_lsp.model.annotation import Context, Problem
from chronicle_lsp.model.region import Region
from chronicle_lsp.model.values import Json

MOST_DROPPED_FILES = 8

Relation = Literal["touched", "deleted", "dependent"]


class Found(NamedTuple):
    region: Region
    relation: Relation | None = None
    """How it bears on a change."""
    changed_file: str | None = None
    """For a dependent: the file that it depends on."""

    def to_json(self, field: str | None, compact: bool) -> Json:
        shown = compact_json(self.region, field) if compact else self.region.to_json(field)
        more = {"relation": self.relation, "changed_file": self.changed_file}
        return shown | {key: value for key, value in more.items() if value}


class Dropped(NamedTuple):
    """What did not fit the budget."""

    regions: Sequence[Region]
    commits: int
    budget_for_all: int

    @property
    def files(self) -> dict[str, int]:
        counts = Counter(it.file or it.site.file for it in self.regions)
        return dict(counts.most_common(MOST_DROPPED_FILES))

    @property
    def advice(self) -> str:
        return f"Read fewer files or one symbol, or give a budget of {self.budget_for_all}."

    def to_json(self) -> Json:
        return {
            "regions": len(self.regions),
            "with_warnings": sum(it.needs_review for it in self.regions),
            "files": self.files,
            "commits": self.commits,
            "advice": self.advice,
        }


@dataclass(frozen=True)
class Reading:
    paths: Sequence[str]
    found: Sequence[Found]
    problems: Sequence[Problem]
    field: str | None = None
    diff: str | None = None
    missing: Sequence[str] = ()
    """The paths that name nothing, which may be typing mistakes."""
    commits: Mapping[str, Context] | None = None
    compact: bool = False
    notice: str | None = None
    dropped: Dropped | None = None

    @property
    def file(self) -> str | None:
        return self.paths[0] if len(self.paths) == 1 else None

    @property
    def regions(self) -> list[Region]:
        return [it.region for it in self.found]

    def to_json(self) -> Json:
        optional = {
            "compact": self.compact,
            "missing": list(self.missing),
            "notice": self.notice,
            "commits": contexts_json(self.commits or {}),
            "problems": [] if self.compact else [it._asdict() for it in self.problems],
            "problem_count": len(self.problems) if self.compact else 0,
            "dropped": self.dropped and self.dropped.to_json(),
        }
        return {
            "file": self.file,
            "regions": [it.to_json(self.field, self.compact) for it in self.found],
            **{key: value for key, value in optional.items() if value},
        }
