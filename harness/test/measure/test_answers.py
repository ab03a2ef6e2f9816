"""The comparison of results, and what surrounds a timed execution, on the system's PostgreSQL.

Faults are planted by the setting test.v, which is 0 with the baseline and 1 with the variant.
"""

import re

import pytest

V = "current_setting('test.v')::int"
SETUP = """
CREATE TABLE t AS SELECT g AS id, g * 7 % 50 AS kind, 1::float8 / g AS part FROM generate_series(1, 3000) AS g;
CREATE INDEX ON t (kind DESC, id DESC);
CREATE TABLE log (n int PRIMARY KEY, at timestamptz DEFAULT clock_timestamp());
CREATE TABLE heap (n int);
CREATE SEQUENCE s;
CREATE FUNCTION plans() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN nextval('s') - 1; END $$;
CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN NEW.n := NEW.n + 100 * current_setting('test.v')::int; RETURN NEW; END $$;
CREATE TRIGGER spoil BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION spoil();
ALTER TABLE log ENABLE REPLICA TRIGGER spoil
"""
BY_SCAN = {"test.v": 0, "enable_indexscan": "off", "enable_indexonlyscan": "off", "enable_bitmapscan": "off"}
BY_INDEX = {"test.v": 1, "enable_seqscan": "off", "enable_bitmapscan": "off", "enable_hashagg": "off", "jit": "off"}


def run(pgjoust, workloads):
    """Returns the mail, and the report as JSON."""
    matrix = pgjoust.installed({name: {"setup": SETUP, **own} for name, own in workloads.items()},
                               {"settings": BY_SCAN}, {"settings": BY_INDEX})
    mail = pgjoust("run", matrix, "--details").stdout
    return mail, pgjoust.json("report")


def wrong_results(report):
    return {row["workload"]: row for row in report["differences"] if row["kind"] != "plan"}


def stored_results(pgjoust, workload):
    return [text for text, in pgjoust.query(
        "SELECT text FROM result JOIN output USING (trial) WHERE workload = ? AND name = 'results'", workload)]


def not_compared(report):
    return [warning["text"] for warning in report["warnings"] if warning["check"] == "results-not-compared"]


@pytest.mark.sanitize_memory
def test_each_kind_of_wrong_result_is_found_and_shown(pgjoust):
    mail, report = run(pgjoust, {
        # The rows of "deep" are too many to keep while they are timed.
        "once": {"statement": f"SELECT clock_timestamp(); SELECT 7 + (nextval('s') = 3)::int * {V}"},
        "deep": {"statement": f"SELECT id, part + (id = 2345)::int * {V} / 1e6, repeat('x', 4000) FROM t "
                 "WHERE kind >= 0", "reset": "data"},
        "cut": {"statement": f"SELECT kind, count(*) + {V} FROM t GROUP BY kind ORDER BY 2 LIMIT 3"},
        "column": {"statement": f"SELECT count(*) + {V}, array_agg(id) FROM t GROUP BY kind"},
        "steady": {"statement": f"SELECT now(), id + {V} FROM t ORDER BY id LIMIT 2"},
        "copy": {"statement": f"COPY (SELECT id FROM t WHERE id < 4 ORDER BY id * (1 - 2 * {V})) TO STDOUT"},
        "open": {"statement": f"UPDATE t SET kind = {V} WHERE id = 1", "reset": "ROLLBACK; BEGIN"},
        "undone": {"statement": f"BEGIN; INSERT INTO heap VALUES ({V}); ROLLBACK"},
        "types": {"statement": "TABLE v", "reset": "DO $$ BEGIN EXECUTE format('CREATE OR REPLACE TEMP VIEW v AS "
                  f"SELECT 1::int%s', 4 + 4 * {V}); END $$"},
        "write": {"statement": f"UPDATE t SET kind = -kind WHERE id = 10 + {V}"},
        "output": {"command": ["psql", "-Atc", f"SELECT 40 + {V}"]},
        "apply": {"statement": "INSERT INTO log VALUES (1)", "replica": "subscriber"},
        "redo": {"statement": f"INSERT INTO log VALUES (1 + {V})", "recovery": True},
    })
    found = wrong_results(report)
    assert {name: (row["kind"], row["subject"]) for name, row in found.items()} == {
        "once": ("result", "statement 2, in a later execution"),
        "deep": ("result", None), "cut": ("result", "with its LIMIT widened"), "types": ("result", None),
        "column": ("result", None), "steady": ("result", "with its LIMIT widened"), "copy": ("order", None),
        "open": ("result", "table t"), "undone": ("result", "table heap"),
        "write": ("result", "table t"), "output": ("result", "the output"),
        "apply": ("result", "table log on the replica"), "redo": ("result", "table log after recovery")}
    shown = {name: (row["baseline_text"], row["variant_text"]) for name, row in found.items()}
    assert shown["once"] == ("7\n", "8\n") and shown["types"] == ("int4\n", "int8\n")
    assert [text[:14] for text in shown["deep"]] == ["2345|0.0004264", "2345|0.0004274"]
    assert "10|-20|" in shown["write"][0] and "11|-27|" in shown["write"][1] and shown["output"] == ("40\n", "41\n")
    assert " ".join(mail.split()).startswith("The results differ: the patch returns a different result than base")
    assert re.findall(r"(?m)^The results for (\w+)", mail)[-3:] == ["redo", "types", "copy"]
    assert "once (statement 1)" in not_compared(report)[0]


