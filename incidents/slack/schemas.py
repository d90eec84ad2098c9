"""What an admin may say about the Slack app."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from foundation.schema import Input, Text, described
from incidents.models import Notice
from incidents.notifications.destinations import Notices


class Mode(StrEnum):
    SOCKET = "socket"
    HTTP = "http"


def _shaped(prefix: str) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, pattern=rf"^{prefix}[A-Za-z0-9-]{{16,250}}$")


BotToken = Annotated[str, _shaped("xoxb-"), described("a token that begins with xoxb-")]
AppToken = Annotated[str, _shaped("xapp-"), described("a token that begins with xapp-")]
UserToken = Annotated[str, _shaped("xoxp-"), described("a token that begins with xoxp-")]
SigningSecret = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9]{32,128}$"),
    described("the Signing Secret from the app's Basic Information, of 32 characters"),
]


class SlackTokens(Input):
    """What is left out stays as it is. None of them is ever shown again."""

    UNREDACTED = ("bot_token", "app_token", "signing_secret", "user_token")

    bot_token: BotToken | None = None
    app_token: AppToken | None = Field(None, description="Chooses Socket Mode.")
    signing_secret: SigningSecret | None = Field(None, description="Chooses signed HTTP.")
    user_token: UserToken | None = Field(
        None, description="Only where Slack does not let the bot read threads."
    )

    @model_validator(mode="after")
    def _has_one_mode(self) -> Self:
        if self.app_token and self.signing_secret:
            raise ValueError("give the app-level token or the signing secret, not both")
        if not any(value for _, value in self):
            raise ValueError("give at least one token")
        return self


class ManifestQuery(Input):
    mode: Mode = Mode.SOCKET


class NewSlackChannel(Input):
    channel: Annotated[Text, StringConstraints(max_length=300)] = Field(
        description="Its id or its link; for a public channel, its name will do."
    )
    notices: Notices = [Notice.BRIEFING, Notice.CLOSEOUT]
    allows_outsiders: bool = Field(False, description="Even if it is shared with another company.")


class SlackChannelEdit(Input):
    notices: Notices | None = Field(None, description="An empty list silences it.")
    allows_outsiders: bool | None = None
