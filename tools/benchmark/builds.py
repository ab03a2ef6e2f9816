"""Usage: python3 tools/benchmark/builds.py CHECKOUT

Times one more grid point, a new MIN_DELAY_USEC in s_lock.c, in four ways that take turns. No value is used twice, so
ccache never has that file.
"""

import difflib
import random
import statistics
from pathlib import Path

from bench import Bench, bench, row

REPEATS = 5
FILE = "src/backend/storage/lmgr/s_lock.c"


def new_value() -> int:
    return random.randrange(1001, 1000000)


def patch_for(work: Bench, source: Path) -> Path:
    old = (source / FILE).read_text().splitlines(keepends=True)
    define = "#define MIN_DELAY_USEC"
    new = [f"{define}\t\t{new_value()}L\n" if line.startswith(define) else line for line in old]
    return work.write("point.patch", "".join(difflib.unified_diff(old, new, f"a/{FILE}", f"b/{FILE}")))


def bare(work: Bench) -> float:
    """The two commands that make would run, with neither make nor ccache."""
    def command(folder: str, changed: str, target: str) -> str:
        lines = work.call("make", "-C", f"tree/{folder}", "-n", "-W", changed, "MAKE=true", target).splitlines()
        return f"(cd tree/{folder} && {next(line for line in lines if f' -o {target}' in line)})"

    compile_it = command("src/backend/storage/lmgr", "s_lock.c", "s_lock.o")
    return work.seconds("sh", "-c", f"{compile_it} && {command('src/backend', 'main/objfiles.txt', 'postgres')}")


def with_pgjoust(work: Bench) -> float:
    report = work.run(turns="auto", constants={"delay": {"file": FILE, "define": "MIN_DELAY_USEC"}},
                      variants={"master": {}, "point": {"constants": {"delay": new_value()}}})
    return float(report["experiments"][0]["builds"][1]["seconds"])


def main() -> None:
    with bench(__doc__) as work:
        ways = {"fresh tree, warm ccache": lambda: work.loop("fresh", work.repo, patch_for(work, work.repo)),
                "in place": lambda: work.loop("in-place", patch_for(work, work.folder / "tree")),
                "bare compile and link": lambda: bare(work),
                "pgjoust": lambda: with_pgjoust(work)}
        times: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(1 + REPEATS):
            for name, way in ways.items():
                work.call("sync")
                times[name].append(way())
        ours = statistics.median(times["pgjoust"][1:])
        for name, (_, *warm) in times.items():
            row(name, f"{statistics.median(warm):.2f} ({min(warm):.2f} to {max(warm):.2f})",
                f"{statistics.median(warm) / ours:.2f}")


if __name__ == "__main__":
    main()
