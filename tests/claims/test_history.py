"""Citations judged by the commit that wrote them."""

import pytest

from tests.claims.shop import CART, SHIPPING, push_down, repaired, statuses

DOC = "# Cart\n\nThe sum is exact (app/cart.py:6-8), so cents are never lost.\n"
ROUNDING = CART[CART.index("def round_to_cents") :]


def test_rewording_rewrapping_and_renaming_keep_the_origin(shop):
    shop.commit({"doc.md": DOC})
    push_down(shop)
    shop.commit()
    shop.commit({"doc.md": "# Carts\n\nNo cent is lost, as\napp/cart.py:6-8\nadds exactly.\n"})
    shop.git("mv", "doc.md", "guide.md")
    shop.commit()
    shop.replace("guide.md", "adds exactly", "sums with care")
    assert "\napp/cart.py:9-11\nsums with care" in repaired(shop, document="guide.md")


@pytest.mark.parametrize("commit", [True, False])
def test_a_paragraph_that_moves_to_another_document_keeps_its_origin(shop, commit):
    shop.commit({"doc.md": DOC, "guide.md": "# Guide\n"})
    push_down(shop)
    shop.commit()
    (shop.commit if commit else shop.write)({"doc.md": "# Cart\n", "guide.md": f"# Guide\n\n{DOC}"})
    assert statuses(shop) == ["moved"]


def test_a_list_that_takes_its_own_numbers_is_repaired_once(shop):
    item = "- app/cart.py:{}\n"
    shop.commit({"doc.md": "".join(map(item.format, (11, 12, 13, 14)))})
    push_down(shop, 1)
    assert repaired(shop) == "".join(map(item.format, (12, 13, 14, 15)))
    shop.commit({"doc.md": "".join(map(item.format, (7, 12, 13, 14, 15)))})
    assert statuses(shop) == ["ok"] * 5


def test_a_citation_added_later_has_its_own_origin(shop):
    shop.commit({"doc.md": "Sources: app/cart.py:6-8\n"})
    push_down(shop)
    shop.commit({"doc.md": "Sources: app/cart.py:14-18, app/cart.py:6-8\n"})
    assert repaired(shop) == "Sources: app/cart.py:14-18, app/cart.py:9-11\n"


def test_the_origin_is_found_through_a_merge(shop):
    shop.commit({"doc.md": "Intro\n" + "\nText\n" * 5})
    shop.git("switch", "--create", "docs")
    shop.commit({"doc.md": shop.text("doc.md") + f"\n{DOC}"})
    shop.git("switch", "main")
    push_down(shop)
    shop.replace("doc.md", "Intro", "Introduction")
    shop.commit()
    shop.git("merge", "docs")
    assert "app/cart.py:9-11" in repaired(shop)


@pytest.mark.parametrize("commit", [True, False])
def test_front_matter_names_the_origin_until_a_repair(shop, commit):
    text = f"---\ngit_commit: {shop.head[:9]}\n---\n\n`subtotal` sums (app/cart.py:6-8).\n"
    push_down(shop)
    shop.commit()
    (shop.commit if commit else shop.write)({"doc.md": text})
    assert repaired(shop) == text.replace(":6-8", ":9-11")


def test_an_uncommitted_repair_follows_a_second_move(shop):
    shop.commit({"doc.md": DOC})
    push_down(shop)
    shop.commit()
    shop.cli("check", "--correct")
    push_down(shop, 2)
    assert ":11-13" in repaired(shop)


@pytest.mark.parametrize(("cited", "after"), [("6-8", "11-13"), ("7", "10")])
def test_a_second_uncommitted_move_is_repaired_or_pointed_out(shop, cited, after):
    shop.commit({"doc.md": DOC.replace("6-8", cited)})
    push_down(shop)
    shop.cli("check", "--correct")
    push_down(shop, 2)
    assert "app/cart.py:1" in shop.json("check")["findings"][0]["reason"].partition("now at")[2]
    assert repaired(shop) == DOC.replace("6-8", after)


