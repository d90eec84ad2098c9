import json
import re

import pytest
from django.apps import apps
from django.utils import timezone

from accounts.models import Project
from accounts.provision import ensure_project
from incidents.export.catalogue import EXPORTED, LEFT_OUT
from tests.callers import Caller
from tests.incidents.export.history import make_history
from tests.incidents.imports import samples
from tests.incidents.imports.samples import imported, incidents, upload


def export(caller):
    response = caller.client.get("/api/v1/export/")
    assert response.status_code == 200
    return b"".join(response.streaming_content).decode()


def without_ids(text):
    """Each id as its place of first mention, so that what refers to what still counts."""
    places = {}
    uuid = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    return re.sub(uuid, lambda found: str(places.setdefault(found[0], len(places))), text)


@pytest.fixture
def newcomer(db):
    return Caller.agent(ensure_project("Acme", "copy"))


def test_every_model_of_a_project_is_exported_or_left_out_on_purpose():
    scoped, size = {Project}, 0
    while size < (size := len(scoped)):
        scoped |= {
            model
            for model in apps.get_models()
            if not model._meta.proxy
            and any(field.related_model in scoped for field in model._meta.concrete_fields)
        }
    exported = {table.label for table in EXPORTED}
    undecided = {model._meta.label for model in scoped} - exported - LEFT_OUT.keys()
    assert not undecided, "Add these to EXPORTED or LEFT_OUT in incidents/export/catalogue.py"
    assert not exported & LEFT_OUT.keys()


def test_export_import_and_export_again_are_equal(lead, newcomer):
    make_history(lead)
    first = export(lead)
    assert json.loads(first.splitlines()[-1])["counts"].keys() == {t.name for t in EXPORTED}

    [file] = imported(newcomer, {"shop.jsonl": first})["files"]
    assert file["message"].startswith("Restored"), file["message"]
    assert without_ids(export(newcomer)) == without_ids(first)
    assert export(lead) == first

    # With the original gone, as on a new server, the ids are kept too.
    for table in reversed(EXPORTED):
        table.rows(lead.project)._raw_delete("default")
    apps.get_model("memory.Passage").objects.filter(project=lead.project)._raw_delete("default")
    imported(lead, {"shop.jsonl": first})
    assert export(lead) == first


def test_an_export_over_the_limit_names_the_setting_that_lets_it_in(api, newcomer, settings):
    api.file("Ledger pool exhausted")
    files = {"shop.jsonl": export(api).encode()}
    settings.MAX_IMPORT_ROWS = settings.MAX_DOCUMENT_BYTES = 1
    settings.MAX_ARCHIVE_BYTES = len(files["shop.jsonl"]) - 1
    assert "PRECEDENT_MAX_ARCHIVE_BYTES" in str(upload(newcomer, files, status=413))
    settings.MAX_ARCHIVE_BYTES += 1
    imported(newcomer, files)
    assert len(incidents(newcomer)) == 1


def test_a_restored_project_is_searchable_now_and_as_it_was(api, newcomer):
    fact = api.add("The backoff is thirty seconds")
    steady = api.add("The heron cache is warm")
    then = timezone.now().isoformat()
    api.put("/update", {"memory_id": fact["id"], "text": "The backoff is two minutes"})
    api.file("Ledger pool exhausted")
    imported(newcomer, {"shop.jsonl": export(api)})

    def found(query, **filters):
        return [hit["memory"] for hit in newcomer.search(query, **filters)["results"]]

    assert found("backoff") == ["The backoff is two minutes"]
    assert found("backoff", as_of=then) == ["The backoff is thirty seconds"]
    assert found("heron", as_of=then) == [steady["memory"]]
    assert newcomer.recall("ledger pool")["incidents"][0]["label"] == "INC-1"
    assert newcomer.file("Next")["label"] == "INC-2"


def test_a_damaged_or_forged_export_stores_nothing(api, newcomer, outsider):
    own = api.file("Ledger pool exhausted", service="ledger", fixes="Grew the pool")
    foreign = outsider.file("Private")["id"]
    text = export(api)
    damaged = {
        "incomplete": text[: text.rindex('{"type":"end"')],
        "thread_id": text.replace(f'"thread_id":"{own["id"]}"', f'"thread_id":"{foreign}"'),
        "contents": text.replace('"snapshot":{', f'"snapshot":{{"project_id":"{foreign}",'),
        "kind": text.replace('"kind":"fix"', '"kind":"spell"'),
        "colour": text.replace('"kind":"fix"', '"colour":"red"'),
    }
    files = imported(newcomer, {f"{n}.jsonl": t for n, t in enumerate(damaged.values())})["files"]
    for cause, file in zip(damaged, files, strict=True):
        assert (file["status"], cause in file["message"]) == ("failed", True), file["message"]
    assert incidents(newcomer) == []
    newer = text.replace('"version":2', '"version":3')
    assert "version 2" in upload(newcomer, {"a.jsonl": newer}, status=400)["detail"]


def test_only_an_empty_project_takes_an_export_and_a_preview_leaves_it_empty(api, newcomer):
    api.file("Ledger pool exhausted")
    text = export(api)
    assert "empty project" in imported(api, {"a.jsonl": text})["files"][0]["message"]
    [file] = imported(newcomer, {"a.jsonl": text}, preview="true")["files"]
    assert (file["message"][:16], incidents(newcomer)) == ("Holds 1 incident", [])


def test_a_project_whose_imports_were_undone_takes_an_export(api, newcomer):
    api.file("Ledger pool exhausted", service="ledger")
    text = export(api)
    files = {"pm.md": samples.MARKDOWN, "debug_manifest.md": samples.MANIFEST}
    first = imported(newcomer, files, service="ledger")
    second = imported(newcomer, {"pm.md": samples.MARKDOWN.replace("pool", "queue")})
    assert newcomer.recall("quokka dashboard")["incidents"]
    newcomer.delete("/api/v1/incidents/INC-2/")
    samples.act(newcomer, second, "undo")
    samples.act(newcomer, first, "undo")
    assert imported(newcomer, {"a.jsonl": text})["files"][0]["message"].startswith("Restored 1")
    assert [(i["label"], i["service"]) for i in incidents(newcomer)] == [("INC-1", "ledger")]
    assert not newcomer.recall("quokka dashboard")["incidents"]
    assert newcomer.recall("ledger pool exhausted")["incidents"]


def test_an_export_never_erases_what_a_person_deleted_and_may_restore(api):
    api.file("Ledger pool exhausted")
    text = export(api)
    api.delete("/api/v1/incidents/INC-1/")
    assert "can still be restored" in imported(api, {"a.jsonl": text})["files"][0]["message"]
    api.post("/api/v1/incidents/INC-1/restore/")
