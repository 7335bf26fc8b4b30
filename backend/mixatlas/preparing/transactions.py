"""Recognise a table of purchases, and offer the steps that make it a table of customers."""

import re
from collections.abc import Callable, Sequence

from mixatlas.data.subjects import names_a_subject, words_of
from mixatlas.preparing.stage import Rules, free_names
from mixatlas.preparing.steps import Compute, Measure, RollUp, Step
from mixatlas.tables.summary import ColumnSummary

_MOST_DISTINCT = 0.9
"""A table of customers may list a few twice, and a long one's count of them is an estimate."""
_TOTAL = re.compile(r"\b(amount|amt|total|revenue|sales|spend|spent|paid|payment|value)\b")
_PRICE = re.compile(r"\b(unit ?)?price\b")
_QUANTITY = re.compile(r"\b(quantity|qty|units)\b")
_NOT_SPEND = re.compile(r"\b(tax|vat|discount|shipping|refund|quantity|qty|items)\b")
_ORDER = re.compile(r"(order|invoice|transaction|receipt|basket) ?(id|no|nr|number)?")
_DAY = re.compile(r"\b(order|invoice|transaction|purchased?|sale|paid)\b|^(date|day)$")


def recency_frequency_spend(
    columns: Rules, n_rows: int, summary: Callable[[Sequence[str]], list[ColumnSummary]]
) -> list[Step]:
    """Return the steps that roll purchases up to customers, or none if the rows are no purchases.

    They are taken for purchases if they have a date, an amount or price, and a column that is
    named like a customer and whose values repeat. Where the rows are the lines of orders, the
    orders are counted, and a price is multiplied by its quantity.

    Parameters
    ----------
    columns, summary
        A table's ``reading.columns``, and its ``summary`` method.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixatlas import read_table
    >>> days = pd.date_range("2024-01-01", periods=6)
    >>> table = read_table(pd.DataFrame({"customer": ["ann", "bob"] * 3, "day": days, "amount": 9}))
    >>> (step,) = recency_frequency_spend(table.reading.columns, table.n_rows, table.summary)
    >>> step.key, [measure.name for measure in step.measures]
    ('customer', ['days since last purchase', 'frequency', 'spend'])
    """
    words = {name: words_of(name) for name in columns}
    dates = [name for name, rule in columns.items() if rule.kind == "date"]
    numbers = [name for name, rule in columns.items() if rule.kind == "numeric"]

    def named(pattern: re.Pattern[str], among: list[str]) -> str | None:
        return next((name for name in among if pattern.search(words[name])), None)

    money = [name for name in numbers if not _NOT_SPEND.search(words[name])]
    amount, price = named(_TOTAL, money), named(_PRICE, money)
    if not dates or not (amount := amount or price):
        return []
    subjects = summary([name for name in columns if names_a_subject(name)])
    repeating = [
        each for each in subjects if 1 < each.distinct < _MOST_DISTINCT * (n_rows - each.missing)
    ]
    if not repeating:
        return []
    steps: list[Step] = []
    if amount == price and (quantity := named(_QUANTITY, numbers)) and quantity != price:
        (amount,) = free_names(["line total"], columns)
        steps.append(Compute(name=amount, column=price, operation="multiply", other=quantity))
    order = next((name for name in columns if _ORDER.fullmatch(words[name])), None)
    measures = [
        Measure(what="days_since_last", name="days since last purchase"),
        Measure(what="distinct" if order else "count", column=order, name="frequency"),
        Measure(what="sum", column=amount, name="spend"),
    ]
    key = max(repeating, key=lambda each: each.distinct).name
    return [*steps, RollUp(key=key, date=named(_DAY, dates) or dates[0], measures=measures)]
