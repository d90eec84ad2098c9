"""Encrypts the few credentials that must be read back, so that the database alone reveals none."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def _cipher(extra_key: str) -> Fernet:
    key = salted_hmac("foundation.encryption", f"key{extra_key}", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))


def seal(secret: str, extra_key: str = "") -> str:
    """With `extra_key`, the server's own key is not enough to unseal it."""
    return _cipher(extra_key).encrypt(secret.encode()).decode()


def unseal(sealed: str, extra_key: str = "") -> str | None:
    """None if nothing was sealed, or if it was sealed under another secret key."""
    try:
        return _cipher(extra_key).decrypt(sealed).decode()
    except InvalidToken:
        return None
