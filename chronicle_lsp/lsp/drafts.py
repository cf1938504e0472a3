"""Drafts: files in which to type, since LSP has no way to ask for text.

A draft is Markdown with a heading for each field and a box to tick when it is done, so an
autosave submits nothing. What it is for is kept in a JSON file beside it. Renaming that file
claims the draft, so it is applied once however many servers are watching.
"""

import json
import re
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from chronicle_lsp.model.display import one_line, printable
from chronicle_lsp.model.values import Json

DONE_LINE = "- [ ] Done. Put an x in the box and save."
CLAIM_SECONDS = 300
KEPT_SECONDS = 7 * 24 * 3600

_DONE = re.compile(
    r"^[ \t]*[-*] *\[ *([xX]?) *\] *Done\b(?:\. Put an x in the box and save\.)?", re.MULTILINE
)
_ERROR = re.compile(r"^> Not stored: .*\n\n?", re.MULTILINE)
_BULLET = re.compile(r"[-*+](?: +|$)")
# A note's own text must not pass for a heading or a ticked box.
_LOOKS_LIKE_OURS = re.compile(r"^(?=\s*(?:#|[-*] *\[|<!--|>|\\))", re.MULTILINE)
_ESCAPED = re.compile(r"^\\(?=\s*(?:#|[-*] *\[|<!--|>|\\))")

Values = dict[str, list[str]]


class Section(NamedTuple):
    key: str
    heading: str
    hint: str = ""
    values: Sequence[str] = ()
    is_list: bool = False


class Form(NamedTuple):
    title: str
    notes: Sequence[str]
    sections: Sequence[Section]

    def render(self) -> str:
        parts = ["\n".join([f"# {one_line(self.title)}", *map(_comment, self.notes), ""])]
        for section in self.sections:
            values = [_LOOKS_LIKE_OURS.sub(r"\\", printable(it)) for it in section.values if it]
            if section.is_list:
                values = [f"- {one_line(value)}" for value in values]
            hint = [_comment(section.hint)] if section.hint else []
            parts.append("\n".join([f"## {section.heading}", *hint, *values, ""]))
        return "\n".join([*parts, DONE_LINE]) + "\n"

    def parse(self, text: str) -> Values:
        """Text under no heading belongs to the first field, so that nothing typed is dropped."""
        ours = {f"# {one_line(self.title)}", *map(_comment, self.notes)}
        ours |= {_comment(section.hint) for section in self.sections}
        headings = {section.heading.casefold(): section for section in self.sections}
        typed: dict[str, list[str]] = {section.key: [] for section in self.sections}
        current = self.sections[0]
        for line in _DONE.sub("", _ERROR.sub("", text)).split("\n"):
            heading = re.fullmatch(r"\s*#+\s*(.*)", line)
            if heading and (name := heading[1].strip(" \t:#").casefold()) in headings:
                current = headings[name]
            elif line.strip() not in ours:
                typed[current.key].append(line.rstrip())
        return {it.key: _values(typed[it.key], it.is_list) for it in self.sections}


def _comment(text: str) -> str:
    return f"<!-- {one_line(text).replace('--', '‐‐')} -->"  # noqa: RUF001


def _values(lines: list[str], is_list: bool) -> list[str]:
    if not is_list:
        text = "\n".join(_ESCAPED.sub("", line) for line in lines).strip()
        return [text] if text else []
    items: list[str] = []
    for line in filter(str.strip, lines):
        bullet = _BULLET.match(line.lstrip())
        if items and not bullet and line[0].isspace():
            items[-1] += f" {line.strip()}"
        else:
            items.append(_ESCAPED.sub("", line.lstrip()[bullet.end() if bullet else 0 :]))
    return list(filter(None, items))


class Submission(NamedTuple):
    command: str
    arguments: Json
    offered: Values
    """The fields as the draft first showed them."""
    typed: Values


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._purpose = path.with_suffix(".json")
        self._claim = path.with_suffix(".claimed")
        self._submitted: str | None = None

    @classmethod
    def create(
        cls, folder: Path, command: str, arguments: Mapping[str, object], form: Form
    ) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        _tidy(folder)
        draft = cls(folder / f"{command}-{secrets.token_hex(3)}.md")
        draft.path.write_text(form.render(), encoding="utf-8")
        purpose = {"command": command, "arguments": arguments, "form": form}
        draft._purpose.write_text(json.dumps(purpose), encoding="utf-8")
        return draft

    @property
    def is_open(self) -> bool:
        return self._purpose.exists() or self._claim.exists()

    @property
    def is_done(self) -> bool:
        """Ticked, and not the very text that was last submitted."""
        text = self.text()
        return text != self._submitted and any(_DONE.findall(text))

    def first_line_to_type_on(self) -> int:
        """Counted from 0: just under the first heading and its hint."""
        head = re.match(r"(?s:.*?)^## .*\n(?:<!--.*\n)?", self.text(), re.MULTILINE)
        return head[0].count("\n") if head else 0

    def text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            return ""

    def claim(self) -> Submission | None:
        """None if another server has it. After this, call `accept` or `release`."""
        try:
            self._purpose.rename(self._claim)
        except FileNotFoundError:
            return None
        self._claim.touch()
        self._submitted = self.text()
        purpose = json.loads(self._claim.read_text(encoding="utf-8"))
        form = _form(purpose)
        offered, typed = form.parse(form.render()), form.parse(self._submitted)
        return Submission(purpose["command"], purpose["arguments"], offered, typed)

    def accept(self) -> None:
        self.remove_if_stored()
        self._claim.unlink()

    def remove_if_stored(self) -> None:
        """Text that was typed after it was submitted is kept."""
        if self.text() == self._submitted:
            self.path.unlink(missing_ok=True)

    def release(self) -> None:
        self._claim.rename(self._purpose)

    def with_error(self, error: str) -> str:
        unticked = _DONE.sub(DONE_LINE, _ERROR.sub("", self.text()))
        return f"> Not stored: {one_line(error)}\n\n{unticked}"

    @property
    def is_abandoned(self) -> bool:
        """Claimed by a server that then stopped."""
        with suppress(FileNotFoundError):
            return time.time() - self._claim.stat().st_mtime > CLAIM_SECONDS
        return False

    def discard_if_untouched(self) -> None:
        if self.text() == _form(json.loads(self._purpose.read_text(encoding="utf-8"))).render():
            self.path.unlink()
            self._purpose.unlink()


def _form(purpose: Json) -> Form:
    title, notes, sections = purpose["form"]
    return Form(title, notes, [Section(*section) for section in sections])


def drafts_in(folder: Path) -> Iterator[Draft]:
    return map(Draft, sorted(folder.glob("*.md")))


def _tidy(folder: Path) -> None:
    for draft in drafts_in(folder):
        with suppress(OSError, ValueError):
            if time.time() - draft.path.stat().st_mtime > KEPT_SECONDS:
                draft.discard_if_untouched()
