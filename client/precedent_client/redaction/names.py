"""Which setting, header, column and field names hold a credential."""

from enum import IntEnum
from functools import lru_cache

from .rules import compiled, words

# Every name that holds a credential has one of these in it, in lower case.
MENTION = (
    r"p(?:ass|w|at(?![a-z])|sk|epper|in(?![a-z])|hrase)|key|token|c(?:red|ookie|ommunity)|auth"
    r"|s(?:ecret|ig(?![a-z])|alt|ess|id(?![a-z])|eed)|jwt|dockerc|otp|bearer|mnemonic"
    r"|plaintext|recovery|backup.codes"
)


class Secrecy(IntEnum):
    """What a value must look like to be masked under a name."""

    UNLIKELY = 1  # 32 random characters in mixed case, unlike a hash or an id
    POSSIBLE = 2  # long and random
    LIKELY = 3  # anything but words
    SECRET = 4  # anything that does not read as the name of something
    PASSWORD = 5  # anything, a dictionary word included

    @property
    def kind(self) -> str:
        return "password" if self in (Secrecy.PASSWORD, Secrecy.LIKELY) else "secret"


# After a credential's word, these say which credential it is.
_WHICH = words(
    "prod production staging stage dev test qa live old new current previous next primary "
    "secondary value val b base hex plain plaintext raw data string str text v ro rw readonly "
    "readwrite admin root replica confirm confirmation again wo"
)
# And these say that the value is a fact about the credential.
ABOUT = words(
    "file files filename path dir directory folder location url uri endpoint host hostname server "
    "port address addr domain name names id ids uid uuid guid arn ref refs reference selector "
    "alias label title description type types kind class format encoding encoder algorithm alg "
    "method mode scheme provider source store backend engine driver manager plugin version "
    "revision ttl timeout lifetime expiry expires expire expiration expired age days hours "
    "minutes seconds ms time date at on timestamp interval period length len size bits count "
    "limit max min policy policies rule rules regex pattern strength complexity history attempts "
    "retries errors error failures failed total status state enabled disabled required set "
    "changed updated created rotated rotation reset header param parameter field column attribute "
    "property prefix suffix issuer audience scope scopes subject claim role owner user username "
    "email account tenant client project region namespace bucket cache fingerprint thumbprint "
    "digest checksum sha md hash hint last prompt message command cmd helper env var variable "
    "template usage used accessor serial jti kid pair ring space hasher hashers validator "
    "validators authentication encryption service request trace commit image public pub crt cert "
    "certificate etag by for of labels urls uris versions lookup query filter handler callback"
)
_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "requirepass", "masterauth"),
    *("storepass", "keypass", "sshpass", "dbpass", "bindpw", "rootpw", "mnemonic", "pgpass"),
    *("authpass", "privpass", "adminpass", "rootpass", "userpass", "rediscliauth", "authtok"),
)
_NOT_A_PASSWORD = words(
    "use using require requires required has have is no ask prompt allow show hide skip forgot "
    "reset change check validate empty proxy fastcgi uwsgi grpc boarding first second last tests "
    "render must update generate manage save remember invalid incorrect wrong bad missing weak"
)
_NOT_A_TOKEN = words(
    "page next continuation pagination cursor sync resume idempotency fencing lock lease "
    "cancellation cancel max min per eos bos pad unk unexpected start end change version request "
    "forward backward skip delta marker creation design prompt completion input output total "
    "publickey concurrency sequence scroll paging query partition ring initial correlation trace "
    "tracking dedupe deduplication changeset"
)
# AWS spells it so, where Vault's client_token is a credential.
_RETRY_IDS = words("ClientToken clientToken client-token --client-token")
_SECRET_BY_NAME = words("existing pull tls external sealed cert certificate k s kubernetes")
_SECRET_KEYS = words(
    "api access secret private priv signing encryption encrypt master license licence account "
    "shared auth app application client subscription admin service integration hmac jwt session "
    "consumer deploy write ingest unseal recovery fernet crypto aes storage functions preshared"
)
_PUBLIC_KEYS = words(
    "cache idempotency partition foreign public pub publishable sort object s host dedup peer "
    "dedupe deduplication group incident row shard sharding lookup kms gpg pgp lock issue project "
    "site hash range message record unique redis map index correlation trace request alert file "
    "job task blob bucket entity metric event item duplicate restore build socket parameter "
    "aggregation query state business concurrency sandbox topology verify verification recv "
    "receive trusted authorized identity order tenant customer product flag feature translation "
    "resource node entry search sorting grouping composite natural surrogate hot big missing last "
    "first start end min max evaluated bad unknown website captcha thread series rule workflow "
    "config asset document doc dag run execution instance conversation checkpoint upload download "
    "experiment fingerprint txn transaction limit throttle batch chunk segment snapshot artifact "
    "report invoice queue topic channel table column field parent child source target destination "
    "page cursor layer module route counter mutex lease leader schema model version"
)
_POSSIBLE = words(
    "token tokens secret credential credentials auth pat sig pepper salt bearer jwt "
    "dockerconfigjson dockercfg sessionid jsessionid phpsessid authorization otp totp"
)
_PHRASES = {
    **dict.fromkeys(("secret id", "erlang cookie", "connect sid"), Secrecy.POSSIBLE),
    **dict.fromkeys(
        ("totp seed", "otp seed", "mfa seed", "fa seed", "session cookie"), Secrecy.POSSIBLE
    ),
    **dict.fromkeys(("recovery code", "recovery codes", "backup codes"), Secrecy.LIKELY),
    **dict.fromkeys(("password hash", "secret string", "secret binary"), Secrecy.LIKELY),
    **dict.fromkeys(
        ("plaintext value", "client secrets", "secret value", "secret text", "secret data"),
        Secrecy.LIKELY,
    ),
    **dict.fromkeys(("seed phrase", "recovery phrase", "snmp community"), Secrecy.PASSWORD),
    **dict.fromkeys(("community string", "redis auth", "rediscli auth"), Secrecy.SECRET),
    **dict.fromkeys(
        ("basic auth", "http auth", "user info", "j auth", "cloud auth"), Secrecy.LIKELY
    ),
}


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy | None:
    """DB_PASSWORD and API_KEY_VENDOR hold credentials; PASSWORD_FILE and token_ttl do not."""
    if not compiled(MENTION).search(name.lower()) or name in _RETRY_IDS:
        return None
    parts = parts_of(name)
    is_qualified = False
    while parts:
        secrecy = _PHRASES.get(" ".join(parts[-2:])) or _of_last_word(parts, name.isupper())
        if secrecy and is_qualified:
            return _qualified(secrecy, parts[-1], name)
        if secrecy:
            return secrecy
        word = parts.pop()
        if word in ABOUT or word.endswith(("token", "key")):
            return None
        is_qualified = is_qualified or word not in _WHICH
    return None


