"""Timed requests, and the figures that are made of them."""

import http.client
import json
import time
from dataclasses import dataclass
from typing import Any

import numpy as np


class Caller:
    """One kept-alive connection. The standard library's client adds least to a timing."""

    def __init__(self, port: int, key: str) -> None:
        self.key = key
        self._port = port
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._last_used = time.monotonic()

    def send(self, method: str, path: str, body: object = None) -> tuple[int, bytes]:
        if time.monotonic() - self._last_used > 60:  # The server has closed it by now.
            self._connection.close()
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        self._connection.request(method, path, body and json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        content = response.read()
        self._last_used = time.monotonic()
        return response.status, content

    def post(self, path: str, body: dict[str, Any]) -> tuple[float, Any]:
        """Seconds until the reply was read and parsed, and the reply."""
        start = time.perf_counter()
        status, content = self.send("POST", path, body)
        reply = json.loads(content)
        seconds = time.perf_counter() - start
        if status >= 300 or reply.get("degraded"):
            raise SystemExit(f"{path} gave {status}: {str(reply)[:400]}")
        return seconds, reply

    def ask(self, path: str, queries: list[str], limit: int, **more: object) -> list[float]:
        return [self.post(path, {"query": query, "limit": limit, **more})[0] for query in queries]


def median_ms(seconds: list[float]) -> float:
    return float(np.median(seconds)) * 1000


def p95_ms(seconds: list[float]) -> float:
    return float(np.percentile(seconds, 95)) * 1000


@dataclass(frozen=True)
class Figure:
    """A measured value, held against another by a target for their ratio."""

    name: str
    value: float
    against: float
    most: float | None = None
    least: float | None = None

    @property
    def ratio(self) -> float:
        return self.value / self.against

    @property
    def is_met(self) -> bool:
        return (self.least or 0) <= self.ratio <= (self.most or np.inf)

    def __str__(self) -> str:
        target = f"≤ {self.most:g}" if self.most else f"≥ {self.least:g}" if self.least else ""
        verdict = "" if self.is_met else " **missed**"
        value, against = (f"{n:,.{1 if n < 1000 else 0}f}" for n in (self.value, self.against))
        return f"| {self.name} | {value} | {against} | {self.ratio:.3f} | {target}{verdict} |"


TABLE_HEAD = "| Measure | Precedent | Against | Ratio | Target |\n|---|--:|--:|--:|---|"
