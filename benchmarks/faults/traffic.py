"""Writers and readers that keep going through a fault, and remember what they were told."""

import threading
import uuid
from collections import Counter

import httpx


class Traffic:
    """A write is sent again, with its Idempotency-Key, until it is acknowledged.

    Each one files an incident without an external id, so nothing but that key stops a repeat
    from making a second incident.
    """

    def __init__(self, server, key, writers=3, readers=2, pause=0.2):
        self.server, self.key, self.pause = server, key, pause
        self.acknowledged = []
        self.not_found = []
        self.answered = []
        self.replies = Counter()
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=[action], daemon=True)
            for action in [self._write] * writers + [self._read] * readers
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, action):
        with self.server.client(self.key) as api:
            while not self._stopping.wait(self.pause):
                action(api)

    def _send(self, api, path, body, headers=None):
        """The reply's body if it succeeded."""
        try:
            reply = api.post(path, json=body, headers=headers)
        except httpx.TransportError:
            self.replies["no reply"] += 1
            return None
        self.replies[reply.status_code] += 1
        return reply.json() if reply.is_success else None

    def _write(self, api):
        name = "".join(chr(ord("a") + int(digit, 16)) for digit in uuid.uuid4().hex[:14])
        incident = {"title": name, "text": f"Fix: restarted the invented consumer {name}."}
        while not self._send(api, "/api/v1/incidents/", incident, {"Idempotency-Key": name}):
            if self._stopping.wait(self.pause):
                return
        self.acknowledged.append(name)

    def _read(self, api):
        if self.acknowledged:
            name = self.acknowledged[-1]
            found = self._send(api, "/search", {"query": name, "limit": 50})
            if found:
                is_there = any(name in hit["memory"] for hit in found["results"])
                (self.answered if is_there else self.not_found).append(name)
