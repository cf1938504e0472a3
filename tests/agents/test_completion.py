import shlex
import subprocess

import pytest

from tests.support.programs import require_program


def complete(repo, function, line):
    """What bash offers at the end of the line."""
    words = line.split(" ")
    script = f"""
        eval "$(chronicle-lsp completion bash)"
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        {function} {words[0]}
        echo "${{COMPREPLY[@]}}"
    """
    command = [require_program("bash"), "-c", script]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize(
    ("function", "line", "offered"),
    [
        ("_chronicle_lsp_completion", "chronicle-lsp ret", ["rethink", "retract"]),
        ("_git_chronicle", "git chronicle read --min", ["--min-confidence"]),
        ("_git_chronicle", "git chronicle read client.py Client.c", ["Client.connect"]),
        ("_git_chronicle", "git chronicle annotate supervisor.py ", ["reconnect"]),
        ("_git_chronicle", "git chronicle flag supervisor.py ", ["reconnect"]),
        ("_git_chronicle", "git chronicle annotate /outside.py ", []),
        ("_git_chronicle", "git chronicle schema no", ["note"]),
    ],
)
def test_bash(broker, function, line, offered):
    assert complete(broker, function, line) == offered


@pytest.mark.parametrize("command", ["history", "flag", "correct", "rethink", "confirm", "retract"])
def test_ids(broker, command):
    line = f"git chronicle {command} {broker.connect[:8]}"
    assert complete(broker, "_git_chronicle", line) == [broker.connect]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script_for_both_names(repo, shell):
    script = repo.cli("completion", shell)
    assert f"_CHRONICLE_LSP_COMPLETE={shell}_complete" in script
    assert f"_GIT_CHRONICLE_COMPLETE={shell}_complete" in script
