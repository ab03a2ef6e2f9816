"""What a trial measures is what the matrix asked for. Most of this only real PostgreSQL can show."""

import re

import pytest
from conftest import STEADY, near, system_prefix


def sql_workload(pgjoust, script, setup="SELECT 1;", **keys):
    return {"w": {"script": pgjoust.write("script.sql", script), "setup": pgjoust.write("setup.sql", setup), **keys}}


def warnings(report):
    return {warning["check"]: warning["text"] for warning in report["warnings"]}


def measures(pgjoust, name):
    return [value for (value,) in pgjoust.query("SELECT value FROM measure WHERE name = ? ORDER BY trial", name)]


def test_a_setting_that_the_setup_overrides_gets_no_verdict(pgjoust, real):
    setup = """ALTER DATABASE postgres SET work_mem = '8MB'; ALTER ROLE postgres SET my.x = 'set-up';
               ALTER ROLE postgres IN DATABASE postgres SET timezone = 'Asia/Tokyo';
               ALTER DATABASE postgres SET temp_buffers = 2048; ALTER DATABASE template1 SET my.y = 1;"""
    variants = {"base": {}, "memory": {"settings": {"work_mem": "64MB"}}, "custom": {"settings": {"my.x": "it's \\"}}}
    matrix = pgjoust.matrix(real, variants=variants, workloads=sql_workload(pgjoust, "SELECT 1;", setup), blocks=1,
                            settings={"TimeZone": "UTC", "temp_buffers": "16MB", "my.y": 2})
    report = pgjoust.json("run", matrix, "--fail-on-regression", status=3)
    text = warnings(report)["setting-overridden"]
    assert "work_mem is 8MB, not 64MB, for memory" in text and "my.x is set-up, not it's \\, for custom" in text
    assert "timezone is Asia/Tokyo, not UTC" in text and "temp_buffers" not in text and "my.y" not in text
    assert " ".join(pgjoust("report").stdout.split()).count("a setting that should differ was overridden") == 2


def test_a_setting_that_nothing_reads_is_not_called_the_same(pgjoust):
    settings = {"pg_trgm.similarity_threshold": 0.5, "my.named": 1, "shared_preload_libraries": "auto_explain"}
    setup = pgjoust.write("s.sql", "CREATE EXTENSION pg_trgm")
    workloads = {"a": {"statement": "SELECT pg_sleep(0.01)", "setup": setup},
                 "b": {"statement": "SELECT pg_sleep(0.01), current_setting('my.named')"}}
    unread = {"pg_trgm.similarity_treshold": 0.9, "auto_explain.log_analyse": "on", "pg_prewarm.autoprewarm": "off"}
    variants = {name: {"installed": system_prefix(), "settings": own}
                for name, own in {"base": {}, "right": {"auto_explain.log_analyze": "on"}, "wrong": unread}.items()}
    matrix = pgjoust.installed(workloads, variants=variants, settings=settings, blocks=4, margin="90%")
    report = pgjoust.json("run", matrix, "--fail-on-regression", status=3)
    assert set(re.findall(r"\w+\.\w+", warnings(report)["setting-unread"])) == set(unread)
    same = {row["variant"] for row in report["comparisons"] if row["verdict"] == "same"}
    assert same == {"right"}


def test_a_search_says_that_its_setting_was_overridden(pgjoust, real):
    workloads = sql_workload(pgjoust, "SELECT 1;", "ALTER DATABASE postgres SET work_mem = '1MB';")
    constants = {"memory": {"setting": "work_mem", "default": "1MB", "values": ["1MB", "2MB"]}}
    matrix = pgjoust.matrix(real, variants={"base": {}}, workloads=workloads, constants=constants, blocks=None,
                            tune={"budget": 12, "confirm": 4})
    assert "work_mem is 1MB, not 2MB" in warnings(pgjoust.json("tune", matrix))["setting-overridden"]


def test_max_tries_and_the_failed_metric_count_every_try(pgjoust, real):
    setup = """CREATE SEQUENCE tries;
               CREATE PROCEDURE attempt(needed int) LANGUAGE plpgsql AS $$
               BEGIN IF nextval('tries') % needed > 0 THEN RAISE deadlock_detected; END IF; END $$;"""
    workloads = sql_workload(pgjoust, "CALL attempt(current_setting('my.needed')::int);", setup, max_tries=9)
    variants = {f"n{needed}": {"settings": {"my.needed": needed}} for needed in (2, 9, 12)}
    matrix = pgjoust.matrix(real, variants=variants, workloads=workloads, metric="failed", blocks=1,
                            settings={"log_min_messages": "fatal"}, turns="off")
    rows = pgjoust.json("run", matrix)["comparisons"]
    assert [rows[0]["baseline_mean"]] + [row["variant_mean"] for row in rows] == pytest.approx([2, 9, 12], rel=0.05)
    assert pgjoust.query("SELECT 2 * failed > transactions FROM trial ORDER BY variant") == [(0,), (0,), (1,)]


