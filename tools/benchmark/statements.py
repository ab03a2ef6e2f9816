"""Usage: python3 tools/benchmark/statements.py CHECKOUT [ROUNDS [PART...]]

Timed statements, commands, replicas and recovery. The parts are:
  small    a planted loss of 3% in a statement of 1 ms and of 100 ms, beside psql's \\timing, best of 3
  kinds    a planted loss of a known size in each kind of work
  same     one build against itself, in each kind
  cost     pgjoust's time for SELECT 1, beside pgbench's through libpq
  sandbox  one planted loss, with and without the sandbox
  upkeep   the seconds that the sandbox adds to a comparison of a new patch, with its build
"""

import math
import random
import re
import statistics
import sys
import time
from typing import Any

from bench import LOOP, Bench, bench, busy_loop, chance_of_at_least, interval, row

ROWS = 50000
TABLE = f"CREATE TABLE t AS SELECT g AS a, md5(g::text) AS b FROM generate_series(1, {ROWS}) AS g"
INSERT = {"setup": "CREATE TABLE t (a int PRIMARY KEY)",
          "statement": f"INSERT INTO t SELECT generate_series(1, {ROWS})"}
REDO = ("src/backend/access/heap/heapam_xlog.c", "heap_xlog_insert", ROWS)

# Each kind's workload; and a file, a function in it, and how often the timed part calls that.
KINDS: dict[str, tuple[dict[str, Any], tuple[str, str, int]]] = {
    "vacuum": ({"setup": f"{TABLE}; CREATE INDEX ON t (b); DELETE FROM t WHERE a % 2 = 0", "statement": "VACUUM t",
                "reset": "data"}, ("src/backend/access/heap/vacuumlazy.c", "heap_vacuum_rel", 2)),
    "index": ({"setup": TABLE, "statement": "CREATE INDEX i ON t (b)", "reset": "DROP INDEX i"},
              ("src/backend/access/nbtree/nbtsort.c", "btbuild", 1)),
    "dump": ({"setup": TABLE, "command": "pg_dump --file=out"}, ("src/bin/pg_dump/pg_dump.c", "main", 1)),
    "replay": ({**INSERT, "replica": "standby"}, REDO),
    "recovery": ({**INSERT, "recovery": True}, REDO),
    "apply": ({**INSERT, "replica": "subscriber"},
              ("src/backend/replication/logical/worker.c", "apply_handle_insert", ROWS)),
}


def counting(work: Bench, milliseconds: float) -> tuple[str, float]:
    """A statement that takes about so long on master, and its time."""
    rows, taken = round(10000 * milliseconds), 0.0
    for guess in (True, False):
        sql = f"SELECT count(*) FROM (SELECT generate_series(1, {rows})) AS s"
        taken = work.timed({"count": {"statement": sql}}, blocks=2)["comparisons"][0]["baseline_mean"]
        rows = round(rows * milliseconds / taken) if guess else rows
    return sql, taken


def best_of_three(server: Bench, sql: str) -> float:
    psql = [word.replace("/pgbench", "/psql") for word in server.pgbench("-X", "-c", "\\timing", *["-c", sql] * 3)]
    return min(map(float, re.findall(r"Time: (\S+) ms", server.call(*psql))))


def small(work: Bench, speed: float, rounds: int) -> None:
    for milliseconds in (1, 100):
        sql, taken = counting(work, milliseconds)
        patch, workloads = work.busy_patch(round(0.03 * taken * speed)), {"count": {"statement": sql}}
        built = work.timed(workloads, patch, blocks=1)
        servers = [work.server(built, variant, 1) for variant in (0, 1)]
        found, seconds, by_psql = [], [], []
        for _ in range(rounds):
            start = time.perf_counter()
            found += work.timed(workloads, patch)["comparisons"]
            seconds.append(time.perf_counter() - start)
            times = []
            for server in servers:
                server.loop("start")
                times.append(best_of_three(server, sql))
                server.loop("stop")
            by_psql.append(100 * (times[1] / times[0] - 1))
        changes = [result["change_pct"] for result in found]
        row(f"{taken:.3g} ms", f"{sum(result['verdict'] == 'slower' for result in found)} of {rounds}",
            f"{min(changes):+.1f}% to {max(changes):+.1f}%", f"{statistics.median(seconds):.0f}, {max(seconds):.0f}",
            f"{min(by_psql):+.1f}% to {max(by_psql):+.1f}%")


