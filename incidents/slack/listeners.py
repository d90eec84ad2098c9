"""The Bolt app. A listener only stores what was asked, so that Slack is acknowledged at once."""

import logging
from concurrent.futures import ThreadPoolExecutor

from slack_bolt import Ack, App
from slack_bolt.authorization import AuthorizeResult

from foundation.encryption import unseal
from incidents.extract.slack_markup import Reader, is_own
from incidents.models import SlackApp
from incidents.slack import buttons, modal
from incidents.slack.client import Json, Slack, SlackFailure, web_client
from incidents.slack.manifest import ASK, COMMAND, SAVE
from incidents.slack.tasks import Request, Verb, accept

logger = logging.getLogger(__name__)

# Of the three seconds in which Slack wants its acknowledgement.
_SECONDS_TO_OPEN = 2
_openers = ThreadPoolExecutor(8, "slack-form")
_COMMAND_WORDS = {"": Verb.HELP, "help": Verb.HELP, "link": Verb.LINK, "unlink": Verb.UNLINK}
_MENTION_WORDS = {
    "help": Verb.HELP,
    **dict.fromkeys(["save", "closeout", "save as closeout"], Verb.OFFER_TO_SAVE),
}


def bolt_app(app: SlackApp) -> App:
    token = unseal(app.sealed_bot_token) or ""
    bot = AuthorizeResult(
        enterprise_id=None,
        team_id=app.team_id,
        bot_id=app.bot_id,
        bot_user_id=app.bot_user_id,
        bot_token=token,
    )
    bolt = App(
        name="precedent",
        # Below a warning, Bolt logs whole requests.
        logger=logging.getLogger("slack_bolt"),
        # Socket Mode has none, and needs none.
        signing_secret=unseal(app.sealed_signing_secret) or "",
        client=web_client(None),
        # From what is stored, or Bolt would ask Slack before each acknowledgement.
        authorize=lambda: bot,
        # So that nothing is acknowledged which has not been stored.
        process_before_response=True,
    )
    hears = _Listeners(app)
    bolt.command(COMMAND)(hears.command)
    bolt.event("app_mention")(hears.mention)
    bolt.message_shortcut(ASK)(hears.ask_shortcut)
    bolt.message_shortcut(SAVE)(hears.save_gesture)
    bolt.action(SAVE)(hears.save_gesture)
    for action_id in (buttons.HELPFUL, buttons.WRONG, buttons.WORKED_AGAIN):
        bolt.action(action_id)(hears.verdict)
    # A button that is a link reports its click too.
    bolt.action(buttons.SIGN_IN)(lambda ack: ack())
    bolt.view(modal.CALLBACK)(hears.form)
    bolt.error(_log_failure)
    return bolt


def _log_failure(error: Exception) -> None:
    """Bolt's own handler would quote the exception, which may quote the message."""
    logger.error("A request from Slack failed", exc_info=error)


def _about(verb: Verb, body: Json) -> Request:
    """For a shortcut or a button. A private message comes without the message itself."""
    message = body.get("message") or {}
    thread = message.get("thread_ts") or ""
    return Request(
        verb=verb,
        user=body["user"]["id"],
        channel=body["channel"]["id"],
        ts=thread or message.get("ts") or "",
        is_in_thread=thread not in ("", message.get("ts")),
        response_url=body.get("response_url") or "",
    )


class _Listeners:
    def __init__(self, app: SlackApp) -> None:
        self.app, self.reader = app, Reader(app)

    def command(self, ack: Ack, command: Json) -> None:
        text = self.reader.words(command.get("text") or "")
        request = Request(
            verb=_COMMAND_WORDS.get(text.lower(), Verb.ASK),
            user=command["user_id"],
            channel=command["channel_id"],
            text=text,
            response_url=command["response_url"],
        )
        accept(self.app, command["trigger_id"], request)
        ack()

    def mention(self, event: Json) -> None:
        if event.get("bot_id") or not event.get("user"):
            return  # No member stands behind a bot.
        text = self.reader.message(event)
        request = Request(
            verb=_MENTION_WORDS.get(text.lower().rstrip(".!"), Verb.ASK),
            user=event["user"],
            channel=event["channel"],
            ts=event.get("thread_ts") or event["ts"],
            is_in_thread=bool(event.get("thread_ts")),
            text=text,
        )
        # By its message, so that neither a retry nor an edit is answered again.
        accept(self.app, f"{event['channel']} {event['ts']}", request)

    def ask_shortcut(self, ack: Ack, body: Json) -> None:
        request = _about(Verb.ASK, body)
        if not is_own(self.app, body["message"]):
            request.text = self.reader.message(body["message"])
        accept(self.app, body["trigger_id"], request)
        ack()

    def save_gesture(self, ack: Ack, body: Json) -> None:
        """The trigger lasts three seconds, so the form opens empty and the job fills it."""
        request, view = _about(Verb.PROPOSE, body), modal.saying("Reading the thread…")
        opening = _openers.submit(Slack(self.app).open_view, body["trigger_id"], view)
        try:
            request.view_id = opening.result(_SECONDS_TO_OPEN)
        except (SlackFailure, TimeoutError):
            opening.cancel()  # The job tells the person.
        accept(self.app, body["trigger_id"], request)
        ack()

    def verdict(self, ack: Ack, body: Json, action: Json) -> None:
        request = _about(Verb(action["action_id"]), body)
        request.text = action["value"]
        key = [request.verb, request.user, request.channel, request.ts, request.text]
        accept(self.app, " ".join(key), request)
        ack()

    def form(self, ack: Ack, body: Json, view: Json) -> None:
        place, draft = modal.read_form(view)
        request = Request(
            verb=Verb.SAVE,
            user=body["user"]["id"],
            channel=place.channel,
            ts=place.ts,
            draft=draft,
            view_id=view["id"],
        )
        accept(self.app, f"{view['id']} {view['hash']}", request)
        ack(response_action="update", view=modal.saying("Saving… You can close this."))
