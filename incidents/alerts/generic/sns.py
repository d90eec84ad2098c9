"""Amazon SNS's envelope."""

import re
from typing import Any

from foundation.errors import Invalid

_CONFIRMATION = re.compile(r"https://sns\.[a-z0-9-]{1,40}\.amazonaws\.com(\.cn)?/\?[!-~]{1,2000}")
# Whoever has the last of these can end the subscription.
_UNKEPT = ("Signature", "SigningCertURL", "UnsubscribeURL")


def is_from_sns(body: Any) -> bool:
    return isinstance(body, dict) and "TopicArn" in body and "Type" in body


def confirmation_in(body: Any) -> str | None:
    """The address that starts a subscription. It is shown to an admin, and never fetched."""
    if not is_from_sns(body) or "SubscribeURL" not in body:
        return None
    url = body["SubscribeURL"]
    if not (isinstance(url, str) and _CONFIRMATION.fullmatch(url)):
        raise Invalid("must be an address of Amazon SNS", field="SubscribeURL")
    return url


def without_envelope_keys(body: Any) -> Any:
    return {k: v for k, v in body.items() if k not in _UNKEPT} if is_from_sns(body) else body
