"""nightly and history, on the simulated server. A made-up history of exact figures is measured with turns off."""

import contextlib
import csv
import http.server
import io
import json
import os
import re
import signal
import sqlite3
import subprocess
import threading

import pytest
from browser import Browser
from conftest import S_LOCK, STEADY, near, wait_until

ODD = "<script>alert(1)</script> =1+1 a|b '\"$HOME`id`%n\\%\\\\;é"


class Webhook(http.server.HTTPServer):
    """Keeps the notices that it accepts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/secret-path"
        self.status = 200
        self.notices = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    server: Webhook

    def do_POST(self):
        notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200 and self.headers["Content-Type"] == "application/json":
            self.server.notices.append(notice)
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def hook(pgjoust):
    pgjoust.servers.append(Webhook())
    return pgjoust.servers[-1]


def watch(pgjoust, sim, **keys):
    keys = {"name": "watch", "reference": sim.git("rev-parse", "HEAD").strip(), "variants": {"master": {}}, **keys}
    # A busy machine can make a change of 2%, the usual margin, out of nothing.
    keys["margin"] = None if keys.get("turns") == "off" else "15%"
    return pgjoust.matrix(sim, **keys)


def move_on(sim, **macros):
    return sim.commit({"README": f"{next(sim.numbers)}\n"}, **macros)


def edit(pgjoust, sql):
    with contextlib.closing(sqlite3.connect(pgjoust.folder / "data/pgjoust/results.db")) as db, db:
        db.execute(sql)


def kinds(pgjoust):
    return [kind for kind, in pgjoust.query("SELECT kind FROM experiment ORDER BY key")]


@pytest.mark.sanitize_memory
def test_a_regression_is_confirmed_told_once_and_bisected(pgjoust, sim, hook):
    matrix = watch(pgjoust, sim, clients=[1, 2], duration=STEADY)

    def night(*flags, status=0):
        return pgjoust.json("nightly", matrix, "--webhook", hook.url, *flags, status=status)[0]

    move_on(sim)
    assert night()["outcome"] == "measured"
    assert night()["outcome"] == "unchanged"
    assert kinds(pgjoust) == ["nightly"] and not hook.notices

    move_on(sim)
    guilty = move_on(sim, SPEED_PERCENT=50)
    move_on(sim)
    assert night("--fail-on-regression", status=3)["regressions"] == 1
    move_on(sim)
    assert night("--fail-on-regression")["regressions"] == 0
    assert kinds(pgjoust) == ["nightly", "nightly", "confirm", "nightly"]
    [notice] = hook.notices
    [fresh] = pgjoust.json("report", notice["experiment"])["comparisons"]
    assert notice["kind"] == "regression" and notice["name"] == "watch" and notice["summary"] in notice["text"]
    assert fresh["change_pct"] == near(-50)

    rows = pgjoust.json("history", "watch")
    assert [row["level_pct"] for row in rows] == [near(0), near(-50), near(-50)] * 2
    assert [row["finding"] for row in rows[:3]] == ["", "regression", ""] and rows[1]["change_point"] == "slower"
    assert max(map(len, pgjoust("history", "watch", "--details").stdout.splitlines())) <= 72
    assert pgjoust.json("history")[0]["regressions"] == 1
    last = pgjoust.json("bisect", "watch")[-1]
    assert (last["commit"], last["result"]) == (guilty, "guilty") and last["change_pct"] == near(-50)
    assert pgjoust.in_turns()


def test_only_the_night_of_a_change_is_a_change_point(pgjoust, sim):
    """A series' first nights are tested at about 5%, so this needs noise that is the same in each run."""
    matrix = watch(pgjoust, sim, turns="off")
    for speed in (100, 50, 50):
        move_on(sim, SPEED_PERCENT=speed)
        pgjoust("nightly", matrix)
    assert [row["change_point"] for row in pgjoust.json("history", "watch")] == ["", "slower", ""]


