"""What the benchmarks on real PostgreSQL share. docs/benchmarks.md says how to run them."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Iterator

HERE = Path(__file__).resolve().parent
PATCHES = HERE.parent.parent / "matrices/patches"
PGJOUST = os.environ.get("PGJOUST", "pgjoust")
SELECT: dict[str, Any] = {"builtin": "select-only", "scale": 4, "protocol": "prepared"}


class Bench:
    """A folder for the shell loop and for results. pgjoust keeps its usual cache, so that builds are made once."""

    def __init__(self, repo: Path, folder: Path) -> None:
        self.repo, self.folder, self.db = repo, folder, folder / "results.db"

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
        return self.seconds(HERE / "loop.sh", *step)

    def server(self, name: str, *patch: Path) -> "Bench":
        """A build of the shell loop with its data, in a folder of its own."""
        server = Bench(self.repo, self.folder / name)
        server.folder.mkdir()
        server.loop("fresh", self.repo, *patch)
        server.loop("make-data", SELECT["scale"])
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
                  "clients": [4], "warmup": 0, "duration": 1, "blocks": 1, **keys}
        return self.write("matrix.yaml", json.dumps(matrix, default=str))

    def run(self, **keys: object) -> Any:
        """Runs a matrix, and returns its report."""
        return json.loads(self.call(PGJOUST, "run", self.matrix(**keys), "--db", self.db, "--format", "json"))

    def trials(self, report: Any, columns: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.db)) as db:
            return db.execute(f"SELECT {columns} FROM result WHERE experiment = ? ORDER BY trial",
                              [report["experiments"][0]["id"]]).fetchall()

    def busy_patch(self, rounds: int) -> Path:
        text = (PATCHES / "busy-loop.patch").read_text()
        return self.write("busy.patch", text.replace("BUSY_LOOP_ROUNDS 50000", f"BUSY_LOOP_ROUNDS {rounds}"))


@contextlib.contextmanager
def bench(usage: str) -> Iterator[Bench]:
    """The first argument is PostgreSQL's checkout."""
    if len(sys.argv) < 2 or not Path(sys.argv[1], ".git").exists():
        sys.exit(usage)
    if os.geteuid() == 0:
        sys.exit("PostgreSQL does not run as root.")
    with tempfile.TemporaryDirectory(prefix="pgjoust-bench-") as folder:
        yield Bench(Path(sys.argv[1]).resolve(), Path(folder))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
