"""Whether a value reads as words: a name, a state, an error or a remark."""

from .names import parts_of
from .rules import compiled, words

# What is said about a credential, in the place where the credential itself could stand.
STATES = words(
    "true false yes no on off null none nil undefined empty blank unset set missing absent "
    "present required optional enabled disabled redacted hidden masked filtered removed omitted "
    "scrubbed sensitive invalid valid incorrect correct wrong right expired revoked rotated "
    "changed reset unchanged ok okay fine good bad stale old new same different weak strong long "
    "short unknown error failed failure denied rejected accepted mismatch not n/a na todo tbd tbc "
    "panic drift string str int bool text varchar bytes secretstr any auto always never prompt "
    "stdin env file vault include omit same-origin default bearer basic lost gone there here safe "
    "secure insecure public private random static unique known sent kept read written shown "
    "case-sensitive plaintext cleartext clear in out up down it this that what one also still now "
    "too again fresh live due dead broken forgotten stolen mandatory temporary necessary obsolete "
    "complex simple easy hard slow unclear elsewhere below above somewhere ready untouched intact "
    "out-of-date base64 base64-encoded sha1 sha256 sha512 md5 bcrypt scrypt argon2 argon2id "
    "pbkdf2 utf8 utf-8 1password k8s oauth2 scram-sha-256 aes256 hs256 rs256 es256 ed25519 x509 "
    "pkcs12 write aws4-hmac-sha256 success done pass fail active inactive found match matches "
    "manual monthly weekly daily yearly boolean number integer object securestring opaque inherit "
    "changeme placeholder bitwarden lastpass keepass keychain keyring sso ldap oidc saml kerberos "
    "overdue unlimited nullable unsafe skip ignore warn warning critical high low medium healthy "
    "eof nan noauth wrongpass corrupt whitespace garbage compat files requisite sufficient yes/no "
    "custom external internal local remote personal individual annual hourly current previous "
    "latest unused gitignored dynamic implicit explicit standard normal strict native legacy "
    "auto-generated example differs exists unquoted read-only read-write"
)
# One of these among plain words makes an error or a remark of them, not a passphrase.
_REMARKS = words(
    "error errors err exception fault denied forbidden unauthorized unauthorised unauthenticated "
    "invalid incorrect missing expired expires revoked rotated rotate failed fails failure "
    "timeout timed refused rejected exceeded unavailable unreachable unable unknown unsupported "
    "malformed mismatch required must should cannot couldn doesn isn wasn didn characters chars "
    "minimum please redacted masked hidden omitted specified provided supplied configured stored "
    "undefined unset throttled throttling disabled placeholder deprecated decryption changed "
    "updated generated vault bitwarden lastpass keepass null blank unchanged sensitive nullable "
    "mismatched unexpected corrupted unreadable insufficient violation notfound retrying skipped "
    "leaked exposed generate crash evicted exhausted"
)
_REMARK_OPENINGS = words("not no see ask same enter use from via in managed set sent shared too")
GRAMMAR = words(
    "the and but for not was were are has had have does did with from into over under after "
    "before when while since until than that this only every each its our your their must should "
    "can cannot will never always because per via now again too is to of in by as or it be if"
)
_ERROR_CODE = (
    r"E(?:CONN|TIMED|NO|ACCES|PERM|HOST|NET|PIPE|INVAL|AI_|KEY)[A-Z]*|[A-Z]{2,8}-\d{3,6}"
    r"|(?:AADSTS|HTTP|SQLSTATE|ERR|INC|CHG|E)_?\d{3,8}"
)
_CLASS_NAME = r"(?:[a-z]\w*\.)*[A-Z]+[a-z]*\d?(?:[A-Z][a-z]+\d?)*"
_PLAIN_WORDS = r"(?:[A-Za-z_.,:;'()/| -]|(?<![^ :])\d{1,4}(?![^ .,|])|1Pass)+"


def is_remark(value: str) -> bool:
    """An error or a state in the value's place: AccessDeniedException, ETIMEDOUT, "not set"."""
    if value.lower().rstrip(".!?") in STATES:
        return True
    if compiled(_ERROR_CODE).fullmatch(value):
        return True
    if value.endswith(("Exception", "Error")) and compiled(_CLASS_NAME).fullmatch(value):
        return True
    parts = parts_of(value)
    if " " in value and parts and _is_sentence(value, parts):
        return True
    if not compiled(_PLAIN_WORDS).fullmatch(value):
        return False
    is_negated = 1 < len(parts) < 6 and (parts[0] in ("not", "no", "too") or parts[-2] == "not")
    is_told = is_negated or not _REMARKS.isdisjoint(parts) or parts[-2:] == ["change", "me"]
    return is_told and (" " in value or is_wordy(value.replace("|", " ")))


def _is_sentence(value: str, parts: list[str]) -> bool:
    is_about = not {"password", "passwords", "token", "key"}.isdisjoint(parts)
    if parts[0] in _REMARK_OPENINGS or (is_about and parts[0] not in ("my", "this")):
        return True
    return value[0].isupper() and value.endswith((".", "?", ":")) and len(parts) > 2


def describes(word: str) -> bool:
    """Whether a word's ending makes it a state: "outdated", "pending", "unreadable"."""
    return bool(compiled(r"[A-Za-z]{2,}(?:[^e]ed|ing|[ai]ble|tion|ally|erly|less)").fullmatch(word))


def is_wordy(value: str) -> bool:
    """Whether a value reads as words, a number or a resource name such as db-creds-7f9c8b6d5k."""
    value = value[:256]
    if compiled(r"[a-z]{1,16}\d?(?:-{1,2}[a-z0-9]{1,12})+").fullmatch(value) and any(
        _is_word(part) for part in value.split("-") if len(part) > 1 and part.strip("abcdef")
    ):
        return True
    if not value.isascii():
        return not compiled(r"[\d!#$%&*+=?@^~]").search(value)
    if compiled(r"[A-Z]{0,3}(?:[A-Z][a-z]{3,14}(?:V?\d)?){3,}").fullmatch(value):
        return True
    parts = compiled(r"[-_./:,' ]+").split(value)
    most_digits, most_odd = (12, 4) if len(parts) > 1 else (5, 0)
    return all(
        len(part) <= most_digits
        if part.isdigit()
        else (len(part) <= most_odd and part.isalnum()) or _is_word(part) or part in STATES
        for part in parts
        if part
    )


def _is_word(part: str) -> bool:
    """One pronounceable word, or several in camel case, where one may be an acronym."""
    if not part.isalpha():
        return False
    pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(part)
    if len(pieces) > 1:
        acronyms = [piece for piece in pieces if piece.isupper()]
        is_choppy = len(part) < (3.3 if len(pieces) > 2 else 3) * len(pieces)
        is_odd = len(acronyms) > 1 or min(map(len, pieces)) < 2
        if is_choppy or (is_odd and len(part) < 4.5 * len(pieces)):
            return False
        spoken = [piece for piece in pieces if not piece.isupper()]
        if not all(compiled("(?i)[aeiouy]").search(piece) for piece in spoken):
            return len(part) > 4.5 * len(pieces)
        pieces = [piece for piece in pieces if len(piece) > (4 if piece.isupper() else 2)]
    return all(_is_speakable(piece.lower()) for piece in pieces)


def _is_speakable(word: str) -> bool:
    if len(word) > 20 or compiled(r"[^aeiouy]{6}|^[^aeiouy]{4}|q[^ul]|^x[^aeimyst]").search(word):
        return False
    return len(word) < 12 or not compiled(r"[jvxz][^aeiouyptczw]|[^aeiouybdntlr][jxz]").search(word)
