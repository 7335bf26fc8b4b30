"""Every model, for whatever needs all of the tables: migrations, deletion and the blob sweep."""

import mixatlas_server.accounts.models
import mixatlas_server.activity.models
import mixatlas_server.analyses.models
import mixatlas_server.blobs.models
import mixatlas_server.connections.models
import mixatlas_server.datasets.models
import mixatlas_server.explorer.models
import mixatlas_server.exports.models
import mixatlas_server.jobs.models
import mixatlas_server.prepared.models
import mixatlas_server.projects.models
import mixatlas_server.schedules.models
import mixatlas_server.scoring.models  # noqa: F401
from mixatlas_server.database.columns import Base

metadata = Base.metadata
