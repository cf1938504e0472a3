"""Each version of a file is parsed from the tree of the last, which must never show."""

from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from chronicle_lsp.source.text import Source

PIECES = [
    "def é():\n    return '🙂'",
    "class A:\n    def m(self):\n        pass",
    "    def extra(self):\n        pass",
    "@cached",
    "# A comment",
    'TEXT = """\ndef quoted(): pass\n"""',
    '"""',
    "x = (",
    "",
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda it: "\n".join(it).encode())
unseen_names = (f"fresh{number}.py" for number in count())


@given(st.lists(texts, min_size=2, max_size=5))
def test_an_outline_does_not_depend_on_what_was_parsed_before(versions):
    reused = [Source("same.py", text).outline for text in versions]
    fresh = [Source(next(unseen_names), text).outline for text in versions]
    assert [(it.symbols, it.has_errors) for it in reused] == [
        (it.symbols, it.has_errors) for it in fresh
    ]
