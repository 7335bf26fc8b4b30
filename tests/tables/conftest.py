import io

import pytest

from mixatlas import read_table


@pytest.fixture(scope="session")
def read():
    """Read text or bytes as a file."""

    def read(content, **options):
        data = content.encode() if isinstance(content, str) else content
        return read_table(io.BytesIO(data), **options)

    return read


@pytest.fixture(scope="session")
def column(read):
    """Read cells as the column "x" beside a column of names; give its values and the table."""

    def column(cells, name="x", separator="\t", **options):
        rows = [f'row{at}{separator}"{cell}"' for at, cell in enumerate(cells)]
        table = read("\n".join([f"who{separator}{name}", *rows]), **options)
        series = table.frame[name]
        return series.astype(object).where(series.notna(), None).tolist(), table

    return column