def test_right_results_are_not_accused_and_the_sides_do_the_same_work(pgjoust):
    sort = "SELECT count(DISTINCT repeat('x', 500) || g) FROM generate_series(1, 30000) AS g"
    mail, report = run(pgjoust, {
        "ties": {"statement": """
            SELECT id FROM t ORDER BY kind; SELECT id FROM t ORDER BY kind LIMIT 5;
            SELECT id FROM t ORDER BY kind OFFSET 70 LIMIT 5; SELECT id FROM t WHERE kind > 3 LIMIT 5;
            SELECT sum(id) FROM (SELECT id FROM t ORDER BY kind LIMIT 5) AS s;
            SELECT sum(part), sum(part::float4), ARRAY[avg(part)] FROM t WHERE kind >= 0;
            COPY (SELECT id, kind FROM t ORDER BY kind) TO STDOUT;
            SELECT DISTINCT ON (kind) kind, id FROM t ORDER BY kind;
            BEGIN; DECLARE c CURSOR FOR SELECT id FROM t ORDER BY kind; FETCH 5 c; FETCH ALL c; COMMIT;
            EXPLAIN (ANALYZE, BUFFERS) SELECT count(*) FROM t WHERE kind = 33"""},
        "idle": {"statement": f"DO $$ BEGIN UPDATE t SET kind = kind WHERE id = {V}; END $$"},
        "grow": {"statement": f"SELECT pg_sleep(0.004 * (1 - {V})); INSERT INTO heap VALUES (1)",
                 "replica": "standby", "replication": "streaming"},
        # To plan the first statement calls plans(), which then counts the calls before this one.
        "fresh": {"statement": f"""
            SELECT 'explained: ' || plans();
            BEGIN;
            DO $$ BEGIN EXECUTE $q${sort}$q$; CREATE UNLOGGED TABLE wide (s char(1000));
                INSERT INTO wide SELECT 'x' FROM generate_series(1, 25000); END $$;
            ROLLBACK""", "reset": "data", "settings": {"work_mem": "100MB"}},
    })
    assert not wrong_results(report) and not not_compared(report) and not report["failures"]
    assert "agree for ties, apart from ties" in " ".join(mail.split())
    [plans] = [row for row in report["differences"] if row["workload"] == "ties"]
    assert "Filter: (kind = 33)" in plans["baseline_text"] and "Index Cond: (kind = 33)" in plans["variant_text"]
    assert "actual" not in plans["baseline_text"]

    grown = stored_results(pgjoust, "grow")
    assert len({re.findall(r"(?s)source=replica.*?\nrows=(\d+)", text)[0] for text in grown}) == 1 and len(grown) == 4

    assert ["\ntext=explained: 0\\n\n" in text for text in stored_results(pgjoust, "fresh")] == [True] * 4
    [memory] = [row for row in report["other_metrics"] if (row["workload"], row["metric"]) == ("fresh", "peak_memory")]
    assert 15000 < memory["baseline_mean"] < 40000 and not memory["exact"]
