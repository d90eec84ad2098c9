"""People and agents for tests that go through HTTP, in process."""

import json
from itertools import count

from django.contrib.auth.models import User
from django.db.models import Q
from django.test import Client
from django.utils import timezone

from accounts.models import Membership
from accounts.tokens import actor_for_token, mint_key
from foundation.models import Job
from foundation.work.queue import is_backlog
from foundation.work.runner import MAIN, run_next_batch

_serial = count(1)
# The jobs that end in patterns and counts.
GROUPING = ("embed", "link", "summarise", "place", "judge_incidents", "regroup")


class Caller:
    """`caller.post(path, body)` returns the JSON, having checked the status (any 2xx by default).

    `caller.browser` is a signed-in test client, for a person's pages.
    """

    def __init__(self, project, token, user=None):
        self.project, self.token, self.user = project, token, user
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    @classmethod
    def agent(cls, project, scope="write", **fields):
        return cls(project, mint_key(project, f"agent-{next(_serial)}", scope, **fields)[1])

    @classmethod
    def person(cls, project, role, **fields):
        email = f"{role}{next(_serial)}@example.com"
        user = User.objects.create_user(email, email)
        Membership.objects.create(project=project, user=user, role=role)
        return cls(project, mint_key(project, "own", "admin", owner=user, **fields)[1], user)

    @property
    def actor(self):
        return actor_for_token(self.token)

    @property
    def browser(self):
        client = Client()
        client.force_login(self.user)
        return client

    def send(self, method, path, body=None, status=None, headers=None, **query):
        data = "" if body is None else json.dumps(body)
        response = self.client.generic(
            method, path, data, "application/json", headers=headers, query_params=query or None
        )
        assert response.status_code == status if status else response.status_code < 300, (
            response.status_code,
            response.content[:600],
        )
        return response.json()

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.send("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.send("PUT", path, body, **options)

    def patch(self, path, body=None, **options):
        return self.send("PATCH", path, body, **options)

    def delete(self, path, body=None, **options):
        return self.send("DELETE", path, body, **options)

    def add(self, text, kind="note", **fields):
        return self.post("/add", {"text": text, "kind": kind, **fields})["results"][0]

    def file(self, title="", **fields):
        return self.post("/api/v1/incidents/", {"title": title, **fields})

    def search(self, query, **filters):
        return self.post("/search", {"query": query, **filters})

    def recall(self, query, **filters):
        return self.post("/api/v1/recall/", {"query": query, **filters})


def drain(*kinds):
    """Run the worker's loop here, with the real models; if kinds are named, drop other jobs."""
    while True:
        if kinds:
            Job.objects.exclude(kind__in=kinds).delete()
        if not any(run_next_batch(lane) for lane in ("alerts", "notices", MAIN, "indexes")):
            break
    held_back = Q(attempts=0, error="", due_at__gt=timezone.now())
    unfinished = Job.objects.filter((is_backlog() & ~held_back) | Q(failed_at__isnull=False))
    left = list(unfinished.values_list("kind", "error"))
    assert not left, left
