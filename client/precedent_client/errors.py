"""Failures that the command reports in one line, and the exit code of each."""

from enum import IntEnum


class Exit(IntEnum):
    """The first five are those of `mx`, so that scripts written for it keep working."""

    FAILED = 1
    INVALID = 2
    AUTHENTICATION = 3
    UNREACHABLE = 4
    SERVER = 5
    CONFLICT = 6
    NO_MATCH = 7
    INTERRUPTED = 130


class CommandError(Exception):
    def __init__(self, message: str, exit_code: Exit = Exit.FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class UsageError(CommandError):
    def __init__(self, message: str) -> None:
        super().__init__(message, Exit.INVALID)


class ApiError(CommandError):
    """The server answered, and refused."""

    def __init__(self, status: int, detail: str, code: str = "") -> None:
        super().__init__(detail, _exit_for(status))
        self.status = status
        self.code = code


def _exit_for(status: int) -> Exit:
    if status in (401, 403):
        return Exit.AUTHENTICATION
    if status in (400, 413, 415, 422):
        return Exit.INVALID
    if status in (409, 412):
        return Exit.CONFLICT
    if status == 429 or status >= 500:
        return Exit.SERVER
    return Exit.FAILED
