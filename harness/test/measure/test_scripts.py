"""Scripts as people post them, on the system's PostgreSQL. Their SQL fails unless it runs as in psql."""

import pytest
from conftest import system_prefix
from servers import start_server

EXPECT = ("CREATE FUNCTION expect(got anyelement, wanted anyelement) RETURNS bool LANGUAGE plpgsql AS "
          "$$BEGIN ASSERT got = wanted, format('got %s', got); RETURN true; END$$;\n")


def compare(pgjoust, *flags, **options):
    return pgjoust("compare", "--installed", system_prefix(), "--installed", system_prefix(), "--blocks", 1,
                   "--duration", "0.1s", "--warmup", "0s", "--key", "explain=false", *flags, **options)


def rows(pgjoust):
    report = pgjoust.json("report")
    assert not report["failures"]
    return [row["workload"] for row in report["comparisons"] if row["n"]]


def words(text):
    return " ".join(text.split())


@pytest.mark.sanitize_memory
def test_a_posted_script_makes_its_data_and_times_its_queries(pgjoust):
    pgjoust.write("post.sql", EXPECT + """\\pset pager off
\\set size 40
CREATE TABLE visit AS SELECT g AS id FROM generate_series(1, :size) AS g;
SET work_mem = '7MB';
PREPARE over(int) AS SELECT expect(count(*), 30::bigint) FROM visit WHERE id > $1;
\\o /dev/null
\\timing on
EXECUTE over(10) \\watch 1
SET work_mem = '9MB';
SELECT expect(current_setting('work_mem'), '9MB'), ';\\q' /* ; */;
""")
    mail = compare(pgjoust, "--sql", "post.sql").stdout
    assert rows(pgjoust) == ["post:9", "post:11"]
    assert "The earlier statements of post.sql make the data, and were not timed." in words(mail)
    assert "each of 2 queries by itself; not the SET and PREPARE that ran once in each session" in words(mail)


def test_a_script_s_data_and_settings_are_those_that_psql_would_have(pgjoust):
    (pgjoust.folder / "all").mkdir()
    scripts = {
        "reset": "SET work_mem = '1GB'; CREATE TABLE t (); RESET work_mem;\n"
                 "SELECT expect(current_setting('work_mem'), '4MB');",
        "temporary": "SET temp_buffers = '9MB'; CREATE TEMP TABLE t AS SELECT current_setting('temp_buffers') AS a;\n"
                     "SELECT expect(a, '9MB') FROM t;",
        "dead": "CREATE TABLE t AS SELECT generate_series(1, 9999); DELETE FROM t;\n"
                "SELECT expect(pg_relation_size('t') > 0, true);",
        "again": "\\set n 1\nSELECT 'CREATE TABLE t (a int)'; \\gexec\nSELECT 7 AS n \\gset\n"
                 "INSERT INTO t VALUES (:n); \\g\nSELECT expect(sum(a), 14::bigint) FROM t;",
        "copied": "CREATE TABLE t (a int); INSERT INTO t VALUES (1);\n\\copy t FROM stdin\n10\n\\.\n\\g\n"
                  "SELECT expect(sum(a), 12::bigint) FROM t;",
        "explained": "CREATE TABLE t (a int); EXPLAIN ANALYZE INSERT INTO t VALUES (1);",
        "helper": "SELECT 1;",
        "includes": "\\ir helper.sql",
        "setup": EXPECT,
    }
    for name, text in scripts.items():
        pgjoust.write(f"all/{name}.sql", text)
    mail = compare(pgjoust, "--setup", "all/setup.sql", "--sql", "all").stdout
    assert rows(pgjoust) == ["again", "copied", "dead", "explained", "includes", "reset", "temporary"]
    assert "no row for the set-up or included helper and setup" in words(mail) and "all/setup.sql" in mail


