"""One database, and several processes."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess

import pytest
from conftest import PROGRAM, wait_until


@pytest.fixture
def database(pgjoust):
    return pgjoust.folder / "data/pgjoust/results.db"


@contextlib.contextmanager
def open_reader(database):
    with contextlib.closing(sqlite3.connect(database, timeout=60)) as db:
        rows = db.execute("SELECT * FROM measure")
        assert rows.fetchone()
        yield
        rows.close()


def test_a_run_is_claimed_under_a_symbolic_link_too(pgjoust, sim, database):
    running = pgjoust.start("run", pgjoust.matrix(sim, name="one", blocks=1000, settings={"sim.time": 0.5}))
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial"))
    (pgjoust.folder / "soft.db").symlink_to(database)
    for name in (database, "soft.db"):
        assert "is running in another process" in pgjoust("resume", "one", "--db", name, status=1).stderr
        assert pgjoust.json("list", "--db", name)[0]["state"] == "running"

    running.send_signal(signal.SIGKILL)
    running.wait()
    [listed] = pgjoust.json("list", "--db", "soft.db")
    assert listed["state"] == "interrupted" and listed["trials"] == len(pgjoust.query("SELECT 1 FROM trial")) > 0


def test_an_open_reader_holds_nothing_up(pgjoust, sim, database):
    matrix = pgjoust.matrix(sim, blocks=1)
    pgjoust("run", matrix)
    with open_reader(database):
        assert "waiting for another" not in pgjoust("run", matrix, timeout=120).stderr
        assert [row["state"] for row in pgjoust.json("list")] == ["finished"] * 2


def test_with_a_rollback_journal_a_run_says_that_it_waits(pgjoust, sim, database):
    matrix = pgjoust.matrix(sim, blocks=1)
    pgjoust("run", matrix)
    pgjoust.env["PGJOUST_JOURNAL"] = "rollback"
    pgjoust("run", matrix)
    assert pgjoust.query("PRAGMA journal_mode") == [("delete",)]
    with open_reader(database):
        runs = {log: pgjoust.start("run", matrix, log=log) for log in ("patient", "stopped")}
        for log in runs:
            wait_until(lambda: "waiting for another process" in (pgjoust.folder / log).read_text())
        assert len(pgjoust.json("list", timeout=60)) == 2
        runs["stopped"].send_signal(signal.SIGINT)
        assert runs["stopped"].wait(60) == 130
    assert runs["patient"].wait() == 0


def test_a_read_only_database_is_read(pgjoust, sim):
    folder = pgjoust.folder / "a ?#% folder"
    report = pgjoust.json("run", pgjoust.matrix(sim, blocks=1), "--db", folder / "results.db")
    (folder / "results.db").chmod(0o444)
    program = shutil.copy(PROGRAM, pgjoust.folder)
    for mode in (0o555, 0o777):
        folder.chmod(mode)
        done = subprocess.run([program, "list", "--db", folder / "results.db"], env=pgjoust.env, text=True,
                              capture_output=True, user="nobody" if os.geteuid() == 0 else None)
        assert report["experiments"][0]["id"] in done.stdout, done.stderr
        assert os.listdir(folder) == ["results.db"]


def test_an_experiment_names_the_version_that_began_it(pgjoust, sim):
    pgjoust("run", pgjoust.matrix(sim, blocks=1))
    [(version,)] = pgjoust.query("SELECT pgjoust_version FROM experiment")
    assert f"pgjoust {version}\n" == pgjoust("--version").stdout


def test_a_stored_matrix_is_not_judged_again(pgjoust, sim, database):
    first = pgjoust.matrix(sim, name="one", blocks=2, settings={"work_mem": "1MB"}, turns="off")
    old = pgjoust.json("run", first)["comparisons"]
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        [(matrix,)] = db.execute("SELECT matrix FROM experiment")
        for allowed, refused in [("work_mem", "port"), ("duration: 1s", "duration: 0.5s"),
                                 ("prewarm: os", "prewarm: x"),
                                 ("seed:", "retired: 1\nseed:"), ("clients: [1]", "clients: [1, 1]")]:
            assert allowed in matrix
            pgjoust("plan", pgjoust.write("refused.yaml", matrix.replace(allowed, refused)), status=2)
            db.execute("UPDATE experiment SET matrix = replace(matrix, ?, ?)", [allowed, refused])
    assert pgjoust.json("report")["comparisons"] == old
    pgjoust("import", "-", "--db", "theirs.db", input=pgjoust("export", "one").stdout)
    assert pgjoust.json("report", "--db", "theirs.db")["comparisons"] == old
