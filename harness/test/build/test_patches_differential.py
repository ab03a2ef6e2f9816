"""Random edits of a tree, written in each form by git and GNU diff, and applied to a tree that has moved on.

The true result is known because each line has an identity, which both the edits and the drift refer to. Files are
full of common lines and repeated passages. PATCH_SEEDS=500 runs more seeds, and -s prints the counts.
"""

import collections
import os
import random
import re
import subprocess
from dataclasses import dataclass, field

import pytest

SEEDS = int(os.environ.get("PATCH_SEEDS", 16))
COMMON = ["}", "{", "", "", "\treturn 0;", "-- a comment", "\t\tbreak;"] * 8 + ["++ i;"]
GIT_DIFF = "git -C repo diff --binary -M old new"

# How each form is written, the form and options with which git apply reads it, and whether the source has the base.
FORMS = {
    "format-patch": ("git -C repo format-patch --stdout --base=old old..new", "format-patch", "-p1", True),
    "attached": ("git -C repo format-patch --stdout --attach old..new | gzip", "git", "-p1", False),
    "git": (GIT_DIFF, "git", "-p1", False),
    "git -U1": (f"{GIT_DIFF} -U1", "git -U1", "-p1", False),
    "git -U0": (f"{GIT_DIFF} -U0", "git -U0", "-p1", True),
    "no prefix": (f"{GIT_DIFF} --no-prefix", "no prefix", "-p0", True),
    "unified": ("diff -ruN -x '*.bin' old new", "unified", "-p1", False),
    "CRLF": ("diff -ruN -x '*.bin' old new | sed 's/$/\\r/'", "unified", "-p1", False),
    "context": ("diff -rcN -x '*.bin' old new", "unified", "-p1", False),
    "mangled": ("diff -ruN -x '*.bin' old new | expand | sed 's/^ //'", None, None, False),
}


@dataclass
class File:
    """Changes map a base line's index to the lines that stand in its place. None there is the line itself."""

    base: list
    edits: dict = field(default_factory=dict)
    drift: dict = field(default_factory=dict)
    newline: tuple = (True, True)

    def lines(self, *changes):
        """Pairs of a text and its index in the base, if it has one."""
        merged = {index: lines for change in changes for index, lines in change.items()}
        return [(own, index) if text is None else (text, None)
                for index, own in enumerate(self.base) for text in merged.get(index, [None])]

    def text(self, edited, drifted):
        lines = self.lines(self.edits if edited else {}, self.drift if drifted else {})
        return ("\n".join(text for text, _ in lines) + "\n" * self.newline[edited]).encode()


def make_file(rng):
    def fresh(count):
        return [rng.choice(COMMON) if rng.random() < 0.3 else "\t" * rng.randrange(3) + f"f({rng.getrandbits(30)});"
                for _ in range(count)]

    def passage(lines):
        start = rng.randrange(len(lines))
        return lines[start:start + rng.randint(7, 16)]

    base = ["/* first */"] + fresh(rng.randint(5, 40))
    for _ in range(rng.randrange(5)):
        base += (passage(base) if rng.random() < 0.5 else []) + fresh(rng.randint(1, 20))
    file = File(base + ["/* last */"])
    last = len(file.base) - 1
    for index in rng.sample(range(last + 1), rng.randint(1, 4)):
        new = [f"\tnew({rng.getrandbits(30)});"] + fresh(rng.randrange(3))
        file.edits[index] = rng.choice([[], new, new + [None]] if index < last else [new[:1], [None] + new[:1]])
    if rng.random() < 0.2:
        file.newline = rng.choice([(False, False), (True, False), (False, True)])
        file.edits.setdefault(last, [None])
    # Drift mostly keeps clear of the hunks' context.
    gap = rng.choice([2, 5, 5, 5])
    free = [index for index in range(last) if all(abs(index - edit) >= gap for edit in file.edits)]
    for index in rng.sample(free, min(len(free), rng.randrange(4))):
        file.drift[index] = rng.choice([[], fresh(rng.randint(1, 12)) + [None], passage(base) + fresh(1) + [None]])
    return file


def make_trees(rng, plain):
    """Gives the files with lines, and a function of (edited, drifted) that gives a tree as {path: (bytes, mode)}.

    A plain tree has only changes that diff can write.
    """
    files = {path: make_file(rng) for path in rng.sample(["top.c", "src/a.c", "src/lock/b.c"], rng.randint(1, 2))}
    extras = {name for name in ("create", "delete", "rename", "mode", "binary") if rng.random() < 0.3}
    noise = rng.randbytes(600)

    def tree(edited, drifted):
        paths = {path: (file.text(edited, drifted), 0o644) for path, file in files.items()}
        paths["configure"] = (b"true\n", 0o755 if edited and "mode" in extras and not plain else 0o644)
        paths["src/moved.h" if edited and "rename" in extras else "src/a.h"] = (b"int a;\nint b;\n", 0o644)
        paths["data.bin"] = (b"\0" + noise + b"more" * (edited and "binary" in extras and not plain), 0o644)
        if edited and "create" in extras:
            paths["doc/new file.txt"] = (b"new\n\n-- text", 0o644)
        if not (edited and "delete" in extras):
            paths["src/old.txt"] = (b"old\n", 0o644)
        return paths

    return files, tree


