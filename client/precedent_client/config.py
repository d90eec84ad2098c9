"""Which server and key to use: the environment, or what `precedent login` saved.

Logins are kept in the user's configuration folder under the repository's path, so that no key
lies where it could be committed.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from precedent_client.errors import CommandError, Exit, UsageError
from precedent_client.files import checkout_root, config_home, replace_file

DEFAULT_URL = "http://127.0.0.1:8000"
EVERYWHERE = "default"


class Credentials(NamedTuple):
    url: str
    key: str
    source: str


def credentials(folder: Path | None = None) -> Credentials:
    url = clean_url(given) if (given := os.environ.get("PRECEDENT_URL")) else ""
    key = os.environ.get("PRECEDENT_API_KEY", "").strip()
    if url and key:
        return Credentials(url, clean_key(key), "PRECEDENT_API_KEY")
    saved = saved_login(folder or Path.cwd())
    if key:
        return Credentials(saved.url if saved else DEFAULT_URL, clean_key(key), "PRECEDENT_API_KEY")
    if saved is None:
        raise CommandError(
            "No key. Run `precedent login`, or set PRECEDENT_URL and PRECEDENT_API_KEY.",
            Exit.AUTHENTICATION,
        )
    if url and url != saved.url:
        # A key goes only to the server that it was saved for.
        raise CommandError(
            f"PRECEDENT_URL is {url}, but the saved key is for {saved.url}. "
            "Set PRECEDENT_API_KEY too, or run `precedent login`.",
            Exit.AUTHENTICATION,
        )
    return saved


def clean_url(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or any(mark in url for mark in "?#@ ") or not url.isprintable():
        raise UsageError(f"The server's address must look like {DEFAULT_URL} or https://host.")
    return url


def clean_key(key: str) -> str:
    key = key.strip()
    if not (key.startswith("ak_") and key.isascii() and key.isprintable()):
        raise CommandError("That is not a Precedent key: keys start with ak_.", Exit.AUTHENTICATION)
    return key


def login_scope(folder: Path) -> str:
    """The repository that `folder` belongs to. Its worktrees share one login."""
    root = checkout_root(folder)
    if root is None:
        return EVERYWHERE
    if (root / ".git").is_file():
        pointer = (root / ".git").read_text(errors="replace").removeprefix("gitdir:").strip()
        git_dir = (root / pointer).resolve()
        if git_dir.parent.name == "worktrees":
            common = git_dir.parent.parent
            return str(common.parent if common.name == ".git" else common)
    return str(root)


def saved_login(folder: Path) -> Credentials | None:
    logins = _read_logins()
    for scope in (login_scope(folder), EVERYWHERE):
        if scope in logins:
            source = "the default login" if scope == EVERYWHERE else f"the login for {scope}"
            return Credentials(logins[scope]["url"], logins[scope]["key"], source)
    return None


def save_login(scope: str, url: str, key: str) -> None:
    _write_logins(_read_logins() | {scope: {"url": url, "key": key}})


def forget_login(scope: str) -> bool:
    logins = _read_logins()
    if logins.pop(scope, None) is None:
        return False
    _write_logins(logins)
    return True


def logins_path() -> Path:
    return config_home() / "precedent" / "logins.json"


def _read_logins() -> dict[str, dict[str, str]]:
    try:
        stored = json.loads(logins_path().read_bytes())
        return {
            scope: {"url": str(login["url"]), "key": str(login["key"])}
            for scope, login in stored.items()
        }
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise CommandError(
            f"Cannot read {logins_path()} ({error}). Mend it, or delete it and log in again."
        ) from None


def _write_logins(logins: dict[str, dict[str, str]]) -> None:
    replace_file(logins_path(), json.dumps(logins, indent=2).encode(), new_mode=0o600)
