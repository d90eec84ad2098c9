"""Zips, opened only after their stated sizes have been held against the limits."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from incidents.imports.readers.limits import Limits, OverLimit, Unreadable, check_size

MOST_NESTING = 3
# The other methods inflate without regard to the size that the archive states.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass
class Allowance:
    """What is left for one upload, shared by the zips within it."""

    limits: Limits
    size: int = 0
    files: int = 0

    def spend(self, archive: zipfile.ZipFile) -> None:
        self.size += sum(member.file_size for member in archive.infolist())
        check_size(self.size, self.limits.archive_bytes, "Unpacked, the archive")

    def count_file(self) -> None:
        self.files += 1
        if self.files > self.limits.files:
            raise OverLimit(f"The archive holds more than {self.limits.files:,} files.")


def open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE as error:
        raise Unreadable("The zip, Word or Excel file is damaged or was cut short.") from error


def office_format(archive: zipfile.ZipFile) -> str | None:
    names = set(archive.namelist())
    if "mimetype" in names and "content.xml" in names:
        raise Unreadable("OpenDocument files cannot be read. Save it as .docx or .xlsx.")
    if "[Content_Types].xml" not in names:
        return None
    for folder, format_name in (("word/", "docx"), ("xl/", "xlsx")):
        if any(name.startswith(folder) for name in names):
            for member in archive.infolist():
                _check_method(member)
            return format_name
    raise Unreadable("Of Office files, only Word and Excel ones can be read.")


def members(
    archive: zipfile.ZipFile, allowance: Allowance
) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Each file's path and a way to read it. Nothing is ever written to disk."""
    found = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    paths = sorted(path for path in found if not path.endswith("/") and not _LITTER.search(path))
    for _ in paths:
        allowance.count_file()
    for path in paths:
        yield path, partial(_read, archive, found[path])


def _check_method(member: zipfile.ZipInfo) -> None:
    if member.flag_bits & 1:
        raise Unreadable("It needs a password. Zip it again without one.")
    if member.compress_type not in _BOUNDED:
        raise Unreadable("It is compressed in an unusual way. Zip it again with Deflate.")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _check_method(member)
    try:
        with archive.open(member) as file:
            # With a size, zipfile inflates no more than that, even if the archive lied.
            return file.read(member.file_size + 1)
    except _DAMAGE as error:
        raise Unreadable("It is damaged within the zip.") from error
