"""tune and recommend, on a simulated server whose best constants are known."""

import contextlib
import itertools
import math
import random
import sqlite3
import subprocess
from typing import Any

import pytest
from conftest import S_LOCK, STEADY, near, wait_until

DELAY: dict[str, Any] = {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [60, 250]}
CAP = {"file": S_LOCK, "literal": "Min(spins + 5, {})", "values": {"from": 512, "to": 2048, "factor": 4}}


def search(pgjoust, sim, constants, **keys):
    """Without turns, unless `keys` say otherwise: a search needs many trials, and most tests need them exact."""
    keys = {"variants": {"master": {}}, "constants": constants, "blocks": None, "turns": "off", **keys}
    return pgjoust.matrix(sim, **keys)


@pytest.mark.parametrize("strategy", ["race", "grid"])
def test_it_finds_the_known_best_and_writes_it(pgjoust, sim, strategy):
    variants = {"master": {}, "patched": {"patches": [sim.patch(HEADER_PERCENT=110)]}}
    matrix = search(pgjoust, sim, {"delay": DELAY, "cap": CAP}, variants=variants)
    tuning = pgjoust.json("tune", matrix, "--budget", 40, "--strategy", strategy)["tuning"]
    [host] = tuning["hosts"]
    assert tuning["recommended"] == {"delay": 250, "cap": 512} and tuning["best_set"] == [tuning["recommended"]]
    assert tuning["default"] == {"delay": 1000, "cap": 256} and not tuning["keep_default"]
    assert pgjoust.query("SELECT count(*) FROM trial") == [(tuning["trials"],)] and tuning["trials"] <= 40
    assert host["gain"]["change_pct"] == pytest.approx(100 / 0.95 ** 5 - 100, abs=1)
    assert host["gain_over_master"]["change_pct"] == pytest.approx(110 / 0.95 ** 5 - 100, abs=1)
    fresh = dict(pgjoust.query("SELECT variant, avg(ln(tps)) FROM result WHERE purpose = 'confirm' GROUP BY 1"))
    assert math.log1p(host["gain"]["change_pct"] / 100) == pytest.approx(
        fresh["delay=250 cap=512"] - fresh["delay=1000 cap=256"])
    assert "delay (down) and cap (across)" in pgjoust("report").stdout
    assert "#define TUNED_CAP 512" in pgjoust("recommend", "--format", "header").stdout
    sim.git("apply", str(pgjoust.write("best.patch", pgjoust("recommend", "--format", "patch").stdout)))
    assert "MIN_DELAY_USEC 250L" in sim.read() and "Min(spins + 5, 512)" in sim.read()


def test_a_setting_needs_no_build_and_a_flat_one_keeps_the_default(pgjoust, sim):
    matrix = search(pgjoust, sim, {"memory": {"setting": "work_mem", "default": "4MB", "values": ["1MB", "4096kB"]}})
    report = pgjoust.json("tune", matrix)
    assert report["tuning"]["keep_default"] and report["tuning"]["recommended"] == {"memory": "4096kB"}
    assert len({build["binary_sha256"] for build in report["experiments"][0]["builds"]}) == 1
    assert "memory does not matter between 1MB and 4096kB" in pgjoust("report").stdout


def test_points_that_fail_to_build_or_crash_are_dropped(pgjoust, sim):
    text = sim.read() + "\n#if MIN_DELAY_USEC == 250\n#error too short\n#endif\n"
    sim.commit({S_LOCK: text})
    faults = {"setting": "sim.fault", "default": "none", "values": ["crash"]}
    report = pgjoust.json("tune", search(pgjoust, sim, {"delay": {**DELAY, "values": [250, 500]}, "fault": faults}))
    assert report["tuning"]["recommended"] == {"delay": 500, "fault": "none"}
    assert [point["standing"] for point in report["tuning"]["hosts"][0]["points"]].count("dropped") == 4
    assert [failure["count"] for failure in report["failures"]] == [1, 1]
    assert "#error too short" in pgjoust("report").stdout


