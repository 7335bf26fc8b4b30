"""Count what a step would lose or multiply, before the query runs."""

from mixatlas._core.wording import count, shorten
from mixatlas.errors import MixatlasError
from mixatlas.preparing.joining import Side
from mixatlas.preparing.quoting import quoted
from mixatlas.preparing.sandbox import Database
from mixatlas.preparing.writing import JoinCheck, KeyCheck
from mixatlas.tables.findings import Finding


def check_step(database: Database, check: JoinCheck | KeyCheck) -> list[Finding]:
    """Return what the user should know of a step, or refuse it."""
    if isinstance(check, JoinCheck):
        return _check_join(database, check)
    keyless = f"SELECT count(*) FROM {quoted(check.table)} WHERE {check.column} IS NULL"
    ((n_rows,),) = database.execute(check.before + keyless).fetchall()
    text = f"The roll-up left out {count(n_rows, 'row')} with no {check.key!r}."
    return [Finding(text=text)] if n_rows else []


def _check_join(database: Database, check: JoinCheck) -> list[Finding]:
    """Say how many rows a join matches. Refuse one that would multiply rows, or matches none."""
    own, other = check.own, check.other
    ((n_rows, n_unmatched, n_unused, n_repeated, lost, unused, repeated),) = database.execute(
        f"""{check.before}
        SELECT
          coalesce(sum(own.n), 0),
          coalesce(sum(own.n) FILTER (other.n IS NULL), 0),
          coalesce(sum(other.n) FILTER (own.n IS NULL), 0),
          count(*) FILTER (own.n > 0 AND other.n > 1),
          min(own.written) FILTER (other.n IS NULL),
          min(other.written) FILTER (own.n IS NULL),
          min((other.written, other.n)) FILTER (own.n > 0 AND other.n > 1)
        FROM ({_keys(own)}) AS own FULL JOIN ({_keys(other)}) AS other ON own.key = other.key"""
    ).fetchall()
    table = repr(other.table)
    if n_repeated:
        more = f", and {count(n_repeated - 1, 'other key')} also repeat" if n_repeated > 1 else ""
        raise MixatlasError(
            f"The join would multiply rows: in {table}, {repeated[1]:,} rows have the "
            f"{other.key!r} {_shown(repeated[0])}{more}{'s' * (n_repeated == 2)}. "
            f"Roll {table} up to one row for each key first, or choose another key."
        )
    advice = ""
    if n_unmatched and (n_near := _count_loose_matches(database, check) - n_rows + n_unmatched):
        advice = f" {n_near:,} would match if case and leading zeros were ignored."
    if n_unmatched == n_rows > 0:
        raise MixatlasError(
            f"No row has a match in {table}: {own.key!r} has {_such_as(lost)}, and "
            f"{other.key!r} there has {_such_as(unused)}.{advice}"
        )
    findings = [Finding(text=f"Every row has a match in {table}.")]
    if n_unmatched:
        example = f"such as {_shown(lost)}" if lost is not None else "having no key"
        fate = "Such rows were left out" if check.drops else "Their added cells are missing"
        text = (
            f"{n_unmatched:,} of {count(n_rows, 'row')} found no match in {table}, {example}. "
            f"{fate}.{advice}"
        )
        findings = [Finding(level="hint", text=text)]
    if n_unused:
        findings.append(Finding(text=f"{count(n_unused, 'row')} of {table} went unused."))
    return findings


def _keys(side: Side) -> str:
    """Select each value of a key, with its number of rows and one of its spellings."""
    return (
        f"SELECT {side.compared} AS key, count(*) AS n, min({side.column})::VARCHAR AS written "
        f"FROM {quoted(side.table)} GROUP BY 1"
    )


def _count_loose_matches(database: Database, check: JoinCheck) -> int:
    own, other = check.own, check.other
    return database.execute(
        f"{check.before}SELECT count(*) FROM {quoted(own.table)} "
        f"SEMI JOIN {quoted(other.table)} ON {own.loosely} = {other.loosely}"
    ).fetchall()[0][0]


def _shown(key: str) -> str:
    return repr(shorten(key, 60))


def _such_as(key: str | None) -> str:
    return "no values" if key is None else f"values such as {_shown(key)}"
