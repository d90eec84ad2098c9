"""Which model answers queries."""

from django.conf import settings

from foundation.rows import Reader
from memory.models import EmbeddingModel
from memory.search.encoders import Encoder, ModelUnavailable, load_encoder

_MODELS = Reader(EmbeddingModel)


def serving_model() -> tuple[EmbeddingModel, Encoder] | None:
    """The oldest model that loads, since its successor's vectors are not complete yet.

    None means that nothing has been embedded so far. Never downloads anything.
    """
    models = _MODELS.where("true ORDER BY id")
    if not models:
        load_encoder(settings.EMBEDDING_MODEL, prepare=False)
        return None
    for model in models[:-1]:
        try:
            return model, load_encoder(model.name, prepare=False)
        except ModelUnavailable:
            continue
    return models[-1], load_encoder(models[-1].name, prepare=False)


def keyword_only(reason: ModelUnavailable) -> str:
    return f"Search is by keyword only. {reason}"
