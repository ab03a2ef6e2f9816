"""Usage: python3 tools/benchmark/trials.py CHECKOUT

Times what a trial takes besides its measurement, at scale 100, in pgjoust and in both forms of the shell loop.
pgjoust's is from the end of one trial to the end of the next, so it includes probes and the database.
"""

import statistics

from bench import Bench, bench, row

REPEATS = 3
SCALE = 100
SECONDS = 10


def with_pgjoust(work: Bench, builtin: str) -> float:
    """Of the second trial, which has the first one's writes to undo."""
    report = work.run(workloads={"w": {"builtin": builtin, "scale": SCALE, "protocol": "prepared"}}, duration=SECONDS,
                      settings={"synchronous_commit": "off"})
    (first,), (second,) = work.trials(report, "(SELECT ended_at FROM trial t WHERE t.key = result.trial)")
    return float(second - first)


def main() -> None:
    with bench(__doc__) as work:
        work.loop("fresh", work.repo)
        work.loop("make-data", SCALE)
        for builtin in ("tpcb-like", "select-only"):
            load = ("-n", "-b", builtin, "-M", "prepared", "-c", 4, "-j", 2, "-T", SECONDS)
            turns = [(work.loop("initdb", SCALE, *load), work.loop("copy", *load), with_pgjoust(work, builtin))
                     for _ in range(REPEATS)]
            initdb, copy, ours = (statistics.median(times) - SECONDS for times in zip(*turns))
            row(builtin, f"{initdb:.1f} s", f"{copy:.1f} s", f"{ours:.2f} s",
                f"{initdb / ours:.1f}", f"{copy / ours:.1f}")


if __name__ == "__main__":
    main()
