"""Sets up .venv if need be, then runs the demo or the tests in it.

usage: python3 scripts/dev.py demo [FOLDER]
       python3 scripts/dev.py test [PYTEST ARGUMENTS]
       python3 scripts/dev.py setup
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def install(requirement: str) -> None:
    """Does nothing if it has been done since pyproject.toml last changed."""
    stamp, wanted = ENVIRONMENT / f"installed{requirement}", (ROOT / "pyproject.toml").read_text()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", flush=True)
    venv.create(ENVIRONMENT, with_pip=True)
    quietly = ["--quiet", "--disable-pip-version-check"]
    if subprocess.call([PYTHON, "-m", "pip", "install", *quietly, "-e", requirement], cwd=ROOT):
        sys.exit("pip could not install the project; its message is above.")
    stamp.write_text(wanted)


def main(task: str = "", *arguments: str) -> int:
    if task == "demo":
        install(".")
        return subprocess.call([str(PROGRAMS / "chronicle-lsp"), "demo", *arguments])
    if task not in ("test", "setup"):
        sys.exit(__doc__)
    install(".[dev]")
    pytest = [PYTHON, "-m", "pytest", "--numprocesses=auto", *arguments]
    return subprocess.call(pytest, cwd=ROOT) if task == "test" else 0


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this script must run to say so)
        sys.exit("chronicle-lsp needs Python 3.11 or later.")
    sys.exit(main(*sys.argv[1:]))
