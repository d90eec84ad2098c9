import io

import docx
import pytest
from bs4 import BeautifulSoup

from accounts.provision import ensure_project
from tests.callers import Caller
from tests.incidents.imports import samples as documents
from tests.incidents.imports.samples import act, as_zip, imported, incidents, items, outcomes
from tests.incidents.runbooks.samples import CONTENTS, CRASHING, FILE, LEDGER, listed, text_of

REPOSITORY = {
    "runbooks/index.md": CONTENTS,
    "runbooks/_template.md": "# Name\n\n## Meaning\n\n## Mitigation\n",
    "runbooks/copy-me.md": "# {{alert}}\n\n## Mitigation\n[What to do]\n",
    "runbooks/ledger/index.md": FILE,
    "docs/KubePodCrashLooping.md": CRASHING,
    "runbooks/checkout.md": documents.MARKDOWN,
}
UNTELLING = "# Queue stuck\n\n## Symptom\nMail waits.\n\n## Fix\nRotate the spool.\n"


def repository(**changes):
    return {"docs.zip": as_zip(REPOSITORY | changes)}


def test_a_repository_gives_runbooks_and_incidents_and_again_changes_nothing(api):
    batch = imported(api, repository())
    assert outcomes(batch) == {"created": 3, "skipped": 3}
    assert [each["title"] for each in incidents(api)] == [documents.TITLE]
    assert [(each["title"], each["services"], each["alerts"]) for each in listed(api)] == [
        ("KubePodCrashLooping", [], ["KubePodCrashLooping"]),
        ("Ledger database", ["ledger-db"], ["LedgerTooManyConnections"]),
    ]
    assert text_of(api, "RB-2") == LEDGER

    before = listed(api)
    assert outcomes(imported(api, repository())) == {"unchanged": 3, "skipped": 3}
    assert listed(api) == before
    act(api, batch, "undo")
    assert listed(api) == []
    assert outcomes(imported(api, repository()))["created"] == 3
    assert [each["alerts"] for each in listed(api)] == [each["alerts"] for each in before]


def as_word():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Runbook: full disk", 0)
    for step in ("Stop the writer", "Clear the cache"):
        document.add_paragraph(step, "List Number")
    document.add_paragraph().add_run("rm -rf /cache/* /tmp/*_old").font.name = "Courier New"
    document.save(file)
    return file.getvalue()


FORMATS = {
    "a.html": "<html><h1>Runbook: full disk</h1><ol><li>Stop the writer<li>Clear the cache"
    "<pre>rm -rf /cache/* /tmp/*_old</pre></ol>",
    "a.rst": "Runbook: full disk\n==================\n\n#. Stop the writer\n"
    "#. Clear the cache::\n\n     rm -rf /cache/* /tmp/*_old\n",
    "a.txt": "Runbook: full disk\n==================\n\n1. Stop the writer\n2. Clear the cache\n\n"
    "  rm -rf /cache/* /tmp/*_old\n",
    "a.docx": as_word(),
}


@pytest.mark.parametrize("name", FORMATS)
def test_steps_and_commands_survive_any_format(api, web, name):
    imported(api, {name: FORMATS[name]})
    page = BeautifulSoup(web.get("/p/shop/runbooks/1/").content, "lxml")
    assert page.h1.text == "Runbook: full disk"
    steps = [step.text.strip()[:15] for step in page.select(".markdown ol > li")]
    assert steps == ["Stop the writer", "Clear the cache"]
    assert page.select_one(".markdown pre").text == "rm -rf /cache/* /tmp/*_old"


def test_an_edited_or_moved_file_is_the_same_runbook(api):
    imported(api, {"ledger.md": FILE}, type="runbook")
    api.patch("/api/v1/runbooks/RB-1/", {"alerts": ["Mine"]})
    edited = FILE.replace("'cdc'", "'debezium'")
    assert outcomes(imported(api, {"ledger-runbook.md": edited})) == {"updated": 1}
    [runbook] = listed(api)
    assert "'debezium'" in text_of(api, "RB-1")
    assert (runbook["alerts"], runbook["source_name"]) == (["Mine"], "ledger-runbook.md")


