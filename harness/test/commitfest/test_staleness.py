"""When a stored outcome still holds, and whose turn it is. source/git/edits_test.c has each kind of changed entry."""

import json
import re

from conftest import S_LOCK, wait_until
from counted import count_work, sweep, touch, verdicts

CALL = "    if (*kind == 'w')\n"


def test_the_same_line_in_another_place_is_measured_again(pgjoust, sim):
    count_work(sim)
    command = sweep(pgjoust, sim, blocks=2)
    for version, mark, expected in ("v1", "never", ["not reached"]), ("v2", "read", ["same", "unclear"]):
        place = f"/* {mark} */\n"
        sim.entry(1, f"{version} - Count twice", {S_LOCK: sim.read().replace(place, f"{place}    done *= 3;\n")})
        [row] = pgjoust.json(*command)["entries"]
        assert row["version"] == version and row["verdict"] in expected


def test_an_outcome_that_is_about_the_base_holds_for_that_base_only(pgjoust, sim):
    count_work(sim)
    sim.commit({S_LOCK: sim.read().replace("#define FAULT", "#define UNUSED 100\n\n\n\n\n#define FAULT")})
    sim.git("tag", "old")
    sim.entry(1, "v1 - Needs a macro", touch(sim, "read"), FAULT="NO_FAULT")
    sim.entry(2, "v1 - Not called yet", touch(sim, "never"))
    sim.entry(3, "v1 - Not used yet", UNUSED=10)
    text = sim.read().replace("return NUM_DELAYS > 0 ?", "return NUM_DELAYS > 0 ? UNUSED / 100.0 *")
    sim.commit({S_LOCK: text.replace(CALL, f"    never();\n{CALL}"), "src/include/new.h": "1\n",
                "src/include/s_lock.h": sim.read("src/include/s_lock.h") + '#define NO_FAULT "abort"\n'})
    sim.entry(4, "v1 - Needs a file", {"src/include/new.h": "2\n"})
    command = sweep(pgjoust, sim, blocks=2, turns="off")
    on_old = {1: "does not build", 2: "not reached", 3: "no code", 4: "does not apply"}
    assert verdicts(pgjoust.json(*command, "--base", "old")) == on_old
    done = pgjoust(*command, "--base", "old", "--format", "json")
    assert "0 entries are to be looked at" in done.stderr and verdicts(json.loads(done.stdout)) == on_old
    found = verdicts(pgjoust.json(*command, "--fail-on-regression", status=3))
    assert found.pop(2) in ("same", "unclear") and found == {1: "fails", 3: "slower", 4: "no code"}


def test_an_earlier_releases_outcomes_are_withdrawn_even_if_not_asked_for(pgjoust, sim):
    for number in (1, 2):
        sim.entry(number, "v1 - Slow", SPEED_PERCENT=number)
    command = [*sweep(pgjoust, sim), "--budget", "0.001s"]
    pgjoust(*command)
    pgjoust.query("UPDATE entry SET outcome = 'no code', fingerprint = ?", "2" * 64)
    assert verdicts(pgjoust.json(*command, 1)) == {1: "waiting"}
    assert verdicts(json.loads((pgjoust.folder / "site/index.json").read_text())) == {1: "waiting", 2: "waiting"}


def test_an_entry_that_takes_the_whole_budget_goes_last_next_time(pgjoust, sim):
    sim.entry(1, "v1 - Builds for ever", {"configure": "#!/bin/sh\nsleep 600\n"})
    sim.entry(2, "v1 - Broken", {"configure": "#!/bin/sh\nexit 1\n"})
    command = sweep(pgjoust, sim)
    for expected in ["1"], ["2", "1"]:
        process = pgjoust.start(*command, log=f"log{len(expected)}")
        log = pgjoust.folder / f"log{len(expected)}"
        wait_until(lambda: "entry 1: Builds" in log.read_text())
        assert (pgjoust.folder / "site/index.html").exists()
        process.terminate()
        process.wait()
        assert re.findall(r"entry (\d): B", log.read_text()) == expected
    assert pgjoust.query("SELECT outcome FROM entry ORDER BY number") == [("waiting",), ("does not build",)]


def test_branches_of_remotes_and_one_with_no_base(pgjoust, sim):
    sim.git("update-ref", "refs/remotes/team/cfbot/cf/1", sim.entry(1, "v3 - Remote", SPEED_PERCENT=1))
    sim.git("branch", "-D", "cf/1")
    sim.git("branch", "cf/2", sim.git("commit-tree", "HEAD^{tree}", "-m", "Unrelated").strip())
    board = pgjoust.json(*sweep(pgjoust, sim), "--budget", "0.001s")
    assert verdicts(board) == {1: "waiting", 2: "does not apply"} and board["entries"][1]["version"] == "v3"
