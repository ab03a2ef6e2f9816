"""Usage: python3 tools/benchmark/efficiency.py CHECKOUT [LONG_BLOCKS [SHORT_BLOCKS]]

The machine time that an interval of a given width takes, with and without turns: the variance between blocks, times
the seconds of a block. The variants differ by dead code, so the true change is taken as zero.
"""

import statistics
import sys
from typing import Any

from bench import DEFAULTS, PATCHES, Bench, bench, row
from scipy import stats

# TPC-B has the scale that it gets by default with 4 clients, so that rows do not change with the client counts.
WORKLOADS = {"select-only": "select-only", "TPC-B": {"builtin": "tpcb-like", "scale": 10}}


def measure(work: Bench, **keys: object) -> list[tuple[Any, float, float]]:
    """Each row with its variance and its seconds."""
    variants = {"master": {}, "dead-code": {"patches": [PATCHES / "dead-code.patch"]}}
    report = work.run(**dict(DEFAULTS, workloads=WORKLOADS, clients=[4, 64], variants=variants, **keys))
    return [(result, statistics.mean(d * d for d in ratios), seconds)
            for result in report["comparisons"] for ratios, seconds in [work.blocks(report, result)]]


def main() -> None:
    with bench(__doc__) as work:
        long_blocks, short_blocks = (*map(int, sys.argv[2:4]), *(6, 20)[len(sys.argv[2:4]):])
        short = measure(work, blocks=short_blocks)
        for (_, long_variance, long_seconds), (result, variance, seconds) in zip(
                measure(work, turns="off", blocks=long_blocks), short):
            ratio = long_variance * long_seconds / (variance * seconds)
            row(f"{result['workload']}, {result['clients']} clients", f"{long_variance ** 0.5:.1%}",
                f"{long_seconds:.0f} s", f"{result['method']['turn_ms']} ms", f"{variance ** 0.5:.1%}",
                f"{seconds:.1f} s", f"{ratio:.0f}", f"{ratio / stats.f.ppf(0.95, long_blocks, short_blocks):.0f}")


if __name__ == "__main__":
    main()
