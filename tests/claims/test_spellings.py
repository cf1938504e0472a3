"""Citations as people write them, and what only looks like one."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronicle_lsp.claims.document import Document, encoded
from tests.claims.shop import CART, push_down, repaired, statuses

# Each number in braces is a line of app/cart.py.
SPELLINGS = """\
Bare app/cart.py:{6}-{8}, one line `app/cart.py:{7}`, brackets [app/cart.py:{6}-{8}].

Links [cart.py:{6}-{8}](../app/cart.py#L{6}-L{8}), [the sum](../app/cart.py#L{7}),
[cart.py:{6}-{8}](../app/cart.py#L{6}), [L{6}-L{8}](/app/cart.py#L{6}-L{8} "Title"),
[`cart.py:{7}`](../app/cart.py), [app/cart.py:{6}-{8}](), [line {7}](../app/cart.py:{7}),
<a href="../app/cart.py#L{7}">the sum</a> and [by reference][sum].

[sum]: ../app/cart.py#L{6}-L{8}

Lists `cart.py:{6}-{8}, {11}, {18}-{19}` and `cart.py:{6}`, `:{11}`; a dash cart.py:{6}–{8}.

Prose: `app/cart.py` (lines {6}-{8}), **cart.py** - Lines {11}-{15}, cart.py lines {6} to {8},
lines {18}-{19} of `cart.py`, cart.py:{11}+, cart.py (~line {12}) and cart.py#L{6}-L{8}.

Paths ../app/cart.py:{7}, ./app/cart.py:{7}, /home/pat/shop/app/cart.py:{7}, app\\cart.py:{7},
...art.py:{7}, _cart.py:{7}_, @app/cart.py:{7} and 见cart.py:{7}。

In `app/cart.py` the sum comes first (lines {6}-{8}).

- `app/cart.py`
  - The sum (lines {6}-{8})

| File | Line | What |
|---|---|---|
| `cart.py` | {6} | The sum |

> Quoted app/cart.py:{6}-{8}, and app/cart.py:{7} - 12 items at most

## In app/cart.py

Line {7} multiplies.
"""

LOOK_ALIKES = """\
Serve on localhost:3000, example.sh:8080 or api.example.com:443 at 12:00:00+02:00.
Use redis:7, Node.js:18, xs[1:5], 16:9 and https://example.com/app/cart.py:7.
Pasted: File "app/cart.py", line 7 and app/cart.py:7:5. Write src/foo/bar.ts:12.
[cart.py:6-8](https://github.com/pat/shop/blob/0123456789abcdef0123456789abcdef01234567/app/cart.py#L6-L8)
[cart.py:7](https://github.com/other/shop/blob/main/app/cart.py#L7) <!-- app/cart.py:7 -->

| File | Lines |
|---|---|
| app/cart.py | 19 |

```
app/cart.py:7
```

    app/cart.py:7

```markdown
```python
pass
```
app/cart.py:7
```
"""


def spelled(shift):
    return SPELLINGS.format(*range(shift, shift + 20))


def test_every_spelling_is_repaired_in_its_own_way(shop):
    shop.commit({"docs/doc.md": spelled(0)})
    assert set(statuses(shop)) == {"ok"}
    push_down(shop, 5)  # Some citations now take the numbers that others had.
    assert repaired(shop, document="docs/doc.md") == spelled(5)
    push_down(shop, 2)
    assert repaired(shop, document="docs/doc.md") == spelled(7)


def test_look_alikes_are_left_alone(shop):
    shop.commit({"doc.md": f"{LOOK_ALIKES}\nAnd then app/cart.py:7.\n", "docker/redis": "1\n" * 9})
    push_down(shop)
    assert statuses(shop) == ["moved"]
    assert repaired(shop) == f"{LOOK_ALIKES}\nAnd then app/cart.py:10.\n"


def test_fenced_blocks_are_checked_on_request(shop):
    shop.commit(
        {"doc.md": "```\napp/cart.py:7\n```\n", ".chronicle.toml": "[check]\nfenced = true"}
    )
    push_down(shop)
    assert repaired(shop) == "```\napp/cart.py:10\n```\n"


def test_a_link_to_this_repository_s_main_branch_is_repaired(shop):
    shop.git("remote", "add", "origin", "git@example.com:pat/shop.git")
    link = "[sum](https://example.com/pat/shop/blob/main/app/cart.py#L{})\n"
    shop.commit({"doc.md": link.format(7)})
    push_down(shop)
    assert repaired(shop) == link.format(10)


def test_a_new_path_keeps_each_spelling(shop):
    text = (
        "[{name}:6-8](../{path}#L6-L8), `{path}:7, 11`, `{name}:total`, @{path}:7, /home/pat/shop/{path}:7\n"
        "\nIn `{path}` the sum comes first (lines 6-8).\n"
    )
    shop.commit({"docs/doc.md": text.format(name="cart.py", path="app/cart.py")})
    shop.write({"app/cart.py": None, "lib/basket.py": CART})
    after = text.format(name="basket.py", path="lib/basket.py")
    assert repaired(shop, document="docs/doc.md") == after


@pytest.mark.parametrize(
    "path", ["app/[id]/page.py", "app/(shop)/+page.py", "Makefile", "é_b.py", "my app/a b.py"]
)
def test_unusual_paths(repo, path):
    repo.commit({path: CART, "doc.md": f"See `{path}:6-8`.\n"})
    push_down(repo, path=path)
    assert repaired(repo) == f"See `{path}:9-11`.\n"


def test_a_file_name_alone_stays_right_in_another_folder(shop):
    shop.commit({"doc.md": "Sums cart.py:6-8, or app/cart.py:7.\n"})
    shop.commit({"app/cart.py": None, "src/app/cart.py": CART})
    assert statuses(shop) == ["ok", "moved"]
    assert repaired(shop) == "Sums cart.py:6-8, or src/app/cart.py:7.\n"


def test_a_path_with_a_space_is_never_half_replaced(repo):
    repo.commit({"my app/cart.py": CART, "doc.md": "See `my app/cart.py:6-8`.\n"})
    repo.commit({"my app/cart.py": None, "lib/basket.py": CART})
    assert repaired(repo) == "See `my app/cart.py:6-8`.\n"
    assert "Cite lib/basket.py:6-8" in repo.cli("check")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# T\r\n\r\nSums 🛒 app/cart.py:{}  \r\nmore\r\n",
        "\ufeffapp/cart.py:{}",
        "# T\r\rSums app/cart.py:{}\r",
        "Caf\udce9\f\u2028\n\tapp/cart.py:{}\n\n\n",
    ],
)
def test_every_other_byte_stays(shop, text):
    shop.write({"doc.md": encoded(text.format(7))})
    (shop.path / "doc.md").chmod(0o755)
    shop.commit()
    push_down(shop)
    assert repaired(shop) == text.format(10)
    assert os.access(shop.path / "doc.md", os.X_OK)
    assert shop.git("ls-files").split() == ["app/cart.py", "app/shipping.py", "doc.md"]


def test_namesakes_are_told_apart_or_left_unverified(shop):
    shop.commit({"old/cart.py": "x = 1\n" * 9, "doc.md": "Sums cart.py:7.\n\nTaxes cart.py:14.\n"})
    assert statuses(shop) == ["unverified", "ok"]


PIECES = [
    *"[]()`*_|#:-–,.\\<>\n\r\t \0\ufeff",
    *(
        "app/cart.py",
        "cart.py:",
        "../",
        "#L",
        "L",
        "lines ",
        "](",
        "```",
        "\n\n",
        "| Line |\n|-|\n",
    ),
    *("0", "7", "11-15", "9" * 12, "total", "`total` ", "---\n", "git_commit: abcdef1\n", "- "),
]
MARKDOWN = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@settings(max_examples=600)
@given(MARKDOWN)
def test_any_text_is_read_and_its_positions_are_true(text):
    document = Document("doc.md", text)
    for citation in document.citations:
        assert 1 <= document.line_at(citation.span.start) <= len(text)
        for numbers in citation.numbers:
            assert citation.span.holds(numbers.span)
            assert (
                numbers.span.of(text).lstrip("0").startswith(str(numbers.lines.start).lstrip("0"))
            )


def test_any_text_gets_a_report_and_one_repair_is_enough(shop):
    @settings(max_examples=25)
    @given(MARKDOWN, MARKDOWN)
    def check(before, after):
        shop.write({"doc.md": encoded(f"{before} `total` app/cart.py:99 {after}")})
        shop.cli("check", "--correct")
        assert not shop.json("check", "--dry-run")["diff"]

    check()
