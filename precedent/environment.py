"""Settings from environment variables, with errors that name the variable."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict


def text(name: str, default: str = "") -> str:
    """The variable's value, or the content of the file that `<name>_FILE` points to."""
    if path := os.environ.get(f"{name}_FILE"):
        try:
            return Path(path).read_text(encoding="utf-8").strip()
        except OSError as error:
            raise ImproperlyConfigured(f"{name}_FILE cannot be read: {error}") from error
    return os.environ.get(name) or default


def integer(name: str, default: int) -> int:
    try:
        return int(text(name, str(default)))
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must be a whole number.") from error


def number(name: str, default: float) -> float:
    try:
        return float(text(name, str(default)))
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must be a number.") from error


def flag(name: str, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ImproperlyConfigured(f"{name} must be true or false.")
    return value in ("1", "true", "yes", "on")


def names(name: str, default: str = "") -> list[str]:
    return [part.strip() for part in text(name, default).split(",") if part.strip()]


def choice(name: str, choices: list[str]) -> str:
    """The first choice is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}.")
    return value


def networks(name: str, default: str = "") -> list[str]:
    try:
        return [str(ipaddress.ip_network(part)) for part in names(name, default)]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list addresses or networks: {error}.") from error


def at_least(name: str, least: int, default: int) -> int:
    if (value := integer(name, default)) < least:
        raise ImproperlyConfigured(f"{name} must be at least {least}.")
    return value


def required_with(other: str, name: str) -> str:
    if text(other) and not text(name):
        raise ImproperlyConfigured(f"{name} must be set, since {other} is.")
    return text(name)


def token(name: str) -> str:
    if not re.fullmatch(r"[!-~]*", value := text(name)):
        raise ImproperlyConfigured(f"{name} must be ASCII without spaces.")
    return value


def base_url(name: str) -> str:
    """Its host is shown to people, so it may hold no credential."""
    if not (url := text(name)):
        return ""
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or re.search(r"[\s@?#\\]", url):
        raise ImproperlyConfigured(
            f"{name} must be an http:// or https:// address without a user, a password or a query."
        )
    return url


def database(url: str) -> dict[str, Any]:
    try:
        options: dict[str, Any] = conninfo_to_dict(url)
    except ProgrammingError:
        # The parser's message quotes the URL, password included.
        raise ImproperlyConfigured("DATABASE_URL is not a valid PostgreSQL URL.") from None
    return {
        "ENGINE": "precedent.database",
        "NAME": options.pop("dbname", "precedent"),
        "USER": options.pop("user", ""),
        "PASSWORD": options.pop("password", ""),
        "HOST": options.pop("host", ""),
        "PORT": options.pop("port", ""),
        "OPTIONS": options,
    }
