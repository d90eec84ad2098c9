"""Whether a value is a credential, or a placeholder, reference, name or ordinary word."""

from .names import Secrecy, secrecy_of, words
from .rules import compiled

MASK = "[REDACTED]"

# What is said about a credential, in the place where the credential itself could stand.
_STATES = words(
    "true false yes no on off null none nil undefined empty blank unset set missing absent present "
    "required optional enabled disabled redacted hidden masked filtered removed omitted scrubbed "
    "sensitive invalid valid incorrect correct wrong right expired revoked rotated changed reset "
    "unchanged ok okay fine good bad stale old new same different weak strong long short unknown "
    "error failed failure denied rejected accepted mismatch not n/a na todo tbd string str int "
    "bool text varchar bytes secretstr any auto always never prompt stdin env file vault include "
    "omit same-origin default bearer basic lost gone there here safe secure insecure public "
    "private random static unique known sent kept read written shown case-sensitive plaintext "
    "cleartext clear in out up down it this that what one also still now too again fresh live "
    "due dead broken forgotten stolen mandatory temporary necessary obsolete complex simple "
    "easy hard slow unclear elsewhere below above somewhere ready untouched intact out-of-date "
    "base64 base64-encoded sha1 sha256 sha512 md5 bcrypt scrypt argon2 argon2id pbkdf2 utf8 utf-8 "
    "1password k8s oauth2 scram-sha-256 aes256 hs256 rs256 es256 ed25519 x509 pkcs12 "
    "aws4-hmac-sha256"
)
_PLACEHOLDER = r"""(?xs)
    .*(?:\[REDACTED\]|\*{3}|[•●…]).*
  # A generated password may hold "$(" too, so a template must begin a word or be complete.
  | (?:.*[-_:/=.\s\\"'])?(?:\$\{|\{\{|\$\(|\#\{|<%|%\().*
  | .*(?:[$\#]\{[\w.:-]+\}|\{\{[\w. |]+\}\}|\$\([A-Za-z_]{3,}(?:\)|\ |$)|%\(\w+\)s).*
  | \d{4}-\d\d-\d\d[T\ ]\d\d:[\d:.+Z-]+
  | [*#._?\-\s]* | (?i:[\w-]{0,16}?(?:x{4}[x_-]*|\.{3}))
  | <[\w .:/|-]*>? | \[[A-Za-z _:-]*\]? | \{[\w.\[\]'"]*\}? | \([a-z ]*\)? | %\w+% | %[sdvq] | \$\d
  | \$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+) | @[\w.]+@ | __\w+__
  | (?i:(?:your|insert|replace|enter)[-_ ][a-z_ -]+|[a-z_ -]+[-_ ]here|redacted\W*\w*)
  | ![A-Za-z]+ | ENC[\[(].* | (?:vault|op|arn|env|file|ssm|secretref|ref\+\w+):.*
"""
_CODE = r"""(?xs)
    (?:await\ )?[A-Za-z_][a-z_]*(?:[A-Z][a-z]+)*(?:(?:\.|::|->)[A-Za-z_]+)*
    [(\[](?:$|(?:(?P<argument>\w++)|['")$:])[^!@\#%^]*)
  | (?:self|this|os|process|env|settings|config|conf|cfg|var|local|data|module|secrets|args|opts
      |options|params|props|req|request|user|creds|credentials|ctx|System|random_password)
    (?:\.[A-Za-z_]\w*)+
"""
_PATH = r"(?:~|\.{1,2})?(?:/[\w.@-]+)+/?|[A-Z]:\\.*|https?://.*|[\w./-]+\.(?:pem|key|json|txt|p12)"


def is_secret(value: str, secrecy: Secrecy) -> bool:
    """Whether a value that is plainly assigned to a name of this secrecy must go."""
    if secrecy is Secrecy.POSSIBLE:
        return is_token(value)
    if not is_literal(value) or _names_a_credential(value):
        return False
    if secrecy is Secrecy.PASSWORD:
        return len(value) >= (4 if value.isdigit() else 3)
    is_name = is_wordy(value) and not value.isalnum()
    return len(value) >= 6 and not is_name


def is_literal(value: str) -> bool:
    """False for what stands in for a value: masks, variables, templates, paths and states."""
    value = value[:256].strip()
    if value.lower().rstrip(".!?") in _STATES or compiled(_PLACEHOLDER).fullmatch(value):
        return False
    if compiled(_PATH).fullmatch(value) and (":" in value or _is_mostly_words(value)):
        return False
    code = compiled(_CODE).fullmatch(value)
    # A generated password may have a bracket near its start, but no word follows it.
    return not code or not is_wordy((code["argument"] or "").rstrip("0123456789"))


def is_password(value: str) -> bool:
    """Whether a value reads as a password even in running text: "hunter2", but not "rotated"."""
    return len(value) >= 6 and is_literal(value) and not is_wordy(value)


def is_chosen_password(value: str) -> bool:
    """In the password's place in a URL or command, less the words that examples put there."""
    return is_literal(value) and value.lower() not in ("password", "pass", "pwd", "pw", "token")


def is_token(value: str) -> bool:
    return len(value) >= 12 and " " not in value and is_password(value)


def is_wordy(value: str) -> bool:
    """Whether a value reads as words, a number or a resource name such as db-creds-7f9c8b6d5k."""
    value = value[:256]
    if compiled(r"[a-z]{2,12}\d?(?:-[a-z0-9]{1,12})+").fullmatch(value):
        return any(_is_word(part) for part in value.split("-") if len(part) > 1)
    parts = compiled(r"[-_./:,'’ ]+").split(value)
    if not value.isascii() and not compiled(r"[!-~]{6}").search(value):
        return True
    if compiled(r"[A-Z]{0,3}(?:[A-Z][a-z]{3,12}(?:V?\d)?){3,}").fullmatch(value):
        return True
    most_digits, most_odd = (10, 4) if len(parts) > 1 else (5, 0)
    return all(
        len(part) <= (most_digits if part.isdigit() else most_odd)
        or _is_word(part)
        or part in _STATES
        for part in parts
    )


def _is_word(part: str) -> bool:
    """One pronounceable word, or several in camel case."""
    if not compiled(r"[A-Z]{1,16}|[A-Z]?[a-z]{2,20}(?:[A-Z][a-z]{2,20})*|[a-z]").fullmatch(part):
        return False
    pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]+").findall(part)
    unspeakable = compiled(r"(?i)[^aeiouy]{6}|^[^aeiouy]{4}|q[^ul]")
    return not any(unspeakable.search(piece) for piece in pieces)


def _is_mostly_words(path: str) -> bool:
    """Tells /run/secrets/db from Base64 that happens to start with a slash."""
    is_jumbled = compiled(r"[A-Z]\w*\d[a-z]|\d[A-Z][a-z]").search(path)
    return not is_jumbled and sum(char.isupper() for char in path) <= len(path) / 6


def _names_a_credential(value: str) -> bool:
    """`password=db_password` passes a variable along."""
    identifier = r"[a-z]+(?:[_.][a-z]+)+|[A-Z]+(?:_[A-Z]+)+|[a-z]+(?:[A-Z][a-z]+)+"
    return bool(compiled(identifier).fullmatch(value[:256])) and secrecy_of(value[:80]) is not None
