import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "precedent.settings")

app = Celery("precedent")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
