"""What an admin pastes into Slack to make the app."""

from typing import Any

from django.conf import settings
from django.urls import reverse

from accounts.models import Organisation
from incidents.slack.schemas import Mode

COMMAND = "/precedent"
ASK, SAVE = "ask", "save"
SCOPES = (
    *("app_mentions:read", "commands", "chat:write"),
    # Whether a channel is shared with outsiders; its threads; and who wrote in them.
    *("channels:read", "groups:read", "channels:history", "groups:history", "users:read"),
)


def request_url(organisation: Organisation) -> str:
    return settings.PUBLIC_URL + reverse("slack-webhook", args=[organisation.pk])


def manifest_for(organisation: Organisation, mode: Mode) -> dict[str, Any]:
    def address(name: str) -> dict[str, str]:
        return {name: request_url(organisation)} if mode == Mode.HTTP else {}

    def shortcut(name: str, callback_id: str, description: str) -> dict[str, str]:
        names = {"name": name, "callback_id": callback_id, "description": description}
        return {"type": "message", **names}

    command = {
        "command": COMMAND,
        "description": "Has this happened before?",
        "usage_hint": "a symptom or an error message",
        "should_escape": True,
    }
    return {
        "display_information": {
            "name": "Precedent",
            "description": "Has this happened before, and what did we learn?",
        },
        "features": {
            "bot_user": {"display_name": "Precedent", "always_online": True},
            "slash_commands": [command | address("url")],
            "shortcuts": [
                # Slack allows 24 characters, which leaves none for the question mark.
                shortcut("Has this happened before", ASK, "Find earlier incidents like this"),
                shortcut("Save as closeout", SAVE, "File this thread's cause and fix"),
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": ["app_mention"], **address("request_url")},
            "interactivity": {"is_enabled": True, **address("request_url")},
            "socket_mode_enabled": mode == Mode.SOCKET,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }
