"""On PYTHONPATH, makes batches tiny, and lets a test catch a helper in the middle of a piece.

While the file $GATES/hold exists, a job that offers a piece waits until a helper has done its work.
The helper writes its process id into $GATES/held, and stops short of ending the piece.
"""

import os
import sys
import time
from pathlib import Path

from tests.long_tables import shrink_batches

shrink_batches()

if any(sign in " ".join(sys.orig_argv) for sign in ("--multiprocessing-fork", "forkserver")):
    from mixatlas_worker import fan_out, runner
    from mixatlas_worker.handlers import pieces

    hold, held = (Path(os.environ["GATES"], name) for name in ("hold", "held"))
    offer, write_result = fan_out._Pieces.offer, pieces.write_parcel

    def offer_and_wait(self, item):
        offered = offer(self, item)
        while hold.exists():
            time.sleep(0.01)
        return offered

    def write_and_stop(result, file):
        write_result(result, file)
        if hold.exists():
            held.write_text(str(os.getpid()))
            time.sleep(600)

    fan_out._Pieces.offer, pieces.write_parcel = offer_and_wait, write_and_stop
    runner.warm_up = lambda lane, report: None
