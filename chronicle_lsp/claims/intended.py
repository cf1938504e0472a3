"""Which version of the code a citation was written for."""

from collections.abc import Callable

from chronicle_lsp.claims.locating import files_meant, locate
from chronicle_lsp.claims.origins import Origin
from chronicle_lsp.claims.terms import names_in, score
from chronicle_lsp.claims.trees import Tree
from chronicle_lsp.claims.verdicts import Past, Place, Verdict


def written_for(origin: Origin, target: Tree, tree_at: Callable[[str], Tree]) -> Past | None:
    def at(commit: str | None) -> Past | None:
        place = locate(tree_at(commit), *cited) if commit else None
        return Past(commit, place) if commit and place else None

    cited, commit = (origin.document, origin.citation), origin.commit
    tree = tree_at(commit) if commit else target
    if named := at(origin.named):
        now = locate(target, *cited)
        if now and now.bare_lines == named.place.bare_lines:
            return named
        # It may have been repaired before it was first committed, which leaves no trace.
        claim = origin.document.sentence(origin.citation)
        named_fit, own_fit = fit(claim, named.place), fit(claim, locate(tree, *cited))
        if named_fit > own_fit or (named_fit == own_fit and commit):
            return named
    if origin.is_cut_off or not commit:
        return None
    # A plan that is committed with the change that it plans cites the code before the change.
    return at(commit) or (None if files_meant(tree, *cited)[1:] else at(tree.parent))


def fit(claim: str, place: Place | None) -> tuple[int, bool]:
    """How well lines suit a claim, to choose between two versions of a file."""
    if not place:
        return -1, False
    is_a_symbol = place.source.outline.spanning(place.lines) is not None
    return len(score(names_in(claim), place).found), is_a_symbol


def would_stay_repaired(claim: str, verdict: Verdict, named: Past) -> bool:
    """Once committed, new lines that also suit the commit in front matter would move again."""
    place, old = verdict.repair and verdict.repair.place, named.place
    if not place or place.path != old.path or not old.source.whole.contains(place.lines):
        return True
    return fit(claim, place) > fit(claim, Place(old.source, place.lines))
