"""The features as commands. Each starts Python and reads the file, and `analyze` writes its own."""

import os
import subprocess

from benchmarks.everything.measuring import TARGET, UPLOAD_LIMIT, Cost, Files, Meter
from tests.live.server import MIXATLAS


def run(files: Files) -> dict[str, Cost]:
    out, costs = files.table.with_name("out"), {}
    analyze = "analyze", files.table, "--target", TARGET, "--out", out
    commands = {
        "Read": ("inspect", files.table),
        "Map": (*analyze, "--no-evaluate"),
        "Test on unseen rows": analyze,
        "Score a file": ("score", out / "model.mixatlas", files.table, "--out", out / "rows.csv"),
    }
    if files.has_categories:
        commands["Compare methods"] = (*analyze, "--no-evaluate", "--compare-methods")
    for feature, words in commands.items():
        timed = Meter([], costs)
        with timed(feature):
            process = subprocess.Popen(
                [*MIXATLAS, *words],
                env=os.environ | {"MIXATLAS_MAX_UPLOAD_BYTES": str(UPLOAD_LIMIT)},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            timed.pids.append(process.pid)
            _, errors = process.communicate()
        assert process.returncode == 0, errors.decode()
    return costs
