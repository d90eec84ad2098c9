"""Where the web server listens, and the names that it answers to."""

import errno
import http.client
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil

from precedent.stack.console import StackError

# Addresses that mean "every interface", and the loopback address that reaches each.
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    def default_url(self) -> str:
        host = socket.gethostname() if self.host in EVERYWHERE else self.host
        return f"http://{_bracketed(host)}:{self.port}"

    def host_names(self) -> list[str]:
        if self.host not in EVERYWHERE:
            return [_bracketed(self.host)]
        addresses = [
            _bracketed(entry.address.partition("%")[0])
            for entries in psutil.net_if_addrs().values()
            for entry in entries
            if entry.family in (socket.AF_INET, socket.AF_INET6)
        ]
        return [socket.gethostname(), *addresses]

    def require_free(self) -> None:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server((self.host, self.port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise StackError(
                    f"Port {self.port} is already in use. "
                    "Stop what is using it, or choose another with --port."
                ) from error
            raise StackError(
                f"Cannot listen on {self.host} port {self.port}: {error.strerror}."
            ) from error

    def answers(self) -> bool:
        host = EVERYWHERE.get(self.host, self.host)
        connection = http.client.HTTPConnection(host, self.port, timeout=30)
        try:
            connection.request("GET", "/healthz")
            connection.getresponse().read()
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()
        return True


def checked_public_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.path.strip("/") or parts.query or parts.fragment:
        raise StackError(
            f"The public URL must look like https://precedent.example.com, with no path; got {url}"
        )
    return f"{parts.scheme}://{parts.netloc}"


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
