from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from incidents.extract.roles.model import encoder_folder, prepare_encoder
from memory.review.judge import inference
from memory.search.encoders import ModelUnavailable, load_encoder


class Command(BaseCommand):
    help = "Download the models and export them to ONNX, unless that has been done."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        encoders = {settings.GROUPING_MODEL: "grouping", settings.EMBEDDING_MODEL: "search"}
        for name, purpose in encoders.items():
            try:
                load_encoder(name, prepare=False)
            except ModelUnavailable:
                self.prepare(purpose, name, load_encoder)
        if not encoder_folder(settings.READER_MODEL).is_dir():
            self.prepare("reading", settings.READER_MODEL, prepare_encoder)
        if not inference.is_prepared(settings.INFERENCE_MODEL):
            self.prepare("review", settings.INFERENCE_MODEL, inference.prepare_model)

    def prepare(self, purpose: str, name: str, fetch: Callable[[str], object]) -> None:
        self.stdout.write(f"Preparing the {purpose} model {name} (once, about a minute)")
        self.stdout.flush()
        try:
            fetch(name)
        except ModelUnavailable as reason:
            # Not an error: the server must start, and the worker keeps trying.
            going_on = f"{purpose.capitalize()} goes on without it until it is available."
            self.stderr.write(f"{reason}\n{going_on}")
