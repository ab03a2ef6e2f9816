"""Where the source comes from, and whether a matrix fits it: stalled servers, moves, releases and settings."""

import contextlib
import signal
import socket
import socketserver
import threading

import pytest
from conftest import S_LOCK, wait_until
from servers import Server, free_port

SETTINGS = "src/backend/utils/misc/guc_parameters.dat"
JOBS = "{ name => 'jobs', type => 'int', min => '1', max => '8' },\n"


@contextlib.contextmanager
def server_that_sends(first, then):
    """Its port. It answers with `first`, and repeats `then` until the client has gone."""
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.settimeout(0.1)
            with contextlib.suppress(ConnectionError):
                self.request.sendall(first)
                while True:
                    with contextlib.suppress(socket.timeout):
                        if not self.request.recv(65536):
                            return
                    self.request.sendall(then)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.mark.parametrize("url, first, then, words", [
    ("git://127.0.0.1:{}/pg", b"", b"", "has stalled"),
    ("https://me:secret@127.0.0.1:{}/pg.git", b"", b"", "has stalled"),
    ("http://me:secret@127.0.0.1:{}/pg.git", b"HTTP/1.1 200 OK\r\nX: ", b"a", "has stalled"),
    ("http://me:secret@127.0.0.1:{}/pg.tar.gz", b"HTTP/1.1 200 OK\r\n\r\n", b"a", "has stalled"),
    ("http://me:secret@127.0.0.1:{}/pg.tar.gz", b"HTTP/1.1 200 OK\r\n\r\n", b"a" * 8192, "took too long"),
], ids=["silent", "handshake", "dripping-headers", "dripping-tarball", "endless-tarball"])
def test_a_fetch_or_a_download_ends(pgjoust, sim, url, first, then, words):
    with server_that_sends(first, then) as port:
        matrix = pgjoust.matrix(sim, source=url.format(port), timeout="1s", prepare_timeout="3s")
        errors = pgjoust("plan", matrix, status=1, timeout=60).stderr
    assert words in errors and "secret" not in errors
    cache = pgjoust.folder / "cache/pgjoust/source"
    assert cache.stat().st_mode & 0o077 == 0 and not list(cache.rglob("*.part"))
    assert not [path for path in cache.rglob("*") if path.is_file() and b"secret" in path.read_bytes()]


def test_a_stalled_fetch_can_be_interrupted(pgjoust, sim):
    with server_that_sends(b"", b"") as port:
        process = pgjoust.start("run", pgjoust.matrix(sim, source=f"git://127.0.0.1:{port}/pg", timeout="1h"))
        wait_until(lambda: "fetching" in (pgjoust.folder / "log").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


def test_a_fetch_from_git_daemon(pgjoust, sim):
    port = free_port()
    Server(pgjoust, "git").launch(f"{sim.git('--exec-path').strip()}/git-daemon", "--verbose", "--export-all",
                                  "--listen=127.0.0.1", f"--port={port}", sim, ready="Ready")
    for speed in (110, 120):
        commit = sim.commit(SPEED_PERCENT=speed)
        assert commit[:12] in pgjoust("plan", pgjoust.matrix(sim, source=f"git://127.0.0.1:{port}{sim}")).stdout


def test_a_moved_repository(pgjoust, sim):
    constants = {"delay": {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [250, 1000]}}
    matrix = pgjoust.matrix(sim, constants=constants, tune={"budget": 30}, settings={"sim.time": 0.05}, turns="off")
    run = pgjoust.start("tune", matrix)
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial"))
    run.send_signal(signal.SIGINT)
    assert run.wait(60) == 130
    [(experiment,)] = pgjoust.query("SELECT id FROM experiment")
    sim.git("init", "-q", "../other")
    sim.path.rename(pgjoust.folder / "moved")
    for command in (["resume", experiment], ["recommend", "--format", "patch"]):
        for flags in ([], ["--repo", "other"]):
            assert "name its new place with --repo" in pgjoust(*command, *flags, status=2).stderr
        done = pgjoust(*command, "--repo", "moved")
    assert "+#define MIN_DELAY_USEC 250" in done.stdout


def test_a_matrix_names_the_releases_that_it_fits(pgjoust, sim):
    pgjoust("plan", pgjoust.matrix(sim, releases=18))
    sim.commit({"configure": sim.read("configure") + "PACKAGE_VERSION='19beta2'\n"})
    for releases in (19, "15+", ["15", "17-19"]):
        pgjoust("plan", pgjoust.matrix(sim, releases=releases))
    errors = pgjoust("run", pgjoust.matrix(sim, releases=["15-18", "20+"]), status=2).stderr
    assert "fits PostgreSQL 15-18, 20+, but master (" in errors and "is release 19" in errors
    assert "names no releases" in pgjoust("plan", pgjoust.matrix(sim, releases="19.1"), status=2).stderr


def test_settings_are_checked_against_each_variants_own_source(pgjoust, sim):
    sim.commit({SETTINGS: JOBS})
    patched: dict = {"patches": [sim.patch({SETTINGS: JOBS + "{ name => 'turbo', type => 'bool' },\n"})]}
    pgjoust("plan", pgjoust.matrix(sim, variants={"base": {}, "new": dict(patched, settings={"turbo": "on"})},
                                   settings={"sim.speed": 2, "jobs": 99},
                                   workloads={"w": {"builtin": "select-only", "settings": {"jobs": 8}}}))
    for command, keys, words in [
        ("run", {"variants": {"new": patched, "old": {}}, "settings": {"turbo": "on"}},
         'in variant "old", there is no setting "turbo"'),
        ("plan", {"settings": {"jbos": 1}}, 'Did you mean "jobs"?'),
        ("plan", {"workloads": {"w": {"builtin": "select-only", "sweep": {"over": "jobs", "values": [8, 9]}}}},
         "9 is out of range"),
        ("tune", {"constants": {"n": {"setting": "jobs", "default": 2, "values": [0, 4]}}}, "0 is out of range"),
    ]:
        assert words in pgjoust(command, pgjoust.matrix(sim, **keys), status=2).stderr
    assert not pgjoust.query("SELECT 1 FROM experiment")
