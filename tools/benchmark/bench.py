"""What the benchmarks on real PostgreSQL share. docs/benchmarks.md says how to run them."""

import contextlib
import difflib
import json
import math
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator

HERE = Path(__file__).resolve().parent
LOOP = HERE / "loop.sh"
PATCHES = HERE.parent.parent / "matrices/patches"
PGJOUST = os.environ.get("PGJOUST", "pgjoust")
SELECT: dict[str, Any] = {"builtin": "select-only", "scale": 4, "protocol": "prepared"}
TPCB: dict[str, Any] = {"builtin": "tpcb-like", "scale": 10}

# Keys for Bench.run(): select-only with 4 clients, and all else as pgjoust has it.
DEFAULTS: dict[str, Any] = {"workloads": {"select": "select-only"}, "turns": None, "warmup": None, "duration": None,
                            "blocks": None}

# The head of a function's definition in PostgreSQL's style, up to its first line.
FUNCTION = re.compile(r"(?m)^(\w+)\([^;{}]*\)\n\{\n")

PQUERY = "src/backend/tcop/pquery.c"
IN_PORTAL_RUN = "\tTRACE_POSTGRESQL_QUERY_EXECUTE_START();\n"


def busy_loop(rounds: object) -> str:
    """A C statement that wastes time. Each round needs the one before."""
    return ("{ static volatile uint64 kept = 1; uint64 state = kept;\n"
            f"  for (int i = 0; i < ({rounds}); i++) state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15;\n"
            "  kept = state; }\n")


