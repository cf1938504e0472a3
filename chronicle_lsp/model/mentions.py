"""The names and literals that a sentence mentions."""

import re

WORD = re.compile(r"\d+(?:\.\d+)+|\w+")

_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_QUOTED_WORD = re.compile(r"""(?<!\w)(["'])(\w+)\1(?!\w)""")
_CALL = re.compile(r"(\w+)\(\)")
# An ordinary word may be a variable by chance, so outside backticks only these shapes count.
_SHAPED_LIKE_CODE = re.compile(r"[^\W\d]\w*_\w+|_\w+|\w*[a-z][A-Z]\w*|\d+(?:\.\d+)*")
_TOO_COMMON = frozenset(
    {"0", "1", "self", "this", "if", "else", "for", "in", "is", "not", "return"}
)


def mentions(prose: str) -> list[str]:
    """The words of `prose` that can only be meant as code."""
    words = [word for span in _CODE_SPAN.findall(prose) for word in WORD.findall(span)]
    words += [word for _, word in _QUOTED_WORD.findall(prose)]
    words += _CALL.findall(prose)
    words += [word for word in WORD.findall(prose) if _SHAPED_LIKE_CODE.fullmatch(word)]
    return [word for word in dict.fromkeys(words) if word not in _TOO_COMMON]
