"""An OpenAI-compatible server on loopback, which answers as a test tells it to."""

import json
import re
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


class LlmServer(ThreadingHTTPServer):
    """It chooses the sentences that hold the words in `picks`, unless told otherwise."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/v1"
        self.requests, self.headers = [], []
        self.picks = {}
        self.content, self.finish_reason = None, "stop"
        # (status, headers, body) for the next requests.
        self.raw_replies = []
        # While it is clear, a reply is a trickle of spaces.
        self.awake = Event()
        self.awake.set()

    @property
    def records(self):
        return [request["messages"][1]["content"] for request in self.requests]

    def completion(self, request):
        lines = re.findall(r"(?m)^\[(\d+)\] (.*)", request["messages"][1]["content"])
        chosen = {
            kind: [int(n) for n, line in lines if kind in self.picks and self.picks[kind] in line]
            for kind in request["response_format"]["json_schema"]["schema"]["required"]
        }
        content = json.dumps(chosen) if self.content is None else self.content
        return {"choices": [{"message": {"content": content}, "finish_reason": self.finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.headers.append(dict(self.headers))
        usual = (200, {}, server.completion(request))
        status, headers, body = server.raw_replies.pop(0) if server.raw_replies else usual
        self.send_response(status if self.path == "/v1/chat/completions" else 404)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            while not server.awake.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def llm_server():
    with LlmServer() as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.awake.set()
            server.shutdown()
