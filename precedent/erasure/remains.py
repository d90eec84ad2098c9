"""What neither an erasure nor a purge reaches."""

from django.conf import settings
from django.db.models import Count

from accounts.actor import display_name
from accounts.models import AdminLogEntry, Project
from foundation.encryption import unseal
from incidents.models import Destination, SlackAccount
from memory.text.eraser import Eraser
from precedent.erasure.replies import Remainder
from precedent.stack.folder import DataFolder

_ALWAYS = {
    "backups": (
        "Backups",
        "Those made before now still hold it, and restoring one brings it back. "
        "The server's operator can delete them, along with any that are kept elsewhere.",
    ),
    "exports": ("Exports", "Files that were downloaded, and whatever agents and people have read."),
    "messages": ("Messages", "Notices, e-mails and Slack messages that were sent."),
    "sources": (
        "Sources",
        "Files, tickets and alerts that it came from. Importing or sending them again may store "
        "it again.",
    ),
    "llm": ("The LLM server", "If this project ever used one, whatever that kept."),
    "storage": (
        "Disk and memory",
        "PostgreSQL keeps dead rows and its write-ahead log until it reuses the space, and the "
        "server's memory may hold words until it restarts. Neither is served to anyone.",
    ),
    "accounts": (
        "Accounts and settings",
        "Members' own names and addresses, the project's name and the addresses of destinations "
        "are left as they are. New work is recorded under them.",
    ),
    "admin_log": (
        "The administration log",
        "It cannot be changed. It holds the names of members, keys, sources and destinations, and "
        "no text of a fact or an incident.",
    ),
    "projects": ("Other projects", "They were not looked at."),
}


def remains_of(project: Project, eraser: Eraser | None = None) -> list[Remainder]:
    """With an `eraser`, it also says which of those that can be read hold its text."""
    backups = DataFolder(settings.DATA_DIR).backups.glob("*.zip")
    known = {
        "backups": sorted(path.name for path in backups),
        "llm": [project.llm_host] if project.llm_host else [],
        **(_holding(project, eraser) if eraser else {}),
    }
    return [
        Remainder(what=what, label=label, detail=detail, items=known.get(what, []))
        for what, (label, detail) in _ALWAYS.items()
    ]


def _holding(project: Project, eraser: Eraser) -> dict[str, list[str]]:
    log = AdminLogEntry.objects.filter(project_ids__contains=[project.pk])
    # Sign-ins make most of the log, and say the same again and again.
    alike = log.order_by().values_list("detail", "actor_name", "actor_email").annotate(Count("pk"))
    in_log = sum(count for *texts, count in alike if any(map(eraser.spans, texts)))
    return {
        "admin_log": [f"It is in {in_log:,} of its entries."] if in_log else [],
        "accounts": [
            what
            for what, values in _settings_of(project).items()
            if any(eraser.spans(value) for value in values)
        ],
    }


def _settings_of(project: Project) -> dict[str, list[str]]:
    users = [membership.user for membership in project.memberships.select_related("user")]
    in_slack = SlackAccount.objects.filter(app__projects=project)
    addresses = Destination.objects.filter(project=project).values_list("sealed_address", flat=True)
    return {
        "It is in a member's name or address.": [
            *(text for user in users for text in (display_name(user), user.email)),
            *in_slack.values_list("name", flat=True),
        ],
        "It is in the project's name, address or repository.": [
            *(project.name, project.slug, project.repository_url)
        ],
        "It is in the organisation's name.": [project.organisation.name],
        "It is in the address of a destination.": [unseal(each) or "" for each in addresses],
    }
