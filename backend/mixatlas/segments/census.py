"""One pass over a long table, which places every row and adds up what must be exact.

Bins, rank scales and pocket rules are fixed on the sample first, so a block of rows needs no other
block. Blocks have a fixed size and are merged in order, so the result has the same bits wherever
each block was counted.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks, thread_map
from mixatlas._core.progress import Progress, span
from mixatlas._core.stats import cross_counts
from mixatlas.analysis import Analysis
from mixatlas.analysis.sampling import sample_size
from mixatlas.data.kinds import MEASURED
from mixatlas.data.target import Target
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.segments.anomaly import Calibration
from mixatlas.segments.bins import finite_numbers
from mixatlas.segments.outcomes import Outcomes
from mixatlas.segments.placement import RESULTS, Placement, PlacementWriter, distances_from_units
from mixatlas.segments.pockets import (
    PocketRule,
    Pockets,
    find_rules,
    one_against_rest,
    rule_of_rows,
)
from mixatlas.segments.ranks import Ranks, RankScale
from mixatlas.segments.rulers import Rulers
from mixatlas.segments.shortlist import Shortlist
from mixatlas.segments.tallies import Tallies
from mixatlas.segments.totals import Totals
from mixatlas.tables import Table

COUNTING = "Placing and counting every row"

_BLOCK_ROWS = 2**19
_BLOCK_CELLS = 2**24
_MOST_PLACES = 64  # The most rows to shortlist for each unit: a page of them, and some to spare.

Spread = Callable[["Census", Table, list[tuple[int, int]]], Iterable[State]]
"""Calls a census with a table and each range's start and stop, and yields the results in order."""


def in_process(census: "Census", table: Table, ranges: list[tuple[int, int]]) -> Iterator[State]:
    """The default :data:`Spread`: one range after another."""
    return (census(table, start, stop) for start, stop in ranges)


def learning_share(table: Table, options: AnalysisOptions) -> float:
    """Return, for a progress bar, about what part of the time goes by before the census."""
    size = sample_size(table, options)
    # Learning from a row takes about as long as placing three.
    return 1.0 if size == table.n_rows else 3 * size / (3 * size + table.n_rows)


class Counted(NamedTuple):
    """What is known of a table after every row has been placed."""

    tallies: Tallies
    ranks: Ranks
    anomaly_sums: np.ndarray
    totals: Totals
    pockets: Pockets | None
    placement: Placement


