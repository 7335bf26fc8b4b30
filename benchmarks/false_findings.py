"""Count the analyses that show a finding, on any screen, about a target that is pure noise."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.common import mixed_table, paper_table, parser, print_setup, print_table
from mixatlas import Explorer, Table, analyze, evaluate, read_table
from mixatlas.analysis.scorecard import metrics

SCREENS = (
    *("Suggested segments", "Six segments", "Pockets"),
    *("Held-out figures", "Assessment", "Leak warning"),
)
Draw = Callable[[Generator], Table]


def shuffled(table: Table, target: str, n_rows: int | None = None) -> Draw:
    """Draw some rows of a table, with its target shuffled and renamed ``y``."""

    def draw(rng: Generator) -> Table:
        rows = table.take(np.sort(rng.permutation(len(table.frame))[:n_rows]))
        labels = rows.frame[target].array[rng.permutation(len(rows.frame))]
        kinds = {name: kind for name, kind in rows.kinds.items() if name != target}
        frame = rows.frame[list(kinds)].copy().assign(y=labels)
        return replace(rows, frame=frame, kinds=kinds | {"y": rows.kinds[target]}, originals={})

    return draw


def rare_class(rng: Generator) -> Table:
    frame = mixed_table(600, 5, 3, seed=int(rng.integers(2**31))).drop(columns="class")
    return Table.from_frame(frame.assign(y=rng.permutation(["yes"] * 30 + ["no"] * 570)))


def oversampled(rng: Generator) -> Table:
    frame = rare_class(rng).frame
    copies = frame[frame["y"] == "yes"].sample(540, replace=True, random_state=rng)
    return Table.from_frame(pd.concat([frame, copies]).sample(frac=1, random_state=rng))


def customers(rng: Generator) -> Table:
    """Give each customer 1 to about 50 alike rows, and one label."""
    who = np.repeat(np.arange(120), rng.geometric(0.1, 120))
    frame = pd.DataFrame(rng.normal(rng.normal(size=(120, 6))[who], 0.2)).add_prefix("x")
    return Table.from_frame(frame.assign(customer_id=who, y=rng.choice(["no", "yes"], 120)[who]))


def tables(data: Path) -> dict[str, Draw]:
    telco = read_table(data / "as-found" / "Telco-Customer-Churn.csv")
    credit = read_table(data / "as-found" / "credit-g.arff")
    adult, colon, cmc = (Table.from_frame(paper_table(data, n)) for n in ("adult", "colon", "cmc"))
    return {
        "Colon, 62 rows of 2,000 columns": shuffled(colon, "class"),
        "Telco, 100 rows": shuffled(telco, "Churn", 100),
        "CMC, three classes, 400 rows": shuffled(cmc, "class", 400),
        "credit-g, a skewed number, 300 rows": shuffled(credit, "credit_amount", 300),
        "A 5% class, 600 rows": rare_class,
        "The same, oversampled to half": oversampled,
        "120 customers, ten rows each on average": customers,
        "Adult, 10,000 rows": shuffled(adult, "class", 10_000),
    }


def findings(table: Table) -> list[bool]:
    """Analyse a table with the default options, and say which of ``SCREENS`` show a finding."""
    analysis = analyze(table, target="y")
    evaluation, explorer = evaluate(analysis, table), Explorer(analysis, table)
    figures = [metric.held_out for metric in metrics(analysis, evaluation) if metric.held_out]
    assert analysis.selection
    return [
        _has_verdict(explorer),
        _has_verdict(explorer.recut(min(6, explorer.max_segments))),
        bool(explorer.pockets()),
        any(figure.beats_chance for figure in figures),
        bool(evaluation.assessment and evaluation.assessment.found_signal),
        any(warning.reason == "leak" for warning in analysis.selection.warnings),
    ]


def _has_verdict(explorer: Explorer) -> bool:
    estimates = [each for claim in explorer.claims() for each in (claim.headline, *claim.classes)]
    return any(each and each.verdict != "unclear" for each in estimates)


def rows(draws: dict[str, Draw], seeds: range) -> Iterator[list[object]]:
    columns = ("Analyses", *SCREENS, "Any")
    totals: Counter[str] = Counter()
    for name, draw in draws.items():
        counts: Counter[str] = Counter()
        for seed in seeds:
            found = findings(draw(np.random.default_rng([seed, *name.encode()])))
            counts.update(dict(zip(columns, map(int, (1, *found, any(found))), strict=True)))
        totals.update(counts)
        yield [name, *(counts[column] for column in columns)]
    yield ["All", *(totals[column] for column in columns)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--draws", type=int, default=100, help="analyses of each table")
    arguments.add_argument("--first-seed", type=int, default=0)
    given = arguments.parse_args()
    print_setup()
    seeds = range(given.first_seed, given.first_seed + given.draws)
    print_table(("Table", "Analyses", *SCREENS, "Any"), rows(tables(given.data), seeds))


if __name__ == "__main__":
    main()
