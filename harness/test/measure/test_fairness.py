"""Nothing of a side goes on outside its turns, and a frozen host is nobody's time."""

import contextlib
import os
import re
import signal
import time

import pytest
from conftest import STEADY, near, processes_in, wait_until
from test_turns import SMALL, states

# Only each fifth transaction has a commit to delay.
NOW_AND_THEN = "\\set n :n + 1\n\\if :n % 5 = 0\nINSERT INTO t VALUES (1);\n\\else\nSELECT 1;\n\\endif\n"


def sleepy_matrix(pgjoust, microseconds, **keys):
    workload = {"script": pgjoust.write("w.sql", NOW_AND_THEN), "setup": "CREATE TABLE t (n int)",
                "variables": {"n": 0}}
    return pgjoust.installed({"w": workload}, patched={"settings": {"commit_delay": microseconds}}, clients=[1],
                             settings={**SMALL, "fsync": "on", "commit_siblings": 0}, **keys)


def test_a_sleep_at_the_end_of_a_turn_is_charged_on_real_postgres(pgjoust):
    """Five transactions take at least 15 ms. In turns of 20 ms, a sleep that cost nothing would give up to 500 tps."""
    [row] = pgjoust.json("run", sleepy_matrix(pgjoust, 15000, turns="20ms", duration=0.4))["comparisons"]
    assert row["method"]["turn_ms"] == 20 and 100 < row["variant_mean"] < 345
    assert pgjoust.query("SELECT count(*) FROM measure WHERE name = 'background_share' AND value < 0.2") == [(4,)]


def test_a_long_sleep_ends_the_turns_on_real_postgres(pgjoust):
    """The sleeps are so rare that the pilot's mean latency does not show them."""
    matrix = sleepy_matrix(pgjoust, 100000, duration=0.6)
    (pgjoust.folder / "w.sql").write_text(NOW_AND_THEN.replace("% 5", "% 100"))
    done = pgjoust("run", matrix)
    assert "the turns were not fair, so its runs start again" in done.stderr
    assert "one run after another, since patched sleeps for longer than a turn" in " ".join(done.stdout.split())
    [row] = pgjoust.json("report")["comparisons"]
    assert row["method"]["turn_ms"] is None and row["n"] == 2 and row["variant_mean"] < 1200
    assert pgjoust.query("SELECT count(*) > 4 FROM trial") == [(1,)]


def test_a_statement_that_waits_by_the_clock_is_not_cut_on_real_postgres(pgjoust):
    wait = ("DO $$ DECLARE t timestamptz := clock_timestamp() + '0.1s'; "
            "BEGIN WHILE clock_timestamp() < t LOOP END LOOP; END $$")
    [row] = pgjoust.json("run", pgjoust.installed({"w": {"statement": wait}}, blocks=1))["comparisons"]
    assert row["method"]["turn_ms"] and min(row["baseline_mean"], row["variant_mean"]) >= 100


def test_a_parallel_worker_is_stopped_between_turns_on_real_postgres(pgjoust):
    script = pgjoust.write("w.sql", "SELECT count(*) FROM t WHERE md5(repeat('x', 50000 + n)) > '';")
    settings = {**SMALL, "parallel_setup_cost": 0, "min_parallel_table_scan_size": 0, "parallel_tuple_cost": 0,
                "parallel_leader_participation": "off"}
    workload = {"script": script,
                "setup": "CREATE TABLE t WITH (parallel_workers = 2) AS SELECT generate_series(1, 300) n"}
    process = pgjoust.start("run", pgjoust.installed({"w": workload}, settings=settings, clients=[1], turns="50ms",
                                                     duration=60, blocks=1))
    wait_until(lambda: any(state == "T" and "parallel worker" in command for state, _, command in states(pgjoust.work)))
    process.terminate()
    process.wait(60)


@pytest.mark.parametrize("keys", [{}, {"turns": "off", "settings": {"sim.time": 1}}], ids=["turns", "off"])
def test_a_block_in_which_the_host_was_frozen_is_measured_again(pgjoust, sim, keys):
    process = pgjoust.start("run", pgjoust.matrix(sim, blocks=2, duration="1s", probes=False, **keys))
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial"))

    def loaded():
        found = processes_in(pgjoust.work)
        return sum("pgbench" in command for command in found.values()) == (1 if keys else 2)

    def freeze():
        wait_until(loaded)
        frozen = [pid for pid, command in processes_in(pgjoust.folder).items() if "pgjoust-agent" in command]
        for action in signal.SIGSTOP, signal.SIGCONT:
            for pid in frozen:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, action)
            time.sleep(0.7)
        return re.search(r"the host was frozen for \d\.\d s", (pgjoust.folder / "log").read_text())

    wait_until(freeze)
    assert process.wait(60) == 0
    [row] = pgjoust.json("report")["comparisons"]
    assert row["n"] == 2 and row["change_pct"] == near(0) and pgjoust.query("SELECT count(*) FROM trial") == [(4,)]


@pytest.mark.parametrize("fault, status", [("crash", "crashed"), ("abort", "aborted")])
def test_a_failure_in_the_pilot_run_of_any_variant_fails_the_gate(pgjoust, sim, fault, status):
    """The host's second run is the pilot of the middle variant."""
    variants = {"base": {}, "bad": {"settings": {"sim.fault": fault, "sim.fault_only": 2}}, "good": {}}
    matrix = pgjoust.matrix(sim, variants=variants, duration=STEADY, blocks=2, margin="50%", probes=False)
    done = pgjoust("run", matrix, "--fail-on-regression", status=None)
    assert done.returncode in (1, 3) and f'1 run of bad in tpcb on local, 1 client ended as "{status}"' in " ".join(
        done.stdout.split())
    assert [row["n"] for row in pgjoust.json("report")["comparisons"]] == [2, 2]
