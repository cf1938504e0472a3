"""Judging a claim by the names in it, when there is no history to go by."""

import re
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from chronicle_lsp.claims.reading import looks_like_source
from chronicle_lsp.claims.verdicts import Place, Status, Verdict
from chronicle_lsp.model.mentions import WORD, mentions
from chronicle_lsp.model.values import Lines
from chronicle_lsp.source.text import Source

SUPPORTS = 0.8
LEAST_LENGTH_FOR_A_NEAR_MATCH = 8

_PATH = re.compile(r"(?<![\w./-])[\w./-]+\.\w+")
_CALLED_A_SYMBOL = re.compile(r"\b([Tt]he )(\w+)(?= (?:function|method|class|struct|interface)\b)")


class Score(NamedTuple):
    found: list[str]
    missing: list[str]

    @property
    def share(self) -> float:
        return len(self.found) / (len(self.found) + len(self.missing) or 1)


def without_paths(claim: str) -> str:
    return _PATH.sub(lambda it: "…" if looks_like_source(it[0]) else it[0], claim)


def names_in(claim: str) -> list[str]:
    """Numbers are left out: prose counts things that code does not spell."""
    return [word for word in mentions(without_paths(claim)) if not word[0].isdigit()]


def with_symbols_marked(claim: str) -> str:
    """For "the total function". It may be a description, so it is searched for and never judged."""
    return claim if names_in(claim) else _CALLED_A_SYMBOL.sub(r"\1`\2`", claim)


def score(names: list[str], place: Place) -> Score:
    """A name counts if it is in the lines, or is that of their file or of a symbol they are in."""
    words = {_folded(it) for it in WORD.findall(f"{place.path} {place.code}")}
    if any(_folded(name) not in words for name in names):
        symbols = place.source.outline.symbols
        words |= {
            _folded(part) for it in symbols if it.lines.shared(place.lines) for part in it.path
        }
    found = [it for it in names if _folded(it) in words or _is_misspelt(it, words, place.source)]
    return Score(found, [name for name in names if name not in found])


def _folded(name: str) -> str:
    return name.replace("_", "").casefold().removesuffix("s")


def _is_misspelt(name: str, words: set[str], source: Source) -> bool:
    if len(name) < LEAST_LENGTH_FOR_A_NEAR_MATCH or name in source.text:
        return False
    near = process.extractOne(_folded(name), words, scorer=Levenshtein.distance, score_cutoff=1)
    return near is not None


def definitions_in(source: Source, names: list[str]) -> list[Place]:
    """Where the names are defined. A class gives way to its member, when both are named."""
    present = [name for name in names if name in source.text]
    found = [it.lines for name in present for it in source.outline.by_name.get(name, [])]
    for name in present if not found else ():
        assigned = re.compile(
            rf"(?:(?:export|const|let|var) )*{re.escape(name)}\s*(?::[^=]+)?=(?!=)"
        )
        found += [Lines(at, at) for at, line in enumerate(source.lines, 1) if assigned.match(line)]
    inner = [it for it in found if not any(it != other and it.contains(other) for other in found)]
    return [Place(source, lines) for lines in dict.fromkeys(inner)]


def judge_by_names(claim: str, place: Place, is_shared: bool = False) -> Verdict:
    status, reason = _weigh(names_in(claim), place, is_shared)
    return Verdict(status, reason, place, is_open=True)


def _weigh(names: list[str], place: Place, is_shared: bool) -> tuple[Status, str]:
    if not names:
        return (
            Status.UNVERIFIED,
            "The lines exist, but the claim names nothing to look for in them.",
        )
    here = score(names, place)
    if here.share >= SUPPORTS or (is_shared and here.found):
        return Status.OK, f"The cited code has {quoted(here.found)}."
    lacks = f"The cited code does not have {quoted(here.missing)}"
    if is_shared:
        return Status.UNVERIFIED, f"{lacks}, which the citations beside it may show."
    if (wider := place.widened) and score(names, wider).share >= SUPPORTS:
        is_a_member = place.source.outline.spanning(place.lines) is not None
        if here.found or not is_a_member:
            return Status.LOW_CONFIDENCE, f"{lacks}, though the code around it does."
    if not here.found:
        return Status.NOT_SUPPORTING, f"{lacks}."
    if score(names, Place(place.source, place.source.whole)).missing:
        return Status.LOW_CONFIDENCE, f"{lacks}, though it has {quoted(here.found)}."
    return Status.UNVERIFIED, f"{lacks}, though its file does."


def quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:5])
