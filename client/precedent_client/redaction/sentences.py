"""Credentials that a sentence gives away: "the password is ...", "log in as ..."."""

from collections.abc import Iterator

from .names import secrecy_of
from .rules import Rule, Span, apply_rules, compiled
from .values import is_chosen_password, is_literal, is_password, is_random, is_strong, is_token
from .wording import GRAMMAR

_WORD = r"""["'`*(]{0,2}(?P<secret>[^\s"'`\\\u3000-\u9fff\uac00-\ud7af]{3,512}(?<![.,;:)?*]))"""
_PASSWORD = r"(?i:\b(?:pass(?:word|wd|phrase|code)|pwd?|(?:db|admin|root|smtp|ssh|vpn) pass))"
_TOKEN = (
    r"(?i:\b(?<!/)(?:(?<!page )(?<!next )(?<!continuation )(?<!pagination )(?<!idempotency )"
    r"(?<!sync )(?<!resume )(?<!lock )(?<!fencing )token|secret|pat|credentials?|apikey"
    r"|(?:api|access"
    r"|secret|private|license|licence|master|encryption|admin|account|integration|routing|app|auth"
    r"|subscription|unseal|recovery|shared|hmac|datadog|stripe|openai|twilio"
    r"|sendgrid|mailgun|azure|pagerduty|opsgenie|algolia|cloudflare|heroku|relic|ingest|write)"
    r"[ -]key|cookie))"
)
_OWNER = (
    r"(?: \([^()\n]{1,30}\))?"
    r"(?: (?:for|of|on|in|from|we|I|they|you)(?: [^\s]{1,40}(?<![.;,])){1,5}?"
    r"(?<!for user)(?<!for account)(?<!trace)(?<!request)(?<!commit))?"
)
_IS = (
    r"(?: (?:is|was|(?:(?:is|was|has been) )?(?:(?:re)?set|changed|rotated|updated) to|to)"
    r"|'s|:| [=-]| [–—](?= \S{1,512}(?:\n|$|(?<=[.!?]) ))| (?:ist|lautet|est|es|é|è))"
)
_OF_AN_ID = r"(?i:ids?|request|trace|accessor|name|hash|fingerprint|etag|nonce|kid|version)\b"
_NOT_LOOKED_UP = r"(?!\S{1,200} (?:not found|does not exist))"
_NOT_A_TOPIC = r"(?! (?:manager|polic|hash|prompt|reset (?:link|e?mail|flow|page)))"
_STILL = r"(?: (?:now|still|currently|just|actually|literally))?:?"
# What leads to the value in a looser sentence, in English and in its neighbours.
_LEADS = (
    r"(?:[ ,](?:is|was|to|now|it's|its|use|try|ist|lautet|auf|est|c'est|es|é|è|to jest|är|er|на|это"
    r"|[-–—=]|->)|:)"
)


def _is_unusual_word(value: str) -> bool:
    """At the end of "the password is ...", a word that does not describe a state."""
    describes = r"(?i).*(?:ed|ing|ly|ble|ful|ive|al|ent|ant|ous|less|ic|ary|ory|ate|en|ise)|.*\W.*"
    return len(value) >= 5 and is_literal(value) and not compiled(describes).fullmatch(value)


def _is_string_of_words(value: str) -> bool:
    """A passphrase of picked words has none of the grammar that a remark about one has."""
    parts = value.replace("-", " ").split()
    is_told = any(part.endswith(("ed", "ing")) and len(part) > 4 for part in parts[:2])
    return GRAMMAR.isdisjoint(parts) and not is_told and is_chosen_password(value)


def _is_mixed(word: str) -> bool:
    """One random-looking word, and not an assignment, address or call that follows the noun."""
    other = r"[a-z_.-]{2,30}=[^=].*|.*://.*|[\w.+-]+@[\w-]+\.[a-z.]+|\d{4}-\d\d-\d\d.*|v?[\d.]{1,9}"
    is_marked = compiled(r"[\d!#$&*@]").search(word) or is_random(word)
    return (
        len(word) >= 7
        and bool(is_marked)
        and is_password(word)
        and not compiled(other).fullmatch(word)
    )


def _is_random_token(word: str) -> bool:
    return len(word) >= 16 and _is_mixed(word) and is_token(word)


