"""Sweeps over made-up entries in the simulated server, with real coverage builds and bubblewrap."""

import json
import re
import signal
import time

import pytest
from browser import Browser
from conftest import S_LOCK, STEADY, wait_until
from counted import count_work, sweep, touch, verdicts

TITLE = '<script>alert(1)</script> & "a title" that is too long for a phone, with_a_word_that_has_no_place_to_break'


@pytest.mark.xdist_group("browser")
def test_each_entry_gets_its_outcome_and_a_page(pgjoust, sim):
    count_work(sim)
    read = touch(sim, "read")
    sim.entry(1, "v1 - A comment", {S_LOCK: sim.read().replace("/* read */", "/* reads */"), "doc/a.sgml": "A page"})
    sim.entry(2, "v2 - Not run", touch(sim, "never"))
    sim.entry(3, "v1 - Broken", read, FAULT="broken(")
    sim.entry(4, "v1 - Crashes", read, FAULT='"crash"')
    sim.entry(5, "v1 - Hangs", read, FAULT='"hang"')
    sim.entry(6, f"v12 - {TITLE}", touch(sim, "write"), SPEED_PERCENT=10)
    sim.entry(7, "v1 - Old", read, NUM_DELAYS=7)
    sim.commit(NUM_DELAYS=8)
    board = pgjoust.json(*sweep(pgjoust, sim, timeout="2s", duration=STEADY), "--fail-on-regression", status=3)
    assert list(verdicts(board).items()) == [(4, "crashes"), (5, "hangs"), (6, "slower"), (3, "does not build"),
                                             (2, "not reached"), (7, "does not apply"), (1, "no code")]
    slower = board["entries"][2]
    assert (slower["title"], slower["version"], slower["worst"]["workload"]) == (TITLE, "v12", "write")
    assert slower["worst"]["loss_pct"] == pytest.approx(90, abs=3)
    assert slower["worst"]["estimate_pct"] == pytest.approx(90, abs=1)
    assert slower["reach"] == {"changed_lines": 1, "run_lines": 1}
    assert pgjoust.query("SELECT count(*), count(DISTINCT cache_key) FROM build "
                         "JOIN experiment e ON e.key = experiment WHERE e.name = 'cf-6'") == [(4, 4)]
    site = pgjoust.folder / "site"
    assert json.loads((site / "index.json").read_text()) == board
    assert pgjoust.in_turns() and "commitfest entry 6" in (site / "6.txt").read_text()
    assert not [page.name for page in site.iterdir() if pgjoust.folder.name in page.read_text()]
    with Browser() as browser:
        for page in ("3", "4", "6", "index"):
            browser.check(site / f"{page}.html")
        column = "return [...document.querySelectorAll('tbody td:first-child')].map(cell => cell.textContent).join('')"
        assert browser.run(column) == "4563271" and TITLE in browser.run("return document.body.textContent")
        browser.driver.find_element("link text", "entry").click()
        assert browser.run(column) == "1234567"
        browser.driver.find_element("link text", "3").click()
        assert re.search(r"s_lock.c:\d+:\d+: error", browser.run("return document.body.textContent"))


@pytest.mark.sanitize_memory
def test_only_what_has_changed_is_measured_again(pgjoust, sim):
    count_work(sim)
    command = sweep(pgjoust, sim, blocks=3)
    for number in (1, 2, 3):
        sim.entry(number, "v1 - An entry", touch(sim, "write"), SPEED_PERCENT=100 + number)
    first = pgjoust.json(*command)["entries"]
    sim.commit({"README": "Master moves on."})
    sim.entry(1, "v2 - Only rebased", touch(sim, "write"), SPEED_PERCENT=101)
    done = pgjoust(*command, "--format", "json")
    assert "building" not in done.stderr
    board = json.loads(done.stdout)
    kept, measured = ([(row["experiment"], row["base"], row["checked_at"]) for row in rows]
                      for rows in (board["entries"], first))
    assert kept == measured and board["base"] == sim.git("rev-parse", "master").strip() != first[0]["base"]
    date, base = time.strftime("%Y-%m-%d", time.gmtime(first[0]["checked_at"])), first[0]["base"]
    assert f"Kept from {date}, on commit {base[:12]}." in " ".join(pgjoust(*command).stdout.split())
    assert f"{date} on {base[:7]}" in (pgjoust.folder / "site/index.html").read_text()
    assert base[:12] in (pgjoust.folder / "site/1.html").read_text().split("All entries")[0]
    sim.entry(2, "v2 - Changed", touch(sim, "write"), SPEED_PERCENT=10)
    sim.git("branch", "-D", "cf/3")
    sim.git("branch", "cf/4", "master")
    done = pgjoust(*command, "--format", "json")
    assert "entry 1" not in done.stderr and list(verdicts(json.loads(done.stdout))) == [2, 1, 4]
    assert pgjoust(*command).stdout.endswith("\nno code: 4\n")
    assert pgjoust(*command, 1, 4).stdout.endswith("\nno code: 4\n")
    assert not list(pgjoust.folder.glob("site/3.*"))


def test_a_finding_that_fresh_builds_do_not_repeat_is_not_shown(pgjoust, sim):
    count_work(sim)
    # The patch is slow only in the servers that start first. They count themselves in a file, hence no sandbox.
    count = f"f={pgjoust.folder}/n; echo >>$f; test $(wc -l <$f) -gt 4"
    slow = f'({{ int system(const char *); system("{count}") ? 10 : 100; }})'
    sim.entry(1, "v1 - A fluke", touch(sim, "write"), SPEED_PERCENT=slow)
    [row] = pgjoust.json(*sweep(pgjoust, sim, turns="off"), "--sandbox", "off", "--fail-on-regression")["entries"]
    assert row["verdict"] in ("same", "unclear") and "was not confirmed" in row["detail"]


def test_a_killed_sweep_goes_on_and_a_budget_ends_one(pgjoust, sim):
    count_work(sim)
    sim.entry(1, "v1 - Seldom run", touch(sim, "write"))
    sim.entry(2, "v1 - Often run", touch(sim, "read"))
    command = sweep(pgjoust, sim, blocks=2)
    assert verdicts(pgjoust.json(*command, "--budget", "0.01s")) == {1: "waiting", 2: "waiting"}
    process = pgjoust.start(*command)
    wait_until(lambda: "entry 1: Seldom" in (pgjoust.folder / "log").read_text())
    process.send_signal(signal.SIGKILL)
    assert not pgjoust.strays()
    shown = verdicts(json.loads((pgjoust.folder / "site/index.json").read_text()))
    assert shown[1] == "waiting" and shown[2] in ("same", "unclear") and (pgjoust.folder / "site/2.txt").exists()
    done = pgjoust(*command, "--format", "json")
    assert "entry 2" not in done.stderr and "waiting" not in verdicts(json.loads(done.stdout)).values()


def test_bad_input_and_the_timer(pgjoust, sim):
    assert "no branch such as cf/1234" in pgjoust("commitfest", "--repo", sim, status=2).stderr
    assert "not the number of an entry" in pgjoust("commitfest", "x7", "--repo", sim, status=2).stderr
    assert "cf/7" in pgjoust("commitfest", 7, "--repo", sim, status=2).stderr
    pgjoust("commitfest", "--repo", sim, "--budget", "8h", "--timer", "systemd")
    unit = (pgjoust.folder / "config/systemd/user/pgjoust-commitfest.service").read_text()
    assert f"--repo={sim}" in unit and "--budget=8h" in unit
