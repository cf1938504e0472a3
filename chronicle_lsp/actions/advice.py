"""Writing an annotation, and telling its author what will make it less useful than they meant."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chronicle_lsp.actions.annotate import Annotate, Annotated, annotate
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.scope import exists
from chronicle_lsp.errors import listing
from chronicle_lsp.model.claim import Dependency
from chronicle_lsp.model.values import Json

# "Adds" and "Removes" may well say what code does. These forms say what a commit did.
_CHANGELOG = re.compile(
    r"\s*(add(ed)?|fix(ed)?|(updat|remov|renam|mov|chang)ed?|refactor(ed)?|bump(ed)?) ", re.I
)
_GIVES_A_REASON = re.compile(r"\b(because|since|so|or|unless|must|never|before|after)\b", re.I)


class Advised(NamedTuple):
    annotated: Annotated
    warnings: list[str]

    def to_json(self) -> Json:
        return self.annotated.to_json() | ({"warnings": self.warnings} if self.warnings else {})


def annotate_with_advice(project: Project, request: Annotate) -> Advised:
    warnings = list(_dead_links(project, request))
    says_more = request.reasoning or request.constraints or request.risk
    if _CHANGELOG.match(request.intent) and not (
        says_more or _GIVES_A_REASON.search(request.intent)
    ):
        warnings.append("This reads like a changelog. Say why, or what must stay true.")
    return Advised(annotate(project, request), warnings)


def _dead_links(project: Project, request: Annotate) -> Iterator[str]:
    """Nothing would ever follow these, and nobody would notice."""
    for link in map(Dependency.parse, request.depends_on):
        snapshot, path = project.snapshot(request.commit), project.path(link.file)
        source = snapshot.source(path)
        symbols = source.outline.symbols if source else []
        if not exists(snapshot, path):
            yield f"It depends on {path}, and there is no such file."
        elif source and symbols and link.anchor and not source.outline.named(link.anchor):
            known = listing((symbol.qualified_name for symbol in symbols), like=link.anchor)
            yield f"It depends on {link.target}, and that file has no such symbol. It has {known}."
