"""Turn steps into one SELECT that a person can read and edit. This needs no DuckDB."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mixatlas.errors import MixatlasError
from mixatlas.preparing.computing import write_compute
from mixatlas.preparing.filtering import write_filter
from mixatlas.preparing.joining import Side, sides_of, write_join
from mixatlas.preparing.quoting import folded, quoted
from mixatlas.preparing.rolling_up import write_roll_up
from mixatlas.preparing.stage import Rules, Stage, free_names, select
from mixatlas.preparing.steps import Filter, Join, RollUp, Step

_NOUNS = {"join": "joined", "roll_up": "rolled_up", "filter": "filtered", "compute": "computed"}


class StepError(MixatlasError):
    """A step does not fit the table that it meets."""

    def __init__(self, number: int, reason: str) -> None:
        super().__init__(f"Step {number}: {reason}")
        self.number, self.reason = number, reason


@dataclass(frozen=True)
class JoinCheck:
    """A join whose matches are to be counted before it is made."""

    before: str
    """The WITH clause that defines the tables of the earlier steps."""
    own: Side
    other: Side
    drops: bool


@dataclass(frozen=True)
class KeyCheck:
    """A roll-up whose rows without a key are to be counted."""

    before: str
    table: str
    key: str
    column: str


@dataclass
class Script:
    """A query, and for one that was written from steps, what is known beforehand."""

    sql: str
    columns: list[Rules] = field(default_factory=list)
    """The columns that the first step meets, and those that each step leaves."""
    checks: list[JoinCheck | KeyCheck] = field(default_factory=list)


def write_script(inputs: Mapping[str, Rules], steps: Sequence[Step]) -> Script:
    """Write the SQL that applies ``steps`` to the first of the ``inputs``.

    Parameters
    ----------
    inputs
        By alias, each table's ``reading.columns``.

    Raises
    ------
    StepError
        A step does not fit its table.

    Examples
    --------
    >>> from mixatlas.preparing import Criterion
    >>> from mixatlas.tables import ColumnRule
    >>> large = Filter(conditions=[Criterion(column="amount", test="above", values=["10"])])
    >>> print(write_script({"sales": {"amount": ColumnRule()}}, [large]).sql)
    SELECT *
    FROM "sales"
    WHERE "amount" > 10
    """
    check_aliases(list(inputs))
    writer = _Writer(inputs, steps)
    for number, step in enumerate(steps, 1):
        try:
            writer.add(step)
        except MixatlasError as error:
            raise StepError(number, str(error)) from None
    return Script(writer.finish(), writer.columns, writer.checks)


def check_aliases(aliases: Sequence[str]) -> None:
    if not aliases:
        raise MixatlasError("Give at least one input.")
    if not all(alias and "\0" not in alias for alias in aliases):
        raise MixatlasError("Each input needs a name, by which the SQL refers to it.")
    if len(set(map(folded, aliases))) < len(aliases):
        raise MixatlasError("Two inputs have names that differ only in case, which SQL ignores.")


class _Writer:
    """Each step is a table in a WITH clause, which the next step reads.

    A join may shuffle rows, so the query ends by sorting them: by the key of the last roll-up, or
    else by their place in the first input.
    """

    def __init__(self, inputs: Mapping[str, Rules], steps: Sequence[Step]) -> None:
        self._inputs = inputs
        self._tables: dict[str, str] = {}
        self._stage = Stage.of(*next(iter(inputs.items())))
        self._key: str | None = None
        self._place = ""
        self.columns = [self._stage.rules]
        self.checks: list[JoinCheck | KeyCheck] = []
        kinds = {type(step) for step in steps}
        if Join in kinds and RollUp not in kinds:
            (self._place,) = free_names(["row order"], self._stage.names.values())
            numbered = ["*", f"row_number() OVER () AS {quoted(self._place)}"]
            self._define("numbered", select(numbered, self._from()), self._stage.rules)

    def add(self, step: Step) -> None:
        if isinstance(step, Join):
            sql, rules = self._join(step)
        elif isinstance(step, RollUp):
            stage, self._key = self._stage, step.key
            sql, rules = write_roll_up(step, stage)
            self.checks.append(
                KeyCheck(self._with(), stage.table, step.key, stage.column(step.key))
            )
        elif isinstance(step, Filter):
            sql, rules = write_filter(step, self._stage), self._stage.rules
        else:
            sql, rules = write_compute(step, self._stage, self._place)
        self._define(_NOUNS[step.kind], sql, rules)
        self.columns.append(rules)

    def finish(self) -> str:
        if self._place:
            place = quoted(self._place)
            return f"{self._with()}SELECT * EXCLUDE ({place})\n{self._from()}\nORDER BY {place}"
        last = self._tables.popitem()[1] if self._tables else select(["*"], self._from())
        return self._with() + last + ("\nORDER BY 1" if self._key else "")

    def _join(self, step: Join) -> tuple[str, Rules]:
        if step.input not in self._inputs:
            raise MixatlasError(f"There is no input {step.input!r}.")
        if step.input == self._stage.table:
            raise MixatlasError("A table cannot be joined to itself. Choose another one.")
        other = Stage.of(step.input, self._inputs[step.input])
        sides = sides_of(step, self._stage, other)
        self.checks.append(JoinCheck(self._with(), *sides, step.unmatched == "drop"))
        return write_join(step, self._stage, other, self._place)

    def _define(self, noun: str, sql: str, rules: Rules) -> None:
        (name,) = free_names([noun], [*self._inputs, *self._tables])
        self._tables[name] = sql
        self._stage = Stage.of(name, rules)

    def _from(self) -> str:
        return f"FROM {quoted(self._stage.table)}"

    def _with(self) -> str:
        # The bodies are not indented, since a name or value may hold a line break.
        tables = [f"{quoted(name)} AS (\n{sql}\n)" for name, sql in self._tables.items()]
        return "WITH " + ",\n\n".join(tables) + "\n\n" if tables else ""
