"""The kinds of column, such as numeric, categorical and date."""

from typing import Literal

Kind = Literal["numeric", "categorical", "ordered", "date", "identifier", "text"]
TargetKind = Literal["auto", "class", "numeric"]

MAPPABLE: frozenset[Kind] = frozenset({"numeric", "categorical", "ordered", "date"})
MEASURED: frozenset[Kind] = frozenset({"numeric", "date"})
"""The kinds whose values have a mean."""

LARGEST_NUMBER = 1e100
"""A number beyond this is no measurement, but a program's stand-in for "none", such as 1.8e308.
It is read as missing, which also keeps every sum of squares finite."""
