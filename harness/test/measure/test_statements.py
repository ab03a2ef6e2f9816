"""Timed statements and commands, on the system's PostgreSQL. Effects are planted by the variants' variables."""

import re

import pytest
from conftest import system_prefix

TABLE = "CREATE TABLE t AS SELECT g AS a, md5(g::text) AS b FROM generate_series(1, 20000) AS g"
JARGON = re.compile(r"\b(cells?|blocks?|looks?|trials?|best set|pilot|colocated|margin|prewarm|probes)\b", re.I)


def figures(report, workload):
    rows = report["comparisons"] + report["other_metrics"]
    return {row["metric"]: row for row in rows if row["workload"] == workload}


def checks(report):
    return {warning["check"]: warning["text"] for warning in report["warnings"]}


@pytest.mark.sanitize_memory
def test_a_sweep_is_one_table_and_one_plot_in_a_mail_that_repeats_itself(pgjoust, real):
    real.entry(7, 'v3 - Make "it" <fast> $(touch x)', COMMIT_DELAY_USEC=1)
    setup = ("CREATE TABLE t AS SELECT repeat('a', :length) AS s, 'a very long constant, to be broken' "
             "FROM generate_series(1, 99)")
    mail = pgjoust("compare", "--commitfest", 7, "--repo", real, "--setup", setup, "--sql",
                   "SELECT count(*) FROM t WHERE s LIKE :'p'",
                   "-Dlength=16,256", "-D", "p=%b%", "--set", "work_mem=8MB", "--duration", "0.1s", "--blocks", 2,
                   "--plots", "plots").stdout
    words = " ".join(mail.split())
    assert mail.startswith(("Against master, the patch is ", "There is no verdict on the patch"))
    assert mail.count("95% interval") == 1
    assert re.search(r"(?m)^length +master +patched .*\n +16 .*\n +256 ", mail)
    assert 'commitfest entry 7 v3 ("Make "it" <fast> $(touch x)")' in words
    assert real.git("rev-parse", "HEAD")[:12] in mail and "locale C" in words and "work_mem=8MB" in words
    assert "SELECT count(*) FROM t WHERE s LIKE :'p'" in mail
    assert max(map(len, mail.splitlines())) <= 72 and not JARGON.search(mail.replace("--blocks", ""))
    assert [path.name for path in pgjoust.folder.glob("plots/change*")] == ["change_local_time.svg"]
    again = " ".join(pgjoust.repeat(mail, "--write-matrix", "-").split())
    assert " ".join(setup.split()) in again and "values: [16, 256]" in again and "commitfest: 7" in again
    [first, _] = pgjoust.json("report")["comparisons"]
    assert (first["workload"], first["metric"], first["method"]["turn_ms"]) == ("sql length=16", "time", 20)


def test_a_sleep_is_not_hidden_between_turns(pgjoust):
    matrix = pgjoust.installed({"nap": {"statement": "SELECT pg_sleep(:seconds)", "variables": {"seconds": 0.05}}},
                               patched={"variables": {"seconds": 0.2}})
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert pgjoust.query("SELECT sliced FROM method") == [(1,)]
    assert 50 <= row["baseline_mean"] < 150 and 200 <= row["variant_mean"] < 350


@pytest.mark.sanitize_memory
def test_different_results_come_first_and_fail_the_gate(pgjoust):
    workloads = {"rows": {"statement": "SELECT a FROM t WHERE a < 5 + :more"},
                 "order": {"statement": "SELECT 1; SELECT a FROM t WHERE a < 5 ORDER BY a * (1 - 2 * :more)"},
                 "unordered": {
                     "statement": "SELECT * FROM (SELECT a FROM t WHERE a < 5 ORDER BY a * (1 - 2 * :more)) AS s"},
                 "volatile": {"statement": "SELECT clock_timestamp() + :more * interval '1 s'"}}
    matrix = pgjoust.installed({name: dict(keys, setup=TABLE, variables={"more": 0}) for name,
                                keys in workloads.items()},
                               patched={"variables": {"more": 1}}, margin="99%")
    done = pgjoust("run", matrix, "--fail-on-regression", status=3)
    assert " ".join(done.stdout.split()).startswith(
        "The results differ: the patch returns a different result than base for rows")
    assert "- patched: 5 rows; from row 5 on:\n    5\n" in done.stdout and "no regression" not in done.stdout
    assert "patched returns a different result in order" in done.stderr
    report = pgjoust.json("report")
    assert {row["workload"]: row["kind"] for row in report["differences"] if row["kind"] != "plan"} == {
        "rows": "result", "order": "order"}
    assert checks(report)["results-not-compared"].endswith(": volatile.")


