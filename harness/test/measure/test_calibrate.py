"""calibrate, and what plan makes of it."""

import csv
import io
import math

import pytest
from conftest import STEADY
from scipy import stats


def calibrate(pgjoust, sim, *flags):
    return pgjoust("calibrate", "--repo", sim, "--clients", 1, "--warmup", 0, "--duration", 4, "--seed", 1,
                   "--set", "sim.noise=0.05", "--turns", "off", *flags)


def test_calibrate_finds_the_noise_and_the_change_that_it_hides(pgjoust, sim):
    rows = list(csv.DictReader(io.StringIO(calibrate(pgjoust, sim, "--blocks", 30, "--format", "csv").stdout)))
    low, noise, high, change = (float(rows[-1][f"{name}_pct"])
                                for name in ("noise_low", "noise", "noise_high", "change"))
    assert low < 5 < high
    rates = [tps for (tps,) in pgjoust.query("SELECT tps FROM result ORDER BY block, variant")]
    squares = sum(math.log(a / b) ** 2 for a, b in zip(rates[::2], rates[1::2]))
    assert noise == pytest.approx(100 * math.sqrt(squares / 60), rel=1e-4)
    bounds = [noise * math.sqrt(30 / stats.chi2.ppf(p, 30)) for p in (0.975, 0.025)]
    assert [low, high] == pytest.approx(bounds, rel=1e-4)
    power = stats.nct.sf(stats.t.ppf(0.975, 29), 29, math.log1p(change / 100) / (noise / 100) * math.sqrt(15))
    assert power == pytest.approx(0.8, abs=0.02)
    # The simulated noise belongs to the trial, so a longer one gains nothing.
    assert [(row["duration"], row["soonest"]) for row in rows] == [("1", "yes"), ("2", "no"), ("4", "no")]
    text = pgjoust("report").stdout
    assert "trials of 1 s get there soonest" in " ".join(text.split()) and max(map(len, text.splitlines())) <= 72


def test_plan_uses_a_calibration_of_the_same_host_and_load(pgjoust, sim):
    def plan(**keys):
        return " ".join(pgjoust("plan", pgjoust.matrix(sim, turns="off", **keys)).stdout.split())

    assert '"pgjoust calibrate" measures' in plan()
    calibrate(pgjoust, sim)
    [experiment] = pgjoust.json("list")
    assert f"by calibration {experiment['id']}" in plan() and '"pgjoust calibrate" measures' not in plan()
    assert "by calibration" not in plan(workloads={"reads": {"builtin": "select-only"}})
    assert "by calibration" not in plan(hosts={"far": "ssh://127.0.0.1:9"})
    assert "by calibration" not in plan(metric="latency_p99")


def test_a_matrix_gives_its_load_and_none_of_its_patches(pgjoust, sim):
    matrix = pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=200)]}},
                            clients=[1, 3], duration=STEADY)
    done = pgjoust("calibrate", "--matrix", matrix, "--blocks", 3)
    assert "the noisiest cell" in " ".join(done.stdout.split()) and done.stderr.count(": in turns of") == 2
    assert pgjoust.query("SELECT clients, avg(tps) FROM result GROUP BY 1") == [
        (clients, pytest.approx(1000 * clients, rel=0.05)) for clients in (1, 3)]


def test_one_block_is_no_calibration(pgjoust, sim):
    done = pgjoust("calibrate", "--repo", sim, "--blocks", 1, status=2)
    assert "blocks" in done.stderr and not pgjoust.work.exists()
