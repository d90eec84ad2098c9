from memory.models.access import Access, Feedback, Verdict
from memory.models.audits import Audit, AuditItem
from memory.models.cues import Cue
from memory.models.facts import FactFields, Memory, Revision
from memory.models.findings import Compared, Decision, Finding
from memory.models.journal import Journal, RowRevision
from memory.models.key_changes import KeyChange
from memory.models.links import Link
from memory.models.passages import Embedding, EmbeddingModel, Passage, TokeniserVersion
from memory.models.reuse import Reuse
from memory.models.services import Service, ServiceAlias
from memory.models.threads import Clearance, Thread, ThreadRevision
from memory.models.vocabulary import Basis, Kind, Origin, State

__all__ = [
    "Access",
    "Audit",
    "AuditItem",
    "Basis",
    "Clearance",
    "Compared",
    "Cue",
    "Decision",
    "Embedding",
    "EmbeddingModel",
    "FactFields",
    "Feedback",
    "Finding",
    "Journal",
    "KeyChange",
    "Kind",
    "Link",
    "Memory",
    "Origin",
    "Passage",
    "Reuse",
    "Revision",
    "RowRevision",
    "Service",
    "ServiceAlias",
    "State",
    "Thread",
    "ThreadRevision",
    "TokeniserVersion",
    "Verdict",
]
