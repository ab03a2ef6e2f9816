"""Usage: python3 harness/test/benchmark_suite.py [QUERIES...]

Compares suites of so many queries of about 10 ms on the system's PostgreSQL, with the default flags. Three of each do a
tenth more work on one side. It prints the rows that were called changed, and the time against that of the first suite.
"""

import sys
import time

from conftest import Pgjoust, open_folder

ROWS = 280_000


def compare(pgjoust: Pgjoust, size: int) -> float:
    planted = {size * tenths // 10 for tenths in (1, 5, 8)}
    (pgjoust.folder / "queries").mkdir()
    for i in range(size):
        pgjoust.write(f"queries/q{i}.sql", f"SELECT sum((a + {i}) % 97) * 0 FROM "
                                           f"(TABLE t LIMIT {':n' if i in planted else ROWS}) AS s;\n")
    workload = {"setup": f"CREATE TABLE t AS SELECT generate_series(1, {2 * ROWS}) AS a", "statement": "queries"}
    matrix = pgjoust.installed({"queries": workload}, base={"variables": {"n": ROWS}},
                               patched={"variables": {"n": ROWS * 11 // 10}}, warmup=None, duration=None, blocks=None,
                               explain=None)
    start = time.monotonic()
    rows = pgjoust.json("run", matrix, timeout=None)["comparisons"]
    elapsed = time.monotonic() - start
    changed = {row["workload"]: round(row["change_pct"], 1) for row in rows if row["verdict"] in ("faster", "slower")}
    print(f"{size} queries of {rows[0]['baseline_mean']:.1f} ms: {elapsed:.0f} s; planted {sorted(planted)}, "
          f"changed {changed}", flush=True)
    return elapsed


def main(sizes: list[int]) -> None:
    times = []
    for size in sizes:
        with open_folder() as folder:
            times.append(compare(Pgjoust(folder), size))
        print(f"{times[-1] / times[0]:.1f} times the first")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100, 1000])
