import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precedent_client.redaction import MASK, redact, redact_data
from tests.client import redaction_cases, redaction_lines, redaction_pastes
from tests.client.redaction_cases import expand

SECRET = redaction_cases.SECRET + redaction_pastes.SECRET
CLEAN = redaction_cases.CLEAN + redaction_pastes.CLEAN
SEEDS = range(5)


def assert_settled(text):
    """Nothing more is found, in the whole or in the lines and sentences that it is stored as."""
    for piece in {text, *text.split("\n"), *re.split(r"(?<=[.!?])\s+|\n", text)}:
        assert redact(piece) == (piece, ())


def assert_masked(template, seed):
    text, secrets = expand(template, seed)
    redacted = redact(text)
    fragments = {s[i : i + 8] for s in secrets for i in range(max(len(s) - 7, 1))}
    assert [piece for piece in fragments if piece in redacted.text] == [], template
    assert redacted.kinds
    assert_settled(redacted.text)


@pytest.mark.parametrize("template", SECRET)
def test_no_fragment_of_a_secret_survives(template):
    for seed in SEEDS:
        assert_masked(template, seed)


def test_lines_from_many_tools():
    for template in redaction_lines.SECRET:
        assert_masked(template, 0)
    for template in redaction_lines.CLEAN:
        assert_settled(expand(template, 0)[0])


@pytest.mark.parametrize("template", CLEAN)
def test_a_lookalike_is_left_alone(template):
    for seed in SEEDS:
        text, _ = expand(template, seed)
        assert_settled(text)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Set DB_PASSWORD=«a16», then restart.", f"Set DB_PASSWORD={MASK}, then restart."),
        ("redis://app:«a16»@cache:6379/2 is full", f"redis://app:{MASK}@cache:6379/2 is full"),
        ('{"token": "«a32»", "ttl": 60}', f'{{"token": "{MASK}", "ttl": 60}}'),
        ("?password=«a12»&ssl=true", f"?password={MASK}&ssl=true"),
        ("BEGIN PRIVATE KEY\n«b64»\nReissued it.", f"BEGIN PRIVATE KEY\n{MASK}\nReissued it."),
        ('  ~ password = "«a12»" -> "«a12»"', f'  ~ password = "{MASK}" -> "{MASK}"'),
        (
            "\x1b[1mpassword\x1b[0m=\x1b[32m«a12»\x1b[0m",
            f"\x1b[1mpassword\x1b[0m=\x1b[32m{MASK}\x1b[0m",
        ),
        (
            "a-1 |   password:\xa0   «a12»\r\na-1 | up",
            f"a-1 |   password:\xa0   {MASK}\r\na-1 | up",
        ),
        (
            "> BEGIN PRIVATE KEY\n> «b64»\n> «b64»\n> Reissued it.",
            f"> BEGIN PRIVATE KEY\n> {MASK}\n> {MASK}\n> Reissued it.",
        ),
        (r'"{\"pwd\":\"«a12»\",\"n\":1}"', rf'"{{\"pwd\":\"{MASK}\",\"n\":1}}"'),
        (r'"out": "token=«a20»\nuser=ann"', rf'"out": "token={MASK}\nuser=ann"'),
        ("<td>API key</td>\n <td><b>«h32»</b></td>", f"<td>API key</td>\n <td><b>{MASK}</b></td>"),
        ("Uid=a;Pwd={«=x;Y9}}z»};App=b", f"Uid=a;Pwd={{{MASK}}};App=b"),
        ("['mysql', '-p«a12»', 'shop']", f"['mysql', '-p{MASK}', 'shop']"),
        ("İİ パスワード：«a12»です", f"İİ パスワード：{MASK}です"),
        ("sshpass -p «a12» ssh -p 2222 db", f"sshpass -p {MASK} ssh -p 2222 db"),
        ("DB_USER=orders_app1 DB_PASS=orders_app1", f"DB_USER=orders_app1 DB_PASS={MASK}"),
        ('echo "db:5432:*:app:«a12»" > .pgpass', f'echo "db:5432:*:app:{MASK}" > .pgpass'),
    ],
)
def test_only_the_secret_goes(template, expected):
    assert redact(expand(template, 1)[0]).text == expected


def test_json_is_judged_by_its_keys_too():
    token, _ = expand("«ghp_:a36»", 1)
    data = {
        "db": {"password": "tulip", "port": 5432, "password_file": "/run/secrets/db"},
        "headers": {"Authorization": expand("Bearer «h40»", 1)[0]},
        "env": [{"name": "API_KEY", "value": "marmalade"}],
        token: [f"used {token}", None, 1.5],
    }
    clean, kinds = redact_data(data)
    assert clean == {
        "db": {"password": MASK, "port": 5432, "password_file": "/run/secrets/db"},
        "headers": {"Authorization": f"Bearer {MASK}"},
        "env": [{"name": "API_KEY", "value": MASK}],
        MASK: [f"used {MASK}", None, 1.5],
    }
    assert set(kinds) == {"password", "authorization", "secret", "github_token"}


@pytest.mark.parametrize("block", redaction_pastes.BLOCKS)
def test_a_paste_inside_json_is_read_as_a_paste(block):
    text, secrets = expand(block, 1)
    stored = json.loads(redact(json.dumps({"stdout": text, "rc": 1})).text)
    assert stored["rc"] == 1
    assert [secret for secret in secrets if secret[:8] in stored["stdout"]] == []


def test_json_is_judged_by_its_records_too():
    value, session = expand("‹a24› ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›", 1)[0].split()

    def document(secret):
        return {
            "items": [
                {"data": {"url": secret}, "kind": "Secret"},
                {"data": {"build": value}, "kind": "ConfigMap"},
            ],
            "conn": {"sensitive": True, "value": secret},
            "Parameter": {"Name": "/prod/db/password", "Value": secret},
            "command": ["mysql", f"-p{secret}", "shop"],
            "headers": [["X-Api-Key", secret], ["X-Request-Id", value]],
            "session": session,
            "access_token": "timeout",
        }

    assert redact_data(document(value))[0] == document(MASK)
    assert redact_data(document(MASK)) == (document(MASK), ())


PIECES = [word for template in SECRET + CLEAN for word in expand(template, 0)[0].split()]
GLUE = ["", " ", "\n", "=", ":", ": ", '"', "'", ">", "</", "\\", "|", "  ", "{", " -> "]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(GLUE) | st.text(max_size=3), max_size=14))
def test_redacting_twice_changes_nothing(pieces):
    once = redact("".join(pieces)).text
    assert redact(once) == (once, ())
