"""The correction loop: its strategies, its limits and its exit status."""

import pytest

from tests.claims.shop import actions, push_down, repaired, statuses

UNFIXABLE = "The `Warehouse{0}` reserves stock [app/warehouse{0}.py:1-5].\n\n"


def corrected(repo, text, *arguments):
    repo.write({"doc.md": text})
    return repo.json("check", "--eval", "--correct", *arguments)


def test_a_perfect_report_needs_no_iteration(shop):
    report = corrected(shop, "`subtotal` adds up the `prices` [app/cart.py:6-8].\n")
    assert (report["corrections"], report["iterations"]) == ([], 0)
    assert report["findings"] == [
        {
            "document": "doc.md",
            "line": 1,
            "citation": "app/cart.py:6-8",
            "claim": "`subtotal` adds up the `prices`",
            "status": "ok",
            "reason": "The cited code has `subtotal`, `prices`.",
            "suggestion": None,
        }
    ]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("app/basket.py:1-2", "app/cart.py:11-15"),
        ("app/carts.py:12-14", "app/cart.py:12-14"),
        ("src/cart.py:11-15", "app/cart.py:11-15"),
        ("app/cart.py:200-210", "app/cart.py:11-15"),
        ("app/cart.py:0-0", "app/cart.py:11-15"),
        ("app/cart.py:6-8", "app/cart.py:11-15"),
        ("app/shipping.py:1-3", "app/cart.py:11-15"),
        ("app/shipping.py:total", "app/cart.py:total"),
    ],
)
def test_a_wrong_file_or_range_is_replaced(shop, wrong, right):
    report = corrected(shop, f"`total` applies the coupon [{wrong}].\n")
    assert shop.text("doc.md") == f"`total` applies the coupon [{right}].\n"
    assert [(it["action"], it["new_citation"]) for it in report["corrections"]] == [
        ("replaced_reference", right)
    ]
    assert (report["remaining_failures"], report["iterations"]) == (0, 1)


def test_a_range_that_runs_past_the_end_is_cut_short(shop):
    corrected(shop, "Rounds half up [app/cart.py:18-40].\n")
    assert repaired(shop) == "Rounds half up [app/cart.py:18-19].\n"


def test_an_ambiguous_search_only_suggests(shop):
    shop.commit({"app/quote.py": "def total(lines):\n    return sum(lines)\n"})
    text = "`total` adds things up [app/basket.py:40-50].\n"
    report = corrected(shop, text)
    assert (shop.text("doc.md"), actions(report)) == (text, ["no_change"])
    assert "app/cart.py:11-15 or app/quote.py:1-2" in report["findings"][0]["suggestion"]


def test_plain_words_are_searched_for_and_never_applied(shop):
    text = "The fee depends on the parcel's weight and zone [app/delivery.py:10-20].\n"
    report = corrected(shop, text)
    assert shop.text("doc.md") == text
    assert report["findings"][0]["suggestion"].startswith("Perhaps app/shipping.py:1-3")


def test_a_claim_is_rewritten_when_history_shows_a_rename(shop):
    shop.commit({"doc.md": "The subtotal comes from `subtotal` [app/cart.py:6-8].\n"})
    shop.replace("app/cart.py", "subtotal", "net_sum")
    push_down(shop)
    (fix,) = shop.json("check", "--dry-run")["corrections"]
    assert fix["action"] == "rewrote_claim"
    assert fix["new_claim_text"] == "The subtotal comes from `net_sum`"
    assert repaired(shop) == "The subtotal comes from `net_sum` [app/cart.py:9-11].\n"
    assert statuses(shop) == ["ok"]


def test_low_confidence_widens_to_the_symbol(shop):
    shop.write({"doc.md": "`discount_for` runs before `round_to_cents` [app/cart.py:13-13].\n"})
    assert statuses(shop) == ["low_confidence"]
    report = shop.json("check", "--correct")
    assert (actions(report), report["findings"][0]["status"]) == (["expanded_range"], "ok")
    assert "[app/cart.py:11-15]" in repaired(shop)


