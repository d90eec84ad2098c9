"""A Slack export: lists of channels and people, and for each channel a folder of days."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from incidents.imports.readers.limits import Limits, Unreadable
from incidents.imports.readers.records import Reading
from incidents.imports.readers.slack.conversations import Channel, messages_in, read_channel
from incidents.imports.readers.tables.objects import load_json
from incidents.imports.readers.text import TextFile
from precedent_client.encoding import encoding_of
from precedent_client.imports import slack_files

Files = Mapping[str, Callable[[], bytes]]

_PEOPLE = ("users.json", "org_users.json")
_PRIVATE = ("groups.json", "dms.json", "mpims.json")
_IS_PRIVATE = (
    "It is a private channel or direct messages, which every member of the project could then "
    "read. To file it all the same, import its folder by itself."
)


@dataclass
class SlackExport:
    """Whatever among a zip's files belongs to an export. It may be only a channel's folder."""

    files: Files
    limits: Limits
    _lists: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    @cached_property
    def channels(self) -> dict[PurePosixPath, list[str]]:
        """Each folder with its days. Other files are named for a day too, so a few are opened."""
        folders = defaultdict(list)
        for path in self.files:
            if slack_files.DAY.fullmatch((place := PurePosixPath(path)).name):
                folders[place.parent].append(path)
        return {f: days for f, days in folders.items() if any(map(self._holds_messages, days[:3]))}

    @property
    def other_files(self) -> Files:
        days = {path for paths in self.channels.values() for path in paths}
        roots = {folder.parent for folder in self.channels}

        def is_list(path: PurePosixPath) -> bool:
            return path.parent in roots and bool(slack_files.LIST.fullmatch(path.name))

        others = (path for path in self.files if path not in days)
        return {path: self.files[path] for path in others if not is_list(PurePosixPath(path))}

    def read(self, folder: PurePosixPath, upload: str) -> Iterator[Reading]:
        name = folder.name or upload.removesuffix(".zip")
        private = self._listed(folder.parent, _PRIVATE)
        if any(name in (each.get("name"), each.get("id")) for each in private):
            yield Reading("slack", remark=_IS_PRIVATE)
            return
        public = self._listed(folder.parent, ("channels.json",))
        listed = next((each for each in public if each.get("name") == name), {})
        people = {
            str(each.get("id")): each.get("real_name") or each.get("name") or ""
            for each in self._listed(folder.parent, _PEOPLE)
        }
        channel = Channel(name, listed.get("id", ""), people)
        yield read_channel([m for day in self.channels[folder] for m in self._day(day)], channel)

    def _day(self, path: str) -> list[dict[str, Any]]:
        if (messages := messages_in(value := self._load(path))) is None and value != []:
            raise Unreadable(f"{PurePosixPath(path).name} is not a list of Slack messages.")
        return messages or []

    def _holds_messages(self, path: str) -> bool:
        with suppress(Unreadable):
            return bool(messages_in(self._load(path)))
        return False

    def _listed(self, root: PurePosixPath, names: tuple[str, ...]) -> list[dict[str, Any]]:
        paths = [path for name in names if (path := str(root / name)) in self.files]
        for path in set(paths) - self._lists.keys():
            value = self._load(path)
            if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
                raise Unreadable(f"The export's {PurePosixPath(path).name} is not a list.")
            self._lists[path] = value
        return [each for path in paths for each in self._lists[path]]

    def _load(self, path: str) -> Any:
        try:
            data = self.files[path]()
            text = TextFile(data, encoding_of(data)).open().read()
            return load_json(text.lstrip("\ufeff"), self.limits)
        except Unreadable as error:
            raise Unreadable(f"{PurePosixPath(path).name}: {error}") from None