@pytest.mark.parametrize("lines", ["18-19", "12-14"])
def test_a_citation_that_someone_repointed_is_not_moved_back(shop, lines):
    shop.commit({"doc.md": DOC})
    shop.replace("doc.md", "6-8", lines)
    assert f":{lines}" in repaired(shop)


def test_code_is_followed_into_another_file(shop):
    shop.commit(
        {"doc.md": "Rounds half up (app/cart.py:18-19), as `cart.py:round_to_cents` does.\n"}
    )
    shop.replace("app/cart.py", ROUNDING, "from money import round_to_cents\n")
    shop.write({"app/money.py": f"import math\n\n\n{ROUNDING}"})
    assert (
        repaired(shop) == "Rounds half up (app/money.py:4-5), as `money.py:round_to_cents` does.\n"
    )


def test_a_list_whose_items_part_ways_is_left_to_a_person(shop):
    shop.commit({"doc.md": "See app/cart.py:6-8, 18-19.\n"})
    shop.replace("app/cart.py", ROUNDING, "")
    shop.write({"app/shipping.py": f"{SHIPPING}\n\n{ROUNDING}"})
    push_down(shop)
    assert repaired(shop) == "See app/cart.py:9-11, 18-19.\n"
    assert "Cite app/shipping.py:6-7 separately" in shop.cli("check")


def test_a_renamed_symbol_is_respelled(shop):
    shop.commit(
        {"doc.md": "See `app/cart.py:subtotal`. In `subtotal`, app/cart.py:7 multiplies.\n"}
    )
    shop.replace("app/cart.py", "subtotal", "net_sum")
    assert repaired(shop) == "See `app/cart.py:net_sum`. In `net_sum`, app/cart.py:7 multiplies.\n"


def test_a_second_rename_is_followed_too(shop):
    shop.commit({"doc.md": "It is kept in `prices` (app/cart.py:6-8).\n"})
    for old, new in (("prices", "costs"), ("costs", "amounts")):
        shop.replace("app/cart.py", old, new)
        assert repaired(shop) == f"It is kept in `{new}` (app/cart.py:6-8).\n"


@pytest.mark.parametrize(("old", "new"), [("fsum", "prod"), ("100", "1000")])
def test_a_change_of_behaviour_is_not_written_into_the_claim(shop, old, new):
    text = "It uses `fsum` (app/cart.py:6-8). It scales by 100 (app/cart.py:18-19).\n"
    shop.commit({"doc.md": text})
    shop.replace("app/cart.py", old, new)
    assert sorted(statuses(shop)) == ["not_supporting", "ok"]
    assert repaired(shop) == text


def test_edited_code_is_unverified_and_reformatted_code_is_fine(shop):
    shop.commit({"doc.md": "Sums (app/cart.py:6-8). Rounds (app/cart.py:18-19).\n"})
    shop.replace("app/cart.py", "item.price * item.count", "item.price*item.count")
    shop.replace("app/cart.py", "+ 0.5", "+ 0.49")
    assert statuses(shop) == ["ok", "unverified"]
    push_down(shop)
    assert statuses(shop, "--correct") == ["ok", "unverified"]


def test_deleted_code_is_never_pointed_at_other_code(shop):
    text = "Sums (app/cart.py:6-8). Weighs (app/shipping.py:1-3).\n"
    shop.commit({"doc.md": text})
    shop.write({"app/shipping.py": None, "app/cart.py": CART[CART.index("def total") :]})
    assert statuses(shop) == ["not_supporting", "invalid_reference"]
    assert repaired(shop) == text


def test_a_committed_citation_whose_code_is_unchanged_is_never_touched(shop):
    text = "`total` taxes (app/cart.py:6-8). All of it is app/cart.py:1-20.\n"
    shop.commit({"doc.md": text})
    assert statuses(shop) == ["unverified", "ok"]
    assert repaired(shop) == text


def test_a_plan_committed_with_its_change_cites_the_code_before_it(shop):
    plan = "Move the rounding (app/cart.py:18-19).\n"
    shop.replace("app/cart.py", ROUNDING, "")
    shop.commit({"doc.md": plan, "app/money.py": ROUNDING})
    assert repaired(shop) == "Move the rounding (app/money.py:1-2).\n"


