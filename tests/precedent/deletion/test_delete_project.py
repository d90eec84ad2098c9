"""The ways to delete a project. What goes is in tests/guards/test_project_deletion.py."""

import io

import pytest
from django.db import IntegrityError, connection
from django.utils import timezone

from accounts.models import Project
from accounts.provision import ensure_project
from foundation.errors import Problem
from foundation.models import Job
from memory.search.vectors.hnsw import existing_indexes, tend_indexes
from precedent.deletion.command import delete_by_slug
from tests.callers import Caller, drain
from tests.incidents.imports.samples import imported


def test_the_page_offers_the_export_and_asks_for_the_name(admin):
    admin.file("The ledger stalled", fix="Restart it")
    browser, path = admin.browser, "/p/shop/settings/delete/"
    assert path in browser.get("/p/shop/settings/").text
    assert "/p/shop/export/project.jsonl" in browser.get(path).text

    refusal = browser.post(path, {"confirm": "shpo"})
    assert refusal.status_code == 400 and "must be the project" in refusal.text

    landing = browser.post(path, {"confirm": "shop"}, follow=True)
    assert "The project shop was deleted" in landing.text
    assert browser.get("/p/shop/").status_code == 404


def test_a_new_project_of_the_same_name_starts_empty(admin, settings):
    settings.EXACT_SEARCH_BELOW = 1
    admin.file("The ledger stalled", fix="Restart it")
    drain("embed")
    connection.check_constraints()  # No index is built while checks are pending.
    tend_indexes()
    assert admin.search("ledger")["results"] and existing_indexes()

    admin.post("/api/v1/project/delete/", {"confirm": "shop"})

    tend_indexes()
    assert not existing_indexes()
    again = Caller.agent(ensure_project("Acme", "shop"))
    assert again.search("ledger")["results"] == []
    assert again.file("The queue stalled")["label"] == "INC-1"


def test_a_deletion_that_fails_leaves_keys_and_jobs_working(admin, api, monkeypatch):
    def clash():
        raise IntegrityError

    api.add("The ledger stalls at noon")
    monkeypatch.setattr("django.db.connection.check_constraints", clash)
    refusal = admin.post("/api/v1/project/delete/", {"confirm": "shop"}, status=409)
    monkeypatch.undo()

    assert "Nothing was deleted" in refusal["detail"]
    assert api.search("ledger")["results"]
    assert Job.objects.exists() and not Job.objects.filter(due_at__gt=timezone.now()).exists()


def test_at_a_terminal_the_command_exports_first(api, outsider, tmp_path, monkeypatch):
    api.file("The ledger stalled", fix="Restart it")
    typed = io.StringIO(f"{tmp_path}/shop.jsonl\nshop\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)

    delete_by_slug("shop", None, None)

    assert not Project.objects.filter(slug="shop").exists()
    imported(outsider, {"shop.jsonl": (tmp_path / "shop.jsonl").read_bytes()})
    assert outsider.get("/api/v1/incidents/INC-1/")["title"] == "The ledger stalled"


@pytest.mark.parametrize(
    ("slug", "confirm", "export", "reason"),
    [
        ("shpo", "shop", None, "There are: shop"),
        ("shop", None, None, "--confirm"),
        ("shop", "shpo", None, "must be the project's name"),
        ("shop", "shop", "taken", "File exists"),
    ],
)
def test_the_command_refuses(project, tmp_path, slug, confirm, export, reason):
    (tmp_path / "taken").write_text("kept")
    with pytest.raises(Problem, match=reason):
        delete_by_slug(slug, confirm, export and tmp_path / export)
    assert Project.objects.exists() and (tmp_path / "taken").read_text() == "kept"


def test_a_project_goes_in_the_middle_of_an_import(live, live_project, run_precedent):
    rows = "".join(f"Outage {n},2025-03-14,Restart number {n}\n" for n in range(3000))
    upload = {"file": ("old.csv", f"Title,Date,Fix\n{rows}")}
    assert live_project.api.post("/api/v1/imports/", files=upload).json()["status"] == "running"
    name = live_project.api.get("/api/v1/project/").json()["name"]

    flags = ("--confirm", name, "--data-dir", live.folder.path)
    done = run_precedent("admin", "delete-project", live_project.slug, *flags)

    assert f"Deleted “{name}”" in done.stderr
    assert live_project.api.get("/list").status_code == 401
    live.settle()
    status = live.new_project().api.get("/api/v1/status/").json()
    assert not any(kind["failed"] for kind in status["backlog"])
