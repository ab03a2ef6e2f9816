"""Builds get the host's libraries, and a patch whose lines are not compiled gets no verdict."""

import pytest
from conftest import S_LOCK
from counted import count_work, sweep, verdicts

GATE = "--fail-on-regression"
QUICK = ("--clients", 1, "--blocks", 4, "--turns", "off", "--duration", "1s", "--warmup", "0s", "--margin", "5%")
RETURN = "    return NUM_DELAYS"


def halved_under(sim, macro):
    return {S_LOCK: sim.read().replace(RETURN, f"#ifdef {macro}\n    tuning /= 2;\n#endif\n{RETURN}")}


@pytest.fixture
def optional(pgjoust, sim):
    """The source knows lz4, zstd and Python, and uses __LINE__. The host seems to have lz4 and Python."""
    options = """    --with-lz4) macros="$macros -DUSE_LZ4" ;;\n    --with-zstd | --with-python) ;;\n    LCOV="""
    configure = sim.read("configure").replace("    LCOV=", options).replace("${CFLAGS--O2}", "${CFLAGS--O2}$macros")
    sim.commit({"configure": configure, S_LOCK: sim.read() + "int line = __LINE__;\n"})
    (pgjoust.folder / "modules").mkdir()
    for module, header in (("liblz4", "lz4.h"), ("python3-embed", "Python.h"), ("libzstd", "none.h")):
        pgjoust.write(f"modules/{header}", "")
        pgjoust.write(f"modules/{module}.pc",
                      f"Name: x\nDescription: x\nVersion: 1.0\nCflags: -I{pgjoust.folder}/modules\n")
    pgjoust.env["PKG_CONFIG_PATH"] = f"{pgjoust.folder}/modules"
    return sim


def test_both_sides_get_the_hosts_libraries_and_those_that_the_patch_needs(pgjoust, optional):
    def compare(edits, *flags):
        mail = pgjoust("compare", optional.patch(edits), "--repo", optional, *QUICK, GATE, *flags, status=3).stdout
        builds = pgjoust.query("SELECT pg_config FROM build ORDER BY key DESC LIMIT 2")
        [options] = {" ".join(word for word in text.split() if word.startswith("--with-")) for text, in builds}
        return " ".join(mail.split()), options

    mail, options = compare(halved_under(optional, "USE_LZ4"))
    assert mail.startswith("Against master, the patch is") and "Libraries: lz4; the host lacks zstd" in mail
    assert options == "--with-lz4" and pgjoust.json("report")["comparisons"][0]["verdict"] == "slower"

    mail, options = compare({"src/pl/plpython/main.c": "int x;\n"})
    assert options == "--with-lz4 --with-python" and "Libraries: lz4, python;" in mail

    mail, options = compare(halved_under(optional, "USE_LZ4"), "--key", "build.options=--without-lz4")
    assert mail.startswith("The code that the patch changes is not compiled: it is for builds with lz4")
    assert options == "" and "There is no verdict" in mail and "binary is the same" not in mail
    pgjoust("import", "-", "--db", "theirs.db", input=pgjoust("export", pgjoust.json("list")[0]["id"]).stdout)
    report = pgjoust.json("report", "--db", "theirs.db", GATE, status=3)
    assert report["comparisons"][0]["verdict"] == "unclear" and not report["summary"][0]["no_regression"]


def test_a_sweep_does_not_time_an_entry_that_is_not_compiled(pgjoust, sim):
    count_work(sim)
    sim.commit({S_LOCK: sim.read() + "int line = __LINE__;\n"})
    sim.entry(1, "v1 - For Windows", halved_under(sim, "WIN32"))
    board = pgjoust.json(*sweep(pgjoust, sim, workloads=["select-only"]), GATE, status=3)
    assert verdicts(board) == {1: "not compiled"} and "#ifdef WIN32" in board["entries"][0]["detail"]
    assert not pgjoust.query("SELECT * FROM trial")
