"""When two spellings are the same thing."""

import hashlib
import re
import unicodedata

_SEPARATORS = re.compile(r"[-_\s]+")

_PLAIN_WORD = re.compile(r"""[("'“‘]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)"'”’.,;:!?]*""")
_LONGEST_UNIT = 3


def normalise(text: str) -> str:
    """Case, spacing and a closing full stop make no difference. Nothing else is evened out."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).removesuffix(".")


def exact_form(text: str) -> str:
    """As `normalise`, but flags, units, paths and code keep their case: -p is not -P."""
    words = unicodedata.normalize("NFC", text).strip().removesuffix(".").split()
    kept, in_code = list(words), False
    for place, word in enumerate(words):
        if "`" in word:
            in_code ^= word.count("`") % 2 == 1
        elif not (in_code or (word.isascii() and word.islower())) and _PLAIN_WORD.fullmatch(word):
            is_short = len(word.rstrip(".,;:)")) <= _LONGEST_UNIT
            if not (is_short and place and words[place - 1][-1].isdigit()):
                kept[place] = word.casefold()
    return " ".join(kept)


def fingerprint(kind: str, text: str, evidence: str = "") -> str:
    """Finds the facts that may be the same. `exact_form` decides whether they are."""
    parts = "\0".join([kind, normalise(text), normalise(evidence)])
    return hashlib.sha256(parts.encode()).hexdigest()[:32]


def service_key(name: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold()) or name
