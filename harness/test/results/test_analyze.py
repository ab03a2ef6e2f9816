"""`analyze` against SciPy and on real programs' output, and `tune --replay` on surfaces whose best point is known."""

import glob
import itertools
import json
import math
import os
import random
import re
import shlex
import shutil
import subprocess
from typing import Any

import numpy as np
import pytest
from scipy import stats

from conftest import open_folder

MARGIN = 2
CELLS = {"one cell": [("local", "default", 8)],
         "several cells": list(itertools.product(["x86", "arm"], ["read", "write"], [4, 64]))}


def csv_text(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def simulate(rng, cells, variants):
    """{(host, workload, clients): {variant: {block: value}}}, with drift, unequal noise and some trials missing."""
    results: dict[Any, Any] = {}
    for cell in cells:
        drift = [rng.gauss(0, rng.choice([0.001, 0.03])) for _ in range(rng.randint(4, 12))]
        results[cell] = {}
        for variant in variants:
            level, noise = 900 * cell[2] * rng.choice([1, 1, 1.01, 0.85, 1.3]), rng.choice([0.002, 0.004, 0.04])
            missing = rng.randrange(3 * len(drift))
            results[cell][variant] = {block: round(level * math.exp(shift + rng.gauss(0, noise)), 2)
                                      for block, shift in enumerate(drift) if block != missing}
    return results


def scipy_interval(base, other, paired, level):
    """n, then the change and its bounds in percent."""
    if paired:
        d = [math.log(other[block] / base[block]) for block in base if block in other]
        n, mean, bounds = len(d), np.mean(d), stats.ttest_1samp(d, 0).confidence_interval(level)
    else:
        a, b = np.log(list(base.values())), np.log(list(other.values()))
        n, mean, test = min(len(a), len(b)), b.mean() - a.mean(), stats.ttest_ind(b, a, equal_var=False)
        va, vb = stats.sem(a) ** 2, stats.sem(b) ** 2
        df = (va + vb) ** 2 / (va ** 2 / (len(a) - 1) + vb ** 2 / (len(b) - 1))
        # Older SciPy gives no interval for Welch's test, but its p-value vouches for the degrees of freedom.
        assert 2 * stats.t.sf(abs(test.statistic), df) == pytest.approx(test.pvalue)
        bounds = stats.t.interval(level, df, mean, math.sqrt(va + vb))
    return n, [100 * math.expm1(x) for x in (mean, *bounds)]


def verdict_of(low, high, metric):
    if low > 0 or high < 0:
        return "faster" if (low > 0) == (metric == "tps") else "slower"
    return "same" if -MARGIN < low and high < MARGIN else "unclear"


@pytest.mark.parametrize("metric", ["tps", "latency"])
@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("paired", [True, False], ids=["paired", "unpaired"])
def test_intervals_match_scipy(pgjoust, paired, cells, metric):
    verdicts = set()
    for seed in range(40 if cells == "one cell" else 6):
        rng = random.Random(seed)
        variants = ["master", "v1", "v2"][:rng.randint(2, 3)]
        results = simulate(rng, CELLS[cells], variants)
        rows = [(*cell, variant, block, value) for cell, sides in results.items()
                for variant, values in sides.items() for block, value in values.items()]
        rng.shuffle(rows)
        header = ["host", "workload", "clients", "variant", "block" if paired else "run", metric]
        table = pgjoust.json("analyze", pgjoust.write("r.csv", csv_text(header, rows)), "--baseline", "master")
        found = {(row["host"], row["workload"], row["clients"], row["variant"]): row for row in table["comparisons"]}
        assert len(table["comparisons"]) == len(found) == len(results) * (len(variants) - 1)
        for (*cell, variant), row in found.items():
            sides = results[tuple(cell)]
            n, expected = scipy_interval(sides["master"], sides[variant], paired, 1 - 0.05 / len(found))
            assert [row["change_pct"], row["low_pct"], row["high_pct"]] == pytest.approx(expected, rel=1e-4, abs=1e-4)
            assert (row["n"], row["baseline"], row["metric"]) == (n, "master", metric)
            assert row["verdict"] == verdict_of(expected[1], expected[2], metric)
            verdicts.add(row["verdict"])
    assert verdicts >= {"faster", "slower", "unclear"}


def test_a_change_inside_the_margin_is_the_same(pgjoust):
    path = pgjoust.write("r.txt", "a: 1000, 1004, 996, 1001\nb: 1002, 997, 1003, 999\n")
    assert pgjoust.json("analyze", path)["comparisons"][0]["verdict"] == "same"
    assert pgjoust.json("analyze", path, "--margin", "0.1%")["comparisons"][0]["verdict"] == "unclear"


def test_every_form_gives_the_same_table(pgjoust):
    pairs = [(2010.5, 2400), (1990, 2380.5), (2000, 2420)]
    long = csv_text(["variant", "clients", "tps"], [(v, 16, x) for pair in pairs for v, x in zip(["a", "b"], pair)])
    wide = csv_text(["clients", "a", "b"], [(16, *pair) for pair in pairs])
    sheet = pgjoust.folder / "sheet.csv"
    sheet.write_text("Title;;\r\n" + wide.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), encoding="utf-16")
    mail = re.sub("(?m)^(?=.)", "> ", wide.replace(",", "   "))
    lists = "16 clients\na: 2010.5, 1990, 2000\nb: 2400, 2380.5, 2420\n"
    [expected] = pgjoust.json("analyze", pgjoust.write("long.csv", long))["comparisons"]
    assert expected["verdict"] == "faster"
    assert pgjoust.json("analyze", sheet)["comparisons"] == [expected]
    for text in (wide, mail, lists):
        assert pgjoust.json("analyze", "-", input=text)["comparisons"] == [expected]
    assert not list(pgjoust.folder.glob("data/*"))


