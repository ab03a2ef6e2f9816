"""Usage: python3 tools/benchmark/counts.py CHECKOUT PART...

Counted instructions, and the lines that say why. A PART is one of:
  library  each of the library's statements beside a CPU hog: one build against itself, and against dead code
  small    0.5% more work in a statement of 20 ms, ten times
  blame    a loss in each of 20 seeded random functions: does the mail name that function first?
  price    the seconds that saying why adds to a comparison, for statements of several lengths
  bisect   a step of 1% among 64 made-up commits
"""

import collections
import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Iterator

import yaml
from bench import DEFAULTS, FUNCTION, PATCHES, PGJOUST, Bench, busy_loop, row, run_parts

COUNTED: dict[str, Any] = {**DEFAULTS, "clients": None, "metric": "instructions"}
TABLE = "CREATE TABLE t AS SELECT g AS a, g % 100 AS k, md5(g::text) AS b FROM generate_series(1, 3000) AS g"
MIXED = {"setup": f"{TABLE}; CREATE INDEX ON t (a)", "statement": (
    "SELECT x.k, max(upper(y.b)), sum(x.a::numeric) FROM t AS x JOIN t AS y USING (a) WHERE y.b LIKE '%a%' "
    "AND EXISTS (SELECT FROM t WHERE a = x.k OFFSET 0) GROUP BY 1 ORDER BY 2")}

# About what a round of busy_loop() takes.
INSTRUCTIONS_A_ROUND = 6


def series(rows: int) -> dict[str, Any]:
    return {"count": {"statement": f"SELECT count(*) FROM (SELECT generate_series(1, {rows})) AS s"}}


def count(work: Bench, workloads: object, *patches: Path, explain: bool = False) -> Any:
    return work.timed(workloads, *patches, metric="instructions", explain=explain)


def rounds_for(work: Bench, workloads: object, share: float) -> int:
    """The rounds of busy_patch() that add this share of instructions."""
    [result] = count(work, workloads, work.busy_patch(100000))["comparisons"]
    return int(100000 * share * 100 / result["change_pct"])


def library(work: Bench) -> None:
    described = yaml.safe_load(work.call(PGJOUST, "describe", "library"))
    names = [name for name, keys in described.get("workloads", described).items()
             if not name.startswith("x-") and "statement" in keys and not {"replica", "recovery"} & set(keys)]
    variants = {"master": {}, "itself": {}, "dead": {"patches": [PATCHES / "dead-code.patch"]}}
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            keys = {"workloads": names, "variants": variants, "blocks": {"max": 4}}
            results = work.run(**{**COUNTED, **keys})["comparisons"]
        finally:
            hog.kill()
    for result in results:
        if abs(result["change_pct"]) > 0.1 or result["verdict"] != "same work":
            row(result["workload"], result["variant"], f"{result['change_pct']:+.3f}%", result["verdict"], result["n"])
    row(f"{sum(abs(result['change_pct']) <= 0.1 for result in results)} of {len(results)} within 0.1%",
        dict(collections.Counter(result["verdict"] for result in results)))


def small(work: Bench) -> None:
    taken = work.timed(series(200000), blocks=2)["comparisons"][0]["baseline_mean"]
    workloads = series(round(200000 * 20 / taken))
    patch = work.busy_patch(rounds_for(work, workloads, 0.005))
    work.timed(workloads, patch, blocks=1)
    for _ in range(10):
        start = time.perf_counter()
        [result] = count(work, workloads, patch)["comparisons"]
        row(result["verdict"], f"{result['change_pct']:+.3f}%", f"{time.perf_counter() - start:.1f} s")


def calls_by_function(work: Bench, report: Any) -> dict[str, float]:
    """In one execution on master."""
    [(text, executions)] = work.query(
        "SELECT text, transactions FROM output JOIN trial t ON t.key = trial JOIN experiment e ON e.key = t.experiment "
        "WHERE output.name = 'call_graph' AND variant = 0 AND e.id = ?", report["experiments"][0]["id"])
    names = dict(re.findall(r"fn=\((\d+)\) (\w+)", text))
    calls: dict[str, float] = collections.defaultdict(float)
    for number, made in re.findall(r"cfn=\((\d+)\).*\ncalls=(\d+)", text):
        calls[names.get(number, "")] += int(made) / executions
    return calls


