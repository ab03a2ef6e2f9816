"""Usage: python3 tools/benchmark/layouts.py CHECKOUT [BLOCKS]

How much code layout moves tps. With layouts, two variants of one source get one binary in each block, so their
differences hold only the host's noise. Those of dead-code.patch hold the layout's too.
"""

import math
import random
import statistics
import sys

from bench import PATCHES, SELECT, bench, row


def layout_noise(blocks: list[tuple[float, ...]]) -> float:
    same, dead = (statistics.variance(block[variant] - block[0] for block in blocks) for variant in (1, 2))
    return math.sqrt(max(dead - same, 0) / 2)


def main() -> None:
    with bench(__doc__) as work:
        variants = {"master": {}, "same": {}, "dead-code": {"patches": [PATCHES / "dead-code.patch"]}}
        # One client on the server's CPU is the steadiest load, and the simple protocol runs the most code.
        workload = {**SELECT, "protocol": "simple", "cpus": {"server": 0, "driver": 0}}
        for layouts in (False, True):
            report = work.run(variants=variants, workloads={"select": workload}, clients=[1], layouts=layouts,
                              blocks=int(sys.argv[2]) if len(sys.argv) > 2 else 40)
            row("a new one for each block" if layouts else "as built",
                *("{change_pct:+.1f}% ({low_pct:+.1f}% .. {high_pct:+.1f}%), {verdict}".format(**result)
                  for result in report["comparisons"]))
        trials = work.trials(report, "variant, tps")
        blocks = list(zip(*([math.log(tps) for variant, tps in trials if variant == name] for name in variants)))
        chance = random.Random(1)
        draws = sorted(layout_noise(chance.choices(blocks, k=len(blocks))) for _ in range(2000))
        host = statistics.stdev(same - master for master, same, _ in blocks) / math.sqrt(2)
        print(f"noise of a trial: {host:.1%}; of a layout: {layout_noise(blocks):.1%}",
              f"({draws[50]:.1%} .. {draws[-50]:.1%})")


if __name__ == "__main__":
    main()
