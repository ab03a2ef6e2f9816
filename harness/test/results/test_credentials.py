"""The passwords and tokens of URLs reach no output, and no file that others can read."""

import base64
import contextlib
import functools
import http.server
import sqlite3
import threading

import pytest

SECRET = "hunter2"


class Files(http.server.SimpleHTTPRequestHandler):
    """Serves those who show the secret. A query's `name` chooses the file."""

    def do_GET(self):
        if SECRET not in self.path + base64.b64decode(self.headers.get("Authorization", "Basic ")[6:]).decode():
            return self.send_error(403)
        self.path = self.path.partition("name=")[2] or self.path
        super().do_GET()

    def log_message(self, *args):
        pass


@pytest.fixture
def site(pgjoust):
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=pgjoust.folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_hidden(pgjoust, name):
    formats = [["report", "--details", "--format", format] for format in ("text", "markdown", "json", "csv", "html")]
    for command in [*formats, ["list"], ["show", name], ["export", name]]:
        done = pgjoust(*command)
        assert SECRET not in done.stdout + done.stderr, command
    for path in [*(pgjoust.folder / "data").rglob("*"), *(pgjoust.folder / "cache/pgjoust/source").rglob("*")]:
        assert SECRET not in path.name
        assert not (path.is_file() and path.stat().st_mode & 0o077 and SECRET.encode() in path.read_bytes()), path


def test_a_run_from_urls_shows_no_secret(pgjoust, sim, site):
    sim.git("archive", "--prefix=pg/", "-o", f"{pgjoust.folder}/pg.tar.gz", "HEAD")
    patches = {"up": sim.patch(SPEED_PERCENT=300), "down": sim.patch(SPEED_PERCENT=40)}
    variants: dict = {name: {"patches": [f"http://{site}/get?private_token={SECRET}&name={patch.name}"]}
                      for name, patch in patches.items()}
    matrix = pgjoust.matrix(sim, name="one", source=f"http://{SECRET}@{site}/pg.tar.gz", duration="0.2s",
                            variants={"base": {}, **variants}, settings={"sim.peer": f"postgres://me:{SECRET}@box/db"})
    done = pgjoust("run", matrix, umask=0o022)
    assert SECRET not in done.stdout + done.stderr
    assert [row["verdict"] for row in pgjoust.json("report")["comparisons"]] == ["faster", "slower"]
    assert_hidden(pgjoust, "one")
    assert "Put it back" in pgjoust("show", "one").stderr
    pgjoust("import", "-", "--db", "theirs.db", input=pgjoust("export", "one").stdout)


def test_an_older_database_shows_no_secret(pgjoust, sim):
    patch = sim.patch(SPEED_PERCENT=110)
    pgjoust("run", pgjoust.matrix(sim, name="one", blocks=2, variants={"base": {}, "new": {"patches": [patch]}}),
            umask=0o022)
    database, url = pgjoust.folder / "data/pgjoust/results.db", f"https://example.org/a.patch?token={SECRET}"
    assert database.stat().st_mode & 0o044
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE experiment SET matrix = replace(replace(matrix, ?, ?), ?, ?)",
                   [str(patch), f"'{url}'", f"repo: {sim}", f"repo: 'git://me:{SECRET}@example.org/pg.git'"])
        db.execute("UPDATE file SET path = ?", [url])
        db.execute("UPDATE ingredient SET name = ?", [url])
        db.execute("INSERT INTO decision VALUES (NULL, 1, 0, '', 'warning', ?)", [f"Could not download {url}."])
    assert_hidden(pgjoust, "one")
    pgjoust("import", "-", "--db", "theirs.db", input=pgjoust("export", "one").stdout)


def test_errors_show_no_secret(pgjoust, sim, site):
    patch = sim.patch(SPEED_PERCENT=110)
    for url in (f"http://me:{SECRET}@{site}/none", f"HTTP://{SECRET}@{site}/none", f"http://{site}/none?sig={SECRET}"):
        for command in (["diff", url, "--repo", sim], ["diff", patch, "--repo", url], ["run", url], ["doctor", url]):
            done = pgjoust(*command, status=None)
            assert done.returncode != 0
            assert SECRET not in done.stdout + done.stderr, command

    broken = pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [f"http://{site}/none?token={SECRET}"]}})
    done = pgjoust("nightly", broken, "--notify", "cat >notice", "--dashboard", "pages", status=1)
    pages = "".join(path.read_text() for path in (pgjoust.folder / "pages").iterdir())
    for text in (done.stdout + done.stderr, pages, (pgjoust.folder / "notice").read_text()):
        assert "/none" in text and SECRET not in text

    pgjoust("nightly", pgjoust.matrix(sim), "--webhook", f"http://{site}/{SECRET}", "--timer", "cron",
            "--output", "cron")
    assert SECRET in (pgjoust.folder / "cron").read_text() and not (pgjoust.folder / "cron").stat().st_mode & 0o077
