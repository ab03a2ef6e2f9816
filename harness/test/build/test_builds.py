"""Incremental builds, their short cuts, and layouts."""

import os
import shutil

import pytest
from agents import Client

SIMULATOR = "src/backend/main/main.c"


def cold_build(pgjoust, sim, number):
    pgjoust.env["PGJOUST_LOCK"] += "x"
    return Client(pgjoust, {"url": "local", "work": f"{pgjoust.folder}/cold-{number}"}).open().build(sim)


def test_an_incremental_build_equals_a_clean_one(pgjoust, client, sim):
    assert client.build(sim)["status"] == "clean"
    assert client.build(sim)["status"] == "cached"
    changes = [
        ("incremental", {}, {"SPEED_PERCENT": 110}),
        ("incremental", {SIMULATOR: sim.read(SIMULATOR).replace("15.0", "15.1")}, {"SPEED_PERCENT": 111}),
        ("incremental", {}, {"HEADER_PERCENT": 120}),
        ("incremental", {"src/bin/pgbench.c": sim.read("src/bin/pgbench.c").replace("15.0", "15.1")}, {}),
        ("clean", {"GNUmakefile": sim.read("GNUmakefile") + "CFLAGS += -O1\n"}, {}),
        ("clean", {"src/include/catalog/catversion.h": None}, {}),
    ]
    seen = set()
    for number, (status, edits, macros) in enumerate(changes):
        sim.commit(edits, "Change", **macros)
        warm = client.build(sim)
        assert (warm["status"], warm["install_sha256"]) == (status, cold_build(pgjoust, sim, number)["install_sha256"])
        seen.add(warm["install_sha256"])
    assert len(seen) == 5


def test_a_change_to_one_folder_makes_no_other(client, sim):
    client.build(sim)
    sim.commit(SPEED_PERCENT=110)
    built = client.build(sim)
    log = open(built["log"]).read()
    assert built["compiled"] == "1" and "s_lock.c" in log and "backend/main'" not in log and "pgbench" not in log


def test_a_file_that_another_folder_reads_takes_no_short_cut(pgjoust, client, sim):
    """As pg_waldump reads xlogreader.c. Here the first build does not yet show it."""
    client.build(sim)
    twins = "".join(f"#define lock_{name} twin_{name}\n" for name in ("speed", "fault", "commit_delay"))
    sim.commit({SIMULATOR: f'{sim.read(SIMULATOR)}{twins}#include "../storage/lmgr/s_lock.c"\n'})
    assert client.build(sim)["compiled"] == "1"
    sim.commit(SPEED_PERCENT=110)
    warm = client.build(sim)
    assert (warm["compiled"], warm["install_sha256"]) == ("2", cold_build(pgjoust, sim, 0)["install_sha256"])


def test_a_variant_keeps_nothing_of_the_one_before(pgjoust, sim):
    faster = sim.read(SIMULATOR).replace("1000 * clients", "2000 * clients")
    patches = {"main": sim.patch({SIMULATOR: faster}), "lock": sim.patch(SPEED_PERCENT=110),
               "header": sim.patch(HEADER_PERCENT=120), "added": sim.patch({"README": "new\n"}, SPEED_PERCENT=130),
               "after-added": sim.patch(SPEED_PERCENT=140)}
    pgjoust("compare", sim.patch({SIMULATOR: faster}, SPEED_PERCENT="undeclared"), "--repo", sim, status=1)
    variants = {name: {"patches": [patch]} for name, patch in patches.items()}
    matrix = pgjoust.matrix(sim, variants=dict(base={}, **variants), blocks=1, settings={"sim.noise": 0})
    pgjoust("run", matrix)
    assert dict(pgjoust.rates()) == {"base": 1000, "main": 2000, "lock": 1100, "header": 1200, "added": 1300,
                                     "after-added": 1400}


def without(pgjoust, *programs):
    """An environment whose PATH lacks these."""
    folder = pgjoust.folder / "bin"
    folder.mkdir()
    for name in set(os.listdir("/usr/bin")) - set(programs):
        (folder / name).symlink_to(f"/usr/bin/{name}")
    return {**pgjoust.env, "PATH": str(folder)}


