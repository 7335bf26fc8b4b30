"""The function that does each kind of job."""

from collections.abc import Callable

import mixatlas_server.database.models  # noqa: F401  # A body may follow any foreign key.
from mixatlas_worker.bodies import analyses, datasets
from mixatlas_worker.context import JobContext

BODIES: dict[str, Callable[[JobContext], None]] = {
    "read": datasets.read_version,
    "analyze": analyses.make_map,
    "evaluate": analyses.evaluate_map,
}
