"""Measure one map's error in another map's distance.

Each map learns its own scales, weights and hierarchies, so their own errors cannot be compared.
But a unit is a mean of rows, and that mean can be taken in any distance.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixatlas._core.stats import sample_rows
from mixatlas.data.kinds import Kind
from mixatlas.data.tally import Rows, tally
from mixatlas.groups.lens import Groups
from mixatlas.segments import Explorer
from mixatlas.som import GMixSOM
from mixatlas.som.batch import BatchTrainer
from mixatlas.tables import Table

MAX_ROWS = 100_000


@dataclass(frozen=True)
class Placed:
    """Some rows of a table, and each one's unit on a map."""

    table: Table
    rows: np.ndarray
    units: np.ndarray

    @classmethod
    def of(cls, explorer: Explorer) -> "Placed":
        """Return the rows that a map was learned from."""
        units = explorer.analysis.units
        return cls(explorer.sample, np.arange(len(units)), units)

    @classmethod
    def on(cls, som: GMixSOM, table: Table, rows: np.ndarray) -> "Placed":
        """Place the rows at some positions."""
        return cls(table, rows, som.predict(columns_for(som, table, rows)))

    def sampled(self) -> "Placed":
        sample = sample_rows(len(self.rows), MAX_ROWS)
        if len(sample) == len(self.rows):
            return self
        return Placed(self.table, self.rows[sample], self.units[sample])


def errors_in(yardstick: GMixSOM, som: GMixSOM, trained: Placed, tested: Placed) -> np.ndarray:
    """Return each tested row's squared distance to its unit of ``som``, per attribute.

    The units are rebuilt in the distance of ``yardstick``, as means of the ``trained`` rows.
    """
    space, lattice, radius = yardstick.space_, som.lattice_, som.history_[-1].radius
    trained = trained.sampled()
    rows = _encoded(yardstick, trained)
    sums = tally(rows, trained.units, len(lattice))
    codebook = BatchTrainer(space, sums, lattice, radius).codebook(lattice, radius)
    if tested is not trained:
        rows = _encoded(yardstick, tested)
    errors = codebook.column_errors(rows, tested.units)
    return np.nansum(errors, axis=1, dtype=float) / space.n_attributes


def _encoded(yardstick: GMixSOM, placed: Placed) -> Rows:
    return yardstick.space_.encode(columns_for(yardstick, placed.table, placed.rows).frame)


def lost_columns(som: GMixSOM, table: Table) -> list[str]:
    """List the columns of a map's distance that a table lacks, or holds as another kind."""
    return [
        name
        for name, kind in _kinds(som).items()
        if table.kinds.get(name) != kind
        and not (name in table.kinds and name in (som.hierarchies or ()))
    ]


def columns_for(
    som: GMixSOM, table: Table, rows: np.ndarray | slice = slice(None), blank: Collection[str] = ()
) -> Table:
    """Return some rows in a map's columns. Those that are lost or ``blank`` hold no values."""
    kinds, empty = _kinds(som), {*lost_columns(som, table), *blank}
    nothing = np.broadcast_to(np.nan, len(table.frame))
    columns = {
        name: (nothing if name in empty else table.frame[name].array)[rows] for name in kinds
    }
    return Table(pd.DataFrame(columns, copy=False), kinds)


def _kinds(som: GMixSOM) -> dict[str, Kind]:
    """Return each column that a map reads. Its groups may rest on more columns than it shows."""
    axes, lens = som.space_.axes, som.space_.lens
    behind = lens.reducer.space.axes if isinstance(lens, Groups) else []
    return {axis.name: axis.coding.kind for axis in (*axes, *behind)}