@pytest.mark.parametrize("missing", [(), ("mold",)], ids=["mold", "lld"])
def test_layouts_turn_a_fixed_bias_into_noise(pgjoust, sim, missing):
    assert shutil.which("mold") and shutil.which("ld.lld")
    dead = sim.read(SIMULATOR).replace("setsid();", 'if (getenv("NEVER")) perror(request); setsid();')
    matrix = pgjoust.matrix(sim, variants={"base": {}, "same": {}, "dead": {"patches": [sim.patch({SIMULATOR: dead})]}},
                            settings={"sim.layout": 0.05, "sim.noise": 0}, blocks=12, turns="off")
    env = without(pgjoust, *missing)

    def rates(*flags):
        report = pgjoust.json("run", matrix, *flags, env=env)
        rows = pgjoust.query("SELECT variant, tps FROM result WHERE experiment = ? ORDER BY block",
                             report["experiments"][0]["id"])
        return report, {name: [tps for variant, tps in rows if variant == name] for name in ("base", "same", "dead")}

    report, fixed = rates()
    assert len(set(fixed["base"])) == 1 and fixed["base"] != fixed["dead"]
    report, shuffled = rates("--layouts")
    assert len(set(shuffled["base"])) > 3 and shuffled["base"] == shuffled["same"] != shuffled["dead"]
    assert report["comparisons"][1]["high_pct"] - report["comparisons"][1]["low_pct"] > 2
    assert {build["status"] for build in report["experiments"][0]["builds"]} <= {"incremental", "cached"}
    assert "layout" not in [warning["check"] for warning in report["warnings"]]
    assert rates("--layouts")[1] == shuffled


def test_layouts_without_a_linker_are_refused_before_any_build(pgjoust, sim):
    done = pgjoust("run", pgjoust.matrix(sim, layouts=True), env=without(pgjoust, "mold", "ld.lld"), status=1)
    assert "install mold" in done.stderr and not list(pgjoust.work.glob("trees/*"))


MESON = """project('sim', 'c')
subdir('src/backend')
executable('pgbench', 'src/bin/pgbench.c', install: true)
install_data('src/bin/initdb', 'src/bin/psql', install_dir: 'bin', install_mode: 'rwxr-xr-x')
"""
MESON_BACKEND = """executable('postgres', 'main/main.c', 'storage/lmgr/s_lock.c', install: true,
    link_args: ['-lm'] + {})
"""


def use_meson(sim, arguments=0):
    padding = [f"-Wl,--defsym=padding_{number:060}=0" for number in range(arguments)]
    sim.commit({"meson.build": MESON, "src/backend/meson.build": MESON_BACKEND.format(padding),
                "meson_options.txt": "option('rpath', type: 'boolean')\n"})


@pytest.mark.parametrize("arguments", [0, 1000])
def test_meson_builds_get_layouts(pgjoust, sim, arguments):
    """Ninja puts many arguments, such as PostgreSQL's, into a file."""
    use_meson(sim, arguments)
    matrix = pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=120)]}},
                            build={"system": "meson"}, layouts=True, blocks=2, settings={"sim.noise": 0})
    pgjoust("run", matrix)
    assert pgjoust.rates() == [("base", 1000), ("new", 1200)] * 2
    assert bool(list(pgjoust.work.glob("trees/*/build/src/backend/postgres.rsp"))) == bool(arguments)


def test_a_link_that_cannot_be_repeated_fails_the_build_at_once(pgjoust, sim):
    makefile = "src/backend/Makefile"
    sim.commit({makefile: sim.read(makefile).replace("-o $@", "-o ./$@")})
    done = pgjoust("run", pgjoust.matrix(sim, layouts=True), status=1)
    assert "could not find the command that links postgres" in done.stderr and "trying again" not in done.stderr


@pytest.mark.parametrize("build, default", [({}, True), ({"cflags": "-O1"}, False),
                                            ({"options": ["CFLAGS=-O1"]}, False),
                                            ({"system": "meson", "options": ["-Doptimization=1"]}, False)])
def test_the_recipe_says_o2_only_if_nothing_replaces_it(pgjoust, sim, build, default):
    use_meson(sim)
    assert ("-O2" in pgjoust("run", pgjoust.matrix(sim, build=build, blocks=1)).stdout) == default
