from importlib import import_module

from django.apps import AppConfig


class PrecedentConfig(AppConfig):
    name = "precedent"

    def ready(self) -> None:
        # Makes ours the default Celery app, which the lower layers publish through.
        import_module("precedent.celery")
