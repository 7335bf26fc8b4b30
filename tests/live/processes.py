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


def wait_until(condition, seconds=60, interval=0.02):
    """Return the first true result of ``condition``."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true within {seconds} s")
        time.sleep(interval)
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
