"""A series matrix of the Gene Expression Omnibus: samples, with their characteristics and genes."""

import csv
import re
from collections.abc import Iterator

from mixatlas.errors import ReadError
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.layout.transposing import transposed
from mixatlas.tables.reader.sheet import Request, Sheet

_DESCRIBING = re.compile(r"title|source_name.*|organism.*|platform_id")


def recognises(request: Request) -> bool:
    like = request.like
    keeps_genes_in_rows = request.options.transpose is False or (
        like.options.format == "delimited" and not like.options.transpose
    )
    return (
        not keeps_genes_in_rows
        and bool(re.match(r'"?!S(?:eries|ample)_', request.text.head[0]))
        and bool(re.search(rb'!Sample_geo_accession"?\t', request.text.start))
    )


def read(request: Request) -> Sheet:
    rows = enumerate(csv.reader(request.text.lines(), delimiter="\t"), 1)
    fields: list[tuple[str, list[str]]] = []
    for _, row in rows:
        if row[:1] == ["!series_matrix_table_begin"]:
            break
        if row and row[0].startswith("!Sample_"):
            fields.append((row[0].removeprefix("!Sample_"), row[1:]))
    samples = dict(fields).get("geo_accession")
    if not samples:
        raise ReadError("The file is no GEO series matrix: it lacks !Sample_geo_accession.")
    if next(rows, (0, []))[1][1:] not in ([], samples):
        raise ReadError("The table's samples are not those of the line !Sample_geo_accession.")

    def body() -> Iterator[tuple[int, list[str]]]:
        for name, cells in _annotations(fields, len(samples), request.remarks).items():
            yield 0, [name, *cells]
        for line, row in rows:
            if row[:1] == ["!series_matrix_table_end"]:
                return
            if row and len(row) != len(samples) + 1:
                raise ReadError(f"Line {line:,} does not have one value for each sample.")
            if row:
                yield line, row

    grid = Grid.from_rows(body(), request.limits)
    if not grid.shape[0]:
        raise ReadError("The series matrix holds neither values nor characteristics.")
    request.settled["transpose"] = True
    return transposed(Sheet(["", *samples], grid, stores_numbers=True), request.limits)


def _annotations(
    fields: list[tuple[str, list[str]]], n_samples: int, remarks: list[Remark]
) -> dict[str, list[str]]:
    """Return each sample's characteristics, such as "age: 61", and what else tells them apart."""
    columns: dict[str, list[str]] = {}
    left_out = []
    for field, cells in fields:
        cells = [*cells, *[""] * n_samples][:n_samples]
        if field.startswith("characteristics"):
            channel = "" if field.endswith("ch1") else field.removeprefix("characteristics")
            # When a sample lacks a characteristic, its later ones move up a line. So each cell is
            # placed by its own key.
            for at, cell in enumerate(cells):
                key, colon, value = cell.partition(":")
                name, value = (key.strip() + channel, value.strip()) if colon else (field, cell)
                if cell:
                    column = columns.setdefault(name, [""] * n_samples)
                    column[at] = f"{column[at]}; {value}" if column[at] else value
        elif _DESCRIBING.fullmatch(field) and len(set(cells)) > 1:
            columns[field.removesuffix("_ch1")] = cells
        elif field != "geo_accession":
            left_out.append(field)
    if left_out:
        remarks.append(Remark(f"Left out the samples' fields {listed([*dict.fromkeys(left_out)])}"))
    return columns
