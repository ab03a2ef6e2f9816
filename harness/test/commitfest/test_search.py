"""The search for a worst case, in a simulated server that goes by its queries' words; and a range, on real SQL."""

import os
import re

import pytest
from conftest import S_LOCK
from counted import MAIN

TESTS = "src/test/regress"
ANSWER = "        if (type == 'Q' || type == 'E')\n"
CALLS = """        void run_query(const char *), DropPreparedStatement(void);
        if (type == 'Q')
            run_query(body);
        if (type == 'C')
            DropPreparedStatement();
"""
FUNCTIONS = """
#include <stdlib.h>
#include <string.h>
volatile long done;

void
DropPreparedStatement(void)
{
    done++;
}

static void
spin(long rounds)
{
    for (long i = 0; i < rounds; i++)
        done = done * 3 + i;
}

static void
keep_first_rows(long limit)
{
    spin(20000); /* limit */
}

static void
look_up_trigrams(void)
{
    spin(300000); /* trigrams */
}

void
never(void)
{
    spin(1); /* never */
}

void
run_query(const char *sql)
{
    if (strstr(sql, "ORDER BY k LIMIT ") && !strstr(sql, "EXPLAIN"))
        keep_first_rows(atol(strstr(sql, "LIMIT ") + 6));
    if (strstr(sql, "'ab[c-f]1'"))
        look_up_trigrams();
    if (strstr(sql, "seldom"))
        never();
}
"""


@pytest.fixture
def server(sim):
    sim.commit({MAIN: sim.read(MAIN).replace(ANSWER, CALLS + ANSWER), S_LOCK: sim.read() + FUNCTIONS})
    return sim


def edit(sim, **rounds):
    text = sim.read()
    for mark, new in rounds.items():
        text, count = re.subn(rf"spin\(\d+\); /\* {mark} \*/", f"spin({new});", text)
        assert count == 1
    return {S_LOCK: text}


@pytest.mark.sanitize_memory
def test_a_loss_behind_a_size_and_a_gain_in_a_rare_choice_are_found(pgjoust, server):
    patch = server.patch(edit(server, limit="limit > 700 ? 400000 : 20000", trigrams=30000, never=2))
    flags = ["--repo", server, "--workload", "auto", "--blocks", 4, "--search", "30s", "--key", "explain=false"]
    done = pgjoust("compare", patch, *flags, "--fail-on-regression", status=3, timeout=600)
    mail = done.stdout
    assert " ".join(mail.split()).startswith("A search for the worst and the best SQL ran 2 of the 3 lines that the "
                                             "patch changes. It ran none in never.")
    assert pgjoust("reach", patch, "--repo", server).stdout.startswith(mail[:60])
    spent = done.stderr.count("made the data of candidates")
    assert spent and len(list(pgjoust.work.glob("data/*"))) <= done.stderr.count("made the data") - spent
    report = pgjoust.json("report")
    cases = {case["kind"]: case for case in report["searches"][0]["cases"]}
    assert int(re.findall(r"LIMIT (\d+)", cases["worst"]["sql"])[0]) > 700 and "'ab[c-f]1'" in cases["best"]["sql"]
    assert cases["worst"]["sql"] in mail and cases["worst"]["source"] == "the shape sort-limit"
    assert {row["workload"]: row["verdict"] for row in report["comparisons"]} == {"worst": "slower", "best": "faster"}


def search_quickly(pgjoust, server, edits, status):
    """Returns the mail on one line, and the verdicts. Any loss that matters here is far above the margin."""
    flags = ["--blocks", 4, "--search", "10s", "--margin", "50%", "--key", "candidates=shapes",
             "--key", "explain=false"]
    mail = pgjoust("compare", server.patch(edits), "--repo", server, "--workload", "auto", *flags,
                   "--fail-on-regression", status=status, timeout=600).stdout
    return " ".join(mail.split()), {row["workload"]: row["verdict"] for row in pgjoust.json("report")["comparisons"]}


