"""Write names and values into SQL so that they stay text, whatever they hold."""

import string
from collections.abc import Container, Iterable

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def quoted(name: str) -> str:
    """Write the name of a column or table."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """Write a text. A NUL would end the query, so it is spelled as a call."""
    written = "'" + text.replace("'", "''") + "'"
    return "(" + written.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else written


def folded(name: str) -> str:
    """Return what DuckDB compares of a name: it ignores the case of the letters A to Z."""
    return name.translate(_LOWER)


def free_name(name: str, taken: Container[str]) -> str:
    """Return ``name``, with a number added if its folded form is among those ``taken``."""
    base = free = name.replace("\0", "\ufffd")
    number = 1
    while folded(free) in taken:
        number += 1
        free = f"{base} ({number})"
    return free


def sql_names(names: Iterable[str]) -> dict[str, str]:
    """Map each column's name to the one that it has in SQL, where "a" and "A" would be one.

    Examples
    --------
    >>> sql_names(["Mar1", "MAR1"])
    {'Mar1': 'Mar1', 'MAR1': 'MAR1 (2)'}
    """
    taken: set[str] = set()
    result = {}
    for name in names:
        result[name] = free_name(name, taken)
        taken.add(folded(result[name]))
    return result
