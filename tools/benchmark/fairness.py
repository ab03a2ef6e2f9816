"""Usage: python3 tools/benchmark/fairness.py CHECKOUT [BLOCKS [LOSS...]]

Whether the default method gives the same change as long trials in sequence, for planted losses. A LOSS is one of cpu,
lock, spin, commit, worker, walwriter and stall. The methods alternate, since the host's speed drifts, and each gets
BLOCKS blocks in all. A long trial has 1 s and then 5 s.
"""

import math
import statistics
import sys
from pathlib import Path
from typing import Any, Callable

from bench import DEFAULTS, IN_PORTAL_RUN, PQUERY, TPCB, Bench, bench, busy_loop, row
from scipy import stats

BLOCKS_AT_A_TIME = 4
IN_COMMIT = ("src/backend/access/transam/xact.c", "\t\tXactLogCommitRecord(GetCurrentTransactionStopTimestamp(),")
HEADERS = (PQUERY, '#include "tcop/pquery.h"',
           '#include "storage/lwlock.h"\n#include "storage/spin.h"\n#include "utils/timestamp.h"\n')

# Every session stands still for the first fifth of each second of the clock.
STALL = ("{ long past = GetCurrentTimestamp() % 1000000;\n"
         "  if (IsUnderPostmaster && past < 200000) pg_usleep(200000 - past); }\n")

PARALLEL = {"script": "parallel.sql", "scale": 1, "settings": {
    "parallel_setup_cost": 0, "min_parallel_table_scan_size": 0, "parallel_leader_participation": "off",
    "enable_indexonlyscan": "off"}}


def in_each_statement(code: str) -> Callable[[Bench], Path]:
    return lambda work: work.patch("planted", HEADERS, (PQUERY, IN_PORTAL_RUN, code))


def in_spin_delay(work: Bench) -> Path:
    """What a sleep costs depends on the host's speed, so its frequency follows from a first try."""
    def patch(every: int) -> Path:
        return in_each_statement(
            "{ static int calls; SpinDelayStatus delay; init_local_spin_delay(&delay);\n"
            f"  if (IsUnderPostmaster && ++calls % {every} == 0) while (!delay.delays) perform_spin_delay(&delay); }}\n"
        )(work)

    [tried] = work.run(**dict(DEFAULTS, workloads={"w": "select-only"}, data="shared", blocks=3,
                              variants={"master": {}, "spin": {"patches": [patch(20)]}}))["comparisons"]
    return patch(max(1, round(20 * (tried["baseline_mean"] / tried["variant_mean"] - 1) * 0.7 / 0.3)))


def under_lock(work: Bench) -> Path:
    loop = busy_loop(work.rounds_for(0.3))
    code = f"LWLockAcquire(ProcArrayLock, LW_EXCLUSIVE); {loop} LWLockRelease(ProcArrayLock);\n"
    return in_each_statement(code)(work)


# A workload, its clients, and what makes the patch.
LOSSES: dict[str, tuple[Any, int, Callable[[Bench], Path]]] = {
    "cpu": ("select-only", 4, lambda work: work.busy_patch(work.rounds_for(0.3))),
    "lock": ("select-only", 64, under_lock),
    "spin": ("select-only", 4, in_spin_delay),
    "commit": (TPCB, 4, lambda work: work.patch("planted", (*IN_COMMIT, "pg_usleep(500);\n"))),
    "worker": (PARALLEL, 1, lambda work: work.patch_function(
        "planted", "src/backend/executor/execParallel.c", "ParallelQueryMain", busy_loop(2500000))),
    "walwriter": ({**TPCB, "settings": {"synchronous_commit": "off"}}, 4, lambda work: work.patch(
        "planted", ("src/backend/postmaster/walwriter.c", "\t\tif (XLogBackgroundFlush())", busy_loop(200000000)))),
    "stall": ("select-only", 4, in_each_statement(STALL)),
}


def change(ratios: list[float]) -> tuple[float, float]:
    """In percent, with its standard error."""
    factor = 100 * math.exp(statistics.mean(ratios))
    return factor - 100, factor * stats.sem(ratios)


def main() -> None:
    with bench(__doc__) as work:
        blocks = int(sys.argv[2]) if sys.argv[2:] else 12
        work.write("parallel.sql", "SELECT sum(abalance) FROM pgbench_accounts;")
        for name in sys.argv[3:] or LOSSES:
            workload, clients, make_patch = LOSSES[name]
            usual = dict(DEFAULTS, workloads={"w": workload}, clients=[clients], data="shared", blocks=BLOCKS_AT_A_TIME,
                         variants={"master": {}, name: {"patches": [make_patch(work)]}})
            methods = [usual, dict(usual, turns="off", warmup=1, duration=5)]
            ratios: list[list[float]] = [[], []]
            turns = []
            while len(ratios[0]) < blocks:
                for keys, found in zip(methods, ratios):
                    report = work.run(**keys)
                    found += work.blocks(report, report["comparisons"][0])[0]
                    turns.append(report["comparisons"][0]["method"]["turn_ms"] or 0)
            (one, one_error), (other, other_error) = map(change, ratios)
            reach = stats.t.ppf(0.975, 2 * len(ratios[0]) - 2) * math.hypot(one_error, other_error)
            row(name, turns[::2], f"{one:+.1f}%", f"{other:+.1f}%", f"{one - other:+.1f} ± {reach:.1f}")


if __name__ == "__main__":
    main()
