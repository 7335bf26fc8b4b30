"""Saved models: a zip of JSON and NumPy arrays with a format version, never a pickle."""

import json
import zipfile
from os import PathLike
from typing import IO, Any

import numpy as np

from mixatlas.errors import ReadError

FORMAT_VERSION = 1

File = str | PathLike[str] | IO[bytes]
State = dict[str, Any]
"""JSON values with arrays at any depth. Keys are ours: users' names go in values."""

_MANIFEST = "model.json"
_ARRAY = "$array"


def write_archive(file: File, state: State) -> None:
    """Write ``state`` to a path or a binary file."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def store(value: np.ndarray | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {_ARRAY: name}

        manifest = json.dumps({"format_version": FORMAT_VERSION, **state}, default=store)
        archive.writestr(_MANIFEST, manifest)


def read_archive(file: File) -> State:
    """Read what :func:`write_archive` wrote."""
    try:
        with zipfile.ZipFile(file) as archive:

            def restore(node: State) -> Any:
                if node.keys() != {_ARRAY}:
                    return node
                with archive.open(node[_ARRAY]) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)

            state = json.loads(archive.read(_MANIFEST), object_hook=restore)
            version = state.pop("format_version")
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise ReadError("This is not a Mixatlas model file, or it is damaged.") from error
    if version > FORMAT_VERSION:
        raise ReadError(f"This model has format {version}, which needs a newer Mixatlas.")
    return state
