"""The local broker. It saves nothing: PostgreSQL knows what work is pending."""

import socket

from precedent.stack.folder import DataFolder
from precedent.stack.programs import program
from precedent.stack.supervisor import Service

SOCKET = "valkey.sock"


def broker_url(folder: DataFolder) -> str:
    return f"unix://{_socket_path(folder)}"


def service(folder: DataFolder) -> Service:
    return Service(
        "broker",
        [
            *(program("valkey-server"), "--port", "0", "--unixsocket", SOCKET),
            *("--unixsocketperm", "700", "--save", "", "--loglevel", "warning"),
        ],
        # Valkey refuses to start under a locale that the system lacks.
        {"cwd": folder.run, "env": {"LC_ALL": "C"}},
        log=folder.logs / "valkey.log",
        is_ready=lambda: _answers(folder),
    )


def _socket_path(folder: DataFolder) -> str:
    return str(folder.short_path() / folder.run.name / SOCKET)


def _answers(folder: DataFolder) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(_socket_path(folder)) == 0
