"""The app's buttons. Slack sends a pressed one's action id and value back."""

from uuid import UUID

from incidents.slack.blocks import Block, button
from incidents.slack.manifest import SAVE

HELPFUL, WRONG, WORKED_AGAIN, SIGN_IN = "helpful", "wrong", "worked_again", "sign_in"


def verdict_buttons(fact_id: UUID, fix_id: UUID | None, recall_id: UUID | None) -> list[Block]:
    """`fix_id` is the stored fix that was shown, if one was."""

    def about(text: str, action_id: str, subject: UUID) -> Block:
        return button(text, action_id, value=f"{subject} {recall_id or ''}".strip())

    worked = [about("Worked again", WORKED_AGAIN, fix_id)] if fix_id else []
    return [about("Helpful", HELPFUL, fact_id), about("Wrong", WRONG, fact_id), *worked]


def save_button() -> Block:
    return button("Save as closeout", SAVE, style="primary")


def sign_in_button(address: str) -> Block:
    return button("Link my account", SIGN_IN, url=address, style="primary")
