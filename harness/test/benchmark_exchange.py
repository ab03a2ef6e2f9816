"""Usage: python3 harness/test/benchmark_exchange.py [SECONDS [TRIALS...]]

Gives the peak memory and the time of export and import, for one experiment of 60,000 trials and of ten times that. It
is run on the simulated server, and its blocks are then copied with all their measures, seconds and output. A trial
lasts 20 seconds by default, and the larger experiment then needs about 12 GB in $TMPDIR.
"""

import contextlib
import filecmp
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from conftest import PROGRAM, Pgjoust, Repository, open_folder

LIMIT_MB = 100

# A child starts with its parent's peak memory, so a small process is put between this one and the program.
METER = """import os, sys
usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage[1], usage[2].ru_maxrss / 1024, usage[2].ru_utime + usage[2].ru_stime)"""


def multiply(path: Path, trials: int) -> None:
    """Copies the blocks of a database's one experiment until it has so many trials."""
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = off")
        db.execute("PRAGMA synchronous = off")
        [(each, blocks)] = db.execute("SELECT count(*), max(block) + 1 FROM trial")
        moved = {"key": f"key + n * {each}", "trial": f"trial + n * {each}", "block": f"block + n * {blocks}",
                 "number": f"number + n * {blocks}", "number_in_cell": f"number_in_cell + n * {blocks}"}
        db.execute("CREATE TEMP TABLE copy (n INTEGER PRIMARY KEY)")
        db.executemany("INSERT INTO copy VALUES (?)", [(n,) for n in range(1, -(-trials // each))])
        for table in ("block", "trial", "measure", "progress", "output"):
            columns = [moved.get(row[1], row[1]) for row in db.execute(f"PRAGMA table_info({table})")]
            db.execute(f"CREATE TEMP TABLE one_{table} AS SELECT * FROM {table}")
            db.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM copy CROSS JOIN one_{table}")


def cost(pgjoust: Pgjoust, *args: object) -> tuple[float, float]:
    """The command's peak memory in MB, and its CPU time."""
    done = subprocess.run([sys.executable, "-S", "-c", METER, PROGRAM, *map(str, args)], env=pgjoust.env, text=True,
                          cwd=pgjoust.folder, capture_output=True)
    status, megabytes, seconds = done.stdout.split()[-3:]
    assert status == "0", done.stderr
    return float(megabytes), float(seconds)


def measure(pgjoust: Pgjoust, small: Path, trials: int, room: Path) -> None:
    ours, theirs, export, again = (room / name for name in ("ours.db", "theirs.db", "export", "again"))
    multiply(shutil.copy(small, ours), trials)
    for name, args in [("export", ["export", "large", "--db", ours, "--output", export]),
                       ("import", ["import", export, "--db", theirs]),
                       ("export of the import", ["export", "large", "--db", theirs, "--output", again])]:
        megabytes, seconds = cost(pgjoust, *args)
        print(f"{trials:,} trials in {export.stat().st_size >> 20} MB, {name}: {seconds:.0f} s of CPU time, "
              f"{megabytes:.0f} MB: {'within' if megabytes < LIMIT_MB else 'OVER'} {LIMIT_MB} MB", flush=True)
    assert filecmp.cmp(export, again, shallow=False)


def main(seconds: int = 20, *sizes: int) -> None:
    with open_folder() as folder:
        pgjoust, small = Pgjoust(folder), folder / "small.db"
        pgjoust.env["TMPDIR"] = tempfile.gettempdir()
        matrix = pgjoust.matrix(Repository(folder / "sim"), name="large", duration=seconds, turns="off")
        pgjoust("run", matrix, "--db", small)
        for trials in sizes or (60_000, 600_000):
            with tempfile.TemporaryDirectory() as room:
                measure(pgjoust, small, trials, Path(room))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
