"""Usage: python3 tools/benchmark/trust.py CHECKOUT [PLANTED_ROUNDS [SAME_ROUNDS]]

How often each method finds a planted loss of 3%, and how often a change between a build and itself. The methods take
turns. The load is select-only with 4 clients, and pgjoust has its default flags.
"""

import contextlib
import json
import math
import re
import statistics
import sys
import time
from typing import Callable

from bench import DEFAULTS, Bench, bench, chance_of_at_least, row

# Each returns the verdict, the change, and how far its range reaches on either side.
Result = tuple[str, float, float]
Method = Callable[[bool], Result]


class Methods:
    """Two servers of the shell loop stay up. They are idle while pgjoust measures."""

    def __init__(self, work: Bench) -> None:
        self.work, self.patch = work, work.busy_patch(work.rounds_for(0.03))
        built = work.run(**{**DEFAULTS, "blocks": 1}, variants={"master": {}, "other": {"patches": [self.patch]}})
        self.servers = [work.server(built, variant, 10) for variant in (0, 1)]

    def pgbench(self, planted: bool, length: str) -> list[str]:
        return self.servers[planted].pgbench("-nS", "-c4", "-j2", length)

    def pgjoust(self, planted: bool) -> Result:
        variants = {"master": {}, "other": {"patches": [self.patch]} if planted else {}}
        [result] = self.work.run(**DEFAULTS, variants=variants)["comparisons"]
        return result["verdict"], result["change_pct"] / 100, (result["high_pct"] - result["low_pct"]) / 200

    def mean_of_three(self, planted: bool) -> Result:
        def mean(command: list[str]) -> float:
            return statistics.mean(float(re.findall(r"tps = (\S+)", self.work.call(*command))[0]) for _ in range(3))

        before = mean(self.pgbench(False, "-T2"))
        change = mean(self.pgbench(planted, "-T2")) / before - 1
        return verdict(change, 0.01), change, math.nan

    def hyperfine(self, planted: bool) -> Result:
        """It always calls one command faster, as "1.04 ± 0.03 times". That counts only if the range excludes 1."""
        commands = [" ".join(self.pgbench(which, "-t2500")) for which in (False, planted)]
        self.work.call("hyperfine", "--warmup=1", "--runs=10", "--export-json=times.json", *commands)
        first, second = json.loads((self.work.folder / "times.json").read_text())["results"]
        ratio = first["mean"] / second["mean"]
        spread = ratio * math.hypot(first["stddev"] / first["mean"], second["stddev"] / second["mean"])
        return verdict(ratio - 1, spread), ratio - 1, spread


def verdict(change: float, threshold: float) -> str:
    return "faster" if change > threshold else "slower" if change < -threshold else "unclear"


def measure(methods: dict[str, Method], planted: bool, rounds: int) -> None:
    results: dict[str, list[tuple[str, float, float, float]]] = {name: [] for name in methods}
    for turn in range(rounds):
        for name, method in methods.items():
            start = time.perf_counter()
            results[name].append((*method(planted), time.perf_counter() - start))
            print(turn, name, "planted" if planted else "same", *results[name][-1], file=sys.stderr)
    for name, found in results.items() if rounds else []:
        verdicts, changes, widths, seconds = zip(*found)
        false = verdicts.count("faster") + (0 if planted else verdicts.count("slower"))
        row("3% lost" if planted else "itself", name, *map(verdicts.count, ("slower", "faster", "same", "unclear")),
            f"{chance_of_at_least(false, rounds):.2g}", f"{min(changes):+.1%} to {max(changes):+.1%}",
            f"±{statistics.median(widths):.1%}".replace("±nan%", ""), f"{statistics.median(seconds):.0f} s")


def main() -> None:
    with bench(__doc__) as work, contextlib.ExitStack() as running:
        own = Methods(work)
        for server in own.servers:
            server.loop("start")
            running.callback(server.loop, "stop")
        methods: dict[str, Method] = {
            "pgjoust": own.pgjoust, "mean of 3": own.mean_of_three, "hyperfine": own.hyperfine}
        measure(methods, True, int(sys.argv[2]) if sys.argv[2:] else 10)
        measure(methods, False, int(sys.argv[3]) if sys.argv[3:] else 20)


if __name__ == "__main__":
    main()
