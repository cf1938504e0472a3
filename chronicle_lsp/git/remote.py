"""Talking to a remote. Refspecs go on our own command line, and nothing is ever forced on it."""

import os
import re
from collections.abc import Mapping, Sequence
from subprocess import CompletedProcess
from typing import NamedTuple, Self
from urllib.parse import quote

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.process import complaint
from chronicle_lsp.git.repository import DURABLY, NOTES_REF, Repository

ATTENDED_SECONDS = 3600
UNATTENDED_SECONDS = 120

_STAND_IN = "chronicle-sync"
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# An empty refmap, or a refspec left by git-chronicle would also overwrite our own notes ref.
_FETCH = [
    "fetch",
    "--quiet",
    "--refmap=",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-maintenance",
    "--no-filter",
]


class Advertised(NamedTuple):
    notes: str | None
    code: dict[str, str]
    """Every other ref, by name."""


def tracking_ref(remote: str) -> str:
    return f"refs/chronicle/remotes/{quote(remote, safe='')}"


def remote_branches(repository: Repository, remote: str) -> dict[str, str]:
    """The remote's branches as they were last fetched, by their names there, newest first."""
    prefix = f"refs/remotes/{remote}/"
    listing = ("for-each-ref", "--sort=-committerdate", "--format=%(refname) %(objectname)", prefix)
    pairs = map(str.split, repository.output(*listing).splitlines())
    return {f"refs/heads/{name.removeprefix(prefix)}": commit for name, commit in pairs}


class Remote:
    def __init__(
        self,
        repository: Repository,
        name: str,
        attended: bool,
        stand_in: Sequence[tuple[str, str]] = (),
    ) -> None:
        """`attended` lets git ask for a password. `stand_in` is the config of a copy to use."""
        self.repository, self.name = repository, name
        self._attended = attended
        self._address = _STAND_IN if stand_in else name
        self._environment = ({} if attended else _NO_PROMPTS) | _as_environment(stand_in)

    def for_pushing(self, config: Mapping[str, Sequence[str]]) -> list[Self]:
        """A copy of the remote for each address that pushes go to, without its refspecs.

        After a push, git moves whichever local ref a fetch refspec maps the pushed ref to.
        With git-chronicle's refspec that is our notes ref, and what was held back would be lost.
        """
        prefix = f"remote.{self.name}."
        kept = [
            (f"remote.{_STAND_IN}.{key.removeprefix(prefix)}", value)
            for key, values in config.items()
            if key.removeprefix(prefix) in ("receivepack", "uploadpack", "proxy", "vcs")
            for value in values
        ]
        urls = self.repository.output("remote", "get-url", "--push", "--all", "--", self.name)
        return [
            type(self)(
                self.repository,
                self.name,
                self._attended,
                [(f"remote.{_STAND_IN}.url", url), *kept],
            )
            for url in urls.splitlines()
        ]

    def advertised(self) -> Advertised:
        listed = os.fsdecode(self._ask("read", "ls-remote", "--", self._address).stdout)
        refs = {name: object_id for object_id, name in map(str.split, listed.splitlines())}
        code = {name: it for name, it in refs.items() if not name.startswith("refs/notes/")}
        return Advertised(refs.get(NOTES_REF), code)

    def fetch_notes(self, advertised: Advertised) -> str | None:
        """Brings the remote's notes to its tracking ref. A remote that has none is normal."""
        ref = tracking_ref(self.name)
        (known,) = self.repository.resolve(ref)
        if advertised.notes is None:
            if known:
                self.repository.run("update-ref", "-d", ref)
            return None
        if known != advertised.notes:
            self._ask("fetch from", *DURABLY, *_FETCH, "--", self._address, f"+{NOTES_REF}:{ref}")
        return self.repository.resolve(ref)[0]

    def fetch_missing_objects(self, commit: str) -> None:
        """A partial clone may have a notes commit without the notes in it."""
        walk = ("rev-list", "--objects", "--no-walk", "--missing=print", commit)
        listed = self.repository.output(*walk).splitlines()
        if missing := "".join(f"{line[1:]}\n" for line in listed if line.startswith("?")):
            fetch = (
                "-c",
                "fetch.negotiationAlgorithm=noop",
                *_FETCH,
                "--stdin",
                "--",
                self._address,
            )
            self._ask("fetch from", *fetch, stdin=missing.encode())

    def push_notes(self, commit: str) -> str | None:
        """Returns git's complaint if the remote did not take it."""
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        done = self._run("push", *options, "--", self._address, f"{commit}:{NOTES_REF}")
        if done.returncode:
            refusals = re.findall(r"(?m)^!\t\S+\t(.*)", os.fsdecode(done.stdout))
            return " ".join([*refusals, _without_credentials(complaint(done))])
        self.repository.run("update-ref", tracking_ref(self.name), commit)
        return None

    def _ask(self, verb: str, *arguments: str, stdin: bytes = b"") -> CompletedProcess[bytes]:
        done = self._run(*arguments, stdin=stdin)
        if done.returncode:
            hint = "" if self._attended else " If it needs a password, run `git chronicle sync`."
            said = _without_credentials(complaint(done)).splitlines()[0]
            raise ChronicleError(f"Cannot {verb} remote '{self.name}': {said}{hint}")
        return done

    def _run(self, *arguments: str, stdin: bytes = b"") -> CompletedProcess[bytes]:
        return self.repository.run(
            *arguments,
            stdin=stdin,
            check=False,
            environment=self._environment,
            detached=not self._attended,
            timeout=ATTENDED_SECONDS if self._attended else UNATTENDED_SECONDS,
        )


def _as_environment(config: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Config for one command. On its command line, other users could read a token in a URL."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config, first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment


def _without_credentials(message: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]+@", "", message)
