"""Usage: python3 tools/benchmark/history.py CHECKOUT

Puts 8 commits on a clone of the checkout. One costs 3%, and one does not compile. Runs nightly after every
fourth, then bisect, and prints what they say. Fails unless both find the slowdown.
"""

import json
import subprocess
import sys

from bench import DEFAULTS, PGJOUST, Bench, bench

COMMITS, BROKEN, GUILTY = 8, 6, 8
FILES = ["src/backend/tcop/dest.c", "src/backend/storage/lmgr/s_lock.c", "src/backend/utils/misc/superuser.c"]


def commit(work: Bench, number: int) -> str:
    def git(*words: object) -> str:
        author = ("-c", "user.name=pgjoust", "-c", "user.email=pgjoust@localhost")
        return work.call("git", "-C", work.repo, *author, *words)

    if number == BROKEN + 1:
        git("revert", "--no-commit", "HEAD")
    if number == GUILTY:
        git("apply", work.busy_patch(work.rounds_for(0.03)))
    with open(work.repo / FILES[number % len(FILES)], "a") as file:
        file.write("#error broken\n" if number == BROKEN else f"const int change_{number} = {number};\n")
    git("commit", "-qam", f"Change {number}")
    return git("rev-parse", "HEAD").strip()


def main() -> None:
    with bench(__doc__) as work:
        work.call("git", "clone", "-q", "--shared", work.repo, "clone")
        work.repo = work.folder / "clone"
        work.rounds_for(0.03)
        matrix = work.matrix(name="master", reference=work.call("git", "-C", "clone", "rev-parse", "HEAD").strip(),
                             variants={"master": {}}, seed=1, **DEFAULTS)
        commits, alarms = {}, []
        for number in range(1, COMMITS + 1):
            commits[number] = commit(work, number)
            if number % 4 == 0:
                night = subprocess.run([PGJOUST, "nightly", matrix, "--db", work.db, "--fail-on-regression"],
                                       capture_output=True, text=True)
                print(f"After commit {number}, exit {night.returncode}:\n{night.stdout}", flush=True)
                alarms.append(night.returncode)
        print(work.call(PGJOUST, "history", "master", "--db", work.db))
        print(work.call(PGJOUST, "bisect", "master", "--db", work.db))
        steps = json.loads(work.call(PGJOUST, "bisect", "master", "--db", work.db, "--format", "json"))
        named = [step["commit"] for step in steps if step["result"] == "guilty"]
        if alarms != [0, 3] or named != [commits[GUILTY]]:
            sys.exit(f"Missed: the slowdown is {commits[GUILTY]}.")


if __name__ == "__main__":
    main()