def test_one_value_a_side_gives_no_interval(pgjoust):
    path = pgjoust.write("mail.txt", "clients  master  patched\n32  150k  165k  +10%\n")
    [row] = pgjoust.json("analyze", path)["comparisons"]
    assert row["change_pct"] == pytest.approx(10)
    assert (row["n"], row["low_pct"], row["high_pct"], row["verdict"]) == (1, None, None, "unclear")
    assert re.search(r"\d+\s+(runs|trials)", pgjoust("analyze", path).stdout)


def test_a_regression_can_fail_the_command(pgjoust):
    path = pgjoust.write("r.txt", "a: 1000, 1004, 996\nb: 900, 903, 899\n")
    assert "slower" in pgjoust("analyze", path, "--fail-on-regression", status=3).stdout
    assert "faster" in pgjoust("analyze", path, "--fail-on-regression", "--baseline", "b").stdout


@pytest.mark.parametrize("value, cause", [("0", "not above zero"), ("NaN", "not a finite"), ("1,234", "ambiguous")])
def test_a_bad_value_is_refused_with_its_line(pgjoust, value, cause):
    pgjoust.write("r.csv", f"a;b\n1200;1300\n1210;{value}\n")
    done = pgjoust("analyze", "r.csv", status=2)
    assert re.search(f"error: r.csv:3: .*{cause}", done.stderr)
    assert done.stdout == ""


def test_a_question_s_command_gives_the_answer(pgjoust):
    pgjoust.write("my runs.txt", "How long the load needs:\n\n"
                  "       small  large\nheap    410   2210\nzheap   369   1989\n")
    asked = pgjoust("analyze", "my runs.txt", "--margin", "1%", status=2)
    assert "zheap | 369 | 1989" in asked.stderr
    commands = [shlex.split(line) for line in asked.stderr.splitlines() if line.startswith("    pgjoust ")]
    assert len(commands) == 4 and all(command[2:5] == ["my runs.txt", "--margin", "1%"] for command in commands)
    rows = pgjoust.json(*commands[0][1:])["comparisons"]
    assert [(row["workload"], row["variant"], row["metric"], round(row["change_pct"])) for row in rows] == [
        ("small", "zheap", "latency", -10), ("large", "zheap", "latency", -10)]


