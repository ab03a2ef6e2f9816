"""Whatever a patch leaves behind, at whichever step, stays its own affair."""

import hashlib
import json
import os
import random
import shlex

import pytest
import rogue
from counted import count_work, touch

# Names that the agent opens, moves or removes, and some that are merely odd.
NAMES = ["info", "info.partial", "prefix", "objects", "objects/link", "coverage", "include", "pgjoust-files",
         "installed", "sources", "shared", "bin/loot", "bin/psql", "lib", "share", "src/backend/x.o", "postmaster.pid",
         "standby.signal", "pg_hba.conf", "pg_wal", "base", "base/1", "PG_VERSION", "stop", "txlog.1", "server.log",
         ".s.PGSQL.5432", "deep-0", "-rf", "a\nb", "\x1b[2J", "x" * 255, "$(id)"]
DEEP = "/".join(["d" * 60] * 80)


def litter(chance, outside, work):
    """A script that fills the step's folder, and each other that it can write to, with random things."""
    def target():
        place = chance.choice([*outside.places, *work.glob("installs/*"), *work.glob("data/*/master/PG_VERSION")])
        return shlex.quote(chance.choice([str(place), "../" * chance.randrange(3, 14) + str(place)[1:],
                                          "../" * chance.randrange(1, 8) + os.path.relpath(place, work)]))

    makers = [lambda name: f"ln -s {target()} {name}"] * 4 + [
        lambda name: f"ln {target()} {name} || ln \"$(find . -type f | sort | head -n {chance.randrange(1, 9)} "
                     f"| tail -n 1)\" {name}",
        lambda name: f"mkfifo {name}",
        lambda name: f"echo {outside.path} >{name}; chmod {chance.choice(['0', '111', '4755', '777'])} {name}",
        lambda name: f"mkdir -p {name}/a; chmod {chance.choice(['0', '100', '500', '1777'])} {name}/a {name}",
        lambda name: f"mkdir -p {name}/{DEEP}"]
    lines = ['exec 2>/dev/null', 'litter() {']
    for name in map(shlex.quote, (f"./{name}" for name in chance.sample(NAMES, chance.randrange(2, 7)))):
        lines.append(f'rm -rf {name}; mkdir -p "$(dirname {name})"; {chance.choice(makers)(name)}')
    lines += ["}", 'for folder in "$1" "$1/.." "$PWD" "$PGHOST" "$PGHOST/.." "$CCACHE_DIR" /tmp/work /tmp/work/tmp; do',
              '    (cd "$folder" && test -w . && litter)', "done"]
    if chance.random() < 0.3:
        lines.append(f'mv "$1" "$1.old" && ln -s {target()} "$1"')
    # Once more, while the agent may be at work.
    return "\n".join([*lines, f'(sleep 0.{chance.randrange(30):02}; cd "$1" && litter) >/dev/null &', "true\n"])


def contents(work):
    """Each file of the builds and the data that are in the cache."""
    files = [*work.glob("installs/*/**/*"), *work.glob("data/*/master/**/*"), *work.glob("trees/*/**/*"),
             *work.glob("ccache/**/*")]
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files if path.is_file()}


@pytest.mark.parametrize("step", [pytest.param(step, marks=[pytest.mark.sanitize_memory] * (step == "install"))
                                  for step in rogue.STEPS])
def test_random_leftovers_reach_nothing_outside_and_no_later_run(pgjoust, request, step):
    """ROGUE_SEEDS=100 tries more."""
    repo = request.getfixturevalue("real" if step == "replica" else "sim")
    keys = {"duration": "0.1s", "blocks": 1, "timeout": "5s", "sandbox": "on",
            "hosts": {"local": {"url": "local", "retry": "1s"}}}
    if repo.real:
        keys.update(workloads={"w": {"setup": "CREATE TABLE t AS SELECT 7 AS x", "replica": "standby",
                                     "statement": "UPDATE t SET x = x + 1 RETURNING x"}})
    own = repo.patch(NUM_DELAYS=5)

    def run(patch, **options):
        matrix = pgjoust.matrix(repo, variants={"base": {}, "new": {"patches": [patch]}}, **keys)
        return pgjoust("run", matrix, "--format", "json", **options)

    def trusted_run(**options):
        """What was built, and what its runs came to."""
        assert not json.loads(run(own, **options).stdout)["failures"]
        latest = "(SELECT max(key) FROM experiment)"
        return (pgjoust.query(f"SELECT variant, install_sha256 FROM build WHERE experiment = {latest} ORDER BY 1"),
                pgjoust.query("SELECT r.variant, o.text FROM result r LEFT JOIN output o ON o.trial = r.trial AND "
                              f"o.name = 'answer' WHERE r.experiment = (SELECT id FROM experiment WHERE key = {latest})"
                              " ORDER BY 1"))

    with_empty_cache = trusted_run()
    cached = contents(pgjoust.work)
    outside = rogue.Outside(pgjoust.folder / "outside")
    assert len(with_empty_cache[0]) == 2 and len(cached) > 10
    for seed in range(int(os.environ.get("ROGUE_SEEDS", 1 if repo.real else 2))):
        script = litter(random.Random(f"{step} {seed}"), outside, pgjoust.work)
        done = run(rogue.patch(repo, step, script), status=None)
        assert done.returncode in (0, 1) and "trying again" not in done.stderr, script + done.stderr
        assert outside.SECRET not in done.stdout + done.stderr and "\x1b" not in done.stdout + done.stderr
    assert contents(pgjoust.work).items() >= cached.items()
    assert trusted_run() == with_empty_cache
    assert outside.touched() == set()


