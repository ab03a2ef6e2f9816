"""Usage: python3 tools/benchmark/writes.py CHECKOUT ROUNDS PART...

TPC-B with fsync, at scale 10, with the default flags. A PART is one of:
  loss    ROUNDS comparisons with a planted loss of about 3%, at 4 clients
  same    ROUNDS tables of 4 blocks, at 4 clients: in turn of one build against itself, and against dead code
  crowd   the machine time for an interval at 64 clients, with and without turns, from ROUNDS blocks each way
"""

import os
import statistics
import sys
import time
from typing import Any

from bench import DEFAULTS, PATCHES, TPCB, Bench, bench, chance_of_at_least, interval, row
from scipy import stats


def compare(work: Bench, other: object, **keys: object) -> tuple[Any, Any]:
    """The report, and its one row."""
    report = work.run(**{**DEFAULTS, "workloads": {"tpcb": TPCB}, "variants": {"master": {}, "other": other}, **keys})
    return report, report["comparisons"][0]


def loss(work: Bench, rounds: int) -> None:
    """The loop's length follows from one that is far longer."""
    if "TPCB_BUSY_ROUNDS" not in os.environ:
        _, large = compare(work, {"patches": [work.busy_patch(20000)]}, blocks=10)
        added = large["baseline_mean"] / large["variant_mean"] - 1
        os.environ["TPCB_BUSY_ROUNDS"] = f"{20000 * 0.03 / 0.97 / added:.0f}"
        print(f"TPCB_BUSY_ROUNDS={os.environ['TPCB_BUSY_ROUNDS']}", file=sys.stderr)
    planted = {"patches": [work.busy_patch(int(os.environ["TPCB_BUSY_ROUNDS"]))]}
    compare(work, planted, blocks=1)
    for _ in range(rounds):
        start = time.perf_counter()
        _, result = compare(work, planted)
        row(result["verdict"], interval(result), result["n"], f"{time.perf_counter() - start:.0f} s")


def same(work: Bench, rounds: int) -> None:
    false = 0
    for table in range(rounds):
        _, result = compare(work, {"patches": [PATCHES / "dead-code.patch"]} if table % 2 else {}, blocks=4)
        false += result["verdict"] in ("faster", "slower")
        row("dead code" if table % 2 else "itself", result["verdict"], interval(result), result["method"]["turn_ms"])
    row(f"{false} false verdicts in {rounds} tables", f"p = {chance_of_at_least(false, rounds):.2f}")


def crowd(work: Bench, rounds: int) -> None:
    """The noise has all stalls in it."""
    costs = []
    for turns in None, "off":
        report, result = compare(work, {"patches": [PATCHES / "dead-code.patch"]}, clients=[64], blocks=rounds,
                                 turns=turns)
        ratios, seconds = work.blocks(report, result)
        variance = statistics.mean(d * d for d in ratios)
        costs.append(variance * seconds)
        row(result["method"]["turn_ms"], f"{variance ** 0.5:.1%}", f"{seconds:.1f} s")
    ratio = costs[1] / costs[0]
    row(f"{ratio:.1f} times less", f"at least {ratio / stats.f.ppf(0.95, rounds, rounds):.1f}, at 95%")


def main() -> None:
    parts = {"loss": loss, "same": same, "crowd": crowd}
    if len(sys.argv) < 4 or not set(sys.argv[3:]) <= set(parts):
        sys.exit(__doc__)
    with bench(__doc__) as work:
        for name in sys.argv[3:]:
            parts[name](work, int(sys.argv[2]))


if __name__ == "__main__":
    main()
