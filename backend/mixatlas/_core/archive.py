"""Saved models: a zip of JSON and NumPy arrays with a format version, never a pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import IO, Any

import numpy as np

from mixatlas.errors import ReadError

FORMAT_VERSION = 2

File = str | PathLike[str] | IO[bytes]
State = dict[str, Any]
"""JSON values with arrays at any depth. Keys are ours: users' names go in values."""

_MANIFEST = "model.json"
_ARRAY = "$array"
_PARTS = {
    "som": "a map alone",
    "model": "a model for scoring",
    "analysis": "an analysis",
    "digest": "a digest",
    "pockets": "pockets",
}


def write_archive(
    file: File, part: str, state: State, members: Iterable[tuple[str, bytes]] = ()
) -> None:
    """Write ``state`` to a path or a binary file. ``part`` says what it is the state of.

    ``members`` are further files, by name. They are not compressed, so they are quick to read.
    """
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def store(value: np.ndarray | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {_ARRAY: name}

        manifest = json.dumps({"format_version": FORMAT_VERSION, part: state}, default=store)
        # Unlike ``writestr``, this notes no time, so that one state always gives the same bytes.
        with archive.open(_MANIFEST, "w") as member:
            member.write(manifest.encode())
        for name, content in members:
            archive.writestr(zipfile.ZipInfo(name), content)


@contextmanager
def opened(file: File, part: str) -> Iterator[State]:
    """Yield the ``part`` that :func:`write_archive` wrote, for the block to rebuild an object from.

    A file of another kind, or a damaged one, raises ReadError, also where only the block finds out.
    """
    try:
        with zipfile.ZipFile(file) as archive:

            def restore(node: State) -> Any:
                if node.keys() != {_ARRAY}:
                    return node
                with archive.open(node[_ARRAY]) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)

            state = json.loads(archive.read(_MANIFEST), object_hook=restore)
        if (version := state["format_version"]) > FORMAT_VERSION:
            raise ReadError(f"This model has format {version}, which needs a newer Mixatlas.")
        if part not in state:
            raise ReadError(f"This Mixatlas file does not hold {_PARTS[part]}.")
        yield state[part]
    except ReadError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
        raise ReadError("This is not a Mixatlas model file, or it is damaged.") from error