@pytest.mark.parametrize("data", ["auto", "own"])
def test_a_point_whose_server_does_not_start_is_dropped(pgjoust, sim, data):
    constants = {"speed": {"setting": "sim.speed", "default": 1, "values": [2]},
                 "fault": {"setting": "sim.fault", "default": "none", "values": ["start"]}}
    matrix = search(pgjoust, sim, constants, data=data, turns=None, duration=STEADY)
    tuning = pgjoust.json("tune", matrix, "--budget", 30)["tuning"]
    assert tuning["hosts"][0]["gain"]["change_pct"] == near(100)
    assert tuning["recommended"] == {"speed": 2, "fault": "none"}
    assert [point["standing"] for point in tuning["hosts"][0]["points"]].count("dropped") == 2


@pytest.mark.parametrize("constant, flags, message", [
    ({**DELAY, "define": "NO_SUCH_THING"}, [], "matches nothing"),
    ({**DELAY, "values": ["fast"]}, [], "is not a number"),
    ({"setting": "work_mem", "default": "4MB", "values": ["8MB", "16MiBs"]}, [], "is not a number"),
    ({**DELAY, "values": [1000]}, [], "no value to try but its present one"),
    ({**DELAY, "values": {"from": 1, "to": 2000, "step": 2}}, [], "the limits are 8 and 1000"),
    (DELAY, ["--budget", 5], "a budget of 5 is too small"),
    (DELAY, ["--budget", "5s"], "a budget of 5s is too small"),
    (DELAY, ["--budget", 20, "--clients", "1,2,3"], "a budget of 20 is too small"),
])
def test_a_bad_search_is_refused_before_any_build(pgjoust, sim, constant, flags, message):
    assert message in pgjoust("tune", search(pgjoust, sim, {"c": constant}), *flags, status=2).stderr
    assert not list(pgjoust.work.glob("trees/*"))


def test_a_constant_that_changes_nothing_is_refused(pgjoust, sim):
    sim.commit({S_LOCK: sim.read() + "#define UNUSED 1\n"})
    done = pgjoust("tune", search(pgjoust, sim, {"c": {**DELAY, "define": "UNUSED"}}), status=2)
    assert 'constant "c" changes nothing that is installed' in done.stderr


def test_a_killed_search_resumes_within_its_time_budget(pgjoust, sim):
    speed = {"setting": "sim.speed", "default": 1, "values": [0.8, 1.3]}
    matrix = search(pgjoust, sim, {"speed": speed}, settings={"sim.time": 0.3})
    run = pgjoust.start("tune", matrix, "--budget", "16s")
    wait_until(lambda: len(pgjoust.query("SELECT 1 FROM trial")) >= 5)
    run.kill()
    run.wait()
    assert "no recommendation" in pgjoust("recommend", "--format", "header", status=1).stderr
    tuning = pgjoust.json("resume", pgjoust.json("list")[0]["id"])["tuning"]
    assert tuning["recommended"] == {"speed": 1.3}
    assert tuning["trials"] <= max(int(trials) for (trials,) in pgjoust.query(
        "SELECT detail FROM decision WHERE kind = 'budget'")) < 16 / 0.3


def test_hosts_confirm_together_and_only_like_searches_are_pooled(pgjoust, sim):
    hosts = {name: {"url": "local", "work": pgjoust.folder / name} for name in ("one", "two")}
    first = pgjoust.json("tune", search(pgjoust, sim, {"delay": DELAY}, hosts=hosts), "--budget", 24)
    assert first["tuning"]["portable"]["confirmed"] and first["tuning"]["recommended"] == {"delay": 250}
    assert pgjoust.query("""SELECT max(ended_at) FILTER (WHERE purpose = 'measure')
        < min(ended_at) FILTER (WHERE purpose = 'confirm') FROM result JOIN trial ON key = trial""") == [(1,)]
    ids = [report["experiments"][0]["id"] for report in (
        first, pgjoust.json("tune", search(pgjoust, sim, {"delay": DELAY}), "--budget", 20),
        pgjoust.json("tune", search(pgjoust, sim, {"cap": CAP}), "--budget", 20))]
    assert pgjoust.json("recommend", *ids[:2])["tuning"]["architectures"][0]["hosts"] == 3
    assert "are different searches" in pgjoust("recommend", *ids, status=2).stderr


