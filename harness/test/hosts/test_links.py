"""What is particular to ssh, HTTP and Slurm: installing the agent, limits, and what is refused for good."""

import contextlib
import http.client
import io
import os
import select
import socket
import subprocess
from pathlib import Path

import pytest
from agents import Client, Refused, frame, unframe
from conftest import PROGRAM, ROOT, wait_until
from servers import AGENT, HttpAgent, Wire, make_certificate, start_server


def refusal(pgjoust, host, **changes):
    with pytest.raises(Refused) as caught:
        Client(pgjoust, {**host, **changes})("connect")
    return str(caught.value)


def pose_as_another_platform(server, *tools):
    """With `tools`, the host has no others."""
    folder = server.restrict_tools(*tools)
    (folder / "uname").write_text("#!/bin/sh\necho other\n")
    (folder / "uname").chmod(0o755)
    if not tools:
        server.login.write_text(f"export PATH={folder}:$PATH")


def test_ssh_copies_the_agent_once_and_mends_it(pgjoust):
    server = start_server(pgjoust, "ssh")
    server.login.write_text("echo 'Welcome to PGJF'; head -c 200000 /dev/urandom; printf 'no newline'; echo motd >&2")
    wire = Wire(pgjoust, server)
    work = f"{server.folder}/it's a $folder; really"
    client = Client(pgjoust, {**wire.host, "work": work})
    wire.cut_at = 30_000
    with pytest.raises(Refused, match="^transient"):
        client("connect")
    assert client("connect")["work"] == work
    [installed] = server.folder.glob("cache/pgjoust/bin/*/pgjoust-agent")
    before = wire.sent
    client("connect")
    assert wire.sent - before < 20_000 < installed.stat().st_size

    installed.unlink()
    installed.write_text("#!/bin/sh\necho pgjoust-agent, protocol 0\n")
    installed.chmod(0o755)
    assert client("connect")["protocol"] == "2"
    assert os.listdir(installed.parent) == ["pgjoust-agent"] and not client.notices


def test_ssh_compiles_the_agent_on_another_platform(pgjoust, sim):
    server = start_server(pgjoust, "ssh")
    pose_as_another_platform(server)
    client = Client(pgjoust, {**server.host, "url": "box"}).open().open()
    assert client.notices == ["host: compiling the agent there"]
    assert client.trial(**client.prepare(sim))["status"] == "ok"


def test_ssh_names_the_package_that_is_missing(pgjoust):
    server = start_server(pgjoust, "ssh")
    pose_as_another_platform(server, "mkdir", "rm", "apt-get")
    assert refusal(pgjoust, server.host) == ("failed: the host has no C compiler, which the agent and PostgreSQL need\n"
                                             "hint: Run there: sudo apt-get install build-essential")


def test_ssh_refusals(pgjoust):
    server = start_server(pgjoust, "ssh")
    assert refusal(pgjoust, server.host, ssh=["-oNonsense=1"]).startswith("failed: ssh refused its options")
    unknown = ["-oUserKnownHostsFile=/dev/null", *server.host["ssh"]]
    assert refusal(pgjoust, server.host, ssh=unknown).startswith("failed: the host's ssh key is not known")
    (server.folder / "user_key.pub").write_text("")
    assert refusal(pgjoust, server.host).startswith("failed: ssh refused the login")
    server.stop()
    assert refusal(pgjoust, server.host).startswith("transient: could not reach the agent\nssh: connect to host")
    server.make_key("host_key")
    server.start()
    assert refusal(pgjoust, server.host).startswith("failed: the host's ssh key has changed")


def test_slurm_refusals_and_a_cancelled_job(pgjoust, sim):
    server = start_server(pgjoust, "slurm")
    for url, options in (("slurm://nowhere", []), ("slurm://", ["--nonsense"]), ("slurm://", ["--constraint=gpu"])):
        assert refusal(pgjoust, server.host, url=url, srun=options).startswith("failed: Slurm refused the job")
    client = Client(pgjoust, {**server.host, "srun": ["--time=7"]}).open()
    assert server.run("squeue", "-h", "-o", "%j %l %h") == "pgjoust 7:00 NO"
    assert " CPUs=4 " in server.run("scontrol", "show", "step")
    job = client.start_trial(settings="sim.time=100", **client.prepare(sim))
    wait_until((server.work / "sim.started").exists)
    server.run("scancel", "--name=pgjoust")
    with pytest.raises(Refused, match="^transient"):
        client.receive()
    assert Client(pgjoust, {**server.host, "srun": ["--ntasks=3"]}).open()("find", job) == {}


