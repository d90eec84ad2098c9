"""An invented project with a row in every exported table."""

from django.utils import timezone

from memory.models import Audit, Finding
from tests.incidents.imports import samples


def make_history(lead):
    first = lead.file(
        "Ledger pool exhausted",
        service="ledger",
        topics=["db"],
        ruled_out=[{"text": "DNS", "evidence": "lookups were fast"}],
        fixes="Grew the pool in commit 3fa9c1e",
        metadata={"team": {"name": "payments"}},
    )
    lead.file("Checkout slow again", related=[first["label"]])
    worked_again = {"memory_id": first["entries"][1]["id"], "action": "worked_again"}
    lead.post("/api/v1/closeouts/", {"incident": "INC-2", "touched": [worked_again]})
    lead.post("/api/v1/patterns/INC-1/incidents/", {"incident": "INC-2"})
    lead.patch("/api/v1/patterns/INC-1/", {"name": "Pool trouble"})
    lead.post("/api/v1/incidents/INC-1/follow-ups/", {"text": "Alert on it", "due": "2025-03-01"})
    steps = {"text": "# Pool\n\n1. Grow it", "alerts": ["PoolFull"], "services": ["ledger"]}
    lead.post("/api/v1/runbooks/", steps | {"fix_id": worked_again["memory_id"]})
    samples.imported(lead, {"manifest.md": samples.MANIFEST})
    old, new = (lead.add(f"The backoff is {span}", service="ledger") for span in ("30 s", "2 min"))
    lead.put("/update", {"memory_id": new["id"], "text": "The backoff is 3 min ☂"})
    searched = {"recall_id": lead.search("how long to wait")["recall_id"]}
    lead.post("/api/v1/feedback/", {"memory_id": new["id"], "verdict": "helpful", **searched})
    lead.delete(f"/delete/{lead.add('A passing remark')['id']}")
    finding = Finding.objects.create(
        project=lead.project,
        type="contradiction",
        first_id=old["id"],
        second_id=new["id"],
        reason="30 s against 3 min",
    )
    lead.post(
        "/api/v1/decisions/",
        {"action": "keep", "finding_ids": [str(finding.pk)], "keep": new["id"]},
    )
    audit = Audit.objects.create(
        project=lead.project, opened_at=timezone.now(), opened_by="Precedent"
    )
    audit.items.create(
        memory_id=new["id"], position=1, reasons=[{"code": "unused", "text": "Unused"}]
    )
