"""export and import. The author has the default database, and the reviewer has THEIRS."""

import contextlib
import gzip
import hashlib
import json
import random
import re
import shutil
import sqlite3

from benchmark_exchange import cost, multiply
from conftest import S_LOCK, wait_until

THEIRS = ("--db", "theirs.db")
DELAY = {"delay": {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [250, 1000]}}


def measure(pgjoust, sim, *flags, **keys):
    variants = {"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=110)]}}
    matrix = pgjoust.matrix(sim, **{"variants": variants, "blocks": 3, "turns": "off", **keys})
    return pgjoust.json("run", matrix, *flags)["experiments"][0]["id"]


def search(pgjoust, sim, *flags):
    matrix = pgjoust.matrix(sim, variants={"base": {}}, constants=DELAY, turns="off")
    return pgjoust.json("tune", matrix, "--budget", 16, *flags)["experiments"][0]["id"]


def take(pgjoust, text, status=0):
    return pgjoust("import", "-", *THEIRS, input=text, status=status)


def rows_of(text):
    return [json.loads(line) for line in text.split("\n")[1:-2]]


def first(rows, table):
    return next(row for row in rows if row["table"] == table)


def seal(rows):
    """An export with a true checksum, as another program could write it."""
    text = "".join(json.dumps(row) + "\n" for row in [{"pgjoust_export": 2}, *rows])
    return text + '{"sha256":"%s"}\n' % hashlib.sha256(text.encode()).hexdigest()


def counts(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name, in tables}


def test_an_experiment_arrives_whole_and_once(pgjoust, sim):
    patch = sim.patch(SPEED_PERCENT=110)
    patch.write_bytes(patch.read_bytes().replace(b"Change the server", b"Gr\xf6\xdfer"))
    id = measure(pgjoust, sim, variants={"base": {}, "new": {"patches": [patch]}}, duration="2s")
    pgjoust("export", id[:4], "--output", "one")
    patch.unlink()

    assert pgjoust("import", "one", *THEIRS).stdout == f"{id}\n"
    ours, theirs = counts(pgjoust.folder / "data/pgjoust/results.db"), counts(pgjoust.folder / "theirs.db")
    assert theirs == {**ours, "decision": ours["decision"] + 1} and theirs["progress"] == 12
    assert pgjoust.json("report", *THEIRS) == pgjoust.json("report")
    assert "imported from another database" in " ".join(pgjoust("report", *THEIRS).stdout.split())
    text = (pgjoust.folder / "one").read_text()
    assert pgjoust("export", id, *THEIRS).stdout == text

    before = (pgjoust.folder / "theirs.db").read_bytes()
    for again in (text, "\ufeff" + text.replace("\n", "\r\n"), text + "\n\n", text.rstrip()):
        assert "nothing new" in take(pgjoust, again).stderr
    assert (pgjoust.folder / "theirs.db").read_bytes() == before
    assert "nothing new" in pgjoust("import", "one").stderr


def test_a_large_experiment_takes_no_more_memory(pgjoust, sim):
    id = measure(pgjoust, sim)
    peaks = []
    for trials in (300, 3000):
        ours, theirs = (pgjoust.folder / f"{name}-{trials}.db" for name in ("ours", "theirs"))
        multiply(shutil.copy(pgjoust.folder / "data/pgjoust/results.db", ours), trials)
        peaks.append([cost(pgjoust, "export", id, "--db", ours, "--output", "large")[0],
                      cost(pgjoust, "import", "large", "--db", theirs)[0]])
        assert pgjoust.json("list", "--db", theirs)[0]["trials"] == trials
        # Characters and line ends now also lie across the pieces that the file is read in.
        text = (pgjoust.folder / "large").read_text()
        if trials == 300:
            (pgjoust.folder / "large").write_text(text, "utf-16", newline="\r\n")
            assert "nothing new" in pgjoust("import", "large", "--db", theirs).stderr
    assert all(large < small + 10 for small, large in zip(*peaks)), peaks


def test_a_later_export_updates_an_earlier_one(pgjoust, sim):
    running = pgjoust.start("run", pgjoust.matrix(sim, blocks=3, settings={"sim.time": 0.7}, turns="off"))
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial"))
    [(id,)] = pgjoust.query("SELECT id FROM experiment")
    early = pgjoust("export", id).stdout
    assert running.wait() == 0
    late = pgjoust("export", id).stdout

    take(pgjoust, early)
    [listed] = pgjoust.json("list", *THEIRS)
    assert listed["state"] == "interrupted" and listed["trials"] < 6
    assert "was imported" in pgjoust("resume", id, *THEIRS, status=2).stderr
    assert "updated" in take(pgjoust, late).stderr
    assert "nothing new" in take(pgjoust, early).stderr
    assert pgjoust.json("list", *THEIRS) == pgjoust.json("list")
    assert pgjoust("export", id, *THEIRS).stdout == late

    rows = rows_of(late)
    longer = seal(rows + [{**first(rows, "trial"), "attempt": 2}])
    assert "measured here" in pgjoust("import", "-", input=longer, status=2).stderr
    first(rows, "measure")["value"] += 1
    assert "does not continue" in take(pgjoust, seal(rows), status=2).stderr
    assert pgjoust("export", id).stdout == pgjoust("export", id, *THEIRS).stdout == late


def test_a_bad_file_changes_nothing(pgjoust, sim):
    text = pgjoust("export", measure(pgjoust, sim)).stdout

    def edited(table, /, **values):
        rows = rows_of(text)
        first(rows, table).update(values)
        return seal(rows).encode()

    for content, message in [
        (b"", "not an exported experiment"),
        (b"variant,tps\na,1\n", "not an exported experiment"),
        (pgjoust("report", "--format", "json").stdout.encode(), "not an exported experiment"),
        (gzip.compress(text.encode()), "unpack it"),
        ((pgjoust.folder / "data/pgjoust/results.db").read_bytes(), "If it is a database"),
        (text[:len(text) // 2].encode(), "end is missing"),
        (text.replace('"ok"', '"OK"', 1).encode(), "checksum does not match"),
        (text.replace('export":2', 'export":3').encode(), "newer pgjoust"),
        (seal([]).encode(), "sound experiment"),
        (seal(rows_of(text) * 2).encode(), "no row that can stand here"),
        (edited("cell", table="sqlite_master"), "no row that can stand here"),
        (edited("cell", clients="many"), "cell.clients is missing, or of the wrong type"),
        (edited("trial", variant=9), "sound experiment"),
        (edited("experiment", id="../../x"), "only a-z and 0-9"),
        (edited("experiment", state="finished)\nsource: elsewhere"), "only a-z and 0-9"),
        (edited("experiment", kind="tune"), "do not fit its grid"),
        (edited("content", bytes="another patch"), "SHA-256"),
    ]:
        (pgjoust.folder / "bad").write_bytes(content)
        assert message in pgjoust("import", "bad", *THEIRS, status=2).stderr
        assert not (pgjoust.folder / "theirs.db").exists()


def test_an_export_cannot_read_the_importers_files(pgjoust, sim):
    rows = rows_of(pgjoust("export", measure(pgjoust, sim)).stdout)
    path = first(rows, "file")["path"]
    assert pgjoust.folder.joinpath(path).exists()
    without = [row for row in rows if row["table"] not in ("file", "content")]
    assert f"{path} is not among the stored files" in take(pgjoust, seal(without), status=2).stderr


def test_an_export_has_no_passwords(pgjoust, sim):
    id = measure(pgjoust, sim)
    for url, shown in [("https://me:hunter2@example.org/pg.git", "https://example.org/pg.git"),
                       ("https://hunter2@example.org/pg.git", "https://example.org/pg.git"),
                       ("ssh://me:hunter2@example.org/pg.git", "ssh://me@example.org/pg.git")]:
        with contextlib.closing(sqlite3.connect(pgjoust.folder / "data/pgjoust/results.db")) as db, db:
            [(matrix,)] = db.execute("SELECT matrix FROM experiment")
            db.execute("UPDATE experiment SET matrix = ?", [re.sub("repo: [^,}\n]*", f"repo: '{url}'", matrix)])
        text = pgjoust("export", id).stdout
        assert shown in text and "hunter2" not in text
        assert "nothing new" in pgjoust("import", "-", input=text).stderr


def test_an_import_runs_nothing(pgjoust, sim):
    id = search(pgjoust, sim)
    rows = rows_of(pgjoust("export", id).stdout)
    first(rows, "experiment")["state"] = "running"
    take(pgjoust, seal(rows))
    runs = (pgjoust.work / "sim.started").read_text()
    for command in (["resume", id], ["recommend", id, "--format", "patch"]):
        assert "was imported" in pgjoust(*command, *THEIRS, status=2).stderr
    assert "can run any command as you" in pgjoust("show", id, *THEIRS).stderr
    assert (pgjoust.work / "sim.started").read_text() == runs


def test_reviewers_pool_their_runs(pgjoust, sim):
    ids = [measure(pgjoust, sim), measure(pgjoust, sim, *THEIRS, settings={"sim.speed": 2})]
    take(pgjoust, pgjoust("export", ids[0]).stdout)
    rows = pgjoust.json("report", *ids, *THEIRS)["comparisons"]
    assert [(row["experiment"], row["verdict"], round(row["baseline_mean"], -2)) for row in rows] == [
        (ids[0], "faster", 1000), (ids[1], "faster", 2000)]
    pgjoust("report", *ids, *THEIRS, "--plots", "plots")
    assert all((pgjoust.folder / f"plots/change_{id}_local_tpcb.svg").exists() for id in ids)


def test_reviewers_pool_their_searches(pgjoust, sim):
    ids = [search(pgjoust, sim), search(pgjoust, sim, *THEIRS)]
    rows = rows_of(pgjoust("export", ids[0]).stdout)
    next(row for row in rows if row.get("name") == "arch")["value"] = "s390x"
    take(pgjoust, seal(rows))
    tuning = pgjoust.json("recommend", *ids, *THEIRS)["tuning"]
    assert tuning["recommended"] == {"delay": 250} and len(tuning["architectures"]) == 2
    assert "+#define MIN_DELAY_USEC 250" in pgjoust("recommend", *ids, *THEIRS, "--format", "patch").stdout

    assert "These searches differ" not in pgjoust("recommend", *ids, *THEIRS).stdout
    sim.commit({"README": "Another commit"})
    assert "These searches differ" in pgjoust("recommend", ids[0], search(pgjoust, sim, *THEIRS), *THEIRS).stdout


def odd_exports(text):
    """Each has one odd value in one row, or lacks one row."""
    rows = rows_of(text)
    odd: dict[type, list[object]] = {int: [-1, 0, 7, 2 ** 31 - 1, 2 ** 40], float: [-1, 0, 1e308],
                                     str: ["", "x", "import", "0 -5 9", "\x1b[2J"]}
    for table in dict.fromkeys(row["table"] for row in rows):
        i = rows.index(first(rows, table))
        yield f"no {table}", rows[:i] + rows[i + 1:]
        for column, value in rows[i].items():
            for other in [None, *odd.get(type(value), [])] * (column != "table"):
                yield f"{table}.{column}={other!r}", [*rows[:i], {**rows[i], column: other}, *rows[i + 1:]]


def test_odd_rows_are_refused_or_reported(pgjoust, sim):
    cases = [case for id in (measure(pgjoust, sim), search(pgjoust, sim))
             for case in odd_exports(pgjoust("export", id).stdout)]
    outcomes = set()
    for name, rows in random.Random(1).sample(cases, 40):
        (pgjoust.folder / "theirs.db").unlink(missing_ok=True)
        done = [take(pgjoust, seal(rows), status=None)]
        outcomes.add(done[0].returncode)
        if done[0].returncode == 0:
            done += [pgjoust("report", *THEIRS, "--format", format, status=None) for format in ("html", "json")]
        assert [one.returncode for one in done] in ([2], [0, 0, 0]), name
        assert not any("\x1b" in one.stdout + one.stderr for one in done), name
    assert outcomes == {0, 2}
