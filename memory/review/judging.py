"""The worker's judge, as the settings name it."""

import time
from functools import lru_cache, partial

from django.conf import settings

from foundation.errors import Unavailable
from memory.models import Basis, Memory
from memory.review.judge.inference import Inference, load_model
from memory.review.judge.verdicts import Judgement, judge_facts
from memory.review.judge.weighing import Judge, weights_for
from memory.search.encoders import ModelUnavailable

SECONDS_BETWEEN_TRIES = 120
_last_failure: dict[str, tuple[float, str]] = {}


@lru_cache(maxsize=8192)
def _infer(model: str, premise: str, hypothesis: str) -> Inference:
    """Cached, as two facts that arrive together each find the other."""
    failed_at, reason = _last_failure.get(model, (-SECONDS_BETWEEN_TRIES, ""))
    # A download or an export that keeps failing must not take the worker from embedding.
    if time.monotonic() - failed_at < SECONDS_BETWEEN_TRIES:
        raise Unavailable(reason)
    try:
        return load_model(model)(premise, hypothesis)
    except ModelUnavailable as failure:
        _last_failure[model] = time.monotonic(), str(failure)
        raise Unavailable(str(failure)) from failure


def current_judge() -> Judge:
    """Its model is loaded when first asked, and raises `Unavailable` if it cannot be."""
    model = settings.INFERENCE_MODEL
    return Judge(partial(_infer, model), weights_for(model))


def judge_pair(first: Memory, second: Memory) -> Judgement | None:
    """A kind that the reader guessed says no more than the words do."""
    sides = [(f.text, "" if f.basis == Basis.INFERRED else f.kind) for f in (first, second)]
    return judge_facts(current_judge(), *sides)
