import json
import subprocess
from contextlib import chdir

from click.testing import CliRunner

from chronicle_lsp.cli.main import cli

NOTES_REF = "refs/notes/chronicle"


class Repo:
    """A real git repository, and the command line run inside it."""

    def __init__(self, path):
        self.path = path

    @classmethod
    def init(cls, path, *options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", *options)
        return repo.named("Pat")

    def named(self, name):
        self.git("config", "user.name", name)
        self.git("config", "user.email", f"{name.lower()}@example.com")
        return self

    def clone(self, name, *options):
        """A clone beside this one, made as over a network, so only reachable objects come."""
        target = self.path.parent / name
        self.git("clone", "--quiet", *options, self.path.as_uri(), str(target))
        return Repo(target).named(name.capitalize())

    def git(self, *arguments, stdin=None, check=True):
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, input=stdin, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Maps a path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def text(self, name):
        return (self.path / name).read_bytes().decode()

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.write({name: self.text(name).replace(old, new)})

    def commit(self, files=None, message="A change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    @property
    def notes_tip(self):
        return self.git("rev-parse", "--quiet", "--verify", NOTES_REF, check=False)

    def add_note(self, note, commit="HEAD"):
        """Writes a note as another tool would, replacing any that is there."""
        text = note if isinstance(note, str) else json.dumps(note, indent=2)
        blob = self.git("hash-object", "-w", "--stdin", stdin=text)
        self.git("notes", "--ref=chronicle", "add", "--force", "-C", blob, commit)

    def note(self, commit="HEAD"):
        return json.loads(self.git("notes", "--ref=chronicle", "show", commit))

    def all_objects(self):
        """The text of every object, reachable or not."""
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        return subprocess.run(command, cwd=self.path, capture_output=True).stdout.decode("latin-1")

    def run(self, *arguments, stdin=None, env=None, folder="."):
        """Runs the command line in this process. Returns click's `Result`."""
        with chdir(self.path / folder):
            return CliRunner().invoke(cli, arguments, input=stdin, env=env, catch_exceptions=False)

    def cli(self, *arguments, **options):
        """What a command that must succeed prints."""
        result = self.run(*arguments, **options)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--format", "json", **options))

    def refused(self, *arguments, **options):
        """The error of a command that must fail and leave the notes alone."""
        before = self.notes_tip
        result = self.run(*arguments, **options)
        assert result.exit_code == 1, result.output
        assert self.notes_tip == before
        assert "Internal error" not in result.stderr
        return result.stderr

    def annotate(self, *arguments, intent="Does its job", **options):
        return self.json("annotate", *arguments, "--intent", intent, **options)["id"]

    def read(self, *arguments):
        return self.json("read", *arguments)["regions"]

    def listed(self, *arguments):
        return self.json("list", *arguments)["regions"]

    def region(self, annotation_id, *arguments):
        (found,) = [it for it in self.listed("--all", *arguments) if it["id"] == annotation_id]
        return found

    def where(self, annotation_id, *arguments):
        """Such as `client.py:5-8 current`, or `gone`. Checks that `read` agrees with `list`."""
        region = self.region(annotation_id, *arguments)
        file, lines = region["file"], region["lines"]
        if file is None:
            return region["state"]
        (read,) = [it for it in self.read(file, *arguments) if it["id"] == annotation_id]
        assert (read["lines"], read["state"]) == (lines, region["state"])
        return f"{file}{':{start}-{end}'.format(**lines) if lines else ''} {region['state']}"
