"""Usage: python3 tools/benchmark/layouts.py CHECKOUT [PAIRS]

How much code layout moves tps. Two servers share one CPU at the same time, each with one client, so that the host's
noise falls on both alike. That is no way to judge a patch, but it can tell binaries apart to about 2%.
"""

import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from bench import PATCHES, Bench, bench, row

SECONDS = 2


def link(side: Bench, name: str, *flags: str) -> Path:
    side.call("make", "-C", "tree/src/backend", "-W", "main/objfiles.txt", "MAKE=true", "postgres", *flags)
    return Path(shutil.copy(side.folder / "tree/src/backend/postgres", side.folder / name))


def shuffled(side: Bench, seed: int) -> Path:
    return link(side, "shuffled", f"LDFLAGS_EX=-fuse-ld=mold -Wl,--shuffle-sections={seed}")


def duet(sides: list[Bench], binaries: list[Path]) -> float:
    """The logarithm of the second binary's tps over the first's."""
    for side, binary in zip(sides, binaries):
        (side.folder / "install/bin/postgres").unlink()
        shutil.copy(binary, side.folder / "install/bin/postgres")
        side.loop("start")
    try:
        runs = [subprocess.Popen(side.pgbench("-nS", f"-T{SECONDS}"), stdout=subprocess.PIPE, text=True)
                for side in sides]
        first, second = (float(re.findall(r"tps = (\S+)", run.communicate()[0])[0]) for run in runs)
    finally:
        for side in sides:
            side.loop("stop")
    return math.log(second / first)


def main() -> None:
    with bench(__doc__) as work:
        sides = [work.server("master"), work.server("dead-code", PATCHES / "dead-code.patch")]
        master, dead = (link(side, "plain") for side in sides)
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        kinds = {"master, twice": lambda turn: [master, master],
                 "master and dead-code, as built": lambda turn: [master, dead],
                 "the same, in a new order each time": lambda turn: [shuffled(side, turn + 1) for side in sides],
                 "master as built, and in a new order": lambda turn: [master, shuffled(sides[0], turn + 1)]}
        ratios: dict[str, list[float]] = {name: [] for name in kinds}
        for turn in range(int(sys.argv[2]) if len(sys.argv) > 2 else 20):
            for name, binaries in kinds.items():
                order = -1 if turn % 2 else 1
                ratios[name].append(order * duet(sides, binaries(turn)[::order]))
        for name, values in ratios.items():
            spread = statistics.stdev(values)
            row(name, f"{statistics.mean(values):+.2%} ± {spread / math.sqrt(len(values)):.2%}", f"{spread:.2%}")


if __name__ == "__main__":
    main()
