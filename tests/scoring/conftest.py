import pytest

from mixatlas import Explorer, Model, analyze, examples, read_table


@pytest.fixture(scope="package")
def rows():
    return examples.subscribers()[:600]


@pytest.fixture(scope="package")
def model(rows):
    table = read_table(rows)
    return Model.of(Explorer(analyze(table, target="left"), table))
