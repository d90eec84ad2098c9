"""Encrypted values that can hold users' text. Neither table has a key to a project."""

import json
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import FormOutcome, Project
from foundation.encryption import seal, unseal
from incidents.models import SlackChannel, SlackTask
from precedent.erasure.scan import Hit, excerpt_of
from precedent.erasure.values import Rewriter


def scan_slack_tasks(project: Project, rewriter: Rewriter) -> list[Hit]:
    return [
        Hit(SlackTask, task.pk, {}, excerpt_of(rewriter))
        for task, _ in _holding(project, rewriter, SlackTask.objects.all())
    ]


@transaction.atomic
def rewrite_slack_tasks(project: Project, rewriter: Rewriter) -> None:
    for task, work in _holding(project, rewriter, SlackTask.objects.select_for_update(of=["self"])):
        task.sealed_work = seal(work)
        task.save(update_fields=["sealed_work"])


def _holding(
    project: Project, rewriter: Rewriter, tasks: QuerySet[SlackTask]
) -> Iterator[tuple[SlackTask, str]]:
    """The unfinished requests that may be this project's, each with its work less the text."""
    channels = SlackChannel.objects.filter(app__projects=project).exclude(project=project)
    of_others = set(channels.values_list("slack_id", flat=True))
    for task in tasks.filter(app__projects=project).exclude(sealed_work=""):
        work = json.loads(unseal(task.sealed_work) or "null")
        is_ours = work and work["request"]["channel"] not in of_others
        if is_ours and (erased := rewriter.data(work)) != work:
            yield task, json.dumps(erased)


def forget_form_replies(project: Project) -> None:
    """Only its sender's browser can unseal one, so those of all its people go unread."""
    theirs = Q(user__memberships__project=project) | Q(user__is_superuser=True)
    FormOutcome.objects.filter(theirs).exclude(sealed_reply="").update(sealed_reply="")
