"""Credentials with a fixed place in what is said to a server or written in its settings."""

from collections.abc import Iterator

from .rules import Rule, Span, apply_rules, compiled
from .values import is_chosen_password, is_literal, is_password, is_random, is_strong, is_token

_WORD = (
    r"""["']?(?P<secret>(?<=")[^"\n]{1,512}(?=")|(?<=')[^'\n]{1,512}(?=')"""
    r"""|[^\s"'`]{1,512}(?<![.,;)]))"""
)
_STRING = r"""["'](?P<secret>(?:[^"'\n]|''(?=\w)){1,256})["']"""


def _is_listed_password(value: str) -> bool:
    """Beside its user in PgBouncer's list."""
    return bool(compiled(r"md5[0-9a-f]{32}").fullmatch(value)) or is_strong(value)


_RULES = (
    Rule(
        "password",
        ("-stdin", "--with-token", "passwd", "sudo -s", "secret", "kinit", "cryptsetup", "login"),
        rf"\b(?:echo|printf)(?: -n| [\"']?%s[\"']?)? {_WORD}[\"']? ?\|[^\n|;&]{{0,200}}?"
        r"(?:-stdin|--with-token|passwd|sudo -S|secrets? (?:create|put|set|versions add)|kinit"
        r"|cryptsetup| login)",
        is_literal,
    ),
    Rule(
        "secret",
        ("vault ", "auth ", 'auth"'),
        rf"\b(?:vault (?:login|unwrap|operator unseal)|AUTH\"?(?: \"?[a-z]{{1,20}}\"?)?) "
        rf"(?!-\w+[= ]|\w+=\w){_WORD}",
        is_token,
    ),
    Rule(
        "password", ("> auth ",), rf"(?i:\d\]?> auth)(?: \S+(?= \S))? {_WORD}", is_chosen_password
    ),
    Rule("password", ("setuser",), r"(?i:ACL SETUSER) .{0,200}? >(?P<secret>\S+)", is_literal),
    Rule(
        "password",
        ("identified ", "password"),
        r"(?:(?i:identified (?:with \w{1,40} )?by|(?:with|encrypted|login|(?:user|role) \S{1,64})"
        rf" password|set password for \S{{1,80}} =)|PASSWORD)[ (]{_STRING}",
        is_literal,
    ),
    Rule("password", ("identified by",), r"(?i:identified by) (?P<secret>[\w#$!]+)", is_password),
    Rule(
        "password",
        (":543", ":6432:", ":*:"),
        r":(?:543\d|6432|\*):[\w*-]{1,64}:[\w*-]{1,64}:(?P<secret>\S{1,256})",
        is_chosen_password,
    ),
    # A call that takes a user and then the password.
    Rule(
        "password",
        ("',", '",'),
        r"(?i:auth(?:entication|enticate)?|credentials?(?:\.create)?|\.login|getConnection"
        r"""|_bind_s|\.bind|change\w{0,8}Password) ?=? ?\("""
        r"""(?:[^,()\n]{1,200}, ?)??["'][^"'\n]{0,80}["'], ?"""
        rf"{_STRING}\)",
        is_chosen_password,
    ),
    Rule(
        "password",
        ("',", '",'),
        r"(?i:auth|cred|login|connect|pdo|mysqli|ftp|smtp|ldap)[\w>'\":= -]{0,24}[(\[]"
        r"""(?:[^()\n]{1,200}?, ?)??["'][\w.@\\-]{1,64}["'], ?"""
        rf"{_STRING}",
        is_strong,
    ),
    # What a client says to a server: FTP, IMAP, SMTP and Redis.
    Rule(
        "password",
        ("pass ", " login ", "auth plain", "auth login", "auth\n$"),
        r"(?m)(?:^ ?(?:\w{1,8}: |-+> )?PASS|\w LOGIN \S{1,80}|AUTH (?:PLAIN|LOGIN)|AUTH\n\$\d{1,3})"
        rf"[ \n](?![\w./-]+\.[a-z]{{1,4}}\b|Test){_WORD}\"?$",
        is_strong,
    ),
    Rule(
        "password",
        ("user",),
        r"""(?:auth\.user\.info|(?m:^ ?(?:proxy-)?user))["']? ?[:=] ?["']?[\w.@-]{1,64}:"""
        r"""(?P<secret>[^\s"',]{8,256})""",
        is_strong,
    ),
    Rule(
        "password", ('" "',), r'(?m)^ ?"[\w.@-]{1,64}" "(?P<secret>[^"\n]+)"$', _is_listed_password
    ),
    Rule("password", ("]:",), r"(?m)^ ?\[[\w.-]+\]:\d+ [^\s:]{1,80}:(?P<secret>\S+)$", is_password),
    Rule(
        "secret",
        ("encrypt", "plaintext"),
        r"""(?:\bencrypt|"Plaintext")"? ?[:=] ?"?(?P<secret>[\w+/]{22,}={1,2})""",
        is_random,
    ),
    Rule(
        "password", (" on ",), r"(?m)^ ?user \S{1,64} on [^\n>]{0,200}>(?P<secret>\S+)", is_literal
    ),
    Rule("secret", (" psk ",), rf": (?:PSK|EAP|XAUTH) {_STRING}", is_literal),
    Rule(
        "password",
        ("<<<", "encrypt_string", "_command"),
        r"(?:(?:passwd|-stdin|sudo -S|kinit)[^\n<]{0,100}<<<|encrypt_string"
        rf"|pass\w{{0,8}}_command ?= ?.echo) (?!-){_WORD}",
        is_password,
    ),
    Rule(
        "secret",
        ("authenticate(", "jwt."),
        rf"(?:authenticate\(|jwt\.(?:sign|verify|encode|decode)\([^()\n]{{1,200}}?, ?){_STRING}",
        is_strong,
    ),
    # Network devices and proxies.
    Rule(
        "password",
        (
            *("password ", "secret ", "key 0", "key 6", "key 7", "md5 ", "isakmp", "-server "),
            *("\n key ", "-key", "key-string", "community ", "stats auth", "auth sha", "auth-pass"),
            "createuser",
        ),
        r"(?m)(?:\b(?:password|secret|key|key-string|md5) [05-9]|snmp-server community"
        r"|^ ?r[ow]community|isakmp key|^ ?key-string|(?:tacacs|radius)-server [^\n]{0,60}?key"
        r"""|^ key|password ENC|createUser \S+ (?:SHA|MD5)|(?<=\S) [AD]ES(?= \S+$)"""
        r"""|pre-shared-key(?: local| remote| ascii-text)?|stats auth \w{1,64}(?=:)"""
        r"""|auth-pass \S{1,64}|authentication-key|auth (?:sha|md5)"""
        r"""|priv (?:aes \d+|des))[ :]"?"""
        r"""(?P<secret>[^\s";]{1,256})""",
        is_password,
    ),
)


def find_in_protocols(text: str, lowered: str) -> Iterator[Span]:
    return apply_rules(_RULES, text, lowered)
