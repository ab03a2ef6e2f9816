"""Prints the CPU time and peak memory of pgjoust on inputs of growing size, and on inputs past its limits.

Usage: python3 harness/source/benchmark.py bazel-bin/pgjoust
"""

import os
import subprocess
import sys
import tempfile

COMMIT = "git add -A; git -c user.name=Test -c user.email=test@example.org commit -qm Change --allow-empty"
DIFF = ["diff", "input", "--repo", "repo"]
PLAN = ["plan", "input"]

# Each script writes ../input from within a repository, in proportion to $n.
FILES = "for i in $(seq $((n * 20))); do seq -f \"line %g of file $i\" 2000 >f$i.c; done"
EDIT = f"{COMMIT}; sed -i '0~100s/$/ changed/' *.c; git diff | grep -v '^index ' >../input; git checkout -q ."
MOVE = f"sed -i '50a moved' *.c; {COMMIT}"
GROWING = {
    "20 files, 400 moved hunks": (DIFF, f"{FILES}; {EDIT}; {MOVE}"),
    "one file, 400 moved hunks": (DIFF, f"seq -f 'line %.0f' $((n * 40000)) >a.c; {EDIT}; {MOVE}"),
    "a gzipped mbox of 20 mails": (DIFF, """for i in $(seq $((n * 20))); do
        printf 'From 0 Mon Sep 17 00:00:00 2001\\nSubject: [PATCH] %s\\n\\n' $i
        printf -- '--- /dev/null\\n+++ b/f%s\\n@@ -0,0 +1,200 @@\\n' $i; seq -f '+%g' 200; done | gzip >../input"""),
    "a matrix of 10 variants": (PLAN, """(echo 'source: repo'; echo 'x-a: &a {jit: off, fsync: off}'; echo variants:
        seq -f '  v%g: {settings: {<<: *a, work_mem: 4MB}}' $((n * 10))) >../input"""),
}
REFUSED = {
    "a patch of 1 GB": (DIFF, "truncate -s 1G ../input"),
    "1 GB gzipped": (DIFF, "head -c 100M /dev/zero | gzip >../z; for i in $(seq 10); do cat ../z; done >../input"),
    "100 MB in xz": (DIFF, "head -c 100M /dev/zero | xz -0 >../input"),
    "30 million lines": (DIFF, "yes '' | head -30000000 >../input"),
    "500,000 mails": (DIFF, "yes 'From a 10:00\nSubject: [PATCH] a\n' | head -1500000 >../input"),
    "100,000 nested mail parts": (DIFF, """seq 100000 | sed 's|.*|Content-Type: multipart/mixed; boundary=b&\\n\\n--b&|
        $a--b1--' >../input"""),
    "100,000 files": (DIFF, "seq 100000 | sed 's|.*|diff --git a/& b/&\\nnew file mode 100644|' >../input"),
    "10,000 copies of 1 MB": (DIFF, f"""seq 170000 >a; {COMMIT}
        seq 10000 |
        sed 's|.*|diff --git a/a b/&\\ncopy from a\\ncopy to &\\n--- a/a\\n+++ b/&\\n@@ -7 +7 @@\\n-7\\n+x|' \\
        >../input"""),
    "10,000 changes of 1 MB": (DIFF, f"""seq -f '%.0f is a line of about the usual length' 25000 >a; {COMMIT}
        seq 10000 |
        sed 's|.*|--- a\\n+++ a\\n@@ -& +& @@\\n-& is a line of about the usual length\\n+x|' >../input"""),
    "a matrix nested 500,000 deep": (PLAN, "yes [ | head -500000 | tr -d '\\n' >../input"),
    "a matrix whose aliases make 10^9 values": (PLAN, """(echo 'a0: &a0 x'; for i in $(seq 9); do
        echo "a$i: &a$i [$(yes "*a$((i - 1))," | head -10 | tr -d '\\n')]"; done) >../input"""),
}


def measure(program: str, arguments: list[str], script: str, size: int, status: int) -> str:
    """The least of three runs."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["sh", "-ec", f"n={size}; git init -q repo; cd repo; touch configure; {COMMIT}\n{script}"],
                       cwd=folder, check=True)
        env = {"PATH": os.environ["PATH"], "HOME": folder}
        runs = []
        for _ in range(3):
            with open(f"{folder}/log", "w+") as log:
                child = subprocess.Popen([program, *arguments], cwd=folder, env=env, stdout=subprocess.DEVNULL,
                                         stderr=log)
                _, result, usage = os.wait4(child.pid, 0)
                runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
                log.seek(0)
                if os.waitstatus_to_exitcode(result) != status:
                    sys.exit(f"exit status {status} was expected:\n{log.read()}")
        return "{:.2f} s, {:.0f} MB".format(*min(runs))


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    print("| input | as given | 10 times | 100 times |\n|---|---|---|---|")
    for name, (arguments, script) in GROWING.items():
        print(f"| {name} |", " | ".join(measure(program, arguments, script, n, 0) for n in (1, 10, 100)), "|")
    print("\n| input | refused in |\n|---|---|")
    for name, (arguments, script) in REFUSED.items():
        print(f"| {name} | {measure(program, arguments, script, 1, 2)} |")


if __name__ == "__main__":
    main()