class Bench:
    """A folder for the shell loop and for results. pgjoust keeps its usual cache, so that builds are made once."""

    def __init__(self, repo: Path, folder: Path) -> None:
        self.repo, self.folder = repo, folder
        self.db = Path(os.environ.get("BENCH_DB", folder / "results.db"))

    def call(self, *command: object) -> str:
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def seconds(self, *command: object) -> float:
        start = time.perf_counter()
        self.call(*command)
        return time.perf_counter() - start

    def loop(self, *step: object) -> float:
        return self.seconds(LOOP, *step)

    def server(self, report: Any, variant: int, scale: int) -> "Bench":
        """A server of the shell loop with its data, in a folder of its own. It has a build that pgjoust made."""
        [(key, work)] = self.query("SELECT b.cache_key, f.value FROM experiment e JOIN build b ON b.experiment = e.key "
                                   "JOIN fact f ON f.experiment = e.key AND f.name = 'work' "
                                   "WHERE e.id = ? AND b.variant = ?", report["experiments"][0]["id"], variant)
        server = Bench(self.repo, Path(tempfile.mkdtemp(dir=self.folder)))
        (server.folder / "install").symlink_to(f"{work}/installs/{key}")
        server.loop("make-data", scale)
        return server

    def pgbench(self, *arguments: str) -> list[str]:
        """The command for such a server."""
        return ["env", f"LD_LIBRARY_PATH={self.folder}/install/lib", f"{self.folder}/install/bin/pgbench", *arguments,
                "-h", str(self.folder), "-p5432", "postgres"]

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def matrix(self, **keys: object) -> Path:
        matrix = {"source": self.repo, "variants": {"master": {}, "same": {}}, "workloads": {"select": SELECT},
                  "clients": [4], "turns": "off", "warmup": 0, "duration": 1, "blocks": 1, "explain": False, **keys}
        given = {key: value for key, value in matrix.items() if value is not None}
        return self.write("matrix.yaml", json.dumps(given, default=str))

    def run(self, **keys: object) -> Any:
        """Runs a matrix, and returns its report."""
        return json.loads(self.call(PGJOUST, "run", self.matrix(**keys), "--db", self.db, "--format", "json"))

    def query(self, sql: str, *values: object) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.db)) as db:
            return db.execute(sql, values).fetchall()

    def trials(self, report: Any, columns: str) -> list[Any]:
        return self.query(f"SELECT {columns} FROM result WHERE experiment = ? ORDER BY trial",
                          report["experiments"][0]["id"])

    def blocks(self, report: Any, row: Any) -> tuple[list[float], float]:
        """For a row of the report: ln(variant / baseline) in each block, and the seconds that a block took."""
        blocks: dict[int, dict[str, float]] = {}
        seconds = 0.0
        for workload, clients, block, variant, tps, time_taken in self.trials(
                report, "workload, clients, block, variant, tps, (SELECT seconds FROM trial WHERE key = result.trial)"):
            if (workload, clients) == (row["workload"], row["clients"]):
                blocks.setdefault(block, {})[variant] = tps
                seconds += time_taken
        return [math.log(tps[row["variant"]] / tps[row["baseline"]]) for tps in blocks.values()], seconds / len(blocks)

    def patch(self, name: str, *edits: tuple[str, str, str]) -> Path:
        """Each edit is a file, a text that it has, and what goes before that."""
        files: dict[str, str] = {}
        for file, place, addition in edits:
            text = files.get(file) or (self.repo / file).read_text()
            assert place in text, f"{file} lacks {place}"
            files[file] = text.replace(place, addition + place, 1)
        return self.write(f"{name}.patch", "".join(
            line for file, text in files.items() for line in difflib.unified_diff(
                (self.repo / file).read_text().splitlines(True), text.splitlines(True), f"a/{file}", f"b/{file}")))

    def patch_function(self, name: str, file: str, function: str, code: str) -> Path:
        """Puts the code at the start of a function."""
        text = (self.repo / file).read_text()
        [start] = [found.end() for found in FUNCTION.finditer(text) if found[1] == function]
        return self.patch(name, (file, text[start:], code))

    def busy_patch(self, rounds: int) -> Path:
        return self.patch(f"busy-{rounds}", (PQUERY, IN_PORTAL_RUN, busy_loop(rounds)))

    def rounds_for(self, loss: float) -> int:
        """The rounds of busy_loop() that cost select-only about so much, from a loop that is far longer."""
        if "BUSY_ROUNDS_PER_PERCENT" not in os.environ:
            variants = {"master": {}, "busy": {"patches": [self.busy_patch(30000)]}}
            [row] = self.run(**{**DEFAULTS, "blocks": 4}, variants=variants)["comparisons"]
            added = row["baseline_mean"] / row["variant_mean"] - 1
            os.environ["BUSY_ROUNDS_PER_PERCENT"] = f"{300 / added:.0f}"
            print(f"BUSY_ROUNDS_PER_PERCENT={300 / added:.0f}", file=sys.stderr)
        return round(100 * loss / (1 - loss) * int(os.environ["BUSY_ROUNDS_PER_PERCENT"]))

    def timed(self, workloads: object, *patches: Path, **keys: object) -> Any:
        """Compares master with the patches, or with itself, with pgjoust's own defaults."""
        variants = {"master": {}, "other": {"patches": patches} if patches else {}}
        return self.run(**{**DEFAULTS, "workloads": workloads, "variants": variants, "clients": None, **keys})

    def rounds_per_ms(self) -> float:
        """Of busy_loop()."""
        [row] = self.timed({"one": {"statement": "SELECT 1"}}, self.busy_patch(1000000), blocks=4)["comparisons"]
        return float(1000000 / (row["variant_mean"] - row["baseline_mean"]))


@contextlib.contextmanager
def bench(usage: str) -> Iterator[Bench]:
    """The first argument is PostgreSQL's checkout."""
    if len(sys.argv) < 2 or not Path(sys.argv[1], ".git").exists():
        sys.exit(usage)
    if os.geteuid() == 0:
        sys.exit("PostgreSQL does not run as root.")
    with tempfile.TemporaryDirectory(prefix="pgjoust-bench-") as folder:
        yield Bench(Path(sys.argv[1]).resolve(), Path(folder))


def run_parts(usage: str, *parts: Callable[[Bench], None]) -> None:
    """Runs those that the arguments after the checkout name."""
    by_name = {part.__name__: part for part in parts}
    if len(sys.argv) < 3 or not set(sys.argv[2:]) <= set(by_name):
        sys.exit(usage)
    for name in sys.argv[2:]:
        with bench(usage) as work:
            by_name[name](work)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def interval(result: Any) -> str:
    return f"{result['change_pct']:+.1f}% ({result['low_pct']:+.1f}% .. {result['high_pct']:+.1f}%)"


def chance_of_at_least(count: int, rounds: int) -> float:
    """Of so many false verdicts, if each has a chance of 5%."""
    return sum(math.comb(rounds, k) * 0.05 ** k * 0.95 ** (rounds - k) for k in range(count, rounds + 1))
