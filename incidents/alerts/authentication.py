"""Whether a request comes from the sender that holds a source's secret."""

import base64
import binascii
import hmac
from collections.abc import Mapping

from django.utils.crypto import constant_time_compare

from incidents.models import Sender

GRAFANA_SIGNATURE = "X-Grafana-Alerting-Signature"
# Grafana has no default name for this header; the operator enters this one.
GRAFANA_TIMESTAMP = "X-Grafana-Alerting-Timestamp"
PAGERDUTY_SIGNATURE = "X-PagerDuty-Signature"
SENTRY_SIGNATURE = "Sentry-Hook-Signature"
_MOST_CLOCK_DIFFERENCE = 300  # seconds


def is_authentic(
    sender: str, secret: str, headers: Mapping[str, str], body: bytes, now: float
) -> bool:
    if sender == Sender.PAGERDUTY:
        # There are several while a secret is being rotated.
        offered = headers.get(PAGERDUTY_SIGNATURE, "").split(",")
        expected = f"v1={_signature(secret, body)}"
        return any(constant_time_compare(each.strip(), expected) for each in offered)
    if sender == Sender.SENTRY and SENTRY_SIGNATURE in headers:
        return constant_time_compare(headers[SENTRY_SIGNATURE], _signature(secret, body))
    if sender == Sender.GRAFANA and GRAFANA_SIGNATURE in headers:
        if stamp := headers.get(GRAFANA_TIMESTAMP):
            is_number = stamp.isascii() and stamp.isdigit() and len(stamp) < 12
            if not is_number or abs(now - int(stamp)) > _MOST_CLOCK_DIFFERENCE:
                return False
            body = f"{stamp}:".encode() + body
        return constant_time_compare(headers[GRAFANA_SIGNATURE], _signature(secret, body))
    return constant_time_compare(_presented(headers.get("Authorization", "")), secret)


def _signature(secret: str, body: bytes) -> str:
    return hmac.digest(secret.encode(), body, "sha256").hex()


def _presented(authorization: str) -> bytes:
    """A bearer token, or the password of basic authentication under any user name."""
    scheme, _, credentials = authorization.partition(" ")
    presented = credentials.strip().encode(errors="replace")
    if scheme.lower() != "basic":
        return presented if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(presented).partition(b":")[2]
    except binascii.Error:
        return b""
