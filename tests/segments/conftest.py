import numpy as np
import pandas as pd
import pytest

from mixatlas import analyze, examples
from mixatlas.segments import Explorer
from mixatlas.tables import Table


@pytest.fixture(scope="session")
def explore():
    def explore(table, **options):
        return Explorer(analyze(table, **options), table)

    return explore


@pytest.fixture(scope="session")
def subscribers(explore):
    """A mixed table with gaps, an identifier, a date, a grade and a two-valued target."""
    frame = examples.subscribers().head(1500)
    days = pd.to_timedelta(frame["months subscribed"] * 30, unit="D")
    frame["joined"] = pd.Timestamp("2026-01-01") - days
    frame["use"] = pd.cut(frame["hours a week"], [-1, 3, 10, 25, np.inf], labels=[*"DCBA"])
    table = Table.from_frame(frame)
    table.kinds["subscriber id"] = "identifier"
    columns = ["plan", "channel", "monthly fee", "support tickets", "joined", "use", "age"]
    return explore(table, target="left", columns=columns)


@pytest.fixture(scope="session")
def hostile(explore):
    """Markup, quotes and formulas in every name and value."""
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=240)
    values = np.array(["<img src=x onerror=alert(1)>", "</script><b>$x$ %{y}", '=HYPERLINK("a")'])
    frame = pd.DataFrame(
        {
            "<i>id</i>": [f"<u>{row}</u>" for row in range(240)],
            '<a href="x">kind</a>': values[group],
            "=1+1 {{ 7*7 }}<br>": group * 5 + rng.normal(size=240),
            "<s>class</s>": np.where(group == 1, "<sup>yes</sup>", "@no'\"&amp;"),
        }
    )
    table = Table.from_frame(frame)
    table.kinds["<i>id</i>"] = "identifier"
    explorer = explore(table, target="<s>class</s>", columns=list(frame.columns[1:3]))
    return explorer.edited(explorer.segmentation.rename(1, "+<em>mine</em>").annotate(1, "<hr>"))
