"""What harness/client promises, checked in the same way over every transport."""

import hashlib
import random
import re
import signal
import time

import pytest
from agents import Client, Refused
from conftest import processes_in, wait_until
from servers import SERVERS, start_server


@pytest.fixture(params=SERVERS)
def server(request, pgjoust):
    return start_server(pgjoust, request.param)


def test_blobs_and_jobs(pgjoust, server, sim):
    client = Client(pgjoust, server.host)
    assert client("connect")["work"] == str(server.work)
    with pytest.raises(Refused, match="failed: the host's lock is needed"):
        client.upload(b"early")
    client("lock", "a test", "token")

    # Every byte value, and what a terminal or ssh's escape would eat.
    for content in (b"", b"\n~.\r\n\x03\x04\x00", random.Random(1).randbytes(1_000_000)):
        blob = client.upload(content)
        assert blob == hashlib.sha256(content).hexdigest()
        assert (server.work / "blobs" / blob).read_bytes() == content
    before = client("sent")
    client.upload(content)
    assert client("sent") - before < 200

    with pytest.raises(Refused, match='failed: unknown kind of job "dance"'):
        client.job("dance")
    with pytest.raises(Refused, match="failed: a valid id is needed"):
        client("find", "../lock")
    trial = client.prepare(sim)
    with pytest.raises(Refused, match="transient: data set gone is damaged, or no longer in the cache"):
        client.trial(**{**trial, "data": "gone"})
    with pytest.raises(Refused, match="failed: a request of .* is larger than the agent's limit"):
        client.trial(scripts="x" * (9 << 20), **trial)

    job = client.start_trial(settings="sim.noise=0", **trial)
    result = client.receive()
    assert "tps = 2000.000000" in result["output"]
    assert abs(int(result["ended_at"]) - time.time()) < 600

    # The result outlives the session, and asking again measures nothing.
    client.open()
    time.sleep(1)
    for again in (client("find", job), client("run", job, "block")):
        assert int(again["age"]) >= 1 and {**again, "age": result["age"]} == result
    assert len((server.work / "sim.finished").read_text().split()) == 1
    client("forget", job)
    assert client("find", job) == {}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_a_server_that_hangs_ends_with_its_client(pgjoust, server, sim, ending):
    client = Client(pgjoust, {**server.host, "stall": 3 if ending == signal.SIGKILL else 30}).open()
    job = client.start_trial(settings="sim.fault=hang", **client.prepare(sim))
    wait_until((server.work / "sim.started").exists)
    assert any(re.match(r"\S*/postgres ", command) for command in processes_in(server.work).values())
    client.process.send_signal(ending)
    if ending == signal.SIGINT:
        with pytest.raises(Refused, match="interrupted"):
            client.receive()
        client("close")
    wait_until(lambda: not processes_in(server.work), 25)
    assert Client(pgjoust, server.host).open()("find", job) == {}


def test_a_session_outlasts_silence_and_a_long_job(pgjoust, server, sim):
    client = Client(pgjoust, {**server.host, "stall": 3}).open()
    trial = client.prepare(sim)
    time.sleep(6.5)
    assert client.trial(settings="sim.time=4", **trial)["status"] == "ok"


def test_a_second_client_waits_and_is_told_why(pgjoust, server):
    first = Client(pgjoust, server.host).open("experiment one")
    second = Client(pgjoust, server.host)
    if server.host["url"].startswith("slurm"):
        second.send("connect")
        second.receive("waiting in Slurm's queue")
    else:
        second("connect")
        second.send("lock", "experiment two", "two")
        second.receive("waiting for the host's lock, which is held by experiment one")
    first.upload(b"still mine")
    first("close")
    second.receive()
    second("lock", "experiment two", "two")
    assert second.upload(b"now mine")