def test_the_report_opens_with_how_the_file_was_read(pgjoust):
    path = pgjoust.write("r.csv", "branch,clients,date,QPS\nold,8,May 3,100\nnew,8,May 4,110\nmean,8,,105\n")
    reading = ('Read as variants old and new; cases at 8 clients; results from "QPS" as tps, where more is better. '
               'Left out: the column "date" and the row "mean".')
    assert " ".join(pgjoust("analyze", path).stdout.split()).startswith(reading)
    assert pgjoust.json("analyze", path)["experiments"][0]["reading"] == reading


def test_rounded_figures_give_an_interval_with_width(pgjoust):
    path = pgjoust.write("r.txt", "a: 41k, 41k, 41k\nb: 42k, 42k, 42k\n")
    [row] = pgjoust.json("analyze", path)["comparisons"]
    assert row["low_pct"] <= 0 and row["high_pct"] >= 100 * (42.5 / 40.5 - 1) - 0.1 and row["verdict"] == "unclear"


def test_names_in_any_script_stay_distinct(pgjoust):
    path = pgjoust.write("r.txt", "基準: 100, 101, 102\n修正: 120, 121, 122\n")
    report = pgjoust("analyze", path).stdout
    assert "Against 基準, 修正 is faster" in report
    header, row = report[report.index("clients"):].splitlines()[:2]
    assert header.index("verdict") + len("基準修正") == row.index("faster")


def test_real_hyperfine_output(pgjoust):
    subprocess.run(["hyperfine", "--shell=none", "--runs=3", "--export-json=h.json", "--export-csv=h.csv",
                    "-n", "short", "sleep 0.01", "-n", "long", "sleep 0.05"],
                   cwd=pgjoust.folder, check=True, capture_output=True)
    short, long = json.loads((pgjoust.folder / "h.json").read_text())["results"]
    [row] = pgjoust.json("analyze", "h.json")["comparisons"]
    n, expected = scipy_interval(dict(enumerate(short["times"])), dict(enumerate(long["times"])), False, 0.95)
    assert [row["change_pct"], row["low_pct"], row["high_pct"]] == pytest.approx(expected, rel=1e-4)
    assert (row["variant"], row["metric"], row["n"]) == ("long", "latency", n)
    [row] = pgjoust.json("analyze", "h.csv")["comparisons"]
    assert row["change_pct"] == pytest.approx(100 * (long["mean"] / short["mean"] - 1), rel=1e-4)


class Client:
    """Runs PostgreSQL's programs against a server in `folder`, and returns all that they print."""

    def __init__(self, folder):
        programs = os.path.dirname(sorted(glob.glob("/usr/lib/postgresql/*/bin/pgbench"))[-1])
        self.folder = folder
        self.env = {"PATH": f"{programs}:{os.environ['PATH']}", "PGHOST": str(folder), "PGUSER": "bench",
                    "PGDATABASE": "postgres"}

    def __call__(self, *command, check=True):
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=check, text=True,
                              env=self.env, cwd=self.folder, user=None if os.geteuid() else "nobody").stdout


@pytest.fixture(scope="module")
def client():
    with open_folder() as folder:
        run = Client(folder)
        run("initdb", "-N", "-U", "bench", "data")
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-k {folder} -h '' -F")
        yield run
        run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


def check_logs(pgjoust, logs, pattern, extra=""):
    """Compares the report on the logs with SciPy on the rates that the pattern finds in them."""
    rates = [{i: float(re.findall(pattern, log)[0]) for i, log in enumerate(side)} for side in logs]
    arguments = ["analyze", f"old={pgjoust.write('1.log', ''.join(logs[0]))}",
                 f"new={pgjoust.write('2.log', logs[1][0] + extra + ''.join(logs[1][1:]))}"]
    [row] = pgjoust.json(*arguments)["comparisons"]
    n, expected = scipy_interval(rates[0], rates[1], False, 0.95)
    assert [row["change_pct"], row["low_pct"], row["high_pct"]] == pytest.approx(expected, rel=1e-4, abs=1e-4)
    assert (row["baseline"], row["variant"], row["clients"], row["n"]) == ("old", "new", 2, n)
    return " ".join(pgjoust(*arguments).stdout.split())


