"""The segments side by side: a line for each mean or share, and a cell for each segment."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
import pandas as pd

from mixatlas._core.chance import FALSE_COLUMNS
from mixatlas._core.records import Record
from mixatlas._core.wording import amount, count, percent
from mixatlas.data.kinds import Kind
from mixatlas.segments.amounts import sum_sentences
from mixatlas.segments.tallies import ratio

if TYPE_CHECKING:
    from mixatlas.segments.explorer import Explorer

WIDE = 200
"""A table of more columns is better searched for markers than read line by line."""

Role = Literal["target", "described", "mapped"]
ColumnOrder = Literal["table", "difference"]
Mark = Literal["higher", "lower"]

ROLES: tuple[Role, ...] = ("target", "described", "mapped")
MARKS: tuple[Mark | None, ...] = (None, "higher", "lower")
"""Indexed by 0, 1 and -1."""


class Cell(Record):
    base: int
    """The rows that have a value in this column."""
    estimate: float | None
    """Their mean, or the value's share of them from 0 to 1. A date is in days since 1970."""
    text: str
    index: float | None
    """The estimate, if the total's is 100. None for dates and columns with negative numbers."""
    share_of_total: float | None
    """The segment's part of the column's sum, or of all the rows that have the value."""
    p_value: float | None
    """Against the other rows, adjusted for the number of tests. None for a mapped column."""
    mark: Mark | None
    """Set where chance is all but ruled out."""


class CrosstabLine(Record):
    value: str | None
    """A category; None for a mean."""
    overall: Cell
    cells: list[Cell]
    """One for each segment."""


class Compared(Record):
    column: str
    label: str
    """What to call it: its label, or else its name."""
    kind: Kind
    role: Role
    """A mapped column shaped the segments, and a described one did not. The target's figures are
    of held-out rows."""
    lines: list[CrosstabLine]
    more_values: int
    """How many rarer categories were left out."""


class Heading(Record):
    id: int
    name: str
    colour: str
    rows: int
    share: float
    sums: str | None
    """Its share of the rows and of the main amounts, such as "34% of rows, 69% of spend"."""


class Crosstab(Record):
    segments: list[Heading]
    rows: int
    columns: list[Compared]
    """The target, then described columns, then mapped ones."""
    total: int
    """How many columns match the search."""
    wide: bool
    """Whether there are so many columns that a list of markers serves better."""
    note: str
    """A footnote on the marks and bases."""