def test_plans_counts_and_planning_time(pgjoust):
    sort = {"setup": f"{TABLE}; CREATE INDEX ON t (b)", "statement": "SELECT b FROM t ORDER BY b OFFSET 20000",
            "planning": True, "sizes": ["t"], "settings": {"work_mem": "64kB"}, "protocol": "prepared"}
    off = {"enable_indexscan": "off", "enable_indexonlyscan": "off"}
    mail = pgjoust("run", pgjoust.installed({"sort": sort}, patched={"settings": off})).stdout
    assert re.search(r"(?s)The plans differ\n.*Index Only Scan.*- patched:.*\n {8}->  Seq Scan on t", mail)
    assert re.search(r"(?m)^temporary bytes +0 +\d+ +- +exact$", mail) and "results differ" not in mail
    rows = figures(pgjoust.json("report"), "sort")
    assert rows["size"]["exact"] and 1000 < rows["size"]["baseline_mean"] < 2000
    assert rows["buffers"]["exact"] and rows["buffers"]["variant_mean"] == pytest.approx(167)
    assert rows["wal_bytes"]["variant_mean"] == rows["buffers_read"]["variant_mean"] == 0
    assert 0 < rows["planning_time"]["variant_mean"] < rows["execution_time"]["variant_mean"]


def test_peak_memory_follows_work_mem(pgjoust):
    sort = {"statement": "SELECT g FROM (SELECT generate_series(1, 200000) AS g) AS s ORDER BY -g OFFSET 200000"}
    matrix = pgjoust.installed({"sort": sort}, {"settings": {"work_mem": "1MB"}}, {"settings": {"work_mem": "64MB"}},
                               metric="peak_memory")
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert 5000 < row["variant_mean"] - row["baseline_mean"] < 30000


def test_work_that_uses_itself_up(pgjoust):
    bloat = f"{TABLE}; DELETE FROM t WHERE a % 2 = 0"
    workloads = {"index": {"setup": bloat, "statement": "CREATE INDEX i ON t (b)", "reset": "DROP INDEX i",
                           "sizes": "i"},
                 "vacuum": {"setup": bloat, "statement": "VACUUM t", "reset": "data"},
                 "spent": {"setup": bloat, "statement": "DELETE FROM t"}}
    report = pgjoust.json("run", pgjoust.installed(workloads))
    assert checks(report)["first-execution"].endswith("do: spent (10000 rows, and then none).")
    [spent] = [row for row in report["comparisons"] if row["workload"] == "spent"]
    assert spent["verdict"] == "unclear"
    mail = " ".join(pgjoust("report", "--fail-on-regression", status=3).stdout.split())
    assert "spent needs a reset, since its first execution uses the work up" in mail
    assert mail.count("needs a reset") == 1
    assert 400 < figures(report, "index")["size"]["baseline_mean"] < 800
    assert 20000 < figures(report, "vacuum")["wal_bytes"]["baseline_mean"] < 1.2e6


def test_a_command_runs_in_an_empty_folder_with_its_variables(pgjoust):
    workloads = {"dump": {"setup": TABLE, "command": "pg_dump --format=directory --file=out :option",
                          "variables": {"option": ""}},
                 "psql": {"command": ["psql", "-c", "SELECT pg_sleep(:nap)"], "variables": {"nap": 0}}}
    matrix = pgjoust.installed(workloads, patched={"variables": {"option": "--schema-only", "nap": 0.4}})
    report = pgjoust.json("run", matrix)
    assert not report["failures"] and 400 <= figures(report, "psql")["time"]["variant_mean"] < 780
    assert 1000 < figures(report, "dump")["peak_memory"]["baseline_mean"] < 100000
    assert "unrecognized option" in pgjoust("run", pgjoust.installed({"bad": {"command": "pg_dump --what"}}),
                                            status=2).stderr


def test_the_commands_before_a_command_make_its_input_and_are_not_timed(pgjoust):
    before = ["psql -c 'SELECT pg_sleep(:nap)'", "pg_dump --format=directory --file=dump"]
    workload = {"setup": TABLE, "before": before, "command": "pg_restore --file=- dump", "variables": {"nap": 0.5}}
    report = pgjoust.json("run", pgjoust.installed({"restore": workload}, blocks=1))
    assert not report["failures"] and figures(report, "restore")["time"]["variant_mean"] < 500
    for first, kind, message in [("pg_dump --what", "command", "unrecognized option"),
                                 ("/bin/sh", "command", "not the name of one of PostgreSQL's programs"),
                                 ("pg_dump", "statement", '"before" is only for a command')]:
        bad = {"before": [first], kind: "pg_config" if kind == "command" else "SELECT 1"}
        assert message in pgjoust("run", pgjoust.installed({"bad": bad}), status=2).stderr


