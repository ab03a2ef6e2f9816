"""Usage: python3 tools/benchmark/footprint.py CHECKOUT

The CPU time and memory of pgjoust and of its agent's processes while pgbench runs. The agent is first made to forget
the source, since pgjoust is largest when it has had to send that.
"""

import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

from bench import PGJOUST, bench, row

SECONDS = 20


def family(pid: int) -> dict[int, str]:
    """A process and its descendants, with their names."""
    try:
        found = {pid: Path(f"/proc/{pid}/comm").read_text().strip()}
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found.update(family(int(child)))
        return found
    except OSError:
        return {}


def cpu_seconds(pids: list[int]) -> float:
    return sum(int(path.read_text().split()[0]) for pid in pids
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def megabytes(pids: list[int], kind: str) -> float:
    return sum(int(size) for pid in pids
               for size in re.findall(rf"^{kind}: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)) / 1024


def main() -> None:
    with bench(__doc__) as work:
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "pgjoust")
        for bases in cache.glob("agent-*/bases"):
            for base in bases.iterdir():
                shutil.rmtree(base)
        work.call(PGJOUST, "plan", work.matrix())
        variants = {"master": {}, "new": {"patches": [work.busy_patch(random.randrange(100))]}}
        run = subprocess.Popen([PGJOUST, "run", work.matrix(variants=variants, duration=SECONDS), "--db", work.db],
                               stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert run.stderr and any(line.endswith(" tps\n") for line in run.stderr)
        time.sleep(2)
        names = family(run.pid)
        assert "pgbench" in names.values()
        agent = [pid for pid, name in names.items() if pid != run.pid and name.startswith(("pgjoust", "pg-supervisor"))]
        parts = {"pgjoust": [run.pid], f"the agent's {len(agent)} processes": agent, "together": [run.pid, *agent]}
        before = {name: cpu_seconds(pids) for name, pids in parts.items()}
        time.sleep(SECONDS - 4)
        for name, pids in parts.items():
            row(name, f"{(cpu_seconds(pids) - before[name]) / (SECONDS - 4):.3%}", f"{megabytes(pids, 'Rss'):.0f} MB")
        peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{run.pid}/status").read_text())[0]
        print(f"pgjoust's peak, while it sent the source: {int(peak) / 1024:.0f} MB")
        run.communicate()
        assert run.returncode == 0


if __name__ == "__main__":
    main()
