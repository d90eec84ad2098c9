"""Runbooks as callers see them."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from pydantic import Field

from accounts.models import Project
from foundation.schema import Reply
from incidents.models import Runbook
from memory.audit.risks import RUNBOOK_STALE_AFTER
from memory.facts.replies import Held
from memory.models import Memory, State
from memory.text.runbooks import THEN, outline_of, title_of


class RunbookBrief(Reply):
    id: UUID = Field(description="Also that of the fact which holds its text and history.")
    number: int
    label: str
    title: str
    services: list[str]
    reviewed_at: datetime = Field(description="When it was last changed or said to hold.")
    stale: bool
    held: Held = False
    url: str


class RunbookListed(RunbookBrief):
    alerts: list[str]
    topics: list[str]
    source_url: str
    source_name: str = Field(description="The file that it was imported from.")
    fix_id: UUID | None
    state: State
    state_reason: str
    author: str
    verified_by: str
    revision: int
    use_count: int


class RunbookOut(RunbookListed):
    text: str = Field(description="Markdown, without the title.")


class RunbookMatch(RunbookBrief):
    """Its `url` leads to the section."""

    score: float
    why: str
    section: str = Field(description="The headings down to the part that fits; blank for all.")
    text: str = Field(description="That part, in Markdown. No step or command is cut in two.")
    is_cut: bool
    source_url: str
    # Where the words matched, by which the section is found again after an edit.
    path: tuple[str, ...] = Field(exclude=True, default=())

    @property
    def page(self) -> str:
        return self.url.removeprefix(settings.PUBLIC_URL)

    @property
    def place(self) -> str:
        return f"{self.label} {self.title}" + (f"{THEN}{self.section}" if self.section else "")


def address_of(runbook: Runbook, project: Project) -> str:
    return settings.PUBLIC_URL + reverse("runbook", args=[project.slug, runbook.number])


def _brief(runbook: Runbook, fact: Memory, anchor: str = "") -> RunbookBrief:
    reviewed_at = max(filter(None, (fact.verified_at, fact.edited_at, fact.occurred_at)))
    return RunbookBrief(
        id=fact.pk,
        number=runbook.number,
        label=runbook.label,
        title=title_of(fact.text),
        services=runbook.services,
        reviewed_at=reviewed_at,
        stale=timezone.now() - reviewed_at > RUNBOOK_STALE_AFTER,
        held=fact.held_in is not None,
        url=address_of(runbook, fact.project) + (f"#{anchor}" if anchor else ""),
    )


def _listed(runbook: Runbook) -> RunbookListed:
    fact = runbook.fact
    fact.project = runbook.project
    return RunbookListed(
        **vars(_brief(runbook, fact)),
        alerts=runbook.alerts,
        topics=fact.topics,
        source_url=runbook.source_url,
        source_name=runbook.source_name,
        fix_id=runbook.fix_id,
        state=State(fact.state),
        state_reason=fact.state_reason,
        author=fact.author,
        verified_by=fact.verified_by,
        revision=fact.revision,
        use_count=fact.use_count,
    )


def list_runbooks(runbooks: Sequence[Runbook]) -> list[RunbookListed]:
    return [_listed(runbook) for runbook in runbooks]


def present_runbook(runbook: Runbook) -> RunbookOut:
    return RunbookOut(**vars(_listed(runbook)), text=outline_of(runbook.fact.text).body)


def present_match(
    runbook: Runbook, fact: Memory, path: tuple[str, ...], score: float, why: str
) -> RunbookMatch:
    outline = outline_of(fact.text)
    section = outline.fitting(path)
    text, is_cut = outline.excerpt(section)
    return RunbookMatch(
        **vars(_brief(runbook, fact, section.anchor)),
        score=round(score, 4),
        why=why,
        section=THEN.join(section.path),
        text=text,
        is_cut=is_cut,
        source_url=runbook.source_url,
        path=path,
    )
