"""Credentials that are known by their own shape, wherever they stand."""

from collections.abc import Iterator

from .rules import Rule, Span, apply_rules
from .values import is_literal
from .wording import is_wordy


def _is_filled_in(token: str) -> bool:
    """False for ghp_xxxxxxxx and for names that merely share a prefix, like sk-learn-pipeline."""
    is_example = "EXAMPLE" in token or "xxxxxx" in token.lower()
    return len(set(token[-12:])) > 3 and not is_example and not is_wordy(token)


def _token(kind: str, prefixes: str, body: str) -> Rule:
    choices = prefixes.split()
    start = "|".join(prefix.replace(".", r"\.") for prefix in choices)
    triggers = tuple(prefix.lower() for prefix in choices)
    return Rule(kind, triggers, rf"(?<![A-Za-z0-9])(?P<secret>(?:{start}){body})", _is_filled_in)


def _shape(kind: str, triggers: str, pattern: str) -> Rule:
    return Rule(kind, tuple(triggers.split()), pattern, is_literal)


def _webhook(host: str, path: str) -> Rule:
    pattern = host.replace(".", r"\.") + path + r"(?P<secret>[\w/@=-]{16,})"
    return Rule("webhook_url", (host,), pattern, _is_filled_in)


_RULES = (
    # A PEM private key that was Base64-encoded once more, as Kubernetes stores it.
    _token(
        "private_key",
        "LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBQUklW LS0tLS1CRUdJTiBFQyBQUklW "
        "LS0tLS1CRUdJTiBPUEVOU1NI",
        r"[\w+/=]{16,}",
    ),
    _token("private_key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{40,}"),
    _shape("jwt", "eyj", r"(?<![\w-])(?P<secret>eyJ(?>[\w-]{8,})(?:\.(?>[\w-]*)){1,3}\.[\w-]+)"),
    _token("secret", "django-insecure-", r"[\w!@#$%^&*()=+-]{24,}"),
    _token("private_key", "SUA SAA SOA", r"[A-Z2-7]{55}\b"),  # NATS seeds
    _token("precedent_key", "ak_", r"[\w-]{24,}"),
    _token("aws_key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    # An AWS secret key has no prefix, but it travels with its id.
    _shape(
        "aws_key",
        "akia asia",
        r"(?s)A[KS]IA[A-Z0-9]{16}.{1,60}?(?<![\w+/])"
        r"(?![0-9a-f]{40})(?P<secret>[A-Za-z0-9+/]{40})(?![\w+/])",
    ),
    _token("aws_key", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", r"[\w+/=%]{40,}"),
    _token("access_key", "GOOG1E LTAI", r"[A-Za-z0-9]{18,}"),
    _token("github_token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    _token(
        "gitlab_token",
        "glpat- gldt- glrt- glptt- glcbt- glsoat- gloas- glagent- glft- glimt- GR1348941",
        r"[\w-]{18,}(?:\.\w{2}\.\w{6,})?",
    ),
    _token("slack_token", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", r"[\w%-]{16,}"),
    _token("stripe_key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[\w+/=]{16,}"),
    _token("google_key", "AIza GOCSPX- ya29. 1//0", r"[\w-]{24,}(?:\.[\w-]{16,})*"),
    _token("api_key", "sk- xai- pplx- gsk_ r8_ hf_ nvapi- lsv2_ pcsk_ tvly-", r"[\w-]{24,}"),
    _token("package_token", "npm_ rubygems_ oy2 AKCp cmVmdGtu CLOJARS_", r"[A-Za-z0-9]{30,}"),
    _token("package_token", "pypi-Ag dckr_pat_ dckr_oat_", r"[\w-]{20,}"),
    _token("vault_token", "hvs. hvb. hvr.", r"[\w-]{20,}"),
    _shape("vault_token", "s.", r"(?<![\w.])(?P<secret>s\.(?=[a-zA-Z]{0,23}\d)[^\W_]{24})\b"),
    _token("sendgrid_key", "SG.", r"[\w-]{16,64}\.[\w-]{16,}"),
    _token("api_key", "SK key-", r"[0-9a-f]{32}(?![\w-])"),
    _token("api_key", "dapi", r"[0-9a-f]{32}(?:-\d)?"),
    _token(
        "vendor_token",
        "dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- glsa_ glc_ sntrys_ "
        "sntryu_ NRAK- NRII- NRAA- lin_api_ ntn_ figd_ PMAK- pul- sbp_ sb_secret_ nfp_ tskey- "
        "pscale_tkn_ pscale_pw_ pscale_oauth_ dp.pt. dp.st. dp.sa. dp.ct. ATATT ATCTT ATBB CCIPAT_ "
        "bkua_ squ_ sqp_ sqa_ phx_ xkeysib- xsmtpsib- HRKU- fo1_ fm2_ ops_eyJ AVNS_ "
        "pat-na1- pat-eu1- rnd_ CFPAT- dt0c01. EAAA eyJrIjoi SWMTKN-1- ABSK sk.eyJ "
        "sl.u. dt0s16. hcaik_ AstraCS: sha256~",
        r"[\w+/=-]{16,}(?:\.[\w+/=-]{16,})*",
    ),
    _shape("vendor_token", ".atlasv1.", r"\b(?P<secret>\w{14}\.atlasv1\.[\w=-]{30,})"),
    _shape("vendor_token", "::server:", r"\bK10[0-9a-f]{64}::server:(?P<secret>\w{16,})"),
    _shape("vendor_token", "-us", r"\b(?P<secret>[0-9a-f]{32}-us\d{1,2})(?![\w-])"),
    _shape("vendor_token", ":aa", r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{30,})"),
    _shape("vendor_token", "/bot", r"/bot(?P<secret>\d{8,10}:[\w-]{35})/"),
    _shape("azure_secret", "q~", r"(?<![\w~.-])(?P<secret>[\w~.-]{3}\dQ~[\w~.-]{31,34})"),
    _shape(
        "password_hash",
        "$2 $1$ $5$ $6$ $y$ $argon2 $apr1$ sha256$",
        r"(?<![\w$])(?P<secret>(?:\$(?:2[abxy]|[156y]|apr1|argon2i?d?)|pbkdf2_sha256)"
        r"\$[\w./+=,$]{20,})",
    ),
    _shape(
        "password_hash",
        "scram-sha-256$ {ssha {sha $9$ $8$",
        r"(?P<secret>(?:SCRAM-SHA-256\$\d+:|\{S?SHA\d{0,3}\}|(?<![\w$])\$[89]\$)[\w./+=:$-]{20,})",
    ),
    _shape("password_hash", "*", r"(?<![\w*])(?P<secret>\*[0-9A-F]{40})(?![\w*])"),  # MySQL
    _webhook("hooks.slack.com", r"/(?:services|workflows|triggers)/(?:[A-Z0-9]{1,24}/){0,3}"),
    _webhook("discord.com", r"/api/(?:v\d+/)?webhooks/\d{1,24}/"),
    _webhook("discordapp.com", r"/api/webhooks/\d{1,24}/"),
    _webhook("office.com", r"/webhook(?:b2)?/"),
    _webhook("hooks.zapier.com", "/hooks/catch/"),
    _webhook("pagerduty.com", "/integration/"),
    _webhook("hc-ping.com", "/"),
    _webhook("infura.io", r"/(?:ws/)?v3/"),
    _webhook("alchemy.com", "/v2/"),
    _webhook("api.netlify.com", "/build_hooks/"),
    Rule(
        "webhook_url",
        ("hooks/", "hook/"),
        r"https?://[\w.:-]{1,100}/(?:[\w-]{1,20}/){0,3}(?:web)?hooks?/"
        r"(?P<secret>[A-Za-z0-9]{24,}(?:/[A-Za-z0-9]{24,})?)(?![\w-])",
        _is_filled_in,
    ),
)


def find_shaped(text: str, lowered: str) -> Iterator[Span]:
    """Every shape is one long word, and prose has few of those."""
    long_words = " ".join([word for word in lowered.split() if len(word) >= 18])
    if long_words:
        rules = [rule for rule in _RULES for trigger in rule.triggers if trigger in long_words]
        yield from apply_rules(dict.fromkeys(rules), text, lowered)
