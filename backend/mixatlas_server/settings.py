"""Settings, each read from the environment variable ``MIXATLAS_<NAME>``."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import (
    ByteSize,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from mixatlas.errors import MixatlasError
from mixatlas.options.reading import Limits
from mixatlas_server import redis_urls
from mixatlas_server.memory import usable_memory

_DEFAULT_LIMITS = Limits()
_SHORTEST_KEY = 16


class Settings(BaseSettings):
    """See docs/settings.md."""

    model_config = SettingsConfigDict(env_prefix="MIXATLAS_", env_ignore_empty=True)

    data_dir: Path = user_data_path("mixatlas", appauthor=False)
    database_url: str = ""
    broker_url: str = ""
    public_url: str = ""
    secret_key: SecretStr | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    max_upload_bytes: ByteSize = ByteSize(_DEFAULT_LIMITS.file_bytes)
    max_unpacked_bytes: ByteSize = ByteSize(_DEFAULT_LIMITS.unpacked_bytes)
    max_rows: PositiveInt = _DEFAULT_LIMITS.rows
    max_columns: PositiveInt = _DEFAULT_LIMITS.columns
    max_cells: PositiveInt = _DEFAULT_LIMITS.cells
    max_loaded_bytes: ByteSize = ByteSize(_DEFAULT_LIMITS.loaded_bytes)
    max_loaded_cells: PositiveInt = _DEFAULT_LIMITS.loaded_cells
    max_units: int = Field(10_000, ge=2)
    max_scoring_rows: PositiveInt = 10_000
    max_json_bytes: ByteSize = ByteSize(64 * 2**20)
    max_job_bytes: ByteSize = Field(default_factory=lambda: ByteSize(usable_memory() * 3 // 4))
    max_job_seconds: PositiveFloat = 6 * 3600
    max_source_seconds: PositiveFloat = 1800

    cache_bytes: ByteSize = ByteSize(512 * 2**20)
    short_table_cells: NonNegativeInt = 1_000_000
    export_seconds: PositiveFloat = 3600
    idle_seconds: PositiveFloat = 60

    worker_slots: PositiveInt = 1
    worker_lanes: str = ""
    lease_seconds: PositiveFloat = 20
    housekeeping_seconds: PositiveFloat = 2
    stalled_upload_seconds: PositiveFloat = 3600

    session_days: PositiveFloat = 30
    link_hours: PositiveFloat = 72
    sign_in_attempts: PositiveInt = 10

    @field_validator("broker_url")
    @classmethod
    def _check_redis_url(cls, url: str) -> str:
        return redis_urls.normalised(url) if url.startswith("redis") else url

    @field_validator("secret_key")
    @classmethod
    def _check_secret_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and len(key) < _SHORTEST_KEY:
            raise ValueError(f"must have at least {_SHORTEST_KEY} characters")
        return key

    @model_validator(mode="after")
    def _default_to_embedded(self) -> Self:
        self.data_dir = self.data_dir.expanduser().absolute()
        self.database_url = self.database_url or f"sqlite:///{self.data_dir / 'mixatlas.db'}"
        self.broker_url = self.broker_url or f"sqla+sqlite:///{self.data_dir / 'broker.db'}"
        return self

    @property
    def origin_file(self) -> Path:
        """Where the API notes its address, for `login-link`."""
        return self.data_dir / "origin.txt"

    @property
    def secret_key_file(self) -> Path:
        """Where `serve` keeps a key of its own, if it is given none."""
        return self.data_dir / "secret.key"

    @property
    def uses_redis(self) -> bool:
        return self.broker_url.startswith("redis")

    @property
    def limits(self) -> Limits:
        """The largest input that is read."""
        return Limits(
            file_bytes=self.max_upload_bytes,
            unpacked_bytes=self.max_unpacked_bytes,
            rows=self.max_rows,
            columns=self.max_columns,
            cells=self.max_cells,
            loaded_bytes=self.max_loaded_bytes,
            loaded_cells=self.max_loaded_cells,
        )


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        raise MixatlasError(f"MIXATLAS_{str(first['loc'][0]).upper()}: {reason}.") from None
