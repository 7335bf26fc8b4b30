"""What the report, the slides and the workbook all say, gathered once so that they agree."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixatlas._core.wording import count, listing, percent
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.data.positive import default_positive
from mixatlas.reports.text_fit import abridge
from mixatlas.segments import Explorer, SegmentProfile, crosstab_of
from mixatlas.segments.claims import Estimate
from mixatlas.segments.conditions import Condition
from mixatlas.segments.crosstab import Cell, Compared, Crosstab, CrosstabLine, Mark
from mixatlas.segments.pockets import PocketList
from mixatlas.segments.profiles import Difference
from mixatlas.segments.summary import TargetSummary, target_summary

SIGNS: dict[Mark | None, str] = {"higher": "▲", "lower": "▼", None: ""}
ROLE_HEADINGS = {
    "target": "The outcome",
    "described": "Columns that only describe the segments",
    "mapped": "Columns that shaped the segments",
}
TINT_NOTE = "Orange is well above the total, and blue well below."
POCKET_NOTE = (
    "No two pockets overlap. Their figures come from held-out rows, which played no part in "
    "finding them. Lift is the figure over the overall one."
)

_SHARE_FORMATS = "0%", "[=0]0%;[<0.1]0.0%;0%", "[<0.01]0.00%;[<0.1]0.0%;0%"
_COLUMNS_A_SEGMENT = 5
_TINTED_GAP = 20  # Shade an index that is this far from 100, as is usual in market research.
_TINTED_SHARE = 0.1  # A share must also differ by this much, or every rare value would be shaded.


class ComparisonLine(NamedTuple):
    """A line of the comparison table, with its column's label and its value in ``label``."""

    label: str
    compared: Compared
    figures: CrosstabLine

    def tint(self, cell: Cell) -> Mark | None:
        """Say which way to shade a cell. One that was tested is shaded only if it is marked."""
        if self.compared.role != "mapped":
            return cell.mark
        if cell.index is None or abs(cell.index - 100) < _TINTED_GAP:
            return None
        gap = (cell.estimate or 0) - (self.figures.overall.estimate or 0)
        if self.figures.value is not None and abs(gap) < _TINTED_SHARE:
            return None
        return "higher" if gap > 0 else "lower"