def test_each_way_to_change_a_session_holds_for_the_queries(pgjoust):
    (pgjoust.folder / "all").mkdir()
    check = "SELECT expect(current_setting('work_mem'), '{}');"
    scripts = {
        "in-transaction": "BEGIN; SET work_mem = '9MB'; CREATE TABLE t (); COMMIT;\n" + check.format("9MB"),
        "by-do": "SET work_mem = '1MB'; CREATE TABLE t (); DO $$BEGIN SET work_mem = '9MB'; END$$;\n" +
                 check.format("9MB"),
        "by-gexec": "SET work_mem = '1MB';\nSELECT 'SET work_mem = 9216' \\gexec\n" + check.format("9MB"),
        "by-catalog": "SELECT set_config(name, '9MB', false) FROM pg_settings WHERE name = 'work_mem';\n" +
                      check.format("9MB"),
        "reset": "SELECT set_config('work_mem', '9MB', false); CREATE TABLE t ();\n" + check.format("9MB") +
                 "\nRESET work_mem;\n" + check.format("4MB"),
        "joined": "SET LOCAL work_mem = '9MB' \\; " + check.format("9MB"),
        "prepared": "CREATE SCHEMA a; CREATE TABLE a.t (); SET search_path = a; PREPARE q AS TABLE t;\n"
                    "SET search_path = public, a; EXECUTE q;",
        "role": "CREATE ROLE r; CREATE SCHEMA s AUTHORIZATION r; SET ROLE r; CREATE TABLE s.t ();\n"
                "SELECT expect(current_user, 'r');",
        "dead": "CREATE TABLE t AS SELECT generate_series(1, 9999); DO $$BEGIN DELETE FROM t; END$$;\n"
                "SELECT expect(pg_relation_size('t') > 0, true);",
    }
    for name, text in scripts.items():
        pgjoust.write(f"all/{name}.sql", text)
    compare(pgjoust, "--setup", EXPECT, "--sql", "all")
    assert {name.split(":")[0] for name in rows(pgjoust)} == set(scripts)


def test_a_write_that_the_author_chose_to_time_has_a_row(pgjoust):
    pgjoust.write("q.sql", "CREATE TABLE t (a int);\n\\timing on\nCREATE INDEX i ON t (a);\n"
                           "SELECT 'i'::regclass;\nDROP TABLE t;\n")
    mail = compare(pgjoust, "--sql", "q.sql", "--setup", "ALTER SYSTEM SET work_mem = '9MB'").stdout
    assert rows(pgjoust) == ["q:3", "q:4"] and "work_mem=9MB (from the set-up)" in words(mail)
    assert "each execution of a write on a new server" in words(mail)


@pytest.mark.parametrize("setting, values, made", [
    ("gin_pending_list_limit", "64kB,1MB", "(SELECT string_agg(setting, '') FROM pg_settings WHERE name ~ '^gin_p')"),
    ("work_mem", "64kB,1MB", "current_setting('work_mem')"),
    ("work_mem", "64kB,1MB", "memory()"),
    ("work_mem", "64kB,1MB", "/* no trigger here */ current_setting('work_mem')"),
])
def test_data_is_made_under_each_value_of_a_setting_that_may_shape_it(pgjoust, setting, values, made):
    routines = EXPECT + "CREATE FUNCTION public.memory() RETURNS text RETURN current_setting('work_mem');"
    compare(pgjoust, "--set", f"{setting}={values}", "--setup", f"{routines} CREATE TABLE t AS SELECT {made} AS a",
            "--sql", f"SELECT expect(a, {made}) FROM t")
    assert len(rows(pgjoust)) == 2


def test_data_is_made_under_each_value_of_a_setting_that_a_trigger_reads(pgjoust):
    pgjoust.write("s.sql", EXPECT + """CREATE TABLE t (a text);
        CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN NEW.a := current_setting('work_mem'); RETURN NEW; END $$;
        CREATE TRIGGER early BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION fill();
        INSERT INTO t VALUES ('');""")
    compare(pgjoust, "--set", "work_mem=64kB,1MB", "--setup", "s.sql",
            "--sql", "SELECT expect(a, current_setting('work_mem')) FROM t")
    assert len(rows(pgjoust)) == 2


def test_a_library_that_the_setup_loads_is_loaded_for_the_work(pgjoust):
    pgjoust.write("s.sql", "\\set library auto_explain\nLOAD :'library'; LOAD 'auto_explain';\n"
                           "\\if false\nLOAD 'pg_trgm';\n\\endif\nload /* last */ 'pg_prewarm';\n" + EXPECT)
    mail = compare(pgjoust, "--setup", "s.sql", "--sql", "SELECT expect(count(*), 1::bigint) FROM pg_settings "
                   "WHERE name IN ('auto_explain.log_analyze', 'pg_trgm.similarity_threshold')").stdout
    assert len(rows(pgjoust)) == 1 and "session_preload_libraries=auto_explain,pg_prewarm" in words(mail)


def test_a_pasted_session_gets_a_hint(pgjoust):
    pgjoust.write("q.sql", "postgres=# SELECT 1;\n")
    assert "copy of psql's screen" in compare(pgjoust, "--sql", "q.sql", status=2).stderr


