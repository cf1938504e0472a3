"""Timing, and the table of results."""

import gc
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path


def times(
    work: Callable[[], object], runs: int, before: Callable[[], object] = lambda: None
) -> list[float]:
    taken = []
    gc.disable()  # As timeit does: this process's pauses are not the product's.
    for _ in range(runs):
        before()
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    gc.enable()
    return taken


def median(
    work: Callable[[], object], runs: int = 7, before: Callable[[], object] = lambda: None
) -> float:
    return statistics.median(times(work, runs, before))


def p99(taken: list[float]) -> float:
    return sorted(taken)[int(len(taken) * 0.99)]


def megabytes(process_ids: list[int]) -> float:
    """Proportional set size, so that pages which the processes share count once. Linux only."""
    lines = (
        it
        for pid in process_ids
        for it in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    )
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def cpu_seconds(process_ids: list[int]) -> float:
    tasks = (task for pid in process_ids for task in Path(f"/proc/{pid}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def section(title: str) -> None:
    print(f"\n### {title} ({os.cpu_count()} cores)\n")
    print("| What | Measured | Against | Ratio | Target |\n|---|---|---|---|---|", flush=True)


def row(
    what: str, seconds: float, against: float | None = None, at_most: float | None = None
) -> None:
    """`at_most` is the target for the ratio of `seconds` to `against`."""
    if against is None:
        return figure(what, _duration(seconds))
    target = (
        ""
        if at_most is None
        else _ratio(at_most) + ("" if seconds / against <= at_most else ", **missed**")
    )
    print(
        f"| {what} | {_duration(seconds)} | {_duration(against)} | {_ratio(seconds / against)} | {target} |",
        flush=True,
    )
    return None


def figure(what: str, value: str, target: str = "") -> None:
    print(f"| {what} | {value} | | | {target} |", flush=True)


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.2f} s"
        if seconds >= 1
        else f"{seconds * 1000:.{0 if seconds > 0.01 else 2}f} ms"
    )


def _ratio(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio >= 1 else f"{1 / ratio:.1f}× faster"
