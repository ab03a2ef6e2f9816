"""Talks to agents without the runner: Client calls harness/client, and frame() and unframe() speak the protocol."""

import io
import itertools
import json
import struct
import subprocess
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Optional

from conftest import ROOT, Pgjoust, Repository

TEST_SHELL = (ROOT / "bazel-bin/harness/client/test_shell").resolve()


def frame(**fields: object) -> bytes:
    parts = [item if isinstance(item, bytes) else str(item).encode() for pair in fields.items() for item in pair]
    body = b"".join(struct.pack(">I", len(part)) + part for part in parts)
    return b"PGJF" + struct.pack(">II", len(body), zlib.crc32(body)) + body


def unframe(stream: IO[bytes]) -> dict[str, str]:
    magic, size, checksum = struct.unpack(">4sII", stream.read(12))
    body = stream.read(size)
    assert (magic, checksum) == (b"PGJF", zlib.crc32(body))
    reader, parts = io.BytesIO(body), []
    while length := reader.read(4):
        parts.append(reader.read(int.from_bytes(length, "big")).decode())
    return dict(zip(parts[::2], parts[1::2]))


def flatten(fields: dict[str, object]) -> Iterator[object]:
    """Names and values in turn. A list gives a field several times, and a dict is a record within the other."""
    for name, value in fields.items():
        for item in value if isinstance(value, list) else [value]:
            yield from ("{" + name, "", *flatten(item), "}", "") if isinstance(item, dict) else (name, item)


class Refused(Exception):
    """Reads "CODE: message", where the code is input, failed, transient or interrupted."""


class Client:
    numbers = itertools.count(1)

    def __init__(self, pgjoust: Pgjoust, host: dict[str, Any]) -> None:
        self.folder = pgjoust.folder
        self.notices: list[str] = []
        self.process: Any = subprocess.Popen([TEST_SHELL, json.dumps({"stall": 30, **host})], env=pgjoust.env,
                                             text=True, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        pgjoust.started.append(self.process)

    def send(self, *call: object) -> None:
        print(json.dumps(list(map(str, call))), file=self.process.stdin, flush=True)

    def receive(self, notice: Optional[str] = None) -> Any:
        """The call's value, or the first notice with this text."""
        for line in map(json.loads, self.process.stdout):
            if "error" in line:
                raise Refused(f"{line['code']}: {line['error']}")
            if "value" in line:
                assert notice is None, self.notices
                return line["value"]
            self.notices.append(line["notice"])
            if notice and notice in line["notice"]:
                return line["notice"]
        raise AssertionError("the driver has ended")

    def __call__(self, *call: object) -> Any:
        self.send(*call)
        return self.receive()

    def open(self, owner: str = "a test") -> "Client":
        self.facts = self("connect")
        self("lock", owner, owner)
        return self

    def queue(self, owner: str, place: int) -> "Client":
        """Connects and asks for the lock, until it is told this place. receive() then waits for the lock."""
        self("connect")
        self.send("lock", owner, owner)
        self.receive(f"place {place} in the queue")
        return self

    def start_job(self, kind: str, **fields: object) -> str:
        job = f"job-{next(self.numbers)}"
        self.send("run", job, kind, *flatten(fields))
        return job

    def start_trial(self, arguments: str = "-T1 -c2", **side: object) -> str:
        """A block of one side, with a pgbench that times itself."""
        driver = {"command": ["pgbench", "-n", *arguments.split()]}
        return self.start_job("block", steps=["restore", "start", "connect", "measure", "stop"], sides={
            "work": "self-timed", "limit": 200, "instances": {"role": "primary"}, "drivers": driver, **side})

    def trial(self, **side: Any) -> dict[str, str]:
        self.start_trial(**side)
        return self.receive()

    def job(self, kind: str, **fields: object) -> dict[str, str]:
        self.start_job(kind, **fields)
        return self.receive()

    def upload(self, content: bytes) -> str:
        path = self.folder / f"upload-{next(self.numbers)}"
        path.write_bytes(content)
        return self("upload", path)

    def upload_archive(self, folder: Path, names: list[str]) -> str:
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for name in names:
                archive.add(folder / name, name)
        return self.upload(content.getvalue())

    def build(self, repo: Repository, **fields: object) -> dict[str, str]:
        """Builds HEAD, as all of its files over an empty base."""
        return self.job("build", tree=repo.git("rev-parse", "HEAD:").strip(), base="empty",
                        base_blob=self.upload_archive(repo.path, []),
                        overlay_blob=self.upload_archive(repo.path, repo.git("ls-files").split()), **fields)

    def prepare(self, repo: Repository) -> dict[str, Any]:
        """Builds, makes data, and returns the fields of a trial."""
        key = self.build(repo)["key"]
        fields = {"server": key, "client": key, "data": "data"}
        made = self.job("data", scale=1, **fields)
        assert made["status"] in ("ok", "cached"), made
        return fields