def test_a_table_whose_name_starts_with_temp_is_made_once(pgjoust):
    pgjoust.write("q.sql", "CREATE TABLE temperature AS SELECT pg_backend_pid() AS pid;\n"
                           "SELECT 1 / (pid <> pg_backend_pid())::int FROM temperature;")
    compare(pgjoust, "--sql", "q.sql")
    assert len(rows(pgjoust)) == 1


def test_a_session_runs_once_and_is_not_timed(pgjoust):
    compare(pgjoust, "--session", "CREATE TEMP TABLE once AS SELECT 1 AS a FROM pg_sleep(0.2)", "--sql", "TABLE once")
    [row] = pgjoust.json("report")["comparisons"]
    assert row["baseline_mean"] < 100


def test_files_that_scripts_name_go_to_another_host(pgjoust):
    server = start_server(pgjoust, "http")
    (pgjoust.folder / "db/parts").mkdir(parents=True)
    pgjoust.write("db/schema.sql", EXPECT + "\\ir parts/towns.sql")
    pgjoust.write("db/parts/towns.sql", "CREATE TABLE town (name text);\nCOPY town FROM stdin;\nO'Fallon; \\\\q\n\\.\n")
    pgjoust.write("db/load.sql", "\\copy town FROM 'towns.csv' CSV\n")
    # More than one message to a host can hold.
    pgjoust.write("db/towns.csv", f"{'Llanfair' * 1000}\n" * 1100)
    pgjoust.write("db/more.csv", "Ely\nWells\n")
    pgjoust.write("db/add.sql", "BEGIN;\n\\copy town FROM 'more.csv' CSV\n"
                                "SELECT expect(count(*), 1103::bigint) FROM town;\nROLLBACK;\n")
    workload = {"setup": ["db/schema.sql", "db/load.sql"], "statement": "db/add.sql"}
    pgjoust("run", pgjoust.installed({"add": workload}, hosts={"box": server.host}, blocks=1))
    assert rows(pgjoust) == ["add"]


def test_the_result_behind_explain_analyze_is_compared(pgjoust):
    workload = {"statement": "EXPLAIN (ANALYZE, TIMING OFF) SELECT :n + 1", "variables": {"n": 1}}
    mail = pgjoust("run", pgjoust.installed({"w": workload}, patched={"variables": {"n": 2}})).stdout
    assert mail.startswith("The results differ") and "EXPLAIN ANALYZE as written" in words(mail)


@pytest.mark.parametrize("script, cause", [
    ("SELECT 1;\n\\i absent.sql\n", 'q.sql:2: \\i finds no file "absent.sql"'),
    ("\\set id random(1, 10)\nSELECT :id;\n", "q.sql:1: this \\set is pgbench's"),
    ("SELECT 5 AS n \\gset\n\\timing on\nSELECT :n;\n", 'q.sql:3: SQL that is timed cannot use variable "n"'),
    ("\\timing on\nINSERT INTO t VALUES (1);\n\\timing off\nTRUNCATE t;\n", "q.sql:4: \\timing is off"),
    ("BEGIN;\nDELETE FROM t;\n\\timing on\nTABLE t;\nROLLBACK;\n", "q.sql:2: \\timing is off"),
    ("\\set n 1\nSELECT max(a) AS n FROM t \\gset\n\\timing on\nSELECT :n;\n", 'q.sql:4: SQL that is timed cannot use'),
    ("COPY t FROM stdin;\n1\n\\.\n\\g\n", "q.sql:4: this \\g repeats a COPY"),
    ("\\timing on\n", "there is no SQL statement in it"),
    ("\\i q.sql\n", "files include each other"),
])
def test_what_cannot_be_timed_is_refused_with_its_line(pgjoust, script, cause):
    pgjoust.write("q.sql", script)
    assert cause in compare(pgjoust, "--sql", "q.sql", "--dry-run", status=2).stderr


def test_a_setting_with_several_values_has_a_row_for_each(pgjoust):
    mail = compare(pgjoust, "--set", "test.list=a\\,b,c", "--set", "search_path=public,pg_catalog", "--setup", EXPECT,
                   "--sql", "SELECT expect(current_setting('test.list') IN ('a,b', 'c'), true), "
                            "expect(current_setting('search_path'), 'public,pg_catalog')").stdout
    assert rows(pgjoust) == ["sql test.list=a,b", "sql test.list=c"]
    pgjoust.repeat(mail)
    assert rows(pgjoust) == ["sql test.list=a,b", "sql test.list=c"] and len(pgjoust.json("list")) == 2
