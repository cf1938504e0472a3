"""What each command's draft asks for, and what its answers mean. Runs in a worker."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from chronicle_lsp.actions.annotate import follow_selection, site_in
from chronicle_lsp.actions.correct import Correct, correct_together
from chronicle_lsp.actions.dependents import cascade_from
from chronicle_lsp.actions.project import Project
from chronicle_lsp.actions.recording import require_standing
from chronicle_lsp.actions.targets import find_by_id
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.lsp.commands import (
    AboutAnnotation,
    AnnotateCommand,
    CorrectCommand,
    FlagCommand,
    RethinkCommand,
    parse_command,
)
from chronicle_lsp.lsp.drafts import Draft, Form, Section, Submission
from chronicle_lsp.model.claim import LIST_FIELDS, Claim
from chronicle_lsp.model.display import counted, headline
from chronicle_lsp.model.values import Json, Lines

MOST_DEPENDENTS_LISTED = 15

_FIELDS = {
    "intent": ("Intent", "What the code is for, in a sentence."),
    "constraints": ("Constraints", "What must stay true, one to a line."),
    "reasoning": ("Reasoning", "Why it is done this way."),
    "risk_notes": ("Risk", "What goes wrong if it is changed carelessly."),
    "semantic_dependencies": ("Depends on", "PATH:SYMBOL: why, one to a line."),
    "tags": ("Tags", ""),
}
_HOW = ("To finish, put an x in the box at the end and save.", "To cancel, close this file.")


def run_or_draft(project: Project, name: str, arguments: Json, drafts: Path) -> Json | Draft:
    command = parse_command(name, arguments)
    if command.is_complete:
        return command.run(project)
    if isinstance(command, AnnotateCommand):
        form, selection = _annotate_form(project, command)
        return Draft.create(drafts, name, arguments | selection, form)
    assert isinstance(command, AboutAnnotation)
    return Draft.create(drafts, name, arguments, _correction_form(project, command))


def _claim_sections(claim: Claim, with_empty: bool = True) -> list[Section]:
    return [
        Section(
            field,
            heading,
            "" if claim.values(field) else hint,
            claim.values(field),
            field in LIST_FIELDS,
        )
        for field, (heading, hint) in _FIELDS.items()
        if with_empty or claim.values(field)
    ]


def _annotate_form(project: Project, command: AnnotateCommand) -> tuple[Form, Json]:
    path, lines = command.path(project), command.lines(project)
    source = project.files.working(path)
    if not source:
        raise ChronicleError(f"{path} cannot be annotated: it is not a text file, or is too large.")
    site = site_in(source, command.anchor, lines)
    place = f"{path}:{site.lines}" if site.lines else path
    title = f"Annotate {site.symbol} ({place})" if site.symbol else f"Annotate {place}"
    given = Claim(None, command.reasoning, command.risk_notes, tuple(command.tags))
    given = given.with_values("constraints", command.constraints)
    given = given.with_values("semantic_dependencies", command.depends_on)
    form = Form(title, [*_HOW, "Only the intent is needed."], _claim_sections(given))
    return form, {"selection": lines and {"text": source.text, "lines": lines}}


def _correction_form(project: Project, command: AboutAnnotation) -> Form:
    snapshot = project.snapshot()
    region = require_standing(find_by_id(snapshot, command.id))
    subject, claim = f"{region.name} ({region.placement.location})", region.view.claim
    notes = region.warnings
    if isinstance(command, CorrectCommand):
        how = "Edit or delete what is wrong. The history keeps the old text."
        reason = Section("reason", "Reason for the change", "Optional.", [command.reason or ""])
        return Form(
            f"Correct {subject}", [*_HOW, how, *notes], [*_claim_sections(claim, False), reason]
        )
    if isinstance(command, RethinkCommand):
        if command.cascade:
            reached = [dependent.region for dependent in cascade_from(snapshot, region)]
            count = counted(len(reached), "annotation")
            named = [f"{it.name} ({it.location})" for it in reached[:MOST_DEPENDENTS_LISTED]]
            notes = [f"The cascade will flag {count} for review.", *named, *notes]
        asked = [
            Section("why", "Why it was wrong", "Required.", [command.reasoning or ""]),
            Section(
                "sources",
                "Sources",
                "At least one: a commit, a test, a document, a person.",
                command.sources or (),
                True,
            ),
        ]
        how = "Say why, then edit the annotation below. This closes its flags."
        return Form(f"Rethink {subject}", [*_HOW, how, *notes], [*asked, *_claim_sections(claim)])
    verb, hint = ("Flag", "Why may it be wrong?")
    if not isinstance(command, FlagCommand):
        verb, hint = ("Retract", "Why is it no longer true?")
    return Form(
        f"{verb} {subject}", [*_HOW, headline(region), *notes], [Section("reason", "Reason", hint)]
    )


def submit(project: Project, submission: Submission) -> Json:
    name, arguments, offered, typed = submission
    text = {key: "".join(values) for key, values in typed.items()}
    if name == "annotate":
        lists = {"constraints": typed["constraints"], "tags": typed["tags"]}
        return _annotate(
            project, arguments | text | lists | {"depends_on": typed["semantic_dependencies"]}
        )
    if name == "correct":
        edits = list(_edits(submission, text["reason"] or None))
        if not edits:
            raise ChronicleError("Nothing was changed. Edit or delete a value, or flag it instead.")
        return correct_together(project, edits)[-1].to_json()
    if name == "rethink":
        changed = {it: typed[it] for it in _FIELDS if typed[it] != offered[it]}
        text_fields = {"reasoning": text["why"], "sources": typed["sources"]}
        return parse_command(
            name, arguments | text_fields | {"set": arguments.get("set", {}) | changed}
        ).run(project)
    return parse_command(name, arguments | text).run(project)


def _annotate(project: Project, arguments: Json) -> Json:
    command = parse_command("annotate", arguments)
    assert isinstance(command, AnnotateCommand)
    if not (chosen := arguments["selection"]):
        return command.run_on(project, None)
    lines = follow_selection(
        project, command.path(project), chosen["text"], Lines(*chosen["lines"])
    )
    return command.run_on(project, lines)


def _edits(submission: Submission, reason: str | None) -> Iterator[Correct]:
    """One correction for each value that was edited, deleted or added."""
    for field in (it for it in _FIELDS if it in submission.typed):
        before, after = submission.offered[field], submission.typed[field]
        for tag, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
            pairs = zip_longest(before[i:j], after[k:m]) if tag != "equal" else ()
            for old, new in pairs:
                yield Correct(submission.arguments["id"], field, old, new, reason)
