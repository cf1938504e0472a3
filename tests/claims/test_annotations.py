"""Annotations under `check`, and the gate for a branch."""

import pytest

from tests.claims.shop import CART, actions, push_down, statuses


def test_annotations_are_judged_by_their_state(shop):
    shop.annotate("app/cart.py", "subtotal", intent="Adds with `fsum`")
    shop.annotate("app/cart.py", "total")
    shop.annotate("app/cart.py", "round_to_cents")
    shop.annotate("app/shipping.py", "shipping_cost")
    shop.replace("app/cart.py", "math.fsum", "sum")
    shop.replace("app/cart.py", "(1 + TAX_RATE)", "(1 - TAX_RATE)")
    push_down(shop)
    shop.commit({"app/shipping.py": None})
    tip, report = shop.notes_tip, shop.json("check", "--correct")
    assert [it["status"] for it in report["findings"]] == ["not_supporting", "unverified", "ok"]
    assert (report["counts"]["gone"], report["remaining_failures"]) == (1, 1)
    assert "document" not in report["findings"][0]
    assert shop.notes_tip == tip


def test_a_rename_becomes_an_ordinary_correction_that_leaves_flags_open(shop):
    noted = shop.annotate(
        "app/cart.py", "subtotal", "--constraint", "Keep `prices` a list", intent="Sums `prices`"
    )
    shop.cli("flag", "--id", noted, "--reason", "Is it still exact?")
    shop.replace("app/cart.py", "prices", "costs")
    shop.commit()
    tip, planned = shop.notes_tip, shop.json("check", "--dry-run")
    assert shop.notes_tip == tip
    assert actions(shop.json("check", "--correct")) == actions(planned)
    region = shop.region(noted)
    assert (region["state"], region["current"]["intent"]) == ("current", "Sums `costs`")
    assert region["current"]["constraints"][0]["text"] == "Keep `costs` a list"
    assert "`prices` is now `costs`" in region["corrections"][-1]["correction_text"]
    assert region["corrections"][-1]["sources"]
    assert len(region["open_flags"]) == 1
    assert actions(shop.json("check", "--correct")) == ["no_change"]


@pytest.fixture
def branch(shop, monkeypatch):
    """main has a rotten citation, a sound one, and annotations, all older than the branch."""
    shop.commit({"doc.md": "Weighs app/shipping.py:2. Sums app/cart.py:6-8. Lost app/gone.py:1.\n"})
    push_down(shop, path="app/shipping.py")
    shop.commit()
    shop.taxed = shop.annotate("app/cart.py", "total", "--constraint", "Discount before tax")
    shop.rounds = shop.annotate("app/cart.py", "round_to_cents", "--constraint", "Half up")
    shop.git("switch", "--create", "feature")
    return shop


def test_a_branch_answers_only_for_what_it_made_doubtful(branch):
    branch.commit({"other.py": "x = 1\n"})
    push_down(branch, path="app/shipping.py")
    assert statuses(branch, "--since", "main", "--strict") == []
    push_down(branch)
    branch.commit({"new.md": "Lost app/lost.py:1.\n"})
    report = branch.json("check", "--since", "main")
    assert [it["citation"] for it in report["findings"]] == ["app/cart.py:6-8", "app/lost.py:1"]
    assert report["branch"]["constraints"] == []
    branch.cli("check", "--since", "main", "--correct")
    assert branch.text("doc.md").startswith("Weighs app/shipping.py:2. Sums app/cart.py:9-11.")


def test_constraints_on_touched_and_deleted_code_are_shown(branch):
    code = CART[: CART.index("def round_to_cents")].replace("1 + TAX", "1 - TAX")
    branch.commit({"app/cart.py": code})
    shown = branch.json("check", "--since", "main")["branch"]["constraints"]
    assert sorted((it["location"], it["change"], *it["constraints"]) for it in shown) == [
        ("app/cart.py:11-15", "touched", "Discount before tax"),
        ("app/cart.py:18-19", "deleted", "Half up"),
    ]
    for output in ("text", "github", "markdown"):
        assert "Half up" in branch.cli("check", "--since", "main", "--format", output)


def test_what_a_branch_brings_is_put_up_for_review(branch):
    branch.commit({"app/stock.py": "def reserve(item):\n    item.held += 1\n"})
    brought = branch.annotate("app/stock.py", "reserve", intent="Holds one unit")
    branch.cli("retract", branch.rounds, "--reason", "In my way")
    report = branch.json("check", "--since", "main")["branch"]
    assert [it["id"] for it in report["annotations"]] == [brought]
    assert [(it["target_id"], it["action"]) for it in report["corrections"]] == [
        (branch.rounds, "retract")
    ]
    for output in ("text", "github", "markdown"):
        shown = branch.cli("check", "--since", "main", "--format", output)
        assert "Holds one unit" in shown
        assert "In my way" in shown


def test_an_unknown_base_is_refused(branch):
    assert "'trunk' is not a commit" in branch.refused("check", "--since", "trunk")


def test_the_report_keeps_an_annotations_sentences_apart(shop):
    noted = shop.annotate("app/cart.py", "subtotal", "--constraint", "Be exact", intent="Sums")
    shop.cli("flag", noted, "--reason", "It rounds")
    report = shop.cli("check")
    assert "“Sums · Be exact”" in report
    assert "Flagged: It rounds. Confirm" in report