def test_files_of_one_name_or_one_wording_stay_apart(api):
    copies = {f"runbooks/{service}/index.md": CRASHING for service in ("cart", "mail")}
    for outcome in ("created", "unchanged"):
        assert outcomes(imported(api, {"a.zip": as_zip(copies)})) == {outcome: 2}
    for text in (FILE, UNTELLING):
        assert outcomes(imported(api, {"index.md": text}, type="runbook")) == {"created": 1}


def test_what_a_person_wrote_outlasts_the_file(api):
    batch = imported(api, {"KubePodCrashLooping.md": CRASHING})
    api.patch("/api/v1/runbooks/RB-1/", {"text": "1. Ours"})
    assert outcomes(imported(api, {"KubePodCrashLooping.md": CRASHING})) == {"unchanged": 1}
    changed = {"KubePodCrashLooping.md": CRASHING + "\nThen tell its owners."}
    [item] = items(api, imported(api, changed))
    assert (item["outcome"], "edited here" in item["message"]) == ("skipped", True)
    assert act(api, batch, "undo")["kept"] == 1
    assert (text_of(api, 1), listed(api)[0]["alerts"]) == ("1. Ours", ["KubePodCrashLooping"])

    imported(api, changed, fresh=True)
    assert text_of(api, 1).endswith("Then tell its owners.")
    api.delete("/api/v1/runbooks/RB-1/")
    assert outcomes(imported(api, changed)) == {"skipped": 1}


def test_a_person_says_which_it_is_and_that_is_remembered(api):
    batch = imported(api, {"queue.md": UNTELLING}, preview=True)
    [item] = items(api, batch)
    assert item["type"] == "incident"
    api.patch(f"/api/v1/imports/{batch['id']}/items/{item['id']}/", {"type": "runbook"})
    act(api, documents.settled(api, batch), "confirm")
    assert outcomes(imported(api, {"queue.md": UNTELLING + "Then flush it."})) == {"updated": 1}
    assert (incidents(api), len(listed(api))) == ([], 1)


def test_it_takes_the_place_of_the_incident_that_it_was_mistaken_for(api):
    other = UNTELLING.replace("Queue", "Printer")
    imported(api, {"queue.md": UNTELLING, "printer.md": other})
    api.patch("/api/v1/incidents/INC-2/", {"severity": "high"})
    batch = imported(api, {"queue.md": UNTELLING, "printer.md": other}, type="runbook")
    assert [each["label"] for each in incidents(api)] == ["INC-2"]
    assert "someone worked on it" in items(api, batch)[1]["message"]
    act(api, batch, "undo")
    assert (len(incidents(api)), listed(api)) == (2, [])


def test_the_exported_files_import_back(api):
    imported(api, repository())
    archive = b"".join(api.client.get("/api/v1/export/runbooks.zip").streaming_content)
    other = Caller.agent(ensure_project("Acme", "copy"))
    imported(other, {"out.zip": archive})
    told = ("title", "services", "alerts", "topics")
    for label in ("RB-1", "RB-2"):
        ours, theirs = (each.get(f"/api/v1/runbooks/{label}/") for each in (api, other))
        assert [ours[name] for name in (*told, "text")] == [theirs[n] for n in (*told, "text")]


def test_alerts_are_read_from_a_column_and_from_prose(api):
    table = "| Alert | Go to |\n|-|-|\n| `till.errors` | Switch |\n| `till.late` | Resend |"
    prose = "Pages as `till_down`. A pod may be in CrashLoopBackOff."
    imported(api, {"a.md": f"# Runbook: till\n\n{table}\n\n{prose}"})
    assert listed(api)[0]["alerts"] == ["till.errors", "till.late", "till_down"]


@pytest.mark.parametrize("repository", ["payments", "search"])
def test_another_services_runbook_from_the_same_template_is_another(api, repository):
    for service, home in (("payments", "payments"), ("search", repository)):
        text = f"# High latency\n\nService: {service}\n\n{CRASHING.partition(chr(10))[2]}"
        files = {"docs.zip": as_zip({f"runbooks/{service}.md": text})}
        imported(api, files, source_url=f"https://git.example.com/{home}/blob/HEAD/")
    assert [each["services"] for each in listed(api)] == [["payments"], ["search"]]
