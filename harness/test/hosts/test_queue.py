"""Sharing a host: the order of those who wait for its lock, and what the wait costs them."""

import contextlib
import fcntl
import os
import re
import signal
from pathlib import Path

import pytest
from agents import Client
from conftest import processes_in, wait_until
from counted import WORKLOADS, count_work, touch
from servers import HttpAgent, start_server


def local(pgjoust, name):
    """A client with a work folder of its own."""
    return Client(pgjoust, {"url": "local", "work": f"{pgjoust.folder}/{name}"})


def holder(pgjoust):
    return Path(pgjoust.env["PGJOUST_LOCK"]).read_text()


def log(pgjoust):
    return (pgjoust.folder / "log").read_text()


def seconds_waited(pgjoust):
    """By the reminders in the log."""
    found = re.findall(r"waiting for its turn; place \d in the queue, (\d+)s so far", log(pgjoust))
    return max(map(int, found), default=0)


@contextlib.contextmanager
def held_without_queueing(pgjoust, text=b"someone else"):
    """Holds the lock as an agent of an earlier release does."""
    with open(pgjoust.env["PGJOUST_LOCK"], "ab", buffering=0) as file:
        os.fchmod(file.fileno(), 0o666)
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.truncate(0)
        file.write(text)
        yield


@pytest.mark.sanitize_memory
def test_first_come_first_served_over_any_transport(pgjoust):
    ssh, web = start_server(pgjoust, "ssh"), HttpAgent(pgjoust, "web")
    pgjoust.env["PGJOUST_LOCK"] = web.env["PGJOUST_LOCK"] = ssh.env["PGJOUST_LOCK"]
    web.start()
    sweep = local(pgjoust, "sweep").open("sweep")
    pgjoust.env["PGJOUST_USER"] = "daemon"  # another user, if the tests run as root
    waiters = {"ssh": Client(pgjoust, ssh.host).queue("ssh", 1), "web": Client(pgjoust, web.host).queue("web", 2),
               "local": local(pgjoust, "other").queue("local", 3)}
    assert waiters["web"].notices == ["host: waiting for the host's lock, which is held by sweep; place 2 in the queue"]

    sweep("connect")
    sweep.send("lock", "sweep again", "sweep again")
    for place, (name, waiter) in zip((3, 2, 1), waiters.items()):
        waiter.receive()
        assert holder(pgjoust) == name
        sweep.receive(f"held by {name}; place {place} in the queue")
        waiter("close")
    sweep.receive()
    assert holder(pgjoust) == "sweep again"


def test_a_killed_waiter_leaves_the_queue(pgjoust, client):
    first, second = local(pgjoust, "first").queue("first", 1), local(pgjoust, "second").queue("second", 2)
    first.process.kill()
    wait_until(lambda: not processes_in(pgjoust.folder / "first"))
    [told] = local(pgjoust, "third").queue("third", 2).notices
    assert "place 2" in told
    second.receive("place 1 in the queue")
    client("close")
    second.receive()
    assert holder(pgjoust) == "second"


def test_stopped_waiters_are_passed_over_and_keep_their_places(pgjoust, client):
    """One's client is stopped, as by Ctrl-Z, and another's agent."""
    first, second, third, last = (local(pgjoust, name).queue(name, place + 1)
                                  for place, name in enumerate(["first", "second", "third", "last"]))
    stopped = [first.process.pid, *processes_in(pgjoust.folder / "second")]
    for pid in stopped:
        os.kill(pid, signal.SIGSTOP)
    try:
        client("close")
        third.receive()
        last.receive("held by third; place 1 in the queue")
    finally:
        for pid in stopped:
            os.kill(pid, signal.SIGCONT)
    last.receive("place 3 in the queue")
    third("close")
    first.receive()
    second.receive("held by first; place 1 in the queue")


@pytest.mark.sanitize_memory
def test_an_agent_that_does_not_queue_excludes_and_is_excluded(pgjoust):
    with held_without_queueing(pgjoust, b"\x1b[2J\xff" + b"x" * 10000 + b"\npgjoust: error: forged"):
        waiter = local(pgjoust, "waiter").queue("waiter", 1)
        [notice] = waiter.notices
        assert notice.isprintable() and len(notice) < 400 and "xxx; place 1" in notice
    waiter.receive()
    with pytest.raises(BlockingIOError), held_without_queueing(pgjoust):
        pass


