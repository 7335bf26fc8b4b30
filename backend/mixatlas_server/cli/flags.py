"""Make a command's flags from an options Record, so that each option is defined once."""

import inspect
from collections.abc import Callable
from functools import wraps
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from mixatlas._core.records import Record, validated
from mixatlas.errors import MixatlasError

Command = Callable[..., None]


def with_flags(command: Command) -> Command:
    """Replace each parameter that is a Record with a flag for each of its fields.

    A field that shares its name with another parameter is left to the command.
    """
    signature = inspect.signature(command)
    records = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Record)
    }
    fields = {
        name: {key: f for key, f in record.model_fields.items() if key not in signature.parameters}
        for name, record in records.items()
    }

    @wraps(command)
    def run(**values: Any) -> None:
        for name, record in records.items():
            given = {key: _value(key, f, values.pop(key)) for key, f in fields[name].items()}
            given = {key: value for key, value in given.items() if value is not None}
            values[name] = validated(record, given, lambda key: f"--{key.replace('_', '-')}")
        command(**values)

    own = [parameter for name, parameter in signature.parameters.items() if name not in records]
    flags = [_flag(key, field) for group in fields.values() for key, field in group.items()]
    run.__signature__ = signature.replace(parameters=[*own, *flags])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *flags]}
    return run


def split_pair(flag: str, pair: str) -> tuple[str, str]:
    column, equals, value = pair.partition("=")
    if not equals:
        raise MixatlasError(f"--{flag} takes COLUMN=VALUE, not {pair!r}.")
    return column, value


def _plain(annotation: Any) -> Any:
    """Strip None and constraints from a type: the Record checks those."""
    if get_origin(annotation) in (Union, UnionType):
        return _plain(next(part for part in get_args(annotation) if part is not NoneType))
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _flag(name: str, field: FieldInfo) -> inspect.Parameter:
    kind, text, metavar = _plain(field.annotation), field.description or "", None
    if get_origin(kind) is tuple:
        kind = tuple[*map(_plain, get_args(kind))]  # type: ignore[misc]
    elif get_origin(kind) in (list, dict):
        metavar = "COLUMN=VALUE" if get_origin(kind) is dict else None
        if get_origin(item := get_args(kind)[0]) is Literal:
            metavar = f"[{'|'.join(get_args(item))}]"
        kind, text = list[str], f"{text} Repeat the flag for more."
    elif field.default is not None:
        text += f" [default: {field.default}]"
    option = typer.Option(help=text, metavar=metavar, show_default=False)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _value(name: str, field: FieldInfo, given: Any) -> Any:
    if name == "separator" and given in ("\\t", "tab"):  # A tab is hard to type in a shell.
        return "\t"
    kind = _plain(field.annotation)
    if get_origin(kind) is not dict or given is None:
        return given
    pairs = [split_pair(name, pair) for pair in given]
    if get_origin(_plain(get_args(kind)[1])) is not list:
        return dict(pairs)
    return {column: [value for key, value in pairs if key == column] for column, _ in pairs}