def test_drift_of_the_host_is_marked_and_blames_no_commit(pgjoust, sim, hook):
    """The second night is on another kernel, and both variants run at half the speed."""
    reference = sim.git("rev-parse", "HEAD").strip()
    for speed in (1, 0.5):
        move_on(sim)
        if speed < 1:
            edit(pgjoust, "UPDATE fact SET value = '2.6.32' WHERE name = 'kernel'")
        matrix = watch(pgjoust, sim, reference=reference, settings={"sim.speed": speed}, turns="off")
        pgjoust("nightly", matrix, "--webhook", hook.url)
    first, second = pgjoust.json("history", "watch")
    assert first["marks"] == "" and second["change_point"] == "" and not hook.notices
    assert second["marks"] == f"kernel change on local, from 2.6.32 to {os.uname().release}; matrix change"


def test_a_change_point_that_fresh_blocks_do_not_repeat_is_no_alarm(pgjoust, sim, hook):
    """On the old kernel, master had been 10% ahead of the reference."""
    matrix = watch(pgjoust, sim, turns="off")
    move_on(sim)
    pgjoust("nightly", matrix)
    edit(pgjoust, "UPDATE fact SET value = '2.6.32' WHERE name = 'kernel'")
    edit(pgjoust, "UPDATE measure SET value = 1.1 * value WHERE trial IN (SELECT key FROM trial WHERE variant = 1)")
    move_on(sim)
    pgjoust("nightly", matrix, "--webhook", hook.url)
    text = " ".join(pgjoust("history", "watch").stdout.split())
    assert re.search("becomes slower .* It coincides with a kernel change .* Not confirmed", text)
    assert kinds(pgjoust)[-1] == "confirm" and not hook.notices


def test_a_reference_that_moves_blames_no_commit(pgjoust, sim, hook):
    sim.git("branch", "stable")
    matrix = watch(pgjoust, sim, reference="stable", turns="off")
    for speed in (120, 120):
        move_on(sim, SPEED_PERCENT=speed)
        pgjoust("nightly", matrix, "--webhook", hook.url)
        sim.git("branch", "-f", "stable")
    last = pgjoust.json("history", "watch")[-1]
    assert (last["change_point"], last["finding"], hook.notices) == ("slower", "dismissed", [])
    assert last["marks"].startswith("move of the reference")


def test_a_name_that_is_taken_is_told_once(pgjoust, sim, hook):
    first, second = watch(pgjoust, sim), watch(pgjoust, sim).rename(pgjoust.folder / "watch.yaml")
    for _ in range(2):
        pgjoust("nightly", first, second, first, "--webhook", hook.url, status=1)
    [notice] = hook.notices
    assert 'has the name "watch" too' in notice["summary"]


@pytest.mark.parametrize("rot, words", [({"SPEED_PERCENT": 101}, "apply to"),
                                        ({"edits": {"src/include/gain.h": "#error gone\n"}}, "build on")])
@pytest.mark.sanitize_memory
def test_a_patch_that_rots_is_told_once_and_master_is_still_watched(pgjoust, sim, hook, rot, words):
    sim.commit({"src/include/gain.h": "\n"})
    patch = sim.patch({S_LOCK: '#include "../../../include/gain.h"\n' + sim.read()}, SPEED_PERCENT=120)
    matrix = watch(pgjoust, sim, variants={"master": {}, "patched": {"patches": [patch]}}, blocks=2)
    pgjoust("nightly", matrix, "--webhook", hook.url)
    rows = pgjoust.json("report")["comparisons"]
    assert [(row["variant"], row["baseline"]) for row in rows] == [("master", "reference"), ("patched", "master")]

    rotten = sim.commit(**rot)
    for outcome, new in (("measured", 1), ("unchanged", 0)):
        [row] = pgjoust.json("nightly", matrix, "--webhook", hook.url, status=1)
        assert (row["outcome"], row["failures"]) == (outcome, new)
    [notice] = hook.notices
    assert notice["kind"] == "patch" and f"patched does not {words} master ({rotten[:12]})" == notice["summary"]
    assert [row["variant"] for row in pgjoust.json("history", "watch")] == ["master", "master", "patched"]

    sim.git("revert", "--no-edit", rotten)
    pgjoust("nightly", matrix)
    assert pgjoust.json("history")[0]["failures"] == 0
    sim.commit(**rot)
    pgjoust("nightly", matrix, "--webhook", hook.url, status=1)
    assert len(hook.notices) == 2


