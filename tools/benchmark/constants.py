"""Usage: python3 tools/benchmark/constants.py CHECKOUT [BLOCKS]

Whether turns are fair to the spin constants, which are sleeps. Each point of the small grid of
matrices/spin-constants.yaml is compared with master, by the default method and with turns off, nine points at a time.
"""

import itertools
import sys
from typing import Any

import yaml
from bench import PATCHES, bench, interval, row

MATRICES = PATCHES.parent
AT_A_TIME = 9


def main() -> None:
    with bench(__doc__) as work:
        study = yaml.safe_load((MATRICES / "spin-constants.yaml").read_text())
        small = study["small"]
        grid = {name: constant["values"] for name, constant in small["constants"].items()}
        points = [dict(zip(grid, values)) for values in itertools.product(*grid.values())]
        patches = [MATRICES / name for name in study["variants"]["patched"]["patches"]]
        keys: dict[str, Any] = {
            "constants": study["constants"], "settings": {**study["settings"], **small["settings"]},
            "workloads": {name: {key: MATRICES / file for key, file in files.items()}
                          for name, files in study["workloads"].items()},
            "clients": small["clients"], "warmup": small["warmup"], "duration": small["duration"],
            "blocks": int(sys.argv[2]) if sys.argv[2:] else 6}
        apart = 0
        for start in range(0, len(points), AT_A_TIME):
            variants: dict[str, Any] = {
                "-".join(map(str, point.values())): {"patches": patches, "constants": point}
                for point in points[start:start + AT_A_TIME]}
            reports = [work.run(**keys, variants={"master": {}, **variants}, turns=turns) for turns in (None, "off")]
            for one, other in zip(*(report["comparisons"] for report in reports)):
                apart += one["low_pct"] > other["high_pct"] or other["low_pct"] > one["high_pct"]
                row(one["variant"], one["method"]["turn_ms"], interval(one), interval(other))
        print(f"The two intervals are apart for {apart} of {len(points)} points.")


if __name__ == "__main__":
    main()