def test_real_pgbench_output(pgjoust, client):
    (client.folder / "divide.sql").write_text("\\set n :n - 1\nSELECT 1 / :n;\n")

    def pgbench(start, check=True):
        return client("pgbench", "-n", "-c2", "-t50", "-r", "-f", "divide.sql", "-D", f"n={start}", check=check)

    logs = [[pgbench(100) for _ in range(3)] for _ in range(2)]
    aborted = pgbench(30, check=False)
    assert "tps = " in aborted
    report = check_logs(pgjoust, logs, r"tps = ([\d.]+)", aborted)
    assert re.search(r'2\.log:\d+: this run of "new" was aborted', report)


def test_real_sysbench_output(pgjoust, client):
    assert shutil.which("sysbench"), "sysbench is not installed: run tools/packages studies"
    command = ["sysbench", "oltp_point_select", "--db-driver=pgsql", f"--pgsql-host={client.folder}",
               "--pgsql-user=bench", "--pgsql-db=postgres", "--table-size=100", "--threads=2", "--events=200"]
    client(*command, "prepare")
    check_logs(pgjoust, [[client(*command, "run") for _ in range(3)] for _ in range(2)],
               r"transactions: +\d+ +\(([\d.]+)")


def recording(pgjoust, peaks, cost=0.04, metric="tps"):
    """16 trials of each point of a 4 x 4 grid, for each host. `peaks` maps hosts to their best cap and delay."""
    rng = random.Random(1)
    rows = []
    for (host, peak), _, point in itertools.product(peaks.items(), range(16),
                                                    itertools.product([64, 128, 256, 512], [100, 200, 400, 800])):
        distance = sum(math.log2(value / best) ** 2 for value, best in zip(point, peak))
        speed = math.exp(-cost * distance + rng.gauss(0, 0.005))
        rows.append((host, *point, f"{50000 * speed if metric == 'tps' else 2 / speed:.4f}"))
    return pgjoust.write("grid.csv", csv_text(["host", "cap", "delay", metric], rows))


@pytest.mark.parametrize("metric", ["tps", "latency"])
def test_replay_finds_the_peak(pgjoust, metric):
    path = recording(pgjoust, {"local": (256, 200)}, metric=metric)
    tuning = pgjoust.json("tune", "--replay", path, "--budget", 120)["tuning"]
    assert tuning["recommended"] == {"cap": 256, "delay": 200}
    assert tuning["recommended"] in tuning["best_set"]
    assert not tuning["keep_default"]
    assert 16 < tuning["trials"] <= 120


def test_replay_keeps_a_default_that_nothing_beats(pgjoust):
    for cost, default in [(0.04, ["--default", "cap=256,delay=200"]), (0, [])]:
        path = recording(pgjoust, {"local": (256, 200)}, cost)
        tuning = pgjoust.json("tune", "--replay", path, "--seed", 1, *default)["tuning"]
        assert tuning["keep_default"]
        assert tuning["recommended"] == ({"cap": 256, "delay": 200} if default else {"cap": 64, "delay": 100})


def test_replay_gives_the_portable_point(pgjoust):
    path = recording(pgjoust, {"x86": (128, 400), "arm": (512, 400)})
    assert pgjoust.json("tune", "--replay", path)["tuning"]["recommended"] == {"cap": 256, "delay": 400}


def test_replay_refuses_what_it_cannot_do(pgjoust):
    path = recording(pgjoust, {"local": (256, 200)})
    assert "no row has cap=100" in pgjoust("tune", "--replay", path, "--default", "cap=100", status=2).stderr
    assert "budget" in pgjoust("tune", "--replay", path, "--budget", 3, status=2).stderr


def changes(pgjoust, text, *flags):
    """{workload: (runs, change in percent)} of a text."""
    report = pgjoust.json("analyze", pgjoust.write("log.txt", text), *flags)
    return {row["workload"]: (row["n"], round(row["change_pct"])) for row in report["comparisons"]}


