"""Credentials that are known by where they stand: in a URL, header or command."""

from collections.abc import Iterator

from .names import secrecy_of
from .rules import QUOTE, Rule, Span, apply_rules, compiled
from .values import MASK, is_chosen_password, is_literal, is_password, is_token, is_wordy

# A shell argument: what is between quotes, or a run of characters less closing punctuation.
_ARGUMENT = (
    r"""["']?(?P<secret>(?<=")[^"\n]{1,512}(?=")|(?<=')[^'\n]{1,512}(?=')"""
    r"""|(?!--?[a-z][a-z-]*(?![\w-])|-\w\b)[^\s"'`]{1,512}(?<![.,;)]))"""
)
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_SCHEME = (
    r"(?i:bearer|basic|token|digest|negotiate|ntlm|api-?key|splunk|sso-key|ssws|geniekey|bot|key)"
)


def _is_header_value(value: str) -> bool:
    return len(value) >= 8 and is_password(value)


def _option(programs: str, flag: str) -> Rule:
    names = programs.split(",")
    pattern = rf"\b(?:{'|'.join(names)})\b{_SAME_COMMAND} {flag}{_ARGUMENT}"
    return Rule("password", tuple(names), pattern, is_chosen_password)


_RULES = (
    Rule(
        "url_password",
        ("://",),
        r"""://[^\s:/?#"'<>\[]{0,128}:(?!\d{2,5}[/?,])(?P<secret>"""
        # With both "@" and "/" in it, the password seems to end at a host that has no dot.
        r"""[^\s"'`<>/@]{1,128}+@[^\s"'`<>/.:]{0,128}+/[^\s"'`<>@]{1,128}+(?=@)"""
        r"""|[^\s"'`<>/]{1,512}"""
        r"""|[^\s"'`<>@:]{1,512})@(?=[\w\[$<{/])""",
        is_chosen_password,
    ),
    # Outside web addresses, which stand in markup, a password may hold any symbol.
    Rule(
        "url_password",
        ("://",),
        r"""(?<!http)(?<!https)://[\w.%-]{0,128}:(?!\d{2,5}[/?,<>)])"""
        r"""(?P<secret>(?:(?!://)[^\s"'`]){6,128})@(?=\w[\w.-]{0,128}[:/])""",
        is_password,
    ),
    Rule(
        "url_password",
        ("://",),
        r"https?://(?P<secret>[\w-]{20,512})(?::(?:x-oauth-basic)?)?@",
        is_token,
    ),
    Rule(
        "url_password",
        ("@tcp(", "@unix("),
        r"\w:(?P<secret>[^\s:]{1,128})@(?:tcp|unix)\(",
        is_chosen_password,
    ),
    Rule(
        "url_password",
        ("sqlplus", "jdbc:oracle", "expdp", "impdp"),
        r"(?:(?:sqlplus|expdp|impdp) (?:-\w+ )?|jdbc:oracle:\w{1,8}:)\w{1,64}/(?P<secret>[^\s@]+)",
        is_chosen_password,
    ),
    Rule(
        "signed_url",
        ("/reset", "-reset/", "/invit", "/magic", "/confirm", "/verify"),
        r"/(?:reset[\w-]{0,12}|password-reset|invit\w{1,7}|magic[\w-]{0,6}|confirm|verify)/"
        r"(?![0-9a-f]{8}-)(?P<secret>[\w-]{24,})",
        is_token,
    ),
    Rule(
        "signed_url",
        ("sig", "key=", "code=", "hmac=", "ticket="),
        r"(?i)[?&;](?:(?:x-amz-|x-goog-|oauth_)?signature|sig|hmac|ticket|code(?==[\w%=-]{20})"
        r"|key(?==[\w-]{20,256}(?![\w./%-]*[/%])))=(?P<secret>[\w%+/=~-]+(?:\.[\w%+/=~-]+)*)",
        is_token,
    ),
    Rule(
        "authorization",
        ("authorization",),
        rf"(?i:authorization)(?:{QUOTE})?\]?[ \t]{{0,8}}(?:=>|[:=,])[ \t]{{0,8}}\[?(?:{QUOTE})?"
        rf"(?>(?:{_SCHEME} {{1,4}}(?:token=\"?)?)?)"
        r"(?P<secret>[\w+/~%:=-]+(?:[.|][\w+/~%:=-]+)*)",
        _is_header_value,
    ),
    Rule(
        "authorization",
        ("bearer", "basic "),
        r"\b(?:[Bb]earer|Basic)(?: {1,4}|%20)(?P<secret>[\w+/~=-]{12,}(?:[.|][\w+/~=-]+)*)",
        is_token,
    ),
    Rule("authorization", ("signature=",), r", ?Signature=(?P<secret>[0-9a-f]{32,})", is_token),
    _option(
        "curl,wget,http,https",
        r"""(?:-[a-zA-Z]{0,4}u ?|-U |--(?:proxy-)?user[ =]|-a |--auth[ =])["']?[^\s:"']{0,80}:""",
    ),
    Rule(
        "password",
        ("curl",),
        rf"""\bcurl\b{_SAME_COMMAND} (?:-u|--user) ["']?(?P<secret>[\w-]{{16,256}}):(?![^\s"'])""",
        is_token,
    ),
    _option("mysql,mysqldump,mysqladmin,mysqlsh,mariadb,mariadb-dump,7z", "-p"),
    _option("redis-cli,valkey-cli,keydb-cli", "-a +"),
    _option("sshpass", r"(?<=sshpass )-p *"),
    _option(
        "docker login,podman login,registry login,az login,oc login,cf login,skopeo login,mongo,"
        "mongosh,mongodump,mongorestore,mongoexport,cqlsh,rabbitmqadmin,cypher-shell",
        "-p +",
    ),
    _option("sqlcmd,bcp,mosquitto_pub,mosquitto_sub,ipmitool,zip,unzip", "-P +"),
    _option("ldapsearch,ldapmodify,ldapadd,ldapwhoami,ldapdelete", "-w +"),
    _option("openssl", r"-pass(?:in|out|word)? pass:"),
    _option("rabbitmqctl", r"(?:add_user|change_password|authenticate_user) \S{1,80} "),
    _option("htpasswd", r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{1,200} ){1,2}"),
    _option("snmpwalk,snmpget", "-c +"),
    _option("smbclient", r"-U \S{1,80}%"),
    Rule(
        "password",
        ("-stdin", "--with-token", "chpasswd"),
        rf"\becho (?:-n )?{_ARGUMENT}[\"']? ?\|{_SAME_COMMAND}(?:-stdin|--with-token|chpasswd)",
        is_literal,
    ),
    Rule(
        "secret",
        ("vault ", "auth "),
        rf"\b(?:vault (?:login|operator unseal)|AUTH(?: [a-z]{{1,20}})?) {_ARGUMENT}",
        is_token,
    ),
    Rule(
        "password",
        ("identified ", "password"),
        r"(?:(?i:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password)|PASSWORD)"
        r"""[ (]["'](?P<secret>[^"'\n]{1,256})["']""",
        is_literal,
    ),
    Rule(
        "password",
        (":5432:", ":6432:", ":*:"),
        r":(?:[56]432|\*):[\w*-]{1,64}:[\w*-]{1,64}:(?P<secret>\S{1,256})",
        is_chosen_password,
    ),
    Rule(
        "password",
        ("auth",),
        r"""(?i:auth) ?=? ?\(["'][^"'\n]{0,80}["'], ?["'](?P<secret>[^"'\n]{1,256})["']""",
        is_chosen_password,
    ),
    # A cookie without a name. Those with one are judged by it, below.
    Rule(
        "cookie",
        ("cookie",),
        rf"(?i:cookie)(?:{QUOTE})?: ?(?:{QUOTE})?"
        r"""(?P<secret>[\w+/%.~|-]{12,}+={0,2}+)(?![^\s;,"'`\\])""",
        is_token,
    ),
)

