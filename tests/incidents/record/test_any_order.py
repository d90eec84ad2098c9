"""The public operations in any order: no fact is lost or hidden, undo is whole, counts are of live
records, and old wording leaves search. TEST_EXAMPLES asks for a longer run.
"""

import os
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts.provision import ensure_project
from foundation.errors import Conflict
from incidents.closeout.actions import close_out
from incidents.closeout.schemas import Closeout
from incidents.recall.answer import search
from incidents.recall.schemas import RecallRequest
from incidents.record import actions
from incidents.record.queries import incidents_of
from incidents.record.schemas import NewAttempt, NewFacts, NewIncident
from memory.facts.queries import facts_of
from memory.facts.schemas import FactEdit
from memory.models import Finding, Kind
from memory.review.actions import NewDecision, decide, undo_decision
from memory.store.lifecycle import delete_fact, restore_fact
from memory.store.undo import undo_change
from tests.callers import Caller
from tests.incidents.imports.samples import imported, settled
from tests.incidents.record.expected import Expected, Fact, Incident
from tests.incidents.record.seen import differences, seen_by

# Any number stands for one of whatever there is to choose from.
CHOICE = st.integers(0, 59)
FLAG = st.booleans()
START = datetime(2024, 6, 1, tzinfo=UTC)
_serial = count()


def pick(choices, choice):
    return choices[choice % len(choices)]


def having(choices, least=1):
    return precondition(lambda self: len(choices(self.expected)) >= least)


