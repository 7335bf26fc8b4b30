"""The base of every option set and result that crosses an interface as JSON."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from mixatlas.errors import MixatlasError


class Record(BaseModel):
    """An immutable value whose attribute docstrings become its API description."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,
    )


Options = TypeVar("Options", bound=Record)


def validated(
    record: type[Options], values: Mapping[str, Any], spell: Callable[[str], str] = str
) -> Options:
    """Build options from a user's values, or name the first that is wrong, as ``spell`` does."""
    try:
        return record(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        option = spell(str(fault["loc"][0])) if fault["loc"] else "these options"
        reason = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            reason = "there is no such option"
        raise MixatlasError(f"Cannot use {option}: {reason[0].lower()}{reason[1:]}.") from None
