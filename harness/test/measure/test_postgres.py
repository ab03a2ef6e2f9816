"""Builds PostgreSQL from source, once, and looks for the planted effects in it. -O0 makes that build short."""

import difflib
import fcntl
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from conftest import ROOT, Pgjoust, open_folder

pytestmark = pytest.mark.serial

PATCHES = ROOT / "matrices/patches"

# A regression test with a table that cannot be analyzed, which must not end a search, and with one that only the
# patched server can fill, which must not pass for a loss.
UNFIT_TEST = """--- /dev/null
+++ b/src/test/regress/sql/unfit.sql
@@ -0,0 +1,6 @@
+CREATE TABLE unfit AS SELECT 0 AS a;
+CREATE STATISTICS ON (1 / a) FROM unfit;
+SELECT cash_words(a::money) FROM unfit;
+CREATE TABLE uneven (a int);
+INSERT INTO uneven SELECT generate_series(1, 500 / (cash_words(0.77::money) = '')::int);
+SELECT count(cash_words(a::money)) FROM uneven;
"""


class Postgres:
    def __init__(self, program, source):
        self.program, self.source = program, source

    def run(self, variants, command="run", flags=(), **keys):
        matrix = {"source": self.source, "build": {"cflags": "-O0"}, "clients": [4], "warmup": 0, "duration": 1,
                  "explain": False,
                  "workloads": {"select": {"builtin": "select-only", "scale": 1, "protocol": "prepared"}},
                  "variants": {name: {"patches": [f"{PATCHES}/{patch}.patch" for patch in patches.split()]}
                               for name, patches in variants.items()}, **keys}
        return self.program.json(command, self.program.write("matrix.yaml", json.dumps(matrix)), *flags, timeout=1800)


def lean_source(folder):
    """Debian's source, whose makefiles leave out the programs and extensions that no test here needs."""
    tarball = subprocess.check_output([ROOT / "tools/fetch-source", "18"], text=True).strip()
    tree = folder / "source"
    tree.mkdir()
    subprocess.run(["tar", "-xf", tarball, "-C", tree, "--strip-components=1", "--exclude=*.out", "--exclude=*.po"],
                   check=True)
    for path, kept in {"contrib": "pg_prewarm", "src/bin": "initdb pg_config pgbench psql",
                       "src/interfaces": "libpq"}.items():
        makefile = tree / path / "Makefile"
        makefile.write_text(makefile.read_text().replace("$(recurse)\n", f"SUBDIRS = {kept}\n$(recurse)\n"))
    subprocess.run(["tar", "-cf", "source.tar", "source"], cwd=folder, check=True)
    shutil.rmtree(tree)
    return str(folder / "source.tar")


@pytest.fixture(scope="module")
def postgres():
    with open_folder() as folder:
        program = Pgjoust(folder)
        yield Postgres(program, lean_source(folder))
        assert not program.strays()


@pytest.fixture
def quiet():
    """Waits until tools/test, which holds this lock, has ended its other stages."""
    if "PGJOUST_TEST_BUSY" in os.environ:
        with open(os.environ["PGJOUST_TEST_BUSY"]) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)


def builds(report):
    return {build["variant"]: build for build in report["experiments"][0]["builds"]}


def test_an_incremental_build_equals_a_clean_one(postgres):
    warm = builds(postgres.run({"master": "", "busy": "busy-loop"}, blocks=1))
    assert (warm["busy"]["status"], warm["busy"]["compiled"]) == ("incremental", 1)
    for folder in ("trees", "installs"):
        shutil.rmtree(postgres.program.work / folder)
    cold = builds(postgres.run({"busy": "busy-loop", "master": ""}, blocks=1))
    assert cold["busy"]["status"] == "clean"
    assert {name: build["binary_sha256"] for name, build in cold.items()} == {
        name: build["binary_sha256"] for name, build in warm.items()}
    assert warm["busy"]["binary_sha256"] != warm["master"]["binary_sha256"]


def test_a_count_names_the_function_that_a_patch_adds(postgres):
    report = postgres.run({"master": "", "busy": "busy-loop"}, metric="instructions", clients=[1], explain=True,
                          workloads={"one": {"statement": "SELECT 1"}})
    [row], cause = report["comparisons"], report["causes"][0]
    assert (row["verdict"], row["n"]) == ("more work", 1) and row["spread_pct"] < 1
    assert (cause["function"], cause["calls"], cause["changed_by_patch"]) == ("planted_busy_loop", 1, True)
    assert 95 < cause["share_pct"] < 101


def plant(postgres, path, function, code):
    """Writes a patch that puts the code at the start of a function."""
    text = subprocess.check_output(["tar", "-xOf", postgres.source, "--occurrence", "--wildcards", f"*/{path}"],
                                   text=True)
    head = f"\n{function}(PG_FUNCTION_ARGS)\n{{\n"
    lines = difflib.unified_diff(text.splitlines(True), text.replace(head, head + code).splitlines(True),
                                 f"a/{path}", f"b/{path}")
    return {"patches": [str(postgres.program.write(f"{function}.patch", "".join(lines)))]}


