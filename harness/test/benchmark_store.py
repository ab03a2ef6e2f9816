"""Usage: python3 harness/test/benchmark_store.py [TRIALS]

Times commands on a database of 1,000,000 trials, and on one that holds a single experiment of them. That experiment is
run on the simulated server, and then copied once for each earlier night, with all its measures, seconds and output.
The large database needs about 3 GB in $TMPDIR.
"""

import contextlib
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

from conftest import Pgjoust, Repository, open_folder

REPEATS = 11

# Each with the seconds that it may take.
COMMANDS = [(["list"], 0.2), (["report"], 0.2), (["report", "sweep"], 0.2), (["report", "--format", "html"], 0.2),
            (["history", "sweep"], 2), (["history", "sweep", "--nights", "9999"], 2)]


def measure_one(pgjoust: Pgjoust, path: Path) -> None:
    """20 cells, 2 variants and 6 blocks."""
    sim = Repository(pgjoust.folder / "sim")
    workloads = {f"scale-{scale}": {"builtin": "tpcb-like", "scale": scale} for scale in (20, 40, 80, 160)}
    variants = {"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=105)]}}
    matrix = pgjoust.matrix(sim, name="sweep", variants=variants, workloads=workloads, clients=[1, 2, 4, 8, 16],
                            blocks=6, duration="20s", settings={"sim.noise": 0.02}, turns="off")
    pgjoust("nightly", matrix, "--db", path)


def multiply(path: Path, trials: int) -> None:
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = off")
        [(each,)] = db.execute("SELECT count(*) FROM trial")
        db.execute("CREATE TEMP TABLE night (n INTEGER PRIMARY KEY)")
        db.executemany("INSERT INTO night VALUES (?)", [(n,) for n in range(1, -(-trials // each))])
        for table, in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            moved = {"key": {"experiment": "key + n", "trial": f"key + n * {each}"}.get(table, "NULL"),
                     "experiment": "experiment + n", "trial": f"trial + n * {each}", "id": "printf('%08x', n)",
                     "created_at": "created_at - n * 86400"}
            if moved.keys() & set(columns):
                db.execute(f"CREATE TEMP TABLE one_{table} AS SELECT * FROM {table}")
                db.execute(f"INSERT INTO {table} SELECT {', '.join(moved.get(name, name) for name in columns)} "
                           f"FROM night CROSS JOIN one_{table}")
        print("{:,} trials of {:,} experiments,".format(*db.execute(
            "SELECT count(*), count(DISTINCT experiment) FROM trial").fetchone()), end=" ")
    print(f"{path.stat().st_size / 2 ** 30:.1f} GB; medians of {REPEATS} runs, from the page cache", flush=True)


def seconds(pgjoust: Pgjoust, command: list[str], path: Path) -> float:
    start = time.perf_counter()
    pgjoust(*command, "--db", path)
    return time.perf_counter() - start


def main(trials: int = 1_000_000) -> None:
    with open_folder() as folder, tempfile.TemporaryDirectory() as room:
        pgjoust, small, large = Pgjoust(folder), Path(room, "small.db"), Path(room, "large.db")
        measure_one(pgjoust, small)
        multiply(shutil.copy(small, large), trials)
        for command, limit in COMMANDS:
            pairs = [[seconds(pgjoust, command, path) for path in (small, large)] for _ in range(REPEATS)]
            alone, among = (float(statistics.median(times)) for times in zip(*pairs))
            print(f"{' '.join(command):28} {among:.3f} s, {among / alone:4.1f} times that of one experiment: "
                  f"{'within' if among < limit else 'OVER'} {limit} s", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
