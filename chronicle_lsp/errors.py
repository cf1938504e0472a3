"""Errors that are meant for the user."""

from collections.abc import Iterable

MOST_LISTED = 20


class ChronicleError(Exception):
    """A refusal or a failure. The message names the cause and, if there is one, the next step."""


def listing(choices: Iterable[str], like: str | None = None) -> str:
    """What the user could have meant. Of too many, those most `like` what they typed."""
    distinct = list(dict.fromkeys(choices))
    more = len(distinct) - MOST_LISTED
    if like and more > 0:
        from difflib import get_close_matches  # Late: every command loads this module.

        distinct = get_close_matches(like, distinct, MOST_LISTED, cutoff=0)
    return (", ".join(distinct[:MOST_LISTED]) or "none") + (f" and {more} more" if more > 0 else "")


def describe(error: BaseException) -> str:
    """Any exception as one message, so that no traceback reaches a user."""
    if isinstance(error, ChronicleError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Internal error ({type(error).__name__}: {error}). CHRONICLE_DEBUG=1 shows where."
