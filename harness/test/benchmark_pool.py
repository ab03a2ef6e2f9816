"""Usage: python3 harness/test/benchmark_pool.py [HOSTS [BLOCKS [SECONDS]]]

Times one sweep on a pool of HTTP agents and on one of them, and prints the ratio and pgjoust's peak memory. All are on
this machine, with the simulated server, whose trials only sleep. The builds are cached beforehand.
"""

import os
import sys
import time
from typing import Any

from conftest import Pgjoust, Repository, open_folder
from servers import start_pool


def sweep(pgjoust: Pgjoust, sim: Repository, host: dict[str, Any], blocks: int, seconds: int) -> float:
    variants = {"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=120)]}}
    matrix = pgjoust.matrix(sim, variants=variants, hosts={"pool": host}, blocks=blocks, duration=f"{seconds}s",
                            settings={"sim.time": 1}, turns="off")
    start = time.monotonic()
    _, status, usage = os.wait4(pgjoust.start("run", matrix).pid, 0)
    elapsed = time.monotonic() - start
    assert status == 0 and pgjoust.json("report")["comparisons"][0]["n"] == blocks, (pgjoust.folder / "log").read_text()
    print(f"hosts: {len(host['url'])}, {blocks} blocks of {seconds} s trials: {elapsed:.1f} s, "
          f"peak memory {usage.ru_maxrss / 1024:.0f} MB", flush=True)
    return elapsed


def main(hosts: int = 32, blocks: int = 64, seconds: int = 5) -> None:
    with open_folder() as folder:
        pgjoust = Pgjoust(folder)
        sim = Repository(folder / "sim")
        try:
            _, host = start_pool(pgjoust, hosts)
            sweep(pgjoust, sim, host, blocks, seconds)
            together = sweep(pgjoust, sim, host, blocks, seconds)
            alone = sweep(pgjoust, sim, {**host, "url": host["url"][:1]}, blocks, seconds)
            print(f"{alone / together:.1f} times as fast")
        finally:
            for server in pgjoust.servers:
                server.stop()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
