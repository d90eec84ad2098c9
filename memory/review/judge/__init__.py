"""Whether two facts repeat or contradict each other. No Django here."""

from memory.review.judge.inference import load_model
from memory.review.judge.verdicts import Verdict, judge

__all__ = ["Verdict", "judge", "load_model"]
