"""One selection from start to end, by the method that the options ask for."""

from collections.abc import Callable
from typing import get_args

import numpy as np

from mixatlas._core.progress import Progress, silent
from mixatlas.data.inputs import Inputs
from mixatlas.options.selection import ExpertName, SelectionOptions
from mixatlas.selection import baselines, paper, stable, structure
from mixatlas.selection.eligible import Candidates, find_candidates
from mixatlas.selection.report import Method
from mixatlas.selection.task import Outcome, Task

_METHODS: dict[Method, Callable[[Task], Outcome]] = {
    "stable": stable.choose,
    "paper": paper.choose,
    "lvf": baselines.lvf,
    "stepclass": baselines.stepclass,
    "structure": structure.choose,
}


def select(
    inputs: Inputs, options: SelectionOptions, rng: np.random.Generator, progress: Progress = silent
) -> tuple[Method, Candidates, Outcome]:
    """Return the method used, the columns that it chose among, and its choice of them."""
    candidates = find_candidates(inputs, options, rng)
    sample = candidates.sample
    method: Method = options.voting if options.selector == "consensus" else options.selector
    if not inputs.target:
        if sample.n_columns <= options.max_features:
            in_table_order = np.argsort(inputs.frame.columns.get_indexer(sample.names))
            return "all", candidates, Outcome(in_table_order.tolist(), sample.n_columns)
        method = "structure"

    # In one order, however the options list them.
    experts = [name for name in get_args(ExpertName) if name in (options.experts or [name])]
    task = Task(
        sample,
        candidates.evidence,
        candidates.n_pinned,
        options.max_features,
        experts,
        rng,
        progress,
    )
    return method, candidates, _METHODS[method](task)
