"""Type a long sheet batch by batch, with the result that typing it whole would give.

The rules that the first batch suggests are tried on each batch, while excerpts of all are kept. If
those lead to the same rules, one pass was enough. Otherwise the file is read again by the new ones.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from mixatlas._core.progress import Progress, silent, span
from mixatlas.errors import MixatlasError
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.findings import Remark
from mixatlas.tables.limits import check_shape
from mixatlas.tables.packs import is_packed
from mixatlas.tables.reader.columns.column import TypedColumn
from mixatlas.tables.reader.columns.excerpts import Excerpts
from mixatlas.tables.reader.columns.hints import summed_columns
from mixatlas.tables.reader.columns.interpret import interpret
from mixatlas.tables.reader.columns.labels import MOST_CATEGORIES
from mixatlas.tables.reader.decide import decide_columns, to_table, type_sheet
from mixatlas.tables.reader.find import start_over
from mixatlas.tables.reader.sheet import Request, Sheet, StartOver
from mixatlas.tables.reading import ColumnRule, Reading
from mixatlas.tables.table import Table

Result = TypeVar("Result")
TypedColumns = dict[str, TypedColumn]


class _ReadAgain(Exception):
    """The batches that were handed on do not follow the rules that the whole file leads to."""


def type_in_batches(
    sheet: Sheet,
    request: Request,
    store: Callable[[Iterable[Table]], Result],
    progress: Progress = silent,
    reviews_stored: bool = False,
) -> Result:
    """Type a sheet, long or not, and return what ``store`` makes of its batches.

    They are fit for :func:`write_batches`. If later rows contradict the earlier ones, an exception
    passes through ``store``, which is then called again from the first row.
    """
    typing = None
    while sheet.batches:
        typing = typing or _LongTyping(sheet, request, progress, reviews_stored)
        try:
            return store(typing.batches())
        except _ReadAgain:
            pass
        except StartOver as reason:
            typing, (sheet, request) = None, start_over(request, reason)
    return store([type_sheet(sheet, request, progress, reviews_stored)])


class _LongTyping:
    def __init__(self, sheet: Sheet, request: Request, progress: Progress, reviews: bool) -> None:
        self._sheet, self._request, self._reviews = sheet, request, reviews
        self._progress = progress
        self._rules: _Rules | None = None
        """The rules of the whole file, once all of it has been read."""

    def batches(self) -> Iterator[Table]:
        """Yield the typed batches, and then one without rows that describes them all."""
        applied = yield from (self._by_known_rules() if self._rules else self._by_first_batch())
        assert self._rules
        if not (applied and applied.fits and self._rules.confirm(applied)):
            raise _ReadAgain
        typed, remarks = self._rules.typed, self._rules.remarks
        last = applied.last, applied.earlier_sums
        yield to_table(_without_rows(typed), remarks, self._sheet, self._request, *last)

    def _by_first_batch(self) -> Generator[Table, None, "_Rules | None"]:
        """Collect excerpts, and meanwhile yield batches while the first one's rules fit them."""
        excerpts, guessed = Excerpts(self._sheet, self._request), None
        for at, batch in enumerate(self._counted(span(self._progress, 0, 0.8))):
            scanned = excerpts.add(batch)
            guessed = guessed if at else self._guess(scanned)
            table = guessed.apply(scanned) if guessed and guessed.fits else None
            # Free the scanned text, which takes several times the memory of the typed rows.
            del scanned
            # So many categories are identifiers after all, and listing them would grow ever slower.
            if guessed and guessed.most_categories > MOST_CATEGORIES:
                guessed = None
            elif table:
                yield table
        self._rules = self._decide(excerpts.sheet())
        return guessed

    def _by_known_rules(self) -> Generator[Table, None, "_Rules | None"]:
        rules = self._rules
        assert rules
        rules.start()
        for batch in self._counted(span(self._progress, 0.8, 1)):
            if table := rules.apply(batch):
                yield table
        return rules

    def _guess(self, batch: Sheet) -> "_Rules | None":
        try:
            return self._decide(batch)
        except MixatlasError:  # Later rows may settle what this batch leaves open.
            return None

    def _decide(self, sheet: Sheet) -> "_Rules":
        typed, remarks = decide_columns(sheet, self._request, reviews_stored=self._reviews)
        names = zip(sheet.names, sheet.excerpts, strict=False)
        has_more = {name for name, excerpt in names if excerpt.n_unseen}
        return _Rules(typed, remarks, has_more, self._request)

    def _counted(self, progress: Progress) -> Iterator[Sheet]:
        assert self._sheet.batches
        assert self._request.long_limits
        n_rows = 0
        for batch in self._sheet.batches():
            n_rows += batch.shape[0]
            check_shape(n_rows, batch.shape[1], self._request.long_limits)
            yield batch
            progress(min(n_rows / self._sheet.n_lines, 1))


