"""Writers to one project take turns, so only a few of them need a thread at once.

The others wait in the event loop, where they hold neither a thread nor a connection that a read,
or another project, needs. The project is known only once a view has begun, so such a request is
broken off before it has done anything, and begun again when its turn comes.
"""

import asyncio
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable

from django.http import HttpRequest

# Reading and redacting come before the project's lock, so a second writer is not idle.
SEATS = 2
SCOPE_KEY = "precedent.seat"

_taken = Counter[Hashable]()
_waiting: dict[Hashable, deque[Callable[[], object]]] = defaultdict(deque)
_counting = threading.Lock()


class MustWait(BaseException):
    """Not an `Exception`, so that it passes every error handler on its way to the server."""

    def __init__(self, project: Hashable) -> None:
        self.project = project


class Seat:
    """One request's place among its project's writers."""

    def __init__(self) -> None:
        self.project: Hashable | None = None

    def take(self, project: Hashable) -> None:
        if self.project is None:
            with _counting:
                if _taken[project] >= SEATS:
                    raise MustWait(project)
                _taken[project] += 1
            self.project = project

    async def wait(self, project: Hashable) -> None:
        given = asyncio.Event()
        loop = asyncio.get_running_loop()

        def give() -> None:
            self.project = project
            loop.call_soon_threadsafe(given.set)

        with _counting:
            if _taken[project] < SEATS:
                _taken[project] += 1
                give()
            else:
                _waiting[project].append(give)
        try:
            await given.wait()
        finally:
            with _counting:
                if give in _waiting.get(project, ()):
                    _waiting[project].remove(give)

    def leave(self) -> None:
        if self.project is None:
            return
        with _counting:
            if _waiting.get(self.project):
                _waiting[self.project].popleft()()
            else:
                _taken[self.project] -= 1


def admit_writer(request: HttpRequest, project: Hashable) -> None:
    """Call it before anything is stored, and outside any transaction."""
    if seat := _seat_of(request):
        seat.take(project)


def has_waited(request: HttpRequest) -> bool:
    """Whether the request is being begun again. Ask before `admit_writer`."""
    seat = _seat_of(request)
    return bool(seat and seat.project)


def _seat_of(request: HttpRequest) -> Seat | None:
    seat: Seat | None = getattr(request, "scope", {}).get(SCOPE_KEY)
    return seat