def _qualified(secrecy: Secrecy, word: str, name: str) -> Secrecy | None:
    """An unknown word follows: it may say which credential, or something about it."""
    if " " in name:
        return Secrecy.UNLIKELY if secrecy >= Secrecy.SECRET else None
    if secrecy is Secrecy.PASSWORD:
        return Secrecy.LIKELY
    if secrecy >= Secrecy.LIKELY:
        return Secrecy.POSSIBLE
    return Secrecy.UNLIKELY if word in ("token", "secret", "key", "pat") else None


def _of_last_word(parts: list[str], is_upper: bool) -> Secrecy | None:
    last, before = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last.endswith((*_PASSWORD_ENDINGS, "pwd", "psk")) or (before and last in ("pass", "pw")):
        return Secrecy.LIKELY if before in _NOT_A_PASSWORD else Secrecy.PASSWORD
    if last in ("pass", "pw", "passwords", "creds") or (is_upper and last == "credentials"):
        return Secrecy.LIKELY
    if last == "pin" and before in ("user", "so", "token", "hsm", "card", "sim", "admin", "pkcs"):
        return Secrecy.PASSWORD
    if last.endswith(("key", "keys")):
        return _of_key(last.removesuffix("s").removesuffix("key") or before)
    if last.endswith("token") and (before or last != "token" or is_upper):
        qualifier = last.removesuffix("token") or before
        is_public = qualifier in _NOT_A_TOKEN or parts[-3:-1] == ["public", "key"]
        return None if is_public else Secrecy.SECRET
    if last.endswith("secret") and (before or last != "secret" or is_upper):
        if before in ("checksum", "hash"):
            return None
        return Secrecy.POSSIBLE if before in _SECRET_BY_NAME else Secrecy.SECRET
    if last == "community" or parts[-2:] == ["github", "oauth"]:
        return Secrecy.POSSIBLE
    if last in ("session", "sid", "secrets", "cookies"):  # most sessions' ids open nothing
        return Secrecy.UNLIKELY
    return Secrecy.POSSIBLE if last in _POSSIBLE else None


def _of_key(qualifier: str) -> Secrecy | None:
    if qualifier in _SECRET_KEYS:
        return Secrecy.SECRET
    if qualifier in ("", "primary", "secondary"):
        return Secrecy.UNLIKELY
    return None if qualifier in _PUBLIC_KEYS else Secrecy.POSSIBLE
