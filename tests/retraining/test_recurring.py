import numpy as np
import pandas as pd
import pytest

from mixatlas import Explorer, Table, analyze
from mixatlas.retraining import retrain
from mixatlas.retraining.recurring import shared_key

COLUMNS = [*"abcdef"]


def month(number, n_customers):
    """The same customers, whose figures move a little from month to month."""
    lasting = np.random.default_rng(0).normal(size=(n_customers, 7))
    passing = np.random.default_rng([1, number]).normal(0, 0.05, (n_customers, 6))
    frame = pd.DataFrame(lasting[:, :6] + passing, columns=COLUMNS)
    frame["left"] = np.where(lasting[:, 0] + lasting[:, 6] > 0.5, "yes", "no")
    frame["customer"] = [f"C{each}" for each in range(n_customers)]
    return frame.sample(frac=1, random_state=number)


def table_of(*frames):
    table = Table.from_frame(pd.concat(frames, ignore_index=True))
    return Table(table.frame, table.kinds | {"customer": "identifier"})


@pytest.mark.parametrize(("n_months", "n_customers"), [(1, 900), (6, 200)])
def test_a_rolling_window_of_the_same_customers_is_judged_fairly(n_months, n_customers):
    old, new = (
        table_of(*(month(start + each, n_customers) for each in range(n_months)))
        for start in (0, 1)
    )
    current = Explorer(analyze(old, target="left", columns=COLUMNS), old)
    result = retrain(current, new)
    assert result.report.gate.verdict == "passed"
    assert abs(result.report.gate.checks[0].change) < 0.03
    assert len(result.candidate.analysis.units) == len(new.frame)

    before, after = (
        set(each.table.frame["customer"][each.analysis.unbiased])
        for each in (current, result.candidate)
    )
    assert before == after


def test_a_number_that_other_people_get_in_each_file_names_no_subject():
    old = table_of(month(0, 400))
    current = Explorer(analyze(old, columns=COLUMNS), old)
    assert shared_key(current, table_of(month(1, 400))) == "customer"
    renumbered = month(1, 400).assign(customer=old.frame["customer"].array)
    assert shared_key(current, table_of(renumbered)) is None
