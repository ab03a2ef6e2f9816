"""An extension as the thing that is compared, on the system's PostgreSQL. Its one function sleeps."""

import os
import subprocess

import pytest
from conftest import Repository, system_prefix

FILES = {
    "Makefile": "MODULES = nap\nEXTENSION = nap\nDATA = nap--1.sql\nPG_CONFIG = pg_config\n"
                "PGXS := $(shell $(PG_CONFIG) --pgxs)\ninclude $(PGXS)\n",
    "nap.control": "default_version = 1\nmodule_pathname = '$libdir/nap'\n",
    "nap--1.sql": "CREATE FUNCTION nap() RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';\n",
    "nap.c": '#include "postgres.h"\n#include "fmgr.h"\n\n#define NAP_USEC 20000\n\nPG_MODULE_MAGIC;\n'
             "PG_FUNCTION_INFO_V1(nap);\n\nDatum\nnap(PG_FUNCTION_ARGS)\n{\n\tpg_usleep(NAP_USEC);\n"
             "\tPG_RETURN_VOID();\n}\n",
}


@pytest.fixture
def nap(pgjoust):
    repo = Repository(pgjoust.folder / "nap")
    repo.git("rm", "-qr", ".")
    repo.commit(dict(FILES))
    return repo


def measure(pgjoust, nap, *flags, command="compare", **options):
    return pgjoust(command, "--installed", system_prefix(), "--extension", nap, "--setup", "CREATE EXTENSION nap",
                   "--sql", "SELECT nap()", "--duration", "0.1s", "--warmup", "0s", "--key", "explain=false", *flags,
                   **options)


def server_files():
    folders = subprocess.check_output([system_prefix() / "bin/pg_config", "--pkglibdir", "--sharedir"], text=True)
    return {folder: os.stat(folder).st_mtime_ns for top in folders.split() for folder, _, _ in os.walk(top)}


@pytest.mark.parametrize("sandbox", ["off", "on"])
def test_a_branch_is_compared_and_the_server_is_not_written_to(pgjoust, nap, sandbox):
    before = server_files()
    nap.git("checkout", "-qb", "slow")
    nap.commit(NAP_USEC=100000)
    done = measure(pgjoust, nap, "--branch", "slow", "--blocks", 4, "--sandbox", sandbox, "--fail-on-regression",
                   status=3)
    [row] = pgjoust.json("report")["comparisons"]
    assert 20 <= row["baseline_mean"] < 100 <= row["variant_mean"] and row["verdict"] == "slower"
    assert "--extension" in done.stdout and str(pgjoust.folder) not in done.stdout
    assert server_files() == before and not nap.git("status", "--porcelain")


def test_uncommitted_work_that_does_not_compile_is_named(pgjoust, nap):
    (nap.path / "nap.c").write_text(FILES["nap.c"].replace("20000", "missing"))
    done = measure(pgjoust, nap, "--worktree", status=1)
    assert "nap.c:" in done.stdout + done.stderr and "missing" in done.stdout + done.stderr


def test_its_constant_is_tuned(pgjoust, nap):
    measure(pgjoust, nap, "--constant", "NAP_USEC=1000,20000", "--budget", "4s", command="tune")
    assert pgjoust.json("report")["tuning"]["recommended"] == {"NAP_USEC": 1000}
