"""Running the git program."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from chronicle_lsp.errors import ChronicleError

TIMEOUT_SECONDS = 120

_ENVIRONMENT = {
    "GIT_LITERAL_PATHSPECS": "1",  # A path from a note is never a pattern.
    "GIT_NO_LAZY_FETCH": "1",  # A partial clone must not reach the network unasked.
    "GIT_OPTIONAL_LOCKS": "0",
    "LANGUAGE": "en",
}


class GitError(ChronicleError):
    pass


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    environment: Mapping[str, str] = {},
    check: bool = True,
    detached: bool = False,
    timeout: float = TIMEOUT_SECONDS,
) -> subprocess.CompletedProcess[bytes]:
    """Runs git. A `detached` one has no terminal, so nothing that it starts can prompt."""
    command = next(word for word in arguments if not word.startswith("-") and "=" not in word)
    try:
        finished = subprocess.run(
            ["git", "-C", folder, *arguments],
            input=stdin,
            capture_output=True,
            env={**os.environ, **_ENVIRONMENT, **environment},
            start_new_session=detached,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise GitError("git is not on PATH. Install git 2.36 or later.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git {command} did not finish in {timeout:.0f} seconds.") from None
    if check and finished.returncode:
        raise GitError(f"git {command} failed: {complaint(finished)}")
    return finished


def complaint(finished: subprocess.CompletedProcess[bytes]) -> str:
    said = finished.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
    return said or f"exit status {finished.returncode}"
