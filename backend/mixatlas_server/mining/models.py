from typing import Any

from sqlalchemy.orm import Mapped

from mixatlas_server.explorer.models import AnalysisRevision


class TreeRevision(AnalysisRevision):
    __tablename__ = "tree_revisions"
    part = "tree"

    tree: Mapped[dict[str, Any]]
    undo_to: Mapped[int | None]
    """The revision that undoing goes back to."""
