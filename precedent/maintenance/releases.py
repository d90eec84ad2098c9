"""Which release a database belongs to, told by the migrations that it has applied."""

from collections.abc import Iterable

from django.conf import settings
from django.db.migrations.loader import MigrationLoader

from precedent.stack.console import StackError

Migration = tuple[str, str]


def refuse_newer(applied: Iterable[Migration], what: str) -> None:
    loader = MigrationLoader(None)
    known = set(loader.disk_migrations)
    known.update(old for new in loader.disk_migrations.values() for old in new.replaces)
    # An app that is switched off here, such as single sign-on, is no sign of a newer release.
    unknown = sorted(
        f"{app}.{name}"
        for app, name in applied
        if (app, name) not in known and app in loader.migrated_apps
    )
    if unknown:
        raise StackError(
            f"{what} comes from a newer release of Precedent (this one lacks the migration "
            f"{unknown[0]}). Nothing was changed. Install that release again, or restore a "
            f"backup from before the upgrade; see {settings.DATA_DIR / 'backups'}."
        )
