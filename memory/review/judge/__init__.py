"""Whether two facts repeat or contradict each other. No Django here."""

from memory.review.judge.inference import load_model
from memory.review.judge.verdicts import Judgement, judge

__all__ = ["Judgement", "judge", "load_model"]
