import logging
import os
import sys
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "precedent.settings")

_search_path = sys.path.copy()
app = Celery("precedent")
sys.path[:] = _search_path  # Celery adds the current directory, which would shadow our packages.
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@setup_logging.connect
def _keep_django_logging(**_: object) -> None:
    """With a receiver here, Celery leaves the LOGGING setting in force."""
    logging.captureWarnings(True)


# About running as root with pickled messages; ours are JSON.
warnings.filterwarnings("ignore", category=SecurityWarning)
