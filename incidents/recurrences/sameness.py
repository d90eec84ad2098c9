"""Asks Review's judge about statements, so that counts and findings cannot disagree."""

from collections.abc import Iterator
from itertools import product

from incidents.recall.statements import Said
from incidents.recurrences.vectors import vector_of
from incidents.recurrences.words import Words
from memory.models import Kind
from memory.review.judge.comparison import Comparison
from memory.review.judging import current_judge
from memory.review.scope import LONGEST_COMPARED, in_order
from memory.search.encoders import Encoder

# More than a finding needs: nobody checks a count, so in doubt two statements count apart.
_SAME = 0.7
_WORTH_JUDGING = 0.3
_MOST_JUDGED = 5


def same_statements(
    encoder: Encoder, one: Words, other: Words
) -> Iterator[tuple[Said, Said, float]]:
    """Fixes, lessons and dead ends that say the same, with the chance of that."""
    near = [
        (float(vector_of(encoder, ours.text) @ vector_of(encoder, theirs.text)), ours, theirs)
        for ours, theirs in product(one.statements, other.statements)
        if ours.kind == theirs.kind != Kind.ROOT_CAUSE
        and max(len(ours.text), len(theirs.text)) <= LONGEST_COMPARED
    ]
    for cosine, ours, theirs in sorted(near, key=lambda each: -each[0])[:_MOST_JUDGED]:
        if cosine >= _WORTH_JUDGING:
            texts = {ours.fact: ours.text, theirs.fact: theirs.text}
            pair = Comparison(*(texts[fact] for fact in in_order(*texts)))
            if (chance := current_judge().chances(pair).duplicate) >= _SAME:
                yield ours, theirs, chance
