"""The reading options as query parameters, since an upload's body is the file."""

import inspect
import json
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import ValidationError

from mixatlas.errors import ReadError
from mixatlas.options.reading import BY_COLUMN, ReadOptions


def _read_options(**given: Any) -> ReadOptions:
    try:
        by_column = {name: json.loads(given[name] or "null") for name in BY_COLUMN}
        return ReadOptions(**given | by_column)
    except (json.JSONDecodeError, RecursionError, ValidationError) as error:
        raise ReadError(
            'Options that go by column take JSON: {"zip": "categorical"} for kinds, {"via": ";"} '
            'for lists, and {"size": ["S", "M", "L"]} for markers and orders.'
        ) from error


def _parameter(name: str) -> inspect.Parameter:
    field = ReadOptions.model_fields[name]
    if name in BY_COLUMN:
        annotation: Any = Annotated[str | None, Query(description=f"{field.description} As JSON.")]
    else:
        annotation = Annotated[field.rebuild_annotation(), Query(description=field.description)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


ReadOptions.model_rebuild()
_read_options.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [_parameter(name) for name in ReadOptions.model_fields]
)
ReadQuery = Annotated[ReadOptions, Depends(_read_options)]