def test_a_patch_whose_gain_master_takes_away(pgjoust, sim, hook):
    """The patch halves the delay, which helps only as long as master does not scale it."""
    patch = sim.patch(MIN_DELAY_USEC=500)
    matrix = watch(pgjoust, sim, reference=None, variants={"master": {}, "patched": {"patches": [patch]}}, turns="off")
    pgjoust("nightly", matrix, "--webhook", hook.url)
    sim.commit({S_LOCK: sim.read().replace("closeness(MIN_DELAY_USEC, 250)", "closeness(1000, 250)")})
    pgjoust("nightly", matrix, "--webhook", hook.url)
    [notice] = hook.notices
    size = re.match(r"patched has lost ground against master by tps \((.*)%\)", notice["summary"])
    assert size and float(size[1]) == pytest.approx(100 * (0.95 ** 3 - 1), abs=1)


def test_a_patch_that_starts_out_slower(pgjoust, sim, hook):
    variants = {"master": {}, "p": {"patches": [sim.patch(SPEED_PERCENT=90)]}}
    matrix = watch(pgjoust, sim, reference=None, variants=variants, turns="off",
                   workloads={"w": {"builtin": "select-only", "sweep": {"over": "sim.speed", "values": [1, 2]}}})
    for _ in range(2):
        pgjoust("nightly", matrix, "--webhook", hook.url)
        move_on(sim)
    [notice] = hook.notices
    assert notice["summary"].startswith("p is slower than master")
    assert "also show a loss in w sim.speed=" in notice["text"]
    assert len(pgjoust.json("report", notice["experiment"])["comparisons"]) == 1


@pytest.mark.sanitize_memory
def test_failures_stop_no_other_matrix_and_refused_notices_wait(pgjoust, sim, hook):
    broken = pgjoust.write("broken.yaml", "nonsense: 1\n")
    crashing = watch(pgjoust, sim, name="crashing", variants={"master": {}, "p": {"settings": {"sim.fault": "crash"}}})
    good = watch(pgjoust, sim, name="good")
    command = ["nightly", broken, crashing, good, "--webhook", pgjoust.write("hook", hook.url + "\n"),
               "--notify", 'test -e open && echo "$PGJOUST_NAME $PGJOUST_KIND $(head -1)" >>told']
    hook.status = 500
    done = pgjoust(*command, "--format", "json", status=1)
    assert [row["outcome"] for row in json.loads(done.stdout)] == ["failed", "measured", "measured"]
    assert "4 notices could not be delivered" in done.stderr and "secret-path" not in done.stderr

    hook.status = 200
    assert "2 notices could not be delivered" in pgjoust(*command, status=1).stderr
    pgjoust.write("open", "")
    for _ in range(2):
        assert "could not be delivered" not in pgjoust(*command, status=1).stderr
    assert [notice["name"] for notice in hook.notices] == ["broken", "crashing"]
    told = (pgjoust.folder / "told").read_text().splitlines()
    assert len(told) == 2 and told[1].startswith('crashing failure pgjoust: crashing: a trial of p ended as "crashed"')

    broken.write_text(good.read_text().replace('"good"', '"mended"'))
    pgjoust("nightly", broken)
    failures = {row["name"]: row["failures"] for row in pgjoust.json("history")}
    assert failures == {"crashing": 1, "good": 0, "mended": 0}


def test_a_master_that_does_not_build_is_told_once(pgjoust, sim, hook):
    matrix = watch(pgjoust, sim)
    for _ in range(2):
        move_on(sim, SPEED_PERCENT="oops")
        pgjoust("nightly", matrix, "--webhook", hook.url, status=1)
    [notice] = hook.notices
    assert 'variant "master" failed to compile' in notice["summary"] and "oops" in notice["detail"]
    assert kinds(pgjoust) == []


