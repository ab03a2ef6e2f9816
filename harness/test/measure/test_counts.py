"""Counted instructions, and the lines that say why, on the system's PostgreSQL. Variables plant the effects."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import system_prefix

TABLE = "CREATE TABLE t AS SELECT g AS a, md5(g::text) AS b FROM generate_series(1, 20000) AS g"


def why(mail):
    [lines] = re.findall(r"(?m)^Why.*\n(?:.+\n)*\n(?:[- ] .*\n)*", mail)
    assert len(lines.splitlines()) <= 10 and max(map(len, lines.splitlines())) <= 72
    return " ".join(lines.split())


def test_only_the_timed_part_is_counted_with_its_workers_and_programs(pgjoust):
    """Each row's patched side does twice the work, but for the one in which only the reset grows."""
    script = pgjoust.write("loop.sql", "SELECT count(md5(g::text)) FROM generate_series(1, 300 * :n) AS g")
    workloads: dict = {
        "reset": {"statement": "SELECT 1", "reset": "SELECT count(*) FROM generate_series(1, 1000 * :n)"},
        "workers": {"setup": TABLE, "statement": "SELECT count(md5(repeat(b, 9))) FROM t WHERE a <= 10000 * :n",
                    "settings": {"max_parallel_workers_per_gather": 1, "parallel_leader_participation": "off",
                                 "parallel_setup_cost": 0, "min_parallel_table_scan_size": 0}, "reset": "data"},
        "loop": {"script": script, "setup": TABLE, "transactions": 10}}
    matrix = pgjoust.installed({name: dict(keys, variables={"n": 1}) for name, keys in workloads.items()},
                               patched={"variables": {"n": 2}}, metric="instructions", blocks=1, sandbox="on")
    rows = {row["workload"]: row for row in pgjoust.json("run", matrix)["comparisons"]}
    assert rows["reset"]["verdict"] == "same work" and 10000 < rows["reset"]["baseline_mean"] < 60000
    assert 70 < rows["workers"]["change_pct"] < 100 and 85 < rows["loop"]["change_pct"] < 101


def test_a_large_copy_does_not_count_once_for_each_byte(pgjoust):
    sql = "SELECT octet_length(repeat(repeat(repeat('a', 64), 128), 200))"
    matrix = pgjoust.installed({"copy": {"statement": sql}}, metric="instructions", blocks=1)
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["baseline_mean"] < 64 * 128 * 200 / 2


def test_a_count_says_why_and_explain_writes_its_files(pgjoust):
    query = "SELECT max(g::text) FROM generate_series(1, 20000) AS g"
    workloads = {"psql": {"command": ["psql", "-c", ":query"], "variables": {"query": query}}}
    patched = {"variables": {"query": f"{query} WHERE md5(g::text) > ''"}}
    matrix = pgjoust.installed(workloads, patched=patched, metric="instructions", blocks={}, explain=True)
    done = pgjoust("run", matrix, "--fail-on-regression", status=3)
    assert done.stdout.startswith("Against base, the patch does more work") and "does more work in psql" in done.stderr
    assert "Why, in shares of the change: - " in why(done.stdout) and "1 run a side" in done.stdout
    table = pgjoust("explain", "matrix-1", "psql", "--flamegraphs", "why").stdout
    assert re.search(r"(?m)^function +calls +own +with callees +a call$", table)
    [count] = pgjoust.json("report")["comparisons"]
    tool = subprocess.check_output(["callgrind_annotate", "--inclusive=yes", "--threshold=100",
                                    pgjoust.folder / "why/callgrind.out.local_psql_1_patched"], text=True)
    assert re.search(r"md5_text", tool) and re.search(r"PQconnectPoll", tool)
    total = int(re.findall(r"([\d,]+) .*PROGRAM TOTALS", tool)[0].replace(",", ""))
    assert total == pytest.approx(3 * count["variant_mean"], rel=0.34)
    flame = ElementTree.parse(pgjoust.folder / "why/local_psql_1_patched.instructions.diff.svg").getroot()
    assert "md5_text" in "".join(flame.itertext())
    assert "below main" not in (pgjoust.folder / "why/local_psql_1_patched.instructions.folded").read_text()
    assert 'has no row "7"' in pgjoust("explain", "matrix-1", 7, status=2).stderr