@dataclass(frozen=True)
class Briefing:
    explorer: Explorer
    evaluation: Evaluation | None
    title: str
    longest_label: int = 200

    @cached_property
    def segments(self) -> list[SegmentProfile]:
        """The segments' profiles, without the columns that name people."""
        hidden = self._identifying
        profiles = self.explorer.segments(_COLUMNS_A_SEGMENT + len(hidden))
        return [
            profile.model_copy(
                update={
                    "differences": [d for d in profile.differences if d.column not in hidden],
                    "described": [d for d in profile.described if d.column not in hidden],
                }
            )
            for profile in profiles
        ]

    @cached_property
    def summary(self) -> TargetSummary | None:
        return target_summary(self.explorer)

    @cached_property
    def rates(self) -> dict[int, Estimate]:
        """The target's held-out figure, by the id of each segment that has one."""
        return {s.id: s.target.headline for s in self.segments if s.target and s.target.headline}

    @cached_property
    def pockets(self) -> PocketList | None:
        """The pockets; None without a target."""
        return self.explorer.found_pockets.listed if self.explorer.outcomes else None

    @property
    def measure(self) -> str:
        """What the ``rates`` measure, such as "Churn: Yes" or "Mean price"."""
        assert self.explorer.outcomes
        target = self.explorer.outcomes.target
        name = self.label(target.name)
        return f"Mean {name}" if target.kind == "numeric" else f"{name}: {target.positive}"

    @property
    def cases(self) -> str:
        """The heading of a pocket's part of the target."""
        return (
            "Share of all cases" if self.pockets and self.pockets.positive else "Share of the total"
        )

    @property
    def overall(self) -> str:
        """The figure of all segments together that the ``rates`` are set against."""
        assert self.explorer.outcomes
        return self.explorer.outcomes.write(next(iter(self.rates.values())).overall)

    @property
    def headline(self) -> str:
        """The answer, in one line."""
        segments, explorer = self.segments, self.explorer
        n_rows = count(explorer.analysis.n_rows, "row")
        if len(segments) == 1:
            return f"All {n_rows} form one segment"
        if not (explorer.outcomes and self.rates):
            largest = max(segments, key=lambda segment: segment.share)
            if explorer.grouping.cuts and not explorer.grouping.clear:
                return f"The {n_rows} form no clear groups, so {len(segments)} segments divide them"
            return (
                f"The {n_rows} fall into {len(segments)} segments. "
                f"The largest, “{largest.name}”, holds {percent(largest.share)}"
            )
        name = self.label(explorer.outcomes.target.name)
        if not (standout := self._standout("higher") or self._standout("lower")):
            return f"No segment clearly stands out in {self.measure.removeprefix('Mean ')}"
        rate = self.rates[standout.id]
        figure = f"averages {rate.text} in"
        if rate.label is not None:
            figure = f"is “{rate.label}” for {rate.text} of"
        return f"{name} {figure} “{standout.name}”, against {self.overall} overall"

    @property
    def backing(self) -> str:
        """One sentence to go under the headline. Unlike ``findings``, it seeks no pockets."""
        if self.summary:
            return self._concentration() or self.summary.sentence
        return self._drivers() or self.explorer.grouping.sentence

    @property
    def findings(self) -> list[str]:
        """What stands behind the headline, the weightiest first."""
        if self.summary:
            assessment = self.evaluation and self.evaluation.assessment
            extremes = [self._extreme("higher"), self._extreme("lower")]
            found = extremes if any(extremes) else [self.summary.sentence]
            found += [self._concentration(), self._best_pocket()]
            found += [assessment.verdict] if assessment else []
        else:
            found = [self.explorer.grouping.sentence, self._drivers()]
        return [sentence for sentence in found if sentence]

    @property
    def basis(self) -> str:
        """Which rows the ``rates`` come from."""
        assert self.explorer.outcomes
        outcomes = self.explorer.outcomes
        return (
            f"Figures about “{self.label(outcomes.target.name)}” come from "
            f"{count(int(outcomes.rows.sum()), 'held-out row')}, whose outcome was hidden while "
            "the map was made."
        )

    @property
    def weighting(self) -> str:
        """A sentence on the rows' weights; empty if they have none."""
        column = self.explorer.analysis.options.row_weights
        if column is None or self.explorer.analysis.weights is None:
            return ""
        return f"Shares and means are weighted by “{self.label(column)}”; counts of rows are not."

    @property
    def rate_format(self) -> str:
        """The spreadsheet's number format for the ``rates``."""
        return number_format([rate.text for rate in self.rates.values()])

    @cached_property
    def sums(self) -> dict[int, str | None]:
        """Each segment's part of the main amounts, by its id."""
        return {each.id: each.sums for each in crosstab_of(self.explorer, limit=0).segments}

    def mark(self, segment: SegmentProfile) -> Mark | None:
        """Say whether the target is clearly higher or lower in a segment than in the rest."""
        rate = self.rates.get(segment.id)
        return rate.verdict if rate and rate.verdict != "unclear" else None

    def label(self, column: str) -> str:
        return abridge(self.explorer.labels.get(column, column), self.longest_label)

    def worded(self, statement: Condition | Difference) -> str:
        """Return the text of a statement about a column, with the column's label for its name."""
        return statement.text.replace(statement.column, self.label(statement.column), 1)

    def rule(self, conditions: list[Condition]) -> str:
        return " and ".join(map(self.worded, conditions))

    def table(self, limit: int, values: int) -> Crosstab:
        """Return the table of the ``limit`` columns that most tell the segments apart."""
        table = crosstab_of(self.explorer, order="difference", limit=limit, values=values)
        n_mapped = len(self.explorer.som.space_.columns)
        start = max(table.total - n_mapped, limit)
        later = crosstab_of(self.explorer, "", "difference", start, limit, values).columns
        columns = [c for c in [*table.columns, *later] if c.column not in self._identifying]
        return narrowed(table.model_copy(update={"columns": columns}), limit)

    def omissions(self, table: Crosstab) -> str:
        """Say what a table leaves out; empty if nothing."""
        notes = []
        if len(table.columns) < table.total:
            notes.append(
                f"These are the {len(table.columns)} most telling of {table.total:,} columns."
            )
        if any(compared.more_values for compared in table.columns):
            notes.append("Rarer categories are left out.")
        return " ".join(notes)

    def lines(self, table: Crosstab) -> list[ComparisonLine]:
        """Return a table's lines for reading. Of two values that add up to all, one is enough."""
        lines = []
        for compared in table.columns:
            shown, name = compared.lines, self.label(compared.column)
            if len(shown) == 2 and not compared.more_values:
                shown = [self._telling(compared)]
            for figures in shown:
                value = ", mean" if figures.value is None else f": {figures.value}"
                lines.append(ComparisonLine(name + value, compared, figures))
        return lines

    @cached_property
    def _identifying(self) -> set[str]:
        """Columns that name the subjects. They may have been read as categories."""
        analysis = self.explorer.analysis
        keys = analysis.options.key, analysis.target.key if analysis.target else None
        return {key for key in keys if key is not None}

    def _telling(self, compared: Compared) -> CrosstabLine:
        by_value = {line.value: line for line in compared.lines}
        if compared.role == "target" and self.explorer.outcomes:
            return by_value[self.explorer.outcomes.target.positive]
        shares = np.array([line.overall.estimate or 0 for line in compared.lines])
        return by_value[default_positive([*map(str, by_value)], shares)]

    def _standout(self, mark: Mark) -> SegmentProfile | None:
        return max(
            (segment for segment in self.segments if self.mark(segment) == mark),
            key=lambda segment: abs(self.rates[segment.id].value - self.rates[segment.id].overall),
            default=None,
        )

    def _extreme(self, mark: Mark) -> str | None:
        if not (segment := self._standout(mark)):
            return None
        rate = self.rates[segment.id]
        return (
            f"Segment {segment.id}, “{segment.name}”, is clearly {mark} than the rest, "
            f"at {rate.text} (plausibly {rate.interval_text})."
        )

    def _concentration(self) -> str | None:
        """Say how much of the target lies in the segments where it is clearly higher."""
        high = [at for at, s in enumerate(self.segments) if self.mark(s) == "higher"]
        if not (high and (outcomes := self.explorer.outcomes)):
            return None
        table = crosstab_of(self.explorer, limit=1, values=len(outcomes.target.labels))
        label = self.rates[self.segments[high[0]].id].label
        line = next(line for line in table.columns[0].lines if line.value == label)
        if line.overall.share_of_total is None:
            return None
        part = sum(line.cells[at].share_of_total or 0 for at in high)
        share = sum(self.segments[at].share for at in high)
        ids = listing([str(self.segments[at].id) for at in high])
        who = f"Segments {ids} hold" if high[1:] else f"Segment {ids} holds"
        name = self.label(table.columns[0].column)
        whole = f"the total of “{name}”" if label is None else f"all “{label}” cases"
        return f"{who} {percent(share)} of the rows, and {percent(part)} of {whole}."

    def _best_pocket(self) -> str | None:
        if not (self.pockets and self.pockets.pockets):
            return None
        best = self.pockets.pockets[0]
        return (
            f"The best pocket, at {best.rate_text}, is the {count(best.rows, 'row')} "
            f"where {self.rule(best.rule.conditions)}."
        )

    def _drivers(self) -> str | None:
        """Name the columns that most set the segments apart, weighing each segment by its size."""
        strengths: Counter[str] = Counter()
        for segment in self.segments:
            strengths.update(
                {d.column: segment.share * d.effect**2 for d in segment.differences if d.notable}
            )
        names = [f"“{self.label(column)}”" for column, _ in strengths.most_common(3)]
        return f"The segments differ most in {listing(names)}." if names else None


def number_format(texts: list[str]) -> str:
    """Return a spreadsheet's format that shows numbers as finely as they are written here."""
    if any("e" in text for text in texts):
        return "0.00E+00"
    if any("%" in text for text in texts):
        decimals = max(len(text.rstrip("%").partition(".")[2]) for text in texts)
        return _SHARE_FORMATS[min(decimals, 2)]
    decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
    return f"#,##0.{'0' * decimals}".rstrip(".")


def narrowed(table: Crosstab, limit: int) -> Crosstab:
    """Keep ``limit`` columns of a table that is in order of difference.

    After the target, mapped columns take turns with described ones that clearly differ, so that
    neither crowds out the other. Described columns with no mark take what room is left.
    """
    turns: Counter[str] = Counter()
    ranks = {}
    for compared in table.columns:
        is_marked = any(cell.mark for line in compared.lines for cell in line.cells)
        turns[compared.role] += 1
        ranks[compared.column] = (
            compared.role == "described" and not is_marked,
            turns[compared.role],
        )
    kept = set(sorted(ranks, key=ranks.__getitem__)[:limit])
    return table.model_copy(update={"columns": [c for c in table.columns if c.column in kept]})
