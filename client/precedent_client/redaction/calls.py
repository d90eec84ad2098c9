"""Credentials that code passes to a function by position."""

from collections.abc import Iterator

from .rules import STRING, Rule, Span, apply_rules
from .values import is_chosen_password, is_password, is_strong, is_token

_RULES = (
    # A user and then the password. Only .NET has a domain after the two.
    Rule(
        "password",
        ("',", '",'),
        r"(?i:auth(?:entication|enticate)?|(?<!network)credentials?(?:\.create)?|\.login"
        r"""|getConnection|_bind_s|\.bind|change\w{0,8}Password) ?=? ?\("""
        r"""(?:[^,()\n]{1,200}, ?)??["'][^"'\n]{0,80}["'], ?"""
        rf"{STRING}\)",
        is_chosen_password,
    ),
    Rule(
        "password",
        ("networkcredential",),
        rf"NetworkCredential(?:\]::new)?\([^,()\n]{{1,80}}, ?{STRING}",
        is_chosen_password,
    ),
    Rule(
        "password",
        ("',", '",'),
        r"(?i:auth|cred|login|connect|pdo|mysqli|ftp|smtp|ldap)[\w>'\":= -]{0,24}[(\[]"
        r"""(?:[^()\n]{1,200}?, ?)??["'][\w.@\\-]{1,64}["'], ?(?!.[a-z_.-]{1,64}["'])"""
        rf"{STRING}",
        is_strong,
    ),
    # What is typed into a password's field, stands in for a missing one, or is hashed.
    Rule(
        "password",
        ("passw", "superuser(", "bcrypt."),
        r"(?:(?i:passw)[^\n]{0,80}?(?:\.(?:type|fill|send_?[kK]eys)|\| ?default)\("
        rf"|create_superuser\([^()\n]{{1,120}}, ?|bcrypt\.\w{{1,12}}\(b?){STRING}",
        is_password,
    ),
    # The key that a client is made with. Lower-case hexadecimal alone may be an id.
    Rule(
        "secret",
        ("client(", "fernet(", "credential("),
        r"(?:Client|Fernet|Credential)\("
        r"""(?:["']AC\w{32}["'], ?|(?![0-9a-f"'-]+[,)]))b?["'](?P<secret>[\w+/=.-]{30,256})["']""",
        is_token,
    ),
    # The key that data is signed or encrypted with.
    Rule(
        "secret",
        ("authenticate(", "jwt.", "_encrypt(", "_decrypt("),
        r"(?:authenticate\(|(?:jwt\.(?:sign|verify|encode|decode)|(?i:(?:aes|sym)_(?:en|de)crypt))"
        rf"\([^()\n]{{1,200}}?, ?){STRING}",
        is_strong,
    ),
)


def find_in_calls(text: str, lowered: str) -> Iterator[Span]:
    if ("'" in text or '"' in text) and ("(" in text or "[" in text):
        yield from apply_rules(_RULES, text, lowered)