def test_no_wal_is_a_result(pgjoust, real):
    script = "INSERT INTO t SELECT 1 WHERE current_setting('my.write')::bool;"
    variants = {"writes": {"settings": {"my.write": "on"}}, "reads": {"settings": {"my.write": "off"}}}
    matrix = pgjoust.matrix(real, variants=variants, workloads=sql_workload(pgjoust, script, "CREATE TABLE t (n int);"),
                            metric="wal_per_txn", blocks=2, turns="off")
    report = pgjoust.json("run", matrix, "--fail-on-regression")
    [row] = report["comparisons"]
    assert (row["variant_mean"], row["verdict"]) == (0, "faster") and row["change_pct"] < -98
    assert "reads in w" in warnings(report)["no-wal"]


def test_time_spent_connecting_is_reported(pgjoust, real):
    matrix = pgjoust.matrix(real, workloads=sql_workload(pgjoust, "SELECT 1;"), duration="2s", blocks=1, probes=False,
                            variants={"base": {}, "late": {"settings": {"post_auth_delay": 1}}}, turns="off")
    assert "% of 2 s" in warnings(pgjoust.json("run", matrix))["connect-time"]
    assert max(measures(pgjoust, "connect_share")) >= 0.5


def test_connect_gives_each_transaction_a_new_session(pgjoust, real):
    # The table outlives a transaction, so a second one in the same session fails.
    script = "CREATE TEMPORARY TABLE once ();"
    for connect, status in ((True, 0), (False, 1)):
        matrix = pgjoust.matrix(real, workloads=sql_workload(pgjoust, script, connect=connect), blocks=1, duration="1s")
        report = pgjoust.json("run", matrix, status=status)
        assert ["already exists" in failure["error"] for failure in report["failures"]] == [True] * 2 * status


@pytest.mark.parametrize("prewarm, condition", [("buffers", "> 400"), ("none", "= 0")])
def test_prewarm_decides_what_is_in_shared_buffers(pgjoust, real, disk_host, prewarm, condition):
    setup = "CREATE EXTENSION pg_buffercache; CREATE TABLE t AS SELECT generate_series(1, 100000);"
    script = (f"SELECT 1 / (count(*) {condition})::int FROM pg_buffercache "
              "WHERE relfilenode = pg_relation_filenode('t');")
    matrix = pgjoust.matrix(real, workloads=sql_workload(pgjoust, script, setup), prewarm=prewarm, blocks=1,
                            duration="0.6s", hosts=disk_host if prewarm == "none" else None)
    report = pgjoust.json("run", matrix)
    assert not report["failures"] and report["comparisons"][0]["n"] == 1


@pytest.mark.parametrize("choice, change", [(None, 0), ("variant", 100)])
def test_whose_pgbench_drives_a_variant(pgjoust, sim, choice, change):
    source = "src/bin/pgbench.c"
    patch = sim.patch({source: sim.read(source).replace("tps = strtod(reply", "tps = 2 * strtod(reply")})
    matrix = pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [patch]}}, pgbench=choice, duration=STEADY)
    assert pgjoust.json("run", matrix)["comparisons"][0]["change_pct"] == near(change)


def test_a_loss_within_the_last_printed_digit_of_latency_is_found(pgjoust, sim):
    # Both print 0.015 ms.
    variants = {"base": {"settings": {"sim.speed": 68.5}}, "new": {"settings": {"sim.speed": 65}}}
    matrix = pgjoust.matrix(sim, variants=variants, metric="latency", settings={"sim.noise": 0.001}, turns="off")
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["verdict"] == "slower" and row["change_pct"] == pytest.approx(5.4, abs=0.4)


def test_a_rate_under_one_keeps_its_digits(pgjoust, sim):
    matrix = pgjoust.matrix(sim, settings={"sim.speed": 0.0004, "sim.noise": 0}, duration="10s", blocks=2, turns="off")
    assert "0.4000" in pgjoust("run", matrix).stdout
    assert "0.4000" in pgjoust("report", "--format", "html").stdout
