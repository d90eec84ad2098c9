"""The worker's part: act on a request once, and then send its responses, however long it takes."""

import logging
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from celery import shared_task
from django.utils import timezone

from foundation.errors import Problem, Unavailable
from foundation.work.queue import Priority, enqueue
from foundation.work.retries import FailedTry, RetryPolicy
from incidents.models import SlackAccount, SlackApp, SlackTask, SlackThread
from incidents.slack.client import Slack, SlackFailure
from incidents.slack.responses import act_on, check_still_allowed, refusal
from incidents.slack.tasks import Request, Response, Verb, Work, store_work, work_of

logger = logging.getLogger(__name__)

# Slack retries an event for minutes, or for a day if it is told to.
_REMEMBERED = timedelta(days=2)
# These are known by who pressed what, so one that was refused must be forgotten to work later.
_BUTTONS = (Verb.HELPFUL, Verb.WRONG, Verb.WORKED_AGAIN)


def do_tasks(task_ids: list[str]) -> None:
    for task in SlackTask.objects.filter(pk__in=task_ids).select_related("app"):
        work = work_of(task)
        if work:
            SlackApp.objects.filter(pk=task.app_id).update(last_heard_at=task.created_at)
            _do(task, work)
        _end(task, work)


def _do(task: SlackTask, work: Work) -> None:
    slack, request = Slack(task.app), work.request
    try:
        if work.responses is None:
            work.responses = act_on(slack, request)
        elif not work.was_refused:
            check_still_allowed(slack, request)
    except Unavailable:
        raise
    except Problem as problem:
        _refuse(slack, work, problem)
    except SlackFailure as failure:
        if failure.retry:
            raise
        _refuse(slack, work, Problem(str(failure)))
    while work.responses:
        store_work(task, work)
        _send(slack, request, work.responses[0])
        del work.responses[0]


def _refuse(slack: Slack, work: Work, problem: Problem) -> None:
    """If it was acted on already, its responses are withheld and there is nothing to add."""
    is_acted_on = work.responses is not None
    work.responses = [] if is_acted_on else [refusal(slack, work.request, problem)]
    work.was_refused = not is_acted_on


def _send(slack: Slack, request: Request, response: Response) -> None:
    """By the first way that Slack does not refuse for good."""
    for way in _ways(slack, request, response):
        try:
            way()
            return
        except SlackFailure as failure:
            if failure.retry:
                raise
            # A form that has been closed is no fault.
            if failure.error != "not_found":
                logger.warning("A response was refused: %s", failure)


def _ways(slack: Slack, request: Request, response: Response) -> Iterator[Callable[[], object]]:
    if response.view:
        yield partial(slack.update_view, request.view_id, response.view)
    if not (post := response.post):
        return
    if response.is_public:
        yield partial(slack.post, request.channel, post, request.ts)
    if request.response_url:
        yield partial(slack.respond, request.response_url, post)
    thread = request.ts if request.is_in_thread else ""
    yield partial(slack.whisper, request.channel, request.user, post, thread)


def _end(task: SlackTask, work: Work | None) -> None:
    if work and work.was_refused and work.request.verb in _BUTTONS:
        task.delete()
    else:
        store_work(task, None)


def _give_up(failed: FailedTry) -> None:
    """A request that could not be acted on still gets a response, with whatever was typed."""
    task = SlackTask.objects.filter(pk=failed.subject).select_related("app").first()
    if failed.next_try or task is None:
        return
    work, reason = work_of(task), failed.setback or "Precedent failed; its log has the details."
    logger.warning("A request from Slack was given up: %s", reason)
    if work and work.responses is None:
        _refuse(Slack(task.app), work, Problem(f"{reason} Nothing was done; try again."))
        store_work(task, work)
        enqueue("slack", [task.pk], Priority.DELIVER, task.app_id)
    else:
        _end(task, work)


# About four minutes in all, unless Slack asks for more. After that nobody is waiting.
RETRY_POLICY = RetryPolicy(waits=(1, 3, 10, 30, 60, 120), record=_give_up)


@shared_task(name="incidents.slack.forget_old")
def forget_old() -> None:
    horizon = timezone.now() - _REMEMBERED
    SlackTask.objects.filter(sealed_work="", created_at__lt=horizon).delete()
    SlackAccount.objects.filter(user=None, offered_at__lt=horizon).delete()
    SlackThread.objects.filter(alert=None, incident=None).delete()
    SlackApp.objects.filter(projects=None).delete()
