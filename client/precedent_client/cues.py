"""The wording that marks a sentence as a symptom, cause, fix or other lesson."""

import re

_SYMPTOM = re.compile(r"(?i)\b(?:slow|fail\w*|errors?|time[sd]? ?outs?|crash\w*|[45]\d\ds?)\b")


def kind_of_sentence(sentence: str) -> str | None:
    return "symptom" if _SYMPTOM.search(sentence) else None
