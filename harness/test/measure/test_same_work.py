"""The work that runs is the work that the mail describes. matrix/effects_test.c has what the SQL's text alone shows."""

import os

import pytest
from conftest import system_prefix

DUMP = """SET statement_timeout = 0; SET client_encoding = 'LATIN1'; SET check_function_bodies = false;
SET row_security = off; SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.t (a int);
"""

# On a subscriber, each row waits for a moment and then does what that variant's setting says.
ON_APPLY = """CREATE TABLE t (a int);
CREATE FUNCTION on_apply() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM pg_sleep(0.3), 1 / current_setting('test.divisor')::int; RETURN NEW; END $$;
CREATE TRIGGER on_apply BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION on_apply();
ALTER TABLE t ENABLE REPLICA TRIGGER on_apply"""


def words(text):
    return " ".join(text.split())


def failures(pgjoust, matrix):
    return {row["variant"]: row["error"] for row in pgjoust.json("run", matrix, status=1)["failures"]}


def test_a_cold_start_reads_from_a_disk(pgjoust, disk_host):
    work = {"w": {"setup": "CREATE TABLE t AS SELECT generate_series(1, 20000)", "statement": "TABLE t", "cold": True}}
    report = pgjoust.json("run", pgjoust.installed(work, hosts=disk_host, blocks=1, metric="buffers_read"))
    assert 89 <= report["comparisons"][0]["baseline_mean"] < 200


@pytest.mark.parametrize("own, keys", [({"cold": True}, {}), ({}, {"prewarm": "none"})])
def test_a_cold_start_in_memory_is_refused_at_once(pgjoust, own, keys):
    if os.stat(pgjoust.folder).st_dev != os.stat("/dev/shm").st_dev:
        pytest.skip("the test's folder is not in memory")
    stderr = pgjoust("run", pgjoust.installed({"w": {"statement": "SELECT 1", **own}}, **keys), status=2).stderr
    assert "the folder is on tmpfs" in words(stderr) and "made the data" not in stderr


def test_the_work_has_the_settings_that_the_setup_ends_with(pgjoust):
    setup = DUMP + r"""\if :{?n} \else \set n 9 \endif
        INSERT INTO public.t VALUES (:n);
        SET maintenance_work_mem = '1GB'; RESET maintenance_work_mem;
        BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_sort = off; COMMIT;
        ALTER DATABASE postgres SET work_mem = '2MB'; SET work_mem = 3072; SET my.x = 'it''s'; SET jit = off;
        SET default_transaction_read_only = on; \timing \x \pset format html"""
    names = "work_mem my.x maintenance_work_mem enable_sort row_security statement_timeout transaction_read_only"
    statement = f"DISCARD ALL; SELECT a, current_setting(n) FROM t, string_to_table('{names}', ' ') AS n"
    matrix = pgjoust.installed({"w": {"setup": setup, "statement": statement, "variables": {"n": 7}}}, blocks=1,
                               settings={"statement_timeout": "1h", "jit": "off"})
    mail = words(pgjoust("run", matrix).stdout)
    assert ("autovacuum=off, statement_timeout=1h, default_transaction_read_only=on (from the set-up), jit=off (from "
            "the set-up), my.x=it's (from the set-up), work_mem=3MB (from the set-up), otherwise default") in mail
    [(answer,)] = pgjoust.query("SELECT DISTINCT text FROM output WHERE name = 'answer'")
    assert answer.split()[-7:] == [f"7|{value}" for value in ("3MB", "it's", "64MB", "on", "on", "1h", "on")]

    # The data is now in the cache.
    for keys, message in [({"settings": {"work_mem": "8MB"}}, 'work_mem at 3MB, and workload "w" is to run with 8MB'),
                          ({"patched": {"settings": {"my.x": "it's"}}}, "is to compare values of it")]:
        matrix = pgjoust.installed({"w": {"setup": setup, "statement": statement, "variables": {"n": 7}}}, **keys)
        stderr = pgjoust("run", matrix, status=2).stderr
        assert message in words(stderr) and "line 8" in stderr and "made the data" not in stderr


@pytest.mark.parametrize("setup, message", [
    ("SELECT 1;\n\\set n 5\nSELECT :n", 'setup.sql:2: the set-up replaces the value that variable "n" was given'),
    ("BEGIN; CREATE TABLE t AS SELECT :n", "setup.sql: the set-up leaves a transaction open"),
    ("SELECT :n; SET ROLE pg_monitor", "setup.sql: the set-up ends as another role"),
    ("SELECT :n; CREATE DATABASE o;\n\\c o", 'setup.sql: the set-up ends in database "o"'),
    ("CREATE TEMP TABLE t (a serial, b int DEFAULT :n)", 'setup.sql: the set-up leaves temporary table "t"')])
def test_a_setup_that_would_change_the_work_is_refused(pgjoust, setup, message):
    flags = ["--setup", pgjoust.write("setup.sql", setup), "--sql", "SELECT 1", "-D", "n=1,2"]
    assert message in words(pgjoust("compare", *["--installed", system_prefix()] * 2, *flags, status=2).stderr)


