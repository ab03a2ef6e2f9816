"""bisect, on the simulated server. Tests of the search's own logic turn turns off, for their many exact trials."""

import signal

import pytest
from conftest import STEADY, near, wait_until

# A quarter of this speed still takes turns, and no busy machine hides such a loss.
FAST = {"sim.speed": 10}


def history(sim, length, changes):
    """The ids of commits 0 to `length`, of which 0 is there already. `changes` has macros by commit."""
    return [sim.git("rev-parse", "HEAD").strip()] + [
        sim.commit({"README": f"{i}\n"}, f"Commit {i}", **changes.get(i, {})) for i in range(1, length + 1)]


def bisect(pgjoust, sim, good, *flags, status=0, **keys):
    matrix = pgjoust.matrix(sim, **{"variants": {"master": {}}, **keys})
    return pgjoust.json("bisect", matrix, "--good", good, *flags, status=status)


@pytest.mark.parametrize("guilty, speed, turns", [(1, 90, "off"), (6, 150, None), (8, 50, None)])
def test_it_names_the_commit(pgjoust, sim, guilty, speed, turns):
    ids = history(sim, 8, {guilty: {"SPEED_PERCENT": speed}})
    steps = bisect(pgjoust, sim, ids[0], turns=turns, duration="1s" if turns else STEADY)
    assert len(steps) == 5
    assert (steps[-1]["commit"], steps[-1]["against"], steps[-1]["result"]) == (ids[guilty], ids[guilty - 1], "guilty")
    assert steps[-1]["change_pct"] == (pytest.approx(speed - 100, abs=1) if turns else near(speed - 100))
    assert pgjoust.in_turns() == (turns is None)
    assert len({step["experiment"] for step in steps}) == 5


def test_noise_takes_more_blocks_and_one_cell_is_followed(pgjoust, sim):
    ids = history(sim, 4, {3: {"SPEED_PERCENT": 75}})
    steps = bisect(pgjoust, sim, ids[0], clients=[1, 200], settings={"sim.noise": 0.06},
                   workloads={"tpcb": "tpcb-like"}, turns="off")
    assert steps[-1]["commit"] == ids[3] and max(step["n"] for step in steps[1:-1]) > 4
    assert pgjoust.query("SELECT count(*), min(scale) FROM cell GROUP BY experiment") == [(2, 200)] + [(1, 200)] * 3


@pytest.mark.sanitize_memory
def test_commits_that_do_not_build_or_crash_are_skipped(pgjoust, sim):
    ids = history(sim, 8, {2: {"SPEED_PERCENT": 25}, 3: {"FAULT": '"crash"'}, 4: {"FAULT": "oops"},
                           5: {"FAULT": '"none"'}})
    steps = bisect(pgjoust, sim, ids[0], settings=FAST)
    assert [(ids.index(step["commit"]), step["note"]) for step in steps if step["result"] == "skipped"][:2] == [
        (4, "it does not build"), (3, "its trials failed")]
    assert (steps[-1]["commit"], steps[-1]["result"]) == (ids[2], "guilty")


def test_a_commit_whose_initdb_fails_is_skipped(pgjoust, sim):
    good, initdb = sim.git("rev-parse", "HEAD").strip(), sim.read("src/bin/initdb")
    guilty = sim.commit(SPEED_PERCENT=80)
    broken = sim.commit({"src/bin/initdb": "#!/bin/sh\nexit 1\n"})
    sim.commit({"src/bin/initdb": initdb})
    sim.commit()
    steps = bisect(pgjoust, sim, good, turns="off")
    assert [(step["commit"], step["note"]) for step in steps if step["result"] == "skipped"] == [
        (broken, "it cannot make its data")]
    assert (steps[-1]["commit"], steps[-1]["result"]) == (guilty, "guilty")


def test_it_names_none_of_several_that_it_cannot_tell_apart(pgjoust, sim):
    ids = history(sim, 4, {2: {"FAULT": "oops", "SPEED_PERCENT": 80}, 3: {"FAULT": '"none"'}})
    matrix = pgjoust.matrix(sim, variants={"master": {}}, turns="off")
    text = pgjoust("bisect", matrix, "--good", ids[0], status=1).stdout
    assert text.startswith("Cannot tell which of 2 commits")
    assert [i for i in range(5) if f"Commit {i}" in text] == [2, 3]
    assert max(map(len, text.splitlines())) <= 72


def test_no_change(pgjoust, sim):
    [step] = bisect(pgjoust, sim, history(sim, 3, {})[0], status=1, turns="off")
    assert step["result"] == "same"


def test_a_step_that_stays_unclear(pgjoust, sim):
    """Only the middle commit is noisy."""
    noisy = sim.read("src/backend/main/main.c").replace('"0.003"', '"0.5"')
    good = sim.git("rev-parse", "HEAD").strip()
    middle = sim.commit({"src/backend/main/main.c": noisy})
    sim.commit({"src/backend/main/main.c": noisy.replace('"0.5"', '"0.003"')}, SPEED_PERCENT=95)
    last = bisect(pgjoust, sim, good, "--max-blocks", 6, status=1, turns="off")[-1]
    assert (last["commit"], last["n"], last["result"]) == (middle, 6, "unclear")


def test_two_causes(pgjoust, sim):
    ids = history(sim, 4, {1: {"SPEED_PERCENT": 90}, 3: {"SPEED_PERCENT": 60}})
    text = " ".join(pgjoust("bisect", pgjoust.matrix(sim, turns="off"), "--good", ids[0]).stdout.split())
    assert text.startswith(f'Commit {ids[3]}, "Commit 3", is slower') and "only a part of the whole change" in text


def test_a_release_branch_and_a_merge(pgjoust, sim):
    sim.git("checkout", "-qb", "release")
    sim.commit({"RELEASE": "1\n"})
    sim.git("checkout", "-qb", "topic", "master")
    sim.commit(SPEED_PERCENT=80)
    sim.git("checkout", "-q", "master")
    history(sim, 1, {})
    sim.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert bisect(pgjoust, sim, "release", turns="off")[-1]["subject"] == "Merge"


@pytest.mark.sanitize_memory
def test_it_goes_on_where_it_stopped(pgjoust, sim):
    ids = history(sim, 4, {2: {"SPEED_PERCENT": 25}})
    command = ["bisect", pgjoust.matrix(sim, settings=FAST), "--good", ids[0]]
    process = pgjoust.start(*command)
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial WHERE experiment = 2"))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    steps = pgjoust.json(*command)
    assert steps[-1]["commit"] == ids[2]
    assert pgjoust.query("SELECT id, state FROM experiment ORDER BY key") == [
        (step["experiment"], "finished") for step in steps]


def test_bad_input(pgjoust, sim):
    ids = history(sim, 1, {})
    matrix = pgjoust.matrix(sim)
    for *arguments, words in [(matrix, "--good", ids[1], "--bad", ids[0], "does not come after"),
                              (matrix, "--good", "nowhere", 'no revision "nowhere"'),
                              (matrix, "--good", ids[0], "--variant", "x", 'no variant "x"'),
                              (matrix, "--bad", ids[1], "needs a matrix file and --good"),
                              ("watch", "no matrix named")]:
        assert words in pgjoust("bisect", *arguments, status=2).stderr
