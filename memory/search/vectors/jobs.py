"""The worker's side: embedding passages, and moving to another model."""

import logging
from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from foundation.errors import Unavailable
from foundation.models import Job
from foundation.work.queue import Priority, enqueue
from memory.models import Embedding, EmbeddingModel, Passage
from memory.search.encoders import Encoder, ModelUnavailable, load_encoder
from memory.search.ranking.passages import embedding_text
from memory.search.vectors.storage import store_vectors

logger = logging.getLogger(__name__)

EMBED = "embed"
EMBED_MISSING = "embed_missing"


def embed_passages(passage_ids: Sequence[str | int]) -> None:
    """Embed with every model in use, so that the outgoing one stays complete while it serves."""
    passages = Passage.objects.filter(pk__in=passage_ids)
    for model, encoder in _usable_models():
        _embed(passages, model, encoder)


def embed_missing(passage_ids: Sequence[str | int]) -> None:
    passages = Passage.objects.filter(pk__in=passage_ids)
    for model, encoder in _usable_models():
        _embed(passages.exclude(embeddings__model=model), model, encoder)


def texts_to_embed(passages: QuerySet[Passage]) -> dict[int, str]:
    return {
        passage_id: text
        if kind in (Passage.TITLE, *Passage.CUES)
        else embedding_text(title or "", text)
        for passage_id, kind, title, text in passages.values_list(
            "pk", "kind", "thread__title", "text"
        )
        if text
    }


def _embed(passages: QuerySet[Passage], model: EmbeddingModel, encoder: Encoder) -> None:
    if texts := texts_to_embed(passages):
        # Folded, the stretches of a log are often the same.
        distinct = list(set(texts.values()))
        vectors = dict(zip(distinct, encoder.encode(distinct), strict=True))
        store_vectors(model, list(texts), np.array([vectors[text] for text in texts.values()]))


def _usable_models() -> list[tuple[EmbeddingModel, Encoder]]:
    problem = ""
    try:
        adopt_configured_model()
    except ModelUnavailable as reason:
        problem = str(reason)
    usable = []
    for model in EmbeddingModel.objects.all():
        try:
            usable.append((model, load_encoder(model.name)))
        except ModelUnavailable as reason:
            problem = str(reason)
    if not usable:
        raise Unavailable(problem)
    return usable


def adopt_configured_model() -> EmbeddingModel:
    """Get the model ready. The first time, queue everything that another model has embedded."""
    name = settings.EMBEDDING_MODEL
    encoder = load_encoder(name)
    if model := EmbeddingModel.objects.filter(name=name).first():
        return model
    with transaction.atomic():
        model, is_new = EmbeddingModel.objects.get_or_create(
            name=name, defaults={"dimensions": len(encoder.encode_query("size"))}
        )
        if is_new:
            enqueue(EMBED_MISSING, _left_behind(model), Priority.EMBED_BULK)
    return model


def finish_model_change(model: EmbeddingModel) -> None:
    """Drop other models' vectors once `model` has a vector for each of their passages."""
    others = EmbeddingModel.objects.exclude(pk=model.pk)
    if not others.exists():
        return
    if not _left_behind(model).exists():
        logger.info("Search now uses %s", model.name)
        others.delete()
    elif not Job.objects.filter(kind=EMBED_MISSING).exists():
        # A worker that had not heard of the new model yet has embedded these.
        enqueue(EMBED_MISSING, _left_behind(model), Priority.EMBED_BULK)


def _left_behind(model: EmbeddingModel) -> QuerySet[Embedding, int]:
    done = Embedding.objects.filter(model=model, passage=OuterRef("passage"))
    return Embedding.objects.filter(~Exists(done)).values_list("passage_id", flat=True).distinct()
