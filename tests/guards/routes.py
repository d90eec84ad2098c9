"""Every route in the URL map, so that a new one is tried without anyone remembering to."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection, transaction
from django.urls import URLResolver, get_resolver

PARAMETER = re.compile(r"<(\w+):(\w+)>")


@dataclass(frozen=True)
class Route:
    pattern: str
    name: str
    method: str = "GET"
    right: object = None
    endpoint: object = None

    def __str__(self):
        return f"{self.method} /{self.pattern}"

    def path(self, ids):
        return "/" + PARAMETER.sub(lambda match: str(ids[match[2]]), self.pattern)

    @property
    def parameters(self):
        return [name for _, name in PARAMETER.findall(self.pattern) if name != "project"]


def _walk(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _walk(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each


API, PAGES, OTHERS = [], [], []
for _pattern, _url in _walk(get_resolver().url_patterns):
    if _endpoints := getattr(getattr(_url.callback, "cls", None), "endpoints", None):
        API += [Route(_pattern, "", m.upper(), each.right, each) for m, each in _endpoints.items()]
    elif _right := getattr(_url.callback, "right", None):
        PAGES.append(Route(_pattern, _url.name, right=_right))
    else:
        OTHERS.append(Route(_pattern, _url.name))


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def rows_written():
    """Inserts, updates and deletes so far in this transaction, by table."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, pg_stat_get_xact_tuples_inserted(oid)"
            " + pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid)"
            " FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"
        )
        return dict(cursor.fetchall())


@contextmanager
def tables_written():
    """A set that holds, once the block has ended, the tables that it wrote to."""
    before, written = rows_written(), set()
    yield written
    written.update(table for table, count in rows_written().items() if count != before[table])