@dataclass(frozen=True)
class Figures:
    """The whole table as arrays of lines x segments, or of lines. The target's lines are first."""

    names: list[str]
    kinds: list[Kind]
    spreads: np.ndarray
    """By column, like the two above: a number's standard deviation."""
    positions: np.ndarray
    """Each line's column."""
    values: np.ndarray
    roles: np.ndarray
    """Positions in ``ROLES``."""
    additive: np.ndarray
    bases: np.ndarray
    estimates: np.ndarray
    overall: np.ndarray
    sums: np.ndarray
    p_values: np.ndarray
    marks: np.ndarray
    strengths: np.ndarray
    n_tests: int

    @classmethod
    def of(cls, explorer: "Explorer") -> Self:
        tallies, contrasts = explorer.digest.tallies, explorer.contrasts()
        names, kinds, spreads = [*tallies.columns], [*tallies.kinds], np.zeros(len(tallies.columns))
        spreads[tallies.measured] = tallies.spreads
        lines = {
            "positions": contrasts.positions,
            "values": np.array([*tallies.labels, None], object)[contrasts.bins],
            "roles": 1 + contrasts.mapped,
            "additive": contrasts.additive,
            "bases": contrasts.bases,
            "estimates": contrasts.estimates,
            "overall": contrasts.overall,
            "sums": contrasts.sums,
            "p_values": contrasts.p_values,
            "marks": contrasts.marks,
            "strengths": contrasts.strengths,
        }
        if (outcomes := explorer.outcomes) and outcomes.rows.any():
            first = _target_lines(explorer, len(names))
            lines = {name: np.concatenate([first[name], own]) for name, own in lines.items()}
            names.append(outcomes.target.name)
            kinds.append("numeric" if outcomes.target.kind == "numeric" else "categorical")
            spreads = np.append(spreads, outcomes.spread)
        return cls(names, kinds, spreads, **lines, n_tests=contrasts.n_tests(~contrasts.mapped))

    @cached_property
    def indexes(self) -> np.ndarray:
        return 100 * ratio(self.estimates, np.where(self.additive, self.overall, 0)[:, None])

    @cached_property
    def shares_of_total(self) -> np.ndarray:
        return ratio(self.sums, np.where(self.additive, self.sums.sum(axis=1), 0)[:, None])

    def write(self, line: int, estimate: float) -> str:
        if np.isnan(estimate):
            return "–"
        if self.values[line] is not None:
            return percent(estimate, fine=self.roles[line] == 0)
        position = self.positions[line]
        return amount(estimate, self.kinds[position], self.spreads[position])

    def line(self, line: int) -> CrosstabLine:
        parts = self.bases, self.estimates, self.indexes, self.shares_of_total, self.p_values
        figures = zip(*(part[line] for part in parts), self.marks[line], strict=True)
        cells = [self._cell(line, *each) for each in figures]
        whole = 1 if self.additive[line] and self.overall[line] > 0 else np.nan
        total = self.bases[line].sum(), self.overall[line], 100 * whole, whole, np.nan, 0
        return CrosstabLine(value=self.values[line], overall=self._cell(line, *total), cells=cells)

    def _cell(
        self, line: int, base: int, estimate: float, index: float, part: float, p: float, mark: int
    ) -> Cell:
        return Cell(
            base=base,
            estimate=_known(estimate),
            text=self.write(line, estimate),
            index=_known(index),
            share_of_total=_known(part),
            p_value=_known(p),
            mark=MARKS[mark],
        )


def crosstab_frame(explorer: "Explorer", details: bool) -> pd.DataFrame:
    """Return the whole table with one row a cell. See :meth:`Explorer.crosstab`."""
    figures, segments = Figures.of(explorer), explorer.segmentation.segments
    lines, places = np.divmod(np.arange(figures.bases.size), len(segments))
    columns = {
        "column": pd.array(figures.names, "str")[figures.positions[lines]],
        "value": pd.Series(figures.values[lines], dtype=object),
        "segment": np.array([segment.id for segment in segments])[places],
        "base": figures.bases.ravel(),
        "estimate": figures.estimates.ravel(),
        "overall": figures.overall[lines],
        "p_value": figures.p_values.ravel(),
    }
    if details:
        columns |= {
            "segment_name": pd.array([segment.name for segment in segments], "str")[places],
            "role": pd.array(ROLES, "str")[figures.roles[lines]],
            "index": figures.indexes.ravel(),
            "share_of_total": figures.shares_of_total.ravel(),
            "mark": pd.array(MARKS, "str")[figures.marks.ravel()],
        }
    return pd.DataFrame(columns)


def crosstab_of(
    explorer: "Explorer",
    search: str = "",
    order: ColumnOrder = "table",
    offset: int = 0,
    limit: int = 50,
    values: int = 12,
) -> Crosstab:
    """Return some columns of the table, written out for a page or a slide.

    Parameters
    ----------
    search
        Part of a column's name or label, in any letter case.
    order
        Within each role: as in the table, or marked columns first and by how much they differ.
    offset, limit
        Which of the matching columns to return.
    values
        The most lines that a column of categories gets. Marked and common values are kept.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> [(each.column, each.role) for each in crosstab_of(explorer, search="N1").columns]
    [('N1', 'mapped')]
    """
    figures, labels = Figures.of(explorer), explorer.labels
    starts = np.flatnonzero(np.diff(figures.positions, prepend=-1))
    stops = np.append(starts[1:], len(figures.positions))
    keys = [figures.roles[starts]]
    if order == "difference" and len(starts):
        sizes = (np.abs(part).max(axis=1) for part in (figures.strengths, figures.marks))
        keys[:0] = [-np.maximum.reduceat(size, starts) for size in sizes]
    found = np.lexsort(keys)
    found = found[matching(figures.names, labels, search)[figures.positions[starts[found]]]]

    def compare(lines: np.ndarray) -> Compared:
        ranked = np.lexsort((-figures.overall[lines], ~figures.marks[lines].any(axis=1)))
        position = figures.positions[lines[0]]
        return Compared(
            column=figures.names[position],
            label=labels.get(figures.names[position], figures.names[position]),
            kind=figures.kinds[position],
            role=ROLES[figures.roles[lines[0]]],
            lines=[figures.line(line) for line in np.sort(lines[ranked[:values]])],
            more_values=max(len(lines) - values, 0),
        )

    return Crosstab(
        segments=_headings(explorer, figures),
        rows=explorer.analysis.n_rows,
        columns=[compare(np.arange(starts[at], stops[at])) for at in found[offset:][:limit]],
        total=len(found),
        wide=len(starts) > WIDE,
        note=_note(figures, explorer),
    )


