"""Start, wait for and end processes."""

import socket
import subprocess
import time
from contextlib import suppress

import psutil


class MissingProgram(Exception):
    """A program that the test needs is not installed."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, overshoot=0.1):
    """Return the first true result of ``condition``.

    It is asked ever less often, which leaves the cores to the work. The wait may be too long by
    the share ``overshoot``.
    """
    start = time.monotonic()
    while not (result := condition()):
        if (waited := time.monotonic() - start) > seconds:
            raise TimeoutError(f"{condition} did not come true within {seconds} s")
        time.sleep(min(max(waited, 0.5) * overshoot, 0.5))
    return result


def spawn(command, log, **options):
    with log.open("ab") as output:
        return psutil.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            **options,
        )


def kill_tree(process):
    """kill -9 a process that we started, and its descendants."""
    with suppress(psutil.NoSuchProcess):
        process.suspend()  # So that it starts no more.
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