def hunks_of(patch):
    """The path, the first old line's index, and the two sides of each hunk of a unified diff."""
    lines = iter(patch.decode().split("\n"))
    for line in lines:
        if line.startswith("+++ "):
            path = re.sub("^(b|new)/|\t.*", "", line[4:])
        elif match := re.match(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))?", line):
            old: list[str] = []
            new: list[str] = []
            while len(old) < int(match[2] or 1) or len(new) < int(match[3] or 1):
                line = next(lines)
                old += [line[1:]] * (line[0] in " -")
                new += [line[1:]] * (line[0] in " +")
            yield path, int(match[1]) - bool(old), old, new


def examine(files, patch):
    """Says whether a hunk moved and has a twin, and whether no reader could tell a twin from its true place."""
    has_twin = deceives = False
    for path, start, old, new in hunks_of(patch):
        if path not in files:
            continue
        texts, indexes = map(list, zip(*files[path].lines(files[path].drift)))
        places, results = ([at for at in range(len(texts)) if texts[at:at + len(side)] == side] for side in (old, new))
        true = [at for at in places if indexes[at:at + len(old)] == list(range(start, start + len(old)))]
        has_twin |= true != [start] and (len(places) + len(results) > 1 or places != true)
        deceives |= (start in places and start not in true) or (len(places) == 1 and not true)
    return has_twin, deceives


class Bench:
    def __init__(self, pgjoust):
        self.pgjoust = pgjoust
        self.sh("git init -q repo; git init -q bare")

    def sh(self, script, data=b"", check=True):
        done = subprocess.run(["sh", "-ec", script], cwd=self.pgjoust.folder, env=self.pgjoust.env, input=data,
                              capture_output=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, repo, **trees):
        """Makes a branch of each tree. "new" follows "old"."""
        stream = b""
        for name, paths in trees.items():
            stream += f"reset refs/heads/{name}\ncommit refs/heads/{name}\n".encode()
            stream += b"committer T <t@example.org> 1 +0000\ndata 4\nEdit\n"
            stream += b"from refs/heads/old\n" * (name == "new") + b"deleteall\n"
            for path, (data, mode) in paths.items():
                stream += f"M {mode:o} inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
        self.sh(f"git -C {repo} fast-import --force --quiet", stream)

    def set_up(self, tree):
        self.commit("repo", old=tree(False, False), new=tree(True, False), now=tree(False, True), true=tree(True, True))
        self.commit("bare", now=tree(False, True))
        self.sh("rm -rf old new; for n in old new; do git -C repo archive --prefix=$n/ $n | tar x; done")

    def distance(self, patch, options="", compare=""):
        """What git's result lacks of the true tree, or None if git refuses."""
        out = self.sh(f"cd repo; git read-tree now; git apply --cached {options}\n"
                      f"echo; git diff --cached {compare} true", patch, check=False)
        return re.findall(rb"(?m)^(?:@@|old mode|new file|deleted|rename|Binary).*", out) if out else None

    def check(self, form, files, patches):
        _, readable, options, has_base = FORMS[form]
        (self.pgjoust.folder / "patch").write_bytes(patches[form])
        done = self.pgjoust("diff", "patch", "--repo", "repo" if has_base else "bare", "--base", "now", status=None)
        has_twin, deceives = examine(files, patches[readable or "unified"])
        assert done.returncode in (0, 2), done.stderr
        if done.returncode == 0:
            compare = "-w" * (form == "mangled")
            distance = self.distance(done.stdout.encode(), compare=compare)
            if distance == []:
                return "right"
            assert deceives and not has_base, f"a wrong tree\n{done.stderr}"
            assert distance == self.distance(patches[readable or "unified"], compare=compare), "not git's tree either"
            return "deceived, as git apply is"
        if not readable or self.distance(patches[readable], options) != []:
            return "refused"
        assert has_twin, f"git apply takes this\n{done.stderr}"
        return "refused for a twin"


@pytest.mark.parametrize("tool", ["git", "diff"])
def test_the_tree_is_true_or_refused(pgjoust, tool):
    bench = Bench(pgjoust)
    forms = {form: spec[0] for form, spec in FORMS.items() if spec[0].startswith(tool)}
    counts: dict = {form: collections.Counter() for form in forms}
    for seed in range(SEEDS):
        files, tree = make_trees(random.Random(f"{tool} {seed}"), plain=tool == "diff")
        bench.set_up(tree)
        patches = {form: bench.sh(command, check=False) for form, command in forms.items()}
        for form in forms:
            try:
                counts[form][bench.check(form, files, patches)] += 1
            except AssertionError as error:
                raise AssertionError(f"seed {seed}, {form}: {error}") from None
    for form, count in counts.items():
        print(form, dict(count))
        assert count["right"] >= SEEDS / 4
