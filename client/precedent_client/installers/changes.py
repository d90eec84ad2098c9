"""From edits to changed files. Every file is worked out before any is written."""

import codecs
import difflib
import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from precedent_client.encoding import UNICODE, encoding_of
from precedent_client.errors import CommandError
from precedent_client.files import replace_file, state_home
from precedent_client.installers.edits import Edit


@dataclass(frozen=True)
class Document:
    """A file's text, with how it was saved. Its text is None if there is no such file."""

    text: str | None
    encoding: str = "utf-8"
    line_end: str = "\n"
    # The first bytes: Python writes UTF-16 in one byte order, whichever it read.
    start: bytes = b""

    @classmethod
    def read(cls, path: Path) -> "Document":
        if not path.exists():
            return cls(None)
        content = path.read_bytes()
        encoding = encoding_of(content, UNICODE)
        # Bytes of a code page pass through as they are.
        text = content.decode(encoding, "surrogateescape")
        if "\0" in text:
            raise ValueError("it is not a text file")
        for line_end in ("\r\n", "\r"):
            # Mixed line ends are left as they are.
            if line_end in text and not {"\r", "\n"} & set(text.replace(line_end, "")):
                return cls(text.replace(line_end, "\n"), encoding, line_end, content[:2])
        return cls(text, encoding, start=content[:2])

    def encode(self, text: str) -> bytes:
        text = text.replace("\n", self.line_end)
        if self.start == codecs.BOM_UTF16_BE:
            return self.start + text.encode("utf-16-be")
        return text.encode(self.encoding, "surrogateescape")


@dataclass(frozen=True)
class Change:
    path: Path
    before: Document
    after: str | None
    # What undoing the edit cannot know, such as an empty section that was there already.
    receipt: str = ""

    @property
    def verb(self) -> str:
        if self.after == self.before.text:
            return "unchanged"
        return (
            "create" if self.before.text is None else "remove" if self.after is None else "update"
        )

    def diff(self) -> list[str]:
        """Without context, since the lines around ours may hold other servers' keys."""
        old, new = (self.before.text or "").splitlines(), (self.after or "").splitlines()
        return list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]

    def write(self) -> None:
        try:
            if self.after is None and not self.path.is_symlink():
                self.path.unlink()
                _remove_empty_folders(self.path.parent)
            else:
                replace_file(self.path, self.before.encode(self.after or ""))
            if self.receipt:
                replace_file(_receipt_path(self.path), self.receipt.encode(), new_mode=0o600)
        except OSError as error:
            raise CommandError(f"Cannot write {self.path}: {error.strerror}.") from None


def installing(edits: Iterable[Edit]) -> list[Change]:
    return [_planned(edit, _install) for edit in edits]


def uninstalling(edits: Iterable[Edit]) -> list[Change]:
    return [_planned(edit, _uninstall) for edit in edits]


def _planned(edit: Edit, plan: Callable[[Edit, Document], Change]) -> Change:
    try:
        return plan(edit, Document.read(edit.path))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CommandError(f"Cannot edit {edit.path}: {reason}. Nothing was changed.") from None


def _install(edit: Edit, before: Document) -> Change:
    text = before.text or ""
    after = edit.apply(text)
    if edit.revert(text) != text:
        return Change(edit.path, before, after)
    undone = edit.revert(after)
    start = _shared_start(undone, text)
    tail = _shared_start(undone[start:][::-1], text[start:][::-1])
    receipt = {
        "digest": _digest(undone),
        "existed": before.text is not None,
        "splice": [start, len(undone) - tail, text[start : len(text) - tail]],
    }
    return Change(edit.path, before, after, json.dumps(receipt))


def _uninstall(edit: Edit, before: Document) -> Change:
    undone = edit.revert(before.text or "")
    if undone == (before.text or ""):
        return Change(edit.path, before, before.text)
    with suppress(OSError, ValueError, LookupError):
        receipt = json.loads(_receipt_path(edit.path).read_bytes())
        if receipt["existed"] and receipt["digest"] == _digest(undone):
            start, end, original = receipt["splice"]
            return Change(edit.path, before, undone[:start] + original + undone[end:])
    return Change(edit.path, before, undone or None)


def _shared_start(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _receipt_path(path: Path) -> Path:
    return state_home() / "precedent" / "installs" / _digest(str(path.resolve()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _remove_empty_folders(folder: Path) -> None:
    with suppress(OSError):
        while folder.name in ("plugins", "rules", ".claude", ".codex", ".cursor", ".opencode"):
            folder.rmdir()
            folder = folder.parent
