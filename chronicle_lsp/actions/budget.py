"""Fitting a read into a context window."""

import json
import math
from bisect import bisect_right
from dataclasses import replace

from chronicle_lsp.actions.as_text import reading_text
from chronicle_lsp.actions.read_result import Dropped, Found, Reading
from chronicle_lsp.actions.usefulness import most_useful_first
from chronicle_lsp.errors import ChronicleError

CHARACTERS_PER_TOKEN = 4
LEAST_BUDGET = 200
"""Room enough to say what was dropped."""


def within_budget(reading: Reading, budget: int, text_only: bool) -> Reading:
    """Gives up the long form of the JSON first, then commits, then the least useful annotations."""
    if budget < LEAST_BUDGET:
        raise ChronicleError(
            f"A budget of {budget} tokens holds nothing. Give {LEAST_BUDGET} or more."
        )

    def tokens(it: Reading) -> int:
        size = max(len(reading_text(it)), 0 if text_only else len(json.dumps(it.to_json())))
        return math.ceil((size + 1) / CHARACTERS_PER_TOKEN)

    compact = replace(reading, compact=True)
    needed = tokens(compact)
    if needed <= budget:
        return reading if tokens(reading) <= budget else compact

    ranked, commits = most_useful_first(reading.found), list((reading.commits or {}).items())

    def keeping(kept: list[Found], commit_count: int = 0) -> Reading:
        chosen = set(map(id, kept))
        left_out = [it.region for it in ranked if id(it) not in chosen]
        dropped = Dropped(left_out, len(commits) - commit_count, needed)
        return replace(compact, found=kept, commits=dict(commits[:commit_count]), dropped=dropped)

    # One that is too long on its own must not keep all those after it out.
    room = budget - tokens(keeping([]))
    alone = Reading((), (), (), compact=True)
    fitting, offered = [], 0
    for found in ranked:
        if offered > 2 * budget:  # Far more than can fit, even allowing for each one's wrapper.
            break
        if (size := tokens(replace(alone, found=[found]))) <= room:
            fitting.append(found)
            offered += size
    count = bisect_right(
        range(len(fitting)), budget, key=lambda n: tokens(keeping(fitting[: n + 1]))
    )
    if count < len(fitting):
        return keeping(fitting[:count])
    count = bisect_right(range(len(commits)), budget, key=lambda n: tokens(keeping(fitting, n + 1)))
    return keeping(fitting, count)
