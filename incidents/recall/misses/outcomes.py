"""What one search did with a fact, and whether a later edit would have changed that."""

from dataclasses import dataclass
from functools import cached_property

from django.conf import settings
from django.db.models import Q

from incidents.recall.matches import is_weak
from incidents.recall.misses.replay import Condition, Place, Replay
from incidents.recall.misses.replies import Diagnosis, Miss, in_utc
from incidents.recall.misses.wording import says_the_same
from memory.models import Feedback, Revision, Verdict
from memory.trace.queries import placing

# Any edit moves a score a little, and so may tip a fact over a line that it stood on.
_LEAST_GAIN = 0.02


def outcome_of(replay: Replay, history: list[Revision]) -> Diagnosis | None:
    """None if the search was about something else."""
    search = replay.search
    if then := _revision_seen(replay, history):
        # A search of the past asked for the old wording, so no edit since is to blame.
        now = history[-1] if replay.moment == search.at else then
        outcome = _Encounter(replay, then, now, history).outcome()
    else:
        outcome = _before_it_was_written(replay, history[0])
    if outcome:
        outcome.recall_id = search.pk
        outcome.evidence.insert(0, f"Searched at {in_utc(search.at)} for: {search.query[:200]}")
    return outcome


def not_yet(first: Revision) -> Diagnosis:
    return Diagnosis(
        diagnosis=Miss.NOT_YET,
        explanation="The fact did not exist yet.",
        evidence=[f"{first.actor_name} wrote it at {in_utc(first.at)}."],
    )


def _revision_seen(replay: Replay, history: list[Revision]) -> Revision | None:
    served = dict(zip(replay.search.memory_ids, replay.search.revisions, strict=True))
    number = served.get(history[0].memory_id)
    seen = (each for each in history if each.number == number)
    standing = (each for each in reversed(history) if each.at <= replay.moment)
    return next(seen, None) or next(standing, None)


def _is_about(score: float) -> bool:
    """Every search lists its nearest facts, so a very low score means that it sought another."""
    return score >= settings.WEAK_MATCH / 2


def _hidden(by: str, explanation: str, *evidence: str) -> Diagnosis:
    return Diagnosis(
        diagnosis=Miss.NOT_RETURNED, hidden_by=by, explanation=explanation, evidence=list(evidence)
    )


def _before_it_was_written(replay: Replay, first: Revision) -> Diagnosis | None:
    place = replay.place_of(first, at=first.at)
    if place is None or not _is_about(place.score):
        return None
    outcome = not_yet(first)
    if first.at <= replay.search.at:
        asked = f"The search asked for the memory as it stood at {in_utc(replay.moment)}."
        outcome = _hidden("filter", asked, *outcome.evidence)
    outcome.rank, outcome.score = place.rank, place.score
    return outcome


def _reads_the_same(one: Revision, other: Revision) -> bool:
    return says_the_same(one.text, other.text) and says_the_same(one.evidence, other.evidence)


def _wording(revision: Revision) -> str:
    return f"{revision.text} ({revision.evidence})" if revision.evidence else revision.text


