"""Whole experiments on other hosts: each transport, pools, the lock, cancel and doctor."""

import random
import signal

import pytest
from conftest import STEADY, near, processes_in, wait_until
from servers import SERVERS, Wire, make_certificate, start_pool, start_server


def comparison(pgjoust, sim, hosts, **keys):
    variants = {"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=200)]}}
    return pgjoust.matrix(sim, variants=variants, hosts=hosts, **keys)


def log(pgjoust, name="log"):
    return (pgjoust.folder / name).read_text()


def trials(pgjoust):
    return len(pgjoust.query("SELECT * FROM trial"))


@pytest.mark.sanitize_memory
def test_real_postgres_is_compared_over_every_transport(pgjoust, real):
    servers = {name: start_server(pgjoust, name, name) for name in SERVERS}
    # Each commit sleeps for 0.1 s: no noise hides that.
    variants = {"base": {}, "slow": {"patches": [real.patch(COMMIT_DELAY_USEC=100000)]}}
    matrix = pgjoust.matrix(real, variants=variants, hosts={name: server.host for name, server in servers.items()},
                            settings={"fsync": "on", "shared_buffers": "16MB"}, blocks=2, turns="off")
    done = pgjoust("run", matrix)
    rows = pgjoust.json("report")["comparisons"]
    assert sorted(row["host"] for row in rows) == sorted(SERVERS)
    assert all(row["n"] == 2 and row["change_pct"] < -50 for row in rows), done.stdout
    assert all(3 < row["variant_mean"] <= 10 for row in rows), done.stdout

    token = servers["http"].token
    assert token not in done.stdout + done.stderr + servers["http"].log.read_text()
    for path in [*(pgjoust.folder / "data").rglob("*"), *(servers["http"].work / "tmp").rglob("*")]:
        assert not path.is_file() or token.encode() not in path.read_bytes()


def test_a_second_variant_sends_only_what_differs(pgjoust, sim):
    sim.commit({"doc/large": random.Random(1).randbytes(1_000_000).hex()})
    wire = Wire(pgjoust, start_server(pgjoust, "ssh"))
    pgjoust("run", pgjoust.matrix(sim, hosts={"box": wire.host}, blocks=1))
    first = wire.sent
    pgjoust("run", comparison(pgjoust, sim, {"box": wire.host}, blocks=1))
    assert first > 1_000_000 and wire.sent - first < 50_000


@pytest.mark.sanitize_memory
@pytest.mark.sanitize_threads
def test_a_pool_shares_blocks_and_takes_over_from_a_lost_host(pgjoust, sim):
    members, host = start_pool(pgjoust, 3)
    process = pgjoust.start("run", comparison(pgjoust, sim, {"pool": host}, blocks=12, duration="0.4s"))
    wait_until(lambda: all((member.work / "sim.finished").exists() for member in members))
    members[0].stop()
    assert process.wait(120) == 0, log(pgjoust)
    blocks = pgjoust.query("SELECT min(machine), max(machine), count(*) FROM result JOIN trial ON trial = key "
                           "GROUP BY result.block")
    assert len(blocks) == 12 and all(first == last and count == 2 for first, last, count in blocks)
    assert len({machine for machine, _, _ in blocks}) >= 2
    assert pgjoust("report").stdout.count("Host: ") == 1


def test_calling_back_a_pools_queued_member_is_no_interrupt(pgjoust, sim):
    pool = {"url": ["local", start_server(pgjoust, "slurm").host["url"]], "srun": ["--begin=now+1hour"]}
    pgjoust("run", comparison(pgjoust, sim, {"pool": pool}))
    pgjoust("run", comparison(pgjoust, sim, {"pool": pool, "wrong": {"url": "local", "work": sim.path}}), status=1)
    assert pgjoust.query("SELECT state FROM experiment ORDER BY key") == [("finished",), ("failed",)]


@pytest.mark.sanitize_threads
def test_a_host_that_fails_stops_no_other(pgjoust, sim):
    lost = start_server(pgjoust, "ssh")
    lost.stop()
    done = pgjoust("run", comparison(pgjoust, sim, {"lost": {**lost.host, "retry": "2s"}, "here": "local"}), status=1)
    assert "Connection refused" in done.stderr
    rows = pgjoust.json("report")["comparisons"]
    assert [(row["host"], row["verdict"]) for row in rows if row["n"]] == [("here", "faster")]
    lost.start()
    pgjoust("resume", pgjoust.query("SELECT id FROM experiment")[0][0])
    assert [row["verdict"] for row in pgjoust.json("report")["comparisons"]] == ["faster", "faster"]


@pytest.mark.parametrize("wrong, message", [("token", "the agent refused the token"),
                                            ("certificate", "certificate is not trusted"),
                                            ("host key", "ssh key has changed")])
def test_a_refusal_is_not_tried_again(pgjoust, sim, wrong, message):
    server = start_server(pgjoust, "ssh" if wrong == "host key" else "http")
    wire = Wire(pgjoust, server)
    if wrong == "token":
        wire.host["token_file"] = pgjoust.write("wrong", "x" * 32)
    elif wrong == "certificate":
        wire.host["pin"] = make_certificate(pgjoust.folder, "other")[2]
    else:
        (server.folder / "known_hosts").write_text("box " + (server.folder / "user_key.pub").read_text())
    assert message in pgjoust("run", pgjoust.matrix(sim, hosts={"box": wire.host}), status=1).stderr
    assert wire.connections == 1


def test_an_oversized_request_is_not_tried_again(pgjoust, sim):
    wire = Wire(pgjoust, start_server(pgjoust, "http"))
    workload = {"builtin": "select-only", "setup": pgjoust.write("setup.sql", "SELECT 1;\n" * 900_000)}
    matrix = pgjoust.matrix(sim, hosts={"box": wire.host}, workloads={"large": workload})
    assert "larger than the agent's limit" in pgjoust("run", matrix, status=1).stderr
    assert wire.connections == 1


@pytest.mark.sanitize_threads
def test_report_lock_and_cancel_while_an_experiment_runs(pgjoust, sim):
    server = start_server(pgjoust, "ssh")
    first = pgjoust.start("run", comparison(pgjoust, sim, {"box": server.host}, blocks=500, duration=STEADY))
    wait_until(lambda: trials(pgjoust) >= 8)
    [(experiment,)] = pgjoust.query("SELECT id FROM experiment")
    assert pgjoust.json("report", experiment)["comparisons"][0]["change_pct"] == near(100)
    assert "running" in pgjoust("resume", experiment, status=None).stderr

    second = pgjoust.start("run", comparison(pgjoust, sim, {"box": server.host}), log="second")
    wait_until(lambda: "waiting for the host's lock" in log(pgjoust, "second"))
    assert experiment in log(pgjoust, "second")
    pgjoust("cancel", experiment)
    assert first.wait(30) != 0 and second.wait(60) == 0
    assert pgjoust.query("SELECT state FROM experiment ORDER BY key") == [("cancelled",), ("finished",)]
    assert not processes_in(server.work)


def test_a_wait_in_slurms_queue_is_shown_and_can_be_interrupted(pgjoust, sim):
    server = start_server(pgjoust, "slurm")
    process = pgjoust.start("run", pgjoust.matrix(sim, hosts={"node": {**server.host, "srun": ["--begin=now+1hour"]}}))
    wait_until(lambda: "waiting in Slurm's queue" in log(pgjoust))
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    wait_until(lambda: not server.run("squeue", "-h"), 20)


def test_doctor_names_what_a_host_lacks_and_the_remedy(pgjoust, sim):
    server = start_server(pgjoust, "ssh")
    server.restrict_tools("uname", "mkdir", "rm", "head", "wc", "chmod", "mv", "cc", "make", "perl", "tar", "gzip")
    server.login.write_text(server.login.read_text() + "\nulimit -n 256")
    matrix = pgjoust.matrix(sim, hosts={"box": server.host})
    report = " ".join(pgjoust("doctor", "box", "--matrix", matrix, status=1).stdout.split())
    for text in ("lacks bison, flex", "sudo apt-get install bison flex", "open files warning 256", "limits.conf"):
        assert text in report
    assert "sudo apt-get install bison flex" in pgjoust("run", matrix, status=1).stderr


def test_a_hosts_cache_is_trimmed_to_its_limit(pgjoust, sim):
    for speed in (110, 120):
        sim.commit(SPEED_PERCENT=speed)
        pgjoust("run", pgjoust.matrix(sim, hosts={"here": {"url": "local", "cache_limit": "1kB"}}, blocks=1))
    assert len(list((pgjoust.work / "installs").iterdir())) == 1
