"""The one rule for a name and its value, wherever the two were read."""

from .names import Secrecy, parts_of, secrecy_of
from .rules import compiled, words
from .wording import GRAMMAR, is_remark, is_wordy

_PLACEHOLDER = r"""(?xs)
    .*(?:\[REDACTED\]|\*{3}|[•●…]|\w\.{3}\w{0,6}$|(?i:x{8})).*
  # A generated password may hold "$(" too, so a template must begin a word or be complete.
  | (?:.*[-_:/=.\s\\"'])?(?:\$\{|\{\{|\$\(|\#\{|<%|%\(|%\{|\{%).*
  | .*(?:[$\#]\{[\w.:-]+\}|\{\{[\w. |]+\}\}|\$\([A-Za-z_]{3,}(?:\)|\ |$)|%\(\w+\)s).*
  | [*#._?!~=^+\-–—✓✔✗✘\s]*(?:\([\w ]+\))? | (?i:[\w-]{0,16}?(?:x{4}[x_-]*|\.{3})|xxx)
  | <[^<>]*> | <[A-Za-z _.:/|-]* | <<[-~]?[A-Z]* | \[[A-Za-z _:-]*\]*
  | \{[\w.\[\]'"]*\} | \{[a-z_.]*
  | \([A-Za-z ]*\)? | \(\w+\ [\w ,]*\)
  | %[\w():]+% | %[sdvq] | \$\d{1,2} | :[a-z_]+ | [*&][a-z_-]+ | \?[A-Za-z_]+
  | \\?\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[A-Z]?[a-z]+(?:[A-Z][a-z]+)*)
      (?:(?:\.|->)[A-Za-z_]+)*
  | \*?["'].* | @[\w.]+@ | @[A-Z]?[a-z_./-]+ | __\w+__ | DATA\+OMITTED | @Microsoft\.KeyVault.*
  | (?i:(?:your|insert|replace|enter)[-_ ][a-z_ -]+|[a-z_ -]+[-_ ]here|redacted\W*.*)
  | ![A-Za-z]+ | ENC[\[(].* | \{cipher\}.* | \$ANSIBLE_VAULT.* | \$__\w+\{.*
  # Public, or encrypted already.
  | (?:pk_(?:live|test)_|pk\.eyJ|phc_|age1|ssh-(?:rsa|ed25519)\ |ecdsa-sha2-|AQICAH).*
  | Ag[A-D][\w+/=]{90,} | -----BEGIN.*
  | (?i:error|vault|op|arn|env|file|ssm|sm|secretref|secretsmanager|classpath|ref\+\w+):.*
  | (?i:sha\d+|md5):.*
"""
# Times, amounts, addresses and places in a program: what an incident is told with.
_EVIDENCE = r"""(?x)
    \d{4}[-/]\d\d[-/]\d\d(?:[T\ ]\d\d:[\d:.+Z\ -]+(?:UTC)?)? | \d\d?[./]\d\d?[./]\d{4}
  | \d\d?:\d\d(?::\d\d)?(?:\.\d+)?Z? | [v^~]?\d{1,4}(?:\.\d{1,5}){1,3}(?:[:/]\d{1,5}|%|-\w{2,6})?
  | (?:\d{1,6}(?:\.\d+)?\ ?(?:[nµm]?s|[mhdwy]|[KMGk]i?B?|bytes|chars|days?|hours?|-?bits?)){1,4}
  | 0x(?:[0-9a-fA-F]{2,16}U?L?|[0-9a-fA-F]{40}) | (?i:n?(?:var)?(?:char|binary)2?)\(\d+\)?
  | \(?[\w/.:@-]+\.[a-z]{1,5}:\d{1,5}(?::\d+)?\)?
  | [a-z][a-z0-9+]{1,20}://.*
  | [a-z][\w.+-]*@(?:[a-z0-9-]+\.)+[a-z]{2,10} | (?:[a-z][a-z0-9-]*\.){2,}(?:com|net|org|io|local)
  | (?:[a-z]\w*\.){2,}[A-Z][\w$]+(?:@[0-9a-f]+)? | \[[BC]@[0-9a-f]+ | [A-Z]:\\.*
"""
_METHOD = r"\$?[A-Za-z_][a-z_]+(?:[A-Z][a-z]+)*(?:(?:\.|->|::)[A-Za-z_][a-z_]{2}\w*)+\("
_VARIABLE = r"""(?x)
    (?:self|this|os|process|env|settings|config|conf|cfg|var|local|data|module|secrets|args|opts
      |options|params|props|req|request|user|creds|credentials|ctx|System|random_\w+|each|item)
    (?:\.[A-Za-z_]\w*)+!?
  | [a-z]{2,}(?:_[a-z]+)*(?:\.[a-z_]{2,})*\[\d{1,2}\]
  | (?:Convert(?:To|From)|Get|Read)-(?:[A-Z][a-z]+)+
"""
_PATH = r"(?:~|\.{1,2}|\$\w+|[a-z][a-z_-]+)?(?:/[\w.@-]+)+/?(?:#\w+)?"
_FILE = r"[\w./-]+\.(?:pem|key|json|txt|p12|pfx|jks|ya?ml|pub|crt|gpg|enc|env|conf|png|jpg|pdf|gz)"
_TECHNICAL = (
    r"(?i:.*(?:sha-?\d|aes-?\d|pbkdf|argon2|oauth|tlsv?1|ntlm|utf-?8|ipv\d|base64|md5|log4|://).*)"
    r"|[\w.-]{2,30}=[^=].*|[a-z]{2,8}_[A-Za-z0-9]{14,}|[a-z0-9_.-]+@[a-z0-9.-]+|[\w.+-]+@[a-z0-9.-]+\.[a-z]{2,10}"
    r"|[\w.$]+@[0-9a-f]{6,8}|(?:\w+\.){2,}\w+@\w+|[A-Z]{2,8}[#-]\d+"
    r"|[A-Za-z./-]+\d?@v?\d(?:\d?\.[\d.]+)?"
    r"|[\w.]+[$#](?:[A-Z][a-z]{3}[\w$.]*|[a-z]{4}[A-Za-z]*|\d)|[\w./-]+/[a-z][\w.-]*#\d+"
)
_RESOURCES = words(
    "secret secrets key keys token creds credentials tls cert auth password prod production "
    "staging db api config oauth oidc service account default"
)


