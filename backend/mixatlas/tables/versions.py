"""Join the parts of a table, and say how a new version differs from the one before."""

import re
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from mixatlas._core.wording import count
from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError
from mixatlas.options.reading import Limits
from mixatlas.tables.findings import Finding, Remark, listed, to_findings
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reader.columns.labels import in_natural_order
from mixatlas.tables.reader.grid import TEXT
from mixatlas.tables.reading import Reading
from mixatlas.tables.table import Table

_CELLS = re.compile(r"(?s)(.*?)(?: \(([\d,]+) cells?\))?\.?\Z")
_MOST_FINDINGS = 200


def append(old: Table, new: Table, limits: Limits | None = None) -> Table:
    """Return the rows of both tables, where ``new`` was read ``like`` the old one.

    The new rows must have every earlier column. Columns that they add are missing in the old rows.

    Examples
    --------
    >>> from mixatlas import read_table
    >>> may = read_table(pd.DataFrame({"plan": ["Basic", "Plus"], "fee": [9, 19]}))
    >>> june = read_table(pd.DataFrame({"fee": [29], "plan": ["Pro"]}), like=may.reading)
    >>> append(may, june).frame["plan"].tolist()
    ['Basic', 'Plus', 'Pro']
    """
    other = [name for name, kind in old.kinds.items() if kind != new.kinds.get(name)]
    check_follows(old.kinds, new.kinds, {name for name in other if old.frame[name].isna().all()})
    check_shape(len(old.frame) + len(new.frame), len(new.kinds), limits or Limits())
    findings = join_findings([("", old.findings), ("", new.findings)])
    return join([old, new], [finding for finding, _ in findings])


def check_follows(old: dict[str, Kind], new: dict[str, Kind], empty: set[str]) -> None:
    """Refuse new rows that lack a column, or differ in the kind of one that is not ``empty``."""
    if absent := [name for name in old if name not in new]:
        added = [name for name in new if name not in old]
        raise ColumnError(
            f"The rows to append lack {listed(absent, 10)}"
            + (f", and have {listed(added, 10)} instead" if added else "")
            + ". Correct the file, or replace the table rather than append to it."
        )
    for name, kind in old.items():
        if kind != new[name] and name not in empty:
            raise ColumnError(f"Column {name!r} is {kind}, but {new[name]} in the new rows.")


def join(parts: Sequence[Table], findings: list[Finding]) -> Table:
    """Put parts one after another. Each must follow the one before, so the last has every column.

    The time grows with the cells, however many parts there are.

    Examples
    --------
    >>> parts = [Table.from_frame(pd.DataFrame({"fee": [fee]})) for fee in (9, 19, 29)]
    >>> join(parts, findings=[]).frame["fee"].tolist()
    [9, 19, 29]
    """
    last = parts[-1]
    if len(parts) == 1:
        return Table(last.frame, last.kinds, findings, last.reading, last.target, last.originals)
    kinds = {name: last.kinds[name] for part in parts for name in part.kinds}
    # A column that was empty in a part had no kind yet.
    frames = [
        part.frame.drop(columns=[name for name, kind in part.kinds.items() if kind != kinds[name]])
        for part in parts
    ]
    for name, rule in last.reading.columns.items() if last.reading else ():
        for part, frame in zip(parts, frames, strict=True) if rule.source else ():
            if name in last.kinds and name not in frame and rule.source in part.kinds:
                frame[name] = _never_chosen(part, rule.source)
    for name, kind in kinds.items():
        if kind in ("categorical", "ordered"):
            _share_categories(frames, name)
    originals = {
        name: pd.array(
            pa.chunked_array([chunk for part in parts for chunk in _written(part, name)]), "str"
        )
        for name in {name for part in parts for name in part.originals}
    }
    return Table(
        pd.concat(frames, ignore_index=True)[list(kinds)],
        kinds,
        findings,
        last.reading and last.reading.only(kinds),
        next((part.target for part in parts if part.target), None),
        originals,
    )


