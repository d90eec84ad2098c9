"""The names in the files that export writes and import reads. No Django here."""

EXPORT = "precedent-export"
EXPORT_VERSION = 2
READABLE_VERSIONS = (1, EXPORT_VERSION)
INCIDENT = "precedent-incident"
HEADINGS = {
    "symptom": "Symptoms",
    "root_cause": "Root cause",
    "fix": "Fix",
    "ruled_out": "Ruled out",
    "warning_sign": "Warning signs",
    "gotcha": "Gotchas",
    "hypothesis": "Hypotheses",
    "next_step": "Next steps",
    "constraint": "Constraints",
    "decision": "Decisions",
    "note": "Notes",
}
ATTEMPT = "Attempt"
EVIDENCE, LINK, BASIS = "Evidence", "Link", "Basis"
# Where a fact's own words would pass for one of those, or turn its bullet into a rule that ends the
# list. A backslash goes there.
LOOKALIKE = rf"(?<=^- )(?=\\*\*(?:{EVIDENCE}|{LINK}|{BASIS}):\* )|\A(?=\\*-[ \t]*-[- \t]*$)"
INFERRED = "inferred"
# Opens a paragraph of a CSV cell, so that it survives any mapping of the columns.
INFERRED_MARK = f"[{INFERRED}] "
