"""What the suite reads from, and plants in, the server's database. Run through `server.call`."""

from collections import Counter


def stored_writes(slug):
    """How many incidents have each title, and how many facts each has."""
    from incidents.models import Incident
    from memory.models import Memory

    titles = Incident.objects.filter(project__slug=slug).values_list("title", flat=True)
    facts = Memory.objects.filter(project__slug=slug).values_list("thread__title", flat=True)
    return Counter(titles), Counter(facts)


def count_without_vector(slug):
    from memory.models import Passage

    return Passage.objects.filter(project__slug=slug, valid_to=None, embeddings=None).count()


def plant_bad_job(slug):
    """An embedding job that cannot succeed, in one batch with sound ones."""
    from foundation.work.queue import Priority, enqueue
    from memory.models import Passage

    sound = list(Passage.objects.filter(project__slug=slug).values_list("pk", flat=True)[:4])
    enqueue("embed", [*sound[:2], "not a passage", *sound[2:]], Priority.EMBED)


def failed_subjects():
    from foundation.models import Job

    return list(Job.objects.exclude(failed_at=None).values_list("subject", flat=True))