def test_a_search_finds_a_loss_behind_a_size_and_one_that_the_library_never_runs(postgres):
    assert "cash_words" not in postgres.program("describe", "library").stdout
    loop = "for (volatile int planted = 0; planted < {}; planted++);\n"
    large = "if (VARSIZE_ANY_EXHDR(PG_GETARG_TEXT_PP(0)) > 3000)\n"
    mended = 'if (PG_GETARG_CASH(0) == 77)\nPG_RETURN_TEXT_P(cstring_to_text(""));\n'
    variants = {"master": {},
                "size": plant(postgres, "src/backend/utils/adt/varlena.c", "text_reverse", large + loop.format(99999)),
                "rare": plant(postgres, "src/backend/utils/adt/cash.c", "cash_words", mended + loop.format(9999))}
    variants["rare"]["patches"].append(str(postgres.program.write("test.patch", UNFIT_TEST)))
    matrix = {"source": postgres.source, "build": {"cflags": "-O0"}, "variants": variants, "workloads": "auto",
              "candidates": "calls", "search": "8s", "blocks": 4, "explain": False}
    report = postgres.program.json("run", postgres.program.write("search.yaml", json.dumps(matrix)), timeout=1800)
    worst = {search["variant"]: search["cases"][0] for search in report["searches"]}
    assert [case["source"] for case in worst.values()] == ["calls of text_reverse", "calls of cash_words"]
    assert max(map(int, re.findall(r", (\d+)[,)]", worst["size"]["sql"].split("OFFSET")[0]))) > 1000
    verdicts = {(row["variant"], row["workload"]): row["verdict"] for row in report["comparisons"]}
    assert verdicts["size", "size-worst"] == verdicts["rare", "rare-worst"] == "slower"


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "matrices").glob("*.yaml")))
def test_every_matrix_fits_the_source(postgres, name):
    folder = shutil.copytree(ROOT / "matrices", postgres.program.folder / f"matrices-{name}")
    matrix = yaml.safe_load((folder / name).read_text())
    # A tarball has no revisions.
    matrix.pop("reference", None)
    (folder / name).write_text(json.dumps({**matrix, "source": postgres.source}))
    flags = ["--small"] if "small" in matrix else []
    assert " trials, about " in postgres.program("plan", folder / name, *flags).stdout


def test_planted_effects_are_found_and_explained(postgres, quiet):
    """The linker of `layouts` is the quicker one, and nothing else can use the machine meanwhile."""
    flames = postgres.program.folder / "flames"
    report = postgres.run({"master": "", "same": "", "busy": "busy-loop", "sleepy": "sleep-under-lock"}, profile=True,
                          blocks={"max": 9}, layouts=True, margin="50%", shares=["planted_busy_loop in PortalRun"],
                          flags=("--flamegraphs", flames))
    rows = {row["variant"]: row for row in report["comparisons"]}
    assert rows["busy"]["verdict"] == rows["sleepy"]["verdict"] == "slower"
    # One honest table in twenty has a false verdict, but not one of this size.
    assert rows["same"]["low_pct"] < 5 and rows["same"]["high_pct"] > -5
    same, sleepy = map(builds(report).get, ("same", "sleepy"))
    # The warm tree may have one file from an earlier test's patch.
    assert (same["status"], sleepy["status"]) == ("cached", "incremental") and sleepy["compiled"] in (1, 2)
    assert "unoptimised" in [warning["check"] for warning in report["warnings"]]
    assert next(row for row in report["wait_events"] if row["variant"] == "sleepy")["event"] == "LWLock/ProcArray"
    [profile] = [row for row in report["profiles"] if row["variant"] == "busy"]
    assert profile["functions"][0]["name"] == "planted_busy_loop"
    assert 0.3 < profile["functions"][0]["variant_ms"] / profile["variant_ms"] < 1
    assert profile["shares"][0]["baseline_pct"] == 0 and profile["shares"][0]["variant_pct"] > 30
    difference = ElementTree.parse(flames / "local_select_4_busy.diff.svg").getroot()
    assert "planted_busy_loop" in "".join(difference.itertext())


def test_the_tuner_finds_the_known_best(postgres, quiet):
    constants = {name: {"file": "src/backend/tcop/pquery.c", "define": f"KNOWN_COST_{name.upper()}", "values": values}
                 for name, values in (("x", [3]), ("y", [2]))}
    report = postgres.run({"patched": "known-cost"}, "tune", constants=constants, clients=[1], tune={"budget": 20})
    assert report["tuning"]["recommended"] == {"x": 3, "y": 2}