@pytest.mark.sanitize_memory
def test_a_wait_is_named_where_instructions_do_not_account_for_the_time(pgjoust):
    statement = "SELECT pg_sleep(:nap); SELECT count(*) FROM (SELECT DISTINCT b FROM t LIMIT 9) AS s"
    workloads = {"nap": {"setup": TABLE, "statement": statement, "variables": {"nap": 0.001}, "vacuum": False}}
    patched = {"variables": {"nap": 0.08}}
    mail = pgjoust("run", pgjoust.installed(workloads, patched=patched, blocks=4, explain=True)).stdout
    assert re.match(r"Why: instructions, .*, do not account for it\. - waits for Timeout/PgSleep: \S+ -> \d\d",
                    why(mail))
    assert "- plan: Result: " in why(mail)
    report = pgjoust.json("report")
    figures = {row["metric"]: row for row in report["other_metrics"]}
    assert report["other_causes"][0]["what"] == "waits for Timeout/PgSleep"
    assert report["comparisons"][0]["n"] == 4 and len(pgjoust.query("SELECT * FROM result")) == 8
    assert 0 < figures["cpu_per_txn"]["variant_mean"] < 40 and 100 < figures["bytes_sent"]["variant_mean"] < 200


def test_a_run_that_says_why_is_stopped_when_it_takes_long(pgjoust):
    """Each of its statements is well within the limit of one action."""
    nap = "SELECT pg_sleep(CASE WHEN current_query() LIKE 'EXPLAIN (ANALYZE%' THEN :long ELSE :nap END);"
    workloads = {"nap": {"statement": 9 * nap, "variables": {"nap": 0.001, "long": 0}}}
    patched = {"variables": {"nap": 0.005, "long": 4}}
    mail = pgjoust("run", pgjoust.installed(workloads, patched=patched, blocks=4, explain=True), timeout=200).stdout
    assert "times as slow" in mail and "under EXPLAIN ANALYZE took too long, and was stopped" in why(mail)


def test_a_count_has_the_generic_plan_that_a_timed_run_has(pgjoust):
    """From its sixth execution on, the function's query is not planned again, unless that is forced."""
    setup = f"""{TABLE}; CREATE FUNCTION f(n int) RETURNS int LANGUAGE plpgsql AS
        'BEGIN RETURN (SELECT a FROM t WHERE a = n LIMIT 1); END'"""
    workloads = {"generic": {"setup": setup, "statement": "SELECT f(1), pg_sleep(0.01)"}}
    settings = {"plan_cache_mode": "force_custom_plan"}
    matrix = pgjoust.installed(workloads, patched={"settings": settings}, metric="instructions", blocks=1)
    assert [row["verdict"] for row in pgjoust.json("run", matrix)["comparisons"]] == ["more work"]


def test_the_kernel_s_counters_follow_a_session(pgjoust):
    """Hardware counters go the same way. malloc() maps so large a value anew each time, so each page of it faults."""
    workloads = {"w": {"statement": "SELECT length(repeat(repeat('a', 4096), :pages))", "variables": {"pages": 10000}}}
    matrix = pgjoust.installed(workloads, patched={"variables": {"pages": 20000}}, metric="page_faults", blocks=1)
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["baseline_mean"] > 15 and 50 < row["change_pct"] < 150


@pytest.mark.parametrize("flags, message", [
    (["--workload", "select-only", "--clients", 8], "instructions are counted for one client"),
    (["--sql", "SELECT 1", "--replica", "standby"], "cannot be counted, since the work of a replica"),
    (["--sql", "SELECT 1", "--profile"], "does not go with counting"),
])
def test_what_cannot_be_counted_is_refused(pgjoust, flags, message):
    prefixes = ["--installed", system_prefix()] * 2
    assert message in pgjoust("compare", *prefixes, "--metric", "instructions", *flags, status=2).stderr
