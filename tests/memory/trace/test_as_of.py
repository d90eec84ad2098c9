"""After random edits, merges, deletes and undos, every past moment equals a simple model."""

import random

import pytest
from django.utils import timezone

from memory.models import Finding

WORDS = ["amber", "birch", "cobalt", "dune", "ember", "fjord"]


class World:
    """The model is a dict of the current facts; an undo puts back the values that it replaced."""

    def __init__(self, api, rng):
        self.api, self.rng = api, rng
        self.facts, self.undos, self.serial = {}, [], 0

    def text(self):
        self.serial += 1
        return f"widget {self.rng.choice(WORDS)} {self.serial}"

    def pick(self, count=1):
        return self.rng.sample(sorted(self.facts, key=self.facts.get), count)

    def did(self, undo_path, values):
        self.undos.append((undo_path, {key: self.facts.get(key) for key in values}, values))
        self.put(values)

    def put(self, values):
        self.facts = {key: text for key, text in (self.facts | values).items() if text}

    def add(self):
        text = self.text()
        reply = self.api.post("/add", {"text": text, "kind": "note"})
        self.did(f"changes/{reply['change_id']}", {reply["results"][0]["id"]: text})

    def edit(self):
        (fact,), text = self.pick(), self.text()
        self.api.put("/update", {"memory_id": fact, "text": text})
        last = self.api.get(f"/api/v1/memories/{fact}/history/")["results"][-1]
        self.did(f"changes/{last['change_id']}", {fact: text})

    def delete(self):
        (fact,) = self.pick()
        self.did(f"changes/{self.api.delete(f'/delete/{fact}')['change_id']}", {fact: None})

    def merge(self):
        pair, text = sorted(self.pick(2)), self.text()
        finding, _ = Finding.objects.get_or_create(
            project=self.api.project, first_id=pair[0], second_id=pair[1], type="duplicate"
        )
        body = {"action": "merge", "finding_ids": [str(finding.pk)], "text": text}
        decision = self.api.post("/api/v1/decisions/", body)
        self.did(
            f"decisions/{decision['id']}", dict.fromkeys(pair) | {decision["survivor_id"]: text}
        )

    def undo(self):
        path, before, after = self.undos.pop()
        assert all(self.facts.get(key) == text for key, text in after.items())
        self.api.post(f"/api/v1/{path}/undo/")
        self.put(before)

    def step(self):
        steps = [self.add, self.edit, self.delete, self.merge, self.undo, self.undo]
        (self.rng.choice(steps) if len(self.facts) >= 2 else self.add)()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_as_of_equals_a_simple_model_at_every_step(lead, seed):
    world, moments = World(lead, random.Random(seed)), []
    for _ in range(25):
        world.step()
        moments.append((timezone.now().isoformat(), dict(world.facts)))
    every_id = sorted({key for _, facts in moments for key in facts})

    for as_of, expected in moments:
        listed = lead.get("/list", as_of=as_of, limit=100)["results"]
        found = lead.search("widget", as_of=as_of, limit=100)["results"]
        assert {fact["id"]: fact["memory"] for fact in listed} == expected
        assert {fact["id"]: fact["memory"] for fact in found} == expected
        fact = world.rng.choice(every_id)
        reply = lead.client.get(f"/api/v1/memories/{fact}/", {"as_of": as_of}).json()
        assert (reply["memory"] if reply.get("state") == "current" else None) == expected.get(fact)
