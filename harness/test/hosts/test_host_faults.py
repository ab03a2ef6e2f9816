"""What hangs is ended, and what the host does wrong is mended and never held against a variant."""

import os
import shutil
import subprocess

import pytest
from agents import Client
from conftest import wait_until
from test_faults import Disk

IDLE, BUSY = "sleep 600", "while :; do :; done"


def hanging(sim, step, command):
    def second_line(name):
        first, rest = sim.read(name).split("\n", 1)
        return {name: f"{first}\n{command}\n{rest}"}

    return {"configure": second_line("configure"), "initdb": second_line("src/bin/initdb"),
            "check": {"GNUmakefile": sim.read("GNUmakefile").replace("check: all", f"check: all\n\t{command}")},
            "setup": {"src/bin/psql": f'#!/bin/sh\ncase "$*" in *setup.sql*) {command};; esac\n'}}[step]


@pytest.mark.parametrize("step, command, keys, how", [
    *[(step, IDLE, {"timeout": "1s"}, "did nothing for 3 s") for step in ("configure", "check", "initdb", "setup")],
    ("setup", BUSY, {"timeout": "1s", "prepare_timeout": "6s"}, "took longer than 6 s")])
def test_a_step_that_hangs_is_ended(pgjoust, sim, step, command, keys, how):
    sim.commit(hanging(sim, step, command))
    workload = {"builtin": "tpcb-like", "setup": pgjoust.write("setup.sql", "SELECT 1;")}
    done = pgjoust("run", pgjoust.matrix(sim, workloads={"w": workload}, check=step == "check", **keys), status=1)
    assert 'variant "base"' in done.stderr and step in done.stderr and f"detail: It {how}, and was" in done.stderr


def test_a_step_that_works_in_silence_may_outlast_the_timeout(pgjoust, sim):
    sim.commit(hanging(sim, "setup", f"timeout 5 sh -c '{BUSY}'; true"))
    workload = {"builtin": "tpcb-like", "setup": pgjoust.write("setup.sql", "SELECT 1;")}
    assert pgjoust.json("run", pgjoust.matrix(sim, workloads={"w": workload}, timeout="1s"))["comparisons"][0]["n"] == 4


def test_a_block_does_not_start_again_without_end(pgjoust, sim):
    """The link holds each trial's result back for longer than a block may pause."""
    slow = pgjoust.folder / "bin/ssh"
    slow.parent.mkdir()
    slow.write_text("""#!/usr/bin/python3
import os, subprocess, time
shell = subprocess.Popen(["sh", "-s"], stdout=subprocess.PIPE)
while data := os.read(shell.stdout.fileno(), 1 << 20):
    time.sleep(2.2 if b"tps = " in data else 0)
    os.write(1, data)
""")
    slow.chmod(0o755)
    done = pgjoust("run", pgjoust.matrix(sim, hosts={"h": "ssh://box"}, max_gap="1s", turns="off"), status=1,
                   env={**pgjoust.env, "PATH": f"{slow.parent}:{pgjoust.env['PATH']}"})
    assert "a block was broken 4 times in a row" in done.stderr and '"max_gap"' in done.stderr
    assert pgjoust.query("SELECT max(attempt) FROM block") == [(5,)]


DAMAGE = {
    "empty server": "truncate -s 0 installs/*/bin/postgres",
    "altered server": "for f in installs/*/bin/postgres; do touch -r $f time; cp /bin/false x;"
                      " truncate -r $f x; cat x >$f; touch -r time $f; done",
    "missing client": "rm installs/*/bin/pgbench",
    "missing source": "find bases -name '*.h' -delete; rm -r trees/* installs/*",
    "altered source": "echo '#error' >>bases/$(ls bases)/src/include/s_lock.h; rm -r trees/* installs/*",
    "empty objects": "find trees -name '*.o' -exec truncate -s 0 {} +; rm -r installs/*",
    "missing data": "rm data/*/master/PG_VERSION",
    "all files": "find . -type f -delete",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_made_again(pgjoust, sim, damage):
    matrix = pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=120)]}},
                            settings={"sim.noise": 0}, blocks=1)
    pgjoust("run", matrix)
    subprocess.run(DAMAGE[damage], shell=True, cwd=pgjoust.work, check=True)
    pgjoust("run", matrix)
    assert pgjoust.rates() == [("base", 1000), ("new", 1200)]
    assert list(pgjoust.work.glob("data/*/master/PG_VERSION"))
    assert not pgjoust.query("SELECT * FROM trial WHERE status <> 'ok'")


@pytest.mark.parametrize("purge", ["rm -rf $PWD", "find . -type f -delete", "rm -r installs/* tmp/run-*"])
@pytest.mark.sanitize_memory
def test_a_purge_during_a_trial_is_not_the_variants_fault(pgjoust, sim, purge):
    run = pgjoust.start("run", pgjoust.matrix(sim, settings={"sim.time": 0.7}, blocks=2, turns="off"))
    wait_until(lambda: pgjoust.query("SELECT * FROM trial") and (pgjoust.work / "sim.started").stat().st_size > 21)
    subprocess.run(purge, shell=True, cwd=pgjoust.work)
    assert run.wait(60) == 0, (pgjoust.folder / "log").read_text()
    assert pgjoust.query("SELECT DISTINCT status FROM trial") == [("ok",)]
    assert pgjoust.query("SELECT count(*) FROM result") == [(4,)]


@pytest.mark.parametrize("turns", ["auto", "off"])
def test_a_trial_that_fills_the_disk_leaves_it_free(pgjoust, sim, turns):
    work = pgjoust.folder / "small"
    Disk(pgjoust, work)
    simulator = "src/backend/main/main.c"
    greedy = sim.read(simulator).replace("setsid();", 'setsid(); if (system("cat /dev/zero >filler")) _exit(1);')
    hosts = {"h": {"url": "local", "work": work / "agent"}}
    variants = {"base": {}, "greedy": {"patches": [sim.patch({simulator: greedy})]}}
    workloads = {"w": {"builtin": "tpcb-like", "scale": 1}}
    matrix = pgjoust.matrix(sim, hosts=hosts, variants=variants, workloads=workloads, turns=turns)
    done = pgjoust("run", matrix, status=1)
    assert "one trial wrote more than the" in done.stderr and ": greedy. What it wrote has been removed" in done.stderr
    assert shutil.disk_usage(work).free > 64 << 20 and not pgjoust.query("SELECT * FROM trial WHERE status <> 'ok'")
    pgjoust("run", pgjoust.matrix(sim, hosts=hosts, workloads=workloads))


def test_a_deleted_lock_file_lets_nobody_in(pgjoust, client):
    os.unlink(pgjoust.env["PGJOUST_LOCK"])
    second = Client(pgjoust, {"url": "local", "work": f"{pgjoust.folder}/second"})
    second("connect")
    second.send("lock", "second", "second")
    assert "waiting for the host's lock" in second.receive("waiting")
    client.process.kill()
    second.receive()


def test_clean_removes_what_was_used_before_the_clock_was_set_back(pgjoust, sim):
    pgjoust("run", pgjoust.matrix(sim, blocks=1))
    for entry in pgjoust.work.glob("*/*"):
        os.utime(entry, (0, entry.stat().st_mtime + 86400))
    pgjoust("clean")
    assert not [*pgjoust.work.glob("installs/*"), *pgjoust.work.glob("data/*"), *pgjoust.work.glob("trees/*")]
