"""Counts what the stages of tools/test left in a folder, and prints "N passed, N failed".

A stage leaves STAGE.status, and at most one of STAGE.tap, STAGE.xml (JUnit) and STAGE.json (Bazel's build events).
"""
import json
import re
import sys
from pathlib import Path
from typing import Iterator
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

# An outcome (passed, failed or skipped), and the test's name.
Result = tuple[str, str]


def read_tap(path: Path) -> Iterator[Result]:
    for failed, name in re.findall(r"^(not )?ok (?:\d+|-) (.*)", path.read_text(errors="replace"), re.MULTILINE):
        yield "failed" if failed else "skipped" if "# SKIP" in name else "passed", name


def read_junit(path: Path) -> Iterator[Result]:
    for case in ElementTree.parse(path).iter("testcase"):
        tags = {child.tag for child in case}
        outcome = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
        yield outcome, f"{case.get('classname')}.{case.get('name')}"


def read_bazel(path: Path) -> Iterator[Result]:
    for event in map(json.loads, path.read_text().splitlines()):
        if "testResult" not in event:
            continue
        label, run = event["id"]["testResult"]["label"], event["testResult"]
        logs = [file["uri"] for file in run.get("testActionOutput", []) if file["name"] == "test.log"]
        cases = [case for log in logs for case in read_tap(Path(unquote(urlparse(log).path)))]
        yield from ((outcome, f"{label} {name}") for outcome, name in cases)
        # A crash or a leak fails the program, and none of its cases.
        if run.get("status") != "PASSED" and all(outcome != "failed" for outcome, _ in cases):
            yield "failed", label
        elif not cases:
            yield "passed", label


READERS = {".tap": read_tap, ".xml": read_junit, ".json": read_bazel}


def read_stage(status_file: Path) -> list[Result]:
    """Whatever went wrong in a stage counts as at least one failure."""
    results: list[Result] = []
    for suffix, reader in READERS.items():
        if (path := status_file.with_suffix(suffix)).exists():
            try:
                results += list(reader(path)) or [("failed", "no test ran")]
            except (OSError, ValueError, ElementTree.ParseError) as error:
                results.append(("failed", f"unreadable results: {error}"))
    status = status_file.read_text().strip()
    if status != "0" and all(outcome != "failed" for outcome, _ in results):
        results.append(("failed", f"exit status {status}"))
    return results


def main(folder: Path) -> int:
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    for status_file in sorted(folder.glob("*.status")):
        for outcome, name in read_stage(status_file):
            counts[outcome] += 1
            if outcome != "passed":
                print(f"{outcome}: {status_file.stem}: {name}")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
