from django.db import connection


def everything_stored(holding=""):
    """Every row of every table, as text; or only those that hold some text, in any case."""
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        rows = " UNION ALL ".join(f"SELECT '{t} ' || t::text FROM \"{t}\" t" for t in tables)
        cursor.execute(
            f"SELECT row FROM ({rows}) every (row) WHERE strpos(lower(row), %s) > 0",
            [holding.lower()],
        )
        return "\n".join(row for (row,) in cursor.fetchall())
