"""A file of any size as a response."""

import tempfile
from collections.abc import AsyncIterator, Callable
from typing import IO

from asgiref.sync import sync_to_async
from django.http import FileResponse

CSV, ZIP = "text/csv", "application/zip"

Writer = Callable[[IO[bytes]], object]


class Download(FileResponse):
    block_size = 256 * 1024

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Under ASGI, Django would read the whole file into memory first.
        blocks = iter(self)
        while block := await sync_to_async(lambda: next(blocks, b""))():
            yield block


def download(name: str, media_type: str, write: Writer) -> Download:
    """Written out first, so that a slow reader holds no transaction and a cut-off one can tell."""
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    write(file)
    file.seek(0)
    charset = "; charset=utf-8" if media_type != ZIP else ""
    return Download(file, as_attachment=True, filename=name, content_type=media_type + charset)