def test_a_variant_whose_initdb_fails_is_left_out(pgjoust, sim, hook):
    variants = {"master": {}, "p": {"patches": [sim.patch({"src/bin/initdb": "#!/bin/sh\nexit 1\n"})]}}
    [row] = pgjoust.json("nightly", watch(pgjoust, sim, variants=variants), "--webhook", hook.url, status=1)
    assert row["outcome"] == "measured" and hook.notices[0]["summary"].startswith("p does not make its data on master")
    assert [row["variant"] for row in pgjoust.json("history", "watch")] == ["master"]


@pytest.mark.parametrize("days", [400, -400])
def test_nights_keep_their_order_under_a_wrong_clock(pgjoust, sim, days):
    matrix = watch(pgjoust, sim, turns="off")
    nights = []
    for speed in (100, 100, 80, 80):
        move_on(sim, SPEED_PERCENT=speed)
        nights += pgjoust.json("nightly", matrix)
        if len(nights) == 2:
            edit(pgjoust, f"UPDATE experiment SET created_at = created_at + {days} * 86400 WHERE key = 2")
    assert [night["regressions"] for night in nights] == [0, 0, 1, 0]
    assert pgjoust.json("nightly", matrix)[0]["outcome"] == "unchanged"
    assert [(row["experiment"], row["finding"]) for row in pgjoust.json("history", "watch")] == [
        (night["experiment"], "regression" * night["regressions"]) for night in nights]


def test_the_gate_passes_only_what_was_measured(pgjoust, sim):
    for fault in ("crash", "abort"):
        matrix = watch(pgjoust, sim, name=fault, variants={"master": {}, "p": {"settings": {"sim.fault": fault}}})
        for _ in range(2):
            pgjoust("nightly", matrix, "--fail-on-regression", status=1)
    slow = watch(pgjoust, sim, name="slow", duration="5s")
    assert "not measured in full" in pgjoust("nightly", slow, "--budget", "2s", "--fail-on-regression", status=1).stderr
    pgjoust("cancel", "slow")
    for _ in range(2):
        assert "not measured in full" in pgjoust("nightly", slow, "--fail-on-regression", status=1).stderr


