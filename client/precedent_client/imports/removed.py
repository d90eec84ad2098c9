"""Archives the runbooks whose files a folder no longer has."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from precedent_client.imports.parcels import web_address
from precedent_client.imports.paths import root_of
from precedent_client.phrases import FILE_IS_GONE
from precedent_client.server import Json, Server

_RUNBOOKS = "/api/v1/runbooks/"


def without_file(server: Server, paths: list[Path], source_url: str) -> list[Json]:
    """Known by their addresses, so that another repository's runbooks are never taken."""
    folders = [path.resolve() for path in paths if path.is_dir()]
    places = []
    for folder in folders:
        root = root_of(folder, from_checkout=not source_url)
        if base := source_url.rstrip("/") or web_address(root):
            inside = "".join(f"{quote(part)}/" for part in folder.relative_to(root).parts)
            places.append((f"{base}/{inside}", folder))
    gone = []
    for runbook in server.every(_RUNBOOKS) if places else ():
        files = list(_files_of(runbook, places))
        if files and not any(file.exists() for file in files):
            gone.append(runbook)
    return gone


def _files_of(runbook: Json, places: list[tuple[str, Path]]) -> Iterator[Path]:
    for address, folder in places:
        if runbook["source_name"] and runbook["source_url"].startswith(address):
            yield folder / unquote(runbook["source_url"].removeprefix(address))


def archive(server: Server, runbook: Json) -> None:
    server.post(f"{_RUNBOOKS}{runbook['id']}/archive/", {"reason": FILE_IS_GONE})
