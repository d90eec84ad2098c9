from memory.models.access import Access, Feedback, Verdict
from memory.models.facts import FactFields, Memory, Revision
from memory.models.findings import Finding
from memory.models.links import Link
from memory.models.passages import Embedding, EmbeddingModel, Passage
from memory.models.services import Service, ServiceAlias
from memory.models.threads import Thread, ThreadRevision
from memory.models.vocabulary import Kind, Origin, State

__all__ = [
    "Access",
    "Embedding",
    "EmbeddingModel",
    "FactFields",
    "Feedback",
    "Finding",
    "Kind",
    "Link",
    "Memory",
    "Origin",
    "Passage",
    "Revision",
    "Service",
    "ServiceAlias",
    "State",
    "Thread",
    "ThreadRevision",
    "Verdict",
]