def test_the_session_shows_a_varied_setting_that_the_text_hides(pgjoust):
    for name in ("work_mem", "my.x"):
        work = {"w": {"statement": f"DO $$ BEGIN EXECUTE 'S' || 'ET {name} = ''8MB\'\'\'; END $$"}}
        stderr = pgjoust("run", pgjoust.installed(work, patched={"settings": {name: "8MB"}}), status=2).stderr
        assert f"the work has set {name} to 8MB" in words(stderr) and "--reset" not in stderr


def test_the_catalog_shows_what_would_undo_a_varied_setting(pgjoust):
    setup = """CREATE FUNCTION f() RETURNS int LANGUAGE sql SET work_mem = '7MB' AS 'SELECT 1';
        CREATE VIEW inner_view AS SELECT f(); CREATE VIEW outer_view AS TABLE inner_view;
        CREATE FUNCTION g() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (TABLE outer_view); END';
        CREATE TABLE t (a int DEFAULT f(), work_mem int);
        CREATE VIEW direct AS SELECT set_config('work_mem', '7MB', true);
        CREATE PROCEDURE run(q text) LANGUAGE plpgsql AS 'BEGIN EXECUTE q; END';
        CREATE TEMP TABLE gone (); DROP TABLE gone"""

    def run(statement, status):
        work = {"w": {"setup": setup, "statement": statement}}
        return pgjoust("run", pgjoust.installed(work, patched={"settings": {"work_mem": "8MB"}}, blocks=1),
                       status=status)

    for statement, message in [("TABLE outer_view", "in routine f()"), ("SELECT g()", "in routine f()"),
                               ("UPDATE t SET a = DEFAULT", "in routine f()"), ("TABLE direct", "definition of direct"),
                               ("CALL run('SET LOCAL work_mem = 99')", "sets work_mem")]:
        assert message in words(run(statement, 2).stderr)
    run("SELECT count(*) AS f FROM t WHERE a::text <> 'SET work_mem = 1'", 0)


def test_a_baseline_that_gets_the_other_value_from_its_database_has_no_verdict(pgjoust):
    work = {"w": {"setup": "ALTER DATABASE postgres SET work_mem = '8MB'", "statement": "SELECT 1"}}
    mail = pgjoust("run", pgjoust.installed(work, patched={"settings": {"work_mem": "8MB"}}, blocks=1)).stdout
    assert "a setting that should differ was overridden" in words(mail)


def test_a_streaming_standby_holds_up_no_commit_and_must_stay_connected(pgjoust):
    statement = """INSERT INTO t VALUES (1);
                   SELECT 1 / (sync_state = 'async')::int FROM pg_stat_replication;
                   SELECT pg_terminate_backend(pid) FROM pg_stat_replication
                   WHERE :drop AND (SELECT count(*) FROM t) = 1"""
    work = {"setup": "CREATE TABLE t (a int)", "statement": statement, "replica": "standby", "replication": "streaming"}
    matrix = pgjoust.installed({"w": work}, {"variables": {"drop": "false"}}, {"variables": {"drop": "true"}},
                               settings={"synchronous_commit": "remote_apply"}, blocks=1)
    [(side, error)] = failures(pgjoust, matrix).items()
    assert side == "patched" and "the replica stopped following" in error


def test_a_subscriber_may_fall_behind_but_not_fail(pgjoust):
    work = {"setup": ON_APPLY, "script": pgjoust.write("w.sql", "INSERT INTO t VALUES (1)"), "replica": "subscriber",
            "replication": "streaming"}
    matrix = pgjoust.installed({"w": work}, {"settings": {"test.divisor": 1}}, {"settings": {"test.divisor": 0}},
                               clients=[1], blocks=1)
    [(side, error)] = failures(pgjoust, matrix).items()
    assert side == "patched" and "division by zero" in error
    mail = words(pgjoust("report", status=None).stdout)
    assert "--file=w.sql, for 0.1 s" in mail and " -T" not in mail


def test_synchronous_commits_that_did_not_wait_are_refused(pgjoust):
    work = {"setup": "CREATE TABLE t (a int); ALTER DATABASE postgres SET synchronous_commit = local",
            "statement": "INSERT INTO t VALUES (1)", "replica": "standby", "replication": "synchronous"}
    assert "commits did not wait for the replica" in pgjoust("run", pgjoust.installed({"w": work}), status=2).stderr


def test_hint_bits_are_no_work_that_a_query_uses_up(pgjoust):
    workload = {"setup": "CREATE TABLE t AS SELECT generate_series(1, 20000) AS a", "vacuum": False,
                "statement": "SELECT count(md5(a::text)) FROM t", "settings": {"wal_log_hints": "on"}}
    dump: dict = dict(workload, command=["pg_dump", "--data-only"])
    del dump["statement"]
    assert "needs a reset" not in pgjoust("run", pgjoust.installed({"w": workload, "dump": dump})).stdout
    assert pgjoust.query("SELECT min(value) > 500000 FROM measure WHERE name = 'first_wal'") == [(1,)]
