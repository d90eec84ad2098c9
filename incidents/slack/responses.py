"""Calls the operation that a request stands for, and words what came of it."""

from collections.abc import Callable

from accounts.actor import Actor, Right
from accounts.gate.pages import page_address
from foundation.edits import StaleEdit
from foundation.errors import Invalid, Problem
from foundation.pages import redaction_note
from foundation.schema import parse
from foundation.scrubbing import scrub, taking_in
from incidents.alerts.actions import one_of_each
from incidents.extract.slack_markup import Reader, is_own
from incidents.models import Incident
from incidents.notifications.messages import Section
from incidents.recall.answer import recall
from incidents.recall.recommendation import Recommendation
from incidents.recall.replies import RecallReply
from incidents.recall.schemas import RecallRequest
from incidents.record.replies import present_incident
from incidents.slack import modal
from incidents.slack.access import NotLinked, actor_in, check_audience, mapped_channel
from incidents.slack.accounts import OFFER_MINUTES, linked_account, offer_link, unlink_slack_user
from incidents.slack.answer import answer
from incidents.slack.blocks import Block, Post, actions, paragraphs, post_of, remark, section
from incidents.slack.buttons import save_button, sign_in_button
from incidents.slack.client import Slack
from incidents.slack.closeouts import propose, save_thread
from incidents.slack.queries import Subject, subject_of
from incidents.slack.reuses import count_reuse
from incidents.slack.tasks import MOST_ASKED, Request, Response, Verb
from incidents.slack.transcript import fetch_transcript
from memory.trace.feedback import NewFeedback, give_feedback
from precedent_client.sentences import shorten

_HELP = [
    "`/precedent checkout returns 503s` looks for earlier incidents, and answers only you.",
    "Mention @Precedent, or choose “Has this happened before” in a message's menu, for an answer "
    "in the thread.",
    "When it is over, choose “Save as closeout” in the menu of any message in the thread.",
    "`/precedent link` and `/precedent unlink` say which Precedent account you act as.",
]


def act_on(slack: Slack, request: Request) -> list[Response]:
    if anywhere := _OUTSIDE_ANY_PROJECT.get(request.verb):
        return [Response(post=anywhere(slack, request))]
    channel = mapped_channel(slack.app, request.channel)
    check_audience(slack, channel)
    with taking_in(channel.project.masks):
        return _IN_A_PROJECT[request.verb](actor_in(channel, request.user), slack, request)


def refusal(slack: Slack, request: Request, problem: Problem) -> Response:
    """It holds nothing of the project but a clash, and gives back whatever was typed."""
    lines = [problem.detail]
    if isinstance(problem, StaleEdit):
        lines += [
            f"{modal.LABELS[each.name]} (theirs): {shorten(each.theirs, 600) or 'empty'}"
            for each in problem.clashes
        ]
        lines += ["Save again to put yours in place of theirs."]
    blocks = paragraphs(lines)
    if isinstance(problem, NotLinked):
        blocks += _link_offer(slack, request.user)
    if request.draft:
        typed = paragraphs(["Your closeout was not saved.", *lines, *modal.as_lines(request.draft)])
        form = modal.form_view(request.place, request.draft, blocks)
        return Response(view=form, post=post_of("Your closeout was not saved.", typed))
    view = modal.view_of(blocks) if request.view_id else None
    return Response(view=view, post=None if view else post_of(problem.detail, blocks))


def _link_offer(slack: Slack, user: str) -> list[Block]:
    terms = (
        "Sign in to link this Slack account to your Precedent account. The link is for you alone, "
        f"works once, and lasts {OFFER_MINUTES} minutes."
    )
    return [*paragraphs([terms]), actions(sign_in_button(offer_link(slack, user)))]


def _help(slack: Slack, request: Request) -> Post:
    return post_of("How to use Precedent", paragraphs(_HELP))


def _link(slack: Slack, request: Request) -> Post:
    if (account := linked_account(slack.app, request.user)) and account.user:
        return remark(f"You act as {account.user.email}. `/precedent unlink` ends that.")
    return post_of("Link your account", _link_offer(slack, request.user))


def _unlink(slack: Slack, request: Request) -> Post:
    unlink_slack_user(slack.app, request.user)
    return remark("This Slack account is now linked to nobody.")


def _ask(actor: Actor, slack: Slack, request: Request) -> list[Response]:
    """In a thread, words that find nothing may only have been "seen this before?"."""
    subject, is_public = subject_of(actor, request.place), bool(request.ts)

    def search(query: str) -> RecallReply:
        own = subject.incident.pk if subject.incident else None
        asked = {"query": query[:MOST_ASKED], "exclude_thread": own}
        return recall(actor, parse(RecallRequest, asked))

    reply, line = search(request.text) if request.text else None, ""
    if not reply or reply.recommendation == Recommendation.NO_MATCH:
        topic = _topic(slack, request, subject)
        if topic not in ("", request.text):
            line = "Nothing matched those words, so this is about the thread" if reply else "Asked"
            reply, line = search(topic), f"{line}: {topic}"
    if reply is None:
        raise Invalid("There are no words to search with. Say what you see, or paste the error.")
    line = line if is_public else f"Asked: {request.text}"
    post = answer(actor, reply, about=line, can_save=is_public)
    responses = [Response(post=post, is_public=is_public)]
    if secrets := redaction_note(request.redacted):
        responses.append(Response(post=remark(f"{secrets.strip()} Slack has seen them.")))
    return responses


