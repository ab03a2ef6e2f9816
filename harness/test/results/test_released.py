"""What a released pgjoust wrote still works. record_release.py made the files, and they are never made again."""

import contextlib
import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest
from agents import Client
from conftest import HERE, PROGRAM
from record_release import COMMANDS, FOLDER

# Later versions may have more checks and more metrics.
GROWING_LISTS = ("warnings", "other_metrics")

# Version 0.1.0 had latency to pgbench's three decimals, and it now comes from counts.
LATENCY_SLACK = {"baseline_mean": 0.0005, "variant_mean": 0.0005, "change_pct": 0.1, "low_pct": 0.1, "high_pct": 0.1}


@pytest.fixture(params=sorted(path.name for path in (HERE / "released").iterdir()))
def release(request, pgjoust):
    pgjoust.env["TZ"] = "UTC"
    return HERE / "released" / request.param


@pytest.fixture
def database(pgjoust, release):
    path = pgjoust.folder / "data/pgjoust/results.db"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.decompress((release / "results.db.gz").read_bytes()))
    return path


def differences(old, new, place=""):
    """Where `new` lacks a field of `old`, or has another value for it. A warning may be worded anew."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - {"pgjoust"} - ({"text"} if "check" in old else set()):
            slack = LATENCY_SLACK.get(key, 0) if old.get("metric") == "latency" else 0
            if not slack or new.get(key) != pytest.approx(old[key], abs=slack):
                yield from differences(old[key], new.get(key, "(missing)"), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and place.endswith(GROWING_LISTS):
        yield from (f"{place} lacks {item}" for item in old if all(any(differences(item, other)) for other in new))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for i, item in enumerate(old):
            yield from differences(item, new[i], f"{place}[{i}]")
    elif new != (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old):
        yield f"{place} was {old!r}, and is {new!r}"


def table_rows(text):
    """Each as its words. The sentences around the tables may be worded anew."""
    return [line.split() for line in text.splitlines() if re.search(r"\S {3,}\S.* {3,}\S", line)]


def move_here(pgjoust, release, database):
    """Gives the stored experiments a source on this machine, and this machine's hardware. Returns the source."""
    source = pgjoust.folder / "source"
    subprocess.run(["git", "clone", "-q", release / "source.bundle", source], check=True, env=pgjoust.env)
    client = Client(pgjoust, {"url": "local"})
    facts = client("connect")
    client("close")
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE experiment SET matrix = replace(matrix, ?, ?)", [f"repo: {FOLDER}/sim", f"repo: {source}"])
        for name in ("arch", "cpu_model", "threads"):
            db.execute("UPDATE fact SET value = ? WHERE name = ?", [facts[name], name])
    return source


def test_reports_keep_their_fields_and_figures(pgjoust, release, database):
    names = [path.stem for path in release.glob("*.json")]
    assert len(names) >= 8
    for name in names:
        command = COMMANDS[name]
        assert list(differences(json.loads((release / f"{name}.json").read_text()), pgjoust.json(*command), name)) == []
        rows = table_rows(pgjoust(*command).stdout)
        assert [row for row in table_rows((release / f"{name}.txt").read_text()) if row not in rows] == []
        assert "</html>" in pgjoust(*command, "--format", "html").stdout


def exports_of(release):
    exports = {path.name.split(".")[0]: gzip.decompress(path.read_bytes()).decode()
               for path in release.glob("*.pgjoust.gz")}
    assert exports
    return exports


def test_exports_are_imported_whole(pgjoust, release, database):
    for name, export in exports_of(release).items():
        assert "nothing new" in pgjoust("import", "-", input=export).stderr
        pgjoust("import", "-", "--db", "new.db", input=export)
        report = pgjoust.json("report", name, "--db", "new.db")
        assert list(differences(json.loads((release / f"{name}.json").read_text()), report)) == []
        assert pgjoust("export", name, "--db", "new.db").stdout == pgjoust("export", name).stdout


def test_an_export_keeps_its_rows(pgjoust, release, database):
    """Those that format 2 converts are checked by the reports."""
    def lasting(export):
        rows = [json.loads(line) for line in export.splitlines()[1:-1]]
        return [{**row, "matrix": row.get("matrix", "").removeprefix("turns: off\n")} for row in rows
                if row["table"] not in ("decision", "method", "look_plan", "look", "provenance", "variant_reach")
                and row.get("name") != "latency"]

    for name, export in exports_of(release).items():
        again = pgjoust("export", name).stdout
        assert again.startswith('{"pgjoust_export":2}\n') and lasting(again) == lasting(export)


