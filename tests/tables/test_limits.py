"""Input past a limit is refused before memory is spent on it."""

import gzip
import io
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from mixatlas.errors import LimitError
from mixatlas.options.reading import Limits

TABLE = b"a,b,c\n" + b"1,2,3\n" * 10

# The cap leaves 400 MB beyond what the imports and a small reading have taken.
UNDER_A_CAP = """
import io, resource, sys
import psutil
from mixatlas import read_table
from mixatlas.errors import LimitError

read_table(io.BytesIO(b"a,b\\n1,2\\n"))
cap = psutil.Process().memory_info().data + 400 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(read_table(path).frame.shape)
    except LimitError as error:
        print(error)
"""


@pytest.mark.parametrize(
    ("limit", "size"),
    [
        ("file_bytes", len(gzip.compress(TABLE))),
        ("unpacked_bytes", 66),
        ("rows", 10),
        ("columns", 3),
        ("cells", 30),
    ],
)
def test_each_limit_is_exact(read, limit, size):
    assert read(gzip.compress(TABLE), limits=Limits(**{limit: size})).frame.shape == (10, 3)
    with pytest.raises(LimitError, match=f"limit of {size - 1} "):
        read(gzip.compress(TABLE), limits=Limits(**{limit: size - 1}))


def test_a_transposed_table_is_held_to_the_limits(read):
    with pytest.raises(LimitError, match="10 columns"):
        read(TABLE, transpose=True, limits=Limits(columns=10))


def overstated_zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", TABLE)
        archive.filelist[0].file_size = 5 * 2**30
    return buffer.getvalue()


def sparse_workbook():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    return buffer.getvalue()


def repetitive_parquet():
    texts = pa.DictionaryArray.from_arrays(pa.repeat(0, 100_000), ["x" * 100_000])
    pq.write_table(pa.table({"a": texts}), buffer := io.BytesIO(), compression="zstd")
    return buffer.getvalue()


def sparse_arff():
    attributes = "".join(f"@attribute a{n} real\n" for n in range(10_000))
    return f"@relation r\n{attributes}@data\n".encode() + b"{}\n" * 100_000


def test_small_files_that_unpack_to_huge_ones_are_refused_under_a_memory_cap(tmp_path):
    files = [
        (gzip.compress(b"1,2\n" * 2**20) * 2000, "100,000,000 rows"),
        (gzip.compress((b"1," * 999 + b"1\n") * 2000) * 2000, "500,000,000 cells"),
        (gzip.compress(b"0" * 2**22) * 2000, "256 MiB"),
        (overstated_zip(), "4,096 MiB"),
        (b"1," * 70_000 + b"1\n", "60,000 columns"),
        (b"1,2\n" * 600_000 + b"1," * 40_000 + b"1\n", "500,000,000 cells"),
        (sparse_workbook(), "500,000,000 cells"),
        (repetitive_parquet(), "4,096 MiB"),
        (sparse_arff(), "500,000,000 cells"),
        (None, "4,096 MiB"),
    ]
    paths = [tmp_path / str(number) for number in range(len(files))]
    for path, (content, _) in zip(paths, files, strict=True):
        with path.open("wb") as file:
            file.write(content) if content else file.truncate(2**32 + 1)
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    for answer, (_, limit) in zip(run.stdout.splitlines(), files, strict=True):
        assert f"limit of {limit}" in answer
