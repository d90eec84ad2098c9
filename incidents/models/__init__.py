from incidents.models.attempts import Attempt
from incidents.models.entries import Fix, RootCause, RuledOutItem, Symptom, WarningSign
from incidents.models.imports import Import, ImportFile, ImportItem
from incidents.models.incident import Incident, Status

__all__ = [
    "Attempt",
    "Fix",
    "Import",
    "ImportFile",
    "ImportItem",
    "Incident",
    "RootCause",
    "RuledOutItem",
    "Status",
    "Symptom",
    "WarningSign",
]
