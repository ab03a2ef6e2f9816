"""No way for a stage to go wrong may end in "0 failed"."""
import json
import subprocess
import sys
from pathlib import Path

import pytest

GOOD = {"good.status": "0", "good.tap": "ok - one\n"}


def tally(folder: Path, files: dict[str, str]) -> tuple[int, str]:
    for name, text in files.items():
        (folder / name).write_text(text)
    done = subprocess.run([sys.executable, Path(__file__).with_name("tally.py"), folder],
                          stdout=subprocess.PIPE, text=True)
    return done.returncode, done.stdout.splitlines()[-1]


def junit(*bodies: str) -> str:
    return "<testsuite>" + "".join(f"<testcase>{body}</testcase>" for body in bodies) + "</testsuite>"


def bazel_event(status: str, log: Path) -> str:
    return json.dumps({"id": {"testResult": {"label": "//a:test"}},
                       "testResult": {"status": status,
                                      "testActionOutput": [{"name": "test.log", "uri": log.as_uri()}]}})


def test_cases_are_counted_and_skips_are_not(tmp_path: Path) -> None:
    files = {"a.status": "0", "a.tap": "1..2\nok 1 /x\nok 2 /y # SKIP no root\n",
             "b.status": "0", "b.xml": junit("", "", "<skipped/>")}
    assert tally(tmp_path, files) == (0, "3 passed, 0 failed")


@pytest.mark.parametrize("files", [
    {"bad.status": "1"},
    {"bad.status": "unfinished"},
    {"bad.status": "0", "bad.tap": "not ok - two\n"},
    {"bad.status": "0", "bad.tap": ""},
    {"bad.status": "1", "bad.xml": junit("<failure/>")},
    {"bad.status": "1", "bad.xml": junit("<error/>")},
    {"bad.status": "0", "bad.xml": "<testsuite"},
    {"bad.status": "0", "bad.json": "{"},
])
def test_a_fault_is_one_failure(tmp_path: Path, files: dict[str, str]) -> None:
    assert tally(tmp_path, GOOD | files) == (1, "1 passed, 1 failed")


@pytest.mark.parametrize("status, expected", [
    ("PASSED", (0, "2 passed, 0 failed")),
    ("FAILED", (1, "2 passed, 1 failed")),
    ("TIMEOUT", (1, "2 passed, 1 failed")),
])
def test_a_program_may_fail_after_its_cases_pass(tmp_path: Path, status: str, expected: tuple[int, str]) -> None:
    files = {"test log": "ok 1 /x\nok 2 /y\n", "a.status": "0", "a.json": bazel_event(status, tmp_path / "test log")}
    assert tally(tmp_path, files) == expected


def test_nothing_is_no_success(tmp_path: Path) -> None:
    assert tally(tmp_path, {"a.status": "0"}) == (1, "0 passed, 0 failed")
