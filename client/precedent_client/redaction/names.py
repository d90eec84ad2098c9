"""Which setting, header and field names hold a credential. The last word decides."""

from enum import Enum
from functools import lru_cache

from .rules import compiled


class Secrecy(Enum):
    PASSWORD = "password"  # any value at all, a dictionary word included
    SECRET = "secret"  # any value that does not read as the name of something
    POSSIBLE = "possible"  # only a long random value

    @property
    def kind(self) -> str:
        return "password" if self is Secrecy.PASSWORD else "secret"


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SUFFIXES = words(
    "prod production staging stage dev test qa live old new current previous next primary "
    "secondary value val b64 base64 base hex plain plaintext raw data string str v ro rw hash"
)
_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "requirepass", "masterauth"),
    *("storepass", "keypass", "sshpass", "dbpass", "bindpw", "rootpw"),
)
_NOT_A_PASSWORD = words(
    "use require requires required has have is no ask prompt allow show hide skip forgot reset "
    "change check validate empty proxy fastcgi uwsgi grpc first second last tests render must"
)
_NOT_A_TOKEN = words(
    "page next continuation pagination cursor sync resume idempotency fencing lock lease "
    "cancellation cancel max min per eos bos pad unk unexpected start end change version"
)
_SECRET_BY_NAME = words("existing pull tls external sealed cert certificate k kubernetes")
_SECRET_KEYS = words(
    "api access secret private priv signing encryption encrypt master license licence account "
    "shared auth app application client subscription admin service integration hmac jwt session "
    "consumer deploy write ingest unseal recovery fernet crypto aes storage functions preshared"
)
_PUBLIC_KEYS = words(
    "cache idempotency partition primary foreign public pub publishable sort object s host dedup "
    "dedupe deduplication group incident row shard sharding lookup kms gpg pgp lock issue project "
    "site hash range message record unique redis map index correlation trace request alert file "
    "job task blob bucket entity routing metric event item duplicate restore build socket"
)
_POSSIBLE = words(
    "token secret credential credentials creds auth pat psk pass pw sig pepper salt bearer jwt "
    "dockerconfigjson session sessionid jsessionid phpsessid sid authorization otp totp"
)


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy | None:
    """DB_PASSWORD and clientSecret hold credentials; PASSWORD_FILE and token_ttl do not."""
    parts = [part.lower() for part in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    while len(parts) > 1 and parts[-1] in _SUFFIXES:
        parts.pop()
    if not parts:
        return None
    last, before = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS) or last == "pwd" or (before and last in ("pass", "pw")):
        return Secrecy.POSSIBLE if before in _NOT_A_PASSWORD else Secrecy.PASSWORD
    if last.endswith(("key", "keys")):
        return _secrecy_of_key(last.removesuffix("s").removesuffix("key") or before, name)
    if last.endswith("token") and (before or last != "token" or name.isupper()):
        return None if (last.removesuffix("token") or before) in _NOT_A_TOKEN else Secrecy.SECRET
    if last.endswith("secret") and (before or last != "secret" or name.isupper()):
        return Secrecy.POSSIBLE if before in _SECRET_BY_NAME else Secrecy.SECRET
    return Secrecy.POSSIBLE if last in _POSSIBLE else None


def _secrecy_of_key(qualifier: str, name: str) -> Secrecy | None:
    if qualifier in _SECRET_KEYS:
        return Secrecy.SECRET
    if qualifier == "routing":  # a credential at PagerDuty, a topic in RabbitMQ
        return Secrecy.POSSIBLE
    if not qualifier or qualifier in _PUBLIC_KEYS or "PUBKEY" in name.upper():
        return None
    return Secrecy.POSSIBLE