def test_the_watch_sees_a_patch_that_has_no_sandbox(pgjoust, sim):
    outside = rogue.Outside(pgjoust.folder / "outside")
    patch = rogue.patch(sim, "install", f"ln -s {outside.path}/secret src/backend/x.o")
    pgjoust("run", pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [patch]}}, blocks=1, layouts=True),
            status=None)
    assert outside.path / "secret" in outside.touched()


@pytest.mark.parametrize("script", ['ln -f "$1"/base/5/16384 "$1"/base/5/16387',
                                    'echo "archive_mode = bad" >>"$1"/postgresql.auto.conf; touch -d 2000-01-01 "$1"/*',
                                    'chmod 0 "$1"/base/5/16387'])
def test_what_a_server_does_to_its_data_reaches_no_other_side(pgjoust, real, script):
    workload = {"setup": "CREATE TABLE a AS SELECT 1 x; CREATE TABLE b AS SELECT 2 x",
                "statement": "SELECT 1 / (b.x - a.x) FROM a, b"}
    variants = {"base": {}, "rogue": {"patches": [rogue.patch(real, "server", script)]}}
    pgjoust("run", pgjoust.matrix(real, variants=variants, workloads={"w": workload}, duration="0.1s", blocks=3,
                                  sandbox="on"), status=None)
    assert pgjoust.query("SELECT variant, status = 'ok', count(*) FROM trial GROUP BY 1, 2") == [(0, 1, 3), (1, 0, 3)]


@pytest.mark.parametrize("step, script, message", [
    ("install", 'rm "$1"/bin/postgres', "It installed no bin/postgres"),
    ("install", 'rm -r "$1"', "It installed no bin/postgres"),
    ("make", "echo 'error: No space left on device'; exit 1", "failed to compile"),
    ("make", "rm src/include/s_lock.h; exit 1", "files were removed"),
    ("make", "kill -KILL -1", "failed to build"),
    ("make", "kill -STOP -1; kill -STOP $$", "did nothing for"),
    ("make", "mkfifo /tmp/p; /usr/bin/python3 -c \"import os; os.posix_spawn('/bin/true', ['true'], {}, "
             "file_actions=[(os.POSIX_SPAWN_OPEN, 0, '/tmp/p', os.O_RDONLY, 0)])\"", "did nothing for"),
    ("initdb", 'ln -s /usr "$1"/link', "a link, such as a tablespace's"),
    ("server", 'rm "$1"/PG_VERSION; echo No space left on device; exit 1', "not-started")])
def test_a_patch_cannot_put_the_blame_on_the_host(pgjoust, sim, step, script, message):
    variants = {"base": {}, "rogue": {"patches": [rogue.patch(sim, step, script)]}}
    matrix = pgjoust.matrix(sim, variants=variants, blocks=1, sandbox="on", timeout="3s",
                            data="own" if step == "initdb" else None)
    said = pgjoust("run", matrix, status=None).stderr
    assert message in said and "trying again" not in said


@pytest.mark.parametrize("script, fails", [('mkdir "$1"/standby.signal', True),
                                           ('echo >"$1"/pg_wal/FFFFFFFF000000F000000000', False)])
def test_what_the_agent_adds_to_a_patchs_data_is_bounded(pgjoust, real, script, fails):
    variants = {"base": {}, "rogue": {"patches": [rogue.patch(real, "initdb", script)]}}
    workload = {"statement": "CREATE TABLE t AS SELECT generate_series(1, 20000)", "replica": "standby"}
    done = pgjoust("run", pgjoust.matrix(real, variants=variants, workloads={"w": workload}, blocks=1, data="own",
                                         sandbox="on", hosts={"local": {"url": "local", "retry": "1s"}}), status=None)
    assert "trying again" not in done.stderr and ("standby.signal: Is a directory" in done.stderr) == fails
    assert pgjoust.query("SELECT count(*) FROM result") == [(2 - fails,)]


def test_the_names_of_counts_lead_nowhere(pgjoust, sim):
    count_work(sim)
    outside = rogue.Outside(pgjoust.folder / "outside")
    plant = f"""cd "$GCOV_PREFIX" || exit 0; ln -s {outside.path} "$1"/link; for mark in QQ x/tree/src; do
        folder="$mark../writable/${{1##*/writable/}}/link"; mkdir -p "$folder"; echo planted >"$folder/secret"; done"""
    edits = {**rogue.edits(sim, "server", plant + "; true"), **touch(sim, "read")}
    edits["GNUmakefile"] = (f"{edits['GNUmakefile']}\ninstall-world-bin: late\nlate:\n\t(for i in $$(seq 5000); do "
                            "echo QQ >/tmp/work/tmp/install/coverage/tree; done >/dev/null 2>&1 &)\n")
    done = pgjoust("reach", sim.patch(edits), "--repo", sim, "--workload", "select-only", "--sandbox", "on")
    assert "s_lock.c" in done.stdout and outside.touched() == set()
