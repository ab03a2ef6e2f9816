"""Blocks in turns, the choice of a method, and extend."""

import os
import re
from pathlib import Path
from typing import Any

import pytest
from conftest import near, processes_in, wait_until
from servers import SERVERS, start_server

QUICK: dict[str, Any] = {"warmup": 0.1, "duration": 0.3}
SMALL: dict[str, Any] = {"shared_buffers": "16MB", "fsync": "off"}


def states(work):
    """The state, the allowed CPUs and the command of each process."""
    found = []
    for pid, command in processes_in(work).items():
        try:
            status = Path(f"/proc/{pid}/status").read_text()
        except OSError:
            continue
        found.append((*re.findall(r"State:\s+(\S).*Cpus_allowed_list:\s+(\S+)", status, re.S)[0], command))
    return found


def test_a_change_is_measured_in_turns_over_every_transport(pgjoust, sim):
    hosts = {name: start_server(pgjoust, name, name).host for name in SERVERS}
    variants = {"base": {}, "slow": {"patches": [sim.patch(SPEED_PERCENT=50)]}}
    matrix = pgjoust.matrix(sim, variants=variants, hosts=hosts, probes=False,
                            **{**QUICK, "turns": "50ms", "duration": 0.4})
    text = " ".join(pgjoust("run", matrix).stdout.split())
    rows = pgjoust.json("report")["comparisons"]
    assert sorted(row["host"] for row in rows) == sorted(SERVERS)
    assert all(row["method"] == {"turn_ms": 50, "colocated": True} for row in rows)
    assert all(row["change_pct"] == near(-50) for row in rows)
    assert "4 runs a side, measured in turns" in text and "Absolute figures are lower" in text
    assert "took turns of 50 ms, 0.1 s of warm-up, 0.4 s measured" in text


def test_each_backend_shares_a_cpu_with_its_own_driver_on_real_postgres(pgjoust, real):
    """pgbench makes one more connection before its clients', which must not be taken for one of them."""
    cpus = sorted(os.sched_getaffinity(0))[:2]
    matrix = pgjoust.matrix(real, workloads={"w": {"builtin": "select-only", "scale": 1}}, clients=[len(cpus)],
                            settings=SMALL, probes=False, blocks=3, **{**QUICK, "duration": 1})
    process = pgjoust.start("run", matrix)
    kinds = ("[local]", "pgbench ")

    def in_a_turn():
        """A look at the processes takes time, so it may miss a client that is starting or ending."""
        now = states(pgjoust.work)
        whole = all(sum(kind in command for _, _, command in now) >= 2 * len(cpus) for kind in kinds)
        return whole and any(state == "T" and "checkpointer" in command for state, _, command in now) and now

    seen = wait_until(in_a_turn)
    for kind in kinds:
        assert sorted(allowed for _, allowed, command in seen if kind in command) == sorted(map(str, 2 * cpus))
    assert process.wait(120) == 0