@pytest.mark.parametrize("within", [["salloc", "--exclusive"], ["salloc", "--exclusive", "--ntasks=1"],
                                    ["srun", "--exclusive", "--ntasks=1"]])
def test_inside_an_allocation_the_agent_gets_all_its_cpus(pgjoust, sim, within):
    server = start_server(pgjoust, "slurm")
    matrix = pgjoust.matrix(sim, hosts={"node": server.host}, settings={"sim.time": 100}, turns="off")
    process = subprocess.Popen([*within, "--job-name=outer", PROGRAM, "run", matrix], env=pgjoust.env,
                               cwd=pgjoust.folder, stdin=subprocess.DEVNULL)
    pgjoust.started.append(process)
    wait_until((server.work / "sim.started").exists)
    assert server.run("squeue", "-h", "-o", "%j") == "outer"
    [step] = [line for line in server.run("scontrol", "-o", "show", "step").splitlines() if "Name=pgjoust" in line]
    assert " CPUs=4 " in step
    pgjoust("cancel", pgjoust.query("SELECT id FROM experiment")[0][0])
    process.wait(60)


def test_https_trusts_only_the_pin_or_the_authority(pgjoust):
    server = start_server(pgjoust, "http")
    other_cert, _, other_pin = make_certificate(pgjoust.folder, "other")
    assert Client(pgjoust, {**server.host, "pin": None, "ca_file": str(server.cert)})("connect")
    url, cert = server.host["url"], str(server.cert)
    for pin, ca_file, address in ((None, None, url), (other_pin, None, url), (None, str(other_cert), url),
                                  (other_pin, cert, url), (None, cert, url.replace("127.0.0.1", "localhost"))):
        error = refusal(pgjoust, server.host, pin=pin, ca_file=ca_file, url=address)
        assert error.startswith("failed: the server's certificate is not trusted")
    assert refusal(pgjoust, server.host, url=url.replace("https", "http")).endswith("use https://.")
    wrong = pgjoust.write("wrong", server.token[:-1] + "x")
    assert refusal(pgjoust, server.host, token_file=str(wrong)).startswith("failed: the agent refused the token")
    assert refusal(pgjoust, server.host, token_file=None).startswith("input: an HTTP agent needs a token")


def test_a_token_file_may_come_from_windows(pgjoust):
    server = start_server(pgjoust, "http", tls=False)
    for encoding in ("utf-8-sig", "utf-16"):
        (pgjoust.folder / "copy").write_text(f" {server.token}\r\n\r\n", encoding)
        assert Client(pgjoust, {**server.host, "token_file": f"{pgjoust.folder}/copy"})("connect")
    secure = server.host["url"].replace("http:", "https:")
    # The random bytes of the handshake decide whether the server answers or hangs up.
    assert "the server does not speak TLS" in refusal(pgjoust, server.host, url=secure)


def test_an_agent_of_another_version_is_refused(pgjoust):
    server = start_server(pgjoust, "http", tls=False)
    version = Client(pgjoust, server.host)("connect")["version"]
    other = "9" * len(version)
    server.program.unlink()
    server.program.write_bytes(AGENT.read_bytes().replace(version.encode() + b"\0", other.encode() + b"\0"))
    server.program.chmod(0o755)
    assert refusal(pgjoust, server.host).startswith(
        f"failed: the agent is version {other}, and this pgjoust is {version}\nhint: Both must be of one version.")


def request(server, method, path, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, body, {"Authorization": f"Bearer {server.token}", **headers})
        response = connection.getresponse()
        return response.status, response.read()


