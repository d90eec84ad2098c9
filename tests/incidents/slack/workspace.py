"""One invented workspace in the stand-in: its state, its Web API, and what people do in it."""

import hmac
import json
import queue
import secrets
import time
from collections import defaultdict
from itertools import count
from urllib.parse import urlencode

from tests.incidents.slack.limits import faults_in_message, faults_in_view
from tests.incidents.slack.stand_in import Refused, stand_in

SCOPES = (
    "app_mentions:read commands chat:write channels:read groups:read channels:history "
    "groups:history users:read"
)


def _id(letter):
    return letter + secrets.token_hex(5).upper()


def words_in(shown):
    """What a person reads in a message or a view."""
    lines = []
    for block in shown["blocks"]:
        if block["type"] == "rich_text":
            parts = block["elements"][0]["elements"]
            lines.append("".join(each.get("text") or each["url"] for each in parts))
        elif block["type"] == "context":
            lines.append(block["elements"][0]["text"])
        elif "hint" in block:
            lines.append(f"{block['label']['text']}? {block['hint']['text']}")
    return "\n".join(lines)


def buttons_in(shown):
    rows = [block for block in shown["blocks"] if block["type"] == "actions"]
    return [button for row in rows for button in row["elements"]]


def button_in(shown, text):
    return next(each for each in buttons_in(shown) if each["text"]["text"] == text)


def values_in(view):
    inputs = [block for block in view["blocks"] if block["type"] == "input"]
    return {block["block_id"]: block["element"].get("initial_value", "") for block in inputs}


