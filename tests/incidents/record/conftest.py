import pytest

from tests.callers import Caller


class Engineer(Caller):
    """A caller with short ways to say what these tests do most."""

    def incident(self, label):
        return self.get(f"/api/v1/incidents/{label}/")

    def texts(self, label):
        return [entry["memory"] for entry in self.incident(label)["entries"]]

    def fact(self, fact):
        return self.get(f"/api/v1/memories/{fact['id']}/")

    def counts(self, fix):
        return self.fact(fix)["worked_count"], self.fact(fix)["failed_count"]

    def act(self, label, action, body=None, **options):
        return self.post(f"/api/v1/incidents/{label}/{action}/", body, **options)

    def attempt(self, label, outcome, **fields):
        return self.act(
            label, "attempts", {"symptom": "Uploads hang", "outcome": outcome, **fields}
        )

    def close_out(self, fix, action="worked_again", **fields):
        touched = [{"memory_id": fix["id"], "action": action}]
        return self.post("/api/v1/closeouts/", {"title": "Again", "touched": touched, **fields})

    def unmerge(self, label):
        return self.delete(f"/api/v1/incidents/{label}/merge/")

    def undo(self, done, **options):
        return self.post(f"/api/v1/changes/{done['change_id']}/undo/", **options)


@pytest.fixture
def team(project):
    return Engineer.person(project, "lead")


@pytest.fixture
def fix(team):
    """The fix of INC-1."""
    filed = team.file("Uploads stall at the gateway", external_id="first", fix="Copy with scp -p")
    return filed["entries"][0]
