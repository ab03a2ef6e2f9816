"""The time left knows what a host has cached. A build from scratch is taken to be PostgreSQL's, of 8 CPU-minutes."""

import os
import re

import pytest
from conftest import S_LOCK, wait_until

COLD_SECONDS = 480 / len(os.sched_getaffinity(0))


@pytest.fixture
def gated(pgjoust, sim):
    """The simulated server, whose make stands still while there is a file `gate`."""
    wait = f"$(shell while [ -e {pgjoust.folder}/gate ]; do sleep 0.05; done)\n"
    sim.commit({"src/common.mk": sim.read("src/common.mk") + wait})
    pgjoust.env["PGJOUST_PROGRESS"] = "100ms"
    return sim


def seconds(duration):
    return sum(int(count) * {"h": 3600, "m": 60, "s": 1}[unit] for count, unit in re.findall(r"(\d+)(\w)", duration))


def time_left_in_first_build(pgjoust, matrix, status=r"\[(\w+) left\] local: building \w+ \("):
    """Runs the matrix. Returns what the pattern finds while its first build stands still, and the whole log."""
    gate, log = pgjoust.write("gate", ""), pgjoust.write("log", "")
    process = pgjoust.start("run", matrix)
    found = wait_until(lambda: re.search(status, log.read_text()))
    gate.unlink()
    assert process.wait(120) == 0, log.read_text()
    return seconds(found[1]), log.read_text()


@pytest.mark.sanitize_threads
def test_only_a_build_that_the_host_lacks_is_counted(pgjoust, gated):
    def matrix(variant):
        return pgjoust.matrix(gated, variants={"base": {}, "new": variant}, blocks=1)

    cold, log = time_left_in_first_build(pgjoust, matrix({}))
    assert len(re.findall(r"(?m)^pgjoust: local: .*from scratch", log)) == 1

    warm, log = time_left_in_first_build(pgjoust, matrix({"patches": [gated.patch(SPEED_PERCENT=110)]}))
    assert "from scratch" not in log and warm < 30

    flagged, log = time_left_in_first_build(pgjoust, matrix({"build": {"cflags": "-O1"}}))
    assert "building new; from scratch" in log and min(cold, flagged) > COLD_SECONDS / 2


def test_no_time_is_promised_before_make_check_has_passed(pgjoust, gated):
    _, log = time_left_in_first_build(pgjoust, pgjoust.matrix(gated, check=True, blocks=1),
                                      r"local: checking base \(\w+\), (\w+) so far")
    assert not re.search(r"left\] local: checking", log)


def test_a_large_grid_is_counted_from_a_few_of_its_points(pgjoust, gated):
    """Its 200 points are built in a warm tree, at a guess of 5 s each."""
    pgjoust("run", pgjoust.matrix(gated, blocks=1))
    constants = {"delay": {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": list(range(901, 1101))}}
    pgjoust.write("gate", "")
    process = pgjoust.start("tune", pgjoust.matrix(gated, variants={"base": {}}, blocks=None, constants=constants))
    found = wait_until(lambda: re.search(r"\[(\w+) left\] local: building", (pgjoust.folder / "log").read_text()))
    process.terminate()
    process.wait(60)
    assert seconds(found[1]) > 150 * 5