def _topic(slack: Slack, request: Request, subject: Subject) -> str:
    """The thread's alert, or else its first message."""
    if alert := subject.alert:
        return "\n".join([alert.service, *(firing.text for firing in one_of_each(alert))]).strip()
    first = slack.thread(request.channel, request.ts)[0] if request.is_in_thread else None
    if first is None or is_own(slack.app, first):
        return ""
    return scrub(Reader(slack.app).message(first))


def _give_verdict(actor: Actor, slack: Slack, request: Request) -> list[Response]:
    fact_id, _, recall_id = request.text.partition(" ")
    said = {"memory_id": fact_id, "recall_id": recall_id or None, "verdict": request.verb.value}
    taught = give_feedback(actor, parse(NewFeedback, said)).taught
    lines = [f"Noted as {request.verb}."]
    lines += ["Search has learned from it, for questions like this one."] if taught else []
    if request.verb == Verb.WRONG:
        where = page_address(actor, "fact", fact_id)
        lines += [f"It will be in the next audit. To correct it now: {where}"]
    return [Response(post=remark(" ".join(lines)))]


def _worked_again(actor: Actor, slack: Slack, request: Request) -> list[Response]:
    fact_id, _, recall_id = request.text.partition(" ")
    counted = count_reuse(actor, request.place, fact_id, recall_id)
    if not counted.is_new:
        post = _about(actor, counted.incident, ["That it worked again is counted here already."])
        return [Response(post=post)]
    lines = [
        f"Worked again: {shorten(counted.fix.text, 400)}",
        f"{actor.name} said so. It has now worked {counted.fix.worked_count} times.",
    ]
    return [Response(post=_about(actor, counted.incident, lines), is_public=bool(request.ts))]


def _offer_to_save(actor: Actor, slack: Slack, request: Request) -> list[Response]:
    """Slack opens a form only for a click."""
    actor.require(Right.WRITE)
    post = remark("Check the cause and the fix, and save them.", actions(save_button()))
    return [Response(post=post, is_public=True)]


def _propose(actor: Actor, slack: Slack, request: Request) -> list[Response]:
    actor.require(Right.WRITE)
    if not request.ts:
        raise Invalid("This message is in no thread. Use the menu of a message in the thread.")
    if not request.view_id:
        raise Problem("Slack did not open the form in time. Choose “Save as closeout” again.")
    transcript = fetch_transcript(slack, request.place)
    proposal = propose(actor, transcript)
    return [Response(view=modal.proposal_view(request.place, proposal, len(transcript.messages)))]


def _save(actor: Actor, slack: Slack, request: Request) -> list[Response]:
    actor.require(Right.WRITE)
    assert request.draft is not None
    # Read again: more may have been said while the form was open.
    transcript = fetch_transcript(slack, request.place)
    permalink = slack.permalink(request.channel, request.ts)
    done = save_thread(actor, transcript, permalink, request.draft)
    incident, is_first = done.value.incident, done.value.is_first
    secrets = redaction_note(list(dict.fromkeys([*request.redacted, *done.redacted])))
    if not done.changed:
        return [Response(view=modal.view_of(_about(actor, incident, ["Nothing changed."]).blocks))]
    told = _about(actor, incident, [f"Saved.{secrets}", *present_incident(incident).nudges])
    verb = "saved this thread as its closeout" if is_first else "updated it from this thread"
    announced = _about(actor, incident, [f"{actor.name} {verb}."])
    return [Response(post=announced, is_public=True), Response(view=modal.view_of(told.blocks))]


def _about(actor: Actor, incident: Incident, lines: list[str]) -> Post:
    heading = f"{incident.label} {shorten(incident.title, 150)}"
    part = Section(heading, page_address(actor, "incident", incident.number), lines)
    return post_of(f"{incident.label}: {lines[0]}", section(part))


_OUTSIDE_ANY_PROJECT: dict[Verb, Callable[[Slack, Request], Post]] = {
    Verb.HELP: _help,
    Verb.LINK: _link,
    Verb.UNLINK: _unlink,
}
_IN_A_PROJECT: dict[Verb, Callable[[Actor, Slack, Request], list[Response]]] = {
    Verb.ASK: _ask,
    Verb.HELPFUL: _give_verdict,
    Verb.WRONG: _give_verdict,
    Verb.WORKED_AGAIN: _worked_again,
    Verb.OFFER_TO_SAVE: _offer_to_save,
    Verb.PROPOSE: _propose,
    Verb.SAVE: _save,
}


def check_still_allowed(slack: Slack, request: Request) -> None:
    """For responses that had to wait, during which a channel may have been shared or unmapped."""
    if request.verb in _IN_A_PROJECT:
        channel = mapped_channel(slack.app, request.channel)
        check_audience(slack, channel)
        actor_in(channel, request.user)
