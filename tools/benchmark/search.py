"""Usage: python3 tools/benchmark/search.py CHECKOUT PART...

What --workload auto finds. A PART is one of:
  planted   a loss behind a condition on the input's size, and one in a function that the library never calls
  harmless  20 patches that add dead code or rename a function, in seeded random files
"""

import collections
import difflib
import random
import re
import time
from pathlib import Path
from typing import Any, Iterator

from bench import FUNCTION, Bench, busy_loop, interval, row, run_parts

HARMLESS = 20


def search(work: Bench, patch: Path) -> tuple[Any, str]:
    start = time.perf_counter()
    report = work.timed("auto", patch)
    return report, f"{time.perf_counter() - start:.0f} s"


def planted(work: Bench) -> None:
    large = "if (VARSIZE_ANY_EXHDR(PG_GETARG_TEXT_PP(0)) > 3000)\n"
    folder = "src/backend/utils/adt"
    for patch in (work.patch_function("size", f"{folder}/varlena.c", "text_reverse", large + busy_loop(9000)),
                  work.patch_function("rare", f"{folder}/geo_ops.c", "circle_distance", busy_loop(20))):
        report, seconds = search(work, patch)
        for result in report["comparisons"]:
            row(patch.stem, result["workload"], interval(result), result["verdict"], seconds)


def harmless_patches(work: Bench) -> Iterator[Path]:
    files = sorted(path for folder in ("executor", "utils/adt", "optimizer", "access", "parser", "commands")
                   for path in work.repo.glob(f"src/backend/{folder}/**/*.c"))
    random.Random(1).shuffle(files)
    for number, path in enumerate(files):
        name, text = path.relative_to(work.repo), path.read_text()
        own = [found for found in FUNCTION.findall(text) if re.search(rf"(?m)^static .*\n{found}\(", text)]
        if not own:
            continue
        if number % 2:
            changed = re.sub(rf"\b{own[0]}\b(?=\()", f"{own[0]}_renamed", text)
        else:
            changed = f"{text}\nint dead_code(int a);\n\nint\ndead_code(int a)\n{{\n\treturn a * {number};\n}}\n"
        # A function whose address is taken is named without a parenthesis.
        if not number % 2 or not re.search(rf"[=,(]\s*&?{own[0]}\b", changed):
            yield work.write(f"{'renamed' if number % 2 else 'dead'}-{path.stem}.patch", "".join(
                difflib.unified_diff(text.splitlines(True), changed.splitlines(True), f"a/{name}", f"b/{name}")))


def harmless(work: Bench) -> None:
    outcomes: collections.Counter[str] = collections.Counter()
    for _, patch in zip(range(HARMLESS), harmless_patches(work)):
        report, seconds = search(work, patch)
        verdicts = {result["verdict"] for result in report["comparisons"]}
        counted = any(case["kind"] in ("worst", "best") for case in report["searches"][0]["cases"])
        outcome = "/".join(sorted(verdicts)) + (", with a count" if counted else "") if verdicts else "not reached"
        outcomes[outcome] += 1
        row(patch.stem, outcome, seconds)
    row(dict(outcomes))


if __name__ == "__main__":
    run_parts(__doc__, planted, harmless)
