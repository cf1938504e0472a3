"""Telling a rename from a replacement, and carrying it into a claim."""

import re
from collections.abc import Mapping, Sequence

from chronicle_lsp.claims.search import CodeSearch
from chronicle_lsp.claims.verdicts import Action, Past, Repair
from chronicle_lsp.model.mentions import WORD, mentions
from chronicle_lsp.model.placement import Departure
from chronicle_lsp.source.text import Source

_CODE_OR_WORD = re.compile(rf"`[^`\n]+`|\]\([^()\s]*\)|[\w./-]+/[\w./-]+|({WORD.pattern})(\(\))?")


def rename_repair(
    claim: str, departures: Sequence[Departure], was: Past, new: Source, search: CodeSearch
) -> Repair | None:
    """None unless every departure is a rename.

    A changed number, or `md5` giving way to `sha256`, changes what the code does. Only a name
    that this repository declares can be renamed, and the old name must be gone from the file.
    A claim that has the new name already is about the rename, and needs both.
    """
    old = was.place.source
    before, after = {*WORD.findall(old.code), *mentions(claim)}, set(WORD.findall(new.code))
    renames = {}
    for word, became in departures:
        if not became or word[0].isdigit() or word in after or became in before:
            return None
        if not _declares(old, word):
            is_ours = search.definitions([became], new.path)
            if not is_ours or not search.has_lost(word, was.commit, new.path):
                return None
        renames[word] = became
    reasoning = f"History shows a rename: {'; '.join(map(str, departures))}."
    return Repair(Action.REWROTE_CLAIM, reasoning, renames=renames) if renames else None


def _declares(source: Source, name: str) -> bool:
    word = rf"\b{re.escape(name)}\b"
    # A signature also has types and default values, which are declared elsewhere.
    parameter = re.compile(rf"(?<![:=>.<|])(?<![:=>|] )(?![A-Z]){word}(?![.(<\[])")
    binding = rf"(?m)(?:^\s*(?:self\.|this\.)?|\b(?:let|const|var|val|mut)\s+){word}"
    return (
        name in source.outline.by_name
        or any(parameter.search(symbol.signature) for symbol in source.outline.symbols)
        or bool(re.search(rf"{binding}\s*[:=](?!=)", source.code))
    )


def renamed(text: str, renames: Mapping[str, str]) -> str:
    """`total` changes in backticks, and stays where it is an ordinary word or part of a path."""

    def in_code(word: re.Match[str]) -> str:
        return renames.get(word[0], word[0])

    def anywhere(found: re.Match[str]) -> str:
        word, call = found[1], found[2]
        if found[0].startswith("`") and "/" not in found[0]:
            return WORD.sub(in_code, found[0])
        if word in renames and (call or not re.fullmatch(r"[A-Z]?[a-z]+", word)):
            return renames[word] + (call or "")
        return found[0]

    return _CODE_OR_WORD.sub(anywhere, text)
