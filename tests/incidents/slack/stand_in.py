"""A Slack on loopback: the Web API, response URLs and Socket Mode, written from Slack's docs."""

import json
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


class Refused(Exception):
    def __init__(self, error, status=200, retry_after=None):
        self.error, self.status, self.retry_after = error, status, retry_after


class StandIn:
    def __init__(self):
        # By each of their tokens, and by their id.
        self.workspaces = {}
        web = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        web.stand_in = self
        sockets = serve(self._hold, "127.0.0.1", 0, ping_interval=None, close_timeout=1)
        self.url = f"http://127.0.0.1:{web.server_port}"
        self.api_url = f"{self.url}/api/"
        self.socket_url = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}"
        for server in (web, sockets):
            threading.Thread(target=server.serve_forever, daemon=True).start()

    def _hold(self, socket):
        workspace = self.workspaces[dict(parse_qsl(urlsplit(socket.request.path).query))["ticket"]]
        socket.send(json.dumps({"type": "hello"}))
        workspace.sockets.append(socket)
        with suppress(ConnectionClosed):
            for frame in socket:
                workspace.acknowledgements.put(json.loads(frame))
        workspace.sockets.remove(socket)


@cache
def stand_in():
    """One for the test process. Each test makes a workspace of its own in it."""
    return StandIn()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = "json" in self.headers.get("Content-Type", "")
        sent = json.loads(raw or "{}") if is_json else dict(parse_qsl(raw))
        _, kind, *names = urlsplit(self.path).path.split("/")
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        workspace = self.server.stand_in.workspaces.get(token if kind == "api" else names[0])
        status, headers = 200, {}
        try:
            if workspace is None:
                raise Refused("invalid_auth")
            if kind == "api":
                reply = {"ok": True, **workspace.serve(names[0], token, sent)}
                headers["X-OAuth-Scopes"] = ",".join(workspace.scopes)
            else:
                reply = {"ok": True, **workspace.serve("response_url", names[1], sent)}
        except Refused as refusal:
            status, reply = refusal.status, {"ok": False, "error": refusal.error}
            headers |= {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
        body = b"<html>Bad gateway</html>" if status == 502 else json.dumps(reply).encode()
        with suppress(OSError):  # The caller of a stalled method may have gone.
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