@pytest.mark.sanitize_memory
def test_discord_and_teams_get_bodies_within_their_limits(pgjoust, hook):
    for name, path in (("discord", "api/webhooks/1/x"), ("teams", "workflows/1/triggers/manual/paths/invoke?sig=x")):
        broken = pgjoust.write(f"{name}.yaml", json.dumps({"source": ".", "name": name, "variants": {"a": {}},
                                                           "metric": "é" * 20000}, ensure_ascii=False))
        pgjoust("nightly", broken, "--webhook", f"{hook.url}/{path}", status=1)
    discord, teams = hook.notices
    assert len(discord["text"]) > 20000 and len(discord["content"]) <= 2000
    assert discord["text"].startswith(discord["content"][:-3]) and discord["content"].endswith("é...")
    assert discord["allowed_mentions"] == {"parse": []} and "attachments" not in discord
    [card] = teams["attachments"]
    assert (teams["type"], card["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    assert card["content"]["body"][0]["text"].startswith("pgjoust: teams: ") and len(json.dumps(teams)) < 28000
    assert teams["kind"] == "failure"


def test_nightly_and_bisect_follow_a_moved_repository(pgjoust, sim):
    matrix = watch(pgjoust, sim, settings={"sim.time": 0.1}, turns="off")
    pgjoust("nightly", matrix)
    guilty = move_on(sim, SPEED_PERCENT=80)
    process = pgjoust.start("nightly", matrix)
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial WHERE experiment = 2"))
    process.kill()
    process.wait()
    sim.path.rename(pgjoust.folder / "moved")
    assert pgjoust.json("nightly", matrix, "--repo", "moved")[0]["regressions"] == 1
    assert "--repo" in pgjoust("bisect", "watch", status=2).stderr
    assert pgjoust.json("bisect", "watch", "--repo", "moved")[-1]["commit"] == guilty


def test_the_budget_leaves_work_for_the_next_night(pgjoust, sim):
    slow = watch(pgjoust, sim, name="slow", duration="0.3s")
    other = watch(pgjoust, sim, name="other")
    rows = pgjoust.json("nightly", slow, other, "--budget", "2s")
    assert [row["outcome"] for row in rows] == ["left for next time"] * 2
    assert pgjoust.query("SELECT name, state FROM experiment") == [("slow", "interrupted")]
    move_on(sim)
    pgjoust("nightly", slow, other)
    assert pgjoust.query("SELECT name, state FROM experiment ORDER BY key") == [
        ("slow", "finished"), ("other", "finished"), ("slow", "finished")]


@pytest.mark.sanitize_threads
def test_it_never_overlaps_and_survives_a_cancel_and_a_kill(pgjoust, sim):
    matrices = [watch(pgjoust, sim, name=name, duration="0.25s") for name in ("first", "second")]
    process = pgjoust.start("nightly", *matrices)
    wait_until(lambda: pgjoust.query("SELECT 1 FROM experiment"))
    assert "another nightly is still running" in pgjoust("nightly", *matrices, status=1).stderr
    pgjoust("cancel", "first")
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial WHERE experiment = 2"))
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert [row["outcome"] for row in pgjoust.json("nightly", *matrices)] == ["unchanged", "measured"]
    assert pgjoust.query("SELECT state FROM experiment ORDER BY key") == [("cancelled",), ("finished",)]


@pytest.mark.sanitize_memory
def test_a_tuning_sweep(pgjoust, sim):
    matrix = watch(pgjoust, sim, reference=None, tune={"budget": 40}, turns="off",
                   constants={"delay": {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [250, 1000]}})
    assert [pgjoust.json("nightly", matrix)[0]["outcome"] for _ in range(2)] == ["measured", "unchanged"]
    [row] = pgjoust.json("history", "watch")
    assert row["recommended"] == "delay=250" and row["change_pct"] == pytest.approx(100 * (0.95 ** -4 - 1), abs=1)
    assert "delay=250" in pgjoust("history", "watch").stdout


@pytest.mark.sanitize_memory
def test_names_stay_text(pgjoust, sim):
    matrix = watch(pgjoust, sim, name=f"../{ODD}", settings={"sim.speed": 10})
    move_on(sim, SPEED_PERCENT=25)
    pgjoust("nightly", matrix, "--dashboard", "site", "--notify", 'printf %s "$PGJOUST_NAME" >name')
    assert (pgjoust.folder / "name").read_text() == f"../{ODD}"
    [row] = csv.DictReader(io.StringIO(pgjoust("history", "--format", "csv").stdout))
    assert row["name"] == f"../{ODD}"
    pages = {path.name: path.read_text() for path in (pgjoust.folder / "site").iterdir()}
    assert len(pages) == 4 and all(re.fullmatch(r"[\w-]+\.html", name, re.ASCII) for name in pages)
    assert all("<script" not in page and "&lt;script&gt;" in page for page in pages.values())
    assert set(re.findall(r'href="\./([^"]*)"', "".join(pages.values()))) == set(pages)


def timer_command(pgjoust, sim):
    """The arguments, and those that the timer must give."""
    matrix = watch(pgjoust, sim, name="odd").rename(pgjoust.folder / ODD.replace("/", ""))
    return (["nightly", matrix.name, "--notify", ODD, "--at", "3:05"],
            ["nightly", str(matrix), f"--notify={ODD}", f"--db={pgjoust.folder}/data/pgjoust/results.db"])


@pytest.mark.parametrize("escapes", [r"\\(%)|\\.", r"\\([%\\])|\\."], ids=["cronie", "debian"])
def test_a_cron_line_keeps_its_words(pgjoust, sim, escapes):
    arguments, expected = timer_command(pgjoust, sim)
    line = pgjoust(*arguments, "--timer", "cron").stdout
    [command] = re.findall(r"\A5 3 \* \* \* \S+ (.*) >>\S+/nightly.log 2>&1\n\Z", line)
    assert "%" not in re.sub(r"\\.", "", command)
    command = re.sub(escapes, lambda match: match[1] or match[0], command)
    assert subprocess.check_output(["sh", "-c", f"printf '%s\\n' {command}"], text=True).splitlines() == expected
    assert "line break" in pgjoust(*arguments, "--timer", "cron", "--dashboard", "a\n* * * * * b", status=2).stderr


def test_a_unit_keeps_its_words(pgjoust, sim):
    arguments, expected = timer_command(pgjoust, sim)
    pgjoust(*arguments, "--timer", "systemd", "--dashboard", "/a\nExecStart=b")
    expected.insert(2, "--dashboard=/a\nExecStart=b")
    service = pgjoust.folder / "config/systemd/user/pgjoust-nightly.service"
    [line] = re.findall("(?m)^ExecStart=(.*)", service.read_text())
    words = [word.strip('"') for word in re.findall(r'"(?:\\.|[^"\\])*"|\S+', line)[1:]]
    assert not re.search("[%$]", re.sub(r"%%|\$\$", "", line))
    assert [re.sub(r"\\x(..)|\\(.)|([%$])\3", lambda m: chr(int(m[1], 16)) if m[1] else m[2] or m[3], word)
            for word in words] == expected
    assert "OnCalendar=*-*-* 03:05:00" in service.with_suffix(".timer").read_text()
    assert service.stat().st_mode & 0o077 == 0 and kinds(pgjoust) == []


@pytest.mark.sanitize_memory
def test_bad_input(pgjoust, sim):
    matrix = watch(pgjoust, sim)
    for *arguments, words in [("nightly", matrix, "--budget", "300", "takes a time"),
                              ("nightly", matrix, "--webhook", "ftp://localhost/x", "neither an http"),
                              ("nightly", matrix, "--timer", "at", "neither systemd nor cron"),
                              ("nightly", matrix, "--timer", "cron", "--at", "24:00", "no time of day"),
                              ("nightly", matrix, watch(pgjoust, sim), "--timer", "cron", 'has the name "watch" too'),
                              ("nightly", watch(pgjoust, sim, reference=None), "--timer", "cron", "nothing to compare"),
                              ("nightly", watch(pgjoust, sim, blocks=1), "--timer", "cron", "at least 2 blocks"),
                              ("history", "watch", "no matrix named"),
                              ("history", "--nights", "0", "no whole number")]:
        assert words in pgjoust(*arguments, status=2).stderr


@pytest.mark.xdist_group("browser")
def test_the_dashboard_in_a_browser(pgjoust, sim):
    variants = {"master": {}, "p": {"patches": [sim.patch(FAULT=0)]}}
    matrix = watch(pgjoust, sim, name=ODD, clients=[1, 8], variants=variants, turns="off")
    sim.commit(FAULT='("none")')
    for speed in (100, 100, 70):
        move_on(sim, SPEED_PERCENT=speed)
        pgjoust("nightly", matrix, status=1)
    edit(pgjoust, "UPDATE fact SET value = '<script>' WHERE name = 'kernel' AND experiment = 1")
    pgjoust("history", "--dashboard", "site")
    with Browser() as browser:
        for page in (pgjoust.folder / "site").iterdir():
            if not page.name.startswith("experiment-"):
                browser.check(page)
                assert browser.run("return document.scripts.length") == 0
                text = browser.run("return document.body.textContent")
                assert ODD in text and "p does not apply" in text and "master has lost ground" in text
        browser.open(next((pgjoust.folder / "site").glob("_script*")))
        tips = browser.run("return [...document.querySelectorAll('.large svg title')].map(t => t.textContent)")
        changes = [float(match[1]) for tip in tips if (match := re.fullmatch(r"\S+, \w{10}: (.*)%", tip))]
        assert changes == pytest.approx([0, 0, -30] * 2, abs=1)
