"""How exactly and how quickly `git chronicle check` repairs a repository's citations.

    python benchmarks/citations.py REPOSITORY [FOLDER]

It works on a clone. The answers come from a second, plain method that shares no code with the
product: blame the citing line, take the cited lines at that commit, and look for that text now.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

CITATION = re.compile(r"([\w./@-]+\.[A-Za-z]\w*):(\d+)(?:[-–](\d+))?(?![\d:])")
PERMALINK = re.compile(r"\[[^\[\]]*\]\([^()]*/blob/[0-9a-f]{7,40}/[^()]*\)")
RUNS = 3


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True)
    return done.stdout.decode(errors="replace")


def check(clone, *arguments):
    command = (sys.executable, "-m", "chronicle_lsp", "check", "--format", "json", *arguments)
    return json.loads(run(clone, *command))


@cache
def paths_at(clone, commit):
    return run(clone, "git", "ls-tree", "-r", "-z", "--name-only", commit).split("\0")


@cache
def lines_at(clone, commit, path):
    text = run(clone, "git", "show", f"{commit}:{path}")
    return [line.strip() for line in text.removesuffix("\n").split("\n")] if text else []


@cache
def renamed_since(clone, commit):
    listing = ("diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", commit, "HEAD")
    fields = run(clone, "git", *listing).split("\0")[:-1]
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def means(written, path):
    return f"/{path}".endswith(f"/{written}") or written.endswith(f"/{path}")


def expected(clone, commit, written, start, end):
    """What became of the cited text, and the file and lines that it is on now if it is unchanged."""
    paths = paths_at(clone, commit)
    fitting = [written] if written in paths else [it for it in paths if means(written, it)]
    if len(fitting) != 1 or not 1 <= start <= end <= len(lines_at(clone, commit, fitting[0])):
        return "did not resolve when written", None
    path = renamed_since(clone, commit).get(fitting[0], fitting[0])
    text, now = lines_at(clone, commit, fitting[0])[start - 1 : end], lines_at(clone, "HEAD", path)
    if now[start - 1 : end] == text and means(written, path):
        return "still right", (path, start, end)
    places = [at for at in range(len(now)) if now[at : at + len(text)] == text]
    if len(places) == 1:
        return "moved unchanged", (path, places[0] + 1, places[0] + len(text))
    return "moved unchanged, to one of several copies" if places else "edited or deleted", None


def cited(found):
    return int(found[2]), int(found[3] or found[2])


def score(clone, document):
    """Yields each citation's kind, what the repair did to it, and where it is."""
    before = run(clone, "git", "show", f"HEAD:{document}").split("\n")
    after = (clone / document).read_bytes().decode(errors="replace").split("\n")
    blamed = run(clone, "git", "blame", "-l", "-s", "--root", "HEAD", "--", document).split("\n")
    header = "\n".join(before[:20]) if before[0].strip() == "---" else ""
    named = re.search(r"^git_commit: \W?([0-9a-f]{7,40})", header, re.M)
    named = named[1] if named and any(paths_at(clone, named[1])) else None
    in_fence = False
    for number, (old, new, blame) in enumerate(zip(before, after, blamed, strict=False), 1):
        in_fence ^= old.lstrip().startswith("```")
        old, new = PERMALINK.sub("", old), PERMALINK.sub("", new)
        pairs = zip(CITATION.finditer(old), CITATION.finditer(new), strict=False)
        for was, now in () if in_fence else pairs:
            kind, place = expected(clone, named or blame[:40], was[1], *cited(was))
            outcome = "left alone" if was[0] == now[0] else "changed"
            if kind == "moved unchanged" and means(now[1], place[0]) and cited(now) == place[1:]:
                outcome = "repaired exactly"
            yield kind, outcome, f"{document}:{number}: {was[0]} -> {now[0]}, expected {place}"


def seconds(work):
    """The best of a few runs: elapsed time, and CPU time with that of child processes."""
    times = []
    for _ in range(RUNS):
        cpu, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        work()
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
        times.append((time.perf_counter() - started, used))
    return [min(column) for column in zip(*times, strict=True)]


def measure(clone, folder, verbose):
    tracked = run(clone, "git", "ls-files", "-z", "--", folder).split("\0")
    documents = [path for path in tracked if path.endswith(".md")]
    blaming = seconds(lambda: [run(clone, "git", "blame", "--", it) for it in documents])
    print(f"git blame of {len(documents)} documents: {blaming[0]:.2f} s, CPU {blaming[1]:.2f} s")
    for options in ((), ("--dry-run",)):
        elapsed, cpu = seconds(lambda options=options: check(clone, folder, *options))
        ratios = f"{elapsed / blaming[0]:.1f}x, CPU {cpu / blaming[1]:.1f}x"
        print(f"{' '.join(['check', *options])}: {elapsed:.2f} s, CPU {cpu:.2f} s ({ratios})")
    print("before:", check(clone, folder)["counts"])
    print("after: ", check(clone, folder, "--correct")["counts"])

    scored = [row for document in documents for row in score(clone, document)]
    for (kind, outcome), count in sorted(Counter(row[:2] for row in scored).items()):
        print(f"{count:6}  {kind}: {outcome}")
    for kind, outcome, where in scored if verbose else ():
        if (kind, outcome) == ("still right", "changed") or (
            kind == "moved unchanged" and outcome != "repaired exactly"
        ):
            print(f"{kind}, {outcome}: {where}")

    print("repairs by a second run:", repairs(check(clone, folder, "--correct")))
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    run(clone, "git", *identity, "commit", "--all", "--message", "Repair citations")
    print("repairs after committing:", repairs(check(clone, folder, "--correct")))


def repairs(report):
    return sum(it["action"] != "no_change" for it in report["corrections"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("folder", nargs="?", default=".")
    parser.add_argument("--verbose", action="store_true", help="list every disagreement")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch) / "clone"
        subprocess.run(["git", "clone", "--quiet", options.repository, clone], check=True)
        measure(clone, options.folder, options.verbose)


if __name__ == "__main__":
    main()
