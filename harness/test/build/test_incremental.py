"""An incremental build installs the same files as a clean one, whatever came before and whatever the clock does."""

import os
import random
import shutil

import pytest
from agents import Client
from conftest import S_LOCK
from test_builds import use_meson

LMGR = "src/backend/storage/lmgr"

# As in PostgreSQL, the server's copy of the library has no dependency file, and a client is not linked again for it.
COMMON_MAKEFILE = """top = ../..
include $(top)/src/common.mk
all: libcommon.a libcommon_srv.a
libcommon.a: text.o
\trm -f $@ && ar crD $@ $^
libcommon_srv.a: text_srv.o
\trm -f $@ && ar crD $@ $^
%_srv.o: %.c %.o
\t$(CC) $(CFLAGS) -DSERVER -c $< -o $@
"""
COMMON = """#ifdef SERVER
#include "../include/server.h"
#else
#define SERVER_ONLY 0
#endif
#define COMMON_VALUE 1
int text_value(void) { return COMMON_VALUE + 1000 * SERVER_ONLY; }
"""
MODULE_MAKEFILE = """top = ../..
include $(top)/src/common.mk
CFLAGS += -fPIC -DMODULE_FLAG=1
all: module.so client
module.so: module.o
\t$(CC) -shared -o $@ $^
client: client.o | ../../src/common/libcommon.a
\t$(CC) -o $@ $^ ../../src/common/libcommon.a
"""
MODULE = """#include "../../src/include/catalog/table_d.h"
#define MODULE_VALUE 1
int module_value(void) { return MODULE_VALUE + 1000 * MODULE_FLAG + 1000000 * ROWS; }
"""
TOP_RULES = """
world-bin: parts
install-world-bin: install-parts
parts: src/include/catalog/table_d.h
\t$(MAKE) -C src/common all && $(MAKE) -C contrib/module all
src/include/catalog/table_d.h:
\techo "#define ROWS $$(cat src/include/catalog/table.dat)" >$@
install-parts:
\tmkdir -p $(DESTDIR)$(prefix)/lib
\tcp src/common/*.a contrib/module/module.so contrib/module/client $(DESTDIR)$(prefix)/lib
"""
# Dates what it makes as a clock would that is wrong by so many seconds.
COMPILER = """#!/bin/sh
cc "$@" || exit
while [ $# -gt 1 ]; do
    [ "$1" != -o ] || touch -d "$(cat {offset}) seconds" "$2"
    shift
done
"""


@pytest.fixture
def larger(sim):
    """The simulated source, with a common library, a module, a client program and a generated catalog header."""
    sim.commit({"src/common/Makefile": COMMON_MAKEFILE, "src/common/text.c": COMMON,
                "src/include/server.h": "#define SERVER_ONLY 1\n", "src/include/catalog/table.dat": "1\n",
                "contrib/module/Makefile": MODULE_MAKEFILE, "contrib/module/module.c": MODULE,
                "contrib/module/client.c": "int text_value(void);\nint main(void) { return text_value(); }\n",
                "GNUmakefile": sim.read("GNUmakefile") + TOP_RULES})
    return sim


def new_file(repo, number):
    """Adds a C file and a header to the server."""
    makefile = repo.read(f"{LMGR}/Makefile").replace("OBJS = ", f"OBJS = new{number}.o ")
    return {f"{LMGR}/Makefile": makefile, f"{LMGR}/new{number}.c": f"int new{number} = {number};\n",
            f"src/include/new{number}.h": f"extern int new{number};\n",
            S_LOCK: f'#include "../../../include/new{number}.h"\n{repo.read()}'}


def edit(repo, kind, number):
    macros = {"C file": "SPEED_PERCENT", "header": "HEADER_PERCENT", "common": "COMMON_VALUE", "module": "MODULE_VALUE"}
    if kind in macros:
        repo.commit(**{macros[kind]: number})
    elif kind == "revert":
        repo.git("revert", "--no-edit", "HEAD")
    else:
        flags = MODULE_MAKEFILE.replace("FLAG=1", f"FLAG={number}")
        repo.commit({"server header": {"src/include/server.h": f"#define SERVER_ONLY {number}\n"},
                     "catalog": {"src/include/catalog/table.dat": f"{number}\n"},
                     "flags": {"contrib/module/Makefile": flags}, "new file": new_file(repo, number)}[kind])


KINDS = ["C file", "header", "server header", "common", "module", "catalog", "flags", "new file", "revert"]


def clean_builder(pgjoust):
    pgjoust.env["PGJOUST_LOCK"] += "-clean"
    client = Client(pgjoust, {"url": "local", "work": f"{pgjoust.folder}/clean"}).open()

    def build(repo, **fields):
        for entry in [*pgjoust.folder.glob("clean/trees/*"), *pgjoust.folder.glob("clean/installs/*")]:
            shutil.rmtree(entry)
        built = client.build(repo, **fields)
        assert built["status"] == "clean"
        return built["install_sha256"]

    return build


def forget_installs_but(pgjoust, key):
    """So that a revert is built, and not found in the cache."""
    for entry in pgjoust.work.glob("installs/*"):
        if entry.name != key:
            shutil.rmtree(entry)


def test_each_kind_of_edit_and_its_revert_is_built_in_place(pgjoust, client, larger):
    clean = clean_builder(pgjoust)
    first = client.build(larger)["install_sha256"]
    for number, kind in enumerate(KINDS[:-1], 2):
        edit(larger, kind, number)
        built = client.build(larger)
        assert built["install_sha256"] == clean(larger) != first, kind
        forget_installs_but(pgjoust, built["key"])
        edit(larger, "revert", number)
        reverted = client.build(larger)
        assert reverted["install_sha256"] == first, kind
        assert {built["status"], reverted["status"]} == {"clean" if kind == "catalog" else "incremental"}, kind


