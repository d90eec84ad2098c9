import pytest

from precedent_client.redaction import MASK, PERSONAL, redact, redact_data

# The card schemes' published test numbers.
VISA, MASTERCARD, AMEX = "4111" + "1" * 12, "5555" * 3 + "4444", "37828" + "2246310005"

DETAILS = [
    ("email_address", "Ask «ann.o+ops@mail.example.co.uk»."),
    ("email_address", "From: Zoë <«zoë@example.com»>"),
    ("email_address", "«ann@example.com»: mailbox full"),
    ("email_address", "GET /users?email=«ann%40example.com»&page=2"),
    ("email_address", "[mail](mailto:«o'neil@example.com»)"),
    ("email_address", r'"to:\n«ann@example.com»"'),
    ("email_address", "ssh is down, tell «ann@example.com»"),
    ("phone_number", "Call «+44 20 7946 0958» first"),
    ("phone_number", "SMS to «+12025550143» failed"),
    ("phone_number", "«+49 (0)30 901820»"),
    ("phone_number", "She is on «(202) 555-0143»."),
    ("phone_number", "or «202-555-0143», after six"),
    ("phone_number", "Joignable au «06 39 98 12 34»"),
    ("phone_number", '{"phoneNumber": "«2025550143»"}'),
    ("card_number", f"Declined: «{VISA}»."),
    ("card_number", f"pan=«{MASTERCARD}»&exp=1231"),
    ("card_number", f"«{AMEX[:4]} {AMEX[4:10]} {AMEX[10:]}»"),
    ("card_number", "«4111 1111 1111 1111» 123"),
    ("card_number", "«5555-5555-5555-4444»"),
]
LOOKALIKES = [
    "git clone git@git.example.com:team/app.git",
    "ssh -i key.pem -p 2222 deploy@bastion.example.com",
    "scp dump.sql deploy@db.example.com:/tmp",
    "deploy@web.example.com:~$ uptime\n[deploy@web.example.com ~]$ id",
    "deploy@web.example.com: Permission denied (publickey).",
    "postgres://app@db.example.com/orders",
    "nginx@sha256:0a1b2c, lodash@4.17.21, @types/node@20.1.0-beta.rc, actions/checkout@v4.1.x",
    "postgresql@16-main.service, getty@tty1.service, logo@2x.png",
    "rabbit@mq-0.mq.svc.cluster.local hive/node1@EXAMPLE.COM aes256-gcm@openssh.com",
    "2031-01-05 10:00:00 +0100, 2031-01-05T10:00:00+01:00, 05.01.2031 10.00",
    "1767225600 1767225600123 1767225600123456 1767225600123456789",
    "10.202.255.100:5432, 203.255.113.1000, v10.202.555.1234, ports 8080 8443 9090",
    "+1767225600123 bytes, +12.3456789012 s, +1000000000",
    "order 202-555-0143-77, id=202-555-0143, 202 555 0143 rows, 555-0143",
    f"order_id={VISA} traceId: {MASTERCARD} 0.{VISA} req-{VISA} {VISA[:-1]}2",
    "9111111111111110 41111111-1111-1111-1111-111111111111",
    "mobile: 2031-01-05, phone=12",
]


@pytest.mark.parametrize(("kind", "marked"), DETAILS)
def test_a_detail_is_masked_only_when_its_kind_is_chosen(kind, marked):
    before, detail, after = marked.replace("»", "«").split("«")
    text = before + detail + after
    assert redact(text, [kind]) == (before + MASK + after, (kind,))
    assert redact(text, set(PERSONAL) - {kind}) == (text, ())
    assert redact(before + MASK + after, PERSONAL).kinds == ()


@pytest.mark.parametrize("text", LOOKALIKES)
def test_what_only_looks_personal_stays(text):
    assert redact(text, PERSONAL) == (text, ())


def test_details_are_masked_in_json():
    data = {
        "ann@example.com": ["wrote to bob@example.com"],
        "phone": 2025550143,
        "card": VISA,
        "order_id": VISA,
        "created": 1767225600,
    }
    clean, kinds = redact_data(data, PERSONAL)
    assert clean == {
        MASK: [f"wrote to {MASK}"],
        "phone": MASK,
        "card": MASK,
        "order_id": VISA,
        "created": 1767225600,
    }
    assert set(kinds) == set(PERSONAL)
    assert redact_data(data) == (data, ())
