"""Runs a command in a network namespace that has only loopback, and sees what tried to get out.

The kernel counts each connection or packet that has no route, and every name that is looked up
comes to a resolver on the loopback. So native code and child processes are seen too.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

UNSHARE = ["unshare", "--user", "--map-root-user", "--net", "--mount", "--uts"]
USER = os.geteuid() or 65534
# The machine's own name is not among the hosts, so that looking it up is seen.
FILES = {
    "/etc/resolv.conf": "nameserver 127.0.0.1\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n",
}
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
NO_SUCH_NAME = b"\x81\x83"
# A name and an address that are reserved, and so are nobody's.
CONTROL = """
import contextlib, socket
with contextlib.suppress(OSError):
    socket.getaddrinfo("control.invalid.", 443)
socket.socket().connect_ex(("192.0.2.1", 443))
"""


def _as_user(user):
    """PostgreSQL refuses to run as root, and the namespace has no second user to hand it to."""
    return ["unshare", "--user", f"--map-user={user}", f"--map-group={user}"]


@cache
def why_unavailable():
    mounting = ["sh", "-ec", 'mount --bind /etc/hosts /etc/hosts; "$@"', "-"]
    trial = [*UNSHARE, *mounting, *_as_user(USER), "true"]
    try:
        done = subprocess.run(trial, capture_output=True, text=True)
    except FileNotFoundError:
        return "This system has no `unshare`."
    return f"Namespaces are unavailable: {done.stderr.strip()}" if done.returncode else ""


def run_sealed(command, environment):
    """What was seen during the command, and then during a control that does try to get out."""
    watcher = [*UNSHARE, sys.executable, "-P", "-m", __name__, str(USER), *map(str, command)]
    done = subprocess.run(watcher, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-6000:]
    return json.loads(done.stdout)


def _seal():
    is_up = [name for name, interface in psutil.net_if_stats().items() if interface.isup]
    assert not is_up, "This is not a new network namespace."
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    socket.sethostname("sealed")
    with tempfile.TemporaryDirectory() as folder:
        for path, text in FILES.items():
            (ours := Path(folder, Path(path).name)).write_text(text)
            subprocess.run(["mount", "--bind", ours, path], check=True)
    if Path("/var/run/nscd").exists():  # It would look names up for us, outside.
        subprocess.run(["mount", "-t", "tmpfs", "none", "/var/run/nscd"], check=True)


def _record_questions(resolver, names):
    while True:
        question, asker = resolver.recvfrom(4096)
        labels, place = [], 12
        while length := question[place]:
            labels.append(question[place + 1 : (place := place + 1 + length)].decode())
        names.add(".".join(labels))
        resolver.sendto(question[:2] + NO_SUCH_NAME + question[4:], asker)


def _unrouted():
    names, counts = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    total = int(counts[names.index("OutNoRoutes")])
    with suppress(FileNotFoundError):  # A kernel without IPv6.
        words = Path("/proc/net/snmp6").read_text().split()
        total += int(words[words.index("Ip6OutNoRoutes") + 1])
    return total


def _watch(user, *command):
    _seal()
    names = set()
    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind(("127.0.0.1", 53))
    threading.Thread(target=_record_questions, args=[resolver, names], daemon=True).start()

    def seen_during(*command):
        names.clear()
        before = _unrouted()
        subprocess.run([*_as_user(user), *command], stdout=sys.stderr, check=True)
        return {"looked_up": sorted(names), "connections": _unrouted() - before}

    seen = seen_during(*command)
    print(json.dumps([seen, seen_during(sys.executable, "-c", CONTROL)]))


if __name__ == "__main__":
    _watch(*sys.argv[1:])