_HARMLESS_COOKIE = r"(?i)path|domain|expires|max-age|samesite|locale|lang\w*|theme|tz|_g\w+"


def _find_cookies(text: str) -> Iterator[Span]:
    header = r"""(?:(?i:cookie)["']?[:=]|--cookie|curl [^\n]{0,200}?-b) ?["']?([^\n"']+)"""
    for line in compiled(header).finditer(text):
        pairs = compiled(r"(?<![\w.-])([\w.-]++)=([^\s;,]+)").finditer(text, *line.span(1))
        for pair in pairs:
            name, value = pair.groups()
            if compiled(_HARMLESS_COOKIE).fullmatch(name) or MASK in value:
                continue
            if len(value) >= (8 if secrecy_of(name[:80]) else 16) and is_password(value):
                yield Span(*pair.span(2), "cookie")


def _find_kubernetes_data(text: str) -> Iterator[Span]:
    """Under a Secret's `data`, every value is a credential, whatever its name."""
    for block in compiled(r"\b(?:data|stringData):\r?\n((?:[ \t]++[^\n]*\n?)+)").finditer(text):
        entries = compiled(r"(?m)^[ \t]++[\w.-]++: [\"']?([^\s\"']{8,})")
        for entry in entries.finditer(text, *block.span(1)):
            if is_literal(entry[1]) and not is_wordy(entry[1]):
                yield Span(*entry.span(1), "secret")


def find_placed(text: str) -> Iterator[Span]:
    yield from apply_rules(_RULES, text)
    if "cookie" in text.lower() or "curl " in text:
        yield from _find_cookies(text)
    if "kind: Secret" in text:
        yield from _find_kubernetes_data(text)