def _has_symbols(word: str) -> bool:
    """So unlike anything else that the word "password" a line or two away is enough."""
    marked = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*(?:[!$&*^]|\w@|\w#(?!\d+$)))"
    marked += r"[^/\\=:<>(){}\[\]|,]+"
    return bool(compiled(marked).fullmatch(word)) and is_strong(word)


_RULES = (
    # Only in hexadecimal is a signing key the id of a public one.
    Rule(
        "secret",
        ("signing key",),
        rf"(?i:signing key)(?:{_IS})? {_NOT_LOOKED_UP}(?!(?:0x)?[0-9A-F]+\b){_WORD}",
        _is_random_token,
    ),
    Rule("password", ("pass", "pw"), rf"{_PASSWORD}{_OWNER}{_IS}{_STILL} {_WORD}", is_password),
    Rule("password", ("pass", "pw"), rf"{_PASSWORD} \(?{_WORD}", _is_mixed),
    Rule(
        "password",
        ("pass",),
        rf"{_PASSWORD}{_OWNER}{_IS}{_STILL} [\"'`](?P<secret>[^\"'`\n]{{3,128}})[\"'`]",
        lambda quoted: is_literal(quoted) and not secrecy_of(quoted) and quoted[0] not in " ),",
    ),
    Rule(
        "password",
        ("pass",),
        rf"{_PASSWORD} is{_STILL} (?P<secret>[A-Za-z]{{5,64}})(?=[.!]?(?:\n|$)|\. )",
        _is_unusual_word,
    ),
    Rule(
        "password",
        ("pass",),
        rf"(?:(?i:passphrase){_OWNER} is:? |{_PASSWORD}{_OWNER}{_IS}{_STILL} (?=[a-z]{{3,12}}-))"
        r"(?P<secret>[a-z]{3,12}(?:(?: [a-z]{3,12}){3,11}|(?:-[a-z0-9]{1,12}){2,11}))"
        r"(?=\.?(?:\n|$)|[.,] )",
        _is_string_of_words,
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
        ("pass", "pw"),
        rf"(?:(?i:password)|{_PASSWORD}){_NOT_A_TOPIC}"
        rf"(?:,? [^\s]{{1,40}}(?<![.;?!])){{0,10}}?{_LEADS} "
        rf"(?=\S{{0,40}}[\d!])(?=\S{{0,40}}[A-Z!#$%&*@]){_WORD}",
        is_strong,
    ),
    Rule(
        "password",
        ("passw", "passph", "cred", "log in", "login", "pw", "secret", "base64", "mysql", " p: "),
        r"(?<![^\s\"'`])(?=\w)(?:\w{1,30}:)?(?=[^\s!$&*^#@]{1,40}[!$&*^#@])(?=\S{0,40}\d)"
        rf"(?=\S{{0,40}}[A-Z]){_WORD}",
        _has_symbols,
    ),
    Rule(
        "password",
        ("pass",),
        rf"(?i:pass(?:word)?{_OWNER} from|user(?:name)? ?/ ?pass\w{{0,4}} ?[:=] \S{{1,64}} ?/"
        rf"|password/\w{{1,10}}:) ?{_WORD}",
        is_strong,
    ),
    Rule(
        "secret",
        ("shared secret", "community string", "client secret", "key content", "clave"),
        r"(?i:(?:shared|client) secret|community string|key content |clave)"
        rf"{_OWNER}{_LEADS} {_WORD}",
        is_strong,
    ),
    Rule(
        "secret",
        ("token", "key", "secret"),
        rf"(?=[TtSsAaNn])(?:{_TOKEN}|(?i:new key))(?: (?!{_OF_AN_ID})[\w-]{{1,20}}){{1,6}}?"
        rf"(?::| is) {_WORD}",
        lambda word: len(word) >= 24 and is_random(word) and is_strong(word),
    ),
    Rule(
        "secret",
        (" one is",),
        rf"{_TOKEN}.{{1,200}}? the new one is:? {_WORD}",
        _is_random_token,
    ),
    Rule(
        "password",
        ("value: ",),
        rf"(?i:password)[^\n]{{0,100}}\n(?:New|Generated) value: {_WORD}",
        is_password,
    ),
    Rule(
        "password",
        ("password ",),
        r"(?m)\b(?:login|user(?:name)?) \S{1,64}\s{1,2}password (?P<secret>\S{4,128})(?<![.:,])$",
        _is_unusual_word,
    ),
    Rule("password", ("pin",), r"\bPIN(?: code)?(?: is|:| ?=) ?(?P<secret>\d{4,8})\b", bool),
    Rule(
        "password",
        ("app password",),
        r"(?i:app password)[^\n]{0,40}?[: ]\"?(?P<secret>[a-z]{4}(?: [a-z]{4}){3})\b",
        lambda groups: GRAMMAR.isdisjoint(groups.split()),
    ),
    Rule(
        "password",
        (" password ",),
        r" password (?:[\u3000-\u9fff\uac00-\ud7af]{1,6}:? ?)\"?(?P<secret>[!#-~]{4,128}(?<![.,]))",
        is_password,
    ),
    Rule(
        "password",
        ("pass",),
        r"(?i:pass(?:word|phrase)) [\"'`](?P<secret>[a-z]{2,12}(?: [a-z0-9]{1,12}){3,11})[\"'`]",
        _is_string_of_words,
    ),
    Rule(
        "password",
        ("password",),
        rf"(?i:\b(?:with|using|use|tried)) {_WORD}[\"'`]? as (?:the |a |your )?password",
        is_strong,
    ),
    Rule(
        "secret",
        ("token", "secret", "key", "pat ", "pat:", "credential", "cookie"),
        rf"{_TOKEN}(?: value| provided)?(?:{_OWNER}{_IS}{_STILL})? \(?"
        rf"{_NOT_LOOKED_UP}(?![A-Z_]{{4,40}}=\w){_WORD}",
        _is_random_token,
    ),
    Rule(
        "secret",
        ("key",),
        r"(?im)(?:^[ \t]{0,40}|\b(?:export|used|using|with|the|my|our|new|old) )key"
        r"""(?: is |: ?| ?= ?| )["'`]?(?P<secret>[A-Za-z0-9]{32,512})(?![\w+/=-])""",
        is_random,
    ),
    Rule(
        "password",
        ("pass", "pw", " p: "),
        rf"(?i:\b(?:user(?:name)?|login|u)[:=] ?\S{{1,80}}(?: /)?\s{{1,4}}"
        rf"(?:pass|pw|p(?=: ))[:=] ?){_WORD}",
        is_chosen_password,
    ),
    Rule(
        "password",
        (" / ",),
        rf"\b(?i:admin|administrator|root) / (?=[A-Za-z]\S{{0,40}}(?:[!#$*@]|\d\d)){_WORD}",
        is_strong,
    ),
    Rule("password", ("pass ",), rf"(?i:\buser\b.{{1,60}}?\bpass(?: is)?) {_WORD}", is_strong),
)


def find_told(text: str, lowered: str) -> Iterator[Span]:
    return apply_rules(_RULES, text, lowered)
