"""Standbys, subscribers, crash recovery and a load from another host, on the system's PostgreSQL."""

import pytest
from servers import start_server

# A trigger that fires only on a subscriber, and does what that variant's setting says.
ON_APPLY = """
CREATE TABLE t (a int PRIMARY KEY);
CREATE FUNCTION on_apply() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM pg_sleep(current_setting('test.nap')::float); RETURN NEW; END $$;
CREATE TRIGGER on_apply BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION on_apply();
ALTER TABLE t ENABLE REPLICA TRIGGER on_apply
"""
INSERT = {"setup": ON_APPLY, "statement": "INSERT INTO t SELECT generate_series(1, 4)"}


def logs(pgjoust, name):
    return [text for text, in pgjoust.query("SELECT text FROM output WHERE name = ?", name)]


def test_a_subscriber_is_timed_until_it_has_applied_all(pgjoust):
    matrix = pgjoust.installed({"apply": dict(INSERT, replica="subscriber")}, {"settings": {"test.nap": 0.02}},
                               {"settings": {"test.nap": 0.1}})
    assert "ms for a subscriber to catch up" in pgjoust("run", matrix).stdout
    [row] = pgjoust.json("report")["comparisons"]
    assert 80 <= row["baseline_mean"] < 400 <= row["variant_mean"] < 750


def test_a_subscriber_that_cannot_apply_says_why(pgjoust):
    matrix = pgjoust.installed({"apply": dict(INSERT, replica="subscriber")}, settings={"test.nap": "never"})
    assert 'The replica says: ERROR:  invalid input syntax for type double precision' in pgjoust("run", matrix,
                                                                                                 status=2).stderr


@pytest.mark.sanitize_memory
def test_a_standby_is_timed_until_it_has_replayed_all(pgjoust):
    matrix = pgjoust.installed({"replay": {"builtin": "tpcb-like", "scale": 1, "replica": "standby",
                                           "transactions": 50}},
                               patched={"settings": {"recovery_min_apply_delay": "600ms"}}, blocks=1)
    report = pgjoust.json("run", matrix)
    [row], [wal] = report["comparisons"], report["other_metrics"]
    assert row["metric"] == "time" and row["baseline_mean"] < 590 <= row["variant_mean"] < 1150
    assert wal["metric"] == "wal_bytes" and 50 * 400 < wal["baseline_mean"] < 50 * 25000
    assert ["started streaming WAL" in log for log in logs(pgjoust, "replica_log")] == [True, True]


def test_recovery_replays_the_work(pgjoust):
    work = {"statement": "CREATE TABLE t AS SELECT generate_series(1, 50000)", "recovery": True, "sizes": "t"}
    report = pgjoust.json("run", pgjoust.installed({"crash": work}, blocks=1))
    rows = {row["metric"]: row["variant_mean"] for row in report["other_metrics"]}
    assert 1700 < rows["size"] < 2200 and 50000 * 50 < rows["wal_bytes"] < 50000 * 90
    assert [log.count("redo done") for log in logs(pgjoust, "server_log")] == [1, 1]


@pytest.mark.parametrize("replica, delay",
                         [("standby", {"recovery_min_apply_delay": "300ms"}), ("subscriber", {"test.nap": 0.3})])
def test_synchronous_commits_wait_for_the_replica(pgjoust, replica, delay):
    work = {"setup": ON_APPLY, "statement": "INSERT INTO t VALUES (txid_current())", "replica": replica,
            "replication": "synchronous"}
    matrix = pgjoust.installed({"commit": work}, patched={"settings": delay}, blocks=1,
                               settings={"synchronous_commit": "remote_apply", "test.nap": 0})
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["baseline_mean"] < 290 <= row["variant_mean"] < 580


def test_the_lag_of_a_standby_under_load(pgjoust):
    matrix = pgjoust.installed({"tpcb": {"builtin": "tpcb-like", "scale": 1, "replica": "standby"}}, metric="lag",
                               clients=[1],
                               patched={"settings": {"recovery_min_apply_delay": "300ms"}}, warmup="1s", duration="1s",
                               blocks=1)
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["method"]["turn_ms"] is None and 200 <= row["variant_mean"] < 1000


@pytest.mark.parametrize("warmup", ["1s", "0s"])
def test_the_load_runs_on_another_host(pgjoust, warmup):
    agent = start_server(pgjoust, "http", tls=False)
    script = pgjoust.write("tcp.sql", "SELECT 1 / (inet_client_addr() IS NOT NULL)::int")
    hosts = {"server": {"url": "local", "address": "127.0.0.1", "driver": "other"}, "other": agent.host}
    matrix = pgjoust.installed({"tcp": {"script": script, "setup": "SELECT"}}, hosts=hosts, clients=[2], warmup=warmup,
                               duration="1s", blocks=1)
    pgjoust.env["PGJOUST_LOCK"] += "-server"
    assert "with pgbench on another machine" in " ".join(pgjoust("run", matrix).stdout.split())
    report = pgjoust.json("report")
    assert [(row["host"], row["n"]) for row in report["comparisons"]] == [("server", 1)] and not report["failures"]
    assert {"latency_p50", "cpu_per_txn"} <= {row["metric"] for row in report["other_metrics"]}
