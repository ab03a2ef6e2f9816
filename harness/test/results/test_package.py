"""The Debian package, unpacked outside the checkout."""

import os
import subprocess

import conftest
import pytest
from conftest import ROOT, open_folder

pytestmark = pytest.mark.xdist_group("package")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def package():
    with open_folder() as folder:
        path = run(ROOT / "tools/deb", folder).stdout.strip()
        run("dpkg-deb", "--extract", path, folder / "root")
        yield path, folder / "root/usr"


def test_it_does_the_main_job_and_names_its_commit(pgjoust, real, package, monkeypatch):
    path, usr = package
    monkeypatch.setattr(conftest, "PROGRAM", usr / "bin/pgjoust")
    [row] = pgjoust.json("compare", real.patch(COMMIT_DELAY_USEC=1), "--repo", f"file://{real}", "--clients", 1,
                         "--scale", 1, "--warmup", 0, "--duration", 1, "--blocks", 2)["comparisons"]
    assert row["n"] == 2 and row["baseline_mean"] > 0
    commit = subprocess.run(["git", "-C", ROOT, "rev-parse", "HEAD"], capture_output=True, text=True).stdout[:12]
    assert f"(commit {commit or 'unknown'}" in pgjoust("--version").stdout
    assert "libgit2" in run("dpkg-deb", "--field", path, "Depends").stdout
    assert (usr / "share/pgjoust/matrices/patches/busy-loop.patch").exists()
    assert (usr / "share/pgjoust/matrix.schema.json").read_text() == pgjoust("describe", "schema").stdout
    assert "ExecStart=/usr/bin/pgjoust-agent" in (usr / "share/pgjoust/pgjoust-agent.service").read_text()


@pytest.mark.parametrize("page, words", [("pgjoust", "--fail-on-regression"), ("pgjoust-matrix", "exceeds_buffers"),
                                         ("pgjoust-agent", "--token-file")])
def test_its_manual_pages_render(package, page, words):
    [path] = package[1].glob(f"share/man/man?/{page}.?.gz")
    done = run("man", "--warnings", "--local-file", path, env={"PATH": os.environ["PATH"], "MANWIDTH": "100"})
    assert words in done.stdout and not done.stderr


@pytest.mark.parametrize("line, choices", [("cal", "calibrate"), ("compare --lay", "--layouts"), ("list --lay", ""),
                                           ("report --format = ma", "markdown"), ("describe sch", "schema"),
                                           ("run --metric latency_p9", "latency_p95 latency_p99")])
def test_it_completes_words(package, line, choices):
    script = '. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pgjoust pgjoust; echo "${COMPREPLY[*]}"'
    completion = package[1] / "share/bash-completion/completions/pgjoust"
    assert run("bash", "-c", script, "-", completion, "pgjoust", *line.split()).stdout.strip() == choices