def session(*statements):
    """psql's screen for (SQL, what it prints, milliseconds), each run three times."""
    return "".join(f"db=# {sql};\n{output}\nTime: {ms + run / 1000:.3f} ms{' (00:01.200)' * (ms >= 1000)}\n"
                   for sql, output, ms in statements for run in range(3))


COUNTED = " kind | count\n------+-------\n    1 |   400\n    2 |   600\n(2 rows)\n"


def test_a_timing_log_has_a_case_for_each_statement(pgjoust):
    long = "SELECT kind, count(*) FROM a_table_with_a_long_name\ndb-#  WHERE id > "
    text = "".join(f"== {name} ==\npsql (15.{int(factor)})\ndb=# \\timing\nTiming is on.\n" +
                   session(("SET jit = off", "SET", 0.2), (long + "1", COUNTED, 1200 * factor),
                           (long + "2", COUNTED, 40 / factor), ("VACUUM t", "VACUUM", 7))
                   for name, factor in (("master", 1), ("patched", 2)))
    assert list(changes(pgjoust, text).values()) == [(3, 100), (3, -50), (3, 0)]


def test_runs_under_other_settings_are_another_case(pgjoust):
    text = "".join(f"{name}:\n" + session(("SET work_mem = '1MB'", "SET", 0.2), ("TABLE t", COUNTED, 100),
                                          ("SET work_mem = '1GB'", "SET", 0.2), ("TABLE t", COUNTED, large))
                   for name, large in (("master", 90), ("patched", 45)))
    assert changes(pgjoust, text) == {"work_mem=1MB": (3, 0), "work_mem=1GB": (3, -50)}


def test_a_reset_ends_a_setting_in_any_letter_case(pgjoust):
    text = "".join(f"{name}:\n" + session(("TABLE t", COUNTED, 100), ("SET Work_Mem = '1GB'", "SET", 0.2),
                                          ("TABLE t", COUNTED, large), ("RESET work_mem", "RESET", 0.2),
                                          ("TABLE t", COUNTED, 100))
                   for name, large in (("master", 90), ("patched", 45)))
    assert changes(pgjoust, text) == {"no SET": (6, 0), "Work_Mem=1GB": (3, -50)}


@pytest.mark.parametrize("template, output", [
    ("DO $$ BEGIN\n  PERFORM 1;\n  PERFORM {};\nEND $$;", "DO"),
    ("move {} in c;", "MOVE 5"),
    ("SELECT {} AS a;", "-[ RECORD 1 ]\na | 5\n"),
])
def test_statements_that_psql_echoed_are_told_apart(pgjoust, template, output):
    text = "".join(f"{name}:\n" + "".join(f"{template.format(number)}\n{output}\nTime: {ms + run / 1000:.3f} ms\n"
                                          for number, ms in ((1, 10), (2, second)) for run in range(3))
                   for name, second in (("master", 10), ("patched", 15)))
    assert list(changes(pgjoust, text).values()) == [(3, 0), (3, 50)]


@pytest.mark.parametrize("work", [
    "db=# \\i q.sql\nTiming is on.\n" + COUNTED + "\nTime: {}.{:03} ms\n",
    "db=# \\copy t TO 'out'\nCOPY 2\nTime: {}.{:03} ms\n",
    "db=# BEGIN; DELETE FROM t; ROLLBACK;\nBEGIN\nTime: 0.100 ms\n"
    "DELETE 2\nTime: {}.{:03} ms\nROLLBACK\nTime: 0.100 ms\n",
])
def test_a_set_hides_only_its_own_time(pgjoust, work):
    text = "".join(f"{name}:\n" + "".join(session((f"SET jit = {jit}", "SET", 0.2)) +
                                          "".join(work.format(ms, run) for run in range(3))
                                          for jit, ms in (("on", 10), ("off", off)))
                   for name, off in (("master", 10), ("patched", 20)))
    assert changes(pgjoust, text) == {"jit=on": (3, 0), "jit=off": (3, 100)}


