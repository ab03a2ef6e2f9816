"""Usage: python3 tools/benchmark/sweep.py CHECKOUT [LOSSES [HARMLESS [SEED]]]
       python3 tools/benchmark/sweep.py listing

Sweeps a made-up commitfest, and then sweeps it again. No workload is given. The entries are losses planted in random
functions that the library reaches (5), harmless changes (28), and 7 that do not apply, do not build, crash or hang.
A loss is sized to add 20% to the workload that calls its function most often.

"listing" needs no PostgreSQL. It times a sweep that has no budget to build anything, and so only reads the branches and
writes the dashboard, for 300 and for 3,000 branches with loose refs.
"""

import collections
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

from bench import FUNCTION, HERE, PGJOUST, Bench, bench, busy_loop, row

SORT = ("src/backend/executor/nodeSort.c", "ExecSort")
HASH = ("src/backend/executor/nodeHash.c", "MultiExecHash")
FAULTS = [("does not build", SORT, "no_such_type x;\n"), ("does not build", HASH, "return (;\n"),
          ("crashes", SORT, "*(volatile int *) 8 = 0;\n"), ("crashes", HASH, "abort();\n"),
          ("hangs", HASH, "for (volatile int i = 1; i;) {}\n")]
DEAD_CODE = "{ static volatile int never; if (never) abort(); }\n"


class Function(NamedTuple):
    file: str
    name: str
    workload: Optional[str]  # that calls it most often
    calls: float


def functions(work: Bench, seed: int) -> Iterator[Function]:
    """The server's functions in a random order, each with what `pgjoust reach` says of it."""
    found = [(str(path.relative_to(work.repo)), name) for path in sorted(work.repo.glob("src/backend/**/*.c"))
             for name, count in collections.Counter(FUNCTION.findall(path.read_text(errors="replace"))).items()
             if count == 1]
    random.Random(seed).shuffle(found)
    for file, name in found:
        patch = work.patch_function("probe", file, name, DEAD_CODE)
        text = work.call(PGJOUST, "reach", patch, "--repo", work.repo, "--sandbox", "on", "--db", work.db)
        first = re.search(r"(?s); (\S+) runs it most often.*\.c:\d+ \S+ ([\d.]+)", " ".join(text.split()))
        yield Function(file, name, first[1] if first else None, float(first[2]) if first else 0)


class Commitfest:
    def __init__(self, work: Bench) -> None:
        self.work, self.path = work, work.folder / "commitfest"
        self.expected: dict[int, str] = {}
        work.call("git", "clone", "-q", "--shared", work.repo, self.path)
        self.base = self.git("rev-parse", "HEAD")

    def git(self, *arguments: object) -> str:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
        return self.work.call("git", "-C", self.path, *identity, *arguments).strip()

    def add(self, expected: str, title: str, patch: Path, base: Optional[str] = None) -> None:
        """Makes a branch as cfbot does."""
        number, base = len(self.expected) + 1, base or self.base
        self.git("checkout", "-q", "--detach", base)
        self.git("apply", patch)
        self.git("commit", "-qam", title)
        merge = self.git("commit-tree", "HEAD^{tree}", "-p", base, "-p", "HEAD", "-m", f"[CF {number}] v1 - {title}")
        self.git("branch", f"cf/{number}", merge)
        self.expected[number] = expected

    def add_stale(self, file: str, function: str) -> None:
        """An entry that changes a line which only its own master has."""
        self.git("checkout", "-q", "--detach", self.base)
        self.git("apply", self.work.patch_function("old", file, function, "int old = 1;\n"))
        self.git("commit", "-qam", "An older master")
        (self.path / file).write_text((self.path / file).read_text().replace("int old = 1;", "int old = 2;"))
        patch = self.work.write("stale.patch", self.git("diff") + "\n")
        self.git("checkout", "-q", ".")
        self.add("does not apply", f"Stale in {function}", patch, self.git("rev-parse", "HEAD"))


def plant_loss(fest: Commitfest, function: Function, speed: float) -> bool:
    """A loop of transactions has no count of calls for one execution, and is passed over."""
    work = fest.work
    [result] = work.timed([function.workload], blocks=1, sandbox="on")["comparisons"][:1]
    if result["metric"] != "time":
        return False
    rounds = max(20, round(0.2 * result["baseline_mean"] * speed / function.calls))
    fest.add("slower", f"A loss in {function.name}", work.patch_function("loss", *function[:2], busy_loop(rounds)))
    return True


