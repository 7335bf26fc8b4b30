"""Say what a file holds, in a form that the API and a job can both follow."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any, BinaryIO, ClassVar

from sqlalchemy.orm import Session

from mixatlas._core.progress import Progress
from mixatlas._core.records import Record
from mixatlas_server.analyses.models import Analysis

_release = cache(lambda: version("mixatlas"))


class Recipe(Record):
    """Everything besides the analysis that decides a file's content, and how to write it.

    Equal recipes share one stored file, so a field names a revision and never "the latest".
    """

    stage: ClassVar[str] = "Writing the file"
    """What its job shows while it runs."""

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        """Write the file from start to end, without seeking."""
        raise NotImplementedError

    def to_params(self) -> dict[str, Any]:
        kind = type(self)
        return {"recipe": f"{kind.__module__}:{kind.__name__}", "fields": self.model_dump_json()}

    @staticmethod
    def from_params(params: dict[str, Any]) -> "Recipe":
        return resolve_name(params["recipe"]).model_validate_json(params["fields"])

    def key(self) -> str:
        return hashlib.sha256(json.dumps([_release(), self.to_params()]).encode()).hexdigest()
