from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from memory.search.rebuild import rebuild_search


class Command(BaseCommand):
    help = "Rebuild passages, keyword terms and vector indexes. Search keeps working meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--vectors", action="store_true", help="embed every passage again too")

    def handle(self, *args: Any, **options: Any) -> None:
        count = rebuild_search(vectors=options["vectors"])
        self.stdout.write(f"{count} passages are indexed. The worker embeds those that need it.")