def test_lines_whose_file_is_a_guess_need_a_name_to_bear_it_out(shop):
    text = "Much has been said about app/cart.py in the past.\n\n`subtotal` is on lines {}.\n\n"
    shop.commit({"doc.md": f"{text.format('6-8')}The poem's lines 6-8 rhyme.\n"})
    push_down(shop)
    assert repaired(shop) == f"{text.format('9-11')}The poem's lines 6-8 rhyme.\n"


def test_a_shallow_clone_says_that_it_cannot_tell(shop):
    shop.commit({"doc.md": DOC})
    push_down(shop)
    shop.commit()
    report = shop.clone("ci", "--depth=1").json("check", "--correct")
    assert [it["status"] for it in report["findings"]] == ["unverified"]
    assert any("git fetch --unshallow" in warning for warning in report["warnings"])


def test_a_link_s_text_is_part_of_its_claim(shop):
    shop.commit({"doc.md": "First [`subtotal`](app/cart.py#L6-L8) runs.\n"})
    shop.replace("app/cart.py", "subtotal", "net_sum")
    push_down(shop)
    assert repaired(shop) == "First [`net_sum`](app/cart.py#L9-L11) runs.\n"


def test_a_renamed_constant_is_respelled_and_a_deleted_one_fails(shop):
    shop.commit({"doc.md": "See app/cart.py:TAX_RATE.\n"})
    shop.replace("app/cart.py", "TAX_RATE", "VAT_RATE")
    assert repaired(shop) == "See app/cart.py:VAT_RATE.\n"
    shop.replace("app/cart.py", "VAT_RATE = 0.2\n", "")
    shop.replace("app/cart.py", "VAT_RATE", "0.2")
    assert statuses(shop) == ["invalid_reference"]


@pytest.mark.parametrize("is_older", [False, True])
def test_a_symbol_rewritten_elsewhere_is_found_unless_it_was_there_before(shop, is_older):
    text = "`shipping_cost` prices a parcel (app/shipping.py:1-3).\n"
    rewritten = {"app/post.py": "def shipping_cost(order):\n    return CARRIER.quote(order.id)\n"}
    shop.commit({"doc.md": text} | (rewritten if is_older else {}))
    shop.commit({"app/shipping.py": None} | rewritten)
    assert repaired(shop) == (text if is_older else text.replace("shipping.py:1-3", "post.py:1-2"))


def test_a_range_whose_parts_were_reordered_is_not_repaired_unseen(shop):
    text = "The arithmetic is in app/cart.py:6-19.\n"
    shop.commit({"doc.md": text})
    head, first, second, third = CART.split("\n\n\n")
    shop.write({"app/cart.py": "\n\n\n".join([head, third.strip(), first, second]) + "\n"})
    assert statuses(shop) == ["low_confidence"]
    assert repaired(shop) == text


def test_front_matter_decides_when_its_lines_are_still_right(shop):
    text = f"---\ngit_commit: {shop.head}\n---\n\n`TAX_RATE` comes before app/cart.py:6.\n"
    push_down(shop)
    shop.commit({"doc.md": text})
    shop.commit({"app/cart.py": CART})
    assert repaired(shop) == text


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("`TAX_RATE` is 0.2 (app/cart.py:3).\n", "import math\n\nTAX_RATE = 0.2", "TAX_RATE = 0.25"),
        ("`total` takes off the coupon (app/cart.py:13).\n", "    amount -= coupon.discount_for(amount)\n", ""),
        ("Rename `subtotal` to `net_sum` (app/cart.py:6-8).\n", "subtotal", "net_sum"),
    ],
)  # fmt: skip
def test_no_repair_makes_a_claim_that_stopped_being_true_pass(shop, text, old, new):
    shop.commit({"doc.md": text})
    shop.replace("app/cart.py", old, new)
    assert repaired(shop) == text
    assert statuses(shop) == ["not_supporting"]


