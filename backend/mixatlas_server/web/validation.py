"""Say what is wrong with a request's fields in words that a form can show beside them."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from mixatlas._core.records import Record

# By pydantic's type of error. The others keep its own words.
_MESSAGES = {
    "missing": "is needed",
    "extra_forbidden": "is not a field of this request",
    "greater_than": "must be more than {gt:,}",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than": "must be less than {lt:,}",
    "less_than_equal": "must be at most {le:,}",
    "int_parsing": "must be a whole number",
    "int_parsing_size": "is too large",
    "int_from_float": "must be a whole number",
    "int_type": "must be a whole number",
    "float_parsing": "must be a number",
    "float_type": "must be a number",
    "string_too_short": "must have at least {min_length:,} characters",
    "string_too_long": "must have at most {max_length:,} characters",
    "string_pattern_mismatch": "is not in the expected form",
    "too_short": "must list at least {min_length:,}",
    "too_long": "must list at most {max_length:,}",
    "literal_error": "must be {expected}",
}


class FieldError(Record):
    path: list[str | int]
    """The field's name, then the keys or positions that lead to the value inside it."""
    message: str
    """It continues a sentence that starts with the field's name: "must be at least 1"."""

    @property
    def sentence(self) -> str:
        name, *inside = self.path
        return f"{name}{''.join(f'[{step!r}]' for step in inside)} {self.message}"


def field_error(fault: Mapping[str, Any]) -> FieldError:
    """Describe one of pydantic's errors. Its input is left out: it may be a password, or huge."""
    part, *path = fault["loc"]
    limits = {
        name: int(limit) if isinstance(limit, float) and limit.is_integer() else limit
        for name, limit in fault.get("ctx", {}).items()
    }
    if fault["type"] == "string_too_short" and limits["min_length"] == 1:
        message = "must not be empty"
    elif fault["type"] in _MESSAGES:
        message = _MESSAGES[fault["type"]].format(**limits)
    else:
        reason = reason_of(fault)
        fits = reason.startswith("must ")
        message = reason if fits else f"is not valid: {reason[:1].lower()}{reason[1:]}"
    steps = [
        step.encode(errors="replace").decode() if isinstance(step, str) else step for step in path
    ]
    return FieldError(path=steps or [part], message=message.encode(errors="replace").decode())


def reason_of(fault: Mapping[str, Any]) -> str:
    return fault["msg"].removeprefix("Value error, ").replace("Input should", "must").rstrip(".")


def must(requirement: str) -> WrapValidator:
    """Annotate a type so that any value it refuses is told that it must meet ``requirement``."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"must {requirement}") from None

    return WrapValidator(validate)
