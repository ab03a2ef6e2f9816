"""Patches through `pgjoust diff`: where they come from, and that they give the tree that git and GNU patch give."""

import functools
import gzip
import http.server
import shutil
import signal
import subprocess
import tarfile
import threading

import pytest
from conftest import ROOT, S_LOCK, wait_until


def speed_in(done):
    [line] = [line for line in done.stdout.splitlines() if line.startswith("+#define SPEED_PERCENT")]
    return int(line.split()[-1])


@pytest.fixture
def series(pgjoust, sim):
    """A folder with two versions of a series. The first sets the speed to 50, and the second to 110 and then 120."""
    folder = pgjoust.folder / "my séries"
    for version, speeds in (("1", [50]), ("2", [110, 120])):
        for speed in speeds:
            sim.commit(SPEED_PERCENT=speed)
        sim.git("format-patch", "-q", "--cover-letter", f"-v{version}", f"-{len(speeds)}", "-o", str(folder))
        sim.git("reset", "-q", "--hard", f"HEAD~{len(speeds)}")
    return folder


@pytest.fixture
def web(pgjoust):
    """Serves the test's folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=pgjoust.folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_folder_or_tarball_gives_its_newest_series(pgjoust, sim, series):
    for place in (series, shutil.make_archive(series, "gztar", series), shutil.make_archive(series, "zip", series)):
        done = pgjoust("diff", place, "--repo", sim)
        assert speed_in(done) == 120
        assert "took the newest version" in done.stderr and "v1-0001" in done.stderr


def test_standard_input_and_a_url(pgjoust, sim, web):
    patch = sim.patch(SPEED_PERCENT=110)
    (pgjoust.folder / "a.gz").write_bytes(gzip.compress(patch.read_bytes()))
    assert speed_in(pgjoust("diff", "-", "--repo", sim, input=patch.read_text())) == 110
    assert speed_in(pgjoust("diff", f"{web}/a.gz", "--repo", sim)) == 110
    assert "standard input:1: the patch changes nothing" in pgjoust("diff", "-", "--repo", sim, status=2).stderr
    missing = pgjoust("diff", web.replace("//", "//me:secret@") + "/none", "--repo", sim, status=2).stderr
    assert "404" in missing and "secret" not in missing
    assert "this is a web page" in pgjoust("diff", f"{web}/", "--repo", sim, status=2).stderr


def test_a_refusal_names_the_file_the_hunk_and_the_last_fit(pgjoust, sim):
    patch = sim.patch(SPEED_PERCENT=110)
    fitted = sim.commit()
    sim.commit(SPEED_PERCENT=90)
    errors = pgjoust("diff", patch, "--repo", sim, status=2).stderr
    assert f"hunk 1 of {S_LOCK} does not apply" in errors
    assert 'has "#define SPEED_PERCENT 90"' in errors
    assert f"last fitted commit {fitted[:12]}" in errors
    assert speed_in(pgjoust("diff", patch, "--repo", sim, "--base", fitted[:12])) == 110


def test_resuming_needs_no_patch_files(pgjoust, sim, series, web):
    shutil.make_archive(pgjoust.folder / "all", "gztar", series)
    variants = {"base": {}, "folder": {"patches": series}, "url": {"patches": f"{web}/all.tar.gz"}}
    run = pgjoust.start("run", pgjoust.matrix(sim, variants=variants, settings={"sim.time": 0.2}, turns="off"))
    wait_until(lambda: pgjoust.query("SELECT 1 FROM trial"))
    run.send_signal(signal.SIGINT)
    assert run.wait(60) == 130
    shutil.rmtree(series)
    (pgjoust.folder / "all.tar.gz").unlink()
    [(experiment,)] = pgjoust.query("SELECT id FROM experiment")
    rows = pgjoust.json("resume", experiment)["comparisons"]
    assert [row["change_pct"] for row in rows] == pytest.approx([20, 20], abs=2)


def test_debians_patches_give_what_gnu_patch_gives(pgjoust):
    def fetch(*args):
        return subprocess.run([ROOT / "tools/fetch-source", *args], check=True, text=True,
                              stdout=subprocess.PIPE).stdout.strip()

    def run(script, **options):
        return subprocess.run(["sh", "-ec", script], cwd=pgjoust.folder / "pg", env=pgjoust.env, check=True, text=True,
                              stdout=subprocess.PIPE, **options).stdout

    packaging = fetch("--debian")
    (pgjoust.folder / "pg").mkdir()
    with tarfile.open(packaging) as tar:
        tar.extractall(pgjoust.folder)
    run(f"tar xf '{fetch()}' --strip-components=1; git init -q; git -c core.compression=0 add -Af\n"
        "git -c user.name=Test -c user.email=test@example.org -c gc.auto=0 commit -qm Release")
    diff = pgjoust("diff", packaging, "--repo", "pg").stdout
    assert diff == pgjoust("diff", "debian/patches", "--repo", "pg").stdout
    assert diff.count("\ndiff --git ") >= 5
    ours = run("git apply --cached --whitespace=nowarn; git write-tree; git reset -q", input=diff)
    theirs = run("for name in $(sed 's/#.*//' ../debian/patches/series); do\n"
                 "patch -s -p1 -F0 --no-backup-if-mismatch <../debian/patches/$name; done; git add -Af; git write-tree")
    assert ours == theirs
