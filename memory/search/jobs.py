import logging

from celery import shared_task
from celery.signals import worker_ready

from memory.search.encoders import ModelUnavailable
from memory.search.rebuild import follow_tokeniser
from memory.search.status import warm_up
from memory.search.vectors.hnsw import ask_for_indexes
from memory.search.vectors.jobs import adopt_configured_model, finish_model_change

logger = logging.getLogger(__name__)


@worker_ready.connect
def _be_ready_for_alerts(**_: object) -> None:
    warm_up()


@shared_task(name="memory.search.tend_search")
def tend_search() -> None:
    """Follow a change of tokeniser or model, and index the projects that have grown large."""
    follow_tokeniser()
    try:
        finish_model_change(adopt_configured_model())
    except ModelUnavailable as reason:
        logger.warning("%s", reason)
    ask_for_indexes()
