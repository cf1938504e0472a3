import re
import subprocess

from chronicle_lsp.actions.skill import Skill, skill

INSTALLED = ".claude/skills/chronicle/SKILL.md"


def quoted_commands(text):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    return [line for line in blocks.splitlines() if not line.startswith("#")]


def test_every_command_that_it_quotes_runs(broker):
    broker.commit({"src/net/pool.py": "SIZE = 4\n"})
    broker.git("mv", "client.py", "src")
    broker.commit()
    broker.git("remote", "add", "origin", str(broker.clone("hub", "--bare").path))
    text = broker.cli("skill")
    commands = quoted_commands(text)
    assert len(commands) == text.count("git chronicle ")  # None is quoted outside a block.

    for command in commands:
        command = command.replace("7c1e9a40b2d3", broker.connect)
        command = command.replace("3f9a2c1d07", broker.region(broker.connect)["commit"])
        command = command.replace("5b20d1c8e7f4", broker.reconnect)
        done = subprocess.run(command, shell=True, cwd=broker.path, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), command

    connect = broker.region(broker.connect)
    assert [it["action"] for it in connect["corrections"]] == ["flag", "rethink", "remove"]
    assert all(it["by_agent"] for it in connect["corrections"])
    assert broker.region(broker.reconnect)["retracted"]
    assert len(broker.listed("--by-agent")) == 1
    assert broker.json("status")["unsent"] == 0


def test_it_is_short_and_versioned(repo):
    printed = repo.json("skill")
    assert printed["version"] >= 1
    assert printed["text"].startswith("---\nname: chronicle\ndescription: ")
    assert len(printed["text"].split()) < 700


def install(repo, *arguments, **options):
    files = repo.json("skill", "--install", *arguments, **options)["files"]
    return {it["path"]: it["outcome"] for it in files}


def test_installing_twice_changes_nothing(repo):
    repo.write({"src/a.py": ""})
    assert install(repo, folder="src") == {INSTALLED: "installed"}
    assert repo.text(INSTALLED).startswith(repo.cli("skill"))
    repo.replace(INSTALLED, "\n", "\r\n")  # As a checkout on Windows has it.
    assert install(repo) == {INSTALLED: "unchanged"}


def test_it_goes_where_the_repositorys_agents_look(repo):
    repo.write({".agents/notes.md": ""})
    assert install(repo) == {".agents/skills/chronicle/SKILL.md": "installed"}
    assert install(repo, "--to", "tools") == {"tools/chronicle/SKILL.md": "installed"}


def test_an_older_version_is_updated_and_a_newer_one_kept(repo):
    for version, outcome in [(0, "updated"), (99, "newer")]:
        other = Skill(f'---\nmetadata:\n  version: "{version}"\n---\nOther advice\n').sealed
        repo.write({INSTALLED: other})
        assert install(repo) == {INSTALLED: outcome}
        assert repo.text(INSTALLED) == (other if outcome == "newer" else skill().sealed)


def test_edits_are_never_overwritten(repo):
    ours = skill().sealed
    for edited in (ours.replace("Keep to", "Obey"), ours + "Our own rule\n", "Someone's own\n"):
        repo.write({INSTALLED: edited})
        assert "has been edited" in repo.refused("skill", "--install")
        assert repo.text(INSTALLED) == edited


def test_it_writes_nothing_outside_the_repository(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.path / ".claude").symlink_to(tmp_path / "elsewhere")
    assert "outside the repository" in repo.refused("skill", "--install")
    assert not list((tmp_path / "elsewhere").iterdir())