def kinds(work: Bench, speed: float, _: int) -> None:
    for name, (workload, (file, function, calls)) in KINDS.items():
        taken = work.timed({name: workload}, blocks=2)["comparisons"][0]["baseline_mean"]
        patch = work.patch_function(name, file, function, busy_loop(round(0.5 * taken * speed / calls)))
        [result] = work.timed({name: workload}, patch)["comparisons"]
        row(name, f"{result['baseline_mean']:.3g} ms", f"{50 * taken / result['baseline_mean']:+.0f}%",
            interval(result),
            result["verdict"])


def same(work: Bench, _: float, rounds: int) -> None:
    workloads = {"statement": {"setup": TABLE, "statement": "SELECT sum(a) FROM t"},
                 **{name: workload for name, (workload, _) in KINDS.items()}}
    for name, workload in workloads.items():
        verdicts = [work.timed({name: workload}, blocks=4)["comparisons"][0]["verdict"] for _ in range(rounds)]
        false = verdicts.count("faster") + verdicts.count("slower")
        row(name, f"{false} of {rounds}", f"{chance_of_at_least(false, rounds):.2g}")


def cost(work: Bench, _: float, rounds: int) -> None:
    """pgjoust keeps a session and its backend on one CPU, so pgbench and its server get one too."""
    script, workloads = work.write("one.sql", "SELECT 1"), {"one": {"statement": "SELECT 1"}}
    server, ours, theirs = work.server(work.timed(workloads, blocks=1), 0, 1), [], []
    for _ in range(rounds):
        ours.append(1000 * work.timed(workloads, blocks=2)["comparisons"][0]["baseline_mean"])
        server.call("taskset", "-c", 0, LOOP, "start")
        output = server.call("taskset", "-c", 0, *server.pgbench("-n", "-T1", f"-f{script}"))
        theirs.append(1e6 / float(re.findall(r"tps = (\S+)", output)[0]))
        server.loop("stop")
    row(f"pgjoust {statistics.median(ours):.1f} us", f"pgbench {statistics.median(theirs):.1f} us")


def sandbox(work: Bench, speed: float, rounds: int) -> None:
    sql, taken = counting(work, 1)
    patch = work.busy_patch(round(0.05 * taken * speed))
    changes: dict[str, list[float]] = {"on": [], "off": []}
    for _ in range(rounds):
        for switch, found in changes.items():
            [result] = work.timed({"count": {"statement": sql}}, patch, sandbox=switch, blocks=6)["comparisons"]
            found.append(result["change_pct"])
    error = math.sqrt(sum(statistics.variance(found) / rounds for found in changes.values()))
    row(*(f"{switch}: {statistics.mean(found):+.2f}%" for switch, found in changes.items()),
        f"standard error of the difference: {error:.2f}")


def upkeep(work: Bench, speed: float, rounds: int) -> None:
    """The first round builds master each way, and does not count."""
    sql, _ = counting(work, 1)
    seconds: dict[str, list[float]] = {"on": [], "off": []}
    for _ in range(rounds + 1):
        patch = work.busy_patch(random.randrange(1, round(speed)))
        for switch, found in seconds.items():
            start = time.perf_counter()
            work.timed({"count": {"statement": sql}}, patch, sandbox=switch, blocks=20)
            found.append(time.perf_counter() - start)
    row(*(f"{switch}: {statistics.median(found[1:]):.1f} s" for switch, found in seconds.items()))


def main() -> None:
    parts = {part.__name__: part for part in (small, kinds, same, cost, sandbox, upkeep)}
    with bench(__doc__) as work:
        speed = work.rounds_per_ms()
        for name in sys.argv[3:] or parts:
            parts[name](work, speed, int(sys.argv[2]) if sys.argv[2:] else 10)


if __name__ == "__main__":
    main()
