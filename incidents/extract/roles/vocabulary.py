from enum import IntEnum


class Role(IntEnum):
    """In the order of the model's outputs. A sentence may have several, or none."""

    SYMPTOM = 0
    CAUSE = 1
    REMEDY = 2
    FAILED = 3
    PROPOSAL = 4
    RULED_OUT = 5
    PREVENTION = 6
