"""A receiver of notices on loopback. It needs no Django."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Chat(ThreadingHTTPServer):
    """A Slack-compatible webhook. It answers with `replies`, in turn, and then with "ok"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ChatHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/services/T1/B1/invented-path"
        self.texts, self.replies = [], []


class _ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.texts.append(json.loads(body)["text"])
        status, word, headers = (
            self.server.replies.pop(0) if self.server.replies else (200, "ok", {})
        )
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(word.encode())

    def log_message(self, *_):
        pass