@dataclass
class _Encounter:
    """A search, and a fact that existed at its time."""

    replay: Replay
    then: Revision
    now: Revision
    history: list[Revision]

    def __post_init__(self) -> None:
        self.search, self.fact_id = self.replay.search, self.then.memory_id
        self.is_served = self.fact_id in self.search.memory_ids
        self.is_reworded = _wording(self.then) != _wording(self.now)

    @cached_property
    def failed(self) -> list[Condition]:
        return [] if self.is_served else self.replay.failed_by(self.then)

    @cached_property
    def old(self) -> Place | None:
        return self.replay.place_of(self.then)

    @cached_property
    def new(self) -> Place | None:
        return self.replay.place_of(self.then, reworded=True) if self.is_reworded else self.old

    def outcome(self) -> Diagnosis | None:
        rank: int | None
        if self.is_served:
            rank, score = self._logged_place()
            outcome = self._when_served(score)
        else:
            rank, score = (self.old.rank, self.old.score) if self.old else (None, 0.0)
            outcome = self._when_not_served()
        is_about = outcome.diagnosis == Miss.NO_MISS or _is_about(score)
        if not (is_about or (self.is_reworded and self.new and _is_about(self.new.score))):
            return None
        if wrong := self._misinformed() or self._unfindable() or self._misfiled():
            wrong.evidence += outcome.evidence if self.is_served else []
            outcome = wrong
        elif self.is_reworded:
            outcome.evidence.append(
                "It has been edited since, which would have made no difference."
            )
        outcome.rank, outcome.score = rank, score if rank else None
        return outcome

    def _logged_place(self) -> tuple[int, float]:
        own = placing(self.search, "facts", self.fact_id)
        of_incident = placing(self.search, "threads", self.then.thread_id)
        return max(filter(None, [own, of_incident]), key=lambda pair: pair[1], default=(1, 1.0))

    def _when_served(self, score: float) -> Diagnosis:
        search = self.search
        about_it = Q(recall_id=search.pk)
        if search.session_id:
            about_it |= Q(session_id=search.session_id, at__gte=search.at)
        reports = list(Feedback.objects.filter(about_it, memory=self.fact_id))
        evidence = [f"{report.actor_name} reported it as {report.verdict}." for report in reports]
        if any(report.verdict != Verdict.WRONG for report in reports):
            explanation = "The fact was returned and reported as used."
            return Diagnosis(diagnosis=Miss.NO_MISS, explanation=explanation, evidence=evidence)
        is_withheld, scored = self.fact_id in search.withheld_ids, f"It scored {score:.2f}, under"
        if is_withheld and (least := self.replay.threshold):
            return _hidden("threshold", f"{scored} the client's threshold of {least:g}.")
        if is_weak(score):
            cut = settings.WEAK_MATCH
            return _hidden("cut", f"{scored} the cut of {cut:.2f}, so it was marked weak.")
        if is_withheld:
            return _hidden(
                "token_budget", "It was found, but did not fit the reply's token budget."
            )
        explanation = "The fact was returned, but nobody reported using it."
        return Diagnosis(diagnosis=Miss.NOT_USED, explanation=explanation, evidence=evidence)

    def _when_not_served(self) -> Diagnosis:
        then, limit = self.then, self.replay.request.limit
        states = {
            "state": then.state,
            "expiry": "expired",
            "lapsed": "a closed incident's hypothesis",
        }
        if state := next((states[each.name] for each in self.failed if each.is_of_state), None):
            return _hidden("state", f"The fact was {state} at the time.")
        if self.failed:
            shown = ", ".join(each.shown for each in self.failed)
            had = [f"The fact had {held}."] if (held := self._held_by(then)) else []
            return _hidden("filter", f"The search's filter left it out: {shown}.", *had)
        incident = placing(self.search, "threads", then.thread_id)
        if self.search.operation == "recall" and incident and then.thread:
            return _hidden(
                "view",
                f"{then.thread.label} was returned at rank {incident[0]}, but without this entry. "
                "The brief view holds an incident's summary and few other entries.",
            )
        if self.old is None:
            return _hidden("rank", f"It ranked far down, and the search asked for {limit}.")
        if self.old.rank > limit:
            return _hidden("rank", f"It ranked {self.old.rank}, and the search asked for {limit}.")
        return _hidden(
            "rank",
            f"It ranks {self.old.rank} when the search is replayed. At the time it may have been "
            "waiting for its embedding, or outside a filter that the log does not keep.",
        )

    def _held_by(self, revision: Revision) -> str:
        held = (each.found_in(revision) for each in self.failed)
        return " and ".join(dict.fromkeys(filter(None, held)))

    def _misinformed(self) -> Diagnosis | None:
        """It was delivered, and said something else."""
        is_delivered = self.is_served and self.fact_id not in self.search.withheld_ids
        if not (is_delivered and self.is_reworded) or _reads_the_same(self.then, self.now):
            return None
        return Diagnosis(
            diagnosis=Miss.WRITTEN_WRONG,
            explanation="The fact was returned, but said something else then.",
            evidence=self._edit(),
        )

    def _unfindable(self) -> Diagnosis | None:
        """Its present words would have taken it further."""
        if not self.is_reworded or self.failed or (new := self.new) is None:
            return None
        if old := self.old:
            is_cosmetic = _reads_the_same(self.then, self.now) and new.words <= old.words
            if is_cosmetic or new.score < old.score + _LEAST_GAIN:
                return None
        # The log overrules a replay that does worse than the search did.
        reached = self._reach(self._logged_place()[1]) if self.is_served else 0
        if self._reach_of(new) <= max(self._reach_of(old), reached):
            return None
        before = f"ranks {old.rank} with {old.score:.2f}" if old else "is not found"
        replayed = (
            f"Replayed with its old words it {before}; with its present words it ranks "
            f"{new.rank} with {new.score:.2f}."
        )
        how = "returned" if is_weak(new.score) else "a match"
        return Diagnosis(
            diagnosis=Miss.WRITTEN_WRONG,
            explanation=f"Its wording hid it. As it reads now, it would have been {how}.",
            evidence=[*self._edit(), replayed],
        )

    def _misfiled(self) -> Diagnosis | None:
        """A filter left it out for a field that has been corrected since."""
        if not self.failed or not self._reach_of(self.new):
            return None
        if not all(each.found_in(self.then) and each.passes(self.now) for each in self.failed):
            return None
        if any(not each.is_of_state for each in self.replay.failed_by(self.now)):
            return None
        shown = ", ".join(each.shown for each in self.failed)
        return Diagnosis(
            diagnosis=Miss.WRITTEN_WRONG,
            hidden_by="filter",
            explanation=f"The search's filter left it out, and would not now: {shown}.",
            evidence=[
                f"Revision {self.then.number} had {self._held_by(self.then)}.",
                f"It now has {self._held_by(self.now)}.",
            ],
        )

    def _reach(self, score: float) -> int:
        """How far a fact within the limit gets: nowhere, listed as weak, or shown as a match."""
        if score < self.replay.threshold or not _is_about(score):
            return 0
        return 1 if is_weak(score) else 2

    def _reach_of(self, place: Place | None) -> int:
        return self._reach(place.score) if place and place.within_limit else 0

    def _edit(self) -> list[str]:
        """The edit that made it say what it does, rather than a later touching up."""
        said = _wording(self.then)
        edit = next(
            later
            for later in self.history
            if later.number > self.then.number
            and _wording(later) != said
            and _reads_the_same(later, self.now)
        )
        return [
            f"Revision {self.then.number} said: {said}",
            f"{edit.actor_name} changed it at {in_utc(edit.at)} to: {_wording(edit)}",
        ]
