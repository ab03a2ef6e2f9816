"""Loads, probes, ablation and make check."""

import os

import pytest
from conftest import S_LOCK, STEADY


def test_ablation_names_the_costly_part_and_skips_what_does_not_apply(pgjoust, sim):
    parts = [sim.patch({"README": "one\n"}), sim.patch(SPEED_PERCENT=70)]
    sim.commit({"README": "one\n"})
    parts.append(sim.patch({"README": "two\n"}))
    done = pgjoust("compare", *parts, "--repo", sim, "--base", "master~", "--ablate", "--clients", 1, "--blocks", 6,
                   "--warmup", 0, "--seed", 1, "--turns", "off")
    assert f"{parts[1].name} costs. Not every part applies alone" in done.stdout
    assert "Variant only-3 is not measured" in done.stdout and "Variant without-1 is not measured" in done.stdout
    effects = {(row["part"], row["effect"]): round(row["change_pct"]) for row in pgjoust.json("report")["ablation"]}
    assert effects == {(parts[0].name, "alone"): 0, (parts[1].name, "alone"): -30, (parts[1].name, "added_last"): -30,
                       (parts[2].name, "added_last"): 0}


def test_a_patch_that_fails_make_check_is_not_measured(pgjoust, sim):
    done = pgjoust("compare", sim.patch(FAULT='"check"'), "--repo", sim, "--check", status=1)
    assert "master passes make check" in done.stderr and 'variant "patched" failed make check' in done.stderr
    assert not pgjoust.query("SELECT * FROM trial")


def test_a_patch_that_changes_nothing_that_runs_gets_a_warning(pgjoust, sim):
    patch = sim.patch({S_LOCK: sim.read() + "/* A remark. */\n"})
    report = pgjoust.json("run", pgjoust.matrix(sim, variants={"base": {}, "remark": {"patches": [patch]}}))
    assert "same-binary" in [warning["check"] for warning in report["warnings"]]


def test_a_sweep_is_one_more_axis(pgjoust, sim):
    workloads = {"w": {"builtin": "select-only", "sweep": {"over": "sim.speed", "values": [1, 3]}}}
    rows = pgjoust.json("run", pgjoust.matrix(sim, workloads=workloads, duration=STEADY))["comparisons"]
    assert {row["workload"]: row["baseline_mean"] for row in rows} == pytest.approx(
        {"w sim.speed=1": 1000, "w sim.speed=3": 3000}, rel=0.05)


def test_probes_background_and_pinning_on_real_postgres(pgjoust, real):
    cpu = max(os.sched_getaffinity(0))
    pinned = pgjoust.write("pinned.sql", f"""
        SELECT 1 / (pg_read_file('/proc/self/status') ~ 'Cpus_allowed_list:\\s+{cpu}\\n')::int, pg_sleep(0.05);""")
    workload = {"builtin": "simple-update", "scale": 1, "sample": "100%", "cpus": {"server": cpu}, "background": pinned,
                "exceeds_buffers": True}
    variants = {"base": {}, "slow": {"patches": [real.patch(COMMIT_DELAY_USEC=1)]}}
    matrix = pgjoust.matrix(real, variants=variants, workloads={"w": workload}, blocks=2, metric="wal_per_txn",
                            duration="1s")
    report = pgjoust.json("run", matrix)
    means = {row["metric"]: row["baseline_mean"] for row in report["comparisons"] + report["other_metrics"]}
    assert 200 < means["wal_per_txn"] < 20000 and 1 < means["background_rate"] <= 20
    assert means["wal_per_sec"] == pytest.approx(means["wal_per_txn"] * means["tps"])
    assert 0 < means["cpu_per_txn"] * means["tps"] < 1100 and means["context_switches"] > 1
    assert 0 < means["latency_p50"] < means["latency_p95"]
    waits = {row["event"]: row["baseline_sessions"] for row in report["wait_events"]}
    assert waits["Timeout/PgSleep"] > 0.3
    assert {"settings-differ", "fits-buffers"} <= {warning["check"] for warning in report["warnings"]}


def test_a_checkpoint_and_failed_transactions_are_noticed_on_real_postgres(pgjoust, real):
    script = pgjoust.write("conflict.sql", """
        BEGIN ISOLATION LEVEL REPEATABLE READ;
        SELECT pg_sleep(0.01);
        UPDATE pgbench_branches SET bbalance = 1;
        END;
        SELECT (current_setting('work_mem') = '1MB')::int AS wanted \\gset
        \\if :wanted
        CHECKPOINT;
        \\endif""")
    matrix = pgjoust.matrix(real, variants={"base": {}, "eager": {"settings": {"work_mem": "1MB"}}}, clients=[2],
                            workloads={"w": {"script": script, "scale": 1}}, blocks=1, turns="off")
    checks = {warning["check"] for warning in pgjoust.json("run", matrix)["warnings"]}
    assert {"checkpoint", "failed-transactions"} <= checks and "settings-differ" not in checks


def test_sysbench_on_real_postgres(pgjoust, real):
    workload = {"sysbench": "oltp_read_only", "variables": {"table-size": 1000}}
    matrix = pgjoust.matrix(real, workloads={"oltp": workload}, blocks=1, clients=[2], metric="latency_p95",
                            turns="off")
    [row] = pgjoust.json("run", matrix)["comparisons"]
    outputs = [text for (text,) in pgjoust.query("SELECT text FROM output WHERE name = 'stdout'")]
    assert any(f"{row['baseline_mean']:.2f}\n" in text.split("95th percentile:")[1] for text in outputs)
