"""When data is made again, and which variants share it."""

import pytest

SIMULATOR = "src/backend/main/main.c"
CATALOG = "src/include/catalog/catversion.h"


@pytest.mark.parametrize("setup, followed", [
    ("\\copy t FROM '{file}'", True), ("\\copy t from {file} csv", True), ("COPY t (a)\nFROM '{file}';", True),
    ("\\i {outer}", True), ("SELECT pg_read_file('{file}');", True), ("\\lo_import '{file}'", True),
    ("COPY t FROM PROGRAM 'cat {file}';", False), ("\\set rows `cat {file}`", False), ("\\i :name", False),
    ("SELECT pg_read_file('{file}' || n);", False), ("DO $$ BEGIN EXECUTE 'COPY t FROM ' || f; END $$;", False)])
def test_data_is_made_again_when_a_file_that_it_reads_changes(pgjoust, client, sim, setup, followed):
    file = pgjoust.write("rows.csv", "1\n")
    outer = pgjoust.write("outer.sql", f"\\copy t FROM '{file}'\n")
    key = client.build(sim)["key"]

    def make(experiment):
        return client.job("data", server=key, client=key, data="d", experiment=experiment,
                          setup=setup.format(file=file, outer=outer))["status"]

    assert [make("a"), make("a"), make("b")] == ["ok", "cached", "cached" if followed else "ok"]
    file.write_text("2\n")
    assert make("c") == "ok"


def test_a_set_up_that_reads_nothing_keeps_its_data(client, sim):
    key = client.build(sim)["key"]
    setup = "CREATE TABLE copies AS SELECT 'a' || 1 FROM t; -- A copy;\nCOPY t FROM stdin;\n1\n\\.\n"
    assert [client.job("data", server=key, client=key, data="d", experiment=name, setup=setup)["status"]
            for name in "ab"] == ["ok", "cached"]


def test_real_postgres_measures_the_rows_that_the_file_has_now(pgjoust, real):
    rows = pgjoust.write("rows.csv", "1\n")
    workload = {"setup": pgjoust.write("setup.sql", f"CREATE TABLE t (a int);\n\\copy t FROM '{rows}'\n"),
                "script": pgjoust.write("script.sql", "SELECT 1 / a FROM t;")}
    matrix = pgjoust.matrix(real, workloads={"w": workload}, blocks=1, probes=False)
    pgjoust("run", matrix)
    rows.write_text("0\n")
    assert "division by zero" in pgjoust("run", matrix, status=1).stderr


def new_format(sim, version):
    """Edits after which initdb writes this version, and the server refuses any other."""
    simulator = sim.git("show", f"{sim.git('rev-list', '--max-parents=0', 'HEAD').strip()}:{SIMULATOR}")
    return {SIMULATOR: simulator.replace("if (!pid_file ||", f'if (system("grep -qx {version} PG_VERSION") ||'),
            "src/bin/initdb": f'#!/bin/sh\nmkdir -p "$2" && echo {version} >"$2/PG_VERSION"\n',
            CATALOG: f"#define CATALOG_VERSION_NO {version}\n"}


def test_shared_data_goes_only_to_the_variants_that_can_open_it(pgjoust, sim):
    old = sim.commit(new_format(sim, 15))
    sim.commit(new_format(sim, 16))
    variants = {"base": {}, "comment": {"patches": [sim.patch({CATALOG: sim.read(CATALOG) + "/* The same. */\n"})]},
                "next": {"patches": [sim.patch(new_format(sim, 17))]}}
    report = pgjoust.json("run", pgjoust.matrix(sim, reference=old, variants=variants, data="shared", blocks=2))
    assert [row["n"] for row in report["comparisons"]] == [2, 2, 2]
    versions = pgjoust.work.glob("data/*/master/PG_VERSION")
    assert sorted(path.read_text() for path in versions) == ["15\n", "16\n", "17\n"]
    assert [warning["text"].split()[1] for warning in report["warnings"] if "of its own" in warning["text"]] == [
        "reference", "next"]


def test_real_postgres_shares_data_when_told_to(pgjoust, real):
    variants = {"base": {}, "catalog": {"patches": [real.patch({CATALOG: "#define CATALOG_VERSION_NO 1\n"})]}}
    for data, count in [("shared", 1), ("auto", 2)]:
        pgjoust("run", pgjoust.matrix(real, variants=variants, data=data, blocks=1, probes=False))
        assert len(list(pgjoust.work.glob("data/*"))) == count
