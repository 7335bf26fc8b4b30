"""What all that a connection can name has in common: an address to show, and secrets to hide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Literal
from urllib.parse import quote, quote_plus

from mixatlas._core.wording import shorten
from mixatlas.errors import MixatlasError

Kind = Literal["database", "objects", "notice"]

CONNECT_SECONDS = 10
_LONGEST_CAUSE = 600


class RemoteError(MixatlasError):
    """Another host could not be reached, or refused what it was asked."""


class Remote(ABC):
    kind: ClassVar[Kind]
    address: str
    """The URL without its secrets and options, which anyone may see."""
    secrets: list[str]

    @abstractmethod
    def test(self) -> str:
        """Sign in, and say in a sentence what answered."""

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn whatever a driver raises into a RemoteError that has the cause and no secret.

        Left as it is, a driver's error would be logged, and taken for a failure of Mixatlas's own
        database.
        """
        try:
            yield
        except (MixatlasError, MemoryError):
            raise
        except Exception as error:
            cause = self._without_secrets(self.cause_of(getattr(error, "orig", None) or error))
            cause = shorten(" ".join(cause.split()), _LONGEST_CAUSE).rstrip(".")
            stop = "" if cause.endswith("?") else "."
            raise RemoteError(f"{self.address}: {cause}{stop}") from None

    def cause_of(self, error: BaseException) -> str:
        return str(error) or type(error).__name__

    def _without_secrets(self, text: str) -> str:
        spellings = {
            spelling
            for secret in filter(None, self.secrets)
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1])
        }
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "***")
        return text