def test_the_header_picks_each_architectures_values(pgjoust):
    noise = random.Random(1)
    best = {"x86_64": 64, "aarch64": 1024}
    rows = [f"{arch}-box,{arch},{cap},{1000 * 0.9 ** abs(math.log2(cap / best[arch])) * noise.gauss(1, 0.002)}"
            for _, arch, cap in itertools.product(range(24), best, (256, 64, 1024))]
    sweep = pgjoust.write("sweep.csv", "\n".join(["host,arch,cap,tps", *rows]))
    tuning = pgjoust.json("tune", "--replay", sweep)["tuning"]
    assert (tuning["recommended"], tuning["per_architecture_worth_it"]) == ({"cap": 256}, "yes")
    assert tuning["portable"]["worst_loss_pct"] == pytest.approx(19, abs=1)
    header = pgjoust("tune", "--replay", sweep, "--format", "header").stdout
    for macro, cap in (("__x86_64__", 64), ("__aarch64__", 1024), ("__sparc__", 256)):
        expanded = subprocess.check_output(["cc", "-E", "-P", "-undef", f"-D{macro}", "-"], text=True,
                                           input=header + "TUNED_CAP")
        assert expanded.split() == [str(cap)]
    assert "#if defined" not in pgjoust("tune", "--replay", sweep, "--format", "header", "--portable").stdout


def test_the_patch_picks_each_architectures_values(pgjoust, sim):
    """The second search is made to stand for another architecture, by swapping its two outer points."""
    matrix = search(pgjoust, sim, {"delay": {**DELAY, "values": [250, 4000]}})
    ids = [pgjoust.json("tune", matrix, "--budget", 20)["experiments"][0]["id"] for _ in range(2)]
    with contextlib.closing(sqlite3.connect(pgjoust.folder / "data/pgjoust/results.db")) as db:
        db.executescript("""UPDATE fact SET value = 's390x' WHERE name = 'arch' AND experiment = 2;
            UPDATE trial SET variant = 3 WHERE experiment = 2 AND variant = 1
                AND block IN (SELECT number FROM block WHERE experiment = 2 AND purpose = 'confirm');
            UPDATE trial SET variant = -variant WHERE experiment = 2 AND variant <> 2
                AND block IN (SELECT number FROM block WHERE experiment = 2 AND purpose = 'measure');
            UPDATE trial SET variant = 4 + variant WHERE variant < 0""")
    sim.git("apply", str(pgjoust.write("best.patch", pgjoust("recommend", *ids, "--format", "patch").stdout)))
    assert "#elif defined(__s390x__)\n#define TUNED_DELAY 4000\n#else\n#define TUNED_DELAY 1000" in sim.read()
    sim.commit()
    matrix = pgjoust.matrix(sim, variants={"old": {"rev": "master~"}, "new": {}}, turns="off")
    [row] = pgjoust.json("run", matrix)["comparisons"]
    assert row["change_pct"] == pytest.approx(100 / 0.95 ** 4 - 100, abs=1)


def test_each_point_has_each_position_equally_often(pgjoust, sim):
    constants = {"speed": {"setting": "sim.speed", "default": 1, "values": [1, 1.1, 1.2]}}
    pgjoust("tune", pgjoust.matrix(sim, variants={"base": {}}, constants=constants, blocks=None, turns="off",
                                   tune={"strategy": "grid", "budget": 40, "confirm": 4}))
    for purpose in ("measure", "confirm"):
        orders = [row.split() for (row,) in pgjoust.query("SELECT variants FROM block WHERE purpose = ?", purpose)]
        counts = [place.count(point) for place in zip(*orders) for point in orders[0]]
        assert len(orders) >= 4 and max(counts) - min(counts) <= 1
