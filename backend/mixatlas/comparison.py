"""Set maps of one table side by side, and say which of their figures can be compared."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from mixatlas._core.progress import StageProgress, no_stages
from mixatlas._core.records import Record, validated
from mixatlas.analysis import Analysis
from mixatlas.analysis.evaluation import Evaluation, evaluate
from mixatlas.analysis.pipeline import analyze
from mixatlas.analysis.scorecard import Metric, metrics
from mixatlas.errors import MixatlasError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.tables import Table
from mixatlas.tables.accept import as_table

METHODS = {"onehot": "1-of-k", "dcul": "DCUL", "cofc": "COFC", "profile": "Profile"}

_CLEAR_GAP = 0.1  # With another seed, an in-sample figure changes by a few percent.


class ComparedMetric(Record):
    """One figure for each of some maps, and whether it is fair to compare them by it."""

    key: str
    label: str
    values: list[Metric | None]
    """One for each map, in order."""
    comparable: bool
    reason: str
    best: list[int]
    """The positions of the maps that clearly beat all the others, if any do."""


def _clearly_higher(first: Metric, second: Metric) -> bool:
    """Whether the gap exceeds its 95% margin.

    The margin is that of independent samples. It is wider than one for the same rows would be,
    which leaves room for what another seed changes.
    """
    if not (first.held_out and second.held_out):
        return False
    margins = first.value - first.held_out.low, second.value - second.held_out.low
    return first.value - second.value > math.hypot(*margins)


def _clearly_lower(first: Metric, second: Metric) -> bool:
    return first.text != second.text and first.value < (1 - _CLEAR_GAP) * second.value


@dataclass(frozen=True)
class _Rule:
    """A figure can be compared between maps of the same rows that agree on ``basis``."""

    basis: Callable[[Analysis], object]
    alike: str
    unlike: str
    beats: Callable[[Metric, Metric], bool] = _clearly_lower


def _classes(analysis: Analysis) -> object:
    return analysis.target and (analysis.target.name, analysis.target.labels)


def _distance(analysis: Analysis) -> object:
    settings = {"categories", "linkage", "hierarchies", "scaling"}
    options, weights = analysis.options, analysis.som.column_weights_
    trees = analysis.som.hierarchies_.values()
    learned_from = _classes(analysis) if any(options.target in t.context for t in trees) else None
    lens = analysis.som.space_.lens
    added = lens and lens.variances.tolist()
    return options.model_dump(include=settings), weights, learned_from, added


_ERROR_RULE = _Rule(
    _distance,
    "The maps measure distance alike, so lower is a closer fit.",
    "Each map measures in its own distance, and one that shrinks distances lowers this "
    "without fitting any better.",
)
_RULES = {
    "held_out_information": _Rule(
        _classes,
        "Measured on unseen rows against the same target: the fairest figure. Higher is better.",
        "The maps have different targets.",
        _clearly_higher,
    ),
    "entropy": _Rule(
        lambda analysis: (_classes(analysis), analysis.som.n_units_),
        "The maps have the same size and target, so lower is purer. It is in-sample, which "
        "favours a map that the target shaped.",
        "Entropy falls with size alone, and the maps differ in size or target.",
    ),
    "mse": _ERROR_RULE,
    "quantization_error": _ERROR_RULE,
    "topographic_error": _Rule(
        lambda analysis: (analysis.som.lattice, analysis.som.n_units_),
        "The maps have the same size and lattice, so lower is better ordered. "
        "Another seed changes it too much to name a best.",
        "The maps differ in size or lattice, and either changes this figure.",
        lambda _first, _second: False,
    ),
}


def method_options(analysis: Analysis) -> dict[str, AnalysisOptions]:
    """Return, by label, options that differ only in how they measure between categories.

    Each maps the columns of ``analysis`` on one fixed grid of about its size, unguided, as in
    Hsu and Kung's Table 4. COFC needs a class, so it is left out where there is none.
    """
    if not analysis.som.hierarchies_:
        raise MixatlasError("This map has no categorical column, so all methods give the same map.")
    side = max(2, int(analysis.som.n_units_**0.5))
    shared = {
        "columns": list(analysis.som.columns_),
        "shape": analysis.options.shape or (side, max(2, analysis.som.n_units_ // side)),
        "guided": False,
        "hierarchies": None,
        "max_units": None,
        "spread_factor": None,
    }
    return {
        label: validated(
            AnalysisOptions, {**dict(analysis.options), **shared, "categories": method}
        )
        for method, label in METHODS.items()
        if analysis.target or method != "cofc"
    }


def method_maps(
    analysis: Analysis, table: Table | pd.DataFrame, progress: StageProgress = no_stages
) -> dict[str, tuple[Analysis, Evaluation]]:
    """Make and evaluate each map of :func:`method_options`, ready for :func:`compare`.

    The maps share one scorer and one judge of unusual rows, which are fitted and tested once.

    Examples
    --------
    >>> from mixatlas import examples
    >>> table = examples.drink()
    >>> maps = method_maps(analyze(table, target="Class"), table)
    >>> list(maps)
    ['1-of-k', 'DCUL', 'COFC', 'Profile']
    >>> [row.label for row in compare(list(maps.values())) if row.comparable]
    ['Held-out information', 'Entropy (in-sample)', 'Topographic error']
    """
    table, methods = as_table(table), method_options(analysis)
    maps: dict[str, tuple[Analysis, Evaluation]] = {}
    other, evaluation = None, None
    for label, options in methods.items():
        progress(label, len(maps) / len(methods))
        other = analyze(table, options, twin=other)
        evaluation = evaluate(other, table, twin=evaluation)
        maps[label] = other, evaluation
    return maps


def compare(
    maps: Sequence[tuple[Analysis, Evaluation | None]], tables: Sequence[Hashable] | None = None
) -> list[ComparedMetric]:
    """Tabulate the figures of several analyses, and say which can be compared.

    Where the maps are not all of one table, ``tables`` has a name or number for each one's table.
    A figure is comparable only where it means the same for every map: errors, for instance, only
    if the maps measure distance alike.

    Examples
    --------
    >>> from mixatlas import analyze, examples
    >>> frame = examples.drink()[:200]
    >>> maps = [(analyze(frame, columns=[name], guided=False), None) for name in ("N1", "N2")]
    >>> next(row for row in compare(maps) if row.key == "mse").comparable  # Their columns differ.
    False
    """
    tables = tables or [analysis.n_rows for analysis, _ in maps]
    by_key = [{metric.key: metric for metric in metrics(*pair)} for pair in maps]
    rows = []
    for key, rule in _RULES.items():
        values = [found.get(key) for found in by_key]
        present = {position: metric for position, metric in enumerate(values) if metric}
        if not present:
            continue
        bases = [rule.basis(maps[position][0]) for position in present]
        same_rows = len({tables[position] for position in present}) == 1
        comparable = same_rows and all(basis == bases[0] for basis in bases)
        unlike = rule.unlike if same_rows else "The maps were made from different rows."
        rows.append(
            ComparedMetric(
                key=key,
                label=next(iter(present.values())).label,
                values=values,
                comparable=comparable,
                reason=rule.alike if comparable else unlike,
                best=_leaders(present, rule.beats) if comparable else [],
            )
        )
    return rows


def _leaders(figures: dict[int, Metric], beats: Callable[[Metric, Metric], bool]) -> list[int]:
    """Return the maps that no other clearly beats, if each of them clearly beats all the rest."""
    beaten = [
        at for at, figure in figures.items() if any(beats(f, figure) for f in figures.values())
    ]
    leaders = [at for at in figures if at not in beaten]
    is_clear = all(beats(figures[leader], figures[at]) for leader in leaders for at in beaten)
    return leaders if beaten and is_clear else []
