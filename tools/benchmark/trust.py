"""Usage: python3 tools/benchmark/trust.py CHECKOUT [ROUNDS]

How often each method finds a change between a build and itself, and how often it finds a planted loss. The methods take
turns. The planted loss is tried in every third round.
"""

import contextlib
import json
import math
import re
import statistics
import sys
from typing import Callable

from bench import Bench, bench, row

# About 30% of a prepared select on the machine of docs/benchmarks.md. The benchmark prints what it comes to.
PLANTED_ROUNDS = 5000

# Each returns the verdict, and the change.
Method = Callable[[bool], tuple[str, float]]


class Methods:
    """Two servers of the shell loop stay up. They are idle while pgjoust measures."""

    def __init__(self, work: Bench) -> None:
        self.work, self.patch = work, work.busy_patch(PLANTED_ROUNDS)
        self.servers = [work.server("master"), work.server("planted", self.patch)]

    def pgbench(self, planted: bool, length: str) -> list[str]:
        return self.servers[planted].pgbench("-nS", "-Mprepared", "-c4", "-j2", length)

    def pgjoust(self, planted: bool) -> tuple[str, float]:
        variants = {"master": {}, "other": {"patches": [self.patch]} if planted else {}}
        [result] = self.work.run(variants=variants, blocks={"max": 9})["comparisons"]
        return result["verdict"], result["change_pct"] / 100

    def mean_of_three(self, planted: bool) -> tuple[str, float]:
        def mean(command: list[str]) -> float:
            return statistics.mean(float(re.findall(r"tps = (\S+)", self.work.call(*command))[0]) for _ in range(3))

        before = mean(self.pgbench(False, "-T1"))
        change = mean(self.pgbench(planted, "-T1")) / before - 1
        return verdict(change, 0.01), change

    def hyperfine(self, planted: bool) -> tuple[str, float]:
        """It always calls one command faster, as "1.04 ± 0.03 times". That counts only if the range excludes 1."""
        commands = [" ".join(self.pgbench(which, "-t10000")) for which in (False, planted)]
        self.work.call("hyperfine", "--warmup=1", "--runs=10", "--export-json=times.json", *commands)
        first, second = json.loads((self.work.folder / "times.json").read_text())["results"]
        ratio = first["mean"] / second["mean"]
        spread = ratio * math.hypot(first["stddev"] / first["mean"], second["stddev"] / second["mean"])
        return verdict(ratio - 1, spread), ratio - 1


def verdict(change: float, threshold: float) -> str:
    return "faster" if change > threshold else "slower" if change < -threshold else "unclear"


def chance_of_at_least(count: int, rounds: int) -> float:
    return sum(math.comb(rounds, k) * 0.05 ** k * 0.95 ** (rounds - k) for k in range(count, rounds + 1))


def measure(methods: dict[str, Method], rounds: int) -> None:
    results: dict[tuple[str, bool], list[tuple[str, float]]] = {}
    for turn in range(rounds):
        for planted in (False, True) if turn % 3 == 0 else (False,):
            for name, method in methods.items():
                results.setdefault((name, planted), []).append(method(planted))
                print(turn, name, "planted" if planted else "same", *results[name, planted][-1], file=sys.stderr)
    for name in methods:
        false = sum(said in ("faster", "slower") for said, _ in results[name, False])
        verdicts, changes = zip(*results[name, True])
        row(name, f"{false} of {rounds}", f"{chance_of_at_least(false, rounds):.2g}",
            f"{verdicts.count('slower')} of {len(verdicts)}", f"{statistics.median(changes):+.0%}")


def main() -> None:
    with bench(__doc__) as work, contextlib.ExitStack() as running:
        methods = Methods(work)
        for server in methods.servers:
            server.loop("start")
            running.callback(server.loop, "stop")
        measure({"pgjoust": methods.pgjoust, "mean of 3": methods.mean_of_three, "hyperfine": methods.hyperfine},
                int(sys.argv[2]) if len(sys.argv) > 2 else 30)


if __name__ == "__main__":
    main()
