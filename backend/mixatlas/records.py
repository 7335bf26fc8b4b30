"""The base of every option set and result that crosses an interface as JSON."""

from pydantic import BaseModel, ConfigDict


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
