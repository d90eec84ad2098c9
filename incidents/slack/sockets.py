"""Socket Mode. The scheduler holds the connections: it is the one process that is never busy."""

import logging
import threading
import time
from contextlib import closing, suppress
from uuid import UUID

from celery.signals import beat_init
from django.db import Error, connection
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from foundation import broker
from foundation.encryption import unseal
from incidents.models import SlackApp
from incidents.slack.client import KEY_CHANGED, SlackFailure, failures_named
from incidents.slack.listeners import bolt_app
from incidents.slack.queries import SOCKET_STATE, apps_in_use

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 2
_STATE_SECONDS = 10
# Bolt reconnects by itself, but does not say why it cannot. After this long, we begin again.
_PATIENCE = 15
_WAITS = (1, 2, 5, 15, 30, 60)
_LOST = "The connection to Slack is down, and is being opened again."


class _Handler(SocketModeHandler):
    def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        try:
            super().handle(client, req)
        finally:
            connection.close()


class _Connection(threading.Thread):
    """Keeps one app connected. A Slack that stalls holds up only this thread."""

    def __init__(self, app: SlackApp) -> None:
        super().__init__(name="slack", daemon=True)
        self.app, self.stopping = app, threading.Event()
        self.problem = "Connecting to Slack…"
        self._failures = 0

    def run(self) -> None:
        while not self.stopping.is_set():
            asked = 0
            try:
                self._hold()
            except SlackFailure as failure:
                self.problem, asked = f"Socket Mode cannot connect. {failure}", failure.wait
            except Exception:
                logger.exception("Socket Mode failed")
                self.problem = _LOST
            self.stopping.wait(max(asked, _WAITS[min(self._failures, len(_WAITS) - 1)]))
            self._failures += 1

    def _hold(self) -> None:
        if not (token := unseal(self.app.sealed_app_token)):
            raise SlackFailure(KEY_CHANGED, retry=False)
        bolt = bolt_app(self.app)
        with failures_named():
            address = bolt.client.apps_connections_open(app_token=token)["url"]
        # Few threads, since each takes one of this process's database connections.
        with closing(_Handler(bolt, token, concurrency=8)) as handler:
            handler.client.wss_uri, handler.client.proxy = address, bolt.client.proxy
            handler.connect()
            seen = time.monotonic()
            while time.monotonic() - seen < _PATIENCE and not self.stopping.wait(0.2):
                if is_open := handler.client.is_connected():
                    seen, self._failures = time.monotonic(), 0
                self.problem = "" if is_open else _LOST


def _tokens(app: SlackApp) -> tuple[str, str]:
    return app.sealed_app_token, app.sealed_bot_token


class Sockets:
    def __init__(self) -> None:
        self._held: dict[UUID, _Connection] = {}

    def follow_apps(self) -> None:
        """Open, replace and close connections, so that they are those of the stored tokens."""
        wanted = {app.pk: app for app in apps_in_use().exclude(sealed_app_token="")}
        for pk, held in list(self._held.items()):
            if pk not in wanted or _tokens(wanted[pk]) != _tokens(held.app):
                self._held.pop(pk).stopping.set()
        for pk, app in wanted.items():
            if pk not in self._held:
                self._held[pk] = _Connection(app)
                self._held[pk].start()
            _publish(pk, self._held[pk].problem)

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].stopping.set()


def _publish(app_id: UUID, problem: str) -> None:
    broker.ask(lambda redis: redis.set(SOCKET_STATE.format(app_id), problem, ex=_STATE_SECONDS))


@beat_init.connect
def _start(**_: object) -> None:
    threading.Thread(target=_watch, name="sockets", daemon=True).start()


def _watch() -> None:
    sockets = Sockets()
    while True:
        with suppress(Error):  # While the database is down, the connections stay as they are.
            sockets.follow_apps()
        connection.close()
        time.sleep(SECONDS_BETWEEN_LOOKS)
