"""Labelled texts as the head sees them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from incidents.extract.roles.model import ClauseEncoder
from incidents.extract.roles.tokens import headings_of, traits_of
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Sentence, sentences_of
from training.reader.texts import Labelled


@dataclass(frozen=True)
class Example:
    labelled: Labelled
    sentences: list[Sentence]
    # Each has a row for each clause.
    states: Tensor
    traits: Tensor
    headings: Tensor
    roles: Tensor
    sentence_numbers: Tensor

    @property
    def inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.states, self.traits, self.headings


def example_of(labelled: Labelled, encoder: ClauseEncoder) -> Example:
    sentences = sentences_of(labelled.text)
    clauses = [(number, span) for number, each in enumerate(sentences) for span in each.clauses]
    roles = torch.zeros(len(clauses), len(Role))
    for row, (_, (start, end)) in enumerate(clauses):
        for first, last, role in labelled.marks:
            if 2 * (min(end, last) - max(start, first)) >= min(end - start, last - first):
                roles[row, role] = 1
    return Example(
        labelled,
        sentences,
        torch.tensor(encoder.encode(labelled.text, sentences)),
        torch.tensor(traits_of(sentences)),
        torch.tensor(headings_of(sentences)),
        roles,
        torch.tensor([number for number, _ in clauses]),
    )