@pytest.mark.parametrize(
    ("old", "new", "is_rename"),
    [("items", "goods", True), ("Basket", "Order", False), ("md5", "sha256", False)],
)
def test_a_parameter_is_renamed_and_its_type_or_default_is_replaced(repo, old, new, is_rename):
    text = "It takes `{}` (sign.py:1-2).\n"
    code = "def sign(items: Basket, method=md5):\n    return method(serialised(items)).digest()\n"
    repo.commit({"sign.py": code, "doc.md": text.format(old)})
    repo.replace("sign.py", old, new)
    assert repaired(repo) == text.format(new if is_rename else old)


def test_a_whole_file_and_a_block_that_grew_at_the_end_are_followed(repo):
    exports = "export default {\n  loadWorkspace,\n  saveWorkspace,\n  closeWorkspace,\n}\n"
    repo.commit({"a.js": f"setUpEverything()\n{exports}", "doc.md": "See a.js:1-6 and a.js:2-6.\n"})
    repo.replace("a.js", "}\n", "  theme,\n}\nrun()\n")
    assert repaired(repo) == "See a.js:1-8 and a.js:2-7.\n"


def test_a_document_is_not_made_to_cite_its_own_quotation(shop):
    rule = "Every price is rounded half up, to the nearest cent.\n"
    shop.commit({"rules.md": f"# Rules\n\n{rule}"})
    text = f"---\ngit_commit: {shop.head}\n---\n\nFrom rules.md:3:\n\n{rule}"
    shop.commit({"doc.md": text, "rules.md": "# Rules\n"})
    assert repaired(shop) == text


@pytest.mark.parametrize(("start", "end"), [(18, 19), (13, 40)])
def test_a_committed_range_is_cut_short_only_if_it_starts_at_a_symbol(shop, start, end):
    shop.commit({"doc.md": f"Rounds half up (app/cart.py:{start}-40).\n"})
    assert repaired(shop) == f"Rounds half up (app/cart.py:{start}-{end}).\n"


def test_a_file_label_names_the_file_for_the_lines_under_it(shop):
    text = (
        "**File**: `app/cart.py`\n**Changes**: make the sums a little easier to follow\n\n"
        "- Split the product (line {})\n- Drop the note (lines 90-95) about `shipping.py`\n"
    )
    shop.commit({"doc.md": text.format(7)})
    push_down(shop)
    assert statuses(shop) == ["moved"]
    assert repaired(shop) == text.format(10)


def test_a_repair_that_front_matter_would_repeat_waits_for_a_commit(shop):
    text = f"---\ngit_commit: {shop.head}\n---\n\n`total` starts at app/cart.py:11.\n"
    push_down(shop, 2)
    shop.commit()
    shop.write({"doc.md": text})
    assert "Commit the document first" in shop.cli("check", "--correct")
    assert shop.text("doc.md") == text
    shop.commit()
    assert repaired(shop) == text.replace(":11.", ":13.")


def test_a_range_to_the_end_is_left_alone_when_the_file_grows(shop):
    text = "Rounds half up (app/cart.py:18-20).\n"
    shop.commit({"doc.md": text})
    shop.write({"app/cart.py": f"{CART}\n\n{SHIPPING}"})
    assert (statuses(shop), repaired(shop)) == (["ok"], text)


@pytest.mark.parametrize("was_ours", [True, False])
def test_an_imported_name_is_renamed_only_if_the_repository_defined_it(repo, was_ours):
    text, definition = "It calls `{}` (sign.py:3-4).\n", "def {}(data):\n    return data\n"
    code = "from hashing import weak_hash\n\ndef sign(items):\n    return weak_hash(serialised(items))\n"
    ours = {"hashing.py": definition.format("weak_hash")} if was_ours else {}
    repo.commit({"sign.py": code, "doc.md": text.format("weak_hash")} | ours)
    repo.annotate("sign.py", "sign", intent="Calls `weak_hash`")
    repo.replace("sign.py", "weak_hash", "quick_hash")
    repo.commit({"hashing.py": definition.format("quick_hash")})
    assert repaired(repo) == text.format("quick_hash" if was_ours else "weak_hash")
    assert statuses(repo) == ["ok" if was_ours else "not_supporting"] * 2
