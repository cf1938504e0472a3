"""In each language: find a symbol by name, and follow it when it is moved and renamed."""

import pytest

from chronicle_lsp.model.values import Lines
from chronicle_lsp.placement.state import digest
from chronicle_lsp.placement.trail import TextTrail
from chronicle_lsp.source.text import Source

# A file with BODY where its functions go, a function with NAME and WORK, and that one's full name.
LANGUAGES = {
    "a.py": ("class A:\nBODY", "    def NAME(self):\n        WORK\n", "A.target"),
    "a.js": ("BODY", "export const NAME = (x) => {\n  WORK;\n};\n", "target"),
    "a.ts": ("class A {\nBODY}\n", "  NAME(x: number): void {\n    WORK;\n  }\n", "A.target"),
    "a.tsx": ("BODY", "function NAME(x: P) {\n  return <b>{WORK}</b>;\n}\n", "target"),
    "a.rs": ("impl<T> A<T> {\nBODY}\n", "    #[inline]\n    fn NAME(&self) {\n        WORK;\n    }\n", "A.target"),
    "a.go": ("package a\nBODY", "func (a *A) NAME() {\n\tWORK\n}\n", "A.target"),
    "A.java": ("class A {\nBODY}\n", "  @Override\n  void NAME() {\n    WORK;\n  }\n", "A.target"),
    "a.c": ("BODY", "static int *\nNAME(void) {\n  WORK;\n}\n", "target"),
    "a.cpp": ("BODY", "template <class T>\nT& A::NAME() {\n  WORK;\n}\n", "A.target"),
    "a.cs": ("class A {\nBODY}\n", "  void NAME()\n  {\n    WORK;\n  }\n", "A.target"),
    "a.rb": ("class A\nBODY\nend\n", "  def NAME\n    WORK\n  end\n", "A.target"),
    "a.php": ("<?php\nclass A {\nBODY}\n", "  function NAME() {\n    WORK;\n  }\n", "A.target"),
    "a.kt": ("class A {\nBODY}\n", "  fun NAME() {\n    WORK\n  }\n", "A.target"),
    "a.swift": ("struct A {\nBODY}\n", "  func NAME() {\n    WORK\n  }\n", "A.target"),
    "a.scala": ("object A {\nBODY}\n", "  def NAME() = {\n    WORK\n  }\n", "A.target"),
    "a.lua": ("BODY", "function A.NAME()\n  WORK\nend\n", "A.target"),
    "a.sh": ("BODY", 'NAME() {\n  echo "WORK"\n}\n', "target"),
}  # fmt: skip


@pytest.mark.parametrize("path", LANGUAGES)
def test_a_symbol_is_named_and_followed(path):
    file, function, name = LANGUAGES[path]

    def written(*functions):
        parts = [function.replace("NAME", it).replace("WORK", work) for it, work in functions]
        return Source(path, file.replace("BODY", "".join(parts)).encode())

    work, other = "send(queue, frame, retries, clock, peer, limit)", ("other", "draw(canvas)")
    old, new = written(("target", work), other), written(other, ("renamed", work))
    (symbol,) = old.outline.named("target")
    size, first = function.count("\n"), file[: file.index("BODY")].count("\n") + 1
    assert (symbol.qualified_name, symbol.lines) == (name, Lines(first, first + size - 1))
    assert TextTrail(old, symbol.lines).follow(new).lines == symbol.lines.shifted(size)


def test_what_pins_store_never_changes():
    """Pins in users' notes hold these hashes. Other values would call all their code changed."""
    text = b"class A:\n    # why\n    def f(self, x='a',):\n        return (x + 1)  # note\n"
    source = Source("a.py", text)
    assert source.line_hashes == ["fc056657", "4680892e", "2845e262", "c638ce4c"]
    assert (digest(source, Lines(3, 4)), digest(source, None)) == ("9edcdca9bc70", "f7a238e53014")
