"""How slow work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are done, and how many there are."""


def silently(_title: str, _done: int, _total: int) -> None:
    pass