# Each upload is read in a process of its own, which takes a second.
may_import = precondition(lambda self: self.imports < 2)


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.lead = Caller.person(ensure_project("Acme", f"team{next(_serial)}"), "lead")
        self.actor, self.expected, self.words = self.lead.actor, Expected(), count()
        # What can be undone in turn: how, and what was expected and seen before it.
        self.steps, self.change_ids = [], []
        self.before, self.was_shown, self.imports = None, set(), 0

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def text(self):
        return f"Run zq{next(self.words)}x -p"

    def did(self, undo):
        self.steps.append((undo, *self.before))

    def changed(self, done):
        if done.changed:
            self.did(partial(undo_change, self.actor, done.change_id))
            self.change_ids.append(done.change_id)
        return done.value

    def expect_new(self, pk, key, title, **more):
        entries = facts_of(self.actor).filter(thread=pk)
        self.expected.facts |= {fact.pk: Fact(pk, fact.kind, fact.text) for fact in entries}
        fix = entries.get(kind="fix")
        self.expected.incidents[pk] = Incident(key, title, fix.text, fix.pk, **more)

    @initialize()
    def begin(self):
        for day in (2, 1, 3):
            self.before = Expected(), None
            self.file(day, is_open=day == 3)
        self.steps.clear()

    @precondition(lambda self: len(self.expected.standing()) < 4)
    @rule(day=CHOICE, is_open=FLAG)
    def file(self, day, is_open):
        key = f"key{next(self.words)}"
        new = NewIncident(
            title=f"Outage {key}",
            external_id=key,
            service=f"service{day % 4}",
            status="open" if is_open else None,
            occurred_at=START + timedelta(days=day),
            text=f"Symptom: {self.text()}\nHypothesis: {self.text()}\nFix: {self.text()}",
        )
        self.expect_new(
            self.changed(actions.file_incident(self.actor, new)).incident.pk, key, new.title
        )

    @having(partial(Expected.unmerged, imported=False))
    @rule(which=CHOICE, by_case=FLAG)
    def refile(self, which, by_case):
        expected = self.expected
        pk = pick(expected.unmerged(imported=False), which)
        incident = expected.incidents[pk]
        old = expected.facts[incident.filed_fix_id]
        incident.deleted = False
        incident.filed_fix = (
            incident.filed_fix[:-1] + incident.filed_fix[-1].swapcase() if by_case else self.text()
        )
        self.changed(
            actions.file_incident(
                self.actor, NewIncident(external_id=incident.key, fixes=incident.filed_fix)
            )
        )
        is_as_filed = expected.is_shown(incident.filed_fix_id) and not old.corrected
        if by_case:
            if is_as_filed:
                expected.reword(incident.filed_fix_id, incident.filed_fix)
            self.drop_earlier_filings(pk, None)
        else:
            new = facts_of(self.actor).get(text=incident.filed_fix).pk
            expected.facts[new] = Fact(pk, "fix", incident.filed_fix)
            incident.filed_fix_id = new
            self.drop_earlier_filings(pk, new)

    def drop_earlier_filings(self, incident, successor):
        filed = facts_of(self.actor).filter(origin="filed").values_list("pk", flat=True)
        as_filed = self.expected.shown(home=incident, kind="fix", corrected=False)
        last_filed = self.expected.incidents[incident].filed_fix_id
        dropped = [pk for pk in as_filed if pk != last_filed and pk in filed]
        for pk in dropped:
            if successor and len(dropped) == 1:
                self.expected.replace(pk, successor)
            else:
                # If someone restores it, it is theirs, like a fact that they corrected.
                self.expected.facts[pk].retired = self.expected.facts[pk].corrected = True

    @having(lambda expected: expected.shown(copy_of=None))
    @rule(which=CHOICE)
    def edit(self, which):
        pk, text = pick(self.expected.shown(copy_of=None), which), self.text()
        self.changed(actions.edit_entry(self.actor, pk, FactEdit(text=text)))
        self.expected.reword(pk, text)
        self.expected.facts[pk].corrected = True

    @having(Expected.fixes)
    @rule(which=CHOICE)
    def supersede(self, which):
        pk, text = pick(self.expected.fixes(), which), self.text()
        new = NewFacts(text=text, kind="fix", supersedes=pk)
        successor = self.changed(actions.add_facts_from_text(self.actor, new)).added[0].fact.pk
        home = self.expected.holder(self.expected.facts[pk].home)
        self.expected.facts[successor] = Fact(home, "fix", text)
        self.expected.replace(pk, successor)

    @having(Expected.fixes)
    @rule(where=CHOICE, which=CHOICE, worked=FLAG)
    def attempt(self, where, which, worked):
        expected = self.expected
        pk, fix = pick(expected.standing(), where), pick(expected.fixes(), which)
        outcome = "resolved" if worked else "failed"
        new = NewAttempt(
            symptom=self.text(), diagnosis=self.text(), reused_fix=fix, outcome=outcome
        )
        made = self.changed(actions.record_attempt(self.actor, pk, new))
        kind = "fix" if worked else "ruled_out"
        expected.facts[made.symptom_id] = Fact(pk, "symptom", new.symptom)
        expected.facts[made.diagnosis_id] = Fact(
            pk, "root_cause" if worked else "hypothesis", new.diagnosis
        )
        expected.facts[made.fix_id] = Fact(pk, kind, expected.facts[fix].text, copy_of=fix)
        expected.reuses[fix, pk, made.fix_id] = worked

    @having(Expected.fixes)
    @rule(where=CHOICE, which=CHOICE, worked=FLAG)
    def close_out(self, where, which, worked):
        expected = self.expected
        pk, fix, cause = (
            pick(expected.standing(), where),
            pick(expected.fixes(), which),
            self.text(),
        )
        earlier = {expected.holder(expected.facts[fix].home)} - {pk}
        closeout = Closeout(
            incident=str(pk),
            severity=f"sev{which}",
            root_causes=cause,
            touched=[{"memory_id": fix, "action": "worked_again" if worked else "failed"}],
            recurrence_of=[str(each) for each in earlier],
        )
        self.changed(close_out(self.actor, closeout))
        expected.facts[facts_of(self.actor).get(text=cause).pk] = Fact(pk, "root_cause", cause)
        expected.reuses[fix, pk, None] = worked
        expected.links |= {(pk, each) for each in earlier}

    @having(Expected.standing, least=2)
    @rule(one=CHOICE, other=CHOICE)
    def merge(self, one, other):
        source = pick(self.expected.standing(), one)
        target = pick([pk for pk in self.expected.standing() if pk != source], other)
        actions.merge_incidents(self.actor, source, target)
        self.expected.incidents[source].merged_into = target
        self.did(partial(actions.unmerge_incident, self.actor, source))

    @having(Expected.merged)
    @rule(which=CHOICE)
    def unmerge(self, which):
        pk = pick(self.expected.merged(), which)
        actions.unmerge_incident(self.actor, pk)
        self.expected.incidents[pk].merged_into = None
        self.steps.clear()

    @having(Expected.standing)
    @rule(which=CHOICE)
    def delete_incident(self, which):
        pk = pick(self.expected.standing(), which)
        self.changed(actions.delete_incident(self.actor, pk))
        self.expected.incidents[pk].deleted = True

    @having(Expected.deleted)
    @rule(which=CHOICE)
    def restore_incident(self, which):
        pk = pick(self.expected.deleted(), which)
        self.changed(actions.restore_incident(self.actor, pk))
        self.expected.incidents[pk].deleted = False

    @having(Expected.shown)
    @rule(which=CHOICE)
    def delete_fact(self, which):
        pk = pick(self.expected.shown(), which)
        self.changed(delete_fact(self.actor, pk))
        self.expected.facts[pk].retired = True

    @having(Expected.restorable)
    @rule(which=CHOICE)
    def restore_fact(self, which):
        pk = pick(self.expected.restorable(), which)
        self.changed(restore_fact(self.actor, pk))
        fact = self.expected.facts[pk]
        fact.retired = self.expected.incidents[self.expected.holder(fact.home)].deleted = False

    @having(Expected.fixes, least=2)
    @rule(one=CHOICE, other=CHOICE)
    def decide(self, one, other):
        kept = pick(self.expected.fixes(), one)
        lost = pick([pk for pk in self.expected.fixes() if pk != kept], other)
        finding, _ = Finding.objects.get_or_create(
            project=self.actor.project, first_id=kept, second_id=lost, type="contradiction"
        )
        done = decide(self.actor, NewDecision(action="keep", finding_ids=[finding.pk], keep=kept))
        self.expected.replace(lost, kept)

        def undo():
            undo_decision(self.actor, done.change_id)
            finding.delete()  # It is open again, and was not there before this step.

        self.did(undo)

    def import_table(self, key, title, fix):
        table = f"Id,Title,Date,Service,Fix\n{key},{title},2024-05-13,{key},{fix}\n"
        self.imports += 1
        return imported(self.lead, {"tickets.csv": table})

    @may_import
    @rule()
    def import_new(self):
        key = f"OPS-{next(self.words)}"
        batch = self.import_table(key, f"Outage {key}", self.text())
        pk = incidents_of(self.actor).get(external_id=key).pk
        self.expect_new(pk, key, f"Outage {key}", imported=True)
        self.did(lambda: settled(self.lead, self.lead.post(f"/api/v1/imports/{batch['id']}/undo/")))

    @may_import
    @having(partial(Expected.unmerged, imported=True))
    @rule(which=CHOICE)
    def import_again(self, which):
        incident = self.expected.incidents[pick(self.expected.unmerged(imported=True), which)]
        self.import_table(incident.key, incident.title, incident.filed_fix)
        assert differences(seen_by(self.actor), self.before[1]) == []

    @precondition(lambda self: self.steps)
    @rule(how_many=st.integers(1, 3))
    def undo(self, how_many):
        for _ in range(min(how_many, len(self.steps))):
            undo, self.expected, seen = self.steps.pop()
            undo()
            assert differences(seen_by(self.actor), seen) == []

    @rule(which=CHOICE)
    def undo_an_earlier_change(self, which):
        """It is refused, or else hides nothing and can itself be undone."""
        try:
            done = undo_change(self.actor, pick(self.change_ids, which))
        except Conflict:
            pass
        else:
            assert not facts_of(self.actor).filter(state="current").exclude(thread__state="current")
            if done.changed:
                undo_change(self.actor, done.change_id)
        assert differences(seen_by(self.actor), self.before[1]) == []

    @invariant()
    def holds(self):
        expected, seen = self.expected, seen_by(self.actor)
        self.before = deepcopy(expected), seen
        titles = {incident.title for incident in expected.incidents.values()}
        assert list(seen["incidents"]) == expected.standing()
        entries = expected.entries()
        for pk, incident in seen["incidents"].items():
            # A merged incident's title is kept as a symptom.
            told = [entry for entry in incident["entries"] if entry["memory"] not in titles]
            assert {entry["id"]: entry["memory"] for entry in told} == {
                fact: text for fact, text in entries[pk].items() if text not in titles
            }
            assert seen["related"][pk] == expected.related(pk)
            for entry in told:
                assert entry["kind"] == expected.facts[entry["id"]].kind
                if entry["kind"] == "fix":
                    counts = entry["worked_count"], entry["failed_count"]
                    assert counts == expected.track_record(entry["id"])
        shown = {expected.facts[pk].text for pk in expected.shown()} - titles
        for text in shown ^ self.was_shown:
            found = search(
                self.actor, RecallRequest(query=text.split()[1], kind=list(Kind))
            ).results
            assert any(hit.memory == text for hit in found) == (text in shown)
        self.was_shown = shown


@pytest.mark.django_db
def test_operations_in_any_order():
    chosen = settings(
        max_examples=int(os.environ.get("TEST_EXAMPLES", 10)),
        stateful_step_count=30,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Team, settings=chosen)
