"""Suites of queries, on the system's PostgreSQL. Effects are planted by the variants' variables."""

import math
import re
import signal

import pytest
from conftest import system_prefix, wait_until

NAP = "SELECT pg_sleep({} / 1000.0);\n"


def suite(pgjoust, queries, base, patched, **keys):
    (pgjoust.folder / "queries").mkdir()
    for name, sql in queries.items():
        pgjoust.write(f"queries/{name}.sql", sql)
    return pgjoust.installed({"queries": {"statement": "queries"}}, base={"variables": base},
                             patched={"variables": patched}, **keys)


def by_name(report):
    return {row["workload"]: row for row in report["comparisons"]}


@pytest.mark.sanitize_memory
def test_the_mail_has_the_rows_that_changed_and_the_mean_of_all(pgjoust):
    queries = {f"q{i}": NAP.format(":ms" if i == 7 else 4) for i in range(1, 13)}
    mail = pgjoust("run", suite(pgjoust, queries, {"ms": 4}, {"ms": 24}, blocks=4)).stdout
    report = pgjoust.json("report")
    rows, [mean] = by_name(report), report["geometric_means"]
    assert list(rows) == list(queries) and rows["q7"]["verdict"] == "slower"
    hidden = [name for name, row in rows.items() if row["verdict"] in ("same", "unclear")]
    assert len(hidden) > 8 and "\nq7 " in mail and not any(f"\n{name} " in mail for name in hidden)
    ratios = [math.log1p(row["change_pct"] / 100) for row in rows.values()]
    assert mean["change_pct"] == pytest.approx(100 * math.expm1(sum(ratios) / 12), abs=0.01)
    assert mean["low_pct"] < mean["change_pct"] < mean["high_pct"] and mean["queries_in_mean"] == 12
    assert all(f"\n{name} " in pgjoust("report", "--details").stdout for name in hidden[:2])


def test_the_headline_s_loss_is_found_beside_the_hidden_rows(pgjoust):
    queries = {f"q{i}": NAP.format(4) for i in range(11)}
    mail = pgjoust("run", suite(pgjoust, queries, {}, {}, blocks=4, margin="90%")).stdout
    hidden = [row for name, row in by_name(pgjoust.json("report")).items() if not re.search(f"(?m)^{name}  ", mail)]
    [reach] = re.findall(r"intervals reach a loss of ([\d.]+)%", " ".join(mail.split()))
    assert float(reach) == pytest.approx(max(row["high_pct"] for row in hidden), rel=0.05, abs=0.2)


def test_a_query_that_fails_costs_only_its_row(pgjoust):
    queries = {"a": "SELECT 1", "both": "SELECT * FROM absent", "c": "SELECT 2", "new": "SELECT 0 / :n",
               "old": "SELECT 0 / (1 - :n)", "z": "SELECT 3"}
    mail = pgjoust("run", suite(pgjoust, queries, {"n": 0}, {"n": 1}), status=1).stdout
    report = pgjoust.json("report")
    assert [name for name, row in by_name(report).items() if row["n"] == 2] == ["a", "c", "z"]
    assert '"absent" does not exist' in " ".join(mail.split()) and "division by zero" in " ".join(mail.split())
    [mean] = report["geometric_means"]
    # On a busy machine, noise can withhold a row's verdict, and so keep it out too.
    assert mean["queries"] == 6 and 1 <= mean["queries_in_mean"] <= 3


def test_rows_share_servers_but_no_session_and_no_writes(pgjoust):
    fresh = "SELECT 1 / (current_setting('work_mem') = '4MB' AND count(*) = 0)::int FROM log;"
    pgjoust.write("a.sql", "SET work_mem = '1MB';\nSELECT count(*) FROM log;")
    pgjoust.write("b.sql", "SELECT note();")
    pgjoust.write("c.sql", fresh)
    pgjoust.write("d.sql", "INSERT INTO log VALUES (1);")
    pgjoust.write("e.sql", fresh)
    setup = "CREATE TABLE log (a int); CREATE FUNCTION note() RETURNS void LANGUAGE sql AS 'INSERT INTO log VALUES (1)'"
    workload = {"setup": setup, "statement": [f"{name}.sql" for name in "abcde"]}
    report = pgjoust.json("run", pgjoust.installed({"queries": workload}))
    assert not report["failures"] and [row["n"] for row in report["comparisons"]] == [2] * 5


def test_a_suite_resumes_without_its_files(pgjoust):
    matrix = suite(pgjoust, {f"q{i}": NAP.format(":ms") for i in range(4)}, {"ms": 2}, {"ms": 3}, blocks=4)
    run = pgjoust.start("run", matrix)
    wait_until(lambda: pgjoust.query("SELECT * FROM trial"))
    run.send_signal(signal.SIGKILL)
    run.wait()
    for path in pgjoust.folder.glob("queries/*"):
        path.unlink()
    [(experiment,)] = pgjoust.query("SELECT id FROM experiment")
    assert [row["n"] for row in pgjoust.json("resume", experiment)["comparisons"]] == [4] * 4


def test_tune_takes_flags_and_shows_each_value_in_each_row(pgjoust):
    pgjoust.write("naps.sql", NAP.format("coalesce(current_setting('test.ms', true)::int, 20)") + NAP.format(2))
    mail = pgjoust("tune", "--installed", system_prefix(), "--set", "test.ms=20,2", "--sql", "naps.sql", "--duration",
                   "0.1s", "--warmup", "0s", "--margin", "30%", "--budget", "4s").stdout
    assert pgjoust.json("report")["tuning"]["recommended"] == {"test_ms": 2}
    assert "naps:1" in mail and "naps:2" in mail
    assert not any(word in mail for word in ("guard", "race", "best set"))
