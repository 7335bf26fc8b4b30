"""What a column can mean."""

from typing import Literal

Kind = Literal["numeric", "categorical", "ordered", "date", "identifier", "text"]
TargetKind = Literal["auto", "class", "numeric"]

MAPPABLE: frozenset[Kind] = frozenset({"numeric", "categorical", "ordered", "date"})
MEASURED: frozenset[Kind] = frozenset({"numeric", "date"})
"""The kinds whose values have a mean."""
