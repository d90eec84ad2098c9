"""What gives a value away when its own key does not: `name` beside `value`,
`sensitive: true`, the entries of a list of tokens, and the data of a Kubernetes Secret.
"""

from dataclasses import dataclass, field

from .names import ABOUT, Secrecy, parts_of, secrecy_of
from .rules import words

_NAMING = words(
    "name key parameterkey parametername optionname keyname secretname variable field header "
    "setting property param parameter path label attribute id"
)
HOLDING = words(
    "value val values parametervalue stringvalue default defaultvalue currentvalue old new "
    "oldvalue newvalue before after previous current plaintext result"
)
_MARKS = {
    *((key, "true") for key in ("sensitive", "secret", "secure", "secured", "masked", "issecret")),
    *(
        ("type", kind)
        for kind in ("securestring", "secret", "password", "concealed", "secret_text")
    ),
}
_FACTS = _NAMING | {key for key, _ in _MARKS} | {"kind", "apiversion", "kty"}


@dataclass(slots=True)
class Record:
    """A JSON object, YAML mapping or list: the key that it stands under, and what it says."""

    key: str = ""
    parent: "Record | None" = None
    facts: dict[str, str] = field(default_factory=dict)
    is_headed_secret: bool = False  # a diff names the kind above the lines that it shows

    def note(self, key: str, value: str) -> None:
        if (key := folded(key)) in _FACTS:
            self.facts[key] = value[-120:]

    def secrecy_under(self, key: str) -> Secrecy | None:
        """What the record adds to what a key says by itself. A list's entries have no key."""
        if self._is_secret_data():
            is_public = key.endswith((".crt", ".pub")) or key == "namespace"
            is_plain = self.key == "stringData" and not ABOUT.isdisjoint(parts_of(key)[-1:])
            return None if is_public or is_plain else Secrecy.LIKELY
        if "kty" in self.facts:  # a JSON web key
            return Secrecy.POSSIBLE if key in ("d", "p", "q", "dp", "dq", "qi", "k") else None
        if self.key == "payload" and key == "data" and self.parent:  # Google's Secret Manager
            return Secrecy.POSSIBLE if "/secrets/" in self.parent.facts.get("name", "") else None
        if folded(key) in HOLDING:
            return self._secrecy_of_value()
        secrecy = secrecy_of(self.key[-80:])
        if not key and self.parent and self.parent.facts.get("name") in ("auth", "AUTH"):
            return Secrecy.POSSIBLE  # the arguments of a Redis command
        if not secrecy:
            return None
        if not key:
            return min(secrecy, Secrecy.LIKELY)
        if not ABOUT.isdisjoint(parts_of(key)[-1:]) or "name" in self.facts:
            return None
        if self.key.lower().endswith(("cookies", "secrets")):
            return Secrecy.POSSIBLE if self.key.endswith("ies") else Secrecy.UNLIKELY
        is_collection = self.key.lower().endswith(("passwords", "tokens", "keys", "-oauth"))
        return min(secrecy, Secrecy.LIKELY) if is_collection else None

    def _secrecy_of_value(self) -> Secrecy | None:
        names = [name for key, name in self.facts.items() if key in _NAMING]
        found = [secrecy_of(name) for name in names or [self.key[-80:]]]
        if any((key, value.lower()) in _MARKS for key, value in self.facts.items()):
            found.append(Secrecy.LIKELY)
        if self._stands_in("random_password"):
            found.append(Secrecy.LIKELY)
        if "/secrets/" in self.facts.get("id", "") or self.key.lower().endswith("cookies"):
            found.append(Secrecy.POSSIBLE)
        return max(filter(None, found), default=None)

    def _stands_in(self, kind: str, depth: int = 3) -> bool:
        above = depth and self.parent and self.parent._stands_in(kind, depth - 1)
        return bool(above) or self.facts.get("type") == kind

    def _is_secret_data(self) -> bool:
        if self.key != "data" or not self.parent:
            return self.key == "stringData"
        facts = self.parent.facts
        if "kind" in facts:
            return facts["kind"] == "Secret"
        is_typed = facts.get("type", "").startswith(("Opaque", "kubernetes.io/"))
        return is_typed or self.parent.is_headed_secret


def folded(key: str) -> str:
    return key.lower().replace("_", "")