def candidates(work: Bench, calls: dict[str, float]) -> Iterator[tuple[str, str, float]]:
    """The functions that ran, and those of the same file that they call and so may have inlined, with their calls."""
    for path in sorted(work.repo.glob("src/backend/**/*.c")):
        text = path.read_text(errors="replace")
        bodies = {found[1]: text[found.end():text.find("\n}\n", found.end())] for found in FUNCTION.finditer(text)}
        for name, number in collections.Counter(FUNCTION.findall(text)).items():
            callers = [calls[caller] for caller, body in bodies.items() if caller in calls and f"\n\t{name}(" in body]
            if number == 1 and (name in calls or callers):
                yield str(path.relative_to(work.repo)), name, calls.get(name) or max(callers)


def blame(work: Bench) -> None:
    """A function in which the loss does not show has not run, and is passed over."""
    report = count(work, {"mixed": MIXED})
    found = list(candidates(work, calls_by_function(work, report)))
    random.Random(1).shuffle(found)
    named: list[bool] = []
    for file, name, calls in found:
        rounds = max(2, round(0.1 * report["comparisons"][0]["baseline_mean"] / calls / INSTRUCTIONS_A_ROUND))
        planted = count(work, {"mixed": MIXED}, work.patch_function("loss", file, name, busy_loop(rounds)),
                        explain=True)
        if planted["comparisons"][0]["verdict"] != "more work":
            continue
        first = planted["causes"][0] if planted["causes"] else {}
        named.append(first.get("function") == name)
        row(name, f"{planted['comparisons'][0]['change_pct']:+.1f}%", first.get("function"), first.get("inlined_in"))
        if len(named) == 20:
            break
    row(f"named first: {sum(named)} of {len(named)}")


def price(work: Bench) -> None:
    """The time is that from the last measured run's end to that of the last further run."""
    speed = work.rounds_per_ms()
    for rows in 1000, 200000, 2000000, 20000000:
        report = work.timed(series(rows), work.busy_patch(round(rows / 10000 * speed)), blocks=4, explain=True)
        ends = dict(work.query(
            "SELECT purpose, max(ended_at) FROM trial t JOIN block b ON b.experiment = t.experiment AND b.number = "
            "t.block JOIN experiment e ON e.key = t.experiment WHERE e.id = ? GROUP BY 1",
            report["experiments"][0]["id"]))
        row(f"{report['comparisons'][0]['baseline_mean']:.3g} ms", " ".join(sorted(ends)),
            f"{max(ends.values()) - ends['measure']:.1f} s", [cause["function"] for cause in report["causes"][:1]])


def bisect(work: Bench) -> None:
    workloads = series(50000)
    patch = work.busy_patch(rounds_for(work, workloads, 0.01))
    work.call("git", "clone", "-q", "--shared", work.repo, "clone")
    work.repo = work.folder / "clone"
    git = ["git", "-C", work.repo, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    files = sorted(work.repo.glob("src/backend/utils/adt/[a-d]*.c"))
    commits = [work.call(*git, "rev-parse", "HEAD").strip()]
    guilty = random.Random(1).randrange(1, 65)
    for number in range(1, 65):
        if number == guilty:
            work.call(*git, "apply", patch)
        with open(files[number % 4], "a") as file:
            file.write(f"const int change_{number} = {number};\n")
        work.call(*git, "commit", "-qam", f"Change {number}")
        commits.append(work.call(*git, "rev-parse", "HEAD").strip())
    matrix = work.matrix(**{**COUNTED, "workloads": workloads})
    start = time.perf_counter()
    steps = json.loads(work.call(PGJOUST, "bisect", matrix, "--good", commits[0], "--db", work.db, "--format", "json"))
    named = [step["commit"] for step in steps if step["result"] == "guilty"]
    row("named" if named == [commits[guilty]] else "missed", len(steps), f"{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    run_parts(__doc__, library, small, blame, price, bisect)