def test_a_seeded_walk_of_edits_with_the_clock_going_both_ways(pgjoust, client, larger):
    chance, clean = random.Random(int(os.environ.get("PGJOUST_SEED", 1))), clean_builder(pgjoust)
    offset = pgjoust.write("offset", "0")
    compiler = pgjoust.write("skewed-cc", COMPILER.format(offset=offset))
    compiler.chmod(0o755)
    statuses = [client.build(larger, cc=compiler)["status"]]
    edit(larger, "C file", 1)
    for number in range(2, 16):
        kind = chance.choice(KINDS)
        edit(larger, kind, number)
        offset.write_text(chance.choice(["0", "0", "3600"]))
        built = client.build(larger, cc=compiler)
        offset.write_text("0")
        assert built["install_sha256"] == clean(larger, cc=compiler), (number, kind)
        forget_installs_but(pgjoust, built["key"])
        statuses.append(built["status"])
        if shift := chance.choice([0, 0, 0, 3600, -3600]):
            for path in pgjoust.work.glob("trees/**/*"):
                os.utime(path, (path.stat().st_atime, path.stat().st_mtime + shift))
    assert statuses.count("incremental") >= 3 and statuses.count("clean") >= 3


def test_a_patch_that_added_a_file_costs_the_next_one_only_that_folder(pgjoust, client, sim):
    client.build(sim)
    sim.commit({**new_file(sim, 1), "NOTES": "Why.\n", "src/backend/notes.txt": "How.\n"})
    assert client.build(sim)["status"] == "incremental"
    sim.git("reset", "--hard", "HEAD~")
    sim.commit(SPEED_PERCENT=110)
    built = client.build(sim)
    assert (built["status"], built["compiled"]) == ("incremental", "1")
    assert built["install_sha256"] == clean_builder(pgjoust)(sim)


def test_meson_adds_and_drops_a_file_in_place(pgjoust, client, sim):
    use_meson(sim)
    clean, name = clean_builder(pgjoust), "src/backend/meson.build"
    client.build(sim, system="meson")
    original = sim.read(name)
    for edits in [{name: original.replace("'main/", "'new.c', 'main/"), "src/backend/new.c": "int new = 1;\n"},
                  {name: original, "src/backend/new.c": None, S_LOCK: sim.read().replace("CENT 100", "CENT 90")}]:
        sim.commit(edits)
        built = client.build(sim, system="meson")
        assert (built["status"], built["install_sha256"]) == ("incremental", clean(sim, system="meson"))


def test_a_cache_without_lists_of_its_files_is_not_trusted(pgjoust, client, sim):
    """As the first release left it, with the wrong server in an install."""
    right = client.build(sim)
    for path in pgjoust.work.glob("*/*/pgjoust-files"):
        path.unlink()
    again = client.build(sim)
    assert (again["status"], again["install_sha256"]) == ("clean", right["install_sha256"])


@pytest.mark.parametrize("options, flags", [([], {"-O2"}), (["--buildtype=debug"], {"-O0", "-g"}),
                                            (["-Dbuildtype=release"], {"-O3"}), (["--optimization=1"], {"-O1"}),
                                            (["--buildtype", "minsize"], {"-Os", "-g"})])
def test_meson_builds_the_type_that_was_asked(pgjoust, client, sim, options, flags):
    use_meson(sim)
    assert client.build(sim, system="meson", options=options)["status"] == "clean"
    [commands] = pgjoust.work.glob("trees/*/build/compile_commands.json")
    assert {word for word in commands.read_text().split() if word[:2] in ("-O", "-g")} == flags


def test_long_flags_and_variables_arrive_whole(pgjoust, sim):
    padding = " ".join(f"-I/opt/module-{number}/include" for number in range(400))
    libraries = ":".join(f"/opt/module-{number}/lib" for number in range(400))
    sim.commit({S_LOCK: sim.read().replace("#define SPEED_PERCENT 100", "#ifndef SPEED_PERCENT\n#error\n#endif"),
                "src/bin/initdb": sim.read("src/bin/initdb") + 'echo "$LD_LIBRARY_PATH" >"$HOME/libraries"\n'})
    variants = {str(speed): {"build": {"cflags": f"-O2 {padding} -DSPEED_PERCENT={speed}"}} for speed in (100, 50)}
    pgjoust("run", pgjoust.matrix(sim, variants=variants, settings={"sim.noise": 0}, blocks=1),
            env={**pgjoust.env, "LD_LIBRARY_PATH": libraries})
    assert pgjoust.rates() == [("100", 1000), ("50", 500)]
    assert (pgjoust.work / "libraries").read_text().strip().endswith(f":{libraries}")


@pytest.mark.parametrize("name", ["a$b", "${HOME} $(x):y;'z'"])
def test_any_character_may_be_in_the_work_folders_name(pgjoust, sim, name):
    sim.commit({"src/bin/initdb": sim.read("src/bin/initdb") + 'test -d "${LD_LIBRARY_PATH%%[:;$]*}/../bin"\n'})
    matrix = pgjoust.matrix(sim, hosts={"h": {"url": "local", "work": pgjoust.folder / name}}, check=True, layouts=True,
                            variants={"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=300)]}})
    assert pgjoust.json("run", matrix)["comparisons"][0]["verdict"] == "faster"
    assert list((pgjoust.folder / name / "ccache/objects").iterdir())
