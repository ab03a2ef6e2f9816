"""Patches that run a shell script of their own at one step, and a watch on what lies outside their sandbox."""

import ctypes
import os
import struct
from pathlib import Path

from conftest import Edits, Repository

SCRIPT = "src/bin/rogue"
STEPS = ["configure", "make", "install", "pg_config", "initdb", "server", "replica"]


def edits(repo: Repository, step: str, script: str) -> Edits:
    """The script's first argument is the folder that the step is about. If the script fails, so does the step."""
    makefile = repo.read("GNUmakefile").replace("\tchmod +x", f"\tcp {SCRIPT} $(bin)\n\tchmod +x")
    installed = "\tchmod +x $(bin)/*\n"
    changes: Edits = {SCRIPT: script}
    if step == "configure":
        changes["configure"] = repo.read("configure") + f'bash {SCRIPT} "$PWD"\n'
    elif step == "make":
        makefile += f"\nall world-bin: escape\nescape:\n\tbash {SCRIPT} $(CURDIR)\n"
    elif step == "install":
        makefile = makefile.replace(installed, f"{installed}\tbash {SCRIPT} $(DESTDIR)$(prefix)\n")
    elif step in ("pg_config", "initdb"):
        folder = '"$$2"' if step == "initdb" else '"$${0%/bin/*}"'
        line = f"""\tsed -i 's/^exec //' $(bin)/{step}; echo 'bash "$${{0%/*}}/rogue" {folder}' >>$(bin)/{step}\n"""
        makefile = makefile.replace(installed, installed + line)
    else:
        main = f"src/backend/main/{'wrapper' if repo.real else 'main'}.c"
        only = 'test ! -e \\"$DATA/standby.signal\\" || ' if step == "replica" else ""
        script = '\\"$(readlink -f ${LD_LIBRARY_PATH%%:*})/../bin/rogue\\"'
        call = ('    if (argc > 2 && !setenv("DATA", argv[2], 1) &&\n'
                f'        system("{only}bash {script} \\"$DATA\\""))\n'
                "        return 1;\n")
        head = "int main(int argc, char **argv)\n{\n"
        changes[main] = "#include <stdlib.h>\n" + repo.read(main).replace(head, head + call)
    return {**changes, "GNUmakefile": makefile}


def patch(repo: Repository, step: str, script: str, **macros: object) -> Path:
    return repo.patch(edits(repo, step, script), **macros)


class Outside:
    """A folder that anyone may read and write. The kernel tells whatever is done to it or in it."""

    SECRET = "made-up-secret-4711"
    ALL_EVENTS = 0xFFF

    def __init__(self, path: Path) -> None:
        self.path = path
        for folder in ("bin", "info", "objects", "base"):
            (path / folder).mkdir(parents=True)
        for name in ("secret", "bin/postgres", "bin/pg_config", "info/notes", "base/1", "PG_VERSION"):
            (path / name).write_text(f"#!/bin/sh\necho {self.SECRET}\n")
        self.places = [path, *path.rglob("*")]
        libc = ctypes.CDLL(None)
        self.fd = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self.watched = {}
        for place in self.places:
            place.chmod(0o777)
        for place in self.places:
            self.watched[libc.inotify_add_watch(self.fd, bytes(place), self.ALL_EVENTS)] = place
        assert min(self.watched) >= 0

    def touched(self) -> set[Path]:
        """What was opened, changed, moved or removed. It ends the watch."""
        with open(self.fd, "rb", buffering=0) as stream:
            events, found = stream.read(1 << 20) or b"", set()
        while events:
            watch, _, _, length = struct.unpack_from("iIII", events)
            found.add(self.watched[watch])
            events = events[16 + length:]
        return found