def join_findings(
    parts: Sequence[tuple[str, Sequence[Finding]]],
) -> list[tuple[Finding, list[int]]]:
    """Join what was found in each named file, and give with each finding its files' positions.

    The same finding in several files becomes one, with their cells summed. One that concerns a
    file as a whole, or cites a line, names its files.

    Examples
    --------
    >>> skipped = Finding(text="Skipped a title.")
    >>> ((finding, files),) = join_findings([("may.csv", [skipped]), ("june.csv", [skipped])])
    >>> finding.text, files
    ("Skipped a title (in 'may.csv' and 'june.csv').", [0, 1])
    """
    if len(parts) == 1:
        return [(finding, [0]) for finding in parts[0][1]]
    groups: dict[tuple[str, tuple[str, ...]], list[tuple[int, Finding, int]]] = {}
    for position, (_, findings) in enumerate(parts):
        for finding in findings:
            text, cells = _CELLS.findall(finding.text)[0]
            found = (position, finding, int(cells.replace(",", "") or 0))
            groups.setdefault((text, finding.columns), []).append(found)
    joined = []
    for (text, columns), group in groups.items():
        places, findings, counts = map(list, zip(*group, strict=True))
        if sum(counts):
            text += f" ({count(sum(counts), 'cell')})"
        filenames = [parts[at][0] for at in places]
        if all(filenames) and (not columns or re.search(r"on line \d", text)):
            text += f" (in {listed(filenames, 2)})"
        joined.append((findings[-1].model_copy(update={"text": f"{text}."}), places))
    return sorted(joined, key=lambda each: each[0].level != "hint")[:_MOST_FINDINGS]


def schema_changes(old: Reading, new: Reading) -> list[str]:
    """Say how the columns of a new version differ from those of the one before.

    Examples
    --------
    >>> from mixatlas import read_table
    >>> old, new = (read_table(pd.DataFrame({name: [9.5]})).reading for name in ("fee", "price"))
    >>> schema_changes(old, new)
    ["'fee': no longer there.", "'price': new."]
    """
    remarks = [Remark("no longer there", name) for name in old.columns if name not in new.columns]
    for name, rule in new.columns.items():
        before = old.columns.get(name)
        if before is None:
            remarks.append(Remark("new", name))
        elif before.kind != rule.kind:
            remarks.append(
                Remark(f"{before.kind or 'empty'} before, now {rule.kind or 'empty'}", name)
            )
        elif rule.values != before.values and (added := set(rule.values) - set(before.values)):
            remarks.append(Remark(f"now also has {listed(in_natural_order(added))}", name))
    return [finding.text for finding in to_findings(remarks)]


def answers_to(source: str, reading: Reading | None) -> str:
    """Name a column that is filled wherever the multiple choice ``source`` was answered."""
    rules = reading.columns if reading else {}
    return next((name for name, rule in rules.items() if rule.source == source), source)


def _never_chosen(part: Table, source: str) -> pd.Series:
    """Return the yes/no column of an option that this part lacks: no, or missing if unanswered."""
    answers = part.frame[answers_to(source, part.reading)]
    return pd.Series("no", answers.index, "str").where(answers.notna())


def _share_categories(frames: list[pd.DataFrame], name: str) -> None:
    """Give a column the same categories in each frame, in the order of the last."""
    columns = {
        at: frame[name].astype("category") for at, frame in enumerate(frames) if name in frame
    }
    *earlier, last = (column.dtype for column in columns.values())
    values = last.categories
    for dtype in earlier:
        if not dtype.categories.equals(values):
            values = values.union(dtype.categories, sort=False)
    shared = pd.CategoricalDtype(values, last.ordered)
    for at, frame in enumerate(frames):
        if at not in columns:
            frame[name] = pd.Categorical([None] * len(frame), dtype=shared)
        elif frame[name].dtype != shared or not columns[at].cat.categories.equals(values):
            frame[name] = columns[at].cat.set_categories(values, ordered=last.ordered)


def _written(part: Table, name: str) -> list[pa.Array]:
    if name not in part.originals:
        return [pa.nulls(len(part.frame), TEXT)]
    cells = pa.array(part.originals[name])
    return getattr(cells, "chunks", [cells])
