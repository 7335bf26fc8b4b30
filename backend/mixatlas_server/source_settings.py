"""The settings of connections."""

from functools import cache
from pathlib import Path

from pydantic import PositiveFloat, SecretStr

from mixatlas_server.settings import Settings


class SourceSettings(Settings):
    secret_key: SecretStr | None = None
    max_source_seconds: PositiveFloat = 1800

    @property
    def secret_key_file(self) -> Path:
        """Where `serve` keeps a key of its own, if it is given none."""
        return self.data_dir / "secret.key"


@cache
def settings() -> SourceSettings:
    return SourceSettings()