@dataclass(frozen=True)
class Census:
    """All that is needed to place and add up any range of a table's rows."""

    analysis: Analysis
    columns: list[str]
    """The columns to tally."""
    rulers: Rulers
    scales: dict[str, RankScale]
    """The rank scale of each number or date among the columns, and of a numeric target."""
    calibration: Calibration
    rules: list[PocketRule]
    """The pockets to measure."""
    dependence: float

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        sample: Table,
        columns: list[str],
        calibration: Calibration,
        dependence: float,
    ) -> Self:
        target, kinds = analysis.target, sample.kinds
        weights = np.ones(sample.n_rows) if analysis.weights is None else analysis.weights
        numbers = {n: finite_numbers(sample.frame[n], kinds[n]) for n in _measured(sample, columns)}
        if target and target.numbers is not None:
            numbers[target.name] = target.numbers
        scales = thread_map(lambda own: RankScale.of(own, weights)[0], numbers.values())
        return cls(
            analysis,
            columns,
            Rulers.of(sample, columns, analysis.som.columns_),
            dict(zip(numbers, scales, strict=True)),
            calibration,
            find_rules(analysis, sample, dependence)[0] if target else [],
            dependence,
        )

    def __call__(self, table: Table, start: int, stop: int) -> State:
        """Return the results of the rows from ``start`` to ``stop``, and their sums."""
        analysis, som, block = self.analysis, self.analysis.som, slice(start, stop)
        assert analysis.draw
        rows, n_units, n_pockets = table.take(block, self._read), som.n_units_, len(self.rules) + 1
        found, weights = som.assign(rows), analysis.draw.weights_of(rows, analysis.options)
        units, pockets = found.units, rule_of_rows(self.rules, rows)
        misfits = analysis.judge.assess(rows.frame).misfits if analysis.judge else found.errors
        target = analysis.target and analysis.target.of_rows(rows.frame, weights)
        held_out = analysis.held_out(block) & (target.known if target else False)
        results = {
            "units": units,
            "pockets": pockets,
            "misfits": misfits,
            "distances": distances_from_units(som, rows, found.errors),
            "held_out": held_out,
        }
        each = np.ones(len(units)) if weights is None else weights
        rank_sums, ends = self._rank_sums(rows, units, each)
        tallies = Tallies.of(rows, self.columns, som.columns_, units, n_units, weights, self.rulers)
        outcomes = self._outcomes(target, held_out, units, pockets) if target else {}
        return {
            "results": {name: results[name].astype(kind) for name, kind in RESULTS.items()},
            "sums": {
                "sizes": cross_counts(units, pockets, n_units, n_pockets),
                "weights": cross_counts(units, pockets, n_units, n_pockets, each),
                "squares": np.bincount(units, each * each, n_units),
                "anomalies": np.bincount(units, self.calibration.score(misfits), n_units),
                "ranks": rank_sums,
            },
            "ends": ends,
            "tallies": tallies.to_state(),
            "outcomes": {name: own.to_state() for name, own in outcomes.items()},
        }

    def count(
        self, table: Table, sample: Table, ranks: Ranks, spread: Spread, progress: Progress
    ) -> Counted:
        """Go through the whole table. ``ranks`` are the sample's."""
        analysis, n_units = self.analysis, self.analysis.som.n_units_
        # Dividing by 15 keeps the whole shortlist under half as long as the sample.
        n_places = int(np.clip(sample.n_rows // (15 * n_units), 2, _MOST_PLACES))
        shortlist = Shortlist.empty(n_units, len(self.rules) + 1, n_places)
        size = min(analysis.options.sample_size or _BLOCK_ROWS, _BLOCK_ROWS)
        size = min(size, max(_BLOCK_CELLS // len(self._read), 1))
        ranges = [(block.start, block.stop) for block in row_blocks(table.n_rows, size)]
        writer, total, placing = PlacementWriter(size, shortlist), None, span(progress, 0, 0.95)
        for done, result in enumerate(spread(self, table, ranges), 1):
            writer.add(result["results"])
            part = self._sums(result)
            total = part if total is None else total.plus(part)
            placing(done / len(ranges))
        assert total

        sums, outcomes = total.sums, {name: o.centred() for name, o in total.outcomes.items()}
        hits, weights = sums["sizes"].sum(axis=1), sums["weights"].sum(axis=1)
        pockets, numbers = None, np.zeros(1, np.uint8)
        if analysis.target:
            of_pockets = sums["sizes"].sum(axis=0), sums["weights"].sum(axis=0)
            listed, numbers = Pockets.measured(self.rules, outcomes["pockets"], *of_pockets)
            pockets = Pockets(listed, numbers[rule_of_rows(self.rules, sample)])
        # Scale the sum over pairs of rows by the square of the sampling ratio, since both rows of a
        # pair must be sampled.
        pairs = ranks.totals[:, 2] * (table.n_rows / sample.n_rows) ** 2
        least, most = total.ends[0], -total.ends[1]
        return Counted(
            self.rulers.tidied(total.tallies, least, most),
            replace(
                ranks,
                sums=sums["ranks"],
                least=least,
                totals=np.column_stack([weights, sums["squares"], pairs]),
            ),
            sums["anomalies"],
            Totals(
                hits,
                hits if analysis.weights is None else weights,
                outcomes.get("held_out"),
                outcomes.get("labelled"),
            ),
            pockets,
            writer.finish(table, sample, sums["sizes"], numbers),
        )

    def to_state(self) -> State:
        return {
            "analysis": self.analysis.to_state(),
            "columns": self.columns,
            "rulers": self.rulers.to_state(),
            "scales": [[name, own.edges.tolist(), *own[1:]] for name, own in self.scales.items()],
            "calibration": self.calibration._asdict(),
            "rules": [rule.model_dump() for rule in self.rules],
            "dependence": self.dependence,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        parts: State = {
            "analysis": Analysis.from_state(state["analysis"]),
            "rulers": Rulers.from_state(state["rulers"]),
            "scales": {
                name: RankScale(np.array(edges), centre, spread)
                for name, edges, centre, spread in state["scales"]
            },
            "calibration": Calibration(**state["calibration"]),
            "rules": [PocketRule(**rule) for rule in state["rules"]],
        }
        return cls(**state | parts)

    @cached_property
    def _read(self) -> list[str]:
        """The columns that the pass needs: no identifiers or text, unless they are mapped."""
        options, mapped = self.analysis.options, self.analysis.som.columns_
        named = [name for name in (options.target, options.row_weights) if name is not None]
        return list(dict.fromkeys([*self.columns, *mapped, *named]))

    def _rank_sums(
        self, rows: Table, units: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the measured columns' sums of ranks by unit, and their ``ends``."""
        names = _measured(rows, self.columns)
        sums, ends = np.zeros((len(names), self.analysis.som.n_units_)), np.zeros((2, len(names)))

        def add_up(at: int) -> None:
            numbers = finite_numbers(rows.frame[names[at]], rows.kinds[names[at]])
            scores = self.scales[names[at]].scores(numbers)
            sums[at] = np.bincount(units, scores * weights, sums.shape[1])
            ends[0, at] = np.fmin.reduce(numbers, initial=np.inf)
            ends[1, at] = -np.fmax.reduce(numbers, initial=-np.inf)

        thread_map(add_up, range(len(names)))
        return sums, ends

    def _outcomes(
        self, target: Target, held_out: np.ndarray, units: np.ndarray, pockets: np.ndarray
    ) -> dict[str, Outcomes]:
        n_units, n_pockets = self.analysis.som.n_units_, len(self.rules) + 1
        ranks = None if target.numbers is None else self.scales[target.name].scores(target.numbers)
        return {
            "held_out": Outcomes.of(target, held_out, units, n_units, self.dependence, ranks),
            "labelled": Outcomes.of(target, target.known, units, n_units, 1, ranks),
            "pockets": Outcomes.of(
                one_against_rest(target), held_out, pockets, n_pockets, self.dependence, ranks
            ),
        }

    def _sums(self, result: State) -> "_Sums":
        outcomes = {name: Outcomes.from_state(own) for name, own in result["outcomes"].items()}
        tallies = Tallies.from_state(result["tallies"])
        return _Sums(result["sums"], result["ends"], tallies, outcomes)


class _Sums(NamedTuple):
    """What some consecutive blocks add up to."""

    sums: dict[str, np.ndarray]
    ends: np.ndarray
    """2 x measured columns: the least number, and the greatest with its sign changed."""
    tallies: Tallies
    outcomes: dict[str, Outcomes]

    def plus(self, later: "_Sums") -> "_Sums":
        return _Sums(
            {name: own + later.sums[name] for name, own in self.sums.items()},
            np.minimum(self.ends, later.ends),
            self.tallies.plus(later.tallies),
            {name: own.plus(later.outcomes[name]) for name, own in self.outcomes.items()},
        )


def _measured(table: Table, columns: list[str]) -> list[str]:
    return [name for name in columns if table.kinds[name] in MEASURED]
