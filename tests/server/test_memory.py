"""The memory that a container or a systemd unit allows, read from files like the kernel's."""

import psutil
import pytest

from mixatlas_server import memory
from mixatlas_server.settings import Settings

HOST = psutil.virtual_memory().total


@pytest.mark.parametrize(
    ("own", "files", "expected"),
    [
        ("0::/", {"memory.max": "4000"}, 4000),
        ("0::/", {"memory.max": "max"}, HOST),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "8000"}, 8000),
        ("1:cpu:/\n4:memory:/docker/1f", {"memory/memory.limit_in_bytes": "4000"}, 4000),
        ("4:memory:/", {"memory/memory.limit_in_bytes": str(2**63 - 4096)}, HOST),
        (None, {}, HOST),
    ],
)
def test_a_job_may_use_three_quarters_of_the_lowest_limit(
    tmp_path, monkeypatch, own, files, expected
):
    for name, text in (files | ({"own": own} if own else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    assert Settings().max_job_bytes == expected * 3 // 4
