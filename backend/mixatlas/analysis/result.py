"""What an analysis yields, and its file."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixatlas._core.archive import File, State, opened, write_archive
from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import count, some_names
from mixatlas.analysis.sampling import Draw, TrainingRows, in_memory, set_aside
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.row_weights import weights_note
from mixatlas.data.target import Target
from mixatlas.errors import MixatlasError, TargetError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.selection import SelectionReport
from mixatlas.som import GMixSOM, Quality
from mixatlas.tables import Reading, Table
from mixatlas.unusual import Judge

_CHECKED_ROWS = 200


@dataclass(frozen=True)
class Analysis:
    """A trained map, how it came about, and where each row of its table lies.

    Of a long table it holds a sample: every array, and the target, then has one entry for each of
    ``positions``. :meth:`Explorer.placed` gives the results of any row.

    :func:`analyze` makes one, and an :class:`Explorer` answers questions about it.

    Examples
    --------
    >>> from mixatlas import analyze, examples
    >>> analysis = analyze(examples.drink(), target="Class")
    >>> analysis.n_rows, round(analysis.unbiased.mean().item(), 1)  # The share held out.
    (1600, 0.3)
    """

    options: AnalysisOptions
    selection: SelectionReport | None
    """The experts' votes; None where the columns were given."""
    som: GMixSOM
    quality: Quality
    """Measured on the rows that the map trained on."""
    target: Target | None
    unbiased: np.ndarray
    """A mask of the held-out rows, whose target was hidden from selection and from the map."""
    units: np.ndarray
    errors: np.ndarray
    """Each row's squared distance to its unit."""
    reading: Reading | None
    """How the table's file was read, so that new rows can be read alike."""
    judge: Judge | None
    """What finds unusual rows. None if it has no column, or in an analysis of 0.2.0 or earlier."""
    misfits: np.ndarray
    """How unusual the judge finds each row; without one, ``errors``."""
    scorer: Scorer | None
    """What predicts the target. None without one, or in an analysis of 0.2.0 or earlier."""
    inherited: bool = False
    """Whether its columns come from an earlier map, chosen on rows outside ``unbiased``."""
    weights: np.ndarray | None = None
    """Each row's weight, scaled to a mean of 1. None if every row counts the same. The target's
    weights are this very array."""
    offered_weights: tuple[str, ...] = ()
    """Columns that were excluded because they look like survey weights."""
    draw: Draw | None = None
    """Which rows are the sample. None if all are."""

    def __post_init__(self) -> None:
        if self.target and self.target.weights is not self.weights:
            object.__setattr__(self, "target", replace(self.target, weights=self.weights))

    def is_twin(self, options: AnalysisOptions) -> bool:
        """Whether ``options`` differ from its own only in the distance between categories.

        That shapes nothing but the map. On the same table, both analyses have the same judge of
        unusual rows and the same scorer.
        """
        ours = self.options.model_copy(update={"categories": options.categories})
        return ours == options and self.judge is not None and not self.inherited

    def of_sample(self, rows: TrainingRows) -> Self:
        """Keep only those of the ``rows`` it was made from that are a long table's sample."""
        if rows.draw is None:
            return self
        kept = rows.in_sample
        return replace(
            self,
            target=self.target and self.target.take(kept),
            unbiased=self.unbiased[kept],
            units=self.units[kept],
            errors=self.errors[kept],
            misfits=self.misfits[kept],
            weights=None if self.weights is None else self.weights[kept],
            draw=replace(rows.draw, rows=rows.table if kept.all() else rows.table.take(kept)),
        )

    @property
    def is_long(self) -> bool:
        """Whether it was learned from a sample of its table."""
        return self.draw is not None

    @property
    def n_rows(self) -> int:
        """The rows of the whole table."""
        return self.draw.n_rows if self.draw else len(self.units)

    @property
    def positions(self) -> np.ndarray:
        """Where the sample's rows lie in the table."""
        return self.draw.positions if self.draw else np.arange(len(self.units))

    def sample_of(self, table: Table) -> Table:
        """Return in memory the rows that the arrays describe, given the whole table."""
        if self.draw is None and table.n_rows == self.n_rows:
            table = in_memory(table)
        self.check_table(table)
        if self.draw is None:
            return table
        at_hand = self.draw.rows
        return at_hand if at_hand and at_hand.kinds == table.kinds else table.take(self.positions)

    def held_out(self, rows: slice) -> np.ndarray:
        """Return a mask of those of a range of the table's rows that may back a claim.

        A row outside the sample shaped nothing, unless it has a copy or a subject in the sample,
        or shaped an earlier map from which this one inherits.
        """
        stands_alone = self.target and self.target.subjects is None and not self.inherited
        mask = set_aside(self.options, rows) & bool(stands_alone)
        own = slice(*np.searchsorted(self.positions, [rows.start, rows.stop]))
        mask[self.positions[own] - rows.start] = self.unbiased[own]
        return mask

    def unit_weights(self) -> np.ndarray:
        """Return what the rows of each unit weigh; without weights, how many they are."""
        return np.bincount(self.units, self.weights, self.som.n_units_)

    def about(self, positive: str) -> Self:
        """Return the analysis with another class of interest. Nothing needs refitting."""
        if self.target is None:
            raise TargetError("This analysis has no target, so it has no class of interest.")
        target = self.target.about(positive)
        options = self.options.model_copy(update={"positive": positive})
        scorer = self.scorer and self.scorer.explaining(positive)
        return replace(self, options=options, target=target, scorer=scorer)

    def check_table(self, table: Table) -> None:
        """Refuse any table but the one that was analysed, with its rows in the same order."""
        if table.n_rows != self.n_rows:
            raise MixatlasError(
                f"The analysis was made from {self.n_rows:,} rows, "
                f"but this table has {table.n_rows:,}."
            )
        rows = sample_rows(len(self.units), _CHECKED_ROWS)
        # Check the first and last rows: reading scattered ones would take a pass over the table.
        if self.draw:
            rows = np.arange(-len(rows) // 2, len(rows) // 2)
        found = self.som.assign(table.take(self.positions[rows]))
        # Another processor may round a near tie the other way, and an error of 0 may be a tie too.
        has_moved = (found.units != self.units[rows]) & (self.errors[rows] > 0)
        has_moved &= ~np.isclose(found.errors, self.errors[rows], rtol=1e-3)
        if has_moved.any():
            raise MixatlasError(
                "These are not the rows that the analysis was made from, or not in the same order."
            )

    @property
    def notes(self) -> list[str]:
        """What was decided on the user's behalf."""
        notes = [self.target.note] if self.target and self.target.note else []
        if self.is_long:
            notes.append(
                f"All {self.n_rows:,} rows are placed, and count in sizes, means and shares. "
                f"Models, their tests, and segments’ rules and names come from a random sample of "
                f"{len(self.units):,}."
            )
        if self.options.row_weights is not None:
            notes.append(weights_note(self.options.row_weights, self.weights, self.is_long))
        advice = "Choose it as the row weights, or pin it to use it as an ordinary column."
        for name in self.offered_weights:
            notes.append(
                f"{name!r} looks like a survey weight, so it was kept off the map. {advice}"
            )
        if self.selection:
            notes += [warning.message for warning in self.selection.warnings]
        set_up = {*(self.options.weights or ()), *(self.options.hierarchies or ())}
        if unused := sorted(set_up.difference(self.som.feature_names_in_)):
            notes.append(f"Given a weight or a hierarchy, but not chosen: {some_names(unused)}.")
        asked, filled = self.options.n_segments, int(np.count_nonzero(self.unit_weights()))
        if asked and asked > filled:
            notes.append(
                f"{asked} segments were asked for, but the rows fill only {count(filled, 'unit')}, "
                f"so the first cut has {filled}."
            )
        return list(dict.fromkeys([*notes, *self.som.notes_]))

    def to_state(self) -> State:
        """Return the analysis as JSON values and NumPy arrays."""
        return {
            "options": self.options.model_dump(mode="json"),
            "selection": self.selection and self.selection.model_dump(mode="json"),
            "som": self.som.to_state(),
            "quality": self.quality.model_dump(mode="json"),
            # The target's weights are the rows' weights, which are stored below.
            "target": self.target and vars(self.target) | {"weights": None},
            "unbiased": self.unbiased,
            "units": self.units,
            "errors": self.errors,
            "reading": self.reading and self.reading.model_dump(mode="json"),
            "judge": self.judge and self.judge.to_state(),
            "misfits": self.misfits,
            "scorer": self.scorer and self.scorer.to_state(),
            "inherited": self.inherited,
            "weights": self.weights,
            "offered_weights": self.offered_weights,
            "draw": self.draw and self.draw.to_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild an analysis from what :meth:`to_state` gave."""
        return cls(
            options=AnalysisOptions(**state["options"]),
            selection=state["selection"] and SelectionReport(**state["selection"]),
            som=GMixSOM.from_state(state["som"]),
            quality=Quality(**state["quality"]),
            target=state["target"] and Target(**state["target"]),
            unbiased=state["unbiased"],
            units=state["units"],
            errors=state["errors"],
            reading=state["reading"] and Reading(**state["reading"]),
            judge=state.get("judge") and Judge.from_state(state["judge"]),
            misfits=state["misfits" if "misfits" in state else "errors"],
            scorer=state.get("scorer") and Scorer.from_state(state["scorer"]),
            inherited=state.get("inherited", False),
            weights=state.get("weights"),
            offered_weights=tuple(state.get("offered_weights", ())),
            draw=state.get("draw") and Draw(**state["draw"]),
        )

    def save(self, file: File) -> None:
        """Write the analysis to a path or a binary file. The table is not part of it."""
        write_archive(file, "analysis", self.to_state())

    @classmethod
    def load(cls, file: File) -> Self:
        """Read what :meth:`save` wrote, in this release or an earlier one."""
        with opened(file, "analysis") as state:
            return cls.from_state(state)
