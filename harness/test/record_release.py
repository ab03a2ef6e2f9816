"""Usage: PGJOUST=PREFIX/bin/pgjoust PGJOUST_AGENT=PREFIX/bin/pgjoust-agent \\
    python3 harness/test/record_release.py FOLDER

Has an installed release write the files that test_released.py checks later versions against. Run it as root, once for
each release, with a new folder below harness/test/released. It works in namespaces of its own, so that the files tell
nothing about this machine.
"""

import contextlib
import gzip
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from pathlib import Path

from conftest import S_LOCK, Pgjoust, Repository, wait_until
from counted import WORKLOADS, count_work, touch

FOLDER = Path("/home/tester")

NEUTRAL_FACTS = {"kernel": "6.1.0", "cpu_model": "Example CPU"}

# The experiments that are reported and exported.
EXPERIMENTS = ("comparison", "extended", "afresh", "turns", "reach", "entry", "statements", "replica")

# By the name of the files that hold their output. A release has those that were listed when it was recorded.
COMMANDS = {"list": ["list"], "recommendation": ["recommend", "search"], "history": ["history", "nights"],
            "histories": ["history"],
            **{name: ["report", name] for name in (*EXPERIMENTS, "search", "calibration", "unfinished", "cf-1")}}


def measure(pgjoust, sim, variants):
    pgjoust("compare", *variants["patched"]["patches"], "--repo", sim, "--name", "comparison", "--clients", "1,2",
            "--blocks", 4, "--turns", "off", "--duration", "2s", "--warmup", "0s", "--seed", 1)
    delay = {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [250, 1000]}
    pgjoust("tune", pgjoust.matrix(sim, name="search", variants={"base": {}}, constants={"delay": delay},
                                   turns="off"), "--budget", 16)
    pgjoust("calibrate", "--repo", sim, "--clients", 1, "--blocks", 4, "--duration", "4s", "--warmup", "0s",
            "--turns", "off", "--seed", 1)

    running = pgjoust.start("run", pgjoust.matrix(sim, name="unfinished", variants=variants,
                                                  settings={"sim.time": 0.3}, turns="off"))
    wait_until(lambda: len(pgjoust.query("SELECT 1 FROM result JOIN experiment e ON id = result.experiment "
                                         "WHERE name = 'unfinished'")) >= 3)
    running.send_signal(signal.SIGKILL)
    running.wait()

    nights = pgjoust.matrix(sim, name="nights", variants={"master": {}}, reference=sim.git("rev-parse", "HEAD").strip(),
                            turns="off")
    for night, speed in enumerate([100, 100, 100, 80]):
        sim.commit({"README": f"{night}\n"}, SPEED_PERCENT=speed)
        pgjoust("nightly", nights)
    return nights


def extend(pgjoust, sim):
    """One run goes on to its spare looks, twice. The other has none, and is judged on fresh blocks."""
    workloads = {name: {"builtin": "select-only", "settings": {"sim.noise": noise}}
                 for name, noise in (("calm", 0.0005), ("noisy", 0.02))}
    pgjoust("run", pgjoust.matrix(sim, name="extended", workloads=workloads, blocks={"max": 6}, probes=False, seed=2,
                                  turns="off"))
    pgjoust("extend", "extended", "--budget", 6)
    pgjoust("extend", "extended", "--precision", "2%", "--budget", 10)
    pgjoust("run", pgjoust.matrix(sim, name="afresh", blocks=2, probes=False, turns="off"))
    pgjoust("extend", "afresh", "--precision", "0.01%", "--budget", 8)


def measure_changes(pgjoust):
    """Turns, a branch, an entry, reach and a sweep, on a simulated server that has lines to count."""
    sim = Repository(FOLDER / "counted")
    count_work(sim)
    sim.git("checkout", "-q", "-b", "feature")
    sim.commit(touch(sim, "write"), SPEED_PERCENT=50)
    sim.git("checkout", "-q", "master")
    pgjoust("run", pgjoust.matrix(sim, name="turns", variants={"base": {}, "patched": {"branch": "feature"}},
                                  turns="50ms", warmup=0.1, duration=0.3, blocks={"max": 4}, probes=False))
    sim.entry(1, 'v2 - A "slower" write', touch(sim, "write"), SPEED_PERCENT=80)
    sim.entry(2, "v1 - Not run", touch(sim, "never"))
    sim.commit({"README": "Master moves on."})
    pgjoust("commitfest", "--matrix", pgjoust.matrix(sim, variants=None, workloads=WORKLOADS, margin="10%",
                                                     turns="off"))
    pgjoust("compare", "--commitfest", 1, "--repo", sim, "--base", "master", "--name", "entry", "--clients", 1,
            "--blocks", 2, "--turns", "off", "--duration", "1s", "--warmup", "0s")
    variants = {"base": {}, "patched": {"patches": [sim.patch(touch(sim, "write"), SPEED_PERCENT=120)]}}
    pgjoust("run", pgjoust.matrix(sim, name="reach", variants=variants, workloads=WORKLOADS, blocks=2, reach=True,
                                  turns="off"))


def measure_postgres(pgjoust):
    nap = {"statement": "SELECT pg_sleep(:seconds)", "variables": {"seconds": 0.05}}
    count = {"statement": "SELECT count(*) FROM generate_series(1, :n)", "sweep": {"over": "n", "values": [100, 1000]}}
    pgjoust("run", pgjoust.installed({"nap": nap, "count": count}, name="statements", probes=False))
    replay = {"builtin": "tpcb-like", "scale": 1, "replica": "standby", "transactions": 50}
    pgjoust("run", pgjoust.installed({"replay": replay}, name="replica", probes=False))


def record(target):
    socket.sethostname("bench")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", FOLDER.parent], check=True)
    pgjoust = Pgjoust(FOLDER)
    pgjoust.env.update(PATH="/usr/bin:/bin", TZ="UTC")
    FOLDER.chmod(0o1777)
    sim = Repository(FOLDER / "sim")
    variants = {"base": {}, "patched": {"patches": [sim.patch(SPEED_PERCENT=110)]}}
    target.mkdir(parents=True)

    measure_changes(pgjoust)
    extend(pgjoust, sim)
    measure_postgres(pgjoust)
    (target / "nights.yaml").write_text(measure(pgjoust, sim, variants).read_text() + "\n")
    sim.git("bundle", "create", "-q", str(target / "source.bundle"), "HEAD", "master")

    database = FOLDER / "data/pgjoust/results.db"
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.executemany("UPDATE fact SET value = ?2 WHERE name = ?1", NEUTRAL_FACTS.items())
        db.execute("VACUUM")
    (target / "results.db.gz").write_bytes(gzip.compress(database.read_bytes(), mtime=0))
    for name in EXPERIMENTS:
        (target / f"{name}.pgjoust.gz").write_bytes(gzip.compress(pgjoust("export", name).stdout.encode(), mtime=0))
    for name, command in COMMANDS.items():
        for format, suffix in (("json", "json"), ("text", "txt")):
            pgjoust(*command, "--format", format, "--output", target / f"{name}.{suffix}")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        os.execvp("unshare", ["unshare", "--uts", "--mount", sys.executable, *sys.argv, "--inside"])
    record(Path(sys.argv[1]).resolve())
