"""Usage: python3 tools/benchmark/layouts.py CHECKOUT [BLOCKS]

Twenty patches that add only code that never runs, each of another size and in another file. Each is compared with
master at 95%: as pgjoust links it by default, and the first ten also as they were built.
"""

import math
import random
import statistics
import sys
from pathlib import Path
from typing import Any

from bench import DEFAULTS, Bench, bench, chance_of_at_least, row
from scipy import stats

FILES = ["access/heap/heapam", "access/nbtree/nbtsearch", "executor/execMain", "optimizer/plan/planner",
         "parser/analyze", "storage/buffer/bufmgr", "storage/lmgr/lwlock", "tcop/postgres", "utils/cache/catcache",
         "utils/mmgr/aset"]
MARGIN = 0.02


def dead_code(work: Bench, number: int) -> Path:
    size = random.Random(number).randrange(16, 4096)
    return work.patch(f"dead-{number}", (f"src/backend/{FILES[number % len(FILES)]}.c", '#include "postgres.h"',
                                         f'__asm__(".text; .space {size}");\n'))


def measure(work: Bench, label: str, groups: list[range], **keys: object) -> None:
    """A group's patches take turns together. Their blocks give the noise, and their means the effect of layout."""
    false = same = count = 0
    excess = []
    for group in groups:
        variants: dict[str, Any] = {"master": {}}
        variants.update({f"dead-{number}": {"patches": [dead_code(work, number)]} for number in group})
        report = work.run(**dict(DEFAULTS, warmup=0.25, duration=0.5, variants=variants, data="shared", **keys))
        ratios = [work.blocks(report, result)[0] for result in report["comparisons"]]
        for own in ratios:
            low, high = stats.t.interval(0.95, len(own) - 1, statistics.mean(own), stats.sem(own))
            false += low > 0 or high < 0
            same += -MARGIN < low <= 0 <= high < MARGIN
            count += 1
        # Less each block's mean, so that master's own noise drops out.
        centred = [[value - statistics.mean(block) for value, block in zip(own, zip(*ratios))] for own in ratios]
        noise = statistics.mean([statistics.variance(own) for own in centred]) * len(ratios) / (len(ratios) - 1)
        excess.append(statistics.variance([statistics.mean(own) for own in centred]) - noise / len(ratios[0]))
    row(label, f"{math.sqrt(2 * max(statistics.mean(excess), 0)):.2%}", f"{false} of {count}",
        f"{chance_of_at_least(false, count):.2g}", f"{same} of {count}")


def main() -> None:
    with bench(__doc__) as work:
        blocks = int(sys.argv[2]) if sys.argv[2:] else 14
        measure(work, "with gaps, the default", [range(10), range(10, 20)], blocks=blocks)
        measure(work, "as built", [range(10)], blocks=blocks, layouts=False)


if __name__ == "__main__":
    main()