def is_secret(value: str, secrecy: Secrecy, *, stated: bool = True) -> bool:
    """Whether a value must go, under a name of this secrecy.

    It is `stated` if the text plainly assigns it. If it merely stands beside the name, it has to
    look like a credential as well.
    """
    value = value[:256]
    if secrecy is Secrecy.UNLIKELY:
        return len(value) >= 32 and is_random(value)
    if secrecy is Secrecy.POSSIBLE:
        return is_token(value)
    if secrecy is Secrecy.LIKELY or not stated:
        if value.isdigit():
            return False
        return is_password(value) and (secrecy is not Secrecy.SECRET or len(value) >= 8)
    if not is_literal(value) or _names_a_credential(value):
        return False
    if secrecy is Secrecy.PASSWORD:
        return len(value) >= (4 if value.isdigit() else 3)
    if " " in value:
        return len(value.split()) > 2 and len(GRAMMAR.intersection(value.split())) < 2
    return len(value) >= 6 and (is_password(value) or not _names_a_resource(value))


def is_literal(value: str) -> bool:
    """False for what stands in for a value: masks, variables, templates, paths and errors."""
    value = value[:256].strip()
    if any(compiled(form).fullmatch(value) for form in (_PLACEHOLDER, _EVIDENCE, _FILE, _VARIABLE)):
        return False
    if is_remark(value) or (compiled(_PATH).fullmatch(value) and _is_mostly_words(value)):
        return False
    return not _is_expression(value)


def is_password(value: str) -> bool:
    """Whether a value reads as a password even in running text: "hunter2", but not "rotated"."""
    value = value[:256]
    if len(value) < 6 or " " in value or not is_literal(value):
        return False
    # People join capitalised words and a number, where the names of resources are in one case.
    is_made_up = (
        compiled(r"(?=.*[a-z]{2})(?=.*[A-Z][a-z])(?=.*(?:\d\d|\d[\w-]{2}|[a-z]{2}\d))").match(value)
        and _RESOURCES.isdisjoint(parts_of(value))
        and compiled(r"[\w.-]*[-_.][\w.-]*").fullmatch(value)
    )
    return bool(is_made_up) or _is_serial(value) or not is_wordy(value)


