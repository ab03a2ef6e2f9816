"""--output and the folders for plots: nothing is replaced by half, and no database or input at all."""

import os
import resource
import stat
import subprocess
import tarfile

from conftest import PROGRAM


def test_a_database_is_never_the_output(pgjoust, sim):
    matrix = pgjoust.matrix(sim, name="one", blocks=1)
    assert "results database" in pgjoust("run", matrix, "--db", "new.db", "--output", "./new.db", status=2).stderr
    assert not (pgjoust.folder / "new.db").exists()

    pgjoust("run", matrix)
    database = pgjoust.folder / "data/pgjoust/results.db"
    before = database.read_bytes()
    (pgjoust.folder / "soft").symlink_to(database)
    (pgjoust.folder / "soft-log").symlink_to(f"{database}-wal")
    (pgjoust.folder / "other.db").write_bytes(before)
    (pgjoust.folder / "pages").mkdir()
    for name in ("hard", "pages/index.html"):
        os.link(database, pgjoust.folder / name)
    pgjoust.write("results.csv", "variant,tps\na,1\nb,2\n")
    for name in (database, "data/../data/pgjoust/results.db", "soft", "soft-log", "hard", "other.db", "other.db-wal",
                 f"{database}-wal", f"{database}-shm", f"{database}-journal"):
        for command in (["export", "one"], ["list", "--db", "soft"], ["run", matrix], ["analyze", "results.csv"]):
            assert "results database" in pgjoust(*command, "--output", name, status=2).stderr
    for command in (["history", "--dashboard"], ["run", matrix, "--plots"], ["report", "--flamegraphs"]):
        assert "results database" in pgjoust(*command, "pages", status=2).stderr
        assert "not a folder" in pgjoust(*command, "soft", status=2).stderr
    assert database.read_bytes() == (pgjoust.folder / "other.db").read_bytes() == before


def test_an_input_is_never_the_output(pgjoust, sim):
    patch, script = sim.patch(SPEED_PERCENT=110), pgjoust.write("load.sql", "SELECT 1;\n")
    matrix = pgjoust.matrix(sim, name="one", blocks=2, variants={"base": {}, "new": {"patches": [patch]}},
                            workloads={"own": {"script": script}})
    (pgjoust.folder / "logs").mkdir()
    results = pgjoust.write("logs/results.csv", "variant,tps\na,1\nb,2\n")
    runs = pgjoust.write("a.csv", "tps\n1\n2\n")
    pgjoust.write("b.csv", "tps\n3\n4\n")
    tarball = pgjoust.folder / "source.tar"
    with tarfile.open(tarball, "w") as archive:
        archive.add(sim.path / "configure", "pg/configure")
    (pgjoust.folder / "link").symlink_to(patch)
    pgjoust("run", matrix)
    for output, *command in [
        (matrix, "run", matrix), (patch, "run", matrix), (script, "plan", matrix), ("link", "run", matrix),
        (tarball, "run", matrix, "--repo", tarball), (patch, "diff", patch, "--repo", sim), (matrix, "nightly", matrix),
        (matrix, "doctor", "--matrix", matrix), (patch, "report"), (script, "show", "one"), (patch, "export", "one"),
        (results, "analyze", results), (runs, "analyze", f"a={runs}", "b=b.csv"), (results, "analyze", "logs"),
        (results, "tune", "--replay", results),
    ]:
        before = (pgjoust.folder / output).read_bytes()
        assert "it is an input" in pgjoust(*command, "--output", output, status=2).stderr
        assert (pgjoust.folder / output).read_bytes() == before
    with results.open() as given:
        done = pgjoust("analyze", "-", "--output", results, input=None, stdin=given, status=2)
        assert "it is an input" in done.stderr
    assert len(pgjoust.json("list")) == 1


def test_a_failed_write_leaves_the_old_file(pgjoust):
    (pgjoust.folder / "out").mkdir()
    old = pgjoust.write("out/old", "precious\n")
    for name in ("out/old", "out/new"):
        done = pgjoust("describe", "commands", "--output", name, status=1,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        assert f"could not write {name}: File too large" in done.stderr
    assert list(old.parent.iterdir()) == [old] and old.read_text() == "precious\n"
    assert "No space left" in pgjoust("describe", "commands", "--output", "/dev/full", status=1).stderr


def test_links_modes_pipes_and_devices_are_kept(pgjoust):
    text = pgjoust("list").stdout
    old, new, pipe = pgjoust.write("old", "old\n"), pgjoust.folder / "new", pgjoust.folder / "pipe"
    old.chmod(0o604)
    for target, mode in ((old, 0o604), (new, 0o640)):
        link = pgjoust.folder / f"to-{target.name}"
        link.symlink_to(target.name)
        pgjoust("list", "--output", link, umask=0o027)
        assert link.is_symlink() and target.read_text() == text and stat.S_IMODE(target.stat().st_mode) == mode

    os.mkfifo(pipe)
    writer = pgjoust.start("list", "--output", pipe)
    assert pipe.read_text() == text and writer.wait() == 0 and pipe.is_fifo()
    assert pgjoust("list", "--output", "/dev/stdout").stdout == text
    with old.open("a") as log:
        subprocess.run([PROGRAM, "list", "--output", "/dev/stdout"], env=pgjoust.env, stdout=log, check=True)
    assert old.read_text() == text * 2