def test_no_same_beside_an_error_or_a_wait_that_counts_do_not_show(pgjoust, server):
    refusal = """        extern int refused;
        if (type == 'Q' && refused)
            send(connection, "E\\0\\0\\0\\22SERROR\\0Mnope\\0", 19, MSG_NOSIGNAL);
        refused = 0;
"""
    server.commit({MAIN: server.read(MAIN).replace(CALLS, CALLS + refusal),
                   S_LOCK: server.read().replace("volatile long", "int refused, usleep(unsigned);\nvolatile long")
                                        .replace("spin(1); /* never */", "refused = 1;")})

    def with_limit(code):
        text = edit(server, trigrams="299999 + 1")[S_LOCK]
        return {S_LOCK: text.replace("spin(20000); /* limit */", f"spin(20000), {code};")}

    assert search_quickly(pgjoust, server, with_limit("usleep(9000)"), 3)[1]["other-1"] == "slower"
    mail, rows = search_quickly(pgjoust, server, with_limit("refused = limit > 700"), 3)
    assert "patched gives an error for SQL that master runs" in mail and 'The error is "nope".' in mail
    assert rows and "same" not in rows.values()
    feature = {S_LOCK: server.read().replace("refused = 1;", "spin(1);"), f"{TESTS}/sql/a.sql": "SELECT 'seldom';"}
    done = pgjoust("reach", server.patch(feature), "--repo", server, "--key", "candidates=shapes")
    said = " ".join(done.stdout.split())
    assert "0 of them in SQL that the base can run too" in said and "give SQL that both sides can run" in said
    own = pgjoust("reach", server.patch(feature), "--repo", server, "--sql", "SELECT 'seldom'").stdout
    assert own.startswith("1 of 1 workload runs code that the patch changes")


def test_a_change_to_the_jit_is_timed_on_compiled_queries(pgjoust, server):
    header = "src/include/jit/jit.h"
    server.commit({header: "#define PASSES 1\n"})
    mail, rows = search_quickly(pgjoust, server, {header: "#define PASSES 2\n"}, 3)
    assert rows == {"jit-compile": "unclear", "jit-execute": "unclear"} and "picked as it uses the JIT" in mail


def test_a_long_list_stays_short_in_the_mail(pgjoust, server):
    head = "run_query(const char *sql)\n{\n"
    listed = '    if (strstr(sql, " IN ("))\n        spin(1); /* list */\n'
    server.commit({S_LOCK: server.read().replace(head, head + listed)})
    patch = server.patch(edit(server, list="strlen(sql) * 100"))
    mail = pgjoust("compare", patch, "--repo", server, "--workload", "auto", "--blocks", 2, "--search", "20s",
                   "--key", "candidates=shapes", "--key", "explain=false", timeout=600).stdout
    assert "\\gset" in mail and len(mail.splitlines()) < 90
    assert "--workload auto" in mail.split("To repeat it:")[1]


def test_a_case_s_count_leaves_out_what_only_some_executions_pay(pgjoust, server):
    cold = "static int calls;\n    spin(calls++ ? 0 : 7000000);\n    spin(1); /* never */"
    server.commit({S_LOCK: server.read().replace("spin(1); /* never */", cold)})
    patch = server.patch({**edit(server, never="calls == 2 ? 3000000 : 1000000"),
                          f"{TESTS}/sql/a.sql": "SELECT 'seldom';"})
    report = pgjoust.json("compare", patch, "--repo", server, "--workload", "auto", "--blocks", 2, "--search", "5s",
                          "--key", "candidates=tests", "--key", "explain=false", timeout=600)
    base, patched = report["searches"][0]["cases"][0]["instructions"]
    assert base < 1e6 < patched < 1e7


def test_a_change_is_reached_by_the_uses_of_its_macro_or_table_and_by_a_test_with_a_new_output(pgjoust, server):
    defined = "#define ROUNDS \\\n    20000\nstatic const int steps[] = {\n    1,\n};\nvolatile long done;"
    text = server.read().replace("volatile long done;", defined)
    server.commit({S_LOCK: text.replace("spin(20000)", "spin(ROUNDS)").replace("spin(300000)", "spin(steps[0])"),
                   f"{TESTS}/sql/a.sql": "SELECT 'seldom';\n", f"{TESTS}/expected/a.out": "SELECT 'seldom';\n1\n"})

    def opening(old, new, others=None):
        patch = server.patch({S_LOCK: server.read().replace(old, new), **(others or {})})
        return " ".join(pgjoust("reach", patch, "--repo", server, "--key", "candidates=shapes").stdout.split())

    assert "ran 1 of the 1 line that the patch changes. It may miss what changes outside" in opening(" 20000", " 9")
    assert "ran 1 of the 1 line " in opening("    1,\n}", "    2,\n}")
    assert "ran 1 of the 1 line " in opening("spin(1)", "spin(2)", {f"{TESTS}/expected/a.out": "SELECT 'seldom';\n2\n"})
    declared = opening("volatile long done;", "volatile long done;\nextern int\nunused(int a);")
    assert declared.startswith("There is no verdict: the patch changes no line that can be counted.")
    assert "edits only comments, names" in opening("keep_first_rows", "keep_rows")


