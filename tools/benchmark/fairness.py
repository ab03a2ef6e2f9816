"""Usage: python3 tools/benchmark/fairness.py CHECKOUT [BLOCKS]

Whether turns give the same change as trials that follow each other, for planted losses of three kinds.
"""

import math
import statistics
import sys
from typing import Any

from bench import DEFAULTS, IN_PORTAL_RUN, PQUERY, Bench, bench, busy_loop, interval, row
from scipy import stats

XACT = "src/backend/access/transam/xact.c"
MORE_WAL = ("{ static char filler[32768]; XLogBeginInsert(); XLogRegisterData(filler, sizeof filler);\n"
            "  XLogInsert(RM_XLOG_ID, XLOG_NOOP); }\n")

# A workload, its clients and its losses. At scale 10 the data is larger than the default shared_buffers.
CASES: dict[str, tuple[Any, int, list[str]]] = {
    "TPC-B, fsync on": ({"builtin": "tpcb-like", "scale": 10}, 4, ["CPU", "WAL"]),
    "select-only, 16 MB of buffers": ({"builtin": "select-only", "settings": {"shared_buffers": "16MB"}}, 64,
                                      ["CPU", "lock"]),
    "select-only": ("select-only", 500, ["lock"]),
}


def patches(work: Bench) -> dict[str, Any]:
    loop = busy_loop(work.rounds_for(0.3))
    locked = f"{{ LWLockAcquire(ProcArrayLock, LW_EXCLUSIVE); {loop} LWLockRelease(ProcArrayLock); }}\n"
    return {"CPU": work.busy_patch(work.rounds_for(0.3)),
            "lock": work.patch("lock", (PQUERY, '#include "tcop/pquery.h"', '#include "storage/lwlock.h"\n'),
                               (PQUERY, IN_PORTAL_RUN, locked)),
            "WAL": work.patch("wal", (XACT, '#include "catalog/pg_enum.h"', '#include "catalog/pg_control.h"\n'),
                              (XACT, "\t\tXactLogCommitRecord(GetCurrentTransactionStopTimestamp(),", MORE_WAL))}


def main() -> None:
    with bench(__doc__) as work:
        blocks, planted = int(sys.argv[2]) if sys.argv[2:] else 20, patches(work)
        for name, (workload, clients, losses) in CASES.items():
            variants: dict[str, Any] = {"master": {}}
            variants.update({loss: {"patches": [planted[loss]]} for loss in losses})
            keys = dict(DEFAULTS, workloads={"w": workload}, clients=[clients], data="shared", variants=variants)
            reports = [work.run(**dict(keys, turns="on", blocks=max(blocks // 2, 4), duration=2)),
                       work.run(**dict(keys, turns="off", blocks=blocks, warmup=1, duration=3))]
            for results in zip(*(report["comparisons"] for report in reports)):
                first, second = (work.blocks(*both)[0] for both in zip(reports, results))
                apart = math.expm1(statistics.mean(first) - statistics.mean(second))
                row(f"{name}, {clients} clients", results[0]["variant"], *map(interval, results), f"{apart:+.1%}",
                    f"{stats.ttest_ind(first, second, equal_var=False).pvalue:.2f}")


if __name__ == "__main__":
    main()
