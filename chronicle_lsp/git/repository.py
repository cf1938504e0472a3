"""Finding a repository, and its configuration and refs."""

import hashlib
import os
import subprocess
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.process import complaint, run_git

if TYPE_CHECKING:
    from chronicle_lsp.git.objects import Objects

NOTES_REF = "refs/notes/chronicle"
DURABLY = ("-c", "core.fsync=committed,reference")


class NotARepository(ChronicleError):
    pass


class Repository:
    def __init__(self, git_dir: Path, common_dir: Path, work_tree: Path | None) -> None:
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.work_tree = work_tree

    @classmethod
    def discover(cls, folder: Path) -> Self:
        folder = folder.resolve()
        questions = ("--show-object-format", "--absolute-git-dir", "--git-common-dir")
        found = run_git(
            folder, "rev-parse", *questions, "--is-inside-work-tree", "--show-cdup", check=False
        )
        if found.returncode:
            if b"not a git repository" in found.stderr:
                raise NotARepository(f"{folder} is not in a git repository. Run this inside one.")
            raise ChronicleError(f"git cannot open {folder}: {complaint(found)}")
        hashing, git_dir, common_dir, inside, *up = os.fsdecode(found.stdout).split("\n")
        if hashing != "sha1":
            raise ChronicleError(
                f"This repository uses {hashing} object ids. chronicle reads only SHA-1 "
                "repositories, as libgit2 does."
            )
        work_tree = (folder / up[0]).resolve() if inside == "true" else None
        return cls(Path(git_dir), (folder / common_dir).resolve(), work_tree)

    def run(self, *arguments: str, **options: Any) -> subprocess.CompletedProcess[bytes]:
        location = [f"--git-dir={self.git_dir}"]
        if self.work_tree:
            location.append(f"--work-tree={self.work_tree}")
        return run_git(self.work_tree or self.git_dir, *location, *arguments, **options)

    def output(self, *arguments: str, **options: Any) -> str:
        return os.fsdecode(self.run(*arguments, **options).stdout).removesuffix("\n")

    @cached_property
    def objects(self) -> "Objects":
        # Imported late: pygit2 takes longer to load than a read that the index can answer.
        from chronicle_lsp.git.objects import Objects

        return Objects(self.common_dir / "objects")

    @property
    def data_dir(self) -> Path:
        """Where our own files live. Every worktree shares it."""
        return self.common_dir / "chronicle"

    def data_file(self, name: str) -> Path:
        """A file in `data_dir`, created if need be, and as shared as the git directory is."""
        path = self.data_dir / name
        if not path.exists():
            mode = self.common_dir.stat().st_mode
            for folder in (self.data_dir, path.parent):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    folder.chmod(mode & 0o7777)
            path.touch()
            path.chmod(mode & 0o666)
        return path

    def config(self) -> dict[str, list[str]]:
        """Every value of every key. Section and key names are in lower case."""
        values: dict[str, list[str]] = {}
        for item in self.output("config", "--list", "-z").split("\0")[:-1]:
            key, has_value, value = item.partition("\n")
            values.setdefault(key, []).append(value if has_value else "true")
        return values

    def resolve(self, *revisions: str) -> list[str | None]:
        """The commit that each revision names, or None."""
        asked = "".join(f"{' '.join(revision.split())}^{{commit}}\n" for revision in revisions)
        answers = self.output("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked))
        return [None if " " in answer else answer for answer in answers.splitlines()]

    def require_commit(self, revision: str) -> str:
        (commit,) = self.resolve(revision)
        if not commit:
            raise ChronicleError(f"'{revision}' is not a commit in this repository.")
        return commit

    def blob_id(self, commit: str, path: str) -> str | None:
        """Loads no pygit2, but uses it if it is there."""
        if "objects" in vars(self):
            item = self.objects.item(commit, path)
            return item.id if item and not item.is_folder else None
        listed = self.output("ls-tree", "-z", "--full-tree", commit, "--", path).split()
        return listed[2] if listed[1:2] == ["blob"] else None

    def swap_ref(self, ref: str, new: str, old: str | None) -> str | None:
        """Moves `ref` only if it is still at `old`. Returns git's complaint if it did not move."""
        patiently = ("-c", "core.filesRefLockTimeout=1000", "-c", "reftable.lockTimeout=1000")
        done = self.run(*DURABLY, *patiently, "update-ref", ref, new, old or "", check=False)
        return complaint(done) if done.returncode else None

    def ref_files(self) -> list[Path]:
        """One of these changes whenever HEAD, the notes or the configuration do."""
        branch = self.output("symbolic-ref", "--quiet", "HEAD", check=False)
        shared = (NOTES_REF, branch or "HEAD", "packed-refs", "reftable/tables.list", "config")
        own = ("HEAD", "reftable/tables.list")
        return [*(self.common_dir / it for it in shared), *(self.git_dir / it for it in own)]


def blob_id_of(content: bytes) -> str:
    header = b"blob %d\0" % len(content)
    return hashlib.sha1(header + content, usedforsecurity=False).hexdigest()
