from django.db import connection


def everything_stored(holding="", tables=()):
    """Every row of every table, as text; or only those that hold some text, in any case."""
    with connection.cursor() as cursor:
        tables = tables or connection.introspection.table_names(cursor)
        rows = " UNION ALL ".join(f"SELECT '{t} ' || t::text FROM \"{t}\" t" for t in tables)
        cursor.execute(
            f"SELECT row FROM ({rows}) every (row) WHERE strpos(lower(row), %s) > 0",
            [holding.lower()],
        )
        return "\n".join(row for (row,) in cursor.fetchall())
