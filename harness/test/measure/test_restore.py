"""Each trial starts from the same data."""

import hashlib
import os
import random
import shutil

import pytest


def contents(folder):
    return {str(path.relative_to(folder)): path.is_dir() or hashlib.sha1(path.read_bytes()).digest()
            for path in folder.rglob("*")}


@pytest.fixture
def data(pgjoust, client, sim):
    """A master with files of awkward sizes, its live copy, and a function that runs a trial."""
    trial = client.prepare(sim)
    master, chance = pgjoust.work / "data/data/master", random.Random(1)
    for number, size in enumerate([0, 1, 8191, 8192, 8193, 262144, 262145, 1000000] * 2):
        (master / f"folder-{number % 3}").mkdir(exist_ok=True)
        (master / f"folder-{number % 3}/{number}").write_bytes(chance.randbytes(size) if number < 8 else bytes(size))

    def run():
        assert client.trial(**trial)["status"] == "ok"
        assert contents(master.with_name("live")) == contents(master)

    run()
    return master, master.with_name("live"), run


def damage(path, chance):
    size, kind = path.stat().st_size, chance.choice(["write", "shorten", "lengthen", "remove", "folder", "neighbour"])
    if kind == "write":
        with open(path, "r+b") as file:
            file.seek(chance.randint(0, size))
            file.write(chance.randbytes(chance.choice([1, 8192, 20000])))
    elif kind in ("shorten", "lengthen"):
        os.truncate(path, chance.randint(0, size) + (size + 1 if kind == "lengthen" else 0))
    elif kind == "neighbour":
        path.with_suffix(".1").write_text("new")
    else:
        path.unlink()
        if kind == "folder":
            path.mkdir()


def test_any_damage_is_mended(data):
    _, live, run = data
    chance = random.Random(2)
    for turn in range(20):
        for path in chance.sample(sorted(live.glob("folder-*/*")), 6):
            damage(path, chance)
        if turn % 5 == 0:
            shutil.rmtree(live / "folder-1")
        run()


def test_a_file_that_several_processes_share_is_mended(data):
    master, live, run = data
    (master / "large").write_bytes(random.Random(3).randbytes(1 << 20) * 70 + b"end")
    run()
    with open(live / "large", "r+b") as file:
        for offset in (0, (32 << 20) - 1, 50 << 20, 70 << 20):
            file.seek(offset)
            file.write(b"damage")
    run()


def test_a_file_that_was_not_written_is_not_touched(data):
    _, live, run = data
    before = {path: path.stat().st_ctime_ns for path in live.glob("folder-*/*")}
    run()
    assert {path: path.stat().st_ctime_ns for path in live.glob("folder-*/*")} == before


def test_after_a_power_cut_no_date_is_trusted(data):
    _, live, run = data
    path = live / "folder-0/3"
    date = path.stat().st_mtime
    path.write_bytes(bytes(8192))
    os.utime(path, (date, date))
    live.with_name("in-use").touch()
    shutil.chown(live.with_name("in-use"), live.stat().st_uid)
    run()


def test_real_postgres_starts_each_trial_from_the_same_data(client, real):
    trial = client.prepare(real)
    # Divides by zero if an earlier trial's row is still there.
    script = "SELECT 1 / (1 - count(*)) FROM pgbench_history; INSERT INTO pgbench_history VALUES (1); CHECKPOINT;"
    trial.update(scripts=script, arguments="-t1 -f script-1.sql")
    assert [client.trial(**trial)["status"] for _ in range(2)] == ["ok", "ok"]
    result = client.trial(**{**trial, "arguments": "-t2 -f script-1.sql"})
    assert result["status"] == "aborted" and "division by zero" in result["errors"]
