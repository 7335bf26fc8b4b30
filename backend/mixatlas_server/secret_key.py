"""Encrypt secrets for the database, under a key that is kept outside it."""

import os
import secrets
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from mixatlas_server.errors import Conflict
from mixatlas_server.settings import settings


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        raise Conflict(
            "This connection was saved under another MIXATLAS_SECRET_KEY. An admin must put that "
            "key back, on the API and every worker, or enter the connection’s URL again."
        ) from None


def keep_a_key() -> None:
    """Make a key in the data folder, which only its owner can read, unless there is one."""
    file = settings().secret_key_file
    if not settings().secret_key and not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = file.with_suffix(".new")
        draft.touch(mode=0o600)
        with draft.open("w") as output:
            print(secrets.token_urlsafe(32), file=output, flush=True)
            os.fsync(output.fileno())
        draft.replace(file)


def _cipher() -> Fernet:
    derivation = HKDF(SHA256(), length=32, salt=None, info=b"mixatlas connections")
    return Fernet(urlsafe_b64encode(derivation.derive(_key().encode())))


def _key() -> str:
    given, file = settings().secret_key, settings().secret_key_file
    if key := given.get_secret_value() if given else file.exists() and file.read_text().strip():
        return key
    raise Conflict(
        "Connections need MIXATLAS_SECRET_KEY, which is not set. Give the API and every worker "
        "the same one, such as the output of `openssl rand -base64 32`."
    )