def test_an_upgraded_database_has_the_tables_of_a_new_one(pgjoust, release, database):
    def read(path, *tables):
        with contextlib.closing(sqlite3.connect(path)) as db:
            return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}

    [names] = read(database, "sqlite_master").values()
    kept = {row[1] for row in names} & {"entry", "reach", "errand", "finding", "delivery", "trial", "output"}
    before = read(database, *kept)
    pgjoust("list")
    assert read(database, *kept) == before
    pgjoust("import", "-", "--db", "new.db", input=exports_of(release)["comparison"])
    schema = "(SELECT name, sql FROM sqlite_master ORDER BY name)"
    assert read(database, schema) == read(pgjoust.folder / "new.db", schema)
    assert {kind for kind, in pgjoust.query("SELECT kind FROM decision")} == {"searched"}


def test_a_read_only_database_is_read_and_left_alone(pgjoust, release):
    before = gzip.decompress((release / "results.db.gz").read_bytes())
    path = pgjoust.folder / "copy.db"
    path.write_bytes(before)
    path.chmod(0o444)
    program = shutil.copy(PROGRAM, pgjoust.folder)

    def run(*args, **options):
        return subprocess.run([program, *args, "--db", path], env=pgjoust.env, text=True, capture_output=True,
                              user="nobody" if os.geteuid() == 0 else None, **options)

    report = json.loads(run("report", "comparison", "--format", "json").stdout)
    assert list(differences(json.loads((release / "comparison.json").read_text()), report)) == []
    refused = run("cancel", "unfinished")
    assert refused.returncode == 1 and "readonly" in refused.stderr
    assert path.read_bytes() == before


def test_a_report_goes_by_the_stored_looks(pgjoust, database):
    assert {row["level"] for row in pgjoust.json("report", "unfinished")["comparisons"]} == {0.95}
    pgjoust.query("UPDATE look SET share = 0.2")
    assert {row["level"] for row in pgjoust.json("report", "unfinished")["comparisons"]} == {0.99}


@pytest.mark.parametrize("keys, refined", [("", True), (", rate: 9", False)])
def test_a_printed_latency_gets_the_digits_of_its_counts(pgjoust, keys, refined):
    path = pgjoust.folder / "old.db"
    path.write_bytes(gzip.decompress((HERE / "released/0.1.0/results.db.gz").read_bytes()))
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE experiment SET matrix = replace(matrix, 'tpcb-like,', ?)", [f"tpcb-like{keys},"])
        db.execute("UPDATE cell SET clients = 1")
        db.execute("UPDATE measure SET value = 0.015 WHERE name = 'latency'")
        db.execute("UPDATE measure SET value = (SELECT 68250 - 3250 * variant FROM trial WHERE key = trial) "
                   "WHERE name = 'tps'")
    rows = pgjoust.json("report", "comparison", "--metric", "latency", "--db", path)["comparisons"]
    expected = ("slower", 5) if refined else ("unclear", 0)
    assert [(row["verdict"], round(row["change_pct"], 3)) for row in rows] == [expected] * 2


def test_an_unfinished_run_is_resumed(pgjoust, release, database):
    move_here(pgjoust, release, database)
    before = pgjoust.query("SELECT * FROM trial")
    report = pgjoust.json("resume", "unfinished")
    [row] = report["comparisons"]
    assert (report["experiments"][0]["state"], row["n"], row["verdict"]) == ("finished", 4, "faster")
    assert row["change_pct"] == pytest.approx(10, abs=1.5)
    assert pgjoust.query("SELECT * FROM trial")[:len(before)] == before


def test_a_history_marks_a_new_method(pgjoust, release, database, sim):
    """The night is measured on today's simulated server, since that of 0.1.0 takes no turns."""
    nights = json.loads((release / "nights.yaml").read_text().replace(f"{FOLDER}/sim", str(sim)))
    nights.update(reference=sim.git("rev-parse", "HEAD").strip(), turns="50ms", warmup=0.1, duration=0.2,
                  blocks=2, probes=False, settings={"sim.turns": 1})
    pgjoust("nightly", pgjoust.write("nights.yaml", json.dumps(nights)))
    text = " ".join(pgjoust("history", "nights").stdout.split())
    assert "change of method on local, from separate runs to turns" in text


def test_a_history_goes_on(pgjoust, release, database):
    source = move_here(pgjoust, release, database)
    matrix = pgjoust.write("nights.yaml", (release / "nights.yaml").read_text().replace(f"{FOLDER}/sim", str(source)))
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE errand SET fingerprint = 'of an earlier commit'")
    pgjoust("nightly", matrix)
    assert pgjoust("history", "nights").stdout.startswith("nights: 5 nights")
