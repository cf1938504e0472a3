"""What an edit to cited code means for the sentence that cites it."""

import re
from itertools import chain, zip_longest
from typing import NamedTuple

from chronicle_lsp.claims.terms import names_in, without_paths
from chronicle_lsp.claims.verdicts import Place
from chronicle_lsp.model.mentions import WORD, mentions
from chronicle_lsp.model.placement import Departure, State
from chronicle_lsp.placement.state import baseline_of, judge


class Drift(NamedTuple):
    is_harmless: bool
    """The code is the same, layout and comments aside, or the claim has kept up with it."""
    departures: tuple[Departure, ...] = ()


def drift(sentence: str, was: Place, now: Place) -> Drift:
    sentence = without_paths(sentence)
    is_same, departures = was.bare_lines == now.bare_lines, tuple[Departure, ...]()
    if not is_same and not mentions(sentence) and _differ_in_words(was, now):
        return Drift(False)  # The common case, for which nothing need be tokenised.
    if not is_same:
        baseline = baseline_of(was.source, was.lines, sentence)
        placement = judge(baseline, now.source, now.lines, (was.source, was.lines))
        is_same, departures = placement.state is State.CURRENT, placement.departures
    if departures := departures or _renamed_owner(sentence, was, now):
        return Drift(False, departures)
    return Drift(is_same or has_kept_up(sentence, was, now))


def has_kept_up(sentence: str, was: Place, now: Place) -> bool:
    """Whether the claim has a name that only the edit brought, and lacks none that it took."""
    names = names_in(sentence)
    before, after = (set(WORD.findall(it.code)).intersection(names) for it in (was, now))
    return before < after


def _differ_in_words(was: Place, now: Place) -> bool:
    lines = (it.source.code_lines[it.lines.as_slice] for it in (was, now))
    words = (chain.from_iterable(map(WORD.findall, it)) for it in lines)
    return any(old != new for old, new in zip_longest(*words))


def _renamed_owner(sentence: str, was: Place, now: Place) -> tuple[Departure, ...]:
    """A claim may name the function that the lines are in, and that name may have changed."""
    if was.source.blob_id == now.source.blob_id:
        return ()
    named = [it for it in names_in(sentence) if it in was.source.text]
    gone = [it for it in named if not re.search(rf"{it}\b(?<!\w{it})", now.source.code)]
    old, new = (it.source.outline.around(it.lines) if gone else None for it in (was, now))
    if not old or not new or len(old.path) != len(new.path):
        return ()
    return tuple(Departure(*it) for it in zip(old.path, new.path, strict=True) if it[0] in gone)
