"""Credentials that are known by where they stand: in a URL or a header."""

from collections.abc import Iterator

from .names import secrecy_of
from .rules import MASK, Rule, Span, apply_rules, compiled
from .values import is_chosen_password, is_password, is_random, is_strong, is_token

_QUOTE = r"""["'`]?"""
_SCHEME = (
    r"(?:(?i:bearer|basic|token|digest|negotiate|ntlm|api-?key|splunk|sso-key|ssws|bot|key)"
    r"|[A-Z][A-Za-z-]{1,20}(?= [\w+/:=.-]{20}))"
)
_NOT_CUT_SHORT = r"(?!(?:eyJ[\w-]{0,80}|[\w.-]{1,20})(?:\.{3}|…)(?!\w{8}))"


def _is_header_value(value: str) -> bool:
    return (
        len(value) >= 8 and is_password(value) and not compiled(r"[A-Za-z]{2,12}=[^=]").match(value)
    )


_RULES = (
    Rule(
        "url_password",
        ("://",),
        r"""://[^\s:/?#"'<>\[]{0,128}:(?!\d{2,5}[/?,])(?P<secret>"""
        # With both "@" and "/" in it, the password seems to end at a host that has no dot.
        r"""(?>[^\s"'`<>/@]{1,128})@(?>[^\s"'`<>/.:]{0,128})/(?>[^\s"'`<>@]{1,128})(?=@)"""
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
    Rule("url_password", ("://",), r"://(?P<secret>[A-Za-z0-9]{20,512})@", is_random),
    Rule(
        "url_password",
        ("@tcp(", "@unix("),
        r"\w:(?P<secret>[^\s:]{1,128})@(?:tcp|unix)\(",
        is_chosen_password,
    ),
    Rule(
        "url_password",
        ("sqlplus", "jdbc:oracle", "expdp", "impdp", "sqlldr", "rman target", "conn"),
        r"(?:(?:sqlplus|expdp|impdp|sqlldr|rman target|conn(?:ect)?(?= \w+/\S+@)) "
        r"(?:-\w+ )?|jdbc:oracle:\w{1,8}:)"
        r"""["']?\w{1,64}/"?(?P<secret>[^\s@"']+)""",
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
        rf"(?i:authorization){_QUOTE}\]? ?(?:=>|[:=,|]| (?=[\"'])) ?\[?b?{_QUOTE}"
        rf"(?>(?:{_SCHEME} (?:token=\"?)?)?){_NOT_CUT_SHORT}"
        r"(?P<secret>[\w+/~%:=-]+(?:[.|][\w+/~%:=-]+)*)",
        _is_header_value,
    ),
    Rule(
        "authorization",
        ("bearer", "basic "),
        rf"\b(?:[Bb]earer|Basic)\s{{1,2}}{_NOT_CUT_SHORT}"
        r"(?P<secret>[\w+/~=-]{12,}(?:[.|][\w+/~=-]+)*)",
        is_token,
    ),
    Rule(
        "authorization",
        ("signature=", 'response="'),
        r"""(?:, ?Signature=|oauth_signature="|, ?response=")(?P<secret>[\w%+/=]{24,})""",
        is_token,
    ),
    Rule(
        "url_password",
        ("@",),
        r"""(?<![^\s"'=])[\w.-]{1,64}:(?!//)(?P<secret>[^\s"'@:/]{8,128})@[\w-]+[.:][\w.]""",
        is_strong,
    ),
    Rule(
        "webhook_url",
        ("hook", "/receiver/", "/with/key/"),
        r"(?i:hook|/receiver/v1/http|/with/key)[\w.:/=\"' -]{0,80}?/"
        r"(?P<secret>[\w=-]{24,})(?![\w.])",
        is_random,
    ),
    # Headers whose names do not say that they hold a key.
    Rule(
        "authorization",
        ("x-honeycomb-team", "x-jfrog-art-api"),
        r"""(?i:x-honeycomb-team|x-jfrog-art-api)["']?[:=] ?["']?(?P<secret>[\w-]{16,})""",
        is_token,
    ),
    # Without its header, a cookie is known by its attributes.
    Rule(
        "cookie",
        ("; path=/", "; httponly"),
        r"(?i:sess|sid|auth)\w{0,20}=(?P<secret>[^\s;]{16,512}); "
        r"(?i:path=/|httponly|domain=|expires=)",
        is_token,
    ),
    # A cookie without a name. Those with one are judged by it, below.
    Rule(
        "cookie",
        ("cookie",),
        rf"(?i:cookie){_QUOTE}: ?{_QUOTE}"
        r"""(?P<secret>(?>[\w+/%.~|-]{12,}={0,2}))(?![^\s;,"'`\\])""",
        is_token,
    ),
)

_HARMLESS_COOKIE = (
    r"(?i)path|domain|expires|max-age|samesite|locale|lang\w*|theme|tz|_g(?:a|id|cl)\w*|\w*consent"
    r"|AWSALB\w*"
)


def _find_cookies(text: str) -> Iterator[Span]:
    header = r"""(?:(?i:cookie)["']?[:=]|--cookie|curl [^\n]{0,200}?-b) ?\[?["']?([^\n"']+)"""
    for line in compiled(header).finditer(text):
        pairs = compiled(r"(?<![\w.-])((?>[\w.-]+))=([^\s;,\\]+)").finditer(text, *line.span(1))
        for pair in pairs:
            name, value = pair.groups()
            if compiled(_HARMLESS_COOKIE).fullmatch(name) or MASK in value:
                continue
            if len(value) >= (8 if secrecy_of(name[:80]) else 16) and is_password(value):
                yield Span(*pair.span(2), "cookie")


def find_placed(text: str, lowered: str) -> Iterator[Span]:
    yield from apply_rules(_RULES, text, lowered)
    if "cookie" in lowered or "curl " in text:
        yield from _find_cookies(text)