class _Rules:
    """How each column is read, and in which type it is stored."""

    def __init__(
        self, typed: TypedColumns, remarks: list[Remark], has_more: set[str], request: Request
    ) -> None:
        self.typed, self.remarks = _without_rows(typed), remarks
        self._has_more = has_more
        """The columns that may have categories which ``typed`` does not list."""
        self._request = request
        self._options = ReadOptions(unify_case=request.options.unify_case)
        self.start()

    def start(self) -> None:
        self.fits = True
        """Whether every batch so far had the types of the first."""
        self.last: TypedColumns = {}
        self.earlier_sums: Counter[str] = Counter()

    @property
    def most_categories(self) -> int:
        return max(len(column.rule.values) for column in self.typed.values())

    def apply(self, batch: Sheet) -> Table | None:
        """Type the next batch. If it needs wider types than those before, only note that."""
        for name in summed_columns(self.last):
            self.earlier_sums[name] += np.nansum(self.last[name].values)
        like = Reading.model_construct(columns={n: each.rule for n, each in self.typed.items()})
        found = interpret(replace(batch, declared={}), self._options, like, settled=self.typed)
        is_first = not self.last
        self.last = {name: found[name] for name in self.typed}
        for name, column in self.last.items():
            self.fits &= self._widen(self.typed[name], column) or is_first
        if not self.fits:
            return None
        return to_table(self.last, [], batch, self._request, {}, {})

    def _widen(self, whole: TypedColumn, batch: TypedColumn) -> bool:
        """Bring a column and one of its batches to one type. Tell whether the column had it."""
        fits = True
        if whole.rule.kind == "numeric":
            fits = np.can_cast(batch.values.dtype, whole.values.dtype)
            whole.values = whole.values if fits else batch.values[:0].copy()
            batch.values = batch.values.astype(whole.values.dtype, copy=False)
        elif _has_categories(whole) and batch.rule.values != whole.rule.values:
            fits = not is_packed(len(self.typed))
            _take_categories(whole, batch)
        if batch.originals is not None and whole.originals is None:
            whole.originals, fits = batch.originals[:0].copy(), False
        elif batch.originals is None and whole.originals is not None:
            batch.originals = whole.originals.take(np.full(len(batch.values), -1), allow_fill=True)
        batch.rule = whole.rule
        return fits

    def confirm(self, applied: "_Rules") -> bool:
        """Tell whether these rules give what ``applied`` gave, and if so learn its categories."""
        if applied is self:
            return True
        if list(self.typed) != list(applied.typed):
            return False
        pairs = {name: (column, applied.typed[name]) for name, column in self.typed.items()}
        if not all(self._agree(name, *pair) for name, pair in pairs.items()):
            return False
        for ours, theirs in pairs.values():
            ours.originals = theirs.originals
            if _has_categories(ours) and len(ours.rule.values) < len(theirs.rule.values):
                _take_categories(ours, theirs)
        return True

    def _agree(self, name: str, ours: TypedColumn, theirs: TypedColumn) -> bool:
        if _way_of_reading(ours) != _way_of_reading(theirs):
            return False
        if not _has_categories(ours):
            return (
                ours.values.dtype == theirs.values.dtype and ours.rule.values == theirs.rule.values
            )
        if is_packed(len(self.typed)):
            return ours.rule.values == theirs.rule.values
        listed, found = set(ours.rule.values), set(theirs.rule.values)
        return listed <= found if name in self._has_more else listed == found


def _way_of_reading(column: TypedColumn) -> tuple[ColumnRule, set[str], float]:
    rule = column.rule.model_copy(update={"values": (), "largest": None, "markers": ()})
    return rule, set(column.rule.markers), column.bare_percentages


def _has_categories(column: TypedColumn) -> bool:
    return isinstance(column.values, pd.Categorical)


def _take_categories(column: TypedColumn, other: TypedColumn) -> None:
    column.values = other.values[:0].copy()
    column.rule = column.rule.model_copy(update={"values": other.rule.values})


def _without_rows(typed: TypedColumns) -> TypedColumns:
    return {
        name: replace(
            column,
            values=column.values[:0].copy(),
            originals=None if column.originals is None else column.originals[:0].copy(),
            derived=None,
            weights=None,
        )
        for name, column in typed.items()
    }
