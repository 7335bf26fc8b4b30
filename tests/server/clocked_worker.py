"""A real worker that takes the time of day from a file, and notes the last time that it used.

It leaves the jobs to the server's own worker, which saves warming up processes for them.
"""

import os
import sys
from datetime import datetime
from pathlib import Path

if __name__ == "__main__":
    os.environ["MIXATLAS_HOUSEKEEPING_SECONDS"] = "0.05"
    from mixatlas_server.schedules.firing import fire_schedules
    from mixatlas_worker import housekeeping, worker
    from mixatlas_worker.lanes import LaneRunner

    clock, used = map(Path, sys.argv[1:])

    def fire_by_the_clock():
        time = clock.read_text()
        fire_schedules(datetime.fromisoformat(time))
        used.write_text(time)

    housekeeping.CHORES[housekeeping.CHORES.index(fire_schedules)] = fire_by_the_clock
    worker.LaneRunner = lambda lane, *_: LaneRunner(lane, 0, 0)
    worker.run()