@pytest.mark.parametrize("flags, message", [
    (["--sql", "query.sql", "--timed", "together"],
     r'query\.sql:4: .*\n +ERROR:  column "é" does not exist\n +LINE 4:   é FROM pg_class\n {14}\^'),
    (["--sql", "SELECT 1", "--setup", "SELECT 1;\nSELECT 1 +;"], r"--setup: .* line 2\n +ERROR:  syntax error"),
    (["--sql", "SELECT\u00a01", "--setup", "SELECT\u00a01"], "hint: The SQL has no-break spaces"),
    (["--sql", "CREATE TABLE t ()"], r"already exists\n(.*\n)*.*--reset"),
    (["--sql", "SELECT 1", "--reset", "DROP TABLE misspelt"], r'--reset: .*\n.*table "misspelt" does not exist'),
    (["--sql", "COPY t FROM STDIN", "--setup", "CREATE TABLE t (a int)"], "the script has no rows for it"),
])
def test_bad_sql_is_refused_before_the_patch_is_built(pgjoust, real, flags, message):
    (pgjoust.folder / "query.sql").write_text(
        "-- A comment; with a semicolon\r\nSELECT 'x;';\r\nSELECT\r\n  é FROM pg_class", "utf-16")
    stderr = pgjoust("compare", real.patch(COMMIT_DELAY_USEC="broken("), "--repo", real, *flags, status=2).stderr
    assert re.search(message, stderr) and "building patched" not in stderr
    assert pgjoust.query("SELECT * FROM experiment") == []


def test_a_statement_that_fails_or_hangs_only_in_the_patch_is_its_failure(pgjoust):
    workloads = {"fails": {"statement": "SELECT 1 / :n", "variables": {"n": 1}},
                 "hangs": {"statement": "SELECT pg_sleep(1000 - 1000 * :n)", "variables": {"n": 1}}}
    matrix = pgjoust.installed(workloads, patched={"variables": {"n": 0}}, blocks=1, timeout="1s", prepare_timeout="5s")
    report = pgjoust.json("run", matrix, status=1)
    assert [(row["variant"], row["status"]) for row in report["failures"]] == [("patched", "aborted"),
                                                                               ("patched", "hung")]
    assert "division by zero" in report["failures"][0]["error"]


def test_values_stay_text(pgjoust):
    value, prefix = "it's \\ \"a\"; DROP TABLE t; -- $x `y`", system_prefix()
    flags = ["--installed", prefix, "--installed", prefix, "--blocks", 1, "--duration", "0.1s", "-D", f"v={value}"]
    mail = pgjoust("compare", *flags, "--setup", "CREATE TABLE t AS SELECT :'v' AS :\"v\"",
                   "--sql", "SELECT :\"v\" FROM t WHERE :\"v\" = :'v' AND ':v' <> $$:'v'$$").stdout
    pgjoust.repeat(mail)
    assert pgjoust.query("SELECT text FROM output WHERE name = 'answer'") == [(f"{value}\n",)] * 4
    assert "Write :'v' for a string" in pgjoust("compare", *flags, "--sql", "SELECT :v", status=2).stderr
    assert 'does not use variable "v"' in pgjoust("compare", *flags, "--sql", "SELECT ':v'", status=2).stderr


def test_loops_and_statements_share_a_matrix(pgjoust):
    script = pgjoust.write("slow.sql", "SELECT pg_sleep(:nap)")
    workloads = {"loop": {"script": script, "setup": "SELECT", "variables": {"nap": 1.2},
                          "arguments": ["--latency-limit=9000"]},
                 "query": {"statement": "SELECT 1"}}
    done = pgjoust("run", pgjoust.installed(workloads, clients=[1], turns="off", duration="1s", blocks=1))
    assert [row["metric"] for row in pgjoust.json("report")["comparisons"]] == ["tps", "time"]
    assert re.search(r"(?m)^ +1 +0\.\d{4} +0\.\d{4} ", done.stdout) and " 0 tps" not in done.stderr
    assert "above the 9000.0 ms latency limit" in pgjoust.query("SELECT text FROM output WHERE name = 'stdout'")[0][0]
