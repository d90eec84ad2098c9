"""Credentials that are known by where they stand: in a URL, header, command or sentence."""

from collections.abc import Iterator

from .names import secrecy_of
from .rules import Rule, Span, apply_rules, compiled
from .values import MASK, is_literal, is_password, is_token, is_wordy

_QUOTE = r"""\\?["'`“‘]"""
# A shell argument: what is between quotes, or a run of characters less closing punctuation.
_ARGUMENT = (
    r"""["']?(?P<secret>(?<=")[^"\n]{1,512}(?=")|(?<=')[^'\n]{1,512}(?=')"""
    r"""|(?!--?[a-z][a-z-]*(?![\w-])|-\w\b)[^\s"'`]{1,512}(?<![.,;)]))"""
)
_WORD = r"""["'`“‘*]{0,2}(?P<secret>[!#-&(-_a-~]{3,512}(?<![.,;:)?*]))"""
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_PASSWORD = r"(?i:\b(?:pass(?:word|wd|phrase|code)|pwd?|(?:db|admin|root|smtp|ssh|vpn) pass))"
_TOKEN = (
    r"(?i:\b(?:(?<!page )(?<!next )(?<!continuation )(?<!pagination )(?<!idempotency )(?<!sync )"
    r"(?<!resume )(?<!lock )(?<!fencing )token|secret|pat|credentials?|apikey|(?:api|access|secret"
    r"|private|license|licence|master|encryption|admin|account|integration|routing|app|auth"
    r"|subscription|unseal|recovery|shared|hmac|datadog|stripe|openai|twilio|sendgrid|mailgun|azure"
    r"|pagerduty|opsgenie|algolia|cloudflare|heroku|relic|ingest|write)[ -]key|cookie))"
)
_OWNER = r"(?: (?:for|of|on|in|from|we|I|they|you)(?: [^\s]{1,40}(?<![.;,])){1,5}?)?"
_IS = (
    r"(?: (?:is|was|(?:(?:is|was|has been) )?(?:(?:re)?set|changed|rotated|updated) to|to)"
    r"|'s|:| [=-])"
)
_STILL = r"(?: (?:now|still|currently|just|actually|literally))?:?"
_SCHEME = (
    r"(?i:bearer|basic|token|digest|negotiate|ntlm|api-?key|splunk|sso-key|ssws|geniekey|bot|key)"
)


def _is_unusual_word(value: str) -> bool:
    """At the end of "the password is ...", a word that does not describe a state."""
    describes = r"(?i).*(?:ed|ing|ly|ble|ful|ive|al|ent|ant|ous|less|ic|ary|ory|ate|en|ise)|.*\W.*"
    return len(value) >= 5 and is_literal(value) and not compiled(describes).fullmatch(value)


def _is_chosen_password(value: str) -> bool:
    """In the password's place in a URL or command, less the words that examples put there."""
    return is_literal(value) and value.lower() not in ("password", "pass", "pwd", "pw", "token")


def _is_header_value(value: str) -> bool:
    return len(value) >= 8 and is_password(value)


def _is_mixed(word: str) -> bool:
    """One random-looking word, and not an assignment, address or call that follows the noun."""
    other = r"[a-z_.-]{2,30}=[^=].*|.*://.*|[\w.+-]+@[\w-]+\.[a-z.]+|\d{4}-\d\d-\d\d.*|v?[\d.]{1,9}"
    return len(word) >= 7 and is_password(word) and not compiled(other).fullmatch(word)


def _is_random_token(word: str) -> bool:
    return len(word) >= 16 and _is_mixed(word)


def _is_mixed_case(token: str) -> bool:
    """Unlike the hashes and ids that caches, locks and queues use as keys."""
    return token not in (token.lower(), token.upper()) and is_token(token)


def _option(programs: str, flag: str) -> Rule:
    names = programs.split(",")
    pattern = rf"\b(?:{'|'.join(names)})\b{_SAME_COMMAND} {flag}{_ARGUMENT}"
    return Rule("password", tuple(names), pattern, _is_chosen_password)