def matching(names: list[str], labels: dict[str, str], search: str) -> np.ndarray:
    """Return a mask of the columns whose name or label holds some text, in any letter case."""
    text = search.strip().casefold()
    return np.array([text in f"{name}\n{labels.get(name, '')}".casefold() for name in names], bool)


def _headings(explorer: "Explorer", figures: Figures) -> list[Heading]:
    segments, positions = explorer.segmentation.segments, explorer.segmentation.positions()
    rows = np.bincount(positions, explorer.hits)
    shares = np.bincount(positions, explorer.ranks.totals[:, 0])
    shares = shares / shares.sum()
    sentences = sum_sentences(
        figures, shares, explorer.labels, explorer.analysis.weights is not None
    )
    return [
        Heading(id=each.id, name=each.name, colour=each.colour, rows=n, share=share, sums=sums)
        for each, n, share, sums in zip(segments, rows, shares, sentences, strict=True)
    ]


def _target_lines(explorer: "Explorer", position: int) -> dict[str, np.ndarray]:
    """Return the cards' own figures and verdicts, so that the table makes no further claim."""
    outcomes, claims = explorer.outcomes, explorer.claims()
    assert outcomes
    is_mean = outcomes.target.kind == "numeric"
    values = [None] if is_mean else outcomes.target.labels
    estimates, p_values = np.full((2, len(values), len(claims)), np.nan)
    marks, overall = np.zeros(estimates.shape, np.int8), np.zeros(len(values))
    for segment, claim in enumerate(claims):
        for line, found in enumerate([claim.headline] if is_mean else claim.classes):
            if found:
                estimates[line, segment], overall[line] = found.value, found.overall
                p_values[line, segment] = found.p_value
                marks[line, segment] = {"higher": 1, "lower": -1}.get(found.verdict, 0)
    rows = np.array([claim.rows for claim in claims])
    weights = np.bincount(explorer.segmentation.positions(), outcomes.weights)
    return {
        "positions": np.full(len(values), position),
        "values": np.array(values, object),
        "roles": np.zeros(len(values), int),
        "additive": np.full(len(values), outcomes.least >= 0),
        "bases": np.tile(rows, (len(values), 1)),
        "estimates": estimates,
        "overall": overall,
        "sums": np.nan_to_num(estimates) * weights,
        "p_values": p_values,
        "marks": marks,
        "strengths": np.zeros(estimates.shape),
    }


def _note(figures: Figures, explorer: "Explorer") -> str:
    sentences = ["A figure’s base is the rows that have a value in its column."]
    if explorer.analysis.weights is not None:
        weights = explorer.analysis.options.row_weights
        sentences.append(f"Figures are weighted by “{weights}”, and bases are not.")
    if figures.n_tests:
        sentences.append(
            f"▲ and ▼ mark a segment that is clearly higher or lower than the other rows: p under "
            f"{FALSE_COLUMNS}, after allowing for {count(figures.n_tests, 'test')}."
        )
    if (figures.roles == 0).any():
        sentences.append("The target’s figures and marks come from held-out rows.")
    sentences.append(
        "Mapped columns get no marks, since the segments were drawn to differ in them."
    )
    return " ".join(sentences)


def _known(number: float) -> float | None:
    return float(number) if np.isfinite(number) else None