def make_branches(repo: Path, count: int, prefix: str) -> None:
    """Entries for the tests' simulated server, as cfbot makes them, on a master that has moved on since."""
    shutil.copytree(HERE.parent.parent / "harness/test/fixture", repo)
    git = ["git", "-C", str(repo), "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for step in "init -q -b master", "add -A", "commit -qm Base", "tag old", "rm -q src/bin/psql", "commit -qm Next":
        subprocess.run([*git, *step.split()], check=True)
    file = "src/backend/storage/lmgr/s_lock.c"
    text, stream = (repo / file).read_text(), []
    for number in range(1, count + 1):
        changed, subject = text.replace("spins = 1000000", f"spins = {number}"), f"[CF {number}] v1 - Spin {number}"
        head = f"commit {prefix}/cf/{number}\nmark :{number}\ncommitter B <b@example.org> 0 +0000\n"
        edit = f"M 644 inline {file}\ndata {len(changed)}\n{changed}\n"
        stream += [f"{head}data 1\nP\nfrom old\n{edit}",
                   f"{head}data {len(subject)}\n{subject}\nfrom old\nmerge :{number}\n{edit}"]
    subprocess.run([*git, "fast-import", "--quiet"], input="".join(stream), text=True, check=True)
    assert len(list((repo / ".git" / prefix / "cf").iterdir())) == count


def listing_seconds(count: int, prefix: str) -> list[float]:
    """Medians of three: a first sweep with an empty database and dashboard, and a second."""
    with tempfile.TemporaryDirectory(prefix="pgjoust-bench-") as name:
        work = Bench(Path(name, "repo"), Path(name))
        make_branches(work.repo, count, prefix)
        times = []
        for attempt in range(3):
            command = [PGJOUST, "commitfest", "--repo", work.repo, "--workload", "select-only", "--budget", "0.001s",
                       "--db", f"{attempt}.db", "--dashboard", f"site{attempt}"]
            times.append([work.seconds(*command), work.seconds(*command)])
            assert len(json.loads((work.folder / f"site{attempt}/index.json").read_text())["entries"]) == count
        return [statistics.median(column) for column in zip(*times)]


def listing() -> None:
    row("branches", "sweep", "300", "3,000", "ratio")
    for prefix in "refs/heads", "refs/remotes/cfbot":
        for name, few, many in zip(("first", "second"), listing_seconds(300, prefix), listing_seconds(3000, prefix)):
            row(prefix, name, f"{few:.2f} s", f"{many:.2f} s", f"{many / few:.1f}")


def main() -> None:
    if sys.argv[1:] == ["listing"]:
        return listing()
    losses, harmless, seed = [*map(int, sys.argv[2:]), *[5, 28, 1][len(sys.argv[2:]):]]
    with bench(__doc__) as work:
        fest, speed, drawn = Commitfest(work), work.rounds_per_ms(), functions(work, seed)
        while len(fest.expected) < losses:
            if (function := next(drawn)).calls:
                plant_loss(fest, function, speed)
        for index, function in zip(range(harmless), drawn):
            code = DEAD_CODE if index % 4 else "/* A comment. */\n"
            fest.add("harmless", f"No change in {function.name}", work.patch_function("harmless", *function[:2], code))
        for expected, place, code in FAULTS if harmless else []:
            fest.add(expected, f"A fault in {place[1]}", work.patch_function("fault", *place, code))
        for place in (SORT, HASH) if harmless else ():
            fest.add_stale(*place)
        command = [PGJOUST, "commitfest", "--repo", fest.path, "--base", fest.base, "--db", work.db, "--format", "json"]
        start = time.time()
        entries = json.loads(work.call(*command))["entries"]
        for entry in entries:
            row(entry["title"], fest.expected[entry["entry"]], entry["verdict"], (entry["worst"] or {}).get("text", ""))
        ends = sorted([start] + [entry["checked_at"] for entry in entries if entry["experiment"]])
        print(collections.Counter((fest.expected[entry["entry"]], entry["verdict"]) for entry in entries))
        row(f"{ends[-1] - start:.0f} s",
            f"median {statistics.median(b - a for a, b in zip(ends, ends[1:])):.0f} s an entry",
            f"again: {work.seconds(*command):.1f} s")


if __name__ == "__main__":
    main()