def test_the_order_outlasts_the_queues_file(pgjoust, client):
    first, second = local(pgjoust, "first").queue("first", 1), local(pgjoust, "second").queue("second", 2)
    os.unlink(pgjoust.env["PGJOUST_LOCK"] + ".queue")
    local(pgjoust, "third").queue("third", 3)
    client("close")
    first.receive()
    second.receive("held by first; place 1 in the queue")


def test_a_link_in_place_of_the_queues_file_is_not_followed(pgjoust):
    os.symlink(pgjoust.folder / "target", pgjoust.env["PGJOUST_LOCK"] + ".queue")
    first, second = local(pgjoust, "first").open("first"), local(pgjoust, "second")
    second("connect")
    second.send("lock", "second", "second")
    assert second.receive("waiting").endswith("held by first")
    first("close")
    second.receive()
    assert not (pgjoust.folder / "target").exists()


@pytest.mark.sanitize_threads
@pytest.mark.parametrize("command", ["nightly", "commitfest"])
def test_a_wait_is_taken_from_no_budget(pgjoust, sim, command):
    pgjoust.env["PGJOUST_PROGRESS"] = "200ms"
    if command == "nightly":
        hosts = {name: {"url": "local", "work": f"{pgjoust.folder}/{name}"} for name in ("a", "b")}
        arguments = [pgjoust.matrix(sim, hosts=hosts)]
    else:
        count_work(sim)
        sim.entry(1, "v1 - An entry", touch(sim, "read"))
        arguments = ["--matrix", pgjoust.matrix(sim, variants=None, workloads=WORKLOADS)]
    with held_without_queueing(pgjoust):
        # On a busy machine, a short budget can be spent before the wait begins.
        for budget in (1, 5, 25):
            process = pgjoust.start(command, *arguments, "--budget", f"{budget}s")
            wait_until(lambda: process.poll() is not None or "waiting for the host's lock" in log(pgjoust))
            if "waiting for the host's lock" in log(pgjoust):
                break
        wait_until(lambda: process.poll() is not None or seconds_waited(pgjoust) > budget)
        assert process.poll() is None, log(pgjoust)
        process.terminate()
        process.wait(60)


def test_a_wait_is_not_taken_from_the_time_to_try_again(pgjoust, sim):
    pgjoust.env["PGJOUST_PROGRESS"] = "200ms"
    with held_without_queueing(pgjoust):
        process = pgjoust.start("run", pgjoust.matrix(sim, hosts={"box": {"url": "local", "retry": "4s"}}, blocks=1))
        for waited in (0, 4):
            wait_until(lambda: "waiting for the host's lock" in log(pgjoust) and seconds_waited(pgjoust) >= waited)
            [agent] = processes_in(pgjoust.work)
            os.truncate(pgjoust.folder / "log", 0)
            os.kill(agent, signal.SIGKILL)
    assert process.wait(120) == 0, log(pgjoust)


@pytest.mark.sanitize_threads
def test_a_log_is_reminded_of_a_long_build(pgjoust, sim):
    gate = pgjoust.folder / "gate"
    sim.commit({"configure": sim.read("configure") + f"until [ -e {gate} ]; do sleep 0.05; done\n"})
    pgjoust.env["PGJOUST_PROGRESS"] = "300ms"
    process = pgjoust.start("run", pgjoust.matrix(sim, blocks=1))
    wait_until(lambda: re.search(r"(?m)^pgjoust: \[\w+ left\] local: building base \(.+\), \d+s so far$", log(pgjoust)))
    gate.touch()
    assert process.wait(120) == 0 and "\r" not in log(pgjoust)

    pgjoust.env["PGJOUST_PROGRESS"] = "1h"
    assert "building" not in pgjoust("run", pgjoust.matrix(sim, blocks=1)).stderr
    pgjoust.env["PGJOUST_PROGRESS"] = "often"
    assert "warning: $PGJOUST_PROGRESS is ignored" in pgjoust("list").stderr
