import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def rows(text, first_heading):
    """From the tables whose first column has that heading: each code span in that column, with
    the code spans of each other cell in its row."""
    found = {}
    for table in re.findall(rf"(?m)^\| {first_heading} \|.*\n\|-.*\n((?:\|.*\n)+)", text):
        for row in table.splitlines():
            names, *cells = (
                re.findall("`([^`]+)`", it) for it in re.split(r"(?<!\\)\|", row)[1:-1]
            )
            found |= dict.fromkeys(names, cells)
    return found
