"""Random edits around and inside a range, in a file with an outline and in one without."""

import hashlib

from hypothesis import given
from hypothesis import strategies as st

from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.carry import Edit
from chronicle_lsp.placement.pin_trail import PinTrail
from chronicle_lsp.placement.pinning import make_pin
from chronicle_lsp.placement.state import baseline_of, judge
from chronicle_lsp.placement.trail import TextTrail
from chronicle_lsp.source.text import Source

paths = st.sampled_from(["a.py", "a.txt"])
sizes = st.integers(0, 8)


def block(name, count):
    """Lines that look unlike any other block's."""
    words = (hashlib.sha256(f"{name}{n}".encode()).hexdigest() for n in range(count))
    letters = (word.translate(str.maketrans("0123456789", "ghijklmnop")) for word in words)
    return [f"{it[:9]} = {it[9:18]}({it[18:27]})" for it in letters]


def source(path, *blocks):
    return Source(path, "".join(f"{line}\n" for it in blocks for line in it).encode())


def edited(draw, name, lines):
    kept = [line for line in lines if draw(st.booleans())]
    for line in block(name, draw(sizes)):
        kept.insert(draw(st.integers(0, len(kept))), draw(st.sampled_from([line, "", f"# {line}"])))
    return kept


def places(old, lines, new):
    """By the text, by the pin alone, and carried as for a keystroke."""
    placed = judge(baseline_of(old, lines, ""), old, lines)
    trails = TextTrail(old, lines), PinTrail(make_pin(old, lines, "", None, []))
    found = [*(trail.follow(new) for trail in trails), Edit(old, new).carried(placed)]
    return {match and match.lines for match in found}


@given(st.data(), paths, sizes, st.integers(1, 6), sizes)
def test_edits_around_a_range_only_shift_it(data, path, above, size, below):
    before, target, after = block("above", above), block("target", size), block("below", below)
    new_before, new_after = edited(data.draw, "a", before), edited(data.draw, "b", after)
    old, new = source(path, before, target, after), source(path, new_before, target, new_after)
    lines = Lines(above + 1, above + size)
    assert places(old, lines, new) == {lines.shifted(len(new_before) - above)}


@given(st.data(), paths, sizes, st.integers(3, 8), sizes)
def test_edits_inside_a_range_keep_its_ends(data, path, above, size, below):
    before, target, after = block("above", above), block("target", size), block("below", below)
    inner = target[1:-1]
    at = data.draw(st.integers(0, len(inner) - 1))
    inner[at : at + data.draw(st.integers(0, 1))] = block("new", data.draw(st.integers(0, 2)))
    old, new = (
        source(path, before, target, after),
        source(path, before, [target[0], *inner, target[-1]], after),
    )
    assert places(old, Lines(above + 1, above + size), new) == {
        Lines(above + 1, above + len(inner) + 2)
    }


@given(st.data(), sizes, st.integers(4, 8), sizes)
def test_typing_in_a_body_keeps_the_whole_function(data, above, size, below):
    before, after = block("above", above), block("below", below)
    body = [f"    {line}" for line in block("body", size)]
    old = source("a.py", before, ["def target():"], body, after)
    at = data.draw(st.integers(0, size - 2))
    body[at : at + data.draw(st.integers(0, 1))] = [
        f"    {it}" for it in block("new", data.draw(sizes))
    ]
    new_before = edited(data.draw, "a", before)
    new = source("a.py", new_before, ["def target():"], body, after)
    start = len(new_before) + 1
    assert places(old, Lines(above + 1, above + 1 + size), new) == {Lines(start, start + len(body))}


@given(paths, sizes, st.integers(1, 6), sizes, sizes)
def test_deleted_lines_never_land_on_what_replaced_them(path, above, size, below, added):
    before, after = block("above", above), block("below", below)
    old, new = (
        source(path, before, block("target", size), after),
        source(path, before, block("new", added), after),
    )
    assert places(old, Lines(above + 1, above + size), new) == {None}


@given(paths, st.integers(1, 8), st.integers(2, 6), st.integers(1, 8))
def test_a_moved_block_is_found(path, above, size, below):
    before, target, after = block("above", above), block("target", size), block("below", below)
    old, new = source(path, before, target, after), source(path, before, after, target)
    lines = Lines(above + 1, above + size)
    assert places(old, lines, new) == {lines.shifted(below)}


messy = st.lists(
    st.sampled_from(["", "}", "def f(x):", "    return x", '"""', "x = (", ")", "# c", "\f", "é"]),
    min_size=1,
    max_size=12,
)


@given(st.data(), st.sampled_from(["a.py", "a.js", "a.yml", "a.txt"]), messy, messy)
def test_any_text_gives_a_range_inside_the_file_or_none(data, path, old_lines, new_lines):
    old, new = source(path, old_lines), source(path, new_lines)
    start = data.draw(st.integers(1, len(old_lines)))
    lines = Lines(start, data.draw(st.integers(start, len(old_lines))))
    assert all(
        it is None or (it.size > 0 and new.whole.contains(it)) for it in places(old, lines, new)
    )
