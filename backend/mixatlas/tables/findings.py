"""What the user is told about a reading, and the changes that are offered."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from mixatlas._core.records import Record
from mixatlas._core.wording import count, shorten, some_names
from mixatlas.errors import ReadError
from mixatlas.options.reading import merge

Level = Literal["note", "hint"]
Offers = dict[str, dict[str, Any]]
"""Fields of :class:`ReadOptions`, under the label of the button that sets them."""

_MOST_FINDINGS = 200


class Change(Record):
    """Another way to read the file, offered as one click.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> content = b"plan,fee\\nPlus,9\\nplus,8\\nPlus,7\\nBasic,5\\n"
    >>> (finding,) = read_table(io.BytesIO(content)).findings
    >>> read_table(io.BytesIO(content), **finding.changes[0].options).frame["plan"].tolist()
    ['Plus', 'plus', 'Plus', 'Basic']
    """

    label: str
    options: dict[str, Any]
    """The reading options to set. Those that go by column leave other columns as they are."""


class Finding(Record):
    """Something about the file that the user should know.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> content = b"plan,fee\\nPlus,9\\nplus,8\\nPlus,7\\nBasic,5\\n"
    >>> (finding,) = read_table(io.BytesIO(content)).findings
    >>> finding.level, finding.columns  # Two spellings were read as one.
    ('note', ('plan',))
    """

    level: Level = "note"
    """A note says what was done; a hint asks the user to check something."""
    text: str
    columns: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()

    def about(self, column: str) -> "Finding":
        """Return what this says of one of its columns, with changes for that column alone."""
        changes = [
            Change(
                label=change.label,
                options={
                    option: {column: value[column]} if isinstance(value, dict) else value
                    for option, value in change.options.items()
                },
            )
            for change in self.changes
            if all(column in value for value in change.options.values() if isinstance(value, dict))
        ]
        text = self.text.removeprefix(_heading(self.columns))
        if len(self.columns) > 1:
            text = re.sub(r" \([\d,]+ cells\)\.$", ".", text)
        return Finding(level=self.level, text=text, columns=(column,), changes=tuple(changes))


class AmbiguityError(ReadError):
    """The file can be read in several ways, and one of ``changes`` settles it.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> content = b"day,sales\\n01/02/2024,5\\n03/04/2024,7\\n"
    >>> try:
    ...     read_table(io.BytesIO(content))
    ... except AmbiguityError as error:
    ...     print([change.options for change in error.changes])
    [{'day_first': True}, {'day_first': False}]
    """

    def __init__(self, question: str, offers: Offers | None = None, advice: str = "") -> None:
        super().__init__(f"{question} {advice}".rstrip())
        self.question = question
        """The message without its advice on options, for a screen that shows buttons."""
        self.changes = _changes(offers or {})


@dataclass(frozen=True)
class Remark:
    """A draft finding about one column. Equal remarks on several columns become one finding."""

    text: str
    column: str | None = None
    level: Level = "note"
    offers: Offers = field(default_factory=dict)
    cells: int = 0


def to_findings(remarks: Iterable[Remark]) -> list[Finding]:
    """Join remarks into a list that stays short however many columns there are."""
    groups: dict[str, list[Remark]] = {}
    for remark in remarks:
        groups.setdefault(remark.text, []).append(remark)
    ordered = sorted(groups.values(), key=lambda group: group[0].level != "hint")
    rest = [
        Remark("more cells were changed or are doubtful than can be listed", remark.column, "hint")
        for group in ordered[_MOST_FINDINGS:]
        for remark in group
    ]
    return [_join(group) for group in [*ordered[:_MOST_FINDINGS], rest] if group]


def as_kind(column: str, kind: str) -> dict[str, Any]:
    return {"kinds": {column: kind}}


def listed(values: Sequence[str], most: int = 4) -> str:
    """Quote the first few values: 'a', 'b' and 3 more."""
    return some_names([*(shorten(value, 60) for value in values[:most]), *values[most:]], most)


def _join(group: list[Remark]) -> Finding:
    columns = tuple(dict.fromkeys(r.column for r in group if r.column is not None))
    text = group[0].text
    if cells := sum(remark.cells for remark in group):
        text += f" ({count(cells, 'cell')})"
    offers: Offers = {}
    for remark in group:
        for label, fields in remark.offers.items():
            merge(offers.setdefault(label, {}), fields)
    text = f"{_heading(columns)}{text}."
    return Finding(level=group[0].level, text=text, columns=columns, changes=_changes(offers))


def _heading(columns: Sequence[str]) -> str:
    return f"{listed(columns, 25)}: " if columns else ""


def _changes(offers: Offers) -> tuple[Change, ...]:
    return tuple(Change(label=label, options=fields) for label, fields in offers.items())
