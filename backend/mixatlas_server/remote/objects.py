"""A bucket in S3, or in a store that speaks its protocol."""

import os
import re
from collections.abc import Generator
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from pyarrow import fs
from sqlalchemy import URL

from mixatlas._core.records import Record
from mixatlas._core.wording import count
from mixatlas.errors import MixatlasError
from mixatlas_server.remote.base import CONNECT_SECONDS, Remote, RemoteError
from mixatlas_server.remote.urls import options_of

_OPTIONS = {"endpoint", "endpoint_override", "region", "scheme", "session_token"}
_WILDCARD = re.compile(r"[*?\[]")
_CHUNK_BYTES = 8 * 2**20


class RemoteObject(Record):
    path: str
    """Below the connection's bucket and folder."""
    size: int | None
    """In bytes, or null for a folder."""


class ObjectStore(Remote):
    kind = "objects"

    def __init__(self, url: URL) -> None:
        options = options_of(url, _OPTIONS)
        if url.port or not re.fullmatch(r"[\w.-]+", url.host or ""):
            raise MixatlasError(
                "The URL must look like s3://KEY:SECRET@bucket/folder?endpoint=https://host:9000."
            )
        if bool(url.username) != bool(url.password):
            raise MixatlasError(
                "The URL must have a key and its secret, or neither if all may read."
            )
        self._root = "/".join([url.host or "", *_steps(url.database or "")])
        endpoint = _endpoint(options)
        self.address = f"s3://{self._root}" + (f" at {endpoint}" if endpoint else "")
        token = options.get("session_token")
        self.secrets = [url.username or "", url.password or "", token or ""]
        keys = {"access_key": url.username, "secret_key": url.password, "session_token": token}
        # With keys and a region given, nothing is taken from the machine that Mixatlas runs on.
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        with self.explaining():
            self.filesystem = fs.S3FileSystem(
                **keys if url.username else {"anonymous": True},
                region=options.get("region", "us-east-1"),
                scheme=urlsplit(endpoint).scheme or "https",
                endpoint_override=urlsplit(endpoint).netloc or None,
                connect_timeout=CONNECT_SECONDS,
                request_timeout=60,
            )

    def key(self, path: str) -> str:
        """Return what ``filesystem`` calls a path, which cannot leave the connection's folder."""
        return "/".join([self._root, *_steps(path)])

    def test(self) -> str:
        return f"Connected. {self._root} holds {count(len(self.listing('')), 'item')}."

    def listing(self, folder: str, *, recursive: bool = False) -> list[RemoteObject]:
        """List a folder's objects and folders, by name."""
        # An empty folder does not exist in a store, so only a missing bucket is an error.
        selector = fs.FileSelector(self.key(folder), "/" in self.key(folder), recursive)
        with self.explaining():
            found = self.filesystem.get_file_info(selector)
        return sorted(map(self._described, found), key=lambda each: each.path)

    def matching(self, pattern: str) -> list[RemoteObject]:
        """Return, by name, the object at a path, those in a folder, or those that fit a pattern."""
        steps = _steps(pattern)
        with self.explaining():
            exact = self.filesystem.get_file_info(self.key(pattern))
        if exact.is_file:
            return [self._described(exact)]
        if exact.type == fs.FileType.Directory:
            steps.append("[!_.]*")  # Spark and others leave notes such as _SUCCESS beside the data.
        fixed = next((at for at, step in enumerate(steps) if _WILDCARD.search(step)), len(steps))
        is_deep = len(steps) > fixed + 1 or "**" in steps
        inside = self.listing("/".join(steps[:fixed]), recursive=is_deep)
        found = [o for o in inside if o.size is not None and _fits(o.path.split("/"), steps)]
        if not found:
            raise RemoteError(f"{self.address}: no object matches “{pattern}”.")
        return found

    def chunks(self, path: str) -> Generator[bytes, None, None]:
        """Yield an object's bytes as they are stored."""
        with self.explaining(), self.filesystem.open_input_file(self.key(path)) as file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    def _described(self, info: fs.FileInfo) -> RemoteObject:
        path = info.path.removeprefix(f"{self._root}/")
        return RemoteObject(path=path, size=info.size if info.is_file else None)


def _endpoint(options: dict[str, str]) -> str:
    """Return the store's origin, or "" for Amazon's. pyarrow's way of writing it is taken too."""
    given = options.get("endpoint") or options.get("endpoint_override", "")
    if given and "://" not in given:
        given = f"{options.get('scheme', 'https')}://{given}"
    if given and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", given):
        raise MixatlasError("The option endpoint must look like https://host:9000.")
    return given.rstrip("/")


def _steps(path: str) -> list[str]:
    steps = [step for step in path.split("/") if step]
    if {".", ".."} & set(steps) or "://" in path or "\\" in path or not path.isprintable():
        raise MixatlasError("A path starts in the connection’s folder, and cannot have .. in it.")
    return steps


def _fits(steps: list[str], pattern: list[str]) -> bool:
    """Match step by step, so that * stays within a folder. ** stands for any number of them."""
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached, default=len(steps) + 1), len(steps) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(steps) and fnmatchcase(steps[at], part)}
    return len(steps) in reached
