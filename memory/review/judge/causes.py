"""Whether two incidents had the same cause."""

from memory.review.judge.inference import Infer
from memory.review.judge.weighing import log_odds
from precedent_client.sentences import shorten

# What follows is mostly detail, and costs time.
_MOST_READ = 280
_BEYOND_DOUBT = 4.0


def as_cause(words: str) -> str:
    """The label tells the model that times, counts and triggers may differ."""
    return f"Cause: {shorten(' '.join(words.split()), _MOST_READ)}"


def same_cause_odds(infer: Infer, one: str, other: str) -> float:
    """As log-odds. Each is a cause, and then its fix."""
    first, second = sorted(map(as_cause, (one, other)))
    return _BEYOND_DOUBT if first == second else log_odds(infer(first, second))[0]
