import csv
import io

import pytest

from tests.incidents.imports import samples
from tests.incidents.imports.samples import imported, incidents, outcomes

AWKWARD = "Run this:\n\n## Fix\n- not an entry\n\n```\n  rm *.lock <now>\n```"


def download(caller, path, **query):
    response = caller.client.get(f"/api/v1/{path}", query)
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def essence(incident):
    entries = sorted((e["kind"], e["memory"], e["evidence"]) for e in incident["entries"])
    names = ("title", "occurred_at", "service", "severity", "status", "topics")
    return [incident[name] for name in names], entries


def test_markdown_imports_back(api, outsider):
    filed = api.file(
        "Builds hang: 100% of them",
        service="ci",
        severity="SEV2",
        topics=["locks"],
        occurred_at="2024-03-14T09:30:00Z",
        fixes=[AWKWARD, "Pinned the runner"],
        ruled_out=[{"text": "Disk", "evidence": "half empty"}],
        prose=["We were lucky."],
    )
    imported(api, {"manifest.md": samples.MANIFEST})
    archive = download(api, "export/incidents.zip")
    assert outcomes(imported(outsider, {"all.zip": archive})) == {"created": 2}
    assert list(map(essence, incidents(outsider))) == list(map(essence, incidents(api)))
    one = download(api, f"incidents/{filed['id']}/markdown/")
    assert outcomes(imported(api, {"one.md": one})) == {"skipped": 1}
    assert outsider.client.get(f"/api/v1/incidents/{filed['id']}/markdown/").status_code == 404


@pytest.mark.parametrize("path", ["export/incidents.zip", "export/incidents.csv"])
def test_an_inferred_fix_comes_back_inferred(api, outsider, path):
    api.file("Builds hang", fixes=["Pinned the runner", {"text": "Rebooted", "basis": "inferred"}])
    imported(outsider, {path: download(api, path)})
    [copy] = incidents(outsider)
    assert [(entry["memory"], entry["basis"]) for entry in copy["entries"]] == [
        ("Pinned the runner", "stated"),
        ("Rebooted", "inferred"),
    ]


def test_csv_is_filtered_and_holds_no_formula(api, outsider):
    api.file("=1+1", service="@ops", fixes="-2 replicas, café", root_causes="Plain cause")
    api.file("Left out", service="other")

    def rows(path, **query):
        return list(csv.DictReader(io.StringIO(download(api, path, **query).decode("utf-8-sig"))))

    [incident] = rows("export/incidents.csv", service="@ops")
    assert (incident["Title"], incident["Service"]) == ("'=1+1", "'@ops")
    assert [fact["Text"] for fact in rows("export/facts.csv", kind="fix")] == ["'-2 replicas, café"]
    imported(outsider, {"list.csv": download(api, "export/incidents.csv", service="@ops")})
    [copy] = incidents(outsider)
    assert (copy["title"], samples.said(copy, "fix")) == ("=1+1", ["-2 replicas, café"])