def is_strong(word: str) -> bool:
    """Made to pass a password policy, unlike the names of users, hosts, ciphers and errors."""
    policy = r"(?=.*[^\W\d_]{2})(?:(?=.*\d)(?=.*[!#$%&*@^])|(?=.*[a-z])(?=.*[A-Z])(?=.*\d))"
    if not 8 <= len(word) <= 128 or compiled(_TECHNICAL).fullmatch(word):
        return False
    return is_random(word.rstrip("!#$*")) or bool(
        compiled(policy).match(word) and is_password(word)
    )


def is_chosen_password(value: str) -> bool:
    """In the password's place in a URL or command, less the words that examples put there."""
    examples = ("password", "pass", "pwd", "pw", "token", "passwd", "secret", "passphrase")
    return is_literal(value) and value.lower() not in examples and not _names_a_credential(value)


def is_token(value: str) -> bool:
    value = value[:256]
    if len(value) < 12 or " " in value or value.lstrip("-").isdigit():
        return False
    return is_literal(value) and (_is_serial(value) or not is_wordy(value))


def is_random(value: str) -> bool:
    """Mixed case throughout, unlike the hashes and ids that caches, locks and queues use."""
    value = value[:256]
    if not compiled(r"[\w+/~.-]{12,}={0,2}").fullmatch(value):
        return False
    least = min(sum(map(str.isupper, value)), sum(map(str.islower, value)))
    return least >= len(value) / 8 and is_token(value)


def _is_expression(value: str) -> bool:
    """Words and brackets. A generated password may have a bracket too, but not among words."""
    if not compiled(r"[(\[{]|[a-z]<[A-Z]|->|::").search(value):
        return False
    if compiled(_METHOD).match(value):
        return True
    if compiled(r"[!@#%^~]\w|\w[!@#%^~](?!\()|\d{3}(?!\))|\d{4}").search(value):
        return False
    names = compiled(r"[A-Za-z]+\d*").findall(compiled(r"64(?=[a-z])|(?<=\w)_").sub(" ", value))
    odd = [name for name in names if len(name) > 1 and not is_wordy(name.rstrip("0123456789"))]
    has_word = any(compiled(r"[a-z]{3}|[A-Z]{4}").search(name) for name in names if name not in odd)
    is_jumbled = compiled(r"\d[A-Za-z]").search(value.replace("64", ""))
    return not names or (has_word and not is_jumbled and 3 * len(odd) <= len(names))


def _is_mostly_words(path: str) -> bool:
    """Tells /run/secrets/db from Base64 that happens to hold a slash."""
    if compiled(r"/(?:tmp|var|etc|run|home|opt|usr|srv)/|/?[a-z-]{3,}/[a-z-]{2,}/").match(path):
        return True
    is_jumbled = compiled(r"[A-Z]\w*\d[a-z]|\d[A-Z][a-z]").search(path)
    return is_wordy(path) or (not is_jumbled and sum(map(str.isupper, path)) <= len(path) / 6)


def _names_a_credential(value: str) -> bool:
    """`password=db_password` passes a variable along, and "Password" is a label."""
    identifier = (
        r"_?[A-Za-z]+(?:[_.][A-Za-z]+)+|[a-z]+(?:[A-Z][a-z]+)+|Password|PASSWORD|SECRET"
        r"|[a-z]+(?:-[a-z]+)+(?::(?:latest|\d+))?"
    )
    if not compiled(identifier).fullmatch(value) or _is_boastful(value):
        return False
    return secrecy_of(value[:80]) is not None and is_wordy(value)


def _names_a_resource(value: str) -> bool:
    parts = parts_of(value)
    if value.isalnum() or _is_boastful(value) or _is_serial(value):
        return False
    return len(parts) < 3 or value.isupper() or not _RESOURCES.isdisjoint(parts)


def _is_serial(value: str) -> bool:
    """Groups of one length, as in a licence or a recovery key."""
    groups = value.split("-")
    return len(groups) > 3 and len(set(map(len, groups))) == 1 and value.upper() == value


def _is_boastful(value: str) -> bool:
    """my-super-secret-key is the key itself."""
    return not {"super", "very", "top", "really"}.isdisjoint(parts_of(value))