_RULES = (
    Rule(
        "url_password",
        ("://",),
        r"""://[^\s:/?#"'<>\[]{0,128}:(?!\d{2,5}[/?,])(?P<secret>"""
        # With both "@" and "/" in it, the password seems to end at a host that has no dot.
        r"""[^\s"'`<>/@]{1,128}+@[^\s"'`<>/.:]{0,128}+/[^\s"'`<>@]{1,128}+(?=@)"""
        r"""|[^\s"'`<>/]{1,512}"""
        r"""|[^\s"'`<>@:]{1,512})@(?=[\w\[$<{/])""",
        _is_chosen_password,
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
        _is_chosen_password,
    ),
    Rule(
        "url_password",
        ("sqlplus", "jdbc:oracle", "expdp", "impdp"),
        r"(?:(?:sqlplus|expdp|impdp) (?:-\w+ )?|jdbc:oracle:\w{1,8}:)\w{1,64}/(?P<secret>[^\s@]+)",
        _is_chosen_password,
    ),
    Rule(
        "signed_url",
        ("/reset", "-reset/", "/invit", "/magic", "/confirm", "/verify"),
        r"/(?:reset[\w-]{0,12}|password-reset|invit\w{1,7}|magic[\w-]{0,6}|confirm|verify)/"
        r"(?![0-9a-f]{8}-)(?P<secret>[\w-]{24,})",
        is_token,
    ),
    # Only in hexadecimal is a signing key the id of a public one.
    Rule(
        "secret",
        ("signing key",),
        rf"(?i:signing key)(?:{_IS})? (?!(?:0x)?[0-9A-F]+\b){_WORD}",
        _is_random_token,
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
        rf"(?i:authorization)(?:{_QUOTE})?\]?[ \t]{{0,8}}(?:=>|[:=,])[ \t]{{0,8}}\[?(?:{_QUOTE})?"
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
        _is_chosen_password,
    ),
    Rule(
        "password",
        ("auth",),
        r"""(?i:auth) ?=? ?\(["'][^"'\n]{0,80}["'], ?["'](?P<secret>[^"'\n]{1,256})["']""",
        _is_chosen_password,
    ),
    Rule("password", ("pass", "pw"), rf"{_PASSWORD}{_OWNER}{_IS}{_STILL} {_WORD}", is_password),
    Rule("password", ("pass", "pw"), rf"{_PASSWORD} \(?{_WORD}", _is_mixed),
    Rule(
        "password",
        ("pass",),
        rf"{_PASSWORD}{_OWNER}{_IS}{_STILL} {_QUOTE}(?P<secret>[^\"'`”’\n]{{3,128}})[\"'`”’]",
        lambda quoted: is_literal(quoted) and secrecy_of(quoted) is None,
    ),
    Rule(
        "password",
        ("pass",),
        rf"{_PASSWORD} is{_STILL} (?P<secret>[A-Za-z]{{5,64}})(?=[.!]?(?:\n|$)|\. )",
        _is_unusual_word,
    ),
    Rule(
        "password",
        ("login", "log in", "logged in", "sign in", "cred"),
        r"(?i:\b(?:log(?:ged )? ?in|sign in|cred(?:ential)?s)(?: (?:to|for|on)(?: \S{1,30}){1,3}?)?"
        r"(?::| (?:is|are|were|was|as|with|using):?)) [`\"']?[\w.@-]{2,64}(?: / |/|:)(?!/)" + _WORD,
        _is_mixed,
    ),
    Rule(
        "password",
        ("密码", "パスワード"),
        r"(?:密码|パスワード) ?[是为は:：]{1,2} ?(?P<secret>[!-~]{4,128})",
        is_literal,
    ),
    Rule(
        "secret",
        ("token", "secret", "key", "pat", "credential", "cookie"),
        rf"{_TOKEN}(?: value| provided)?(?:{_OWNER}{_IS}{_STILL})? \(?{_WORD}",
        _is_random_token,
    ),
    Rule(
        "secret",
        ("key",),
        r"(?im)(?:^[ \t]{0,40}|\b(?:export|used|using|with|the|my|our|new|old) )key"
        r"""(?: is |: ?| ?= ?| )["'`]?(?P<secret>[A-Za-z0-9]{32,512})(?![\w+/=-])""",
        _is_mixed_case,
    ),
    Rule(
        "password",
        ("pass",),
        rf"(?i:\buser(?:name)?[:=] ?\S{{1,80}}(?: /)?\s{{1,4}}pass[:=] ?){_WORD}",
        _is_chosen_password,
    ),
    # A cookie without a name. Those with one are judged by it, below.
    Rule(
        "cookie",
        ("cookie",),
        rf"(?i:cookie)(?:{_QUOTE})?: ?(?:{_QUOTE})?"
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
