"""Usage: python3 tools/benchmark/tuning.py CHECKOUT

Tunes three constants of three values each, with default flags. Each step away from the best point costs 3%. Fails
unless that point is recommended.
"""

import json
import sys

from bench import DEFAULTS, IN_PORTAL_RUN, PGJOUST, PQUERY, bench, busy_loop

BEST = {"x": 2, "y": 3, "z": 1}


def main() -> None:
    with bench(__doc__) as work:
        steps = " + ".join(f"abs(PLANTED_{name} - {value})" for name, value in BEST.items())
        defines = "".join(f"#define PLANTED_{name} 2\n" for name in BEST)
        patch = work.patch("peak", (PQUERY, '#include "postgres.h"', defines),
                           (PQUERY, IN_PORTAL_RUN, busy_loop(f"{work.rounds_for(0.03)} * ({steps})")))
        constants = {name: {"file": PQUERY, "define": f"PLANTED_{name}", "values": [1, 2, 3]} for name in BEST}
        matrix = work.matrix(**DEFAULTS, variants={"patched": {"patches": [patch]}}, constants=constants)
        print(f"{work.seconds(PGJOUST, 'tune', matrix, '--db', work.db):.0f} s, builds included")
        print(work.call(PGJOUST, "report", "--db", work.db))
        report = json.loads(work.call(PGJOUST, "report", "--db", work.db, "--format", "json"))
        if report["tuning"]["recommended"] != BEST:
            sys.exit(f"Missed: the best point is {BEST}.")


if __name__ == "__main__":
    main()
