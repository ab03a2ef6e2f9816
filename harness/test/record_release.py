"""Usage: PGJOUST=PREFIX/bin/pgjoust PGJOUST_AGENT=PREFIX/bin/pgjoust-agent \\
    python3 harness/test/record_release.py FOLDER

Has an installed release write the files that test_released.py checks later versions against. Run it as root, once for
each release, with a new folder below harness/test/released. It works in namespaces of its own, so that the files tell
nothing about this machine.
"""

import base64
import contextlib
import gzip
import http.client
import http.server
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

from conftest import S_LOCK, Pgjoust, Repository, wait_until
from frames import fields_of
from servers import start_server

FOLDER = Path("/home/tester")

# The facts that every host has. The others are left out of the conversation.
COMMON_FACTS = ("protocol", "hostname", "os", "kernel", "arch", "threads", "memory_mb", "compiler", "work", "tools",
                "disk_free_mb")
NEUTRAL_FACTS = {"kernel": "6.1.0", "cpu_model": "Example CPU"}

COMMANDS = {"list": ["list"], "comparison": ["report", "comparison"], "search": ["report", "search"],
            "recommendation": ["recommend", "search"], "calibration": ["report", "calibration"],
            "unfinished": ["report", "unfinished"], "history": ["history", "nights"], "histories": ["history"]}


def readable(name, value):
    if name == "data" and b"\0" in value:
        return [name, {"base64": base64.b64encode(value).decode()}]
    return [name, NEUTRAL_FACTS.get(name, value.decode())]


class Recorder(http.server.BaseHTTPRequestHandler):
    """Passes requests on to an HTTP agent, and notes them with their replies."""

    agent_port = 0
    exchanges: list[dict[str, object]] = []

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.agent_port)) as agent:
            agent.request(self.command, self.path, body, {"Authorization": self.headers["Authorization"]})
            response = agent.getresponse()
            reply = response.read()
        exchange = {"method": self.command, "path": self.path, "status": response.status}
        if self.command == "POST":
            request = fields_of(body)
            exchange["request"] = [readable(*field) for field in request]
            exchange["reply"] = [readable(name, value) for name, value in fields_of(reply)
                                 if ("op", b"hello") not in request or name in COMMON_FACTS]
        else:
            exchange["text"] = reply.decode()
        self.exchanges.append(exchange)
        self.send_response(response.status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_PUT = do_POST = do_DELETE = forward


def record_conversation(pgjoust, sim, variants, target):
    agent = start_server(pgjoust, "http", tls=False)
    Recorder.agent_port = agent.port
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        host = {**agent.host, "url": f"http://127.0.0.1:{proxy.server_port}"}
        pgjoust("run", pgjoust.matrix(sim, variants=variants, hosts={"box": host}, blocks=1, settings={"sim.noise": 0}),
                "--db", "conversation.db")
        proxy.shutdown()
    agent.stop()
    (target / "conversation.jsonl").write_text("".join(json.dumps(line) + "\n" for line in Recorder.exchanges))


def measure(pgjoust, sim, variants):
    pgjoust("compare", *variants["patched"]["patches"], "--repo", sim, "--name", "comparison", "--clients", "1,2",
            "--blocks", 4, "--duration", "2s", "--warmup", "0s", "--seed", 1)
    delay = {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [250, 1000]}
    pgjoust("tune", pgjoust.matrix(sim, name="search", variants={"base": {}}, constants={"delay": delay}),
            "--budget", 16)
    pgjoust("calibrate", "--repo", sim, "--clients", 1, "--blocks", 4, "--duration", "4s", "--warmup", "0s",
            "--seed", 1)

    running = pgjoust.start("run", pgjoust.matrix(sim, name="unfinished", variants=variants,
                                                  settings={"sim.time": 0.3}))
    wait_until(lambda: len(pgjoust.query("SELECT 1 FROM result JOIN experiment e ON id = result.experiment "
                                         "WHERE name = 'unfinished'")) >= 3)
    running.send_signal(signal.SIGKILL)
    running.wait()

    nights = pgjoust.matrix(sim, name="nights", variants={"master": {}}, reference=sim.git("rev-parse", "HEAD").strip())
    for night, speed in enumerate([100, 100, 100, 80]):
        sim.commit({"README": f"{night}\n"}, SPEED_PERCENT=speed)
        pgjoust("nightly", nights)
    return nights


def record(target):
    socket.sethostname("bench")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", FOLDER.parent], check=True)
    pgjoust = Pgjoust(FOLDER)
    pgjoust.env.update(PATH="/usr/bin:/bin", TZ="UTC")
    FOLDER.chmod(0o1777)
    sim = Repository(FOLDER / "sim")
    variants = {"base": {}, "patched": {"patches": [sim.patch(SPEED_PERCENT=110)]}}
    target.mkdir(parents=True)

    record_conversation(pgjoust, sim, variants, target)
    (target / "nights.yaml").write_text(measure(pgjoust, sim, variants).read_text() + "\n")
    sim.git("bundle", "create", "-q", str(target / "source.bundle"), "HEAD", "master")

    database = FOLDER / "data/pgjoust/results.db"
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.executemany("UPDATE fact SET value = ?2 WHERE name = ?1", NEUTRAL_FACTS.items())
        db.execute("VACUUM")
    (target / "results.db.gz").write_bytes(gzip.compress(database.read_bytes(), mtime=0))
    pgjoust("export", "comparison", "--output", target / "comparison.pgjoust")
    for name, command in COMMANDS.items():
        for format, suffix in (("json", "json"), ("text", "txt")):
            pgjoust(*command, "--format", format, "--output", target / f"{name}.{suffix}")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        os.execvp("unshare", ["unshare", "--uts", "--mount", sys.executable, *sys.argv, "--inside"])
    record(Path(sys.argv[1]).resolve())