def test_a_sweep_searches_each_entry_and_times_no_new_name(pgjoust, server):
    server.commit({S_LOCK: "#include <unistd.h>\n" + server.read() + "int line = __LINE__;\n",
                   "src/bin/psql": '#!/bin/sh\n! grep -qs doomed setup.sql\n'})
    server.entry(1, "v1 - A new name", {S_LOCK: "\n" + server.read().replace("keep_first_rows", "keep_rows")})
    server.entry(2, "v1 - Slow trigrams", edit(server, trigrams=3000000))
    server.entry(3, "v1 - A wait", edit(server, trigrams="300000 + usleep(9000)"))
    server.entry(4, "v1 - A test that no server can set up",
                 {**edit(server, never=2), f"{TESTS}/sql/test_setup.sql": "CREATE TABLE doomed ();",
                  f"{TESTS}/sql/a.sql": "TABLE doomed;"})
    matrix = pgjoust.matrix(server, variants=None, workloads="auto", candidates="shapes", search="10s", blocks=4,
                            explain=False)
    entries = pgjoust.json("commitfest", "--matrix", matrix, timeout=600)["entries"]
    renamed, slower, waits, doomed = sorted(entries, key=lambda entry: entry["entry"])
    assert doomed["verdict"] == "unclear" and doomed["detail"].startswith("Its search fails on the base too")
    assert (slower["verdict"], slower["worst"]["workload"]) == ("slower", "worst")
    assert slower["detail"] == "The instructions and the time agree."
    assert waits["verdict"] == "slower" and waits["detail"].startswith("Two measurements agree")
    assert (renamed["verdict"], renamed["experiment"]) == ("not reached", None) and "names" in renamed["detail"]


def test_a_night_searches_each_new_commit_with_the_first_one_s_index(pgjoust, server):
    def night(status):
        done = pgjoust("nightly", matrix, "--fail-on-regression", "--dashboard", "site", status=status, timeout=600)
        return " ".join(done.stdout.split()), done.stderr

    matrix = pgjoust.matrix(server, variants={"master": {}}, workloads="auto", blocks=4, search="20s")
    server.commit({MAIN: server.read(MAIN).replace("run_query(body);", "run_query(body + 0);")})
    assert "learning which" in night(0)[1]
    surveys = pgjoust.folder / "cache/pgjoust/surveys"
    first = len(os.listdir(surveys))
    server.commit({"README": "Words."})
    guilty = server.commit(edit(server, trigrams=1500000))
    outcome, progress = night(3)
    assert f"commit {guilty[:12]}" in outcome and "is slower than its parent" in outcome
    assert "learning which" not in progress
    assert len(os.listdir(surveys)) - first < 25 < first - 50
    assert "'ab[c-f]1'" in pgjoust.query("SELECT detail FROM finding WHERE kind = 'regression'")[0][0]
    assert "unchanged" in night(0)[0] and len(pgjoust.query("SELECT * FROM finding")) == 3
    server.git("reset", "--hard", "HEAD~")
    assert f"no longer has commit {guilty[:12]}" in night(0)[1]
    crashing = server.commit(edit(server, trigrams="(abort(), 1)"))
    assert re.search(f"commit {crashing[:12]}: .* some runs have failed", night(1)[0])


def test_a_range_is_searched_for_where_a_sort_spills(pgjoust):
    statement = "SELECT g FROM generate_series(1, :n) AS g ORDER BY -g OFFSET :n"
    workloads = {"sort": {"statement": statement, "sweep": {"over": "n", "from": 1, "to": 4000}}}
    matrix = pgjoust.installed(workloads, patched={"settings": {"work_mem": "64kB"}}, blocks=2)
    mail = " ".join(pgjoust("run", matrix, timeout=300).stdout.split())
    assert re.search(r"counted for \d+ values of n from 1 to 4000; the worst is (\d{4}) \(\+", mail)
    assert {"sort n=1", "sort n=4000"} <= {row["workload"] for row in pgjoust.json("report")["comparisons"]}
    done = pgjoust("compare", "--installed", "/usr", "--sql", statement, "-D", "n=9..1", status=2)
    assert '"from" below "to"' in done.stderr
    for bad in ("-5..5", "1..1e5", "1.5..3", "1.."):
        done = pgjoust("compare", "--installed", "/usr", "--sql", statement, "-D", f"n={bad}", status=2)
        assert "no range" in done.stderr