@pytest.mark.sanitize_memory
@pytest.mark.sanitize_threads
def test_http_requests(pgjoust):
    server = start_server(pgjoust, "http", tls=False)
    path, ping = "/sessions/one", frame(op="ping")
    for given in ("", "Bearer ", f"Bearer {server.token}0", f"Bearer {server.token[:-1]}", server.token):
        assert request(server, "PUT", path, Authorization=given)[0] == 401
    assert request(server, "POST", path, ping)[0] == 410
    assert request(server, "PUT", path) == request(server, "PUT", path) == (200, b"pgjoust-agent speaks protocol 2\n")
    for status, *arguments in [(404, "PUT", "/"), (404, "PUT", "/sessions/../x"), (405, "GET", path),
                               (400, "PUT", f"{path}?idle=0"), (400, "POST", path, ping[:-1]),
                               (400, "POST", path, ping + ping), (413, "POST", path, iter([bytes(1 << 20)] * 9))]:
        assert request(server, *arguments)[0] == status
    assert request(server, "POST", path, **{"Content-Length": str(1 << 40)})[0] == 413
    assert unframe(io.BytesIO(request(server, "POST", path, frame(op="hello"))[1]))["work"] == str(server.work)
    assert request(server, "DELETE", path)[0] == 200
    assert request(server, "POST", path, ping)[0] == 410


@pytest.mark.sanitize_memory
@pytest.mark.sanitize_threads
def test_http_limits(pgjoust):
    server = start_server(pgjoust, "http", tls=False)
    assert [request(server, "PUT", f"/sessions/{number}")[0] for number in range(17)] == [200] * 16 + [503]
    request(server, "DELETE", "/sessions/0")
    assert request(server, "PUT", "/sessions/brief?idle=1")[0] == 200
    wait_until(lambda: request(server, "PUT", "/sessions/next")[0] == 200, 20)


@pytest.mark.parametrize("tls, start", [(False, b"PUT /sessions/x HTTP/1.1\r\nX: "), (True, b"\x16\x03\x01")])
def test_connections_without_a_token_do_not_keep_the_owner_out(pgjoust, tls, start):
    server = start_server(pgjoust, "http", tls=tls)
    with contextlib.ExitStack() as stack:
        def connect(source, text):
            end = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 30, (source, 0)))
            end.sendall(text)
            return end

        elsewhere = connect("127.0.0.2", start)
        ends = [connect("127.0.0.1", start if number % 2 else b"") for number in range(800)]
        assert Client(pgjoust, server.host)("connect")
        assert select.select([ends[0], elsewhere], [], [], 30)[0] == [ends[0]]
        wait_until(lambda: "showed no token, the last from 127.0.0.1" in server.log.read_text())
        if not tls:
            with pytest.raises(ConnectionError):
                wait_until(lambda: elsewhere.sendall(b"a"), 30)


def test_serve_refuses_unsafe_or_unusable_options(pgjoust):
    server = HttpAgent(pgjoust, "box", tls=False)
    cert, key, _ = make_certificate(pgjoust.folder, "agent")
    short = pgjoust.write("short", "secret")
    short.chmod(0o600)

    def complaint(*flags):
        done = subprocess.run([AGENT, "serve", "--port=0", *flags], env=server.env, stderr=-1, text=True, timeout=30)
        assert done.returncode in (1, 2) and done.stderr.count("pgjoust-agent: error: ") == 1
        return done.stderr

    assert "needs --token-file" in complaint()
    assert "holds no token" in complaint("--token-file", short)
    assert "open to every user" in complaint("--token-file", pgjoust.write("open", server.token))
    assert "in the clear" in complaint(*server.flags, "--listen", "0.0.0.0")
    assert "go together" in complaint(*server.flags, "--cert", cert)
    assert "could not listen" in complaint(*server.flags, "--cert", short, "--key", key)
    assert "already holds other files" in complaint(*server.flags, "--work", pgjoust.folder)
    server.start()
    assert "Address already in use" in complaint(*server.flags, f"--port={server.port}")


def test_the_service_gives_flags_that_serve_knows():
    unit = Path(ROOT, "harness/serve/pgjoust-agent.service").read_text().replace("\\\n", "")
    [command] = [line.split() for line in unit.splitlines() if line.startswith("ExecStart=")]
    done = subprocess.run([AGENT, *command[1:], "--token-file", "/nonexistent"], stderr=-1, text=True, timeout=30)
    assert done.returncode == 2 and "/nonexistent" in done.stderr
