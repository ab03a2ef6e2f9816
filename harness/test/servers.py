"""Real hosts for the tests, all on loopback and private to one test: sshd, the HTTP agent and a one-node Slurm.

Each has `host`, its entry for a matrix, and `work`, the agent's folder there.
"""

import base64
import contextlib
import getpass
import hashlib
import os
import re
import secrets
import shutil
import socket
import subprocess
import threading
from pathlib import Path
from typing import Any, Optional

from conftest import ROOT, Pgjoust, wait_until

AGENT = Path(os.environ.get("PGJOUST_AGENT", ROOT / "bazel-bin/harness/serve/pgjoust-agent")).resolve()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def output(*argv: object, **options: Any) -> bytes:
    return subprocess.run(list(map(str, argv)), check=True, capture_output=True, **options).stdout


def make_certificate(folder: Path, name: str) -> tuple[Path, Path, str]:
    """A self-signed certificate for 127.0.0.1, its key and its pin."""
    cert, key = folder / f"{name}.pem", folder / f"{name}.key"
    output("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
           "/CN=agent", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert)
    public = output("openssl", "pkey", "-in", key, "-pubout", "-outform", "der")
    return cert, key, "sha256//" + base64.b64encode(hashlib.sha256(public).digest()).decode()


class Server:
    """With no daemon, this is the local host."""

    def __init__(self, pgjoust: Pgjoust, name: str) -> None:
        self.folder = pgjoust.folder / name
        self.folder.mkdir()
        self.work = self.folder / "work"
        self.log = self.folder / "log"
        self.env = {**pgjoust.env, "PGJOUST_LOCK": f"{self.folder}.lock", "XDG_CACHE_HOME": f"{self.folder}/cache"}
        self.host: dict[str, Any] = {"url": "local", "work": str(self.work)}
        self.daemons: list[subprocess.Popen[bytes]] = []
        pgjoust.servers.append(self)

    def launch(self, *argv: object, ready: str) -> "re.Match[str]":
        """Starts a daemon, and waits until it logs the pattern."""
        with self.log.open("a") as log:
            seen = log.tell()
            daemon = subprocess.Popen(list(map(str, argv)), env=self.env, cwd=self.folder, stdin=subprocess.DEVNULL,
                                      stdout=log, stderr=log)
        self.daemons.append(daemon)
        wait_until(lambda: re.search(ready, self.log.read_bytes()[seen:].decode()) or daemon.poll() is not None)
        found = re.search(ready, self.log.read_bytes()[seen:].decode())
        assert found, self.log.read_text()
        return found

    def start(self) -> None:
        pass

    def stop(self) -> None:
        while self.daemons:
            daemon = self.daemons.pop()
            daemon.terminate()
            daemon.wait(60)


class Sshd(Server):
    """Each login first runs the shell commands in the file `login`, as it would a start-up file."""

    def __init__(self, pgjoust: Pgjoust, name: str) -> None:
        super().__init__(pgjoust, name)
        self.port = free_port()
        self.login = self.folder / "login"
        self.login.touch()
        for key in ("host_key", "user_key"):
            self.make_key(key)
        (self.folder / "known_hosts").write_text("box " + (self.folder / "host_key.pub").read_text())
        (self.folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.folder}/host_key
            AuthorizedKeysFile {self.folder}/user_key.pub
            AuthenticationMethods publickey
            KexAlgorithms curve25519-sha256
            StrictModes no
            PidFile none
            PermitUserRC no
            MaxStartups 100
            UsePAM {"yes" if os.geteuid() == 0 else "no"}
            SetEnv {" ".join(f"{name}={self.env[name]}" for name in ("HOME", "PGJOUST_LOCK", "XDG_CACHE_HOME"))}
            ForceCommand . {self.login}; exec $SSH_ORIGINAL_COMMAND
            """)
        (self.folder / "ssh_config").write_text(f"""
            Host box
                HostName 127.0.0.1
                Port {self.port}
            Host *
                HostKeyAlias box
                UserKnownHostsFile {self.folder}/known_hosts
                GlobalKnownHostsFile /dev/null
                IdentityFile {self.folder}/user_key
                IdentitiesOnly yes
                IdentityAgent none
            """)
        self.host.update(url=f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}",
                         ssh=["-F", f"{self.folder}/ssh_config"])

    def restrict_tools(self, *tools: str) -> Path:
        """From now on the host's PATH is the returned folder, which has only these programs."""
        folder = self.folder / "bin"
        folder.mkdir()
        for tool in tools:
            (folder / tool).symlink_to(shutil.which(tool) or tool)
        self.login.write_text(f"export PATH={folder}")
        return folder

    def make_key(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
        output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / name)

    def start(self) -> None:
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", 0o755, exist_ok=True)
        self.launch("/usr/sbin/sshd", "-D", "-e", "-f", self.folder / "sshd_config", ready="Server listening")