class Workspace:
    def __init__(self, name="Acme Chat"):
        self.id, self.name = _id("T"), name
        self.bot_id, self.bot_user = _id("B"), _id("U")
        self.bot_token, self.app_token, self.user_token = map(self.new_token, "bau")
        self.signing_secret, self.scopes = secrets.token_hex(16), SCOPES.split()
        stand_in().workspaces[self.id] = self
        self.channels, self.users, self.views = {}, {}, {}
        self.messages, self.private = defaultdict(list), defaultdict(list)
        self.calls, self.faults, self.sockets = [], [], []
        self.acknowledgements = queue.Queue()
        # However many are asked for. Slack too may send fewer.
        self.page_size = 3
        self.bots_read_threads = True
        # `send(envelope type, payload, retry)` gives the acknowledgement. See `over_http`.
        self.send = self.over_socket
        self._mishaps, self._triggers, self._response_urls = defaultdict(list), {}, {}
        self._clock = count(int(time.time()) - 3600)

    def new_token(self, kind):
        prefix = {"b": "xoxb", "a": "xapp", "u": "xoxp"}[kind]
        token = f"{prefix}-1-{secrets.token_hex(16)}"
        stand_in().workspaces[token] = self
        return token

    def revoke(self, token):
        del stand_in().workspaces[token]

    def add_channel(self, name, **flags):
        usual = {"is_member": True, "is_private": False, "is_ext_shared": False}
        channel = {"id": _id("C"), "name": name, **usual, **flags}
        self.channels[channel["id"]] = channel
        return channel["id"]

    def add_user(self, name):
        user = {"id": _id("U"), "name": name.split()[0].lower(), "real_name": name}
        self.users[user["id"]] = user
        return user["id"]

    def say(self, channel, user, text, thread=None, **fields):
        message = {"type": "message", "ts": f"{next(self._clock)}.000100", "text": text, **fields}
        message |= {"user": user} if user else {}
        message |= {"thread_ts": thread["ts"]} if thread else {}
        self.messages[channel].append(message)
        return message

    def edit(self, message, text):
        message |= {"text": text, "edited": {"ts": f"{next(self._clock)}.000100"}}

    def posted(self, channel):
        return [each for each in self.messages[channel] if each.get("bot_id") == self.bot_id]

    # Mishaps, each for one call of a method, after those that are `passed`.

    def refuse(self, method, error, status=200, retry_after=None, passed=0, times=1):
        self._mishaps[method] += [None] * passed + [Refused(error, status, retry_after)] * times

    def stall(self, method, until):
        self._mishaps[method].append(until)

    # The Web API

    def serve(self, method, token, sent):
        self.calls.append(method)
        mishap = self._mishaps[method].pop(0) if self._mishaps[method] else None
        if isinstance(mishap, Refused):
            raise mishap
        if mishap:
            mishap.wait(30)
            raise Refused("request_timeout")
        if token.startswith("xapp") != (method == "apps.connections.open"):
            raise Refused("not_allowed_token_type")
        return getattr(self, "_" + method.replace(".", "_").lower())(token, sent) or {}

    def _auth_test(self, token, sent):
        bot = {"bot_id": self.bot_id, "user_id": self.bot_user} if "xoxb" in token else {}
        return {"team": self.name, "team_id": self.id, **bot}

    def _apps_connections_open(self, token, sent):
        return {"url": f"{stand_in().socket_url}/link/?ticket={self.id}"}

    def _channel(self, sent, joined=True):
        channel = self.channels.get(sent["channel"])
        if not channel or (channel["is_private"] and not channel["is_member"]):
            raise Refused("channel_not_found")
        if joined and not channel["is_member"]:
            raise Refused("not_in_channel")
        return channel["id"]

    def _page(self, name, items, sent, first=()):
        start = int(sent.get("cursor") or 0)
        end = start + min(self.page_size, int(sent["limit"]))
        more = {"next_cursor": str(end) if end < len(items) else ""}
        return {name: [*first, *items[start:end]], "response_metadata": more}

    def _conversations_info(self, token, sent):
        return {"channel": self.channels[self._channel(sent, joined=False)]}

    def _users_conversations(self, token, sent):
        kinds = {"public_channel": False, "private_channel": True}
        wanted = {kinds[kind] for kind in sent["types"].split(",")}
        joined = [c for c in self.channels.values() if c["is_member"] and c["is_private"] in wanted]
        return self._page("channels", joined, sent)

    def _message(self, channel, ts, error):
        for message in self.messages[channel]:
            if message["ts"] == ts:
                return message
        raise Refused(error)

    def _conversations_replies(self, token, sent):
        if token.startswith("xoxb") and not self.bots_read_threads:
            raise Refused("not_allowed_token_type")
        channel = self._channel(sent)
        first = self._message(channel, sent["ts"], "thread_not_found")
        replies = [each for each in self.messages[channel] if each.get("thread_ts") == sent["ts"]]
        return self._page("messages", replies, sent, [first])

    def _users_info(self, token, sent):
        if sent["user"] not in self.users:
            raise Refused("user_not_found")
        return {"user": self.users[sent["user"]]}

    def _chat_getpermalink(self, token, sent):
        return {"permalink": self.link_to(sent["channel"], sent["message_ts"])}

    def link_to(self, channel, ts):
        return f"https://chat.example.com/archives/{channel}/p{ts.replace('.', '')}"

    def _checked(self, faults):
        if found := list(faults):
            self.faults += found
            raise Refused("invalid_blocks")

    def _chat_postmessage(self, token, sent):
        channel = self._channel(sent)
        self._checked(faults_in_message(sent))
        thread = {"ts": sent["thread_ts"]} if sent.get("thread_ts") else None
        fields = {"bot_id": self.bot_id, "blocks": sent["blocks"]}
        return {"ts": self.say(channel, self.bot_user, sent["text"], thread, **fields)["ts"]}

    def _chat_update(self, token, sent):
        message = self._message(self._channel(sent), sent["ts"], "message_not_found")
        self._checked(faults_in_message(sent))
        message |= {"text": sent["text"], "blocks": sent["blocks"]}

    def _chat_postephemeral(self, token, sent):
        self._channel(sent)
        self._checked(faults_in_message(sent))
        self.private[sent["user"]].append(sent)

    def _response_url(self, name, sent):
        assert sent["response_type"] == "ephemeral" and sent["replace_original"] is False
        self._checked(faults_in_message(sent))
        self.private[self._response_urls[name]].append(sent)

    def _views_open(self, token, sent):
        user, issued = self._triggers.pop(sent["trigger_id"], (None, 0))
        if time.monotonic() - issued > 3:
            raise Refused("expired_trigger_id")
        return self._show(user, _id("V"), sent["view"])

    def _views_update(self, token, sent):
        for user, view in self.views.items():
            if view["id"] == sent["view_id"]:
                return self._show(user, view["id"], sent["view"])
        raise Refused("not_found")

    def _show(self, user, view_id, view):
        self._checked(faults_in_view(view))
        self.views[user] = view | {"id": view_id, "hash": secrets.token_hex(4)}
        return {"view": self.views[user]}

    # What people do. Each gives the payload, which `send` can deliver again.

    def _interaction(self, user):
        name = secrets.token_hex(8)
        self._triggers[name], self._response_urls[name] = (user, time.monotonic()), user
        return {"trigger_id": name, "response_url": f"{stand_in().url}/respond/{self.id}/{name}"}

    def _deliver(self, kind, payload):
        self.last = (kind, payload)
        return self.send(kind, payload)

    def repeat(self):
        return self.send(*self.last, retry=1)

    def command(self, user, channel, text, **fields):
        payload = {"command": "/precedent", "text": text, "team_id": self.id}
        payload |= {"user_id": user, "channel_id": channel, **self._interaction(user), **fields}
        return self._deliver("slash_commands", payload)

    def mention(self, user, channel, text, thread=None):
        message = self.say(channel, user, f"<@{self.bot_user}> {text}".strip(), thread)
        event = message | {"type": "app_mention", "channel": channel}
        outer = {"type": "event_callback", "team_id": self.id, "event_id": _id("Ev")}
        self._deliver("events_api", outer | {"event": event})
        return message

    def _act(self, user, channel, message, **fields):
        payload = {"team": {"id": self.id}, "user": {"id": user}, "channel": {"id": channel}}
        # A private message is not sent back.
        payload |= {"message": message} if "ts" in message else {}
        return self._deliver("interactive", payload | self._interaction(user) | fields)

    def shortcut(self, user, channel, message, callback_id):
        return self._act(user, channel, message, type="message_action", callback_id=callback_id)

    def press(self, user, channel, message, text):
        action = button_in(message, text) | {"block_id": "any"}
        return self._act(user, channel, message, type="block_actions", actions=[action])

    def submit(self, user, **typed):
        view = self.views[user]
        assert typed.keys() <= values_in(view).keys()
        boxes = values_in(view) | typed
        state = {"values": {name: {"text": {"value": v or None}} for name, v in boxes.items()}}
        payload = {"type": "view_submission", "team": {"id": self.id}, "user": {"id": user}}
        said = self._deliver("interactive", payload | {"view": view | {"state": state}})
        if self.views[user]["hash"] == view["hash"]:
            self._show(user, view["id"], said["view"])

    # The two ways to the app

    def over_socket(self, kind, payload, retry=0):
        envelope = {"envelope_id": secrets.token_hex(8), "type": kind, "payload": payload}
        self.sockets[-1].send(json.dumps(envelope | {"retry_attempt": retry}))
        said = self.acknowledgements.get(timeout=30)
        assert said["envelope_id"] == envelope["envelope_id"]
        return said.get("payload")

    def signed(self, kind, payload, retry=0, secret=None, age=0):
        """The body, its type and the headers of a request over HTTP."""
        body, media_type = json.dumps(payload), "application/json"
        if kind != "events_api":
            body = urlencode(payload if kind == "slash_commands" else {"payload": body})
            media_type = "application/x-www-form-urlencoded"
        stamp, key = str(int(time.time()) - age), (secret or self.signing_secret).encode()
        signature = hmac.new(key, f"v0:{stamp}:{body}".encode(), "sha256").hexdigest()
        headers = {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={signature}"}
        return body, media_type, headers | ({"X-Slack-Retry-Num": str(retry)} if retry else {})

    def over_http(self, post):
        """`post(body, media type, headers)` gives a response."""

        def send(kind, payload, retry=0):
            response = post(*self.signed(kind, payload, retry))
            assert response.status_code == 200, response.content
            return response.json() if response.content else None

        self.send = send
