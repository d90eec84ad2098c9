"""Calls to Slack. None is tried again here: a failure says whether its job should be."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from django.conf import settings
from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web import SlackResponse

from foundation.encryption import unseal
from foundation.work.retries import Setback, may_pass, seconds_asked
from incidents.models import SlackApp
from incidents.slack.blocks import Post

Json = dict[str, Any]

TIMEOUT = 5  # seconds
PAGE = 200  # as Slack advises
KEY_CHANGED = "The server's secret key changed; enter the Slack tokens again."
_PASSING = (
    "ratelimited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
_NOT_FOR_BOTS = ("not_allowed_token_type", "missing_scope")
_INVITE = "Precedent is not in that channel. Type /invite @Precedent there."
_NEW_TOKEN = "The token is wrong or was revoked."
_ADVICE = {
    **dict.fromkeys(["not_in_channel", "channel_not_found"], _INVITE),
    **dict.fromkeys(["invalid_auth", "token_revoked", "account_inactive"], _NEW_TOKEN),
    "missing_scope": "The app lacks a scope; make it again from the manifest.",
    "thread_not_found": "The thread has been deleted.",
}
_QUIET = {"unfurl_links": False, "unfurl_media": False, "parse": "none"}


class SlackFailure(Setback):
    """Its text is shown to people, so it holds nothing of Slack's but the word for the error."""

    def __init__(self, reason: str, *, retry: bool, wait: int = 0, error: str = "") -> None:
        super().__init__(reason, retry=retry, wait=wait)
        self.error = error


def _refusal(status: int, said: object, headers: Json) -> SlackFailure:
    error = said if isinstance(said, str) and re.fullmatch(r"[a-z_]{1,60}", said) else ""
    asked = next(
        (str(value) for name, value in headers.items() if name.lower() == "retry-after"), ""
    )
    return SlackFailure(
        f"Slack answered {error or status}. {_ADVICE.get(error, '')}".strip(),
        retry=may_pass(status) or error in _PASSING,
        wait=seconds_asked(asked),
        error=error,
    )


@contextmanager
def failures_named() -> Iterator[None]:
    try:
        yield
    except SlackApiError as refusal:
        said = refusal.response
        error = said.data.get("error") if isinstance(said.data, dict) else ""
        raise _refusal(said.status_code, error, said.headers) from None
    except (OSError, HTTPException, SlackClientError) as error:
        reason = f"Slack could not be reached ({type(error).__name__})."
        raise SlackFailure(reason, retry=True) from None


def web_client(token: str | None) -> WebClient:
    web = WebClient(token, settings.SLACK_API_URL, TIMEOUT, retry_handlers=[])
    # The SDK reads HTTPS_PROXY, but not NO_PROXY.
    if web.proxy and proxy_bypass(urlsplit(settings.SLACK_API_URL).hostname or ""):
        web.proxy = None
    return web


def _is_slacks(address: str) -> bool:
    """A response_url is on the API's host or beneath it, as hooks.slack.com is."""
    api = urlsplit(settings.SLACK_API_URL)
    host = rf"([a-z]+\.)?{re.escape(api.netloc)}"
    return bool(re.fullmatch(rf"{api.scheme}://{host}/[!-~]*", address))


def _pages(ask: Callable[..., SlackResponse], key: str) -> Iterator[Json]:
    """A short page is not the end; only a blank cursor is."""
    cursor = None
    while True:
        page = ask(limit=PAGE, cursor=cursor)
        yield from page[key]
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            return


class Slack:
    """One app's calls, for the length of one job or request."""

    def __init__(self, app: SlackApp) -> None:
        self.app = app
        self._users: dict[str, Json] = {}

    @property
    def _web(self) -> WebClient:
        if token := unseal(self.app.sealed_bot_token):
            return web_client(token)
        raise SlackFailure(KEY_CHANGED, retry=False)

    @failures_named()
    def channel(self, channel: str) -> Json:
        return dict(self._web.conversations_info(channel=channel)["channel"] or {})

    @failures_named()
    def public_channel_named(self, name: str) -> str | None:
        """Among those that the app is in."""
        ask = partial(self._web.users_conversations, types="public_channel", exclude_archived=True)
        return next((each["id"] for each in _pages(ask, "channels") if each["name"] == name), None)

    def user(self, user: str) -> Json:
        """Empty for one whom Slack will not name, such as some outsiders."""
        if user not in self._users:
            try:
                with failures_named():
                    self._users[user] = dict(self._web.users_info(user=user)["user"])
            except SlackFailure as failure:
                if failure.retry:
                    raise
                self._users[user] = {}
        return self._users[user]

    def name_of(self, user: str) -> str:
        found = self.user(user)
        return str(found.get("real_name") or found.get("name") or "someone")

    def thread(self, channel: str, ts: str) -> list[Json]:
        try:
            return self._thread(self._web, channel, ts)
        except SlackFailure as failure:
            if failure.error in _NOT_FOR_BOTS and (token := unseal(self.app.sealed_user_token)):
                return self._thread(web_client(token), channel, ts)
            raise

    @failures_named()
    def _thread(self, web: WebClient, channel: str, ts: str) -> list[Json]:
        messages = _pages(partial(web.conversations_replies, channel=channel, ts=ts), "messages")
        # The first message may open every page.
        return sorted({each["ts"]: each for each in messages}.values(), key=lambda m: m["ts"])

    @failures_named()
    def permalink(self, channel: str, ts: str) -> str:
        return str(self._web.chat_getPermalink(channel=channel, message_ts=ts)["permalink"])

    @failures_named()
    def post(self, channel: str, post: Post, thread: str = "") -> str:
        body = {"channel": channel, "thread_ts": thread or None, **post.model_dump(), **_QUIET}
        return str(self._web.chat_postMessage(**body)["ts"])

    @failures_named()
    def rewrite(self, channel: str, ts: str, post: Post) -> None:
        self._web.chat_update(channel=channel, ts=ts, parse="none", **post.model_dump())

    @failures_named()
    def whisper(self, channel: str, user: str, post: Post, thread: str = "") -> None:
        """Only that user sees it. The app must be in the channel."""
        self._web.chat_postEphemeral(
            channel=channel, user=user, thread_ts=thread or None, parse="none", **post.model_dump()
        )

    @failures_named()
    def respond(self, response_url: str, post: Post) -> None:
        """Only the user who acted sees it, in any conversation."""
        if not _is_slacks(response_url):
            raise SlackFailure("The address to reply to is not Slack's.", retry=False)
        hook = WebhookClient(response_url, TIMEOUT, retry_handlers=[])
        hook.proxy = self._web.proxy
        said = hook.send(
            response_type="ephemeral",
            replace_original=False,
            unfurl_links=False,
            unfurl_media=False,
            **post.model_dump(),
        )
        if said.status_code != 200:
            raise _refusal(said.status_code, said.body, said.headers)

    @failures_named()
    def open_view(self, trigger_id: str, view: Json) -> str:
        return str(self._web.views_open(trigger_id=trigger_id, view=view)["view"]["id"])

    @failures_named()
    def update_view(self, view_id: str, view: Json) -> None:
        self._web.views_update(view_id=view_id, view=view)
