"""Choose the few columns worth mapping, by the consensus of several experts."""

from mixatlas.selection.report import Assessment, SelectionReport
from mixatlas.selection.selector import ConsensusSelector

__all__ = ["Assessment", "ConsensusSelector", "SelectionReport"]
