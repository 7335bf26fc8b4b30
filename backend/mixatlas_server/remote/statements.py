"""Look at a user's SQL: whether it is one query, and which table it reads."""

from sqlparse import tokens
from sqlparse.lexer import tokenize

from mixatlas.errors import MixatlasError

_STARTS = {"SELECT", "WITH", "VALUES", "TABLE", "("}


def one_query(sql: str, *, strictly: bool) -> str:
    """Return a query as it was typed, less the semicolon and the comments at its end.

    Dialects disagree on where a quoted text ends. So a semicolon further in is refused only
    ``strictly``, for databases that would not refuse a second statement themselves.
    """
    words, end = [], 0
    for kind, text in tokenize(sql):
        end += len(text)
        if kind not in tokens.Whitespace and kind not in tokens.Comment:
            words.append((text.upper(), end))
    while words and words[-1][0] == ";":
        words.pop()
    if not words or words[0][0] not in _STARTS:
        raise MixatlasError("A query must start with SELECT or WITH: a source is only ever read.")
    if "\0" in sql:
        raise MixatlasError("A query cannot hold a NUL character.")
    if strictly and any(word in (";", "INTO") for word, _ in words):
        raise MixatlasError("A query must be one statement, and have no INTO.")
    rest = sql[words[-1][1] :]
    return sql[: words[-1][1]] if ";" in rest else sql


def main_table(sql: str) -> str | None:
    """Return the table that follows a query's outermost FROM, without its schema or quotes."""
    words = [
        text
        for kind, text in tokenize(sql)
        if kind not in tokens.Whitespace and kind not in tokens.Comment
    ]
    depth = 0
    for at, word in enumerate(words[:-1]):
        depth += (word == "(") - (word == ")")
        if depth == 0 and word.upper() == "FROM":
            while words[at + 2 : at + 3] == ["."] and words[at + 3 :]:
                at += 2
            name = words[at + 1].strip('"`[] ')
            return name if name != "(" and name.isprintable() else None
    return None
