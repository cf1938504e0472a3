import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / ".tools"


def missing(what):
    """Skips the test; or fails it in CI, which installs everything and sets REQUIRE_TOOLS."""
    reason = f"{what} is not installed; .ci/install-tools installs it"
    (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(reason)


def require_program(name):
    """The path of a program that .ci/install-tools put in .tools, or else of one on PATH."""
    installed = sorted(TOOLS.glob(f"*/bin/{name}"))
    return str(installed[0]) if installed else shutil.which(name) or missing(name)
