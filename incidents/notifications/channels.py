"""Sends one message, to a Slack-compatible webhook or by e-mail."""

import json
import re
import smtplib
import socket
import ssl
from contextlib import closing, suppress
from html import escape
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from threading import Timer
from urllib.parse import SplitResult, urlsplit

from django.conf import settings
from django.core.mail import send_mail

from foundation.work.retries import Setback, may_pass, seconds_asked
from incidents.notifications.addresses import PrivateAddress, connect
from incidents.notifications.messages import Message, Section

TIMEOUT = 5  # seconds; the worker has other work waiting
# Seconds between tries: about six hours in all.
RETRY_WAITS = (10, 30, 120, 600, 1800, 3600, 4 * 3600)


class NotDelivered(Setback):
    """The text is shown to admins, so it never holds the address."""


def send_to_slack(url: str, message: Message) -> None:
    paragraphs = map(_marked_up, (message.lead, *message.more))
    body = {"text": "\n\n".join(paragraphs), "unfurl_links": False, "unfurl_media": False}
    try:
        _post(urlsplit(url), json.dumps(body).encode())
    except PrivateAddress as refusal:
        raise NotDelivered(f"Refused: {refusal}.", retry=False) from None
    except (OSError, HTTPException, UnicodeError) as error:
        raise _unreachable(error) from None


def _marked_up(part: Section) -> str:
    passages = [f"```\n{text}\n```" if is_code else text for text, is_code in part.passages]
    return "\n".join([f"*<{part.url}|{inert(part.heading)}>*", *map(inert, part.lines + passages)])


def send_by_email(address: str, message: Message) -> None:
    if not settings.EMAIL_HOST:
        raise NotDelivered("No mail server is set up (PRECEDENT_SMTP_HOST).", retry=False)
    paragraphs = [
        "\n".join([part.heading, *part.lines, *(each.text for each in part.passages), part.url])
        for part in (message.lead, *message.more)
    ]
    try:
        send_mail(f"[Precedent] {message.lead.heading}", "\n\n".join(paragraphs), None, [address])
    except smtplib.SMTPRecipientsRefused as refusal:
        raise _mail_refused(min(code for code, _ in refusal.recipients.values())) from None
    except smtplib.SMTPResponseException as refusal:
        raise _mail_refused(refusal.smtp_code) from None
    except OSError as error:
        raise _unreachable(error) from None


def inert(text: str) -> str:
    """Stored text may mention nobody and disguise no link, in Slack or in its Markdown cousins."""
    # An @ inside a word, as in `ssh root@db-1`, is no mention, and must be copied as it is.
    return re.sub(r"((?<![^\W_])@(?=\w)|\](?=\())", "\\1\u200b", escape(text, quote=False))


def _post(url: SplitResult, body: bytes) -> None:
    """No proxy and no redirect: either would lead somewhere that was not checked."""
    host, secure = url.hostname or "", url.scheme == "https"
    http = (HTTPSConnection if secure else HTTPConnection)(
        host, url.port or (443 if secure else 80)
    )
    plain = connect(host, http.port, settings.PRIVATE_DESTINATIONS, TIMEOUT)
    # A timeout counts between bytes. This ends a receiver that answers a byte at a time.
    with plain, plain.dup() as handle, closing(http):
        deadline = Timer(2 * TIMEOUT, _hang_up, [handle])
        deadline.start()
        try:
            tls = ssl.create_default_context() if secure else None
            http.sock = tls.wrap_socket(plain, server_hostname=host) if tls else plain
            target = (url.path or "/") + (f"?{url.query}" if url.query else "")
            http.request("POST", target, body, {"Content-Type": "application/json"})
            with http.getresponse() as response:
                _check(response)
        finally:
            deadline.cancel()


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _check(response: HTTPResponse) -> None:
    status = response.status
    if 200 <= status < 300:
        return
    # Slack answers with one word, such as channel_not_found. Anything else is not ours to show.
    word = re.fullmatch(rb"[a-z_]{1,40}", response.read(41))
    raise NotDelivered(
        f"The receiver answered {status}{f' {word[0].decode()}' if word else ''}.",
        retry=may_pass(status),
        wait=seconds_asked(response.getheader("Retry-After", "")),
    )


def _unreachable(error: Exception) -> NotDelivered:
    return NotDelivered(f"The connection failed ({type(error).__name__}).", retry=True)


def _mail_refused(code: int) -> NotDelivered:
    return NotDelivered(f"The mail server answered {code}.", retry=code < 500)
