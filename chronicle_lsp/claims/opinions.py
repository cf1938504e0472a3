"""What a language model's opinion may change. The model itself only ever fills in an `Opinion`."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from chronicle_lsp.claims.citation import Citation
from chronicle_lsp.claims.document import Document
from chronicle_lsp.claims.verdicts import Action, Place, Repair, Status, Verdict
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.display import one_line

MOST_REASON_CHARACTERS = 300

# One line of words and code spans: nothing that could open a link, a tag, a cell or a block.
_PLAIN_PROSE = re.compile(r"(?=[^\W\d]|`)(?:`[^`|]+`|[^`\[\]<>|*#\\])+")


class NoOpinion(ChronicleError):
    """The model refused, could not be reached, or replied with something else."""


class Opinion(NamedTuple):
    verdict: str
    """`supports`, `contradicts`, `inference` or `unsure`."""
    confidence: str
    reason: str
    rewritten_claim: str

    @property
    def is_sure(self) -> bool:
        return self.verdict != "unsure" and self.confidence != "low"


Ask = Callable[[str, Place], Opinion]


class Panel:
    """The first model, and the stronger one if there is one."""

    def __init__(self, models: Sequence[Ask]) -> None:
        self._models = models
        self.faults: set[str] = set()

    def _opinion(self, claim: str, place: Place) -> Opinion:
        """The stronger model is asked if the first is unsure, and wider code does not help."""
        first, *stronger = self._models
        try:
            opinion = first(claim, place)
            if opinion.is_sure or not stronger:
                return opinion
            if (wider := place.widened) and _is_support(first(claim, wider)):
                return opinion
            return stronger[0](claim, place)
        except NoOpinion as fault:
            self.faults.add(str(fault))
            raise

    def reviewed(self, claim: str, verdict: Verdict) -> Verdict:
        """The verdict after a second opinion, if history left it open."""
        if not (verdict.is_open and verdict.place and claim):
            return verdict
        try:
            opinion = self._opinion(claim, verdict.place)
        except NoOpinion as fault:
            status = verdict.status if verdict.status.is_failure else Status.UNVERIFIED
            return verdict._replace(status=status, reason=f"{verdict.reason} {fault}")
        if verdict.status is Status.LOW_CONFIDENCE and verdict.was:
            return verdict  # Whatever the claim, its lines are still the old ones.
        status = Status.OK if opinion.verdict == "supports" else Status.NOT_SUPPORTING
        reason = f"The model says: {one_line(opinion.reason, MOST_REASON_CHARACTERS)}"
        return verdict._replace(
            status=status if opinion.is_sure else Status.LOW_CONFIDENCE, reason=reason
        )

    def supports(self, claim: str, place: Place) -> bool:
        try:
            return bool(claim) and _is_support(self._opinion(claim, place))
        except NoOpinion:
            return False

    def repair(self, claim: str, place: Place, citation: Citation) -> Repair | None:
        try:
            opinion = self._opinion(claim, place)
        except NoOpinion:
            return None
        reason, statement = one_line(opinion.reason, MOST_REASON_CHARACTERS), citation.statement
        if not opinion.is_sure or statement.is_shared:
            return None
        if opinion.verdict == "inference" and not citation.borrows_name:
            return Repair(Action.REMOVED_CITATION, f"The model judges it an inference: {reason}")
        words = opinion.rewritten_claim.strip().removesuffix(".")
        if (
            len(statement.own) == 1
            and _is_only_a_claim(words, claim)
            and self.supports(words, place)
        ):
            return Repair(Action.REWROTE_CLAIM, f"The model reworded it: {reason}", claim=words)
        return None


def _is_support(opinion: Opinion) -> bool:
    return opinion.is_sure and opinion.verdict == "supports"


def _is_only_a_claim(words: str, old: str) -> bool:
    return (
        len(words) <= 2 * len(old) + 80
        and words == one_line(words)
        and _PLAIN_PROSE.fullmatch(words) is not None
        and not re.search(r"://|www\.", words)
        and not Document("", words).citations
    )