def test_counts_probes_and_spare_wal_on_real_postgres(pgjoust, real):
    """Each transaction writes a known amount of WAL, so that figure shows whether all were counted."""
    setup = pgjoust.write("setup.sql", "CREATE TABLE t (n int, filler text);")
    script = pgjoust.write("insert.sql", "INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(1, 10) n;")
    matrix = pgjoust.matrix(real, workloads={"w": {"script": script, "setup": setup}}, clients=[2], settings=SMALL,
                            blocks=2, **{**QUICK, "duration": 1})
    report = pgjoust.json("run", matrix)
    means = {row["metric"]: row["baseline_mean"] for row in report["comparisons"] + report["other_metrics"]}
    assert report["comparisons"][0]["method"]["turn_ms"] >= 20 and "latency_p99" not in means
    assert 10400 < means["wal_per_txn"] < 12000
    assert means["latency"] == pytest.approx(2000 / means["tps"]) and means["cpu_per_txn"] > 0
    samples = pgjoust.query("SELECT value FROM measure WHERE name = 'samples'")
    assert samples and all(1 <= count <= 5 for (count,) in samples)
    [(spare_wal_mb,)] = pgjoust.query("SELECT spare_wal_mb FROM method")
    segments = -(-spare_wal_mb // 16)
    copies = list(pgjoust.work.glob("data/*/live*/pg_wal"))
    assert segments > 0 and len(copies) == 2
    assert all(sum(file.stat().st_nlink == 2 for file in copy.glob("0*")) == segments for copy in copies)


def test_sysbench_takes_turns_on_real_postgres(pgjoust, real):
    workload = {"sysbench": "oltp_update_index", "variables": {"table-size": 1000}}
    variants = {"base": {}, "slow": {"patches": [real.patch(COMMIT_DELAY_USEC=5000)]}}
    matrix = pgjoust.matrix(real, variants=variants, workloads={"oltp": workload}, clients=[2], blocks=1,
                            settings={**SMALL, "fsync": "on"}, **{**QUICK, "turns": "100ms", "duration": 1})
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["method"]["turn_ms"] == 100 and 10 < row["variant_mean"] < min(450, row["baseline_mean"])


@pytest.mark.parametrize("sql, metric, why", [("SELECT pg_sleep(0.002)", "tps", "its clients sleep"),
                                              ("SELECT 1;\n\\sleep 2 ms", "tps", "its clients sleep"),
                                              ("SELECT 1", "latency_p95", "a percentile of latency")])
def test_where_turns_are_unfair_each_trial_is_one_long_turn_on_real_postgres(pgjoust, real, sql, metric, why):
    matrix = pgjoust.matrix(real, workloads={"w": {"script": pgjoust.write("w.sql", sql), "scale": 1}}, metric=metric,
                            settings=SMALL, blocks=1, **{**QUICK, "duration": 1})
    assert f"one run after another, since {why}" in " ".join(pgjoust("run", matrix).stdout.split())
    [row] = pgjoust.json("report")["comparisons"]
    assert row["method"] == {"turn_ms": None, "colocated": False} and row["n"] == 1
    assert row["baseline_mean"] < 500


@pytest.mark.parametrize("fault, status", [("crash", "crashed"), ("hang", "hung"), ("abort", "aborted"),
                                           ("start", "not-started")])
def test_a_variant_that_fails_in_its_turn_costs_only_itself(pgjoust, sim, fault, status):
    variants = {"base": {}, "same": {}, "bad": {"settings": {"sim.fault": fault}}}
    matrix = pgjoust.matrix(sim, variants=variants, probes=False, blocks=1, timeout=2,
                            **{**QUICK, "duration": 0.6})
    pgjoust("run", matrix, status=1)
    # The first attempt is the pilot run.
    assert pgjoust.query("SELECT attempt, variant, status FROM trial ORDER BY 1, 2") == [
        (1, 2, status), (2, 0, "ok"), (2, 1, "ok"), (2, 2, status)]
    assert not pgjoust.strays()


def test_each_block_runs_a_server_with_other_gaps(pgjoust, sim):
    """The simulated speed depends on where the server's functions lie, and on nothing else."""
    variants = {"base": {}, "other": {"patches": [sim.patch(NUM_DELAYS=7)]}}

    def rates(**keys):
        matrix = pgjoust.matrix(sim, variants=variants, settings={"sim.layout": 0.1, "sim.noise": 0}, duration="1s",
                                workloads={"w": {"builtin": "select-only", "connect": True}}, **keys)
        text = " ".join(pgjoust("run", matrix).stdout.split())
        found = pgjoust.query("SELECT DISTINCT tps FROM result WHERE variant = 'base' AND experiment = "
                              "(SELECT id FROM experiment ORDER BY key DESC LIMIT 1)")
        return len(found), "linked anew to vary the code layout" in text

    assert rates(layouts=False) == (1, False)
    assert rates() in ((3, True), (4, True))


def test_extend_narrows_the_rows_that_are_too_wide(pgjoust, sim):
    workloads = {name: {"builtin": "select-only", "settings": {"sim.noise": noise}}
                 for name, noise in (("calm", 0.0005), ("noisy", 0.02))}
    matrix = pgjoust.matrix(sim, workloads=workloads, blocks={"max": 6}, probes=False, seed=2, turns="off")
    before = pgjoust.json("run", matrix)
    experiment = before["experiments"][0]["id"]
    assert "the budget is too small" in pgjoust("extend", experiment, "--budget", 3, status=2).stderr
    assert '"1" is no percentage' in pgjoust("extend", experiment, "--precision", 1, status=2).stderr
    after = pgjoust.json("extend", experiment, "--precision", "2%", "--budget", 200)
    (calm, noisy), (calm_after, noisy_after) = before["comparisons"], after["comparisons"]
    assert calm_after == calm and noisy["verdict"] == "unclear"
    assert noisy_after["verdict"] == "same" and noisy_after["n"] > 6 and noisy_after["level"] > 0.995
    assert "no row of experiment" in pgjoust("extend", experiment).stderr
    assert pgjoust.json("report")["comparisons"] == after["comparisons"]


def test_plan_says_how_large_the_data_is_and_how_long_the_builds_take(pgjoust, sim):
    workloads = {"small": {"builtin": "select-only", "scale": 10}, "vast": {"builtin": "select-only", "scale": 1000000}}
    matrix = pgjoust.matrix(sim, workloads=workloads, hosts={"here": "local", "far": "ssh://localhost:1"})
    text = " ".join(pgjoust("plan", matrix).stdout.split())
    assert "small on here: about 190 MB at scale 10" in text and "with the builds, if none is cached" in text
    assert "a plan does not know what a host has cached" in text
    assert "The data of vast and the server's buffers do not fit" in text and "The data of small" not in text
    assert "of disk with its working copies, and here has" in text and "memory and disk of far are not known" in text
