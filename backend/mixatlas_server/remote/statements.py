"""Check that a user's SQL is one query, and make it fit to stand inside brackets."""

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