def test_three_failures_are_all_fixed(shop):
    report = corrected(
        shop,
        "`subtotal` sums [app/gone.py:1-2]. `total` taxes [app/cart.py:90-99].\n"
        "`shipping_cost` weighs [app/cart.py:1-1].\n",
        "--strict",
    )
    assert actions(report) == ["replaced_reference"] * 3
    assert statuses(shop) == ["ok"] * 3


@pytest.mark.parametrize(("limit", "iterations"), [((), 3), (("--max-iterations", "2"), 2)])
def test_unfixable_failures_end_at_the_limit(shop, limit, iterations):
    report = corrected(shop, UNFIXABLE.format(1), *limit)
    assert (report["iterations"], report["remaining_failures"]) == (iterations, 1)
    assert (actions(report), report["manual_review"]) == (["no_change"], False)


def test_fifteen_failures_go_to_a_person_at_once(shop):
    text = "`total` applies the coupon [app/basket.py:1-2].\n\n" * 15
    report = corrected(shop, text)
    assert (report["manual_review"], report["iterations"]) == (True, 0)
    assert (shop.text("doc.md"), report["remaining_failures"]) == (text, 15)
    assert shop.json("check", "--correct", "--max-failures", "15")["remaining_failures"] == 0


def test_moves_are_always_repaired_and_never_count(shop):
    shop.commit({"doc.md": "Sums [app/cart.py:6-8].\n\n" * 12})
    push_down(shop)
    assert not shop.json("check")["manual_review"]
    shop.write({"new.md": "".join(map(UNFIXABLE.format, range(11)))})
    report = shop.json("check", "--correct")
    assert (report["manual_review"], report["remaining_failures"]) == (True, 11)
    assert shop.text("doc.md") == "Sums [app/cart.py:9-11].\n\n" * 12


def test_strict_fails_on_what_is_left(shop):
    shop.write({"doc.md": UNFIXABLE.format(1)})
    assert shop.run("check", "--eval", "--correct").exit_code == 0
    assert shop.run("check", "--eval", "--correct", "--strict").exit_code == 1


def test_what_nothing_can_judge_is_shown_and_is_no_failure(shop):
    shop.write({"doc.md": "The design is elegant [app/cart.py:6-8].\n"})
    assert "doc.md:1: unverified: app/cart.py:6-8" in shop.cli("check", "--strict")


def test_each_citation_answers_for_its_own_part_of_a_sentence(shop):
    text = "`total` (app/cart.py:11-15) runs before `shipping_cost` (app/shipping.py:1-3).\n"
    assert [it["status"] for it in corrected(shop, text)["findings"]] == ["ok", "ok"]


def test_a_repository_without_commits_is_checked(repo):
    repo.write({"a.py": "def go():\n    pass\n", "doc.md": "`go` a.py:1-2, `stop` b.py:1\n"})
    assert statuses(repo) == ["ok", "invalid_reference"]


def test_a_new_report_that_uses_an_old_name_is_reworded(shop):
    shop.replace("app/cart.py", "subtotal", "net_sum")
    shop.commit()
    report = corrected(shop, "`subtotal` adds up the items [app/cart.py:6-8].\n", "--strict")
    assert actions(report) == ["rewrote_claim"]
    assert repaired(shop) == "`net_sum` adds up the items [app/cart.py:6-8].\n"


def test_a_symbol_that_plain_words_name_is_searched_for(shop):
    text = (
        "The total function applies the coupon [{}].\n\nThe main function adds [app/cart.py:7].\n"
    )
    corrected(shop, text.format("app/cart.py:100-120"), "--strict")
    assert shop.text("doc.md") == text.format("app/cart.py:11-15")


def test_a_range_is_not_widened_to_a_huge_symbol(repo):
    fields = "".join(f"    field_{n} = {n}\n" for n in range(300))
    repo.commit({"a.py": f"class Settings:\n{fields}"})
    text = "`field_1` and `field_299` differ [a.py:3-3].\n"
    assert "expanded_range" not in actions(corrected(repo, text))
    assert repo.text("doc.md") == text
