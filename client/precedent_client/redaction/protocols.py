"""Credentials with a fixed place in what is said to a server or written in its settings."""

from collections.abc import Iterator

from .rules import STRING, Rule, Span, apply_rules, compiled
from .values import is_chosen_password, is_literal, is_password, is_random, is_strong, is_token

_WORD = (
    r"""["']?(?P<secret>(?<=")[^"\n]{1,512}(?=")|(?<=')[^'\n]{1,512}(?=')"""
    r"""|[^\s"'`]{1,512}(?<![.,;)]))"""
)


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
        rf" password|set password for \S{{1,80}} =)|PASSWORD)[ (]{STRING}",
        is_literal,
    ),
    Rule("password", ("identified by",), r"(?i:identified by) (?P<secret>[\w#$!]+)", is_password),
    Rule("password", ("identified by",), r"IDENTIFIED BY (?P<secret>\w+);", is_chosen_password),
    Rule(
        "password",
        (":543", ":6432:", ":*:"),
        r"""(?<![^\s"'`])(?!arn:)[^\s"'`]{1,200}?:(?:543\d|6432|\*):[\w*-]{1,64}:[\w*-]{1,64}:"""
        r"""(?P<secret>\S{1,256}(?<!["'`]))""",
        is_chosen_password,
    ),
    # Package managers keep a login under the name of its registry.
    Rule(
        "password",
        ("bundle", "http-basic.", "-oauth.", "-token.", "bearer."),
        r"""(?:(?:BUNDLE_(?!BUILD|LOCAL|MIRROR)\w{1,80}__[A-Z]{2,10}[:=] ?"""
        r"|bundle config (?:set )?(?:--\w+ )?[\w:/-]{1,80}\.\S{1,100} )"
        r"""["']?(?:[\w.%@-]{1,64}:)?|config (?:-\S{1,20} ){0,2}"""
        rf"(?:http-basic\.\S{{1,100}} |(?:\w+-(?:oauth|token)|bearer)\.)\S{{1,100}} ){_WORD}",
        is_password,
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
    Rule("password", ("loginmodule",), rf"\buser_[\w-]{{1,64}}={STRING}", is_strong),
    Rule("secret", ("setcookie ",), rf"\bsetcookie {_WORD}", is_password),
    # A mail relay and its login.
    Rule(
        "password",
        ("]:", ":587 ", ":465 "),
        r"(?m)^ ?(?:\[[\w.-]+\]:\d+|[\w.-]+:(?:587|465)) [^\s:]{1,80}:(?P<secret>\S+)$",
        is_password,
    ),
    Rule(
        "password",
        ("\nsend ", "\n send "),
        r"""(?i:passw)[^\n]{0,80}\n ?send "(?P<secret>[^\s"\\]{6,128})(?:\\[rn])?\"""",
        is_password,
    ),
    Rule("secret", ("::add-mask::",), rf"::add-mask::{_WORD}", is_password),
    # A token in the user's place.
    Rule(
        "secret",
        ("login",),
        r"""(?<!last)[._-](?i:login)["']?[=:] ?["']?(?P<secret>[A-Za-z0-9]{32,})(?![\w@-])""",
        is_token,
    ),
    Rule(
        "secret",
        ("encrypt", "plaintext"),
        r"""(?:\bencrypt|"Plaintext")"? ?[:=] ?"?(?P<secret>[\w+/]{22,}={1,2})""",
        is_random,
    ),
    Rule(
        "password", (" on ",), r"(?m)^ ?user \S{1,64} on [^\n>]{0,200}>(?P<secret>\S+)", is_literal
    ),
    Rule("secret", (" psk ",), rf": (?:PSK|EAP|XAUTH) {STRING}", is_literal),
    Rule(
        "password",
        ("<<<", "encrypt_string", "_command"),
        r"(?:(?:passwd|-stdin|sudo -S|kinit)[^\n<]{0,100}<<<|encrypt_string"
        rf"|pass\w{{0,8}}_command ?= ?.echo) (?!-){_WORD}",
        is_password,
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
        r"""|^ key|(?:enable|privilege \d+) secret(?= \S+$)|password ENC"""
        r"""|createUser \S+ (?:SHA|MD5)|(?<=\S) [AD]ES(?= \S+$)"""
        r"""|pre-shared-key(?: local| remote| ascii-text)?|stats auth \w{1,64}(?=:)"""
        r"""|auth-pass \S{1,64}|authentication-key|auth (?:sha|md5)"""
        r"""|priv (?:aes \d+|des))[ :]"?"""
        r"""(?P<secret>[^\s";]{1,256})""",
        is_password,
    ),
)


def find_in_protocols(text: str, lowered: str) -> Iterator[Span]:
    return apply_rules(_RULES, text, lowered)
