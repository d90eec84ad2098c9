from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest

from accounts.actor import projects_of


def own_projects(request: HttpRequest) -> dict[str, Any]:
    """For the project switcher. The query runs only on pages that show it."""
    user = getattr(request, "user", None)
    return {"own_projects": projects_of(user)} if isinstance(user, User) else {}
