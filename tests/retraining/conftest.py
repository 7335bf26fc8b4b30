import pytest

from mixatlas import Explorer, analyze
from mixatlas.examples import subscribers

COLUMNS = ["plan", "channel", "monthly fee", "months subscribed", "hours a week", "support tickets"]


@pytest.fixture(scope="package")
def rows():
    return subscribers().drop(columns="subscriber id")


@pytest.fixture(scope="package")
def current(rows):
    """A map of the first 2,000 rows, with a segment that someone has named."""
    explorer = Explorer(analyze(rows[:2000], target="left", columns=COLUMNS), rows[:2000])
    return explorer.using(explorer.segmentation.rename(1, "Loyal").annotate(1, "Call first"))
