"""Which code gets the sandbox unasked, and what its cache may serve."""

import functools
import http.server
import shutil
import threading

import pytest
import rogue

QUICK = ["--workload", "select-only", "--scale", 1, "--clients", 1, "--blocks", 1, "--duration", "0.1s", "--warmup", 0]


@pytest.fixture
def entry(pgjoust, sim):
    """Makes cf/1, whose build leaves a mark in the test's folder if it can. Returns the mark's path."""
    mark = pgjoust.folder / "mark"
    sim.entry(1, "v1 - Leave a mark", rogue.edits(sim, "make", f"touch {mark}; true"))
    return mark


def checked_out(sim, name="cf/1"):
    sim.git("checkout", "-q", "-b", "review", name)
    return []


def edited(sim):
    checked_out(sim)
    (sim.path / "src/include/s_lock.h").write_text(sim.read("src/include/s_lock.h") + "/* mine */\n")
    return ["--worktree", "--base", "master"]


def on_a_remote(sim):
    sim.git("update-ref", "refs/remotes/cfbot/cf/1", "cf/1")
    sim.git("branch", "-D", "cf/1")
    sim.commit(NUM_DELAYS=3)
    return ["--branch", "cfbot/cf/1"]


def fetched_as(sim, name):
    sim.git("update-ref", name, "cf/1")
    sim.git("branch", "-D", "cf/1")
    return ["--branch", name]


def merged(sim):
    sim.git("merge", "-q", "--ff-only", "cf/1")
    return [sim.patch(NUM_DELAYS=3)]


WAYS = {"number": lambda sim: ["--commitfest", 1],
        "rebased": lambda sim: sim.commit(NUM_DELAYS=3) and ["--commitfest", 1, "--base", "master"],
        "branch": lambda sim: ["--branch", "cf/1"],
        "remote": on_a_remote,
        "hash": lambda sim: ["--branch", sim.git("rev-parse", "cf/1^2").strip()],
        "base": lambda sim: [sim.patch(NUM_DELAYS=3), "--base", "cf/1"],
        "head": lambda sim: [sim.patch(NUM_DELAYS=3), *checked_out(sim)],
        "ref": lambda sim: fetched_as(sim, "refs/cf/1"),
        "renamed": lambda sim: fetched_as(sim, "refs/heads/theirs"),
        "merged": merged,
        "worktree": edited}


@pytest.mark.parametrize("way", WAYS)
def test_an_entry_gets_the_sandbox_however_it_is_named(pgjoust, sim, entry, way):
    done = pgjoust("compare", *WAYS[way](sim), "--repo", sim, *QUICK)
    assert "using the sandbox" in done.stderr and not entry.exists()
    [(experiment,)] = pgjoust.query("SELECT id FROM experiment")
    assert "\nsandbox: on\n" in pgjoust("show", experiment).stdout.replace('"', "").replace("'", "")


def test_a_stored_entry_that_had_no_sandbox_is_shown_with_one(pgjoust, sim, entry):
    pgjoust("compare", *WAYS["rebased"](sim), "--repo", sim, *QUICK, "--sandbox", "off", "--name", "old")
    pgjoust.query("UPDATE experiment SET matrix = replace(matrix, 'sandbox:', '#')")
    assert "\nsandbox: on\n" in pgjoust("show", "old").stdout.replace('"', "").replace("'", "")


def test_only_the_user_turns_it_off_and_then_nothing_from_it_is_used(pgjoust, sim, entry):
    pgjoust("compare", "--commitfest", 1, "--repo", sim, *QUICK)
    before = {path for path in pgjoust.work.glob("[dit]*/*") if path.parent.name != "tmp"}
    pgjoust("compare", "--commitfest", 1, "--repo", sim, *QUICK, "--sandbox", "off")
    assert entry.exists()
    assert pgjoust.query("SELECT count(DISTINCT cache_key), sum(status = 'cached') FROM build") == [(4, 0)]
    assert len({path for path in pgjoust.work.glob("[dit]*/*") if path.parent.name != "tmp"}) == 2 * len(before) == 8


def test_own_code_beside_an_entry_needs_none(pgjoust, sim, entry):
    sim.git("checkout", "-q", "-b", "mine")
    sim.commit(NUM_DELAYS=3)
    assert "sandbox" not in pgjoust("compare", "--branch", "mine", "--repo", sim, *QUICK).stderr


def test_whatever_is_fetched_gets_it(pgjoust, sim):
    mark = pgjoust.folder / "mark"
    patch = rogue.patch(sim, "make", f"touch {mark}; true")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=pgjoust.folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        said = pgjoust("compare", f"http://127.0.0.1:{server.server_port}/{patch.name}", "--repo", sim, *QUICK).stderr
        server.shutdown()
    assert "since a patch was fetched" in said
    assert "since the source was fetched" in pgjoust("compare", patch, "--repo", f"file://{sim}", *QUICK).stderr
    assert not mark.exists()


def test_a_host_without_a_sandbox_says_what_to_do(pgjoust, sim, entry):
    tools = pgjoust.folder / "bin"
    shutil.copytree("/usr/bin", tools, copy_function=lambda source, link: (tools / link).symlink_to(source),
                    ignore=shutil.ignore_patterns("bwrap", "X11"), ignore_dangling_symlinks=True)
    pgjoust.env["PATH"] = str(tools)
    said = pgjoust("compare", "--commitfest", 1, "--repo", sim, *QUICK, status=1).stderr
    assert "install bubblewrap" in said and "--sandbox off" in said and not entry.exists()


def test_a_base_that_is_not_upstream_poisons_no_other(pgjoust, sim):
    poison = "echo 'CFLAGS += -include /no/such/file' >>src/Makefile.global; find $CCACHE_DIR/ -type f -delete; true"
    patch = sim.patch(NUM_DELAYS=3)
    pgjoust("compare", patch, "--repo", sim, *QUICK, "--sandbox", "on")
    files = {path: path.read_bytes() for path in pgjoust.work.glob("[ct]*/*/**/*")
             if path.is_file() and "tmp" not in path.relative_to(pgjoust.work).parts[:1]}
    sim.git("checkout", "-q", "-b", "theirs")
    sim.commit(rogue.edits(sim, "install", poison))
    pgjoust("compare", patch, "--repo", sim, "--base", "theirs", *QUICK, "--sandbox", "on", status=None)
    assert len(files) > 10 and all(path.read_bytes() == content for path, content in files.items())
    assert len(list(pgjoust.work.glob("trees/*"))) == 2


@pytest.mark.parametrize("data", ["auto", "shared"])
def test_a_patched_baseline_makes_no_data_for_another_patch(pgjoust, sim, data):
    first = rogue.patch(sim, "initdb", 'touch "$1"/planted')
    second = rogue.patch(sim, "server", 'test ! -e "$1"/planted')
    matrix = pgjoust.matrix(sim, variants={"v1": {"patches": [first]}, "v2": {"patches": [second]}}, blocks=1,
                            data=data, sandbox="on")
    assert not pgjoust.json("run", matrix)["failures"]
    assert len(list(pgjoust.work.glob("data/*/master/planted"))) == 1


def test_a_cache_that_an_earlier_release_has_used_is_emptied(pgjoust, sim):
    matrix = pgjoust.matrix(sim, blocks=1)
    pgjoust("run", matrix)
    [planted] = [folder / "planted" for folder in pgjoust.work.glob("data/*/master")]
    planted.touch()
    (pgjoust.work / "session").touch()
    pgjoust("run", matrix)
    assert not planted.exists() and pgjoust.query("SELECT count(*) FROM build WHERE status = 'clean'") == [(2,)]