@pytest.mark.parametrize("run", [
    "Timing is on.\n{first}SET jit = off;\nSET\nTime: 0.100 ms\n{second}",
    "{first}BEGIN;\nSET LOCAL jit = off;\n{second}ROLLBACK;\n",
])
def test_a_setting_ends_with_its_session_or_its_transaction(pgjoust, run):
    query = "TABLE t;\n" + COUNTED + "\nTime: {}.{:03} ms\n"
    text = "".join(f"{name}:\n" + "".join(run.format(first=query.format(ms, i), second=query.format(10, i))
                                          for i in range(3)) for name, ms in (("master", 10), ("patched", 20)))
    assert list(changes(pgjoust, text).values()) == [(3, 100), (3, 0)]


@pytest.mark.parametrize("text, cause", [
    ("master=12.1 patched=10.1 (ms)\nmaster=12.2 patched=10.2 (ms)\n", "unclear whether more is better"),
    ("master=1m12s patched=58s\nmaster=1m13s patched=59s\n", '"1m12s" is not a number'),
    ("".join(f"{name}:\n" + " count\n-------\n  1000\n(1 row)\n\n" * 3 for name in ("master", "patched")),
     "no results"),
])
def test_what_is_no_rate_is_not_read_as_one(pgjoust, text, cause):
    assert cause in pgjoust("analyze", pgjoust.write("log.txt", text), status=2).stderr


def test_the_time_of_an_error_is_left_out(pgjoust):
    text = (f"master:\n{session(('TABLE t', COUNTED, 100))}patched:\n{session(('TABLE t', COUNTED, 110))}"
            "db=# TABLE t;\nERROR:  canceling statement due to user request\nTime: 3.000 ms\n")
    assert list(changes(pgjoust, text).values()) == [(3, 10)]
    assert "left out" in pgjoust("analyze", "log.txt").stdout


def test_results_that_psql_printed_are_not_its_timing(pgjoust):
    text = " variant | tps\n---------+-----\n master  | 100\n patched | 150\n(2 rows)\n\nTime: 0.412 ms\n"
    assert list(changes(pgjoust, text).values()) == [(1, 50)]


@pytest.mark.parametrize("lines, expected", [
    ("sort (int)  old= 80.0ms  new= 60.0ms  1.33x\nsort (text) old= 1.5s  new= 3000.0ms  0.50x\n", [-25, 100]),
    ("variant=master clients=8 tps=1000\nvariant=patched clients=8 tps=1200\n", [20]),
    ("work_mem=4MB jit=off\nmaster: rows=10, time=8.0 ms\npatched: rows=10, time=6.0 ms\n", [-25]),
    ("clients=4 master=100 patched=90\nclients=8 master=200 patched=220\n", [-10, 10]),
    ("build=master time=1.5s\nbuild=patched time=3s\nbuild=patched time=3000 msec (retry 2)\n", [100]),
    ("clients=8 scale=100\nmaster: 1000, 1001\npatched: 1100, 1101\n", [10]),
])
def test_names_and_values_in_each_line(pgjoust, lines, expected):
    report = pgjoust.json("analyze", pgjoust.write("log.txt", lines))
    assert [round(row["change_pct"]) for row in report["comparisons"]] == expected


def test_a_unit_that_is_not_known_is_refused(pgjoust):
    text = "build=master time=59.1 s\nbuild=patched time=1.5 min\n"
    assert "1.5 min" in pgjoust("analyze", pgjoust.write("log.txt", text), status=2).stderr


@pytest.mark.parametrize("flags, heading", [([], "QUERY PLAN | "), (["--metric", "planning_time"], " ")])
def test_repeated_explain_analyze(pgjoust, flags, heading):
    text = "".join(f"{name}:\n" + "".join(
        f"{heading}Result  (cost=0.00..0.01 rows=1 width=4) (actual time=0.001..0.001 rows=1 loops=1)\n"
        f"{heading}Planning Time: {planning + run / 1000:.3f} ms\n{heading}Execution Time: {ms:.3f} ms\n\n"
        "Time: 9.999 ms\n" for run in range(3)) for name, planning, ms in (("master", 2, 5), ("patched", 3, 0.01)))
    assert list(changes(pgjoust, text, *flags).values()) == [(3, 50 if flags else -100)]
