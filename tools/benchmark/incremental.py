"""Usage: python3 tools/benchmark/incremental.py CHECKOUT [PATCH...]

Builds one change after another in the same tree, and compares each install with that of a clean build. Without
patches the changes are a seeded walk of edits, between which the tree's times jump forward or back. The builds are
not optimised, to keep this short.
"""

import contextlib
import difflib
import os
import random
import shutil
import sqlite3
import sys
from pathlib import Path
from typing import Any, Iterator

from bench import Bench, bench, row

SEED = 1
MAKEFILE = "src/backend/storage/lmgr/Makefile"

# For each kind: a file, a text that it has, and what replaces that. {n} is new each time.
EDITS = {
    "C file": ("src/backend/storage/lmgr/s_lock.c", "#define NUM_DELAYS", "int edit{n} = {n};\n#define NUM_DELAYS"),
    "header": ("src/include/commands/async.h", "#define ASYNC_H",
               '#define ASYNC_H\n__asm__(".pushsection .comment; .long {n}; .popsection");'),
    "header of src/common's server copy": ("src/include/utils/resowner.h", "#define RESOWNER_H",
                                           '#define RESOWNER_H\n__asm__(".ident \\"{n}\\"");'),
    "catalog": ("src/include/catalog/pg_proc.dat", "descr => 'I/O'", "descr => 'I/O {n}'"),
    "src/common": ("src/common/logging.c", '#include "common/logging.h"',
                   '#include "common/logging.h"\nint edit{n} = {n};'),
    "module": ("contrib/pg_prewarm/pg_prewarm.c", "PG_FUNCTION_INFO_V1", "int edit{n} = {n};\nPG_FUNCTION_INFO_V1"),
    "new file": (MAKEFILE, "OBJS = ", "OBJS = edit{n}.o "),
}


def as_patch(work: Bench, files: dict[str, str]) -> list[Path]:
    text = ""
    for name, content in files.items():
        exists = (work.repo / name).exists()
        old = (work.repo / name).read_text() if exists else ""
        text += "".join(difflib.unified_diff(old.splitlines(True), content.splitlines(True),
                                             f"a/{name}" if exists else "/dev/null", f"b/{name}"))
    return [work.write("walk.patch", text)]


def walk(work: Bench, trees: Path) -> Iterator[tuple[str, list[Path]]]:
    """Each kind of edit once, in a random order and on top of those before, with three reverts among them."""
    chance = random.Random(SEED)
    kinds = chance.sample(list(EDITS), len(EDITS))
    kinds.insert(kinds.index("new file") + 1, "revert")
    for _ in range(2):
        kinds.insert(chance.randint(4, len(kinds)), "revert")
    shifts = dict(zip(chance.sample(range(len(kinds)), 2), (3600, -3600)))
    states: list[dict[str, str]] = [{}]
    for number, kind in enumerate(kinds):
        if kind == "revert":
            states.pop()
        else:
            name, old, new = EDITS[kind]
            states.append({**states[-1], name: (work.repo / name).read_text().replace(old, new.format(n=number), 1)})
        if kind == "new file":
            states[-1][MAKEFILE.replace("Makefile", f"edit{number}.c")] = f"int edit{number} = 1;\n"
        for path in trees.rglob("*") if number in shifts else []:
            os.utime(path, (0, path.lstat().st_mtime + shifts[number]), follow_symlinks=False)
        # This line makes each tree a new one, so that a revert is built and not found in the cache.
        files = {**states[-1], "doc/src/sgml/step.sgml": f"{number}\n"}
        yield kind + (f", times {shifts[number]:+} s" if number in shifts else ""), as_patch(work, files)


def build(work: Bench, patches: list[Path]) -> Any:
    work.run(variants={name: {"patches": patches} for name in ("once", "again")}, build={"cflags": "-O0"},
             hosts={"local": {"url": "local", "work": work.folder / "agent"}}, clients=[1],
             workloads={"select": {"builtin": "select-only", "scale": 1}})
    with contextlib.closing(sqlite3.connect(work.db)) as db:
        db.row_factory = sqlite3.Row
        return db.execute("SELECT * FROM build WHERE variant = 0 ORDER BY key DESC").fetchone()


def main() -> None:
    with bench(__doc__) as work:
        trees, aside, installs = (work.folder / name for name in ("agent/trees", "aside", "agent/installs"))
        given = [(Path(name).name, [Path(name).resolve()]) for name in sys.argv[2:]]
        build(work, [])
        row("change", "built", "files compiled", "seconds", "clean, seconds", "installed files")
        different = 0
        for label, patches in given or walk(work, trees):
            warm = build(work, patches)
            trees.rename(aside)
            installs.rename(aside / "installs")
            clean = build(work, patches)
            shutil.rmtree(trees)
            shutil.rmtree(installs)
            (aside / "installs").rename(installs)
            aside.rename(trees)
            same = warm["install_sha256"] == clean["install_sha256"]
            different += not same
            row(label, warm["status"], warm["compiled"], f"{warm['seconds']:.1f}", f"{clean['seconds']:.1f}",
                "the same" if same else "DIFFERENT")
        sys.exit(different > 0)


if __name__ == "__main__":
    main()
