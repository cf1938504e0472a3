"""What must hold for any notes, and any order of actions."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronicle_lsp.model.annotation import Annotation
from chronicle_lsp.model.placement import GONE
from chronicle_lsp.model.region import Scoring, regions_of
from chronicle_lsp.notes.document import Unreadable, serialise
from chronicle_lsp.notes.merge import (
    SUMMARY_REDACTED,
    merge,
    parse_note,
    parse_or_wrap,
    same_content,
)
from chronicle_lsp.notes.reading import Byline, read_note
from chronicle_lsp.notes.writing import tombstones
from tests.support.samples import v1_note, v1_region, v3_note, wisdom

words = st.sampled_from(["a", "b", "longer"])
events = st.builds(
    lambda kind, text, second: {
        "field": "intent", "correction_type": kind, "reason": text, "replacement": text,
        "timestamp": f"2026-01-01T00:00:0{second}Z", "author": "Pat",
    },
    st.sampled_from(["flag", "amend"]), words, st.integers(0, 2),
)  # fmt: skip
extras = st.fixed_dictionaries(
    {}, optional={"corrections": st.lists(events, max_size=2), "unknown": words}
)
regions = st.builds(
    lambda text, start, more, ours: v1_region("a.py", "f", start, 9, f"ours {text}" if ours else text, **more)
    | ({"id": f"{len(text):012x}" if text != "b" else "b" * 12} if ours else {}),
    words, st.integers(1, 2), extras, st.booleans(),
)  # fmt: skip
wisdoms = st.builds(
    lambda text, file, more: wisdom(text, file) | more,
    words,
    st.sampled_from([None, "a.py"]),
    extras,
)


def distinct(entries):
    return st.lists(
        entries,
        max_size=3,
        unique_by=lambda it: str([it.get(key) for key in ("intent", "content", "file", "lines")]),
    )


@st.composite
def notes(draw):
    header = {"summary": draw(words), "timestamp": f"2026-0{draw(st.integers(1, 2))}-01T00:00:00Z"}
    match draw(st.integers(0, 5)):
        case 0:
            return parse_or_wrap(draw(words).encode())
        case 1 | 2:
            provenance = {"source": "live", "author": draw(words)}
            return v3_note(*draw(distinct(wisdoms)), provenance=provenance, **header)
    note = v1_note(*draw(distinct(regions)), **header)
    for entry in entries_of(note):
        if draw(st.integers(0, 5)) == 0:
            note = merge(note, tombstones(note, [entry.id]))
    return merge(note, {SUMMARY_REDACTED: True}) if draw(st.integers(0, 5)) == 0 else note


def entries_of(note):
    return read_note(note, "c" * 40, lambda: Byline("commit author", "")).entries


@given(notes(), notes(), notes())
@settings(max_examples=200)
def test_merge_is_commutative_associative_and_idempotent(a, b, c):
    assert same_content(merge(a, b), merge(b, a))
    assert same_content(merge(merge(a, b), c), merge(a, merge(b, c)))
    assert merge(a, a) == a
    assert same_content(merge(merge(a, b), b), merge(a, b))


@given(notes(), notes())
def test_merge_keeps_every_entry_and_correction_that_was_not_redacted(a, b):
    merged = entries_of(parse_note(serialise(merge(a, b))))
    redacted = {entry.id for entry in merged if entry.redacted}
    kept = {(it.id, it.claim, event) for it in merged for event in (None, *it.corrections)}
    for entry in (it for it in entries_of(a) + entries_of(b) if it.id not in redacted):
        assert all((entry.id, entry.claim, event) in kept for event in (None, *entry.corrections))


KEYS = st.sampled_from(
    [
        "regions",
        "wisdom",
        "markers",
        "decisions",
        "conventions",
        "file",
        "intent",
        "content",
        "lines",
        "start",
        "end",
        "ast_anchor",
        "name",
        "kind",
        "type",
        "corrections",
        "correction_type",
        "field",
        "pin",
        "id",
        "scope",
        "what",
        "summary",
        "narrative",
        "provenance",
        "timestamp",
        "supersedes",
        "resolves",
        "new_state",
        "constraints",
        "redacted",
        "other_values",
        "unparsed",
        "summary_redacted",
    ]
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)
junk = st.dictionaries(KEYS, anything, max_size=3)
damaged = st.builds(
    lambda top, entry, event: v1_note(v1_region("a.py", "f", 1, 2, corrections=[{"correction_type": "amend"} | event]) | entry) | top,
    junk, junk, junk,
)  # fmt: skip


@given(
    st.binary(max_size=30) | (anything | damaged).map(lambda it: json.dumps(it).encode()), damaged
)
@settings(max_examples=300)
def test_any_note_gives_entries_or_problems_and_never_a_crash(content, other):
    try:
        note = parse_note(content)
    except Unreadable as error:
        assert str(error).startswith(("it ", "a key"))
        return
    for entry in entries_of(merge(note, other)) + entries_of(note):
        annotation = Annotation.of([entry])
        (region,) = regions_of(annotation, {it.key: GONE for it in annotation.origins}, Scoring())
        assert json.loads(json.dumps(region.to_json()))["id"] == entry.id


def is_kept_in(old, new):
    if isinstance(old, dict):
        return all(key in new and is_kept_in(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) <= len(new) and all(map(is_kept_in, old, new))
    return old == new


def act(dice, clone, text):
    """Does something at random. Returns the ids that the command acknowledged."""
    standing = [region["id"] for region in clone.listed()]
    action = dice.choice(["annotate", "flag", "flag", "amend", "rethink", "confirm", "retract"])
    if action == "annotate" or not standing:
        depends = ("--depends-on", "client.py:connect")
        return [
            clone.annotate("client.py", dice.choice(["connect", "publish"]), *depends, intent=text)
        ]
    target = dice.choice(standing)
    if action in ("confirm", "retract"):
        reply = clone.json(action, target, "--reason", text)
        return [it["correction"]["id"] for it in reply.get("confirmed") or reply["retracted"]]
    command = {
        "flag": ["flag", "--id", target, "--reason", text],
        "amend": ["correct", "HEAD", "--region", target, "--field", "intent", "--amend", text],
        "rethink": ["rethink", target, "--correct", "--reasoning", text, "--source", "s", "--set", f"intent={text}", "--cascade"],
    }[action]  # fmt: skip
    return [clone.json(*command)["correction"]["id"]]


@pytest.mark.parametrize("seed", range(3))
def test_three_clones_converge_with_every_acknowledged_write(origin, seed):
    dice, acknowledged = random.Random(seed), set()
    clones = [origin.clone(name) for name in ("ann", "bob", "cat")]
    for step in range(30):
        clone = dice.choice(clones)
        if dice.random() < 0.3:
            clone.cli("sync", *dice.choice([[], ["pull"], ["push"]]))
            continue
        before = clone.note() if clone.notes_tip else {}
        acknowledged.update(act(dice, clone, f"step {step}"))
        assert is_kept_in(before, clone.note())
    for clone in clones * 2:
        clone.cli("sync")
    first, *others = (clone.listed("--all") for clone in clones)
    assert others == [first, first]
    assert acknowledged <= {it["id"] for region in first for it in (region, *region["corrections"])}
