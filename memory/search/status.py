"""Whether search is whole, and getting a web process ready for it."""

import logging

from django.conf import settings

from memory.search.encoders import ModelUnavailable, load_encoder
from memory.search.ranking.english import term_commonness
from memory.search.ranking.query import prepare_query
from memory.search.ranking.scale import scale_of
from memory.search.vectors.active_model import keyword_only, serving_model

logger = logging.getLogger(__name__)


def degraded_parts() -> list[str]:
    try:
        serving_model()
    except ModelUnavailable as reason:
        return [keyword_only(reason)]
    try:
        load_encoder(settings.EMBEDDING_MODEL, prepare=False)
    except ModelUnavailable as reason:
        return [f"Search still uses the previous model. {reason}"]
    return []


def warm_up() -> None:
    """Load what the first search would otherwise wait for. Needs no database."""
    term_commonness()
    prepare_query("the first search\nof this process\nfailed", {})
    try:
        scale_of(load_encoder(settings.EMBEDDING_MODEL, prepare=False))
    except ModelUnavailable as reason:
        logger.warning("%s", keyword_only(reason))