class HttpAgent(Server):
    def __init__(self, pgjoust: Pgjoust, name: str, tls: bool = True) -> None:
        super().__init__(pgjoust, name)
        self.port = 0
        self.program = self.folder / "pgjoust-agent"
        self.program.symlink_to(AGENT)
        self.token = secrets.token_hex(32)
        token_file = self.folder / "token"
        token_file.touch(0o600)
        token_file.write_text(self.token + "\n")
        self.flags: list[object] = ["--token-file", token_file, "--work", self.work]
        self.host = {"token_file": str(token_file)}
        if tls:
            self.cert, key, self.host["pin"] = make_certificate(self.folder, "agent")
            self.flags += ["--cert", self.cert, "--key", key]

    def start(self) -> None:
        found = self.launch(self.program, "serve", "--port", self.port, *self.flags,
                            ready=r"listening on (.*:(\d+))\n")
        self.host["url"], self.port = found[1], int(found[2])


class Slurm(Server):
    def __init__(self, pgjoust: Pgjoust, name: str) -> None:
        super().__init__(pgjoust, name)
        node, user = socket.gethostname().split(".")[0], getpass.getuser()
        # Slurm binds either to its host's name or to everything. In the latter case the private key keeps others out.
        address = socket.gethostbyname(socket.gethostname())
        bound = address.startswith("127.")
        address = address if bound else "127.0.0.1"
        self.env["SLURM_CONF"] = pgjoust.env["SLURM_CONF"] = f"{self.folder}/slurm.conf"
        (self.folder / "munge.key").touch(0o600)
        (self.folder / "munge.key").write_bytes(secrets.token_bytes(128))
        (self.folder / "slurm.conf").write_text(f"""
            ClusterName=test
            SlurmctldHost={node}({address})
            SlurmctldPort={free_port()}
            SlurmdPort={free_port()}
            {"CommunicationParameters=NoCtldInAddrAny,NoInAddrAny" if bound else ""}
            SlurmUser={user}
            SlurmdUser={user}
            AuthInfo=socket={self.folder}/munge.socket
            StateSaveLocation={self.folder}/state
            SlurmdSpoolDir={self.folder}/spool
            SlurmctldPidFile={self.folder}/slurmctld.pid
            SlurmdPidFile={self.folder}/slurmd.pid
            SelectType=select/cons_tres
            ProctrackType=proctrack/linuxproc
            SlurmdParameters=config_overrides
            SchedulerParameters=sched_interval=1,sched_min_interval=0
            MailProg=/bin/true
            ReturnToService=2
            KillWait=5
            NodeName={node} NodeAddr={address} CPUs=4
            PartitionName=bench Nodes={node} Default=YES
            """)
        self.host["url"] = "slurm://bench"

    def run(self, *argv: object) -> str:
        return output(*argv, env=self.env).decode().strip()

    def start(self) -> None:
        files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.launch("/usr/sbin/munged", "-F", "--force", f"--socket={self.folder}/munge.socket", *files,
                    ready="work thread")
        self.launch("/usr/sbin/slurmctld", "-D", "-i", ready="Running as primary")
        self.launch("/usr/sbin/slurmd", "-D", ready="slurmd started")
        wait_until(lambda: self.run("sinfo", "-h", "-o", "%t") == "idle")

    def stop(self) -> None:
        if self.daemons:
            self.run("scancel", "--partition=bench")
            wait_until(lambda: not self.run("squeue", "-h"))
        super().stop()


SERVERS: dict[str, type[Server]] = {"local": Server, "ssh": Sshd, "http": HttpAgent, "slurm": Slurm}


def start_server(pgjoust: Pgjoust, transport: str, name: str = "box", **options: Any) -> Any:
    server = SERVERS[transport](pgjoust, name, **options)
    server.start()
    return server


def start_pool(pgjoust: Pgjoust, size: int) -> tuple[list[HttpAgent], dict[str, Any]]:
    """HTTP agents with one token and certificate, and their entry for a matrix."""
    members = [HttpAgent(pgjoust, f"member-{number}") for number in range(size)]
    for member in members:
        member.flags = [*members[0].flags, "--work", member.work]
        member.start()
    return members, {**members[0].host, "url": [member.host["url"] for member in members]}


class Wire:
    """Stands between pgjoust and a server, to count what is sent and to cut or stall the link."""

    def __init__(self, pgjoust: Pgjoust, server: Any) -> None:
        pgjoust.servers.append(self)
        self.target = server.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.host = {**server.host, "url": re.sub(r"\d+$", str(self.listener.getsockname()[1]), server.host["url"])}
        self.sockets: list[socket.socket] = []
        self.stalled: list[socket.socket] = []
        self.sent = self.connections = 0
        self.cut_at: Optional[int] = None  # a value of `sent`
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while near := self.listener.accept()[0]:
                self.connections += 1
                far = socket.socket()
                self.sockets += [near, far]
                far.connect_ex(("127.0.0.1", self.target))
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.forward, args=(source, sink, source is near), daemon=True).start()

    def forward(self, source: socket.socket, sink: socket.socket, outward: bool) -> None:
        with contextlib.suppress(OSError):
            while (data := source.recv(16384)) and source not in self.stalled:
                self.sent += len(data) * outward
                if self.cut_at is not None and self.sent > self.cut_at:
                    self.cut_at = None
                    self.cut()
                sink.sendall(data)
        if source not in self.stalled:
            with contextlib.suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

    def stall(self) -> None:
        """The present connections go silent for good, and neither end is told."""
        self.stalled = list(self.sockets)

    def cut(self) -> None:
        for end in self.sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def stop(self) -> None:
        self.sockets.append(self.listener)
        self.cut()
        for end in self.sockets:
            end.close()
