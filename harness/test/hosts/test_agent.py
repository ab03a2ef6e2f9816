"""The agent's jobs, its folder and its portability, through harness/client."""

import contextlib
import io
import os
import re
import signal
import subprocess
import tarfile
import time

import pytest
from agents import Client, Refused, frame, unframe
from conftest import ROOT, processes_in, wait_until
from servers import AGENT, output, start_server


def tps(result):
    return float(re.findall(r"^tps = (\S+)", result["output"], re.M)[0])


@pytest.fixture
def raw(pgjoust):
    """An agent that has greeted."""
    agent = subprocess.Popen([AGENT, "stdio"], env=pgjoust.env, stdin=-1, stdout=-1, stderr=-1, bufsize=0)
    pgjoust.started.append(agent)
    assert agent.stdout and agent.stdout.readline() + agent.stdout.readline() == b"\npgjoust-agent speaks protocol 2\n"
    return agent


def ask(agent, **fields):
    agent.stdin.write(frame(**fields))
    return unframe(agent.stdout)


@pytest.mark.sanitize_memory
def test_what_a_variant_does_wrong_is_a_result(pgjoust, client, sim):
    trial = client.prepare(sim)
    for fault, status in {"crash": "crashed", "abort": "aborted", "hang": "hung", "start": "not-started"}.items():
        limit = 2 if fault == "hang" else 60
        assert client.trial(settings=f"sim.fault={fault}", limit=limit, **trial)["status"] == status
        assert not any("postgres" in command for command in processes_in(pgjoust.work).values())
    sim.commit(SPEED_PERCENT="undeclared")
    failed = client.build(sim)
    assert (failed["status"], failed["step"]) == ("failed", "compile") and "undeclared" in failed["first_error"]


@pytest.mark.parametrize("victim", ["agent", "supervisor", "both"])
@pytest.mark.sanitize_memory
def test_killing_the_agent_leaves_no_server_for_the_next_trial(pgjoust, client, real, victim):
    trial = client.prepare(real)
    client.start_trial(arguments="-T100 -c2", **trial)
    wait_until(lambda: any("[local]" in command for command in processes_in(pgjoust.work).values()))
    agent = output("pgrep", "-P", client.process.pid).split()[0]
    supervisor = output("pgrep", "-P", agent.decode()).split()[0]
    victims = [int(pid) for pid in {"agent": [agent], "supervisor": [supervisor]}.get(victim, [agent, supervisor])]
    for signal_number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in victims:
            os.kill(pid, signal_number)
    with pytest.raises(Refused, match="^transient"):
        client.receive()
    if victim == "both":
        client.open()
    wait_until(lambda: not any(re.search("postgres|pgbench", line) for line in processes_in(pgjoust.work).values()), 20)
    assert client.open().trial(arguments="-t1", **trial)["status"] == "ok"


def test_a_shutdown_of_the_host_is_not_blamed_on_the_variant(pgjoust, client, sim):
    job = client.start_trial(settings="sim.time=100", **client.prepare(sim))
    wait_until((pgjoust.work / "sim.started").exists)
    # As Slurm and systemd do, in the worst order: the load first.
    for pid, _ in sorted(processes_in(pgjoust.work).items(), key=lambda item: "pgjoust-agent" in item[1]):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
        time.sleep(0.03)
    with pytest.raises(Refused, match="^transient"):
        client.receive()
    assert client.open()("find", job) == {}


@pytest.mark.sanitize_memory
def test_the_cache_is_trimmed_oldest_first_and_spares_what_is_in_use(pgjoust, client):
    blobs = [client.upload(bytes([number]) * (1 << 20)) for number in range(4)]
    for age, blob in enumerate(blobs):
        os.utime(pgjoust.work / "blobs" / blob, (1000 - age, 1000 - age))
    client.open().upload(bytes([3]) * (1 << 20))
    client.job("clean", limit_mb=2)
    assert set(os.listdir(pgjoust.work / "blobs")) == {blobs[0], blobs[3]}
    client.job("clean", limit_mb=0)
    assert os.listdir(pgjoust.work / "blobs") == [blobs[3]]


