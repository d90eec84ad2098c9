"""An incident's typed entries: each is a Memory of one kind."""

from typing import Any, ClassVar

from django.db import models

from memory.models import Kind, Memory


class KindManager(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(kind=self.model.KIND)


class Entry(Memory):
    KIND: Kind
    objects: ClassVar[KindManager] = KindManager()

    class Meta:
        proxy = True


class Symptom(Entry):
    KIND = Kind.SYMPTOM

    class Meta:
        proxy = True


class RuledOutItem(Entry):
    KIND = Kind.RULED_OUT

    class Meta:
        proxy = True


class RootCause(Entry):
    KIND = Kind.ROOT_CAUSE

    class Meta:
        proxy = True


class Fix(Entry):
    KIND = Kind.FIX

    class Meta:
        proxy = True


class WarningSign(Entry):
    KIND = Kind.WARNING_SIGN

    class Meta:
        proxy = True
