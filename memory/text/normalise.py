"""When two spellings are the same thing."""

import hashlib
import re
import unicodedata

_SEPARATORS = re.compile(r"[-_\s]+")


def normalise(text: str) -> str:
    """Case, spacing and a closing full stop make no difference. Nothing else is evened out."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).removesuffix(".")


def fingerprint(kind: str, text: str, evidence: str = "") -> str:
    parts = "\0".join([kind, normalise(text), normalise(evidence)])
    return hashlib.sha256(parts.encode()).hexdigest()[:32]


def service_key(name: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold()) or name
