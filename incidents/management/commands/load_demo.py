from typing import Any

from django.core.management.base import BaseCommand

from incidents.demo.actions import load_demo


class Command(BaseCommand):
    help = "Load invented incidents into a project of their own, unless they are there already."

    def handle(self, *args: Any, **options: Any) -> None:
        project, filled = load_demo()
        if filled:
            self.stdout.write(f"Loaded invented incidents into the project {project.slug!r}.")
