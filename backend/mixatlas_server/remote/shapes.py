"""Notice that a source no longer gives the columns that it gave."""

from collections.abc import Collection

import pyarrow as pa

from mixatlas._core.wording import some_names
from mixatlas.errors import ColumnError


class ChangedShape(ColumnError):
    def __init__(self, how: str) -> None:
        super().__init__(
            f"The source has changed in shape: {how}. If that is meant, edit the dataset’s source "
            "and save it, to fetch all rows anew."
        )


def family_of(type_: pa.DataType) -> str | None:
    """Say what a type holds, whatever its width. A column of NULLs alone may hold anything."""
    if pa.types.is_null(type_):
        return None
    if pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_decimal(type_):
        return "numbers"
    if pa.types.is_timestamp(type_) or pa.types.is_date(type_):
        return "zoned times" if getattr(type_, "tz", None) else "dates"
    if pa.types.is_duration(type_):
        return "durations"
    return "booleans" if pa.types.is_boolean(type_) else "text"


def check_none_lost(old: Collection[str], new: Collection[str]) -> None:
    """Refuse the loss of a column. One that is merely added harms no map and no schedule."""
    gone, added = [name for name in old if name not in new], [n for n in new if n not in old]
    if gone:
        instead = f", and it now has {some_names(added)}" if added else ""
        raise ChangedShape(f"it lacks {some_names(gone)}{instead}")


def check_same_types(old: pa.Schema, new: pa.Schema) -> None:
    """Refuse the loss of a column, or a change of its family."""
    check_none_lost(dict.fromkeys(old.names), dict.fromkeys(new.names))
    for field in old:
        was, now = family_of(field.type), family_of(new.field(field.name).type)
        if was and now and was != now:
            raise ChangedShape(f"{field.name!r} held {was}, and now holds {now}")
