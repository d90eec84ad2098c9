"""Which project a key belongs to: the first thing to check when recall comes back empty."""

from precedent_client import phrases, terminal
from precedent_client.server import Json, Server


def describe_project(project: Json) -> str:
    return f"{project['organisation']['name']} / {project['name']}"


def explain_empty(server: Server) -> None:
    project = describe_project(server.get("/api/v1/project/"))
    facts = phrases.counted(server.get("/list", limit=1)["count"], "fact")
    terminal.warn(f"This key belongs to {project}, which holds {facts}.")
