"""What the hooks remember of a session between one event and the next. It holds no output."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

from precedent_client.files import replace_file
from precedent_client.sessions import state_folder


@dataclass
class Progress:
    # When each command that is still failing first did.
    failing: dict[str, str] = field(default_factory=dict)
    # When the failure that was fixed last began.
    fixed_failure_at: str = ""
    prompted: bool = False
    compacted: bool = False
    # Digests of the answers already in the agent's context.
    shown: list[str] = field(default_factory=list)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


@contextmanager
def session_progress(session_id: str) -> Iterator[Progress]:
    """Changes are saved on leaving; keep network calls outside, so that a deadline loses none."""
    path = state_folder() / f"{digest(session_id)}.progress"
    progress = Progress()
    with suppress(OSError, ValueError, TypeError):
        progress = Progress(**json.loads(path.read_bytes()))
    before = asdict(progress)
    yield progress
    if asdict(progress) != before:
        replace_file(path, json.dumps(asdict(progress)).encode(), new_mode=0o600)
