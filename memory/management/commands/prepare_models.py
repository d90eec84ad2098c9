from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from memory.search.encoders import ModelUnavailable, load_encoder


class Command(BaseCommand):
    help = "Download the embedding model and export it to ONNX, unless that has been done."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        name = settings.EMBEDDING_MODEL
        try:
            load_encoder(name, prepare=False)
        except ModelUnavailable:
            self.stdout.write(f"Preparing the search model {name} (once, about a minute)")
            self.stdout.flush()
            try:
                load_encoder(name)
            except ModelUnavailable as reason:
                # Not an error: the server must start, and the worker keeps trying.
                self.stderr.write(f"{reason}\nSearch goes on without it until it is available.")
