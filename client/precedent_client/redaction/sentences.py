"""Credentials that a sentence gives away: "the password is ...", "log in as ..."."""

from collections.abc import Iterator

from .names import secrecy_of, words
from .rules import QUOTE, Rule, Span, apply_rules, compiled
from .values import is_chosen_password, is_literal, is_password, is_token

_WORD = r"""["'`“‘*]{0,2}(?P<secret>[!#-&(-_a-~]{3,512}(?<![.,;:)?*]))"""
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
_GRAMMAR = words(
    "the and but for not was were are has had have does did with from into over under after before "
    "when while since until than that this only every each its our your their must should can "
    "cannot will never always because per via now again too"
)


def _is_unusual_word(value: str) -> bool:
    """At the end of "the password is ...", a word that does not describe a state."""
    describes = r"(?i).*(?:ed|ing|ly|ble|ful|ive|al|ent|ant|ous|less|ic|ary|ory|ate|en|ise)|.*\W.*"
    return len(value) >= 5 and is_literal(value) and not compiled(describes).fullmatch(value)


def _is_string_of_words(value: str) -> bool:
    """A passphrase of picked words has none of the grammar that a remark about one has."""
    parts = value.replace("-", " ").split()
    return _GRAMMAR.isdisjoint(parts) and not any(w.endswith(("ed", "ing")) for w in parts[:2])


def _is_mixed(word: str) -> bool:
    """One random-looking word, and not an assignment, address or call that follows the noun."""
    other = r"[a-z_.-]{2,30}=[^=].*|.*://.*|[\w.+-]+@[\w-]+\.[a-z.]+|\d{4}-\d\d-\d\d.*|v?[\d.]{1,9}"
    return len(word) >= 7 and is_password(word) and not compiled(other).fullmatch(word)


def _is_random_token(word: str) -> bool:
    return len(word) >= 16 and _is_mixed(word)


def _is_mixed_case(token: str) -> bool:
    """Unlike the hashes and ids that caches, locks and queues use as keys."""
    return token not in (token.lower(), token.upper()) and is_token(token)


_RULES = (
    # Only in hexadecimal is a signing key the id of a public one.
    Rule(
        "secret",
        ("signing key",),
        rf"(?i:signing key)(?:{_IS})? (?!(?:0x)?[0-9A-F]+\b){_WORD}",
        _is_random_token,
    ),
    Rule("password", ("pass", "pw"), rf"{_PASSWORD}{_OWNER}{_IS}{_STILL} {_WORD}", is_password),
    Rule("password", ("pass", "pw"), rf"{_PASSWORD} \(?{_WORD}", _is_mixed),
    Rule(
        "password",
        ("pass",),
        rf"{_PASSWORD}{_OWNER}{_IS}{_STILL} {QUOTE}(?P<secret>[^\"'`”’\n]{{3,128}})[\"'`”’]",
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
        ("pass",),
        rf"(?:(?i:pass_?phrase)(?: ?[=:] ?|{_OWNER} is )|{_PASSWORD} is (?=[a-z]{{3,12}}-))"
        r"(?P<secret>[a-z]{3,12}(?:[ -][a-z]{3,12}){3,11})(?=\.?(?:\r?\n|$)|\. )",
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
        is_chosen_password,
    ),
)


def find_told(text: str) -> Iterator[Span]:
    return apply_rules(_RULES, text)
