"""What was asked in Slack, from its acknowledgement until its last reply has gone."""

from enum import StrEnum

from django.db import transaction
from pydantic import BaseModel

from accounts.tokens import digest
from foundation.encryption import seal, unseal
from foundation.scrubbing import scrub, scrub_data, taken_out, taking_in
from foundation.work.queue import Priority, enqueue
from incidents.models import SlackApp, SlackTask
from incidents.slack.blocks import Post
from incidents.slack.client import Json
from incidents.slack.closeouts import Draft
from incidents.slack.queries import Place

MOST_ASKED = 8000  # characters


class Verb(StrEnum):
    ASK = "ask"
    OFFER_TO_SAVE = "offer_to_save"
    PROPOSE = "propose"
    SAVE = "save"
    HELPFUL = "helpful"
    WRONG = "wrong"
    WORKED_AGAIN = "worked_again"
    HELP = "help"
    LINK = "link"
    UNLINK = "unlink"


class Request(BaseModel):
    verb: Verb
    user: str
    channel: str
    # The first message of the thread that it is about; blank for a slash command.
    ts: str = ""
    # Whether the person is looking at that thread, and not at the channel.
    is_in_thread: bool = False
    # A question, or a button's value.
    text: str = ""
    draft: Draft | None = None
    redacted: list[str] = []
    response_url: str = ""
    view_id: str = ""

    @property
    def place(self) -> Place:
        return Place(self.channel, self.ts)


class Response(BaseModel):
    """With a `view` it goes into the open form, and `post` stands in if that has been closed."""

    post: Post | None = None
    view: Json | None = None
    # In the thread for all to see; otherwise only for the person who asked.
    is_public: bool = False


class Work(BaseModel):
    request: Request
    # None until the request has been acted on. Then what has yet to be sent.
    responses: list[Response] | None = None
    was_refused: bool = False


@transaction.atomic
def accept(app: SlackApp, key: str, request: Request) -> None:
    """Requests with the same key act once. It takes no lock that a project's writers hold."""
    with taking_in(personal=()):  # Its project is not known yet.
        request.text = scrub(request.text)[:MOST_ASKED]
        if request.draft:
            request.draft.values = scrub_data(request.draft.values)
        request.redacted = taken_out()
    work = {"sealed_work": seal(Work(request=request).model_dump_json())}
    task, is_new = SlackTask.objects.get_or_create(app=app, key=digest(key), defaults=work)
    if is_new:
        projects = app.channels.filter(slack_id=request.channel).values_list("project", flat=True)
        # A person is waiting, so it goes before the project's notices.
        enqueue("slack", [task.pk], Priority.EMBED, projects.first() or app.pk)


def work_of(task: SlackTask) -> Work | None:
    stored = unseal(task.sealed_work)
    return Work.model_validate_json(stored) if stored else None


def store_work(task: SlackTask, work: Work | None) -> None:
    """None ends it."""
    sealed = seal(work.model_dump_json()) if work else ""
    SlackTask.objects.filter(pk=task.pk).update(sealed_work=sealed)