@pytest.mark.sanitize_memory
def test_an_archive_cannot_write_outside_its_folder(pgjoust, client):
    target = pgjoust.folder / "escaped"
    members = [(str(target), tarfile.REGTYPE), ("../" * 5 + "escaped", tarfile.REGTYPE), ("link", tarfile.SYMTYPE),
               ("link", tarfile.LNKTYPE), ("pipe", tarfile.FIFOTYPE)]
    for name, kind in members:
        member, content = tarfile.TarInfo(name), io.BytesIO()
        member.type, member.linkname = kind, str(target)
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            archive.addfile(member)
        blob = client.upload(content.getvalue())
        with pytest.raises(Refused, match="refused an archive that could write outside its folder"):
            client.job("build", tree="t", base="b", base_blob=blob, overlay_blob=blob)
    assert not target.exists()


def test_a_folder_with_other_files_is_not_taken_over(pgjoust):
    (pgjoust.folder / "home/data").mkdir()
    with pytest.raises(Refused, match="failed: .*/home already holds other files"):
        Client(pgjoust, {"url": "local", "work": "~/"})("connect")
    assert os.listdir(pgjoust.folder / "home") == ["data"]


@pytest.mark.sanitize_memory
def test_a_damaged_upload_is_no_blob(raw):
    assert ask(raw, op="lock") == {}
    assert "damaged" in ask(raw, op="blob.put", id="0" * 64, size=3, offset=0, data="abc")["fault"]
    assert ask(raw, op="blob.put", id="0" * 64, size=3, offset=2, data="abc")["fault"] == "malformed blob.put"
    assert "limit of 2 GiB" in ask(raw, op="blob.put", id="0" * 64, size=3 << 30, offset=0, data="a")["fault"]
    assert ask(raw, op="blob.has", id="0" * 64) == {"has": "0"}
    assert ask(raw, op="sing") == {"fault": 'unknown request "sing"', "code": "2"}


@pytest.mark.parametrize("noise", [b"You have new mail.\n", frame(op="ping")[:-1] + b"G", b"PGJF\xff\0\0\0\0\0\0\0"],
                         ids=["text", "checksum", "size"])
@pytest.mark.sanitize_memory
def test_a_bad_frame_ends_the_session(raw, noise):
    raw.stdin.write(noise)
    assert raw.wait(30) == 1
    assert raw.stdout.read() == b"" and raw.stderr.read().startswith(b"pgjoust-agent: error: ")


@pytest.mark.parametrize("compiler, runner, arch", [
    (["cc", "-DPGJOUST_PORTABLE"], "", os.uname().machine),
    (["aarch64-linux-gnu-gcc", "-static"], "qemu-aarch64", "aarch64"),
], ids=["without-linux", "aarch64"])
def test_a_bare_compiler_builds_an_agent_that_works(pgjoust, sim, compiler, runner, arch):
    sources = [path for folder in ("agent", "protocol") for path in (ROOT / "harness" / folder).rglob("*.c")
               if not path.stem.endswith(("_test", "_fuzz"))]
    output(*compiler, "-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}", "-o", pgjoust.folder / "agent", *sources)
    server = start_server(pgjoust, "ssh")
    client = Client(pgjoust, server.host)
    client("connect")
    [installed] = server.folder.glob("cache/pgjoust/bin/*/pgjoust-agent")
    installed.unlink()
    installed.write_text(f'#!/bin/sh\nexec {runner} {pgjoust.folder}/agent "$@"\n')
    installed.chmod(0o755)
    assert client.open().facts["arch"] == arch
    assert tps(client.trial(settings="sim.noise=0", **client.prepare(sim))) == 2000
    assert "agent" in installed.read_text()
