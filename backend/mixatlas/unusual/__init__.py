"""Judge how unusual rows are, on all their usable columns and whatever the map's distance."""

from mixatlas.unusual.judge import Blame, Judge, Misfits

__all__ = ["Blame", "Judge", "Misfits"]
