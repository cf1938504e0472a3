import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.editor import Editor
from tests.support.repo import Repo
from tests.support.samples import CLIENT, SUPERVISOR

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def sealed_world(tmp_path_factory, monkeypatch):
    """No test sees the machine's git config, or a repository that the tests are inside."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[init]\ndefaultBranch = main\n[gc]\nauto = 0\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "CHRONICLE_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(home.parent))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def repo(tmp_path):
    """An empty repository."""
    return Repo.init(tmp_path / "repo")


@pytest.fixture
def broker(repo):
    """Two committed files. `reconnect`'s annotation depends on `Client.connect`'s."""
    repo.commit({"client.py": CLIENT, "supervisor.py": SUPERVISOR})
    repo.connect = repo.annotate(
        "client.py", "Client.connect", "--constraint", "Drain the queue first", "--tag", "network",
        "--reasoning", "The broker drops early messages", intent="Opens the broker connection",
    )  # fmt: skip
    repo.reconnect = repo.annotate(
        "supervisor.py", "reconnect", "--depends-on", "client.py:Client.connect:it drains",
        intent="Reconnects without losing messages",
    )  # fmt: skip
    return repo


@pytest.fixture
def origin(repo):
    """A bare remote with the same two files, and no notes."""
    repo.commit({"client.py": CLIENT, "supervisor.py": SUPERVISOR})
    origin = repo.clone("origin", "--bare")
    origin.git("config", "uploadpack.allowFilter", "true")
    return origin


@pytest.fixture
def ann(origin):
    return origin.clone("ann")


@pytest.fixture
def bob(origin):
    return origin.clone("bob")


@pytest.fixture
async def start_editor():
    """Call it with a folder to get a client of a new server. All are stopped afterwards."""
    editors = []

    async def start(folder, **options):
        editors.append(await Editor.start(folder, **options))
        return editors[-1]

    yield start
    for editor in editors:
        await editor.stop()
