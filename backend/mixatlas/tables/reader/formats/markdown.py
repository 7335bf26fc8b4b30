"""Markdown tables, and the like ones that database shells print."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mixatlas._core.wording import count
from mixatlas.errors import ReadError
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.findings import Remark
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.layout.body import find_table
from mixatlas.tables.reader.sheet import Request, Sheet

_RULE = re.compile(r"(?=.*[-=:][-=])(?=.*[|+])[-=:|+\s]+")
_BAR = re.compile(r"(?<!\\)\|")
_BOLD = re.compile(r"\*\*([^*|]+)\*\*")


def recognises(request: Request) -> bool:
    head = request.text.head
    header = _header_line(head)
    # With no leading bar, ":" or "+" in the rule, this is delimited text with an underlined header.
    return header is not None and bool(re.search(r"^\s*\||[:+]", head[header]))


def read(request: Request) -> Sheet:
    header = _header_line(request.text.head)
    if header is None:
        raise ReadError("No Markdown table was found: it needs |---|---| under its names.")
    is_framed = request.text.head[header - 1].lstrip().startswith("|")
    left_out: list[int] = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        has_ended = False
        for number, line in enumerate(map(str.strip, request.text.lines()), 1):
            if number == header + 1 or (line.startswith("+") and _RULE.fullmatch(line)):
                continue
            has_ended = has_ended or (number > header and "|" not in line)
            if number >= header and not has_ended:
                yield number, _cells(line, is_framed)
            elif line:
                left_out.append(number)

    grid = Grid.from_rows(rows(), request.limits)
    if left_out:
        lines = count(len(left_out), "line")
        request.remarks.append(
            Remark(f"Left out {lines} around the table, first line {left_out[0]:,}")
        )
    options = ReadOptions(skip_rows=0, header_rows=1).changed(request.options.stated())
    return find_table(grid, replace(request, options=options))


def _header_line(head: list[str]) -> int | None:
    """Return the number of the first line with a bar that stands above a rule."""
    triples = zip(["", *head], head, head[1:], strict=False)
    for number, (above, line, below) in enumerate(triples, 1):
        if "|" in line and "|" not in above and _RULE.fullmatch(below):
            # Inside an open quote, the table is only a cell of a CSV file.
            return None if "".join(head[:number]).count('"') % 2 else number
    return None


def _cells(line: str, is_framed: bool) -> list[str]:
    line = _BOLD.sub(r"\1", line)
    if is_framed:
        line = line.removeprefix("|").removesuffix("|")
    if "\\|" not in line:
        return line.split("|")
    return [cell.replace("\\|", "|") for cell in _BAR.split(line)]
