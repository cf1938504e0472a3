"""Finding what other tools overwrote, in the notes ref's own history and its reflog."""

from contextlib import suppress

from chronicle_lsp.git.notes_tree import overwritten_blobs
from chronicle_lsp.git.repository import Repository
from chronicle_lsp.model.values import Json
from chronicle_lsp.notes.document import MOST_BYTES, Unreadable
from chronicle_lsp.notes.merge import holds_our_work, merge, parse_note, parse_or_wrap, same_content
from chronicle_lsp.notes.reading import stored_entries
from chronicle_lsp.notes.shapes import ENTRY_ARRAYS
from chronicle_lsp.notes.store import Notes


def lost_entries(repository: Repository, notes: Notes) -> dict[str, Json]:
    """For each commit, a fragment with the annotations and corrections that its note has lost.

    An entry that another tool wrote and then replaced, with no correction, was that tool's to drop.
    """
    lost: dict[str, Json] = {}
    objects = repository.objects
    for commit, blob_id in overwritten_blobs(repository, notes.tree.tip) if notes.tree.tip else ():
        if (
            blob_id in notes.tree.blobs(commit).values()
            or (objects.size(blob_id) or 0) > MOST_BYTES
        ):
            continue
        with suppress(Unreadable):
            earlier, content = parse_note(objects.blob(blob_id) or b""), notes.content(commit)
            current = {} if content is None else parse_or_wrap(content)
            fragment = _worth_keeping(earlier)
            if fragment and not same_content(merge(current, fragment), current):
                if "schema" not in current:
                    header = {key: it for key, it in earlier.items() if key not in ENTRY_ARRAYS}
                    fragment = header | fragment
                lost[commit] = merge(lost.get(commit, {}), fragment)
    return lost


def _worth_keeping(note: Json) -> Json:
    fragment: Json = {}
    for entry in stored_entries(note):
        if holds_our_work(entry.stored):
            fragment.setdefault(entry.array, []).append(entry.stored)
    return fragment
