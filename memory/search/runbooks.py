"""A runbook in the index. Each problem in it is scored as a thread is, under a title of its own."""

from collections.abc import Iterator

from memory.models import Kind, Passage
from memory.search.ranking.passages import cut_passages
from memory.search.visibility import Row
from memory.text.runbooks import SYMPTOM, THEN, outline_of, part_named, path_in, topic_of


def runbook_pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """For each passage: its kind, its text, and the words that count as its own."""
    outline = outline_of(text)
    title = outline.title.replace(THEN.strip(), ">")
    for section in outline.sections:
        path = section.path
        above = THEN.join([title, *path])
        if topic_of(path) == path:
            yield Passage.TITLE, above, above
        kind = Kind.SYMPTOM if path and part_named(path[-1]) == SYMPTOM else Kind.NOTE
        heading = path[-1] if topic_of(path) != path and not part_named(path[-1]) else ""
        for piece in cut_passages(outline.own_text(section)):
            yield kind, f"{above}\n{piece}", f"{heading} {piece}"


def topic_of_row(row: Row) -> object:
    return row.fact, topic_of(path_in(row.text))
