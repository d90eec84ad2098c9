from django.db import models


class Kind(models.TextChoices):
    SYMPTOM = "symptom", "Symptom"
    RULED_OUT = "ruled_out", "Ruled out"
    HYPOTHESIS = "hypothesis", "Hypothesis"
    NEXT_STEP = "next_step", "Next step"
    ROOT_CAUSE = "root_cause", "Root cause"
    FIX = "fix", "Fix"
    WARNING_SIGN = "warning_sign", "Warning sign"
    GOTCHA = "gotcha", "Gotcha"
    CONSTRAINT = "constraint", "Constraint"
    DECISION = "decision", "Decision"
    NOTE = "note", "Note"


class State(models.TextChoices):
    DRAFT = "draft"
    CURRENT = "current"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"
    DELETED = "deleted"


class Basis(models.TextChoices):
    """How it is known that a statement is of its kind."""

    # A person typed or labelled it, or a heading or a column names it.
    STATED = "stated"
    # A model picked it.
    INFERRED = "inferred"
    # A person accepted it.
    CONFIRMED = "confirmed"


class Origin(models.TextChoices):
    # Added by itself, or to an incident after it was filed.
    WRITTEN = "written"
    # A typed entry of a filed or imported incident.
    FILED = "filed"
    # Filed text that no label covers.
    PROSE = "prose"
    ATTEMPT = "attempt"
    # A whole runbook. It has a fact's history and states, but is listed and searched apart.
    RUNBOOK = "runbook"


# These hold many statements, so they are not compared or counted as facts are.
DOCUMENTS = (Origin.PROSE, Origin.RUNBOOK)
