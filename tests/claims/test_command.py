"""What `check` reads and writes, its policy file, and its reports."""

import pytest

from chronicle_lsp.actions.checking.check import Check, check
from chronicle_lsp.actions.project import Project
from chronicle_lsp.errors import ChronicleError
from tests.claims.shop import push_down, statuses


@pytest.fixture
def rotten(shop):
    shop.commit({"doc.md": "Sums app/cart.py:6-8", "plans/old/a.md": "Sums app/cart.py:7\r\n"})
    push_down(shop)
    shop.commit()
    return shop


def test_a_dry_run_prints_a_diff_that_applies(rotten):
    result = rotten.run("check", "--dry-run", "--strict")
    assert (result.exit_code, rotten.git("status", "--porcelain")) == (1, "")
    patch = rotten.path.parent / "repairs.diff"
    patch.write_bytes(result.stdout_bytes)
    rotten.git("apply", str(patch))
    assert statuses(rotten) == ["ok", "ok"]


def test_paths_narrow_it_and_a_wrong_one_is_refused(rotten):
    assert len(statuses(rotten, "old", folder="plans")) == 1
    assert "no file or folder 'plan'" in rotten.refused("check", "plan")
    assert "outside the repository" in rotten.refused("check", "..")


@pytest.mark.parametrize("pattern", ["plans", "./plans/", "plans/**", "**/old/*.md", "*/a.md"])
def test_the_policy_skips_paths_unless_they_are_named(rotten, pattern):
    rotten.write({".chronicle.toml": f'\ufeff[check]\r\nskip = ["{pattern}"]\r\n'})
    assert [it["document"] for it in rotten.json("check")["findings"]] == ["doc.md"]
    assert statuses(rotten, "plans/old/a.md") == ["moved"]


def test_the_policy_sets_limits_and_options_override_them(shop):
    shop.write({".chronicle.toml": "[check]\nmax-failures = 0", "doc.md": "app/gone.py:1"})
    assert shop.json("check")["manual_review"]
    assert not shop.json("check", "--max-failures", "1")["manual_review"]


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("[check", "not valid TOML"),
        ('[check]\nskip = "a"', "a list of paths"),
        ("[check]".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_broken_policy_is_explained(shop, policy, said):
    shop.write({".chronicle.toml": policy})
    assert said in shop.refused("check")


def test_nothing_outside_the_repository_or_ignored_is_read(shop):
    outside = shop.path.parent / "secret.py"
    outside.write_text("def hidden_name():\n    pass\n")
    (shop.path.parent / "outside.md").write_text("app/gone.py:1")
    (shop.path / "link.py").symlink_to(outside)
    (shop.path / "link.md").symlink_to(shop.path.parent / "outside.md")
    (shop.path / "up").symlink_to(shop.path.parent)
    paths = ("../secret.py", "link.py", "up/secret.py", outside, "local.py")
    text = "\n\n".join(f"`hidden_name` is at {path}:1-2." for path in paths)
    shop.write({"doc.md": text, "local.py": outside.read_text(), ".gitignore": "local.py"})
    for _ in range(2):
        assert statuses(shop, "--correct") == ["invalid_reference"] * 4 + ["unverified"]
        assert shop.text("doc.md") == text
        shop.commit()


def test_a_tracked_file_that_became_a_link_is_neither_read_nor_written(rotten):
    outside = rotten.path.parent / "elsewhere"
    for name in ("app", "plans"):
        outside.mkdir(exist_ok=True)
        (rotten.path / name).rename(outside / name)
        (rotten.path / name).symlink_to(outside / name)
    (rotten.path / "link.md").symlink_to(outside / "plans/old/a.md")
    assert statuses(rotten, "--correct") == ["invalid_reference"]
    assert "outside the repository" in rotten.refused("check", "--correct", "link.md")
    assert (outside / "plans/old/a.md").read_bytes() == b"Sums app/cart.py:7\r\n"


def test_a_document_that_cannot_be_read_is_reported(shop):
    shop.write({"wide.md": "app/cart.py:7".encode("utf-16"), "long.md": "a.py:1 " * 9000})
    warnings = shop.json("check")["warnings"]
    assert [it.split()[0] for it in warnings] == ["long.md:1:", "wide.md"]


def test_a_document_that_is_edited_meanwhile_is_not_overwritten(rotten):
    project = Project.open(rotten.path)
    project.progress = lambda title, *_: "Repairing" in title and rotten.write({"doc.md": "Mine"})
    with pytest.raises(ChronicleError, match="changed while it was being checked"):
        check(project, Check(correct=True))
    assert rotten.text("doc.md") == "Mine"


def test_a_clone_without_its_notes_says_so_in_every_format(shop):
    clone = shop.clone("ci")
    for output in ("text", "json", "github", "markdown"):
        assert "have not been fetched" in clone.run("check", "--strict", "--format", output).output


def test_reports_keep_text_as_text(shop):
    shop.write({"a,b|<i>.md": "Sums app/gone.py:7 \x1b[2J\n"})
    github = shop.run("check", "--strict", "--format", "github").stdout.splitlines()
    assert github[0].startswith(
        "::error file=a%2Cb|<i>.md,line=1,title=chronicle%3A invalid reference::app/gone.py:7: "
    )
    assert r"| a,b\|\<i>.md:1 | invalid reference |" in shop.cli("check", "--format", "markdown")
    assert "\x1b" not in shop.cli("check")
