"""The fault campaign: one experiment for each fault, which strikes at a seeded moment.

PGJOUST_FAULTS=200 runs so many with turns and so many without, over every transport that each can befall.
By default each kind runs once.
"""

import contextlib
import itertools
import os
import random
import signal
import statistics
import subprocess
import time

import pytest
from conftest import near, processes_in, wait_until
from servers import AGENT, Wire, output, start_server

BLOCKS = 4
PILOTS = 2
TRIALS = "SELECT key, block, attempt, variant, value FROM trial JOIN measure ON trial = key AND name = 'tps'"
GIVEN = "SELECT text FROM trial JOIN output ON trial = key AND name = 'stderr' WHERE status = 'ok'"


class Disk:
    """A small file system of the test's own."""

    def __init__(self, pgjoust, path):
        path.mkdir(exist_ok=True)
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "test", path], stderr=-1).returncode:
            pytest.skip("filling a disk needs the right to mount one")
        self.filler = path / "filler"
        pgjoust.servers.insert(0, self)

    def fill(self):
        with contextlib.suppress(OSError), self.filler.open("wb", 0) as file:
            while file.write(bytes(1 << 18)):
                pass

    def stop(self):
        output("umount", "--lazy", self.filler.parent)


class Scene:
    """One trial after another, each timed by pgbench."""

    timing: dict[str, object] = {"turns": "off", "settings": {"sim.time": 0.3}}

    def __init__(self, pgjoust, sim, transport, seed):
        self.pgjoust, self.sim, self.transport, self.random = pgjoust, sim, transport, random.Random(seed)
        self.server = start_server(pgjoust, transport)
        self.wire = Wire(pgjoust, self.server) if transport in ("ssh", "http") else self.server
        self.keys = {}
        self.stored = []

    def ledger(self, name):
        path = self.server.work / f"sim.{name}"
        return [float(line) for line in path.read_text().split()] if path.exists() else []

    def start(self):
        variants = {"base": {}, "new": {"patches": [self.sim.patch(SPEED_PERCENT=120)]}}
        hosts = {"box": {**self.wire.host, "stall": "4s", "retry": "2m"}}
        matrix = self.pgjoust.matrix(self.sim, variants=variants, hosts=hosts, blocks=BLOCKS, probes=False,
                                     workloads={"tpcb": {"builtin": "tpcb-like", "scale": 1}},
                                     **self.timing, **self.keys)
        self.process = self.pgjoust.start("run", matrix)

    def await_trial(self, number=None):
        number = number or self.random.randint(1, BLOCKS)
        wait_until(lambda: len(self.ledger("started")) >= number or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        self.stored = self.pgjoust.query(TRIALS)

    def strike(self):
        """Starts the experiment, and returns during a build, a trial or the pause between two."""
        self.start()
        if self.random.random() < 0.25:
            wait_until((self.server.work / "trees").exists)
        else:
            self.await_trial()
        time.sleep(self.random.uniform(0, 0.4))

    def find(self, text):
        """The first of the host's processes that has this in its command line, and no such parent."""
        def eldest():
            found = [pid for pid, command in processes_in(self.server.work).items() if text in command]
            with contextlib.suppress(OSError):
                return [pid for pid in found if int(open(f"/proc/{pid}/stat").read().split()[3]) not in found]
        return wait_until(eldest)[0]

    def log(self):
        return (self.pgjoust.folder / "log").read_text()

    def resume(self, status):
        assert self.process.wait(60) == status, self.log()
        [(experiment,)] = self.pgjoust.query("SELECT id FROM experiment")
        self.process = self.pgjoust.start("resume", experiment)

    def check(self, unfinished=1, crashed=0):
        """`unfinished` is how many trials the fault may have caught between pgbench's end and the job's."""
        query = self.pgjoust.query
        assert self.process.wait(120) == 0, self.log()
        assert query("PRAGMA integrity_check") == [("ok",)] and not query("PRAGMA foreign_key_check")
        assert query("SELECT state FROM experiment") == [("finished",)]
        trials, measured = query(TRIALS), self.ledger("finished")
        rates = {trial[-1] for trial in trials}
        assert set(self.stored) <= set(trials) and len(rates) == len(trials) and rates <= set(measured)
        assert len(measured) - len(rates) <= unfinished, self.log()
        assert len(query("SELECT * FROM trial WHERE status <> 'ok'")) <= crashed, self.log()
        pairs = query("SELECT max(tps) / min(tps) FROM result GROUP BY block HAVING count(*) = 2")
        assert len(pairs) >= BLOCKS - crashed and all(1.17 < ratio < 1.23 for ratio, in pairs)
        wait_until(lambda: not processes_in(self.server.work), 20)


class SceneInTurns(Scene):
    """Each fault strikes while some of a block's processes are stopped."""

    timing = {"turns": "50ms", "duration": "0.4s"}

    def await_trial(self, number=None):
        def is_stopped(pid):
            with contextlib.suppress(OSError):
                return open(f"/proc/{pid}/stat").read().split()[2] == "T"

        super().await_trial(PILOTS + 2 * self.random.randint(1, BLOCKS - 1))
        wait_until(lambda: any(map(is_stopped, processes_in(self.server.work))))

    def strike(self):
        self.start()
        self.await_trial()
        time.sleep(self.random.uniform(0, 0.3))

    def check(self, unfinished=1, crashed=0):
        """`unfinished` counts blocks, since a job has both trials of one."""
        query = self.pgjoust.query
        assert self.process.wait(120) == 0, self.log()
        assert query("PRAGMA integrity_check") == [("ok",)] and not query("PRAGMA foreign_key_check")
        assert query("SELECT state FROM experiment") == [("finished",)]
        trials, measured = query(TRIALS), self.ledger("finished")[PILOTS:]
        given = [float(text.split()[-1]) for text, in query(GIVEN)]
        assert set(self.stored) <= set(trials) and len(set(given)) == len(given) == len(trials)
        assert set(given) <= set(measured) and len(measured) - len(given) <= 2 * unfinished, self.log()
        assert 2 * BLOCKS - crashed <= len(query("SELECT * FROM result")) <= 2 * BLOCKS
        ratios = query("SELECT max(tps) / min(tps) FROM result GROUP BY block HAVING count(*) = 2")
        assert 100 * statistics.median(ratio for ratio, in ratios) - 100 == near(20)
        assert len(query("SELECT * FROM trial WHERE status <> 'ok'")) <= crashed, self.log()
        pairs = query("SELECT count(DISTINCT ended_at) FROM result JOIN trial ON trial = key GROUP BY result.block "
                      "HAVING count(*) = 2")
        assert len(pairs) >= BLOCKS - crashed and set(pairs) == {(1,)}
        wait_until(lambda: not processes_in(self.server.work), 20)


def kill_pgjoust(scene):
    scene.strike()
    scene.process.kill()
    scene.resume(-signal.SIGKILL)
    scene.check()


def interrupt_pgjoust(scene):
    scene.strike()
    scene.process.send_signal(signal.SIGINT)
    scene.resume(130)
    scene.check()


def kill_agent(scene):
    scene.strike()
    os.kill(scene.find("pgjoust-agent stdio"), signal.SIGKILL)
    scene.check()


def kill_daemon(scene):
    """sshd with its sessions, or the HTTP front."""
    scene.strike()
    daemon = scene.server.daemons.pop()
    sessions = output("pgrep", "-P", daemon.pid).split() if scene.transport == "ssh" else []
    for pid in [daemon.pid, *map(int, sessions)]:
        os.kill(pid, signal.SIGKILL)
    daemon.wait()
    time.sleep(scene.random.uniform(0, 1.5))
    scene.server.start()
    scene.check()


def cancel_slurm_job(scene):
    scene.strike()
    scene.server.run("scancel", "--name=pgjoust")
    scene.check()


def kill_server(scene):
    scene.start()
    scene.await_trial()
    with contextlib.suppress(ProcessLookupError):
        os.kill(scene.find("bin/postgres"), signal.SIGKILL)
    scene.check(crashed=1)


def cut_link(scene):
    scene.strike()
    scene.wire.cut()
    scene.check()


def stall_link(scene):
    """The trial that runs meanwhile ends unheard, and must be fetched."""
    scene.strike()
    scene.wire.stall()
    scene.check(unfinished=0)
    assert "no answer for 4" in scene.log()


def truncate_upload(scene):
    scene.sim.commit({"doc/large": scene.random.randbytes(600_000).hex()})
    scene.wire.cut_at = scene.random.randint(5_000, 600_000)
    scene.start()
    scene.check(unfinished=0)
    assert scene.wire.cut_at is None


def print_banner(scene):
    scene.strike()
    with open(f"/proc/{scene.find('pgjoust-agent stdio')}/fd/1", "w") as stream:
        stream.write("Broadcast message: the system will not go down.\n")
    scene.check()
    assert "foreign text" in scene.log() or "damaged" in scene.log()


def swap_agent(scene):
    """Over ssh pgjoust installs its own again. An HTTP agent is not its to replace."""
    scene.strike()
    [program] = scene.server.folder.glob("**/pgjoust-agent")
    program.unlink()
    program.write_text("#!/bin/sh\necho pgjoust-agent speaks protocol 99\ncat\n")
    program.chmod(0o755)
    agent = scene.find("pgjoust-agent stdio") if scene.transport == "http" else None
    scene.wire.cut()
    if agent:
        # Its session may have ended with the link.
        with contextlib.suppress(ProcessLookupError):
            os.kill(agent, signal.SIGTERM)
        scene.process.wait(60)
        assert "the agent speaks protocol 99" in scene.log()
        program.unlink()
        program.symlink_to(AGENT)
        scene.resume(1)
    scene.check()


def fill_hosts_disk(scene):
    disk = Disk(scene.pgjoust, scene.server.work)
    (scene.server.work / "CACHEDIR.TAG").touch()
    os.chmod(scene.server.work, 0o755)
    scene.strike()
    disk.fill()
    wait_until(lambda: "No space left" in scene.log() or "is full" in scene.log() or scene.process.poll() is not None)
    time.sleep(scene.random.uniform(0, 2))
    disk.filler.unlink()
    scene.check()


def fill_databases_disk(scene):
    disk = Disk(scene.pgjoust, scene.pgjoust.folder / "data")
    scene.strike()
    disk.fill()
    scene.process.wait(60)
    assert "full" in scene.log() or "No space left" in scene.log()
    disk.filler.unlink()
    scene.resume(1)
    scene.check(unfinished=0)


EVERY = ["local", "ssh", "http", "slurm"]
FAULTS = {
    kill_pgjoust: ["http", "ssh", "slurm", "local"],
    interrupt_pgjoust: EVERY,
    kill_agent: EVERY,
    kill_daemon: ["ssh", "http"],
    cancel_slurm_job: ["slurm"],
    kill_server: EVERY,
    cut_link: ["ssh", "http"],
    stall_link: ["ssh", "http"],
    truncate_upload: ["http", "ssh"],
    print_banner: ["ssh"],
    swap_agent: ["http", "ssh"],
    fill_hosts_disk: EVERY,
    fill_databases_disk: EVERY,
}


IN_TURNS = {fault: FAULTS[fault][::-1] for fault in (kill_pgjoust, interrupt_pgjoust, kill_agent, kill_daemon,
                                                     cancel_slurm_job, kill_server, cut_link, stall_link)}


def campaign(faults):
    count = int(os.environ.get("PGJOUST_FAULTS", len(faults)))
    for seed, fault in zip(range(count), itertools.cycle(faults)):
        transport = faults[fault][seed // len(faults) % len(faults[fault])]
        yield pytest.param(fault, transport, seed, id=f"{fault.__name__}-{transport}-{seed}")


@pytest.mark.parametrize("fault, transport, seed", list(campaign(FAULTS)))
def test_an_experiment_survives(pgjoust, sim, fault, transport, seed):
    fault(Scene(pgjoust, sim, transport, seed))


@pytest.mark.parametrize("fault, transport, seed", list(campaign(IN_TURNS)))
def test_an_experiment_survives_in_the_middle_of_a_turn(pgjoust, sim, fault, transport, seed):
    fault(SceneInTurns(pgjoust, sim, transport, seed))


@pytest.mark.parametrize("max_gap, attempts", [("1s", [1, 2, 1, 1]), ("10m", [1, 1, 1, 1])])
def test_a_block_that_a_long_gap_broke_is_measured_again_whole(pgjoust, sim, max_gap, attempts):
    scene = Scene(pgjoust, sim, "http", 1)
    scene.keys = {"max_gap": max_gap}
    scene.start()
    scene.await_trial(3)
    scene.wire.stall()
    scene.check(unfinished=0)
    assert [attempt for attempt, in pgjoust.query("SELECT attempt FROM block ORDER BY number")] == attempts
